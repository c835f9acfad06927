//! Vulkan–HIP interop. Vulkan allocates memory and semaphores; the compute side imports them and works in place.
//!
//! The compute side is HIP on AMD, CUDA on NVIDIA, and a thread on a machine with no GPU. Their libraries are loaded at
//! run time, so building needs no SDK, and one binary serves all three.
//!
//! One frame, from the compute side to Vulkan:
//!
//! ```
//! use vkhip::hip::Stream;
//! use vkhip::{Context, Ring, RingDesc};
//!
//! let context = Context::new()?; // A Vulkan device, and the compute device that is the same GPU.
//! let stream = Stream::new(context.hip())?;
//! let mut ring = Ring::<f32>::new(&context, &stream, &RingDesc::new(1024))?;
//!
//! let turn = ring.stream_turn()?; // The stream waits for a free slot,
//! stream.fill(turn.slice(), 0.5)?; // writes to Vulkan's memory,
//! turn.hand_over()?; // and signals.
//!
//! let seen = ring.vulkan_turn()?.read()?; // Vulkan waits, reads, and signals back.
//! assert_eq!(seen, [0.5; 1024]);
//! # Ok::<(), vkhip::Error>(())
//! ```
//!
//! # Terms
//!
//! - The **stream** is the compute side's in-order queue of work, a [`hip::Stream`].
//! - A **ring** is a few buffers or images that the stream and Vulkan use in rotation, with the semaphores that order
//!   them. Each buffer or image is a **slot**.
//! - A **turn** is one side's exclusive use of one slot. It starts with a wait for the other side, and ends with a
//!   signal.
//! - The **bridge** is the fallback when semaphores cannot be shared: a host thread passes the stream's signals to
//!   Vulkan.
//! - **Staged** memory is the fallback when memory cannot be shared: each frame is copied through the host.
//!
//! The manual is in the repository's `docs` folder, and starts at `docs/interop.md`.
//!
//! # What to use
//!
//! | To | Use |
//! |---|---|
//! | open a pair of devices | [`Context::new`]; [`ContextDesc`] to choose; [`Context::for_vulkan`] with a device of your own |
//! | pass frames back and forth | [`Ring`], [`StreamTurn`], [`VulkanTurn`] |
//! | do so on two threads, or at two rates | [`Ring::split`], [`Policy`] |
//! | share images | [`ImageRing`], [`SharedImage`] |
//! | share memory, and synchronise it yourself | [`SharedBuffer`], [`SharedSemaphore`] |
//! | export and import yourself | [`vulkan::Buffer::export`] and [`hip::Buffer::import`]; [`vulkan::Semaphore::export`] and [`hip::ExternalSemaphore::import`] |
//! | copy, launch kernels, multiply matrices | [`hip`], [`hip::blas`] |
//! | try a sync mode that may crash the driver | [`trial`] |
//! | open a window, or save pictures and video | the module `display`, with the Cargo feature `display` |
//! | see those windows in a browser | `display::serve`, with the Cargo feature `browser` |
//! | show an array while it is being computed | the module `viewer`, with the Cargo feature `viewer` |
//! | draw with wgpu | the module `wgpu`, with the Cargo feature `wgpu-31`; or `wgpu30`, with `wgpu-30` |
//!
//! # Design
//!
//! **Objects may be dropped in any order**, since each keeps its device alive. Dropping never panics, and waits for the
//! queued work that uses the object. Your own Vulkan submits are `unsafe`, and you must keep what they use alive until
//! they have run. A ring does that for its slots, and [`vulkan::Device::keep`] does it for anything else.
//!
//! **An object is freed only once a wait has shown that no work can touch it.** If that wait fails in any way but a
//! lost device, the object is leaked, with a warning in the log.
//!
//! **Every wait on the host has a timeout**, which ends in an [`Error`] that names what it waited for. The one
//! exception is a wait inside the driver, which [`hip`] describes.
//!
//! **Fallbacks are reported.** If you leave a choice open, such as the sync mode, the best that works is taken, and the
//! object's `skipped` or `fallback_reason` method says what was passed over. If you make the choice, you get what you chose or an
//! error.
//!
//! **Nothing that may crash a driver is tried in your process.** Each driver's quirks are data in [`hip::DeviceInfo`],
//! and the code asks what a device can do, never who made it.

// The code that is generated for kernels refers to this crate as `vkhip`.
#[cfg(feature = "viewer")]
extern crate self as vkhip;

#[doc(hidden)]
pub mod application;
#[cfg(feature = "display")]
pub mod display;
mod error;
mod freeing;
mod handle;
pub mod hip;
mod identity;
mod interop;
mod kernels;
#[cfg(feature = "display")]
mod show;
mod sys;
mod util;
#[cfg(feature = "viewer")]
pub mod viewer;
pub mod vulkan;
#[cfg(feature = "wgpu-31")]
#[path = "wgpu/v31.rs"]
pub mod wgpu;
#[cfg(feature = "wgpu-30")]
#[path = "wgpu/v30.rs"]
pub mod wgpu30;

pub use error::{Error, ErrorKind, Hint, Result};
pub use handle::{ExternalHandle, ExternalMemory, HandleKind, SemaphoreKind};
pub use identity::{Identity, PciAddress};
pub use interop::*;
/// The versions of these crates that appear in this one's API.
pub use {ash, bytemuck, half};

/// Makes doctests of the Rust in the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;

    #[doc = include_str!("../docs/interop.md")]
    struct Interop;

    #[doc = include_str!("../docs/matmuls.md")]
    struct Matmuls;

    #[doc = include_str!("../docs/kernels.md")]
    struct Kernels;

    #[cfg(feature = "wgpu-31")]
    #[doc = include_str!("../docs/images.md")]
    struct Images;

    #[cfg(feature = "viewer")]
    #[doc = include_str!("../docs/viewer.md")]
    struct Viewer;
}
