//! An image that is not shared with the compute side.

use std::sync::Arc;

use ash::vk;

use super::{BareImage, Device, Kept};
use crate::Result;

pub(super) const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

/// A 2-D colour image and its view, for shaders to write or sample, to draw to, and to copy.
///
/// It starts as zeros, and always stays in the layout `GENERAL`. Clones are the same image, and dropping the last waits for
/// the device's queue.
#[derive(Clone, Debug)]
pub struct Image(Arc<Kept<BareImage>>);

impl Image {
    /// The image's only layer, for copies.
    pub const LAYER: vk::ImageSubresourceLayers = vk::ImageSubresourceLayers {
        aspect_mask: vk::ImageAspectFlags::COLOR,
        mip_level: 0,
        base_array_layer: 0,
        layer_count: 1,
    };

    /// Makes an image of `[width, height]`, and waits for the queue. Every device supports all the usages that this needs for
    /// `R8G8B8A8_UNORM` and `R16G16B16A16_SFLOAT`.
    pub fn new(device: &Device, size: [u32; 2], format: vk::Format) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let usage = Usage::STORAGE | Usage::SAMPLED | Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC;
        Ok(Self(Arc::new(BareImage::zeros(device, size, format, usage)?)))
    }

    /// The image itself.
    pub fn raw(&self) -> vk::Image {
        self.0.raw()
    }

    /// A view of the whole image.
    pub fn view(&self) -> vk::ImageView {
        self.0.view()
    }

    /// The image's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.0.size()
    }

    /// Records a clear of the image to `colour` (red, green, blue, alpha), after all earlier commands.
    ///
    /// # Safety
    /// `commands` belongs to the image's device, and is recording outside a render pass. The image lives until it has run.
    pub unsafe fn clear(&self, commands: vk::CommandBuffer, colour: [f32; 4]) {
        let (device, colour) = (self.0.device(), vk::ClearColorValue { float32: colour });
        // SAFETY: the caller's promise.
        unsafe {
            device.barrier(commands);
            device.raw().cmd_clear_color_image(commands, self.raw(), vk::ImageLayout::GENERAL, &colour, &[WHOLE]);
        }
    }

    /// Records a blit that scales the image over all of `target`, after all earlier commands.
    ///
    /// # Safety
    /// As for [`clear`](Self::clear), for both images. The images differ, the queue can draw, and the device can blit their
    /// formats.
    pub unsafe fn blit_to(&self, commands: vk::CommandBuffer, target: &Image) {
        // SAFETY: the caller's promise.
        unsafe { self.0.blit_to(commands, target.raw(), target.size(), vk::ImageLayout::GENERAL) }
    }

    #[cfg(feature = "display")]
    pub(crate) fn bare(&self) -> &BareImage {
        &self.0
    }
}

impl PartialEq for Image {
    /// Whether both are clones of one image.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
