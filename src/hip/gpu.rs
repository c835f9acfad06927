//! Making a vendor's frees at a time when they will not wait.
//!
//! `hipFree`, `cuMemFree` and their kin wait for every stream of the GPU, with no timeout. Another thread cannot do that
//! waiting for us, since CUDA holds up the whole process's launches meanwhile. So such a call is made while every stream
//! that this crate knows on that GPU is idle and locked. Until then it is put off.

use std::any::Any;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use super::queue::{Queue, State};
use super::{Backend, DeviceInfo, host};
use crate::freeing::has_stopped;
use crate::util::{lock, poll};
use crate::{Error, Result};

/// With more frees than this put off, or an eighth of the memory, the next waits for the GPU after all.
const MOST_PUT_OFF: usize = 256;

/// One GPU, which every `Device` that is opened on it shares.
pub(super) struct Gpu {
    id: (Backend, u32),
    most_bytes_put_off: usize,
    queues: Mutex<Vec<Weak<Queue>>>,
    put_off: Mutex<Vec<Free>>,
    /// Keeps the calls in order, since the last of a device's closes it.
    calling: Mutex<()>,
}

/// A call that waits for the whole GPU, for a thing that no work uses any more.
pub(super) struct Free {
    pub what: &'static str,
    pub bytes: usize,
    pub call: Box<dyn FnOnce() -> Result<()> + Send>,
    /// What must outlive the call.
    pub owner: Option<Box<dyn Any + Send + Sync>>,
}

impl Free {
    /// Makes the call, and gives the owner.
    fn make(self) -> Option<Box<dyn Any + Send + Sync>> {
        (self.call)().unwrap_or_else(|error| error.log_in_drop(self.what));
        self.owner
    }
}

impl Gpu {
    pub fn of(info: &DeviceInfo) -> Arc<Self> {
        static OPEN: Mutex<Vec<Weak<Gpu>>> = Mutex::new(Vec::new());
        let (mut open, id) = (lock(&OPEN), (info.backend, info.index));
        open.retain(|gpu| gpu.strong_count() > 0);
        open.iter().filter_map(Weak::upgrade).find(|gpu| gpu.id == id).unwrap_or_else(|| {
            let most_bytes_put_off = (info.memory_bytes / 8) as usize;
            let gpu = Arc::new(Self {
                id,
                most_bytes_put_off,
                queues: Mutex::default(),
                put_off: Mutex::default(),
                calling: Mutex::default(),
            });
            open.push(Arc::downgrade(&gpu));
            gpu
        })
    }

    pub fn add_queue(&self, queue: &Arc<Queue>) {
        // The CPU's frees wait for nothing.
        if self.id.0 != Backend::Cpu {
            let mut queues = lock(&self.queues);
            queues.retain(|queue| queue.strong_count() > 0);
            queues.push(Arc::downgrade(queue));
        }
    }

    /// Makes the call now if the GPU is idle, and otherwise at a later [`catch_up`](Self::catch_up).
    pub fn free_when_idle(&self, free: Free, timeout: Duration) {
        let mut put_off = lock(&self.put_off);
        let bytes: usize = put_off.iter().map(|earlier| earlier.bytes).sum();
        let too_much = put_off.len() >= MOST_PUT_OFF || bytes > self.most_bytes_put_off;
        put_off.push(free);
        drop(put_off);
        self.catch_up(if too_much { timeout } else { Duration::ZERO });
    }

    /// Makes the call once the GPU is idle. If it is not within `timeout`, the call is given back.
    pub fn free_now(&self, free: Free, timeout: Duration) -> Result<(), (Error, Free)> {
        let mut frees = vec![free];
        let made = self.while_idle(timeout, || std::mem::take(&mut frees));
        frees.pop().zip(made.err()).map_or(Ok(()), |(free, error)| Err((error, free)))
    }

    /// Makes the calls that were put off, if there are any and the GPU is idle within `timeout`.
    pub fn catch_up(&self, timeout: Duration) {
        if !lock(&self.put_off).is_empty() {
            // If it is not, they stay put off.
            let _ = self.while_idle(timeout, || std::mem::take(&mut *lock(&self.put_off)));
        }
    }

    fn while_idle(&self, timeout: Duration, frees: impl FnOnce() -> Vec<Free>) -> Result<()> {
        let start = Instant::now();
        let time_left = || timeout.saturating_sub(start.elapsed());
        let busy = || Error::timeout("the GPU's other streams", timeout);

        let queues: Vec<_> = lock(&self.queues).iter().filter_map(Weak::upgrade).collect();
        let held: Option<Vec<_>> = queues.iter().map(|queue| queue.lock_within(time_left())).collect();
        let held = held.ok_or_else(busy)?;
        for state in &held {
            let is_idle = || poll(time_left(), || State::is_busy(state).map(|busy| !busy));
            let wait = || has_stopped(is_idle().and_then(|idle| if idle { Ok(()) } else { Err(busy()) }));
            // Asking can fail by itself.
            wait().or_else(|_| wait())?;
        }
        let calling = lock(&self.calling);
        let owners: Vec<_> = frees().into_iter().map(Free::make).collect();
        drop((calling, held));
        drop(owners);
        Ok(())
    }
}

impl Drop for Gpu {
    /// With the last device every stream has gone.
    fn drop(&mut self) {
        let left = std::mem::take(&mut *lock(&self.put_off));
        if !left.is_empty() {
            host::outside("a compute device", move || left.into_iter().for_each(|free| drop(free.make())));
        }
    }
}
