//! The stream's turn with one slot: wait for Vulkan, work, signal.

use bytemuck::Pod;

use super::signals::Signals;
use super::slot::Slot;
use super::turns::{Step, Turns};
use crate::Result;
use crate::hip::{Slice, Stream};

/// The stream's turn with a slot. Queue work on its [`slice`](Self::slice), then [`hand_over`](Self::hand_over).
///
/// Dropping it hands over too, and logs any error. The slot cannot be used afterwards:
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
/// It cannot be handed over twice:
///
/// ```compile_fail,E0382
/// # fn f(ring: &mut vkhip::Ring<u32>) -> vkhip::Result<()> {
/// let turn = ring.stream_turn()?;
/// turn.hand_over()?;
/// turn.hand_over()
/// # }
/// ```
///
/// Vulkan cannot have a turn in the middle of it:
///
/// ```compile_fail,E0499
/// # fn f(ring: &mut vkhip::Ring<u32>) -> vkhip::Result<()> {
/// let turn = ring.stream_turn()?;
/// ring.vulkan_turn()?.read()?;
/// turn.hand_over()
/// # }
/// ```
///
/// And the ring cannot be freed under it:
///
/// ```compile_fail,E0505
/// # fn f(mut ring: vkhip::Ring<u32>) -> vkhip::Result<()> {
/// let turn = ring.stream_turn()?;
/// drop(ring);
/// turn.hand_over()
/// # }
/// ```
#[must_use = "dropping a turn hands the slot over at once"]
pub struct StreamTurn<'a, T: Pod> {
    turns: &'a mut Turns,
    slot: &'a Slot<T>,
    index: usize,
    signals: &'a Signals,
    stream: &'a Stream,
}

impl<'a, T: Pod> StreamTurn<'a, T> {
    pub(super) fn take(
        turns: &'a mut Turns,
        slots: &'a [Slot<T>],
        signals: &'a Signals,
        stream: &'a Stream,
    ) -> Result<Self> {
        let index = turns.take_for_stream(|step| match step {
            // SAFETY: `Turns` names only a signal that has been queued, and only until it has been waited for.
            Step::Wait(signal) => unsafe { signals.carrying(signal).wait(stream, signal.value) },
            Step::Synchronize => stream.synchronize(),
        })?;
        // SAFETY: the stream has just waited for the slot.
        unsafe { slots[index].stream_acquire(stream) }?;
        Ok(Self { turns, slot: &slots[index], index, signals, stream })
    }

    /// Which slot this is.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The slot. Only the ring's own stream may use it. Its [`ptr`](Slice::ptr) is the same at every turn.
    pub fn slice(&self) -> Slice<'_, T> {
        self.slot.hip().into()
    }

    /// Queues the signal that gives the slot to Vulkan. If that fails, the slot stays with the stream.
    pub fn hand_over(self) -> Result<()> {
        std::mem::ManuallyDrop::new(self).signal()
    }

    fn signal(&mut self) -> Result<()> {
        // SAFETY: this turn acquired the slot, and Vulkan's next will wait for this signal. Turns are numbered upwards on
        // one stream, and a binary semaphore's last signal was used up by one side's wait or the other's.
        self.turns.hand_over(|signal| unsafe {
            self.slot.stream_release(self.stream)?;
            self.signals.carrying(signal).signal(self.stream, signal.value)
        })
    }
}

impl<T: Pod> Drop for StreamTurn<'_, T> {
    fn drop(&mut self) {
        self.signal().unwrap_or_else(|error| error.log_in_drop("a stream's turn"));
    }
}

impl<T: Pod> std::fmt::Debug for StreamTurn<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("StreamTurn").field("index", &self.index).finish_non_exhaustive()
    }
}
