//! Saying what the program is doing, once that has taken long.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::tell;

const LONG: Duration = Duration::from_secs(3);

/// Prints the name of each start-up step, from three seconds after it is made until it is dropped.
pub struct SlowStart(Sender<&'static str>);

impl SlowStart {
    pub fn new(mut step: &'static str) -> Self {
        let (sender, steps) = mpsc::channel();
        let deadline = Instant::now() + LONG;
        std::thread::spawn(move || {
            loop {
                match steps.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                    Ok(next) => step = next,
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
            [step].into_iter().chain(steps).for_each(|step| tell(format_args!("still starting: {step}")));
        });
        Self(sender)
    }

    pub fn next(&self, step: &'static str) {
        // The thread ends only after this is dropped.
        let _ = self.0.send(step);
    }
}
