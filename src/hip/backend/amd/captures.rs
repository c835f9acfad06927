//! Keeping graph captures and `hipblasLtCreate` apart.
//!
//! `hipblasLtCreate` clears memory with a blocking `hipMemset`, which HIP refuses while any stream of the process is
//! being captured, even in the relaxed mode. hipBLASLt then exits the process.

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use crate::util::lock;
use crate::{Error, Result};

/// How long to wait for other threads' captures to end. A capture only records calls, so this is long enough for any.
const TIMEOUT: Duration = Duration::from_secs(20);

/// The thread of each capture that is under way.
static CAPTURING: Mutex<Vec<ThreadId>> = Mutex::new(Vec::new());
static ENDED: Condvar = Condvar::new();

pub fn begin(call: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut capturing = lock(&CAPTURING);
    call()?;
    capturing.push(thread::current().id());
    Ok(())
}

/// Notes that the calling thread's latest capture is over.
pub fn ended() {
    let mut capturing = lock(&CAPTURING);
    if let Some(index) = capturing.iter().position(|&id| id == thread::current().id()) {
        capturing.remove(index);
    }
    ENDED.notify_all();
}

/// Runs `call` while this crate has no capture under way, waiting for other threads' captures to end.
pub fn while_none<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    let capturing = lock(&CAPTURING);
    if capturing.contains(&thread::current().id()) {
        return Err(Error::invalid(
            "hipBLASLt cannot be set up for a stream during a graph's capture",
            "plan the matmul, and run it once on each other stream, before `Graph::capture`",
        ));
    }
    let waited = ENDED.wait_timeout_while(capturing, TIMEOUT, |capturing| !capturing.is_empty());
    let (capturing, _) = waited.unwrap_or_else(PoisonError::into_inner);
    if capturing.is_empty() { call() } else { Err(Error::timeout("another thread's capture to end", TIMEOUT)) }
}
