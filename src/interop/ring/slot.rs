//! A ring's buffer or image, and what each side does on taking it and on giving it up.
//!
//! The data passes along a chain, from which a slot leaves out what it does not need:
//!
//! ```text
//! HIP's buffer  ⇄  staging  ⇄  Vulkan's buffer  ⇄  Vulkan's image
//! ```
//!
//! With no staging, HIP's buffer is the next link's own memory.

use std::sync::Arc;

use ash::vk::{self, ImageLayout, QUEUE_FAMILY_EXTERNAL};
use bytemuck::Pod;

use super::Flow;
use crate::hip::{self, Slice, Stream};
use crate::interop::fallback::{Staging, best_of, try_linear_image};
use crate::interop::image::{ImageRows, share_linear};
use crate::vulkan::{self, BareImage};
use crate::{Context, Error, ImageDesc, ImagePath, Memory, Result, SharedBuffer};

pub(crate) struct Slot<T> {
    /// The same memory as wgpu knows it, once that has been asked for.
    #[cfg_attr(not(any(feature = "wgpu-30", feature = "wgpu-31")), expect(dead_code))]
    pub wrapped: std::sync::OnceLock<Box<dyn std::any::Any + Send + Sync>>,
    pub hip: hip::Buffer<T>,
    staging: Option<Staging<T>>,
    buffer: Option<Arc<vulkan::Buffer>>,
    image: Option<ImageRows>,
    pub device: vulkan::Device,
    flow: Flow,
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
    /// `commands` is recording, outside a render pass, for the device's queue family. They run after the stream's work.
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

/// What it is.
impl<T: Pod> Slot<T> {
    pub fn slice(&self) -> Slice<'_, T> {
        Slice::from(&self.hip).skip(self.image.as_ref().map_or(0, |rows| rows.start))
    }

    /// How many elements it holds, without an image's gaps.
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

/// Making one.
impl<T: Pod> Slot<T> {
    fn of(context: &Context, hip: hip::Buffer<T>, flow: Flow) -> Self {
        let device = context.vulkan().clone();
        Self { wrapped: Default::default(), hip, staging: None, buffer: None, image: None, device, flow }
    }

    pub fn new_buffer(context: &Context, len: usize, memory: Memory, flow: Flow) -> Result<Self> {
        let device = context.vulkan();
        let slot = if memory == Memory::Shared {
            let SharedBuffer { hip, vulkan } = SharedBuffer::new(context, len)?;
            Self { buffer: Some(vulkan), ..Self::of(context, hip, flow) }
        } else {
            let bytes = crate::util::bytes_of::<T>(len)? as u64;
            let buffer = Arc::new(context.hip().making_room(|| vulkan::Buffer::local(device, bytes))?);
            let (staging, hip) = (Staging::new(context, len)?, hip::Buffer::new(context.hip(), len)?);
            Self { buffer: Some(buffer), staging: Some(staging), ..Self::of(context, hip, flow) }
        };
        // wgpu shows a program nothing that has not been written.
        if device.is_lent() {
            let buffer = device.keep(slot.buffer().clone());
            // SAFETY: nothing else has the buffer yet, and it is kept until the commands have run.
            unsafe {
                device.run(|commands| {
                    device.raw().cmd_fill_buffer(commands, buffer.raw(), 0, vk::WHOLE_SIZE, 0);
                    match memory {
                        Memory::Shared => buffer.release_to_external(commands),
                        Memory::Staged => device.barrier(commands),
                    }
                })?;
            }
        }
        Ok(slot)
    }

    /// An image that starts as zeros.
    pub fn new_image(context: &Context, desc: &ImageDesc, path: ImagePath, flow: Flow) -> Result<Self> {
        let (device, row) = (context.vulkan(), desc.row_of::<T>()?);
        let slot = if path == ImagePath::Linear {
            let (hip, rows) = share_linear(context, desc)?;
            Self { image: Some(rows), ..Self::of(context, hip, flow) }
        } else {
            let image = context.hip().making_room(|| BareImage::local(device, desc.size, desc.format, desc.usage))?;
            let slot = Self::new_buffer(context, row * desc.size[1] as usize, path.memory(), flow)?;
            let stream = Stream::new(context.hip())?;
            stream.fill(&slot.hip, T::zeroed())?;
            stream.synchronize()?;
            Self { image: Some(ImageRows { image: Arc::new(image), desc: *desc, start: 0, row, pitch: row }), ..slot }
        };
        let image = device.keep(slot.image().image.clone());
        // SAFETY: nothing else has the image yet, and it is kept until the commands have run.
        unsafe {
            device.run(|commands| {
                image.start_as_zeros(commands);
                if path == ImagePath::Linear {
                    image.change_owner(commands, device.queue_family(), QUEUE_FAMILY_EXTERNAL);
                }
            })?;
        }
        Ok(slot)
    }

    /// An image on the best path that works, among those that `memory` allows.
    pub fn best_image(
        context: &Context,
        desc: &ImageDesc,
        memory: Option<Memory>,
        flow: Flow,
        skipped: &mut Vec<Error>,
    ) -> Result<Self> {
        desc.row_of::<T>()?;
        let mut paths = desc.path.map_or(ImagePath::ALL.to_vec(), |path| vec![path]);
        paths.retain(|path| memory.is_none_or(|memory| memory == path.memory()));
        if paths.is_empty() {
            return Err(Error::invalid(
                "the image's path and the ring's memory disagree",
                "insist on only one of them",
            ));
        }
        best_of(&paths, skipped, |path| {
            let slot = Self::new_image(context, desc, path, flow)?;
            if path == ImagePath::Linear {
                try_linear_image(context, &slot)?;
            }
            Ok(slot)
        })
    }
}
