//! Passes a stream's signal to Vulkan when the semaphore cannot be imported: a thread waits for an event, then signals.
//!
//! A host function could signal too, but it stalls its stream. The GPU then switches to Vulkan after every frame, and
//! more slots gain nothing. An event lets the stream run on.

use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::hip::{self, Event, Failure, Stream, Users};
use crate::util::{lock, poll_gently};
use crate::{Error, ErrorKind, Result, vulkan};

#[derive(Debug)]
pub struct Bridge {
    device: hip::Device,
    users: Users,
    /// The signalling thread and its channel. `None` only once `Drop` has taken them.
    thread: Option<(mpsc::Sender<Signal>, JoinHandle<()>)>,
    /// Events that have been waited for, to be recorded again.
    spare: Arc<Mutex<Vec<Event>>>,
}

struct Signal {
    event: Event,
    value: u64,
    /// Where the thread reports an error, for the signalling stream to find.
    failure: Failure,
}

impl Bridge {
    pub fn new(device: &hip::Device, timeline: Arc<vulkan::Semaphore>) -> Result<Self> {
        let (sender, signals) = mpsc::channel();
        let spare = Arc::<Mutex<Vec<Event>>>::default();
        let (used, hip) = (spare.clone(), device.clone());
        let wait = if device.info().is_gpu() { wait_for_gpu } else { wait_for_cpu };
        let forward = move || {
            // If the device has failed, the first event will say so.
            drop((hip.ignore_other_captures(), hip));
            for Signal { event, value, failure } in signals {
                // SAFETY: whoever called `signal` promised that the values rise.
                let signal = || unsafe { timeline.signal(value) };
                // Vulkan's queue is waiting for this signal, so retry once if it fails.
                failure.note(wait(&event).and_then(|()| signal().or_else(|_| signal())));
                lock(&used).push(event);
            }
        };
        let thread =
            std::thread::Builder::new().name("vkhip bridge".into()).spawn(forward).map_err(Error::no_thread)?;
        Ok(Self { device: device.clone(), users: Users::default(), thread: Some((sender, thread)), spare })
    }

    /// # Safety
    /// As for [`SharedSemaphore::signal`](crate::SharedSemaphore::signal).
    pub unsafe fn signal(&self, stream: &Stream, value: u64) -> Result<()> {
        stream.device().require_own("the semaphore", &self.device)?;
        stream.join(&self.users);
        let mut event = lock(&self.spare).pop().unwrap_or(Event::untimed());
        event.record(stream)?;
        if let Some((sender, _)) = &self.thread {
            // The thread runs until the sender is dropped, so this cannot fail.
            let _ = sender.send(Signal { event, value, failure: stream.failure() });
        }
        Ok(())
    }
}

/// Waits for `event` with no timeout. Whoever waits for the signal has a timeout of their own, and may try again.
///
/// Sleeps between polls. The stream goes on to its next slot meanwhile, so a slightly late signal costs little.
fn wait_for_gpu(event: &Event) -> Result<()> {
    poll_gently(Duration::MAX, || event.query()).map(drop)
}

/// Waits for `event` with no timeout on the CPU back end, whose events can wake a thread and so need no polling.
fn wait_for_cpu(event: &Event) -> Result<()> {
    loop {
        match event.synchronize() {
            Err(error) if error.kind() == ErrorKind::Timeout => {}
            result => return result,
        }
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        let Some((sender, thread)) = self.thread.take() else { return };
        self.device.release("a bridge", &self.users, move |_| {
            drop(sender);
            // Every event is complete by now, so the thread ends at once.
            let _ = thread.join();
        });
    }
}
