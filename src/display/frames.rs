//! A canvas's frames: the command buffer being recorded, and the count of frames in flight.

use std::collections::VecDeque;

use ash::vk;

use crate::vulkan::{BareImage, Check, Device, Image, Kept, Owned, Point, Semaphore};
use crate::{Result, SemaphoreKind};

pub struct Frames {
    pub device: Device,
    pub target: Image,
    pub scratch: Option<Kept<BareImage>>,
    /// How many frames have been submitted, how many are known to have finished, and the timeline semaphore that counts them.
    submitted: u64,
    known_finished: u64,
    finished: Kept<Semaphore>,
    recording: Option<vk::CommandBuffer>,
    commands: Recycler<vk::CommandBuffer>,
    pool: Owned<vk::CommandPool>,
}

impl Frames {
    pub fn new(device: &Device, target: Image) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            target,
            scratch: None,
            submitted: 0,
            known_finished: 0,
            finished: device.keep(Semaphore::new(device, SemaphoreKind::Timeline)?),
            recording: None,
            commands: Recycler::default(),
            pool: device.command_pool()?,
        })
    }

    /// The number of the frame being recorded.
    pub fn number(&self) -> u64 {
        self.submitted
    }

    /// Every frame with a number below this has finished.
    pub fn finished(&self) -> u64 {
        self.known_finished
    }

    pub fn commands(&mut self) -> Result<vk::CommandBuffer> {
        if let Some(commands) = self.recording {
            return Ok(commands);
        }
        let commands = match self.commands.take(self.known_finished) {
            Some(commands) => commands,
            // SAFETY: the pool is our own.
            None => unsafe { self.device.allocate_commands(*self.pool, 1) }?[0],
        };
        self.commands.put(self.submitted, commands);
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer is new, or the last frame that used it has finished.
        unsafe {
            self.device.raw().begin_command_buffer(commands, &once).check("vkBeginCommandBuffer")?;
            self.device.barrier(commands);
        }
        Ok(*self.recording.insert(commands))
    }

    pub fn end(&mut self) -> Result<vk::CommandBuffer> {
        let commands = self.commands()?;
        self.recording = None;
        // SAFETY: the command buffer is recording.
        unsafe { self.device.raw().end_command_buffer(commands) }.check("vkEndCommandBuffer")?;
        Ok(commands)
    }

    /// Discards any commands that a failed callback had recorded.
    pub fn discard(&mut self) -> Result<()> {
        let Some(commands) = self.recording.take() else { return Ok(()) };
        // SAFETY: the command buffer has not been submitted.
        unsafe { self.device.raw().reset_command_buffer(commands, Default::default()) }.check("vkResetCommandBuffer")
    }

    /// Submits what is left of this frame, and moves on to the next. A semaphore signal follows all earlier submits on the queue,
    /// so this submit's signal also covers any that the callback made.
    ///
    /// # Safety
    /// `wait` and `signal` are valid for a submit.
    pub unsafe fn submit(&mut self, wait: Option<Point>, signal: Option<Point>) -> Result<()> {
        let commands = self.recording.is_some().then(|| self.end()).transpose()?;
        let finished = self.finished.at(self.submitted + 1);
        // SAFETY: the caller's promise, and whoever recorded commands vouched for those.
        unsafe { self.device.submit(commands.as_slice(), &wait, signal.iter().chain([&finished])) }?;
        self.submitted += 1;
        Ok(())
    }

    /// Waits until no more than `frames` are in flight.
    pub fn catch_up(&mut self, frames: usize) -> Result<()> {
        self.finished.wait(self.submitted.saturating_sub(frames as u64), "Vulkan to draw a frame")?;
        self.known_finished = self.finished.value()?;
        Ok(())
    }
}

/// A pool of objects that can be reused once the frame that used them has finished.
pub(super) struct Recycler<T> {
    /// Each object, with how many frames must have finished before it is free. The oldest is first.
    used: VecDeque<(u64, T)>,
}

impl<T> Default for Recycler<T> {
    fn default() -> Self {
        Self { used: VecDeque::new() }
    }
}

impl<T> Recycler<T> {
    pub fn take(&mut self, finished: u64) -> Option<T> {
        self.used.pop_front_if(|(free_at, _)| *free_at <= finished).map(|(_, thing)| thing)
    }

    /// Adds `thing`, to be reused once `frame` has finished. Frames are numbered from 0.
    pub fn put(&mut self, frame: u64, thing: T) {
        self.used.push_back((frame + 1, thing));
    }
}
