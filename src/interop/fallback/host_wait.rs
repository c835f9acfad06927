//! Waiting for a timeline on the calling thread, where no stream can do it.

use std::time::{Duration, Instant};

use crate::hip::Stream;
use crate::{Error, Result, vulkan};

/// Waits for a timeline whose signal may depend on `stream`. If the stream faults, its error ends the wait early.
pub fn wait_on_host(timeline: &vulkan::Semaphore, stream: &Stream, value: u64, what: &str) -> Result<()> {
    let timeout = stream.device().timeout();
    if reaches_on_host(timeline, stream, value, timeout)? { Ok(()) } else { Err(Error::timeout(what, timeout)) }
}

/// Returns whether `timeline` reaches `value` within `timeout`. If `stream` faults, its error ends the wait early.
pub fn reaches_on_host(timeline: &vulkan::Semaphore, stream: &Stream, value: u64, timeout: Duration) -> Result<bool> {
    let start = Instant::now();
    while !timeline.reaches(value, timeout.saturating_sub(start.elapsed()).min(Duration::from_millis(250)))? {
        stream.check_alive()?;
        if start.elapsed() >= timeout {
            return Ok(false);
        }
    }
    Ok(true)
}
