//! Copies of the caller's arrays, on their way to whoever draws them.
//!
//! It is three buffers under the ring's rule for the newest frame. So the caller never waits, and the last copy is never lost.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::grid::Grid;
use super::kernels::Kernels;
use super::{Array, Number, Style};
use crate::hip::{Buffer, Event, Stream};
use crate::interop::turns::{Lane, Side, Signal, Turns};
use crate::util::lock;
use crate::{Error, Flow, Policy, Result};

const SLOTS: usize = 3;

/// An array as it was at a call.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub buffer: Arc<Buffer<u8>>,
    pub number: Number,
    pub grid: Grid,
    /// Of the images, rows, columns and channels, in elements.
    pub strides: [usize; 4],
    pub style: Style,
}

pub(super) struct Inbox {
    kernels: Kernels,
    state: Mutex<State>,
}

struct State {
    turns: Turns,
    slots: [Option<Snapshot>; SLOTS],
    /// The copies that are not known to have finished, the oldest first, and how many came before them.
    copies: VecDeque<Underway>,
    finished: u64,
    spare: Vec<Arc<Event>>,
}

struct Underway {
    done: Arc<Event>,
    slot: usize,
    stream: usize,
    /// What keeps the caller's array allocated.
    owner: Option<Box<dyn Any + Send>>,
}

impl State {
    /// Gives the owners that are no longer needed, to be dropped once the lock has been.
    fn catch_up(&mut self) -> Result<Vec<Box<dyn Any + Send>>> {
        let mut owners = Vec::new();
        while self.copies.front().map_or(Ok(false), |copy| copy.done.query())? {
            self.finished += 1;
            if let Some(copy) = self.copies.pop_front() {
                owners.extend(copy.owner);
                self.spare.push(copy.done);
            }
        }
        Ok(owners)
    }

    /// Whoever draws has finished with one snapshot before taking the next.
    fn arrived(&self) -> impl Fn(Signal) -> Result<bool> + use<> {
        let finished = self.finished;
        move |signal| Ok(signal.from == Side::Vulkan || signal.value <= finished)
    }
}

impl Inbox {
    pub fn new(kernels: Kernels) -> Self {
        let turns = Turns::new(SLOTS, Flow::ToVulkan, Policy::NewestFrame, false);
        let state = State { turns, slots: Default::default(), copies: VecDeque::new(), finished: 0, spare: Vec::new() };
        Self { kernels, state: Mutex::new(state) }
    }

    /// Queues a copy of `array` on `stream`. One thread calls it at a time.
    pub fn put(&self, stream: &Stream, array: Array, style: &Style) -> Result<()> {
        stream.require_uncaptured("showing an array")?;
        self.kernels.require_for(stream)?;
        style.check()?;
        let (grid, (job, strides)) = (Grid::new(&array.shape, style.layout)?, array.gather());
        let (number, bytes) = (array.number, array.len() * array.number.bytes());

        let mut state = lock(&self.state);
        let (owners, arrived) = (state.catch_up()?, state.arrived());
        let turn = state
            .turns
            .take(Lane::Stream, arrived)?
            .ok_or_else(|| Error::invalid("the viewer has no slot", "report it"))?;
        let roomy =
            state.slots[turn.slot].as_ref().map(|old| old.buffer.clone()).filter(|buffer| buffer.len() >= bytes);
        let last_write = state.copies.iter().rfind(|copy| copy.slot == turn.slot);
        let elsewhere = last_write.filter(|copy| copy.stream != stream.raw().addr()).map(|copy| copy.done.clone());
        let mut done = state.spare.pop().and_then(Arc::into_inner).unwrap_or_default();
        drop((state, owners));

        // With some room to spare, so that an array which grows a little at each call does not allocate at each.
        let buffer = roomy.map_or_else(|| Buffer::new(stream.device(), bytes + bytes / 8).map(Arc::new), Ok)?;
        elsewhere.map_or(Ok(()), |last_write| stream.wait_event(&last_write))?;
        // SAFETY: the array's elements were checked or vouched for, and the buffer has room for them all.
        unsafe { self.kernels.run(stream, job, [array.argument(), &*buffer, &0u64]) }?;
        let owner = array.into_owner();
        if let Err(error) = done.record(stream) {
            // Nothing will say when the copy has run.
            std::mem::forget(owner);
            return Err(error);
        }

        let snapshot = Snapshot { buffer, number, strides: grid.pick(&strides, 0), grid, style: *style };
        let mut state = lock(&self.state);
        state.copies.push_back(Underway { done: Arc::new(done), slot: turn.slot, stream: stream.raw().addr(), owner });
        state.turns.give(turn);
        let replaced = state.slots[turn.slot].replace(snapshot);
        drop((state, replaced));
        Ok(())
    }

    /// The newest snapshot that has finished, unless it has been taken before. The last one may now be overwritten.
    pub fn take(&self) -> Result<Option<Snapshot>> {
        self.is_settled()?;
        let mut state = lock(&self.state);
        let arrived = state.arrived();
        let Some(turn) = state.turns.take(Lane::Vulkan, arrived)? else { return Ok(None) };
        state.turns.give(turn);
        Ok(state.slots[turn.slot].clone().filter(|_| !turn.is_repeat))
    }

    /// Whether every copy has finished.
    pub fn is_settled(&self) -> Result<bool> {
        let mut state = lock(&self.state);
        let (owners, is_settled) = (state.catch_up()?, state.copies.is_empty());
        drop((state, owners));
        Ok(is_settled)
    }
}

impl Drop for State {
    fn drop(&mut self) {
        let finished = self.copies.iter().try_for_each(|copy| copy.done.synchronize());
        let owners: Vec<_> = self.copies.drain(..).map(|copy| copy.owner).collect();
        crate::freeing::unless_in_use(crate::freeing::has_stopped(finished), "an array that was being shown", owners);
    }
}
