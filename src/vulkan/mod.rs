//! Thin wrappers over [`ash`], for the parts of Vulkan that sharing and display need.
//!
//! [`Instance`] and [`Device`] either create their objects or wrap the caller's. [`Buffer`], [`BareImage`] and
//! [`Semaphore`] can be exported. For anything else, call ash through [`Device::raw`]; [`Owned`] destroys a raw handle
//! once the queue has finished with it. Vulkan 1.2 is required.

mod bare_image;
mod barrier;
mod buffer;
mod commands;
mod copy;
mod device;
mod error;
mod export;
mod features;
mod image;
mod info;
mod instance;
mod owned;
mod private_memory;
mod queue;
mod semaphore;
mod shared_memory;
mod submit;
mod validation;
mod validation_lock;

pub use bare_image::BareImage;
pub use buffer::Buffer;
pub use commands::Commands;
pub use device::Device;
pub use error::Check;
pub use features::Features;
pub use image::Image;
pub use info::DeviceInfo;
pub use instance::Instance;
pub use owned::{Destroy, Kept, Owned};
#[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
pub(crate) use queue::QueueOwner;
pub(crate) use queue::SignalSource;
pub use semaphore::Semaphore;
pub(crate) use shared_memory::host_page;
pub use submit::Point;
pub use validation::Validation;
