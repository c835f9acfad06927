//! Recording clears, copies and blits, each with its barriers.

use ash::vk;

use super::image::WHOLE;
use super::{BareImage, Buffer, Image};

impl BareImage {
    /// Records commands that discard the image's contents and leave it as zeros in the layout `GENERAL`.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass. Vulkan owns the image, which has the usage `TRANSFER_DST`.
    pub(crate) unsafe fn start_as_zeros(&self, commands: vk::CommandBuffer) {
        let (device, general) = (self.device(), vk::ImageLayout::GENERAL);
        // SAFETY: the caller's promise.
        unsafe {
            device.transition(commands, self.raw(), vk::ImageLayout::UNDEFINED, general);
            device.raw().cmd_clear_color_image(commands, self.raw(), general, &Default::default(), &[WHOLE]);
            device.barrier(commands);
        }
    }

    /// Records a copy of the image to or from `buffer`, whose rows are tightly packed, with barriers on both sides.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, and the image is in the layout `GENERAL`. Vulkan owns both, and the
    /// image has the transfer usage for that direction.
    pub(crate) unsafe fn copy(&self, commands: vk::CommandBuffer, buffer: &Buffer, to_buffer: bool) {
        let device = self.device();
        let [width, height] = self.size();
        let general = vk::ImageLayout::GENERAL;
        let extent = vk::Extent3D { width, height, depth: 1 };
        let whole = [vk::BufferImageCopy::default().image_subresource(Image::LAYER).image_extent(extent)];
        // SAFETY: the caller's promise.
        unsafe {
            device.barrier(commands);
            match to_buffer {
                true => device.raw().cmd_copy_image_to_buffer(commands, self.raw(), general, buffer.raw(), &whole),
                false => device.raw().cmd_copy_buffer_to_image(commands, buffer.raw(), self.raw(), general, &whole),
            }
            device.barrier(commands);
        }
    }

    /// Records a blit that scales the image over all of `target`, after all earlier commands. Scaling is filtered linearly if the
    /// device can do that for the format.
    ///
    /// # Safety
    /// As for [`change_owner`](Self::change_owner). `target` is another image, with the given `size` and `layout`. The queue
    /// supports graphics, and the device can blit both formats.
    pub(crate) unsafe fn blit_to(
        &self,
        commands: vk::CommandBuffer,
        target: vk::Image,
        size: [u32; 2],
        layout: vk::ImageLayout,
    ) {
        let corners = |[x, y]: [u32; 2]| [vk::Offset3D::default(), vk::Offset3D { x: x as i32, y: y as i32, z: 1 }];
        let region = vk::ImageBlit {
            src_subresource: Image::LAYER,
            src_offsets: corners(self.size()),
            dst_subresource: Image::LAYER,
            dst_offsets: corners(size),
        };
        let device = self.device();
        let filter =
            if size != self.size() && self.can_be_filtered() { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        // SAFETY: the caller's promise.
        unsafe {
            device.barrier(commands);
            device.raw().cmd_blit_image(
                commands,
                self.raw(),
                vk::ImageLayout::GENERAL,
                target,
                layout,
                &[region],
                filter,
            );
        }
    }

    fn can_be_filtered(&self) -> bool {
        let instance = self.device().instance().raw();
        let physical = self.device().info().physical;
        // SAFETY: the physical device is the instance's.
        let has = unsafe { instance.get_physical_device_format_properties(physical, self.format()) };
        has.optimal_tiling_features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR)
    }
}

impl Buffer {
    /// Records a copy of all of `from` into this buffer, which has the same size, with barriers on both sides.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, and Vulkan owns both buffers.
    pub(crate) unsafe fn copy_from(&self, commands: vk::CommandBuffer, from: &Buffer) {
        let family = vk::QUEUE_FAMILY_IGNORED;
        // SAFETY: the caller's promise, and the range lies within both.
        unsafe {
            [from, self].iter().for_each(|buffer| buffer.barrier(commands, family, family));
            let whole = vk::BufferCopy::default().size(self.bytes().min(from.bytes()));
            self.device().raw().cmd_copy_buffer(commands, from.raw(), self.raw(), &[whole]);
            [from, self].iter().for_each(|buffer| buffer.barrier(commands, family, family));
        }
    }
}
