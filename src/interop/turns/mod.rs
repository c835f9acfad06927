//! Whose turn it is with each slot of a ring, and which signal orders that turn. It calls no driver.
//!
//! Each side takes the slots in order, and numbers its turns from 1. A turn waits for the signal that the slot's last
//! user gave, and then gives its own. The caller does the waiting and signalling, in closures, and the state moves on only
//! when they succeed. So nothing ever waits for a signal that was not queued.

#[cfg(test)]
mod tests;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Stream,
    Vulkan,
}

/// What one side signals at the end of its turn with a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Signal {
    pub from: Side,
    pub slot: usize,
    /// The turn's number.
    pub value: u64,
}

/// What must be done before a slot is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Wait(Signal),
    /// The host waits for the stream.
    ///
    /// After a dropped Vulkan turn the stream waits for its own signal. A binary one has to be used up before Vulkan waits
    /// again: its queue could get there first, and take the signal from under the stream.
    Synchronize,
}

pub(super) struct Turns {
    /// For each slot.
    next_steps: Vec<Option<Step>>,
    /// Whether each signal is used up by one wait.
    binary: bool,
    stream_turns: u64,
    vulkan_turns: u64,
    /// The number of Vulkan's last turn that was submitted.
    submitted: u64,
}

impl Turns {
    pub fn new(slots: usize, first: Side, binary: bool) -> Self {
        // Where Vulkan starts, it is as if the stream had handed every slot over.
        let stream_turns = if first == Side::Vulkan { slots as u64 } else { 0 };
        Self { next_steps: vec![None; slots], binary, stream_turns, vulkan_turns: 0, submitted: 0 }
    }

    /// How many turns `side` can take before the other has one.
    pub fn ready_for(&self, side: Side) -> usize {
        let with_vulkan = (self.stream_turns - self.vulkan_turns) as usize;
        match side {
            Side::Stream => self.next_steps.len() - with_vulkan,
            Side::Vulkan => with_vulkan,
        }
    }

    /// The value that Vulkan signals last. Once that is reached, nothing of Vulkan's uses the ring.
    pub fn submitted(&self) -> u64 {
        self.submitted
    }

    /// Gives the stream its next slot, once `take` has taken each step. After a failure it goes on from the same step.
    pub fn take_for_stream(&mut self, mut take: impl FnMut(Step) -> Result<()>) -> Result<usize> {
        if self.ready_for(Side::Stream) == 0 {
            return Err(Error::invalid("every slot of the ring is with Vulkan", "take a `vulkan_turn` first"));
        }
        let slot = self.slot_of(self.stream_turns + 1);
        while let Some(step) = self.next_steps[slot] {
            take(step)?;
            let was_its_own = matches!(step, Step::Wait(Signal { from: Side::Stream, .. }));
            self.next_steps[slot] = (was_its_own && self.binary).then_some(Step::Synchronize);
        }
        Ok(slot)
    }

    /// Ends the turn that the stream has taken. If `signal` fails, the slot stays with the stream.
    pub fn hand_over(&mut self, signal: impl FnOnce(Signal) -> Result<()>) -> Result<()> {
        let value = self.stream_turns + 1;
        let given = Signal { from: Side::Stream, slot: self.slot_of(value), value };
        signal(given)?;
        self.stream_turns = value;
        self.next_steps[given.slot] = Some(Step::Wait(given));
        Ok(())
    }

    /// Gives Vulkan its next slot. The turn counts from now, so if it is never submitted the slot passes on untouched.
    pub fn take_for_vulkan(&mut self) -> Result<usize> {
        if self.ready_for(Side::Vulkan) == 0 {
            return Err(Error::invalid("every slot of the ring is with the stream", "take a `stream_turn` first"));
        }
        self.vulkan_turns += 1;
        Ok(self.slot_of(self.vulkan_turns))
    }

    /// What the turn that Vulkan has taken waits for.
    pub fn vulkan_waits_for(&self) -> Option<Signal> {
        match self.next_steps[self.slot_of(self.vulkan_turns)] {
            Some(Step::Wait(signal)) => Some(signal),
            // The stream takes all of a slot's steps before it hands that over.
            Some(Step::Synchronize) | None => None,
        }
    }

    /// Ends the turn that Vulkan has taken. `submit` is given its wait and its signal, and if it fails has queued neither.
    pub fn submit(&mut self, submit: impl FnOnce(Option<Signal>, Signal) -> Result<()>) -> Result<()> {
        let value = self.vulkan_turns;
        let given = Signal { from: Side::Vulkan, slot: self.slot_of(value), value };
        submit(self.vulkan_waits_for(), given)?;
        self.submitted = value;
        self.next_steps[given.slot] = Some(Step::Wait(given));
        Ok(())
    }

    fn slot_of(&self, turn: u64) -> usize {
        ((turn - 1) % self.next_steps.len() as u64) as usize
    }
}
