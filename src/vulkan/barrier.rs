//! Recording barriers, among them those that pass memory to the other API and back.

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};

use super::image::WHOLE;
use super::{BareImage, Buffer, Device};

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

    /// Records a layout transition, ordered after all earlier uses of the image and before all later ones.
    ///
    /// # Safety
    /// As for [`barrier`](Self::barrier). The image has one colour layer, and `from` is its layout or `UNDEFINED`.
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
    /// Records a barrier that transfers the image between queue families.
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

    /// Records the barrier that gives a shared buffer back to the other API.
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
    pub(super) unsafe fn barrier(&self, commands: vk::CommandBuffer, from_family: u32, to_family: u32) {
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
}
