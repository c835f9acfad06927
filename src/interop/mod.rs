//! Where the two APIs meet. The main steps, in the order of use:
//!
//! | File | Step |
//! |---|---|
//! | `pairing.rs`, `context.rs` | Find one GPU in both APIs, and open it. |
//! | `memory.rs`, `image.rs` | Vulkan allocates and exports; HIP imports and maps. |
//! | `semaphore.rs` | Vulkan creates and exports a semaphore; HIP imports it. |
//! | `ring/` | Take turns with a few slots of that memory. |
//!
//! `fallback/` has the fallbacks for drivers that cannot share.

mod context;
mod fallback;
mod image;
mod memory;
mod pairing;
mod ring;
mod semaphore;

pub use context::{Context, ContextDesc};
pub use fallback::trial;
pub use image::{ImageDesc, ImagePath, SharedImage};
pub use memory::{Memory, SharedBuffer};
pub use pairing::{Link, Pair, Survey};
#[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
pub(crate) use ring::Slot;
pub use ring::{
    Buffers, Flow, ImageRing, Images, Policy, Ring, RingDesc, StreamHalf, StreamTurn, VulkanHalf, VulkanTurn,
};
pub use semaphore::{SharedSemaphore, SyncMode};
