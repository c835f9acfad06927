//! A ring's semaphores: which one carries each signal, and how the host can tell that one has arrived.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use super::turns::{Side, Signal};
use super::{Policy, RingDesc};
use crate::freeing::Drain;
use crate::hip::{Event, Stream, StreamWaiter};
use crate::interop::fallback::wait_on_host;
use crate::util::lock;
use crate::vulkan::{self, SignalSource};
use crate::{Context, Result, SemaphoreKind, SharedSemaphore, SyncMode};

pub(super) struct Signals {
    pub mode: SyncMode,
    semaphores: Semaphores,
    /// A plain timeline that Vulkan also signals when the host cannot track the shared semaphore. The host cannot see a binary
    /// semaphore, and the validation layer treats work as pending even after a wait on an exported timeline.
    pub extra: Option<vulkan::Semaphore>,
    /// For each slot, an event recorded at the end of the stream's last turn. Empty except for `NewestFrame` with binary
    /// semaphores, where the host must know that a turn has finished and cannot see the semaphore.
    pub turn_ends: Vec<Mutex<Event>>,
    /// The highest of the stream's signal values that a Vulkan submit waits for.
    pub awaited: AtomicU64,
    stream: StreamWaiter,
    device: vulkan::Device,
}

enum Semaphores {
    /// One pair of timelines serves every slot.
    Timelines(Pair),
    /// A pair for each slot.
    Binary(Vec<Pair>),
}

/// A semaphore for each direction, named for the side that signals it.
struct Pair {
    stream: SharedSemaphore,
    vulkan: SharedSemaphore,
}

impl Signals {
    pub fn new<K>(context: &Context, stream: &Stream, mode: SyncMode, desc: &RingDesc<K>) -> Result<Arc<Self>> {
        // A bridge's thread carries only the stream's signals.
        let vulkan_mode = if mode == SyncMode::Bridge { SyncMode::Host } else { mode };
        let pair = || {
            Ok(Pair {
                stream: SharedSemaphore::new(context, mode)?,
                vulkan: SharedSemaphore::new(context, vulkan_mode)?,
            })
        };
        let semaphores = match mode {
            SyncMode::Binary => Semaphores::Binary((0..desc.slots).map(|_| pair()).collect::<Result<_>>()?),
            _ => Semaphores::Timelines(pair()?),
        };
        let device = context.vulkan().clone();
        let needs_another = mode == SyncMode::Binary || mode == SyncMode::Timeline && device.is_validated();
        let extra = needs_another.then(|| vulkan::Semaphore::new(&device, SemaphoreKind::Timeline)).transpose()?;
        let needs_events = mode == SyncMode::Binary && desc.policy == Policy::NewestFrame;
        let turn_ends = (0..desc.slots).filter(|_| needs_events).map(|_| Mutex::default()).collect();
        let signals =
            Arc::new(Self { mode, semaphores, extra, turn_ends, awaited: 0.into(), stream: stream.waiter(), device });
        context.vulkan().add_signal_source(Arc::<Self>::downgrade(&signals));
        Ok(signals)
    }

    pub fn semaphore(&self, from: Side, slot: usize) -> &SharedSemaphore {
        let pair = match &self.semaphores {
            Semaphores::Timelines(pair) => pair,
            Semaphores::Binary(slots) => &slots[slot],
        };
        match from {
            Side::Stream => &pair.stream,
            Side::Vulkan => &pair.vulkan,
        }
    }

    /// Returns the semaphore that carries `signal`. `None` in the binary mode if no wait would consume the signal.
    pub fn carrying(&self, signal: Signal) -> Option<&SharedSemaphore> {
        (signal.awaited || self.mode != SyncMode::Binary).then(|| self.semaphore(signal.from, signal.slot))
    }

    /// A timeline that counts Vulkan's finished turns.
    pub fn finished(&self) -> &vulkan::Semaphore {
        self.extra.as_ref().unwrap_or(self.semaphore(Side::Vulkan, 0).vulkan())
    }

    /// Whether `signal` has happened. If it is from the stream, it must be the stream's latest for that slot.
    pub fn has_arrived(&self, signal: Signal) -> Result<bool> {
        match (signal.from, self.turn_ends.get(signal.slot)) {
            (Side::Vulkan, _) => Ok(self.finished().value()? >= signal.value),
            (Side::Stream, Some(turn_end)) => lock(turn_end).query(),
            (Side::Stream, None) => Ok(self.semaphore(Side::Stream, 0).vulkan().value()? >= signal.value),
        }
    }

    /// With a bridge, waits until its thread has given the stream's signal `value`.
    pub fn wait_for_bridge(&self, value: u64, stream: &Stream) -> Result<()> {
        if self.mode != SyncMode::Bridge {
            return Ok(());
        }
        wait_on_host(self.semaphore(Side::Stream, 0).vulkan(), stream, value, "the stream's signal to Vulkan")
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

    /// Signals the stream's timeline up to `value` from the host. Vulkan may be waiting for signals that never arrived, as after
    /// a fault. Does nothing for binary semaphores, which the host cannot signal.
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

impl SignalSource for Signals {
    fn signal_if_stopped(&self) {
        let awaited = self.awaited.load(SeqCst);
        if self.stream.has_stopped() {
            // SAFETY: that signal was queued before the stream was seen to have stopped. A failure shows as a timeout.
            let _ = unsafe { self.signal_for_the_stream(awaited) };
        }
    }
}
