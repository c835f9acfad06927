//! Putting the stream's events on Vulkan's clock.
//!
//! An event can only be timed against another. So one is recorded on an idle stream, and Vulkan's clock is read until
//! it has happened. That event is then an anchor for the rest.

use std::rc::Rc;
use std::time::{Duration, Instant};

use vkhip::Result;
use vkhip::hip::{self, Event, Stream};

use super::timestamps::Timestamps;

/// The time between events has the precision of an f32, and clocks drift, so an anchor is replaced after this long.
const LIFE: Duration = Duration::from_secs(1);
/// A sleep would be late by more than a handoff takes, so the event is polled without one for this long.
const SPIN: Duration = Duration::from_millis(20);

pub struct Anchor {
    event: Event,
    seconds: f64,
    made: Instant,
}

impl Anchor {
    /// When a later event happened.
    pub fn time_of(&self, event: &Event) -> Result<f64> {
        Ok(self.seconds + event.elapsed_since(&self.event)?.as_secs_f64())
    }
}

pub struct Clock {
    idle: Stream,
    started: Instant,
    latest: Option<Rc<Anchor>>,
}

impl Clock {
    pub fn new(device: &hip::Device) -> Result<Self> {
        Ok(Self { idle: Stream::new(device)?, started: Instant::now(), latest: None })
    }

    /// Returns a recent anchor. Without calibrated timestamps its time is on the host's clock, whose zero differs from Vulkan's.
    pub fn anchor(&mut self, timestamps: &Timestamps) -> Result<Rc<Anchor>> {
        if let Some(latest) = self.latest.as_ref().filter(|latest| latest.made.elapsed() < LIFE) {
            return Ok(latest.clone());
        }
        let (mut event, made) = (Event::new(), Instant::now());
        let now = || timestamps.now().map(|now| now.unwrap_or(self.started.elapsed().as_secs_f64()));
        // The latest time at which the event had not yet happened.
        let mut seconds = now()?;
        event.record(&self.idle)?;
        while made.elapsed() < SPIN {
            let before_looking = now()?;
            if event.query()? {
                break;
            }
            seconds = before_looking;
            std::thread::yield_now();
        }
        event.synchronize()?;
        Ok(self.latest.insert(Rc::new(Anchor { event, seconds, made })).clone())
    }
}
