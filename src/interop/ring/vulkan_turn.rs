//! Vulkan's turn with one slot: a submit that waits for the stream, works, and signals.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use ash::vk;
use bytemuck::Pod;

use super::shared_turns::SharedTurns;
use super::turns::{Side, Signal, Step, Taken, TurnKind, Turns};
use super::{Buffers, Flow, Images, Ring, Slot};
use crate::util::impl_debug;
use crate::vulkan::Point;
use crate::{Error, Result, SyncMode};

/// Vulkan's turn with a slot.
///
/// Record [`acquire`](Self::acquire), your own commands and [`release`](Self::release), then [`submit`](Self::submit).
/// For tests and tools, [`read`](Self::read) and [`write`](Self::write) do all of that.
///
/// Dropping it passes the slot on untouched. But a dropped turn does not start a [round trip](crate::Flow::RoundTrip),
/// and does not count as a [newest frame](crate::Policy::NewestFrame).
///
/// A turn cannot be submitted twice:
///
/// ```compile_fail,E0382
/// # fn f(ring: &mut vkhip::Ring<u32>) -> vkhip::Result<()> {
/// let turn = ring.vulkan_turn()?;
/// turn.write(&[1])?;
/// turn.write(&[2])
/// # }
/// ```
#[must_use = "dropping a turn passes the slot on untouched"]
pub struct VulkanTurn<'a, T: Pod, K = Buffers> {
    pub(super) ring: &'a Ring<T, K>,
    pub(crate) slot: &'a Slot<T>,
    turn: Taken,
    _skip: Option<SkipOnDrop>,
}

/// When dropped, tells the other half that a turn was not submitted. An unsplit ring finds that out when it is next used.
///
/// This guard has no lifetime, so that a turn borrows its ring only until its last use. The guard may therefore be dropped after
/// a later turn has begun, and compares `ticket` to detect that.
struct SkipOnDrop {
    turns: Arc<SharedTurns>,
    ticket: u64,
}

impl Drop for SkipOnDrop {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return self.turns.leave(Side::Vulkan);
        }
        self.turns.with_and_notify(|turns| {
            if turns.ticket() == self.ticket {
                turns.skip_vulkan_turn();
            }
        });
    }
}

impl<T: Pod> VulkanTurn<'_, T> {
    /// The slot's buffer.
    pub fn buffer(&self) -> vk::Buffer {
        self.slot.buffer().raw()
    }
}

impl<T: Pod> VulkanTurn<'_, T, Images> {
    /// The slot's image. Between `acquire` and `release` it is in its [layout](crate::ImageDesc::layout).
    pub fn image(&self) -> vk::Image {
        self.slot.image().image.raw()
    }

    /// A view of the whole image, or null if the image is only for transfers.
    pub fn view(&self) -> vk::ImageView {
        self.slot.image().image.view()
    }
}

impl<'a, T: Pod, K> VulkanTurn<'a, T, K> {
    /// Takes the next slot. Returns `None` if there is none within `timeout`.
    ///
    /// The ring or the half stays mutably borrowed for `'a`, so this is Vulkan's only turn.
    pub(super) fn begin(
        ring: &'a Ring<T, K>,
        turn_kind: TurnKind,
        timeout: Duration,
        of_a_half: bool,
    ) -> Result<Option<Self>> {
        if turn_kind == TurnKind::Return && ring.flow != Flow::RoundTrip {
            return Err(Error::invalid("this ring has no return turns", "make it with `Flow::RoundTrip`"));
        }
        // End Vulkan's previous turn, in case it was leaked with `mem::forget`.
        ring.turns.with_and_notify(Turns::skip_vulkan_turn);
        if ring.turns.has_left(Side::Stream) {
            // Vulkan would still wait for a frame that the stream left behind, and would wait for ever if the stream has faulted.
            ring.stream.check_alive()?;
        }
        let Some(turn) = ring.turns.take(turn_kind, timeout, &ring.signals)? else { return Ok(None) };
        let skip = || SkipOnDrop { turns: ring.turns.clone(), ticket: ring.turns.with(|turns| turns.ticket()) };
        Ok(Some(Self { ring, slot: &ring.slots[turn.slot], turn, _skip: of_a_half.then(skip) }))
    }

    /// Which slot this is.
    pub fn index(&self) -> usize {
        self.turn.slot
    }

    /// Under [`Policy::NewestFrame`](crate::Policy::NewestFrame), whether Vulkan has submitted a turn with this frame
    /// before.
    pub fn is_repeat(&self) -> bool {
        self.turn.is_repeat
    }

    /// Records what must come before your use of the slot: barriers, and any copy that its path needs.
    ///
    /// What this and [`release`](Self::release) record depends on the slot alone, so it may be recorded once and reused.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, for the context's queue family.
    pub unsafe fn acquire(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.slot.vulkan_acquire(commands) }
    }

    /// Records what must come after your use of the slot.
    ///
    /// # Safety
    /// As for [`acquire`](Self::acquire).
    pub unsafe fn release(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.slot.vulkan_release(commands) }
    }

    /// Call this before a submit whose result you will present.
    ///
    /// Vulkan requires every signal that a present depends on to have been submitted already. The bridge signals from
    /// the host, only once the stream has finished with the slot, so in that mode this blocks until then. In the other
    /// modes it does nothing.
    pub fn prepare_to_present(&self) -> Result<()> {
        let Some(signal) = self.waits_for() else { return Ok(()) };
        self.ring.signals.wait_for_bridge(signal.value, &self.ring.stream)
    }

    /// Submits `commands` to the context's queue, with the ring's wait and signal and any of your own.
    ///
    /// # Safety
    /// As for [`Device::submit`](crate::vulkan::Device::submit), and the commands use the slot only between `acquire` and `release`.
    pub unsafe fn submit(self, commands: &[vk::CommandBuffer], waits: &[Point], signals: &[Point]) -> Result<()> {
        self.queue(|ring_waits, ring_signals| {
            let waits = ring_waits.iter().chain(waits);
            let signals = ring_signals.iter().chain(signals);
            // SAFETY: the caller's promise, and all the ring's points are passed on.
            unsafe { self.slot.device.submit(commands, waits, signals) }
        })?;
        self.wait_in_host_mode()
    }

    /// Calls `submit` with the ring's waits and signals, to put in a submit of your own.
    ///
    /// # Safety
    /// If `submit` succeeds, it has submitted work that waits for all of the first list at every stage, signals all of
    /// the second, and uses the slot only between `acquire` and `release`. If it fails, it has submitted nothing. Every
    /// turn of a ring goes to the same queue.
    pub unsafe fn submit_with(self, submit: impl FnOnce(&[Point], &[Point]) -> Result<()>) -> Result<()> {
        self.queue(submit)?;
        self.wait_in_host_mode()
    }

    pub(crate) fn wait_in_host_mode(&self) -> Result<()> {
        if self.ring.signals.mode == SyncMode::Host { self.ring.wait_for_vulkan("Vulkan's submit") } else { Ok(()) }
    }

    fn waits_for(&self) -> Option<Signal> {
        match self.ring.turns.with(|turns| turns.next_step(self.turn)) {
            Some(Step::Wait(signal)) => Some(signal),
            // The stream takes all of a slot's steps before it hands the slot over, so `Synchronize` is never left for Vulkan.
            Some(Step::Synchronize) | None => None,
        }
    }

    /// Calls `submit` with the ring's waits and signals, and ends the turn if it succeeds.
    pub(crate) fn queue(&self, submit: impl FnOnce(&[Point], &[Point]) -> Result<()>) -> Result<()> {
        let Ring { turns, signals, .. } = self.ring;
        let awaited = self.waits_for();
        let done = turns.with(|turns| turns.signal_of(self.turn));
        let point = |signal: Signal| signals.carrying(signal).map(|semaphore| semaphore.vulkan().at(signal.value));
        let wait = awaited.and_then(point);
        match (point(done), signals.extra.as_ref().map(|extra| extra.at(done.value))) {
            (Some(signal), Some(extra)) => submit(wait.as_slice(), &[signal, extra])?,
            (signal, extra) => submit(wait.as_slice(), signal.or(extra).as_slice())?,
        }
        if let Some(Signal { from: Side::Stream, value, .. }) = awaited {
            signals.awaited.fetch_max(value, SeqCst);
        }
        turns.with_and_notify(|turns| turns.give(self.turn));
        Ok(())
    }
}

impl_debug!([T: Pod, K] VulkanTurn<'_, T, K>, |turn| index = turn.index());
