//! Command buffers that free themselves.

use std::ops::Deref;

use ash::vk;

use super::{Check, Device, Owned};
use crate::{Error, Result};

/// Command buffers for a device's queue, each of which can be recorded many times. Dereferences to a slice of them.
///
/// Dropping it waits for the queue.
#[derive(Debug)]
pub struct Commands {
    buffers: Vec<vk::CommandBuffer>,
    pool: Owned<vk::CommandPool>,
}

impl Commands {
    /// Allocates `count` command buffers, at least one.
    pub fn new(device: &Device, count: usize) -> Result<Self> {
        let Some(count) = u32::try_from(count).ok().filter(|&count| count > 0) else {
            return Err(Error::invalid(format!("cannot allocate {count} command buffers"), "ask for at least one"));
        };
        let pool = device.command_pool()?;
        // SAFETY: the pool is new.
        unsafe { device.allocate_commands(*pool, count) }.map(|buffers| Self { buffers, pool })
    }

    /// The pool that the command buffers came from.
    pub fn pool(&self) -> vk::CommandPool {
        *self.pool
    }
}

impl Deref for Commands {
    type Target = [vk::CommandBuffer];

    fn deref(&self) -> &[vk::CommandBuffer] {
        &self.buffers
    }
}

impl Device {
    /// Creates a pool whose command buffers can be recorded again, and are freed with it.
    pub(crate) fn command_pool(&self) -> Result<Owned<vk::CommandPool>> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(self.queue_family());
        // SAFETY: the family is the device's own, and the pool is new.
        unsafe { self.raw().create_command_pool(&info, None).check("vkCreateCommandPool").map(|pool| self.own(pool)) }
    }

    /// # Safety
    /// `pool` is this device's, no other thread is using it, and `count` is not 0.
    pub(crate) unsafe fn allocate_commands(&self, pool: vk::CommandPool, count: u32) -> Result<Vec<vk::CommandBuffer>> {
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(count);
        // SAFETY: the caller's promise.
        unsafe { self.raw().allocate_command_buffers(&info) }.check("vkAllocateCommandBuffers")
    }

    /// Records `commands` afresh with `record`. The command buffer may then be resubmitted while it is still pending.
    ///
    /// # Safety
    /// `commands` is from one of this device's [`Commands`] and is not pending, and no other thread is using its pool.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let reusable = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE);
        // SAFETY: the caller's promise.
        unsafe {
            self.raw().begin_command_buffer(commands, &reusable).check("vkBeginCommandBuffer")?;
            record(commands);
            self.raw().end_command_buffer(commands).check("vkEndCommandBuffer")
        }
    }
}
