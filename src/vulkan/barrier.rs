//! Recording barriers, and the copies that stand between them.

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};

use super::{Buffer, Device};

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
        let barrier = vk::ImageMemoryBarrier::default()
            .image(image)
            .subresource_range(super::image::WHOLE)
            .old_layout(from)
            .new_layout(to)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE);
        let all = Stage::ALL_COMMANDS;
        // SAFETY: the caller's promise.
        unsafe { self.raw().cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier]) };
    }
}

impl Buffer {
    /// Records a barrier on the whole buffer, between all commands and the host on both sides. It also moves the buffer
    /// between queue families, if they differ.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub(crate) unsafe fn barrier(&self, commands: vk::CommandBuffer, from_family: u32, to_family: u32) {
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
