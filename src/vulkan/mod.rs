//! The little Vulkan that sharing needs, on top of [`ash`].
//!
//! [`Instance`] and [`Device`] either create their objects or wrap the caller's. [`Buffer`] and [`Semaphore`] can be
//! exported. For all else, use the raw handles. Vulkan 1.2 is required.

mod buffer;
mod device;
mod error;
mod export;
mod gate;
mod info;
mod instance;
mod semaphore;
mod submit;
mod validation;

pub use buffer::Buffer;
pub use device::Device;
pub use error::Check;
pub use info::DeviceInfo;
pub use instance::Instance;
pub use semaphore::Semaphore;
pub use submit::Point;
pub use validation::Validation;
