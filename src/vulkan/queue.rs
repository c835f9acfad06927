//! A device's one queue: its lock, and waiting until it is idle.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Mutex, MutexGuard, OnceLock, Weak};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use ash::vk;

use super::Check;
use super::validation_lock::ValidationLock;
use crate::freeing::Drain;
use crate::util::{lock, poll, try_lock};
use crate::{Error, Result};

/// How often a wait before freeing asks whether a [`SignalSource`] has stopped.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A source of signals that the queue waits for, such as a stream, which may fail before it has given them.
pub(crate) trait SignalSource: Send + Sync {
    /// Gives from the host any signal that is known never to come, so that the queue can empty and things be freed.
    fn signal_if_stopped(&self);
}

/// A library that owns the queue and submits to it under its own lock, so that our work must go through that library.
pub(crate) trait QueueOwner: Send + Sync + UnwindSafe + RefUnwindSafe {
    fn name(&self) -> &'static str;
    /// Submits what `record` records.
    fn submit(&self, record: &mut dyn FnMut(vk::CommandBuffer)) -> Result<()>;
    /// Waits for all that has been submitted.
    fn wait_idle(&self, timeout: Duration) -> Result<()>;
}

pub(super) struct Queue {
    pub queue_owner: OnceLock<Box<dyn QueueOwner>>,
    /// The real handle. Callers can write through the lock's guard, so the copy in `lock` is reset from this one.
    raw: vk::Queue,
    lock: Mutex<vk::Queue>,
    /// The thread that last took `lock`. This mutex is held during each attempt to take `lock`.
    holder: Mutex<Option<ThreadId>>,
    drain: Drain,
    signal_sources: Mutex<Vec<Weak<dyn SignalSource>>>,
}

impl Queue {
    pub fn new(raw: vk::Queue) -> Self {
        Self {
            queue_owner: OnceLock::new(),
            raw,
            lock: Mutex::new(raw),
            holder: Mutex::default(),
            drain: Drain::default(),
            signal_sources: Mutex::default(),
        }
    }

    /// Locks the queue, waiting for at most `timeout`.
    pub fn lock(&self, timeout: Duration) -> Result<MutexGuard<'_, vk::Queue>> {
        if let Some(name) = self.queue_owner.get().map(|queue_owner| queue_owner.name()) {
            return Err(Error::invalid(
                format!("this device's queue belongs to {name}"),
                format!("submit through {name}"),
            ));
        }
        let (us, mut guard) = (thread::current().id(), None);
        poll(timeout, || {
            let mut holder = lock(&self.holder);
            guard = try_lock(&self.lock);
            match &mut guard {
                Some(guard) => (**guard, *holder) = (self.raw, Some(us)),
                None if *holder == Some(us) => {
                    return Err(Error::invalid(
                        "this thread holds the lock of the Vulkan queue",
                        "drop what `Device::try_queue` gave before anything that submits",
                    ));
                }
                None => {}
            }
            Ok(guard.is_some())
        })?;
        guard.ok_or_else(|| Error::timeout("the queue's lock, which another thread holds", timeout))
    }

    pub fn add_signal_source(&self, source: Weak<dyn SignalSource>) {
        let mut signal_sources = lock(&self.signal_sources);
        signal_sources.retain(|source| source.strong_count() > 0);
        signal_sources.push(source);
    }

    pub fn wait_idle(&self, device: &ash::Device, validation_lock: &ValidationLock, timeout: Duration) -> Result<()> {
        self.drain.note(self.wait(device, validation_lock, timeout, || {}))
    }

    /// Succeeds once none of the work submitted so far can touch memory again, even if that is because it failed.
    pub fn drain(&self, device: &ash::Device, validation_lock: &ValidationLock, timeout: Duration) -> Result<()> {
        let signal_for_stopped = || {
            let signal_sources: Vec<_> = lock(&self.signal_sources).iter().filter_map(Weak::upgrade).collect();
            signal_sources.iter().for_each(|source| source.signal_if_stopped());
        };
        self.drain.run(timeout, |timeout| self.wait(device, validation_lock, timeout, signal_for_stopped))
    }

    /// `vkQueueWaitIdle` with a timeout: an empty submit's fence is signalled after all that came before it.
    fn wait(
        &self,
        device: &ash::Device,
        validation_lock: &ValidationLock,
        timeout: Duration,
        meanwhile: impl Fn(),
    ) -> Result<()> {
        if let Some(queue_owner) = self.queue_owner.get() {
            meanwhile();
            return queue_owner.wait_idle(timeout);
        }
        let start = Instant::now();
        // SAFETY: the queue is locked for the submit. The fence is this function's own, and is leaked while it may be pending.
        unsafe {
            let fence = device.create_fence(&Default::default(), None).check("vkCreateFence")?;
            let submitted =
                self.lock(timeout).and_then(|queue| device.queue_submit(*queue, &[], fence).check("vkQueueSubmit"));
            if let Err(error) = submitted {
                device.destroy_fence(fence, None);
                return Err(error);
            }
            let mut failures = 0;
            let waited = loop {
                match validation_lock
                    .wait(timeout.min(POLL_INTERVAL), |limit| device.wait_for_fences(&[fence], true, limit))
                {
                    Err(vk::Result::TIMEOUT) if start.elapsed() < timeout => meanwhile(),
                    Err(vk::Result::TIMEOUT) => break Err(Error::timeout("the Vulkan queue", timeout)),
                    // The fence can be destroyed only after a successful wait, so retry once.
                    Err(_) if failures == 0 => failures += 1,
                    result => break result.check("vkWaitForFences"),
                }
            };
            if crate::freeing::has_stopped(waited.clone()).is_ok() {
                device.destroy_fence(fence, None);
            }
            waited
        }
    }
}
