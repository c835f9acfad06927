//! A ring's semaphores: which one carries each signal, and how to tell when Vulkan has finished with them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use super::turns::{Side, Signal};
use super::{Context, SharedSemaphore, SyncMode};
use crate::freeing::Drain;
use crate::hip::{Stream, Watch};
use crate::vulkan::{self, Point, Rescue};
use crate::{Result, SemaphoreKind};

pub(super) struct Signals {
    pub mode: SyncMode,
    semaphores: Semaphores,
    /// A plain timeline that Vulkan signals too, if its own signal cannot be followed: the host cannot see a binary
    /// semaphore, and the validation layer takes work for pending even after a wait on an exported timeline.
    finished: Option<vulkan::Semaphore>,
    /// The latest value of the stream's that a submit waits for.
    awaited: AtomicU64,
    stream: Watch,
    device: vulkan::Device,
}

enum Semaphores {
    /// They serve every slot.
    Timelines(Pair),
    /// A pair for each slot.
    Binary(Vec<Pair>),
}

/// Named for who signals.
struct Pair {
    stream: SharedSemaphore,
    vulkan: SharedSemaphore,
}

impl Signals {
    pub fn new(context: &Context, stream: &Stream, mode: SyncMode, slots: usize) -> Result<Arc<Self>> {
        // A bridge's thread carries only the stream's signals.
        let vulkans_mode = if mode == SyncMode::Bridge { SyncMode::Host } else { mode };
        let pair = || {
            Ok(Pair {
                stream: SharedSemaphore::new(context, mode)?,
                vulkan: SharedSemaphore::new(context, vulkans_mode)?,
            })
        };
        let semaphores = match mode {
            SyncMode::Binary => Semaphores::Binary((0..slots).map(|_| pair()).collect::<Result<_>>()?),
            _ => Semaphores::Timelines(pair()?),
        };
        let device = context.vulkan().clone();
        let needs_another = mode == SyncMode::Binary || mode == SyncMode::Timeline && device.is_validated();
        let finished = needs_another.then(|| vulkan::Semaphore::new(&device, SemaphoreKind::Timeline)).transpose()?;
        let signals = Arc::new(Self { mode, semaphores, finished, awaited: 0.into(), stream: stream.watch(), device });
        context.vulkan().add_rescuer(Arc::<Self>::downgrade(&signals));
        Ok(signals)
    }

    pub fn carrying(&self, signal: Signal) -> &SharedSemaphore {
        let pair = match &self.semaphores {
            Semaphores::Timelines(pair) => pair,
            Semaphores::Binary(slots) => &slots[signal.slot],
        };
        match signal.from {
            Side::Stream => &pair.stream,
            Side::Vulkan => &pair.vulkan,
        }
    }

    /// A timeline that counts Vulkan's finished turns.
    pub fn finished(&self) -> &vulkan::Semaphore {
        let own = Signal { from: Side::Vulkan, slot: 0, value: 0 };
        self.finished.as_ref().unwrap_or(self.carrying(own).vulkan())
    }

    /// Calls `submit` with the waits and the signals of a Vulkan turn.
    pub fn submit(
        &self,
        wait: Option<Signal>,
        done: Signal,
        submit: impl FnOnce(&[Point], &[Point]) -> Result<()>,
    ) -> Result<()> {
        let point = |signal| self.carrying(signal).vulkan().at(signal.value);
        match &self.finished {
            None => submit(wait.map(point).as_slice(), &[point(done)]),
            Some(finished) => submit(wait.map(point).as_slice(), &[point(done), finished.at(done.value)]),
        }?;
        self.awaited.fetch_max(wait.map_or(0, |wait| wait.value), SeqCst);
        Ok(())
    }

    /// Succeeds once neither side's work, up to Vulkan's turn `submitted`, can touch the ring again.
    pub fn drain(&self, submitted: u64) -> Result<()> {
        self.stream.drain()?;
        Drain::default().run(self.device.timeout(), |_| {
            // SAFETY: the stream has just stopped.
            unsafe { self.signal_for_the_stream(self.awaited.load(SeqCst)) }?;
            self.finished().wait(submitted, "Vulkan to finish with a ring")
        })
    }

    /// Gives any of the stream's signals up to `value` that did not arrive, as after a fault. Vulkan is waiting for them.
    /// Nothing can do that for a binary semaphore.
    ///
    /// # Safety
    /// The work on the stream that signals `value` has run, or never will.
    unsafe fn signal_for_the_stream(&self, value: u64) -> Result<()> {
        match &self.semaphores {
            // SAFETY: the caller's promise. A bridge that is about to give the same signal skips it.
            Semaphores::Timelines(pair) => unsafe { pair.stream.vulkan().signal(value) },
            Semaphores::Binary(_) => Ok(()),
        }
    }
}

impl Rescue for Signals {
    fn rescue(&self) {
        let awaited = self.awaited.load(SeqCst);
        if self.stream.has_stopped() {
            // SAFETY: that signal was queued before the stream was seen to have stopped. A failure shows as a timeout.
            let _ = unsafe { self.signal_for_the_stream(awaited) };
        }
    }
}
