//! A ring's buffer, shared or staged, and what each side does on taking it and on giving it up.

use ash::vk;
use bytemuck::Pod;

use super::staged::StagedBuffer;
use super::{Context, Flow, Memory, SharedBuffer};
use crate::hip::{self, Stream};
use crate::{Result, vulkan};

pub(super) enum Slot<T> {
    Shared(SharedBuffer<T>),
    Staged(StagedBuffer<T>, Flow),
}

impl<T: Pod> Slot<T> {
    pub fn new(context: &Context, len: usize, memory: Memory, flow: Flow) -> Result<Self> {
        let slot = match memory {
            Memory::Shared => Slot::Shared(SharedBuffer::new(context, len)?),
            Memory::Staged => Slot::Staged(StagedBuffer::new(context, len)?, flow),
        };
        slot.hip().keep_from_streams();
        Ok(slot)
    }

    pub fn hip(&self) -> &hip::Buffer<T> {
        match self {
            Slot::Shared(buffer) => buffer.hip(),
            Slot::Staged(buffer, _) => &buffer.hip,
        }
    }

    pub fn vulkan(&self) -> &vulkan::Buffer {
        match self {
            Slot::Shared(buffer) => buffer.vulkan_buffer(),
            Slot::Staged(buffer, _) => &buffer.vulkan,
        }
    }

    /// # Safety
    /// The stream has waited for Vulkan's last turn with this slot.
    pub unsafe fn stream_acquire(&self, stream: &Stream) -> Result<()> {
        self.hip().set_held_by(stream, true);
        match self {
            // SAFETY: the caller's promise.
            Slot::Staged(buffer, Flow::ToStream | Flow::Both | Flow::RoundTrip) => unsafe { buffer.receive(stream) },
            _ => Ok(()),
        }
    }

    /// # Safety
    /// The stream has acquired this slot, and Vulkan's next turn will wait for what this queues.
    pub unsafe fn stream_release(&self, stream: &Stream) -> Result<()> {
        if let Slot::Staged(buffer, Flow::ToVulkan | Flow::Both | Flow::RoundTrip) = self {
            // SAFETY: the caller's promise.
            unsafe { buffer.send(stream) }?;
        }
        self.hip().set_held_by(stream, false);
        Ok(())
    }

    /// # Safety
    /// As for [`SharedBuffer::acquire`].
    pub unsafe fn vulkan_acquire(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Slot::Shared(buffer) => buffer.acquire(commands),
                Slot::Staged(buffer, Flow::ToVulkan | Flow::Both | Flow::RoundTrip) => {
                    buffer.vulkan.copy_from(commands, &buffer.mapped)
                }
                Slot::Staged(_, Flow::ToStream) => {}
            }
        }
    }

    /// # Safety
    /// As for [`SharedBuffer::release`].
    pub unsafe fn vulkan_release(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Slot::Shared(buffer) => buffer.release(commands),
                Slot::Staged(buffer, Flow::ToStream | Flow::Both | Flow::RoundTrip) => {
                    buffer.mapped.copy_from(commands, &buffer.vulkan)
                }
                Slot::Staged(_, Flow::ToVulkan) => {}
            }
        }
    }
}
