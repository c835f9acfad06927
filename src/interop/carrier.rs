//! A buffer that carries data between the two sides, shared or staged, and what each does on taking it and on giving it up.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::staged::StagedBuffer;
use super::{Context, Flow, Memory, SharedBuffer};
use crate::hip::{self, Stream};
use crate::{Result, vulkan};

pub(super) enum Carrier<T> {
    Shared(SharedBuffer<T>),
    Staged(StagedBuffer<T>, Flow),
}

impl<T: Pod> Carrier<T> {
    pub fn new(context: &Context, len: usize, memory: Memory, flow: Flow) -> Result<Self> {
        let carrier = match memory {
            Memory::Shared => Carrier::Shared(SharedBuffer::new(context, len)?),
            Memory::Staged => Carrier::Staged(StagedBuffer::new(context, len)?, flow),
        };
        if context.vulkan().is_lent() {
            carrier.clear_by_vulkan()?;
        }
        Ok(carrier)
    }

    /// wgpu shows a program nothing that has not been written.
    fn clear_by_vulkan(&self) -> Result<()> {
        let device = self.vulkan().device();
        let buffer = device.keep(self.vulkan().clone());
        // SAFETY: nothing else has the buffer yet, and it is kept until the commands have run.
        unsafe {
            device.run(|commands| {
                device.raw().cmd_fill_buffer(commands, buffer.raw(), 0, vk::WHOLE_SIZE, 0);
                match self {
                    Carrier::Shared(shared) => shared.release(commands),
                    Carrier::Staged(..) => device.barrier(commands),
                }
            })
        }
    }

    /// Clears what the stream will first see, and waits for that. A staged one's mapped buffer is clear already.
    pub fn start_as_zeros(&self, context: &Context) -> Result<()> {
        let stream = Stream::new(context.hip())?;
        stream.fill(self.hip(), T::zeroed()).and_then(|()| stream.synchronize())
    }

    pub fn hip(&self) -> &hip::Buffer<T> {
        match self {
            Carrier::Shared(buffer) => buffer.hip(),
            Carrier::Staged(buffer, _) => &buffer.hip,
        }
    }

    pub fn vulkan(&self) -> &Arc<vulkan::Buffer> {
        match self {
            Carrier::Shared(buffer) => buffer.vulkan_buffer(),
            Carrier::Staged(buffer, _) => &buffer.vulkan,
        }
    }

    /// # Safety
    /// The stream has waited for Vulkan's last turn with it.
    pub unsafe fn stream_acquire(&self, stream: &Stream) -> Result<()> {
        match self {
            // SAFETY: the caller's promise.
            Carrier::Staged(buffer, flow) if flow.reaches_stream() => unsafe { buffer.receive(stream) },
            _ => Ok(()),
        }
    }

    /// # Safety
    /// The stream has acquired it, and Vulkan's next turn will wait for what this queues.
    pub unsafe fn stream_release(&self, stream: &Stream) -> Result<()> {
        if let Carrier::Staged(buffer, flow) = self
            && flow.reaches_vulkan()
        {
            // SAFETY: the caller's promise.
            unsafe { buffer.send(stream) }?;
        }
        Ok(())
    }

    /// # Safety
    /// As for [`SharedBuffer::acquire`].
    pub unsafe fn vulkan_acquire(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Carrier::Shared(buffer) => buffer.acquire(commands),
                Carrier::Staged(buffer, flow) if flow.reaches_vulkan() => {
                    buffer.vulkan.copy_from(commands, &buffer.mapped)
                }
                Carrier::Staged(..) => {}
            }
        }
    }

    /// # Safety
    /// As for [`SharedBuffer::release`].
    pub unsafe fn vulkan_release(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Carrier::Shared(buffer) => buffer.release(commands),
                Carrier::Staged(buffer, flow) if flow.reaches_stream() => {
                    buffer.mapped.copy_from(commands, &buffer.vulkan)
                }
                Carrier::Staged(..) => {}
            }
        }
    }
}
