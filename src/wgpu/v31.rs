//! A ring's slots as wgpu 31's buffers and textures, with no `unsafe`. It needs the Cargo feature `wgpu-31`.
//!
//! Start with [`Gpu`]. `docs/images.md` has a whole program that post-processes a rendered frame with a kernel.
//!
//! ```
//! use vkhip::wgpu::Gpu;
//! use vkhip::{Flow, Ring, RingDesc, hip::Stream};
//!
//! let gpu = Gpu::new()?;
//! let stream = Stream::new(gpu.context().hip())?;
//! let mut ring = Ring::<u32>::new(gpu.context(), &stream, &RingDesc::new(4).slots(1).flow(Flow::Both))?;
//! let buffers = gpu.buffers(&ring)?;
//!
//! let turn = ring.stream_turn()?;
//! stream.fill(turn.slice(), 7)?;
//! turn.hand_over()?;
//!
//! let turn = ring.vulkan_turn()?;
//! let mut encoder = gpu.device().create_command_encoder(&Default::default());
//! encoder.clear_buffer(&buffers[turn.index()], 8, None);
//! gpu.submit(turn, [encoder.finish()])?;
//!
//! assert_eq!(stream.download(ring.stream_turn()?.slice())?, [7, 7, 0, 0]);
//! # Ok::<(), vkhip::Error>(())
//! ```

// These two macros are all that differs between the wgpu versions.
macro_rules! texture_descriptor {
    ($module:ident::$type:ident { $($fields:tt)* }) => { $module::$type { $($fields)* texture_binding_view_dimension: None } };
}
/// Wraps a HAL texture that is already initialised.
macro_rules! create_texture_from_hal {
    ($device:expr, $($argument:expr),*) => { $device.create_texture_from_hal::<Vulkan>($($argument),*, true) };
}

mod errors;
mod gpu;
mod open;
mod queue_owner;
mod slots;
mod submit;

/// The wgpu crate, in the version that this module uses.
pub use ::wgpu as api;
pub use gpu::Gpu;
pub use slots::image_desc;
pub use submit::VulkanTurns;
