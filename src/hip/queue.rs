//! A back end's stream, and waiting for it with a timeout.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::backend::{Handle, Runtime};
use crate::{Error, ErrorKind, Result};

/// The part of a stream that its device keeps track of.
pub(super) struct Queue {
    runtime: Arc<dyn Runtime>,
    pub handle: Handle,
    owned: bool,
    /// Set when a wait took the whole timeout. Dropping a dozen objects then costs one timeout, not a dozen.
    stuck: AtomicBool,
}

impl Queue {
    pub fn create(runtime: &Arc<dyn Runtime>) -> Result<Self> {
        Ok(Self { runtime: runtime.clone(), handle: runtime.stream_create()?, owned: true, stuck: false.into() })
    }

    /// # Safety
    /// `handle` is a stream of `runtime`'s device, and outlives the queue.
    pub unsafe fn borrow(runtime: &Arc<dyn Runtime>, handle: Handle) -> Self {
        Self { runtime: runtime.clone(), handle, owned: false, stuck: false.into() }
    }

    /// Whether the work queued so far ran in time. What other threads queue meanwhile is not waited for.
    pub fn wait(&self, timeout: Duration) -> Result<bool> {
        let runtime = &self.runtime;
        // SAFETY: the stream lives as long as `self`, and the event is this function's own.
        unsafe {
            if runtime.stream_query(self.handle)? {
                return Ok(true);
            }
            let event = runtime.event_create(false)?;
            let done = runtime.event_record(event, self.handle).and_then(|()| runtime.event_wait(event, timeout));
            runtime.event_destroy(event).and(done)
        }
    }

    /// Waits for as long as the device's timeout allows, and remembers if that was not enough.
    pub fn finish(&self, timeout: Duration) -> Result<()> {
        let done = self.wait(timeout)?;
        self.stuck.store(!done, Ordering::Relaxed);
        if done { Ok(()) } else { Err(Error::timeout("the stream", timeout)) }
    }

    /// Succeeds once none of the work queued so far can touch memory again.
    pub fn drain(&self, timeout: Duration) -> Result<()> {
        let timeout = if self.stuck.load(Ordering::Relaxed) { timeout.min(Duration::from_millis(50)) } else { timeout };
        let attempt = || match self.finish(timeout) {
            Err(error) if matches!(error.kind(), ErrorKind::DeviceLost | ErrorKind::ShutDown) => Ok(()),
            result => result,
        };
        // Waiting takes calls that can fail by themselves, and a leak is worth a second try.
        attempt().or_else(|error| if error.kind() == ErrorKind::Timeout { Err(error) } else { attempt() })
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: the device held this queue until its work had run, and this was the last reference.
            unsafe { self.runtime.stream_destroy(self.handle) }.unwrap_or_else(|error| error.log_in_drop("a stream"));
        }
    }
}
