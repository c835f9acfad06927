//! Submitting to the device's queue.

use std::sync::Mutex;
use std::time::Duration;

use ash::vk;

use super::gate::Gate;
use super::{Check, Device};
use crate::util::lock;
use crate::{Error, ErrorKind, Result};

/// A semaphore for a submit to wait for or to signal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// The semaphore.
    pub semaphore: vk::Semaphore,
    /// The value, which a binary semaphore ignores.
    pub value: u64,
}

const MAX_POINTS: usize = 8;

/// Points as the two lists that `vkQueueSubmit` takes. They are on the stack, so that a frame allocates nothing.
#[derive(Default)]
struct Lists {
    semaphores: [vk::Semaphore; MAX_POINTS],
    values: [u64; MAX_POINTS],
    len: usize,
}

impl Lists {
    fn new<'a>(points: impl IntoIterator<Item = &'a Point>) -> Result<Self> {
        let mut lists = Self::default();
        for point in points {
            if lists.len == MAX_POINTS {
                return Err(Error::invalid(
                    format!("a submit has over {MAX_POINTS} waits or signals"),
                    "call vkQueueSubmit yourself",
                ));
            }
            (lists.semaphores[lists.len], lists.values[lists.len]) = (point.semaphore, point.value);
            lists.len += 1;
        }
        Ok(lists)
    }
}

impl Device {
    /// Submits `commands`, with up to eight waits, which hold back every stage, and eight signals. `vkQueueSubmit`.
    ///
    /// # Safety
    /// The submit is valid, and all that it uses lives until it has run.
    pub unsafe fn submit<'a>(
        &self,
        commands: &[vk::CommandBuffer],
        waits: impl IntoIterator<Item = &'a Point>,
        signals: impl IntoIterator<Item = &'a Point>,
    ) -> Result<()> {
        let (waits, signals) = (Lists::new(waits)?, Lists::new(signals)?);
        let stages = [vk::PipelineStageFlags::ALL_COMMANDS; MAX_POINTS];
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&waits.values[..waits.len])
            .signal_semaphore_values(&signals.values[..signals.len]);
        let info = vk::SubmitInfo::default()
            .wait_semaphores(&waits.semaphores[..waits.len])
            .wait_dst_stage_mask(&stages[..waits.len])
            .command_buffers(commands)
            .signal_semaphores(&signals.semaphores[..signals.len])
            .push_next(&mut values);
        // SAFETY: the caller's promise, and the queue is locked.
        unsafe { self.raw().queue_submit(*self.queue(), &[info], vk::Fence::null()) }.check("vkQueueSubmit")
    }

    /// Records a command buffer with `record`, has `submit` submit it, and waits until the queue is idle. What `record`
    /// returns is passed to `submit`. This is for setting up and reading back, not for frames.
    ///
    /// # Safety
    /// The commands are valid. All that they use lives until this returns, and for good if it returns a timeout.
    pub unsafe fn run_once<T>(
        &self,
        record: impl FnOnce(vk::CommandBuffer) -> T,
        submit: impl FnOnce(vk::CommandBuffer, T) -> Result<()>,
    ) -> Result<()> {
        let raw = self.raw();
        // SAFETY: the pool is this function's own, and is destroyed only if the queue is not using it.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family());
            let pool = raw.create_command_pool(&info, None).check("vkCreateCommandPool")?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let submitted =
                raw.allocate_command_buffers(&info).check("vkAllocateCommandBuffers").and_then(|commands| {
                    raw.begin_command_buffer(commands[0], &Default::default()).check("vkBeginCommandBuffer")?;
                    let recorded = record(commands[0]);
                    raw.end_command_buffer(commands[0]).check("vkEndCommandBuffer")?;
                    submit(commands[0], recorded)
                });
            let idle = self.wait_idle();
            if !idle.as_ref().is_err_and(|error| error.kind() == ErrorKind::Timeout) {
                raw.destroy_command_pool(pool, None);
            }
            idle.and(submitted)
        }
    }
}

/// `vkQueueWaitIdle` with a timeout: an empty submit's fence is signalled after all that came before it.
pub(super) fn wait_idle(device: &ash::Device, queue: &Mutex<vk::Queue>, gate: &Gate, timeout: Duration) -> Result<()> {
    // SAFETY: the queue is locked for the submit. The fence is this function's own, and is leaked if it is still pending.
    unsafe {
        let fence = device.create_fence(&Default::default(), None).check("vkCreateFence")?;
        let submitted = device.queue_submit(*lock(queue), &[], fence).check("vkQueueSubmit");
        let waited = submitted.map(|()| gate.wait(timeout, |limit| device.wait_for_fences(&[fence], true, limit)));
        if matches!(waited, Ok(Err(vk::Result::TIMEOUT))) {
            return Err(Error::timeout("the Vulkan queue", timeout));
        }
        device.destroy_fence(fence, None);
        waited?.check("vkWaitForFences")
    }
}
