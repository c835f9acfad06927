//! Submitting to the device's queue.

use ash::vk;

use super::{Check, Device};
use crate::freeing::unless_in_use;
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
    /// Calls `vkQueueSubmit` with `commands`, up to eight waits and up to eight signals. The waits hold back every stage.
    ///
    /// # Safety
    /// The submit is valid, and all that it uses lives until it has run.
    pub unsafe fn submit<'a>(
        &self,
        commands: &[vk::CommandBuffer],
        waits: impl IntoIterator<Item = &'a Point>,
        signals: impl IntoIterator<Item = &'a Point>,
    ) -> Result<()> {
        let waits = Lists::new(waits)?;
        let signals = Lists::new(signals)?;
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
        unsafe { self.raw().queue_submit(*self.try_queue()?, &[info], vk::Fence::null()) }.check("vkQueueSubmit")
    }

    /// Submits what `record` records, with no semaphores, and waits until the queue is idle. Works on wgpu's queue too.
    ///
    /// # Safety
    /// The commands are valid, and all that they use is [kept](Self::keep).
    pub(crate) unsafe fn run(&self, mut record: impl FnMut(vk::CommandBuffer)) -> Result<()> {
        match self.queue_owner() {
            Some(queue_owner) => queue_owner.submit(&mut record).and_then(|()| self.wait_idle()),
            // SAFETY: the caller's promise.
            None => unsafe { self.run_once(record, |commands, ()| self.submit(&[commands], [], [])) },
        }
    }

    /// Records a command buffer with `record`, has `submit` submit it, and waits until the queue is idle. What `record`
    /// returns is passed to `submit`. This is for setting up and reading back, not for frames.
    ///
    /// # Safety
    /// The commands are valid. All that they use lives until this returns, and for ever if it returns `ErrorKind::Timeout`. The
    /// error has that kind whenever the commands may still be running, whatever made the wait fail.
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
            let submitted = self.allocate_commands(pool, 1).and_then(|commands| {
                raw.begin_command_buffer(commands[0], &Default::default()).check("vkBeginCommandBuffer")?;
                let recorded = record(commands[0]);
                raw.end_command_buffer(commands[0]).check("vkEndCommandBuffer")?;
                submit(commands[0], recorded)
            });
            let done = submitted.and_then(|()| self.wait_idle());
            let drained = if done.is_ok() { Ok(()) } else { self.drain() };
            if unless_in_use(drained.clone(), "a command buffer", self.clone()).is_some() {
                raw.destroy_command_pool(pool, None);
            }
            done.map_err(|error| if drained.is_ok() { error } else { error.with_kind(ErrorKind::Timeout) })
        }
    }
}
