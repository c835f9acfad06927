//! A ring's buffer or image, and what each side does on taking it and on giving it up.
//!
//! The data passes along a chain, from which a slot leaves out what it does not need:
//!
//! ```text
//! HIP's buffer  ⇄  staging  ⇄  Vulkan's buffer  ⇄  Vulkan's image
//! ```
//!
//! With no staging, HIP's buffer maps the memory of the next link in the chain.

use std::sync::Arc;

use ash::vk::{self, ImageLayout, QUEUE_FAMILY_EXTERNAL};
use bytemuck::Pod;

use super::Flow;
use crate::hip::{self, Slice, Stream};
use crate::interop::fallback::Staging;
use crate::interop::image::ImageRows;
use crate::{ImagePath, Result, vulkan};

pub(crate) struct Slot<T> {
    /// The wgpu buffer or texture that wraps this slot, made on first request.
    #[cfg_attr(not(any(feature = "wgpu-30", feature = "wgpu-31")), expect(dead_code))]
    pub wrapped: std::sync::OnceLock<Box<dyn std::any::Any + Send + Sync>>,
    pub hip: hip::Buffer<T>,
    pub(super) staging: Option<Staging>,
    pub(super) buffer: Option<Arc<vulkan::Buffer>>,
    pub(super) image: Option<ImageRows>,
    pub device: vulkan::Device,
    pub(super) flow: Flow,
}

/// What each side does at the two ends of its turn.
impl<T: Pod> Slot<T> {
    /// # Safety
    /// The stream has waited for Vulkan's last turn with this slot.
    pub unsafe fn stream_acquire(&self, stream: &Stream) -> Result<()> {
        match &self.staging {
            // SAFETY: the caller's promise.
            Some(staging) if self.flow.reaches_stream() => unsafe { staging.receive(stream, &self.hip) },
            _ => Ok(()),
        }
    }

    /// # Safety
    /// The stream has acquired this slot, and Vulkan's next turn will come after what this queues.
    pub unsafe fn stream_release(&self, stream: &Stream) -> Result<()> {
        match &self.staging {
            // SAFETY: the caller's promise.
            Some(staging) if self.flow.reaches_vulkan() => unsafe { staging.send(stream, &self.hip) },
            _ => Ok(()),
        }
    }

    /// # Safety
    /// `commands` is recording, outside a render pass, for the device's queue family, and runs after the stream's work.
    pub unsafe fn vulkan_acquire(&self, commands: vk::CommandBuffer) {
        let copies = self.flow.reaches_vulkan();
        // SAFETY: the caller's promise. Between turns an image is in the layout `GENERAL`.
        unsafe {
            match (&self.buffer, &self.staging) {
                (Some(shared), None) => shared.acquire_from_external(commands),
                (Some(buffer), Some(staging)) if copies => buffer.copy_from(commands, &staging.mapped),
                _ => {}
            }
            let Some(ImageRows { image, desc, .. }) = &self.image else { return };
            match &self.buffer {
                None => image.change_owner(commands, QUEUE_FAMILY_EXTERNAL, self.device.queue_family()),
                Some(buffer) if copies => image.copy(commands, buffer, false),
                Some(_) => {}
            }
            self.device.transition(commands, image.raw(), ImageLayout::GENERAL, desc.layout);
        }
    }

    /// # Safety
    /// As for [`vulkan_acquire`](Self::vulkan_acquire), which came before, and an image is in its layout.
    pub unsafe fn vulkan_release(&self, commands: vk::CommandBuffer) {
        let copies = self.flow.reaches_stream();
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(ImageRows { image, desc, .. }) = &self.image {
                self.device.transition(commands, image.raw(), desc.layout, ImageLayout::GENERAL);
                match &self.buffer {
                    None => image.change_owner(commands, self.device.queue_family(), QUEUE_FAMILY_EXTERNAL),
                    Some(buffer) if copies => image.copy(commands, buffer, true),
                    Some(_) => {}
                }
            }
            match (&self.buffer, &self.staging) {
                (Some(shared), None) => shared.release_to_external(commands),
                (Some(buffer), Some(staging)) if copies => staging.mapped.copy_from(commands, buffer),
                _ => {}
            }
        }
    }

    /// Records a copy to or from `other`.
    ///
    /// # Safety
    /// Vulkan has acquired this slot in `commands`, and `other` holds [`len`](Self::len) elements.
    pub unsafe fn copy(&self, commands: vk::CommandBuffer, other: &vulkan::Buffer, to_other: bool) {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.image {
                Some(ImageRows { image, desc, .. }) => {
                    self.device.transition(commands, image.raw(), desc.layout, ImageLayout::GENERAL);
                    image.copy(commands, other, to_other);
                    self.device.transition(commands, image.raw(), ImageLayout::GENERAL, desc.layout);
                }
                None if to_other => other.copy_from(commands, self.buffer()),
                None => self.buffer().copy_from(commands, other),
            }
        }
    }
}

/// Accessors.
impl<T: Pod> Slot<T> {
    pub fn slice(&self) -> Slice<'_, T> {
        Slice::from(&self.hip).skip(self.image.as_ref().map_or(0, |rows| rows.start))
    }

    /// How many elements the slot holds, not counting the padding between an image's rows.
    pub fn len(&self) -> usize {
        self.image.as_ref().map_or(self.hip.len(), |rows| rows.row * rows.desc.size[1] as usize)
    }

    pub fn buffer(&self) -> &Arc<vulkan::Buffer> {
        self.buffer.as_ref().expect("only a ring of `Buffers` asks")
    }

    pub fn image(&self) -> &ImageRows {
        self.image.as_ref().expect("only a ring of `Images` asks")
    }

    pub fn path(&self) -> ImagePath {
        match (&self.buffer, &self.staging) {
            (None, _) => ImagePath::Linear,
            (Some(_), None) => ImagePath::Copied,
            (Some(_), Some(_)) => ImagePath::Staged,
        }
    }
}
