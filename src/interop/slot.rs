//! A ring's buffer or image, and what each side does on taking it and on giving it up.

use ash::vk;
use bytemuck::Pod;

use super::carrier::Carrier;
use super::ring_desc::Shape;
use super::{Context, Memory, RingDesc, SharedImage, walk_down};
use crate::hip::{self, Slice, Stream};
use crate::{Error, Result, vulkan};

pub(crate) struct Slot<T> {
    /// The same memory as wgpu knows it, once that has been asked for.
    #[cfg(feature = "wgpu-31")]
    pub wrapped: std::sync::OnceLock<Box<dyn std::any::Any + Send + Sync>>,
    contents: Contents<T>,
}

enum Contents<T> {
    Buffer(Carrier<T>),
    Image(SharedImage<T>),
}

impl<T: Pod> Slot<T> {
    /// All of a ring's, on the best path that works.
    pub(super) fn all<K>(context: &Context, desc: &RingDesc<K>, skipped: &mut Vec<Error>) -> Result<Vec<Self>> {
        let contents: Vec<_> = match &desc.shape {
            &Shape::Buffer(len) => {
                let one = |memory| Carrier::new(context, len, memory, desc.flow).map(Contents::Buffer);
                walk_down(desc.memory, Memory::ALL, skipped, |memory| (0..desc.slots).map(|_| one(memory)).collect())?.1
            }
            Shape::Image(image) => {
                let first = SharedImage::first(context, image, desc.memory, desc.flow, skipped)?;
                let others: Vec<_> = (1..desc.slots).map(|_| first.another(context)).collect::<Result<_>>()?;
                [first].into_iter().chain(others).map(Contents::Image).collect()
            }
        };
        let slot = |contents| Self {
            #[cfg(feature = "wgpu-31")]
            wrapped: std::sync::OnceLock::new(),
            contents,
        };
        Ok(contents.into_iter().map(slot).inspect(|slot| slot.hip().keep_from_streams()).collect())
    }

    fn hip(&self) -> &hip::Buffer<T> {
        match &self.contents {
            Contents::Buffer(buffer) => buffer.hip(),
            Contents::Image(image) => image.hip(),
        }
    }

    pub fn slice(&self) -> Slice<'_, T> {
        match &self.contents {
            Contents::Buffer(buffer) => buffer.hip().into(),
            Contents::Image(image) => image.slice(),
        }
    }

    /// How many elements it holds, without an image's gaps.
    pub fn len(&self) -> usize {
        match &self.contents {
            Contents::Buffer(buffer) => buffer.hip().len(),
            Contents::Image(image) => image.len(),
        }
    }

    pub fn memory(&self) -> Memory {
        match &self.contents {
            Contents::Buffer(Carrier::Shared(_)) => Memory::Shared,
            Contents::Buffer(Carrier::Staged(..)) => Memory::Staged,
            Contents::Image(image) => image.path().memory(),
        }
    }

    pub fn device(&self) -> &vulkan::Device {
        match &self.contents {
            Contents::Buffer(buffer) => buffer.vulkan().device(),
            Contents::Image(image) => image.parts().0.device(),
        }
    }

    pub fn buffer(&self) -> &std::sync::Arc<vulkan::Buffer> {
        let Contents::Buffer(buffer) = &self.contents else { unreachable!("only a ring of `Buffers` asks") };
        buffer.vulkan()
    }

    pub fn image(&self) -> &SharedImage<T> {
        let Contents::Image(image) = &self.contents else { unreachable!("only a ring of `Images` asks") };
        image
    }

    /// # Safety
    /// The stream has waited for Vulkan's last turn with this slot.
    pub unsafe fn stream_acquire(&self, stream: &Stream) -> Result<()> {
        self.hip().set_held_by(stream, true);
        // SAFETY: the caller's promise.
        unsafe {
            match &self.contents {
                Contents::Buffer(buffer) => buffer.stream_acquire(stream),
                Contents::Image(image) => image.stream_acquire(stream),
            }
        }
    }

    /// # Safety
    /// The stream has acquired this slot, and Vulkan's next turn will come after what this queues.
    pub unsafe fn stream_release(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.contents {
                Contents::Buffer(buffer) => buffer.stream_release(stream),
                Contents::Image(image) => image.stream_release(stream),
            }
        }?;
        self.hip().set_held_by(stream, false);
        Ok(())
    }

    /// # Safety
    /// As for [`SharedImage::acquire`].
    pub unsafe fn vulkan_acquire(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.contents {
                Contents::Buffer(buffer) => buffer.vulkan_acquire(commands),
                Contents::Image(image) => image.acquire(commands),
            }
        }
    }

    /// # Safety
    /// As for [`SharedImage::release`].
    pub unsafe fn vulkan_release(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.contents {
                Contents::Buffer(buffer) => buffer.vulkan_release(commands),
                Contents::Image(image) => image.release(commands),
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
            match &self.contents {
                Contents::Buffer(buffer) if to_other => other.copy_from(commands, buffer.vulkan()),
                Contents::Buffer(buffer) => buffer.vulkan().copy_from(commands, other),
                Contents::Image(image) => image.copy(commands, other, to_other),
            }
        }
    }
}
