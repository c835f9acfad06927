//! The stream's turn with one slot: wait for Vulkan, work, signal.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::ring_core::Core;
use super::turns::{Side, Taken};
use super::{Buffers, Images};
use crate::Result;
use crate::hip::Slice;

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
pub struct StreamTurn<'a, T: Pod, K = Buffers> {
    kind: PhantomData<K>,
    core: &'a Core<T>,
    turn: Taken,
    of_a_half: bool,
}

impl<'a, T: Pod, K> StreamTurn<'a, T, K> {
    /// The ring or the half stays mutably borrowed for `'a`, so this is the stream's only turn.
    pub(super) fn new(core: &'a Core<T>, turn: Taken, of_a_half: bool) -> Self {
        Self { kind: PhantomData, core, turn, of_a_half }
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
        self.core.slots[self.index()].slice()
    }

    /// Queues the signal that gives the slot to Vulkan. If that fails, the slot stays with the stream.
    pub fn hand_over(self) -> Result<()> {
        std::mem::ManuallyDrop::new(self).signal()
    }

    fn signal(&mut self) -> Result<()> {
        let Core { slots, board, signals, stream, .. } = self.core;
        let signal = board.look(|turns| turns.signal_of(self.turn));
        // SAFETY: this turn acquired the slot, and Vulkan's next comes after this signal. Signals are numbered upwards on
        // one stream, and a binary semaphore's last signal was used up by one side's wait or the other's.
        unsafe {
            slots[self.index()].stream_release(stream)?;
            signals.give(signal, stream)?;
        }
        board.change(|turns| turns.give(self.turn));
        Ok(())
    }
}

impl<T: Pod> StreamTurn<'_, T, Images> {
    /// The row pitch of the [`slice`](Self::slice): from the start of one row to the next, in elements and not bytes.
    pub fn pitch(&self) -> usize {
        self.core.slots[self.index()].image().pitch()
    }

    /// The image's width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.core.slots[self.index()].image().size()
    }
}

impl<T: Pod, K> Drop for StreamTurn<'_, T, K> {
    fn drop(&mut self) {
        if self.of_a_half && std::thread::panicking() {
            // The frame may be half written.
            return self.core.board.leave(Side::Stream);
        }
        self.signal().unwrap_or_else(|error| error.log_in_drop("a stream's turn"));
    }
}

impl<T: Pod, K> std::fmt::Debug for StreamTurn<'_, T, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("StreamTurn").field("index", &self.index()).finish_non_exhaustive()
    }
}
