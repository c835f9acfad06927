//! A safe compute API modelled on HIP, which runs on an AMD GPU, an NVIDIA GPU or the CPU.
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
//! **Dropping waits** for the streams that used the buffer, module, graph or import, and for no others. A buffer whose
//! [`ptr`](Buffer::ptr) was taken may be in any kernel's arguments, so it counts as used by every stream of its device.
//! If the wait fails the object is leaked, with a warning in the log, and never freed in use.
//!
//! `hipFree` and `cuMemFree` wait for the whole GPU. So while another stream is busy they are deferred, until a later
//! drop finds the GPU idle, or an allocation needs the room. This crate cannot see another library's streams unless you
//! [borrow](Stream::from_raw) them, so a free may still block on those, inside the driver and with no timeout. On
//! NVIDIA that does not happen for device memory whose pointer was never taken.
//!
//! **Every call leaves the thread's CUDA context or HIP device as it found it.** Select your own before you call the
//! vendor's API yourself.

mod allocation;
mod argument;
mod backend;
pub mod blas;
mod buffer;
mod copy;
mod demangle;
mod device;
mod event;
mod external_stream;
mod gpu;
mod graph;
pub(crate) mod host;
mod idle;
mod info;
mod kernel_name;
mod launch;
mod module;
mod queue;
mod release;
mod scratch;
mod semaphore;
mod source;
mod stream;
mod users;

pub use argument::{Argument, ByValue};
pub use buffer::{Buffer, DevicePtr, Place, Slice};
pub use copy::{Pitch, Region};
pub use device::Device;
pub use event::Event;
pub use graph::Graph;
pub use info::{Backend, DeviceInfo, Library, Support};
pub use launch::Launch;
pub use module::{HostKernel, Kernel, Module, Threads};
pub(crate) use release::Owner;
pub use semaphore::ExternalSemaphore;
pub use source::Source;
pub use stream::Stream;
pub(crate) use stream::{Failure, StreamWaiter};
pub(crate) use users::Users;
