//! Sharing memory: Vulkan allocates and exports, HIP imports and maps.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::Context;
use super::fallback::{advise, with_any_handle};
use crate::util::impl_debug;
use crate::{Hint, Result, hip, vulkan};

/// One allocation that both APIs can use, with unspecified contents at first.
///
/// It does no synchronisation: use a [`SharedSemaphore`](crate::SharedSemaphore) to keep the two sides apart, or a
/// [`Ring`](crate::Ring), which does it all. Dropping it waits for the streams that used it, but not for Vulkan's queue: whoever
/// submits work that uses it keeps it until that work has run, as [`vulkan::Device::keep`] does.
pub struct SharedBuffer<T> {
    pub(super) hip: hip::Buffer<T>,
    pub(super) vulkan: Arc<vulkan::Buffer>,
}

impl<T: Pod> SharedBuffer<T> {
    /// Allocates `len` elements, at least one, in Vulkan, and imports them into the compute device.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        context.check_memory(Memory::Shared)?;
        let bytes = crate::util::bytes_of::<T>(len)? as u64;
        let (device, hip_device) = (context.vulkan(), context.hip());
        let margin = hip_device.info().margin_bytes as u64;
        let shared = with_any_handle(hip_device.info().memory_handles, |kind| {
            let (vulkan, exported) =
                hip_device.retry_on_oom(|| vulkan::Buffer::export_with_margin(device, bytes, margin, kind))?;
            let vulkan = Arc::new(vulkan);
            // SAFETY: `exported` describes the allocation just made, on a device that `check_memory` found to be the same.
            // The import holds the Vulkan buffer, so the buffer is freed last.
            let hip = unsafe { hip::Buffer::import_for(hip_device, exported, len, context.owner(vulkan.clone())) }?;
            Ok(Self { hip, vulkan })
        });
        shared.map_err(|error| {
            let error = error.context(format!("cannot share memory with {:?}", hip_device.info().name));
            advise(error, Hint::UseStagedMemory)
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

    /// Records the barrier that takes the buffer from the compute side. It goes before Vulkan's first use in a submit.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, for the context's queue family.
    pub unsafe fn acquire(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.vulkan.acquire_from_external(commands) }
    }

    /// Records the barrier that gives the buffer back. It goes after Vulkan's last use in a submit.
    ///
    /// # Safety
    /// As for [`acquire`](Self::acquire).
    pub unsafe fn release(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.vulkan.release_to_external(commands) }
    }
}

impl_debug!([T: Pod] SharedBuffer<T>, |buffer| hip = buffer.hip, vulkan = buffer.vulkan());

/// How the data gets from one side to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Memory {
    /// No copy: both sides use one allocation.
    Shared,
    /// Each side has its own allocation, and the data is copied through the host. This works between any two devices.
    Staged,
}

impl Memory {
    /// Every path, the best first.
    pub const ALL: &[Memory] = &[Memory::Shared, Memory::Staged];
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Memory::Shared => "shared",
            Memory::Staged => "staged",
        })
    }
}
