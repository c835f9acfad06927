//! Deferring the driver's frees until the GPU is idle, so that they do not block.
//!
//! `hipFree`, `cuMemFree` and similar calls wait for every stream of the GPU, with no timeout. Another thread cannot do
//! that waiting for us, since CUDA holds up the whole process's launches meanwhile. So such a call is deferred until
//! every stream that this crate knows on that GPU is idle and locked.

use std::any::Any;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use super::idle::Streams;
use super::queue::Queue;
use super::{Backend, DeviceInfo, host};
use crate::freeing::unless_in_use;
use crate::util::lock;
use crate::{Error, Result};

/// Once more frees than this are deferred, or more than an eighth of the memory, a free waits for the GPU after all.
const MOST_PUT_OFF: usize = 256;

/// One GPU, which every `Device` that is opened on it shares.
pub(super) struct Gpu {
    id: (Backend, u32),
    most_bytes_deferred: usize,
    streams: Streams,
    deferred: Mutex<Vec<Free>>,
}

/// A driver call that frees an object which no work uses any more, and that waits for the whole GPU.
pub(super) struct Free {
    pub what: &'static str,
    pub bytes: usize,
    pub call: Box<dyn FnOnce() -> Result<()> + Send>,
    /// A value that must stay alive until the call has been made.
    pub owner: Option<Box<dyn Any + Send + Sync>>,
}

impl Free {
    /// Makes the call, and returns the owner for the caller to drop.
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
            let most_bytes_deferred = (info.memory_bytes / 8) as usize;
            let gpu =
                Arc::new(Self { id, most_bytes_deferred, streams: Streams::default(), deferred: Mutex::default() });
            open.push(Arc::downgrade(&gpu));
            gpu
        })
    }

    pub fn add_queue(&self, queue: &Arc<Queue>) {
        // The CPU's frees wait for nothing.
        if self.id.0 != Backend::Cpu {
            self.streams.add(queue);
        }
    }

    /// Makes the call now if the GPU is idle, and otherwise at a later [`catch_up`](Self::catch_up).
    pub fn free_when_idle(&self, free: Free, timeout: Duration) {
        let mut deferred = lock(&self.deferred);
        deferred.push(free);
        let bytes: usize = deferred.iter().map(|free| free.bytes).sum();
        let too_much = deferred.len() > MOST_PUT_OFF || bytes > self.most_bytes_deferred;
        drop(deferred);
        self.catch_up(if too_much { timeout } else { Duration::ZERO });
    }

    /// Waits for the GPU to be idle and makes the call. If it is not idle within `timeout`, returns `free` with the error.
    pub fn free_now(&self, free: Free, timeout: Duration) -> Result<(), (Error, Free)> {
        let frees = Mutex::new(vec![free]);
        let made = make_all(&self.streams, &frees, timeout);
        match lock(&frees).pop().zip(made.err()) {
            Some((free, error)) => Err((error, free)),
            None => Ok(()),
        }
    }

    /// Makes the deferred calls, if there are any and the GPU is idle within `timeout`.
    pub fn catch_up(&self, timeout: Duration) {
        if !lock(&self.deferred).is_empty() {
            // If the GPU stays busy, the calls stay deferred.
            let _ = make_all(&self.streams, &self.deferred, timeout);
        }
    }
}

/// Makes and removes every call in `frees`, in order, if `streams` are idle within `timeout`.
fn make_all(streams: &Streams, frees: &Mutex<Vec<Free>>, timeout: Duration) -> Result<()> {
    let make = || {
        let frees = std::mem::take(&mut *lock(frees));
        frees.into_iter().map(Free::make).collect::<Vec<_>>()
    };
    // The owners are dropped after the streams are unlocked, since their `Drop` may do anything.
    streams.while_idle(timeout, make).map(drop)
}

impl Drop for Gpu {
    /// Makes the remaining frees. Our own streams went with the last device, but a borrowed stream may still be busy.
    fn drop(&mut self) {
        const WHAT: &str = "a compute device";
        let streams = std::mem::take(&mut self.streams);
        let left = std::mem::take(&mut self.deferred);
        if !lock(&left).is_empty() {
            let timeout = Duration::from_secs(1);
            host::outside(WHAT, move || drop(unless_in_use(make_all(&streams, &left, timeout), WHAT, left)));
        }
    }
}
