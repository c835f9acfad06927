//! Safe compute in the shape of HIP, on an AMD GPU, an NVIDIA GPU or the CPU.
//!
//! Open a [`Device`], make [`Buffer`]s, and queue work on a [`Stream`]: copies, [`Kernel`]s from a [`Module`], and
//! [`blas::Matmul`]s. [`Event`]s order and time it, and a [`Graph`] replays it.
//!
//! ```
//! use vkhip::hip::{Backend, Buffer, Device, Stream};
//!
//! let device = Device::open(&Backend::Cpu.devices()?[0])?;
//! let stream = Stream::new(&device)?;
//! let buffer = Buffer::from_slice(&stream, &[1, 2, 3, 4])?;
//! stream.fill(buffer.slice(2..)?, 9)?;
//! assert_eq!(stream.download(&buffer)?, [1, 2, 9, 9]);
//! # Ok::<(), vkhip::Error>(())
//! ```
//!
//! **Dropping waits.** Like `hipFree`, dropping a buffer, module, graph or import first waits for the work queued on
//! the device's streams. If that runs out of time the object is leaked, with a warning in the log, never freed in use.
//!
//! **A call selects its device** for the calling thread, as `hipSetDevice` does, and leaves it selected.

mod backend;
pub mod blas;
mod buffer;
mod copy;
mod device;
mod event;
mod graph;
mod host;
mod info;
mod module;
mod queue;
mod semaphore;
mod stream;

pub(crate) use buffer::Holder;
pub use buffer::{Buffer, DevicePtr, Place, Slice};
pub use copy::{Pitch, Region};
pub use device::Device;
pub use event::Event;
pub use graph::Graph;
pub use info::{Backend, DeviceInfo, Library, Support};
pub use module::{HostKernel, Kernel, Launch, Module, Threads};
pub use semaphore::ExternalSemaphore;
pub(crate) use stream::Failure;
pub use stream::Stream;
