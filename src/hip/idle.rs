//! Finding a moment at which every stream of a GPU is idle, and keeping it so for one call.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::queue::Queue;
use crate::freeing::{Drain, has_stopped};
use crate::util::{lock, lock_within, poll};
use crate::{Error, ErrorKind, Result};

/// How long new work is held back at the first try.
const FIRST_HOLD: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct Streams {
    queues: Mutex<Vec<Arc<Queue>>>,
    drain: Drain,
}

impl Streams {
    pub fn add(&self, queue: &Arc<Queue>) {
        let mut queues = lock(&self.queues);
        queues.retain(|queue| !queue.is_over());
        queues.push(queue.clone());
    }

    /// Makes `call` while no stream has work or can be given any, unless no such moment comes within `timeout`.
    pub fn while_idle<T>(&self, timeout: Duration, call: impl Fn() -> T) -> Result<T> {
        if timeout.is_zero() {
            // The stream query itself can fail, so it gets a second try.
            return self.hold_back(timeout, &call).or_else(|_| self.hold_back(timeout, &call));
        }
        self.drain.attempt(timeout, |timeout| self.keep_trying(timeout, &call))
    }

    /// Holds back new work until the streams are idle, since a stream that keeps getting work never would be. But queued work may
    /// be waiting for a thread that is held back, so the streams are released between tries, and each hold is twice as long.
    fn keep_trying<T>(&self, timeout: Duration, call: impl Fn() -> T) -> Result<T> {
        let (start, mut hold) = (Instant::now(), FIRST_HOLD);
        loop {
            match self.hold_back(hold.min(timeout.saturating_sub(start.elapsed())), &call) {
                Err(error) if error.kind() == ErrorKind::Timeout && start.elapsed() >= timeout => {
                    return Err(still_busy(timeout));
                }
                Err(error) if error.kind() == ErrorKind::Timeout => std::thread::sleep(FIRST_HOLD / 4),
                result => return result,
            }
            hold *= 2;
        }
    }

    fn hold_back<T>(&self, hold: Duration, call: impl Fn() -> T) -> Result<T> {
        let start = Instant::now();
        let time_left = || hold.saturating_sub(start.elapsed());
        let queues = lock_within(&self.queues, time_left()).ok_or_else(|| still_busy(hold))?;
        let held: Option<Vec<_>> = queues.iter().map(|queue| queue.lock_within(time_left())).collect();
        let held = held.ok_or_else(|| still_busy(hold))?;
        for state in &held {
            let became_idle = poll(time_left(), || state.is_busy().map(|busy| !busy));
            has_stopped(became_idle.and_then(|idle| if idle { Ok(()) } else { Err(still_busy(hold)) }))?;
        }
        Ok(call())
    }
}

fn still_busy(after: Duration) -> Error {
    Error::timeout("the GPU's other streams", after)
}
