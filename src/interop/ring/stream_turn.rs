//! The stream's turn with one slot: wait for Vulkan, work, signal.

use std::time::{Duration, Instant};

use bytemuck::Pod;

use super::turns::{Side, Step, Taken, TurnKind};
use super::{Buffers, Images, Ring};
use crate::hip::Slice;
use crate::interop::fallback::reaches_on_host;
use crate::util::{impl_debug, lock};
use crate::{ErrorKind, Result};

/// The stream's turn with a slot. Queue work on its [`slice`](Self::slice), then [`hand_over`](Self::hand_over).
///
/// Dropping it hands over too, and logs any error. The exception is a panic during a turn of a
/// [`StreamHalf`](crate::StreamHalf), which disconnects that half, since the frame may be half written.
///
/// The slot cannot be used after the turn:
///
/// ```compile_fail,E0505
/// # fn f(ring: &mut vkhip::Ring<u32>, stream: &vkhip::hip::Stream) -> vkhip::Result<()> {
/// let turn = ring.stream_turn()?;
/// let slot = turn.slice();
/// turn.hand_over()?;
/// stream.fill(slot, 0) // Vulkan has it now.
/// # }
/// ```
///
/// A turn cannot be handed over twice:
///
/// ```compile_fail,E0382
/// # fn f(ring: &mut vkhip::Ring<u32>) -> vkhip::Result<()> {
/// let turn = ring.stream_turn()?;
/// turn.hand_over()?;
/// turn.hand_over()
/// # }
/// ```
///
/// Vulkan cannot take a turn in the middle of the stream's:
///
/// ```compile_fail,E0499
/// # fn f(ring: &mut vkhip::Ring<u32>) -> vkhip::Result<()> {
/// let turn = ring.stream_turn()?;
/// ring.vulkan_turn()?.read()?;
/// turn.hand_over()
/// # }
/// ```
///
/// The ring cannot be dropped during a turn:
///
/// ```compile_fail,E0505
/// # fn f(mut ring: vkhip::Ring<u32>) -> vkhip::Result<()> {
/// let turn = ring.stream_turn()?;
/// drop(ring);
/// turn.hand_over()
/// # }
/// ```
#[must_use = "dropping a turn hands the slot over at once"]
pub struct StreamTurn<'a, T: Pod, K = Buffers> {
    ring: &'a Ring<T, K>,
    turn: Taken,
    of_a_half: bool,
}

impl<'a, T: Pod, K> StreamTurn<'a, T, K> {
    /// Takes the next slot, and has the stream wait for it. Returns `None` if the host would wait for longer than `timeout`.
    ///
    /// The ring or the half stays mutably borrowed for `'a`, so this is the stream's only turn.
    pub(super) fn begin(ring: &'a Ring<T, K>, timeout: Duration, of_a_half: bool) -> Result<Option<Self>> {
        let (Ring { turns, signals, stream, .. }, start) = (ring, Instant::now());
        let Some(turn) = turns.take(TurnKind::Stream, timeout, signals)? else { return Ok(None) };

        while let Some(step) = turns.with(|turns| turns.next_step(turn)) {
            let time_left = timeout.saturating_sub(start.elapsed());
            match step {
                Step::Wait(signal) => {
                    let semaphore = signals.semaphore(signal.from, signal.slot);
                    if signals.mode.imports().is_some() {
                        // SAFETY: `Turns` names only a signal that has been queued, and only until it has been waited for.
                        unsafe { semaphore.wait(stream, signal.value) }?;
                    } else if !reaches_on_host(semaphore.vulkan(), stream, signal.value, time_left)? {
                        return Ok(None);
                    }
                }
                Step::Synchronize => match stream.synchronize_within(time_left) {
                    Err(error) if error.kind() == ErrorKind::Timeout => return Ok(None),
                    result => result?,
                },
            }
            turns.with(|turns| turns.step_taken(turn));
        }

        let slot = &ring.slots[turn.slot];
        slot.hip.set_held_by(stream, true);
        // SAFETY: the stream has just waited for the slot.
        unsafe { slot.stream_acquire(stream) }?;
        Ok(Some(Self { ring, turn, of_a_half }))
    }

    /// Which slot this is.
    pub fn index(&self) -> usize {
        self.turn.slot
    }

    /// Under [`Policy::NewestFrame`](crate::Policy::NewestFrame), whether the stream has had this frame before.
    pub fn is_repeat(&self) -> bool {
        self.turn.is_repeat
    }

    /// The slot. Only the ring's own stream may use it. Its [`ptr`](Slice::ptr) is the same in every turn with
    /// this slot.
    pub fn slice(&self) -> Slice<'_, T> {
        self.ring.slots[self.index()].slice()
    }

    /// Queues the signal that gives the slot to Vulkan. If that fails, the slot stays with the stream.
    pub fn hand_over(self) -> Result<()> {
        std::mem::ManuallyDrop::new(self).signal()
    }

    fn signal(&mut self) -> Result<()> {
        let Ring { turns, signals, stream, .. } = self.ring;
        let slot = &self.ring.slots[self.index()];
        // SAFETY: this turn acquired the slot, and Vulkan's next comes after the signal below.
        unsafe { slot.stream_release(stream) }?;
        slot.hip.set_held_by(stream, false);

        // Record the event first: if that failed after the signal, the signal could not be taken back.
        if let Some(turn_end) = signals.turn_ends.get(self.index()) {
            lock(turn_end).record(stream)?;
        }
        let signal = turns.with(|turns| turns.signal_of(self.turn));
        if let Some(semaphore) = signals.carrying(signal) {
            // SAFETY: signals are numbered upwards on one stream, and a binary semaphore's last signal was used up by one
            // side's wait or the other's.
            unsafe { semaphore.signal(stream, signal.value) }?;
        }
        turns.with_and_notify(|turns| turns.give(self.turn));
        Ok(())
    }
}

impl<T: Pod> StreamTurn<'_, T, Images> {
    /// The row pitch of the [`slice`](Self::slice): from the start of one row to the next, in elements and not bytes.
    pub fn pitch(&self) -> usize {
        self.ring.slots[self.index()].image().pitch
    }

    /// The image's width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.ring.slots[self.index()].image().desc.size
    }
}

impl<T: Pod, K> Drop for StreamTurn<'_, T, K> {
    fn drop(&mut self) {
        if self.of_a_half && std::thread::panicking() {
            // The frame may be half written.
            return self.ring.turns.leave(Side::Stream);
        }
        self.signal().unwrap_or_else(|error| error.log_in_drop("a stream's turn"));
    }
}

impl_debug!([T: Pod, K] StreamTurn<'_, T, K>, |turn| index = turn.index());
