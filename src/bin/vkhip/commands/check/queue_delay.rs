//! Making Vulkan slow: a submit waits for a timeline that a thread signals late.

use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use vkhip::vulkan::{Device, Kept, Point, Semaphore};
use vkhip::{Result, SemaphoreKind};

pub struct QueueDelay {
    timeline: Kept<Arc<Semaphore>>,
    value: u64,
    /// The signalling thread and its channel. This is `None` only during `Drop`.
    thread: Option<(mpsc::Sender<u64>, JoinHandle<()>)>,
}

impl QueueDelay {
    pub fn new(device: &Device, delay: Duration) -> Result<Self> {
        let timeline = Arc::new(Semaphore::new(device, SemaphoreKind::Timeline)?);
        let ((sender, values), signalled) = (mpsc::channel(), timeline.clone());
        let thread = std::thread::spawn(move || {
            for value in values {
                std::thread::sleep(delay);
                // SAFETY: only this thread signals the semaphore, in rising order. A failure shows as a timeout.
                let _ = unsafe { signalled.signal(value) };
            }
        });
        Ok(Self { timeline: device.keep(timeline), value: 0, thread: Some((sender, thread)) })
    }

    /// Returns a point for the next submit to wait for. Its delay counts from now, or from the end of the previous delay.
    pub fn next(&mut self) -> Point {
        self.value += 1;
        self.thread.iter().for_each(|(sender, _)| _ = sender.send(self.value));
        self.timeline.at(self.value)
    }
}

impl Drop for QueueDelay {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
