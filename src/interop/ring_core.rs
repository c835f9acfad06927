//! What a ring and its halves stand on: the slots, the signals and the turns, and freeing them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::Pod;

use super::board::Board;
use super::semaphore::wait_on_host;
use super::signals::Signals;
use super::slot::Slot;
use super::turns::{Lane, Side, Taken, Turns};
use super::{Context, Flow, RingDesc, SyncMode, walk_down};
use crate::freeing::unless_in_use;
use crate::hip::{Stream, host};
use crate::{Error, Result};

pub(super) struct Core<T: Pod> {
    pub slots: Vec<Slot<T>>,
    pub board: Arc<Board>,
    pub signals: Arc<Signals>,
    pub stream: Stream,
    pub flow: Flow,
}

impl<T: Pod> Core<T> {
    pub fn new<K>(context: &Context, stream: &Stream, desc: &RingDesc<K>, skipped: &mut Vec<Error>) -> Result<Self> {
        context.hip().require_own("the stream", stream.device())?;
        desc.check()?;
        let (mode, signals) =
            walk_down(desc.sync, SyncMode::ALL, skipped, |mode| Signals::new(context, stream, mode, desc))?;
        let board = Arc::new(Board::new(Turns::new(desc.slots, desc.flow, desc.policy, mode == SyncMode::Binary)));
        Ok(Self { slots: Slot::all(context, desc, skipped)?, board, signals, stream: stream.clone(), flow: desc.flow })
    }

    /// Waits until `lane` has a slot and, for the stream, until that is ready to use. `None` if that takes over `timeout`.
    pub fn take(&self, lane: Lane, timeout: Duration) -> Result<Option<Taken>> {
        if lane == Lane::Return && self.flow != Flow::RoundTrip {
            return Err(Error::invalid("this ring has no return turns", "make it with `Flow::RoundTrip`"));
        }
        if lane != Lane::Stream {
            // Its last turn may have been forgotten.
            self.board.change(Turns::skip_vulkans);
        }
        if lane != Lane::Stream && self.board.has_left(Side::Stream) {
            // A frame that it left behind is still awaited, and after a fault would be for ever.
            self.stream.check_alive()?;
        }
        let start = Instant::now();
        let take = |turns: &mut Turns| turns.take(lane, |signal| self.signals.has_arrived(signal));
        let Some(turn) = self.board.wait_for_turn(lane, timeout, take)? else { return Ok(None) };
        if lane == Lane::Stream {
            while let Some(step) = self.board.look(|turns| turns.next_step(turn)) {
                // SAFETY: `Turns` names only a signal that has been queued, and only until it has been waited for.
                if !unsafe { self.signals.take_step(step, &self.stream, timeout.saturating_sub(start.elapsed())) }? {
                    return Ok(None);
                }
                self.board.look(|turns| turns.step_taken(turn));
            }
            // SAFETY: the stream has just waited for the slot.
            unsafe { self.slots[turn.slot].stream_acquire(&self.stream) }?;
        }
        Ok(Some(turn))
    }

    /// The same, within the device's timeout.
    pub fn take_or_fail(&self, lane: Lane) -> Result<Taken> {
        let timeout = self.stream.device().timeout();
        if let Some(turn) = self.take(lane, timeout)? {
            return Ok(turn);
        }
        self.stream.check_alive()?;
        let what = match lane {
            Lane::Stream => "Vulkan's signal to the stream, or the stream to use it up",
            Lane::Vulkan | Lane::Return => "the stream to hand a slot over",
        };
        Err(Error::timeout(what, timeout))
    }

    /// Waits for the stream, and for its last signal, which a bridge gives a moment later.
    pub fn synchronize_stream(&self) -> Result<()> {
        let last = self.board.look(|turns| turns.last_from_stream());
        self.stream.synchronize()?;
        self.signals.wait_for_bridge(last, &self.stream)
    }

    /// If the stream has faulted, this gives its error and not a timeout.
    pub fn wait_for_vulkan(&self, what: &str) -> Result<()> {
        wait_on_host(self.signals.finished(), &self.stream, self.board.look(|turns| turns.submitted()), what)
    }
}

impl<T: Pod> Drop for Core<T> {
    fn drop(&mut self) {
        let (slots, signals) = (std::mem::take(&mut self.slots), self.signals.clone());
        let submitted = self.board.look(|turns| turns.submitted());
        host::outside("a ring", move || drop(unless_in_use(signals.drain(submitted), "a ring", (slots, signals))));
    }
}
