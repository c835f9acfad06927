//! A ring's slots as wgpu 30's buffers and textures, with no `unsafe`. It needs the Cargo feature `wgpu-30`.
//!
//! Start with [`Gpu`]. `docs/images.md` has a whole program that post-processes a rendered frame with a kernel.
//! This module is the twin of `vkhip::wgpu`, from the same source.

#![allow(clippy::duplicate_mod)]

// These two macros are all that differs between the wgpu versions.
macro_rules! texture_descriptor {
    ($module:ident::$type:ident { $($fields:tt)* }) => { $module::$type { $($fields)* } };
}
/// Wraps a HAL texture that is already initialised.
macro_rules! create_texture_from_hal {
    ($device:expr, $($argument:expr),*) => { $device.create_texture_from_hal::<Vulkan>($($argument),*) };
}

mod errors;
mod gpu;
mod open;
mod queue_owner;
mod slots;
mod submit;

/// The wgpu crate, in the version that this module uses.
pub use ::wgpu30 as api;
pub use gpu::Gpu;
pub use slots::image_desc;
pub use submit::VulkanTurns;
