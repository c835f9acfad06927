//! Showing a ring's slot in a frame. This is its own module because `display` knows nothing of rings, nor `interop` of frames.

use std::any::{TypeId, type_name};

use ash::vk::{self, Format};
use bytemuck::Pod;
use half::f16;

use crate::display::Frame;
use crate::vulkan::{BareImage, Image};
use crate::{Error, Images, Result, VulkanTurn};

impl<T: Pod> VulkanTurn<'_, T> {
    /// Stretches the slot over the whole of `frame`, and ends the turn. It needs the Cargo feature `display`.
    ///
    /// The slot starts with `[width, height]` pixels, in rows from the top. A pixel is red, green and blue as sRGB, then alpha.
    /// The ring's elements are `[u8; 4]`, or the same bytes as `u8`, `u32` or `i32`; or `[f32; 4]` or `[f16; 4]`, from 0 to 1.
    pub fn show(self, frame: &mut Frame, size: [u32; 2]) -> Result<()> {
        let (format, pixel_bytes) = pixel_of::<T>()?;
        let ([width, height], bytes) = (size, self.slot.len() * size_of::<T>());
        if u64::from(width) * u64::from(height) > (bytes / pixel_bytes) as u64 {
            let cause = format!("a slot of {bytes} bytes does not hold {width} × {height} pixels");
            let help = format!("give the size of the slot's picture, which has {pixel_bytes} bytes a pixel");
            return Err(Error::invalid(cause, help));
        }
        let buffer = self.slot.buffer();
        // SAFETY: the buffer holds the image's pixels, and Vulkan has acquired it.
        self.show_copy(frame, size, format, |commands, copy| unsafe { copy.copy(commands, buffer, false) })
    }
}

impl<T: Pod> VulkanTurn<'_, T, Images> {
    /// Stretches the slot over the whole of `frame`, and ends the turn. It needs the Cargo feature `display`.
    ///
    /// The image must have four channels and a non-integer format. Values are shown unchanged, so encode colours as sRGB.
    pub fn show(self, frame: &mut Frame) -> Result<()> {
        let (slot, rows) = (self.slot, self.slot.image());
        let ([width, height], general) = (rows.desc.size, vk::ImageLayout::GENERAL);
        let whole = vk::ImageCopy::default()
            .src_subresource(Image::LAYER)
            .dst_subresource(Image::LAYER)
            .extent(vk::Extent3D { width, height, depth: 1 });
        // SAFETY: Vulkan has acquired the image, which goes back to its layout. The copy has its size, and pixels of the same size.
        self.show_copy(frame, rows.desc.size, shown_as(rows.desc.format)?, |commands, copy| unsafe {
            slot.device.transition(commands, rows.image.raw(), rows.desc.layout, general);
            slot.device.raw().cmd_copy_image(commands, rows.image.raw(), general, copy.raw(), general, &[whole]);
            slot.device.transition(commands, rows.image.raw(), general, rows.desc.layout);
        })
    }
}

impl<T: Pod, K> VulkanTurn<'_, T, K> {
    /// Has `fill` copy the slot to a scratch image, and blits that to the frame: buffers and some linear images cannot be
    /// blitted. If no scaling or conversion is needed, `fill` copies straight to the frame's image.
    fn show_copy(
        self,
        frame: &mut Frame,
        size: [u32; 2],
        format: Format,
        fill: impl FnOnce(vk::CommandBuffer, &BareImage),
    ) -> Result<()> {
        let target = frame.target().clone();
        if target.bare().device().raw().handle() != self.slot.device.raw().handle() {
            return Err(Error::invalid(
                "the ring and the frame are on two Vulkan devices",
                "make both with one context",
            ));
        }
        if frame.is_presented() {
            self.prepare_to_present()?;
        }
        let fits = (size, format) == (target.size(), target.bare().format());
        let commands = frame.commands()?;
        let copy = if fits { target.bare() } else { frame.scratch_image(size, format)? };
        // SAFETY: the slot is read between `acquire` and `release`. The ring keeps it until the commands have run, and the
        // frame keeps both images. Only a queue that can blit has a scratch image.
        unsafe {
            self.acquire(commands);
            fill(commands, copy);
            self.release(commands);
            if !fits {
                copy.blit_to(commands, target.raw(), target.size(), vk::ImageLayout::GENERAL);
            }
            self.submit(&[frame.end()?], &[], &[])
        }
    }
}

/// The format and the size in bytes of a pixel in a buffer of `T`.
fn pixel_of<T: Pod>() -> Result<(Format, usize)> {
    let element = TypeId::of::<T>();
    let bytes = [TypeId::of::<[u8; 4]>(), TypeId::of::<u8>(), TypeId::of::<u32>(), TypeId::of::<i32>()];
    // A four-byte struct with an alignment of 1 holds no float, so treat it as four bytes of RGBA.
    let is_a_struct_of_bytes = (size_of::<T>(), align_of::<T>()) == (4, 1);
    if bytes.contains(&element) || is_a_struct_of_bytes {
        Ok((Format::R8G8B8A8_UNORM, 4))
    } else if element == TypeId::of::<[f16; 4]>() {
        Ok((Format::R16G16B16A16_SFLOAT, 8))
    } else if element == TypeId::of::<[f32; 4]>() {
        Ok((Format::R32G32B32A32_SFLOAT, 16))
    } else {
        let help = "use a ring of [u8; 4], [f16; 4] or [f32; 4]; `vkhip::viewer` shows any numbers";
        Err(Error::unsupported(format!("a buffer of {} cannot be shown as RGBA", type_name::<T>()), help))
    }
}

/// Returns the format to blit an image as. sRGB becomes UNORM: a blit would decode it, and a frame wants the raw bytes.
fn shown_as(format: Format) -> Result<Format> {
    match format {
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => Ok(Format::R8G8B8A8_UNORM),
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => Ok(Format::B8G8R8A8_UNORM),
        Format::R16G16B16A16_SFLOAT | Format::R32G32B32A32_SFLOAT => Ok(format),
        _ => {
            let help = "use RGBA or BGRA of 8 bits, or RGBA of f16 or f32; `vkhip::viewer` shows any numbers";
            Err(Error::unsupported(format!("an image of {format:?} cannot be shown"), help))
        }
    }
}
