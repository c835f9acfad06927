//! Marks in a stream, for ordering other streams and for timing.

use std::sync::Arc;
use std::time::Duration;

use super::backend::{Handle, Runtime};
use super::queue::Queue;
use super::{Device, Stream};
use crate::util::impl_debug;
use crate::{Error, Result};

/// A mark in a stream, complete once the work before it has run. `hipEvent_t`.
///
/// The driver's event is created by the first record, and from then on belongs to that stream's device. Until then the
/// event counts as complete. An event may outlive its stream.
#[derive(Default)]
pub struct Event {
    recorded: Option<Recorded>,
    untimed: bool,
}

struct Recorded {
    device: Device,
    handle: Handle,
    /// The stream that the event was last recorded on.
    queue: Arc<Queue>,
}

impl Recorded {
    fn completes_within(&self, timeout: Duration) -> Result<bool> {
        // SAFETY: the event is live, and was last recorded on `queue`.
        unsafe { self.queue.wait_for_event(&**self.device.runtime()?, self.handle, timeout) }
    }
}

impl Event {
    /// An event that has not been recorded. This calls no driver.
    pub const fn new() -> Self {
        Self { recorded: None, untimed: false }
    }

    /// An event that only orders work, which costs the device less than one that records a timestamp.
    pub(crate) const fn untimed() -> Self {
        Self { recorded: None, untimed: true }
    }

    /// Puts the mark after the work now queued on `stream`. Waits that are queued already keep the old mark.
    pub fn record(&mut self, stream: &Stream) -> Result<()> {
        // HIP reads an event's stream when it is queried, and an external one may have gone by then.
        self.record_on(stream.owned()?)
    }

    pub(super) fn record_on(&mut self, stream: &Stream) -> Result<()> {
        let (runtime, handle) = stream.uncaptured("an event")?;
        if let Some(recorded) = &mut self.recorded {
            stream.device().require_own("the event", &recorded.device)?;
            // SAFETY: the event and the stream are live, and of one device.
            unsafe { runtime.event_record(recorded.handle, handle) }?;
            recorded.queue = stream.queue().clone();
            return Ok(());
        }
        let event = runtime.event_create(!self.untimed)?;
        let device = stream.device().clone();
        let queue = stream.queue().clone();
        let created = Self { recorded: Some(Recorded { device, handle: event, queue }), untimed: self.untimed };
        // SAFETY: the event and the stream are live, and of one device.
        unsafe { runtime.event_record(event, handle) }?;
        *self = created;
        Ok(())
    }

    /// Records the event unless it has been recorded before.
    pub fn record_once(&mut self, stream: &Stream) -> Result<()> {
        match &self.recorded {
            Some(recorded) => stream.device().require_own("the event", &recorded.device),
            None => self.record(stream),
        }
    }

    /// Whether the event has been recorded.
    pub fn is_recorded(&self) -> bool {
        self.recorded.is_some()
    }

    /// Whether the event was last recorded on `stream`, so that all new work there comes after it.
    pub(super) fn is_on(&self, stream: &Stream) -> bool {
        self.recorded.as_ref().is_some_and(|recorded| Arc::ptr_eq(&recorded.queue, stream.queue()))
    }

    /// Whether the event is complete. `hipEventQuery`.
    pub fn query(&self) -> Result<bool> {
        self.recorded.as_ref().map_or(Ok(true), |recorded| recorded.completes_within(Duration::ZERO))
    }

    /// Waits until the event is complete, for at most its device's [`timeout`](Device::timeout).
    pub fn synchronize(&self) -> Result<()> {
        let Some(recorded) = &self.recorded else { return Ok(()) };
        let timeout = recorded.device.timeout();
        if recorded.completes_within(timeout)? { Ok(()) } else { Err(Error::timeout("an event", timeout)) }
    }

    /// The device's time from `start` to this event, or zero if this one came first. It waits for both.
    pub fn elapsed_since(&self, start: &Event) -> Result<Duration> {
        let (Some(last), Some(first)) = (&self.recorded, &start.recorded) else {
            return Err(Error::invalid("an event that was never recorded has no time", "record both events first"));
        };
        last.device.require_own("the start event", &first.device)?;
        start.synchronize()?;
        self.synchronize()?;
        // SAFETY: both events are live, timed, complete and of one device.
        let milliseconds = unsafe { last.device.runtime()?.event_elapsed(first.handle, last.handle) }?;
        Ok(Duration::try_from_secs_f32(milliseconds / 1e3).unwrap_or_default())
    }
}

impl Stream {
    /// Makes the work queued from now on wait for `event`. The host does not wait. `hipStreamWaitEvent`.
    pub fn wait_event(&self, event: &Event) -> Result<()> {
        self.uncaptured("a wait for an event")?;
        let Some(Recorded { device, handle, queue }) = &event.recorded else { return Ok(()) };
        self.device().require_own("the event", device)?;
        let mut its_stream_has_gone = false;
        self.enqueue([], |runtime, stream| {
            // SAFETY: the event and this stream are live and of one device. The event's stream is live if the back end reads it.
            let wait = || unsafe { runtime.stream_wait_event(stream, *handle) };
            let queued = if runtime.events_outlive_streams() { Some(wait()) } else { queue.while_open(wait) };
            its_stream_has_gone = queued.is_none();
            queued.unwrap_or(Ok(()))
        })?;
        // The host's wait returns at once, unless the event's stream was borrowed and its drop gave up waiting for its work.
        if its_stream_has_gone { event.synchronize() } else { Ok(()) }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if let Some(Recorded { device, handle: event, .. }) = self.recorded.take() {
            // SAFETY: the event is not used again, and may be destroyed while work that refers to it is queued.
            let destroy = move |runtime: &dyn Runtime| unsafe { runtime.event_destroy(event) };
            device.release_after("an event", Vec::new(), move |device| device.destroy("an event", destroy));
        }
    }
}

impl_debug!(Event, |event| recorded = event.is_recorded());
