//! Sharing memory: Vulkan allocates and exports, HIP imports and maps.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::{Context, Memory};
use crate::{Error, Result, hip, vulkan};

/// One allocation that both APIs can use, with unspecified contents at first.
///
/// It does no synchronisation: use a [`SharedSemaphore`](crate::SharedSemaphore) to keep the two sides apart, or a
/// [`Ring`](crate::Ring), which does it all. Dropping it waits for the streams that used it, but not for Vulkan's queue: whoever
/// submits work that uses it keeps it until that work has run, as [`vulkan::Device::keep`] does.
pub struct SharedBuffer<T> {
    hip: hip::Buffer<T>,
    vulkan: Arc<vulkan::Buffer>,
}

impl<T: Pod> SharedBuffer<T> {
    /// Allocates `len` elements, at least one, in Vulkan, and imports them into the compute device.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        context.check_memory(Memory::Shared)?;
        let bytes = crate::util::bytes_of::<T>(len)? as u64;
        let share = |kind| {
            let (vulkan, memory) =
                context.hip().making_room(|| vulkan::Buffer::export(context.vulkan(), bytes, kind))?;
            let vulkan = Arc::new(vulkan);
            // SAFETY: `memory` describes the allocation just made, on a device that `check_memory` found to be the same.
            // The import holds the Vulkan buffer, so that is freed last.
            let hip =
                unsafe { hip::Buffer::import_for(context.hip(), memory, len, super::owner(context, vulkan.clone())) }?;
            Ok(Self { hip, vulkan })
        };
        let shared = super::first_that_works(context.hip().info().memory_handles, share);
        shared.map_err(|error: Error| {
            let error = error.context(format!("cannot share memory with {:?}", context.hip().info().name));
            super::advise(error, super::USE_STAGED_MEMORY)
        })
    }

    /// The compute side's view.
    pub fn hip(&self) -> &hip::Buffer<T> {
        &self.hip
    }

    /// Vulkan's view.
    pub fn vulkan(&self) -> vk::Buffer {
        self.vulkan.raw()
    }

    pub(super) fn vulkan_buffer(&self) -> &Arc<vulkan::Buffer> {
        &self.vulkan
    }

    /// Records the barrier that takes the buffer from the compute side. It goes before Vulkan's first use in a submit.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, for the context's queue family.
    pub unsafe fn acquire(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.vulkan.barrier(commands, vk::QUEUE_FAMILY_EXTERNAL, self.vulkan.device().queue_family()) }
    }

    /// Records the barrier that gives the buffer back. It goes after Vulkan's last use in a submit.
    ///
    /// # Safety
    /// As for [`acquire`](Self::acquire).
    pub unsafe fn release(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.vulkan.barrier(commands, self.vulkan.device().queue_family(), vk::QUEUE_FAMILY_EXTERNAL) }
    }
}

impl<T: Pod> std::fmt::Debug for SharedBuffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("SharedBuffer").field("hip", &self.hip).field("vulkan", &self.vulkan()).finish()
    }
}
