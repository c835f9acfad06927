//! Where a finished picture goes.

use ash::vk;
use vkhip::Result;
use vkhip::vulkan::Point;

use super::Gpu;
use super::memory::{Buffer, Image, barrier, transition};

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Nowhere,
    Host(&'a Readback),
    /// The frame waits for `acquired`, and signals `drawn`.
    Swapchain {
        image: vk::Image,
        size: [u32; 2],
        acquired: Point,
        drawn: Point,
    },
}

/// A picture that the host can read.
pub struct Readback {
    buffer: Buffer,
    size: [u32; 2],
    /// For a window: the picture is scaled into this first.
    scaled: Option<Image>,
}

impl Readback {
    /// RGBA, for a picture of exactly this size.
    pub fn for_file(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let buffer = Buffer::readable(gpu, 4 * u64::from(size[0]) * u64::from(size[1]))?;
        Ok(Self { buffer, size, scaled: None })
    }

    /// BGRA, scaled from a picture of any size.
    pub fn for_window(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        let scaled = Image::new(gpu, size, vk::Format::B8G8R8A8_UNORM, vk::ImageUsageFlags::TRANSFER_DST)?;
        Ok(Self { scaled: Some(scaled), ..Self::for_file(gpu, size)? })
    }

    /// The rows, from the top. Wait for the frame first.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.buffer.bytes().as_chunks().0[..self.size[0] as usize * self.size[1] as usize]
    }
}

const LAYER: vk::ImageSubresourceLayers = vk::ImageSubresourceLayers {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    mip_level: 0,
    base_array_layer: 0,
    layer_count: 1,
};
pub(super) const SOURCE: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;

impl Target<'_> {
    /// # Safety
    /// `commands` is recording, and `picture` is laid out as a transfer's source.
    pub(super) unsafe fn record(self, gpu: &Gpu, commands: vk::CommandBuffer, picture: &Image) {
        // SAFETY: the caller's promise. Each copy stays within an image and a buffer that were made for one size.
        unsafe {
            match self {
                Target::Nowhere => {}
                Target::Host(readback) => {
                    let scaled =
                        readback.scaled.as_ref().filter(|to| (to.size, to.format) != (picture.size, picture.format));
                    if let Some(scaled) = scaled {
                        blit(gpu, commands, picture, *scaled.raw, scaled.size, SOURCE);
                    }
                    let source = scaled.unwrap_or(picture);
                    let [width, height] = [0, 1].map(|axis| source.size[axis].min(readback.size[axis]));
                    let region = vk::BufferImageCopy::default().image_subresource(LAYER).image_extent(vk::Extent3D {
                        width,
                        height,
                        depth: 1,
                    });
                    barrier(gpu, commands);
                    gpu.raw().cmd_copy_image_to_buffer(commands, *source.raw, SOURCE, *readback.buffer.raw, &[region]);
                    barrier(gpu, commands);
                }
                Target::Swapchain { image, size, .. } => {
                    blit(gpu, commands, picture, image, size, vk::ImageLayout::PRESENT_SRC_KHR)
                }
            }
        }
    }
}

/// Records scaling `picture` over all of `image`, which ends in `layout`.
///
/// # Safety
/// `commands` is recording, `picture` is laid out as a transfer's source, and `image` is of this size.
pub(super) unsafe fn blit(
    gpu: &Gpu,
    commands: vk::CommandBuffer,
    picture: &Image,
    image: vk::Image,
    size: [u32; 2],
    layout: vk::ImageLayout,
) {
    let corners = |[x, y]: [u32; 2]| [vk::Offset3D::default(), vk::Offset3D { x: x as i32, y: y as i32, z: 1 }];
    let region = vk::ImageBlit {
        src_subresource: LAYER,
        src_offsets: corners(picture.size),
        dst_subresource: LAYER,
        dst_offsets: corners(size),
    };
    let filter = if size == picture.size { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    let receiving = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
    // SAFETY: the caller's promise.
    unsafe {
        transition(gpu, commands, image, vk::ImageLayout::UNDEFINED, receiving);
        gpu.raw().cmd_blit_image(commands, *picture.raw, SOURCE, image, receiving, &[region], filter);
        transition(gpu, commands, image, receiving, layout);
    }
}
