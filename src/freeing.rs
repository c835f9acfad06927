//! The one rule for freeing, on both sides and on every path.
//!
//! A thing is freed only after a wait has shown that no work can touch it: the wait succeeded, or the device is lost.
//! Any other failure shows nothing, be it a timeout or a lack of memory for a fence. The thing is then leaked, with a
//! warning in the log.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{ErrorKind, Result};

/// How long a queue that is known to be stuck is waited for.
const BRIEFLY: Duration = Duration::from_millis(50);

/// Applies the rule to the waits for one stream or Vulkan queue.
#[derive(Default)]
pub(crate) struct Drain {
    /// Set when a wait took the whole timeout. Dropping a dozen objects then costs one timeout, not a dozen.
    stuck: AtomicBool,
}

impl Drain {
    /// Takes note of how a wait with the whole timeout ended, and passes that on.
    pub fn note<T>(&self, waited: Result<T>) -> Result<T> {
        self.stuck.store(waited.as_ref().is_err_and(|error| error.kind() == ErrorKind::Timeout), Ordering::Relaxed);
        waited
    }

    /// Succeeds if `wait`, which is given a timeout, shows that the work queued so far cannot touch memory again.
    pub fn run(&self, timeout: Duration, wait: impl Fn(Duration) -> Result<()>) -> Result<()> {
        self.attempt(timeout, |timeout| has_stopped(wait(timeout)))
    }

    /// Calls `wait` with as much of `timeout` as is worth waiting.
    pub fn attempt<T>(&self, timeout: Duration, wait: impl Fn(Duration) -> Result<T>) -> Result<T> {
        let timeout = if self.stuck.load(Ordering::Relaxed) { timeout.min(BRIEFLY) } else { timeout };
        let attempt = || self.note(wait(timeout));
        // Waiting takes calls that can fail by themselves, and a leak is worth a second try.
        attempt().or_else(|error| if error.kind() == ErrorKind::Timeout { Err(error) } else { attempt() })
    }
}

/// Counts a device that is lost, or has shut down, as one whose work is over.
pub(crate) fn has_stopped(waited: Result<()>) -> Result<()> {
    match waited {
        Err(error) if matches!(error.kind(), ErrorKind::DeviceLost | ErrorKind::ShutDown) => Ok(()),
        waited => waited,
    }
}

/// Gives `thing` back to be freed if the work on it was `drained`, and otherwise leaks it.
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
