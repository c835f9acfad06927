//! The rule for freeing resources, which both Vulkan and the compute side follow on every path.
//!
//! A resource is freed only after a wait has shown that no work can touch it: the wait succeeded, or the device is lost.
//! Any other failure, such as a timeout or no memory for a fence, proves nothing. The resource is then leaked, with a
//! warning in the log.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{ErrorKind, Result};

/// The timeout for a queue that is already known to be stuck.
const BRIEFLY: Duration = Duration::from_millis(50);

/// Applies this module's rule to the waits for one stream or Vulkan queue.
#[derive(Default)]
pub(crate) struct Drain {
    /// Set when a wait took the whole timeout. Dropping a dozen objects then costs one timeout, not a dozen.
    stuck: AtomicBool,
}

impl Drain {
    /// Records whether a wait with the full timeout timed out, and returns its result unchanged.
    pub fn note<T>(&self, waited: Result<T>) -> Result<T> {
        self.stuck.store(waited.as_ref().is_err_and(|error| error.kind() == ErrorKind::Timeout), Ordering::Relaxed);
        waited
    }

    /// Succeeds if `wait`, which is given a timeout, shows that the work queued so far cannot touch memory again.
    pub fn run(&self, timeout: Duration, wait: impl Fn(Duration) -> Result<()>) -> Result<()> {
        self.attempt(timeout, |timeout| has_stopped(wait(timeout)))
    }

    /// Calls `wait` with `timeout`, or with a short timeout if the queue is stuck. Retries once on any error but a timeout.
    pub fn attempt<T>(&self, timeout: Duration, wait: impl Fn(Duration) -> Result<T>) -> Result<T> {
        let timeout = if self.stuck.load(Ordering::Relaxed) { timeout.min(BRIEFLY) } else { timeout };
        let attempt = || self.note(wait(timeout));
        // The calls that make up a wait can themselves fail, and a second try may avoid a leak.
        attempt().or_else(|error| if error.kind() == ErrorKind::Timeout { Err(error) } else { attempt() })
    }
}

/// Turns a wait's `DeviceLost` or `ShutDown` error into success, since such a device runs no more work.
pub(crate) fn has_stopped(waited: Result<()>) -> Result<()> {
    match waited {
        Err(error) if matches!(error.kind(), ErrorKind::DeviceLost | ErrorKind::ShutDown) => Ok(()),
        waited => waited,
    }
}

/// Returns `thing`, to be freed, if the wait `drained` succeeded. Otherwise leaks it and logs a warning.
pub(crate) fn unless_in_use<T>(drained: Result<()>, what: &str, thing: T) -> Option<T> {
    match drained {
        Ok(()) => Some(thing),
        Err(error) => {
            error.context("it may be in use, so it is leaked").log_in_drop(what);
            std::mem::forget(thing);
            None
        }
    }
}
