//! Recording barriers, and the copies that stand between them.

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};

use super::image::WHOLE;
use super::{BareImage, Buffer, Device, Image};

impl Device {
    /// Records a barrier between all earlier commands and all later ones. The host sees the earlier writes too, once it
    /// has waited for the submit: a semaphore alone makes them visible only to the device.
    ///
    /// # Safety
    /// `commands` is this device's, and is recording outside a render pass.
    pub unsafe fn barrier(&self, commands: vk::CommandBuffer) {
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE | Access::HOST_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let all = Stage::ALL_COMMANDS | Stage::HOST;
        // SAFETY: the caller's promise.
        unsafe { self.raw().cmd_pipeline_barrier(commands, all, all, Default::default(), &[memory], &[], &[]) };
    }

    /// Records a change of layout, between all that uses the image before and after.
    ///
    /// # Safety
    /// As for [`barrier`](Self::barrier), and the image has one colour layer in layout `from`, or that is `UNDEFINED`.
    pub(crate) unsafe fn transition(
        &self,
        commands: vk::CommandBuffer,
        image: vk::Image,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) {
        // SAFETY: the caller's promise.
        unsafe { self.image_barrier(commands, image, [from, to], [vk::QUEUE_FAMILY_IGNORED; 2]) }
    }

    /// # Safety
    /// As for [`transition`](Self::transition).
    unsafe fn image_barrier(
        &self,
        commands: vk::CommandBuffer,
        image: vk::Image,
        layouts: [vk::ImageLayout; 2],
        families: [u32; 2],
    ) {
        let barrier = vk::ImageMemoryBarrier::default()
            .image(image)
            .subresource_range(WHOLE)
            .old_layout(layouts[0])
            .new_layout(layouts[1])
            .src_queue_family_index(families[0])
            .dst_queue_family_index(families[1])
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE);
        let all = Stage::ALL_COMMANDS;
        // SAFETY: the caller's promise.
        unsafe { self.raw().cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier]) };
    }
}

impl BareImage {
    /// Records discarding its contents, for zeros in the layout `GENERAL`.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass. Vulkan owns the image, which may be transferred to.
    pub(crate) unsafe fn start_as_zeros(&self, commands: vk::CommandBuffer) {
        let (device, general) = (self.device(), vk::ImageLayout::GENERAL);
        // SAFETY: the caller's promise.
        unsafe {
            device.transition(commands, self.raw(), vk::ImageLayout::UNDEFINED, general);
            device.raw().cmd_clear_color_image(commands, self.raw(), general, &Default::default(), &[WHOLE]);
            device.barrier(commands);
        }
    }

    /// Records a barrier that moves it between queue families.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, and the image is in the layout `GENERAL`.
    pub(crate) unsafe fn change_owner(&self, commands: vk::CommandBuffer, from_family: u32, to_family: u32) {
        // SAFETY: the caller's promise.
        unsafe {
            self.device().barrier(commands);
            self.device().image_barrier(commands, self.raw(), [vk::ImageLayout::GENERAL; 2], [from_family, to_family]);
        }
    }

    /// Records a copy to or from `buffer`, which holds its rows with no gaps, with barriers on both sides.
    ///
    /// # Safety
    /// As for [`change_owner`](Self::change_owner). Vulkan owns both, and the image may be transferred that way.
    pub(crate) unsafe fn copy(&self, commands: vk::CommandBuffer, buffer: &Buffer, to_buffer: bool) {
        let (device, [width, height], general) = (self.device(), self.size(), vk::ImageLayout::GENERAL);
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

    /// Records scaling it over all of `target`, after all earlier commands. It is smoothed if the device can filter its format.
    ///
    /// # Safety
    /// As for [`change_owner`](Self::change_owner). `target` is another image, with this size and layout. The queue can draw, and
    /// the device can blit both.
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
        // SAFETY: the caller's promise, and the physical device is the instance's.
        unsafe {
            let has =
                device.instance().raw().get_physical_device_format_properties(device.info().physical, self.format());
            let can_filter = has.optimal_tiling_features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR);
            let filter = if size != self.size() && can_filter { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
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
}

impl Buffer {
    /// Records the barrier that takes a shared buffer from the other API.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, for the device's queue family.
    pub(crate) unsafe fn acquire_from_external(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.barrier(commands, vk::QUEUE_FAMILY_EXTERNAL, self.device().queue_family()) }
    }

    /// Records the barrier that gives it back.
    ///
    /// # Safety
    /// As for [`acquire_from_external`](Self::acquire_from_external).
    pub(crate) unsafe fn release_to_external(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.barrier(commands, self.device().queue_family(), vk::QUEUE_FAMILY_EXTERNAL) }
    }

    /// Records a barrier on the whole buffer, between all commands and the host on both sides. It also moves the buffer
    /// between queue families, if they differ.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass.
    unsafe fn barrier(&self, commands: vk::CommandBuffer, from_family: u32, to_family: u32) {
        let ownership = vk::BufferMemoryBarrier::default()
            .buffer(self.raw())
            .size(vk::WHOLE_SIZE)
            .src_queue_family_index(from_family)
            .dst_queue_family_index(to_family)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE);
        let (device, all) = (self.device(), Stage::ALL_COMMANDS);
        // SAFETY: the caller's promise.
        unsafe {
            if !self.address().is_null() {
                device.barrier(commands);
            }
            device.raw().cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[ownership], &[]);
        }
    }

    /// Records a copy of all of `from`, which is as large, with barriers on both sides.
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
