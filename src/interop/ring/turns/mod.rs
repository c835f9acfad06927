//! Whose turn it is with each slot of a ring, and which signal orders that turn. It calls no driver.
//!
//! A side [takes](Turns::take) a slot, waits for the signal that the slot's last user gave, works, and
//! [gives](Turns::give) its own. The caller does the waiting and signalling, and reports each only once it has succeeded.
//! So nothing ever waits for a signal that was not queued. `every` and `newest` choose the slot, for the two policies.

mod every;
mod newest;
#[cfg(test)]
mod tests;

use every::Every;
use newest::Newest;

use super::{Flow, Policy};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Stream,
    Vulkan,
}

/// A kind of turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TurnKind {
    Stream,
    Vulkan,
    /// Vulkan's second turn of a round trip.
    Return,
}

impl TurnKind {
    pub fn side(self) -> Side {
        if self == TurnKind::Stream { Side::Stream } else { Side::Vulkan }
    }
}

/// What one side signals at the end of its turn with a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Signal {
    pub from: Side,
    pub slot: usize,
    /// Each side numbers its signals from 1.
    pub value: u64,
    /// Whether the slot's next user waits for this signal. If not, a binary semaphore must not be signalled.
    pub awaited: bool,
}

/// What must be done before a slot is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Wait(Signal),
    /// The host waits for the stream.
    ///
    /// After a dropped Vulkan turn the stream waits for its own binary signal. That wait must have run before Vulkan waits on the
    /// same semaphore, or Vulkan's queue could get there first and consume the signal.
    Synchronize,
}

/// A turn under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Taken {
    pub turn_kind: TurnKind,
    pub slot: usize,
    /// Whether this side had the same frame in its last turn.
    pub is_repeat: bool,
}

enum Order {
    Every(Every),
    Newest(Newest),
}

pub(super) struct Turns {
    order: Order,
    /// For each slot, what must be done before it is used again.
    next_steps: Vec<Option<Step>>,
    /// Whether the semaphores are binary, so that each signal is consumed by one wait.
    binary: bool,
    /// For each side: the turn that it is in (`taken`), and how many signals it has given (`given`).
    taken: [Option<Taken>; 2],
    given: [u64; 2],
    ticket: u64,
}

impl Turns {
    pub fn new(slots: usize, flow: Flow, policy: Policy, binary: bool) -> Self {
        let order = match policy {
            Policy::EveryFrame => Order::Every(Every::new(slots, flow)),
            Policy::NewestFrame => Order::Newest(Newest::new(slots, flow)),
        };
        Self { order, next_steps: vec![None; slots], binary, taken: [None; 2], given: [0; 2], ticket: 0 }
    }

    /// How many turns `turn_kind` can take before the other side has one.
    pub fn ready_for(&self, turn_kind: TurnKind) -> usize {
        match &self.order {
            Order::Every(every) => every.ready_for(turn_kind),
            Order::Newest(newest) => newest.ready_for(turn_kind.side()),
        }
    }

    /// Whether the other side has written anything that `turn_kind` has yet to take.
    pub fn has_unread_for(&self, turn_kind: TurnKind) -> bool {
        match &self.order {
            Order::Every(every) => every.has_unread_for(turn_kind),
            Order::Newest(newest) => newest.has_unread_for(turn_kind.side(), self.slot_of_other(turn_kind.side())),
        }
    }

    /// The value of Vulkan's last submitted signal. Once that is reached, no Vulkan work uses the ring.
    pub fn submitted(&self) -> u64 {
        self.given[Side::Vulkan as usize]
    }

    /// A number that changes whenever Vulkan asks for a turn.
    pub fn ticket(&self) -> u64 {
        self.ticket
    }

    /// The value of the stream's last signal.
    pub fn last_from_stream(&self) -> u64 {
        self.given[Side::Stream as usize]
    }

    /// Starts a turn, if there is a slot for one. `arrived` says whether a signal has happened, and must not block.
    ///
    /// A turn that has not ended is simply taken again.
    pub fn take(&mut self, turn_kind: TurnKind, arrived: impl Fn(Signal) -> Result<bool>) -> Result<Option<Taken>> {
        let side = turn_kind.side();
        let others = self.slot_of_other(turn_kind.side());
        if self.taken[side as usize].is_none() {
            let chosen = match &mut self.order {
                Order::Every(every) => every.next_for(turn_kind).map(|slot| (slot, false)),
                Order::Newest(newest) => newest.choose(side, others, arrived)?,
            };
            self.ticket += u64::from(side == Side::Vulkan);
            self.taken[side as usize] = chosen.map(|(slot, is_repeat)| Taken { turn_kind, slot, is_repeat });
        }
        Ok(self.taken[side as usize])
    }

    /// What `turn` must do next before it uses its slot. For Vulkan that is at most one wait, which goes in its submit.
    pub fn next_step(&self, turn: Taken) -> Option<Step> {
        // A side's work is already ordered after its own signal. Only a binary signal needs a wait, to consume it.
        self.next_steps[turn.slot].filter(|&step| self.binary || !is_own(step, turn))
    }

    /// Notes that the stream has taken the step that `next_step` returned.
    pub fn step_taken(&mut self, turn: Taken) {
        let step = &mut self.next_steps[turn.slot];
        // Under `NewestFrame` Vulkan waits only for a frame that has finished, so it cannot consume an earlier signal.
        let may_be_taken = matches!(self.order, Order::Every(_)) && step.is_some_and(|step| is_own(step, turn));
        *step = may_be_taken.then_some(Step::Synchronize);
    }

    /// The signal that ends `turn`.
    pub fn signal_of(&self, turn: Taken) -> Signal {
        let from = turn.turn_kind.side();
        let awaited = match &self.order {
            Order::Every(_) => turn.turn_kind != TurnKind::Return,
            Order::Newest(newest) => newest.producer == from,
        };
        Signal { from, slot: turn.slot, value: self.given[from as usize] + 1, awaited }
    }

    /// Ends `turn`, whose waits and signal have been queued.
    pub fn give(&mut self, turn: Taken) {
        let signal = self.signal_of(turn);
        self.given[signal.from as usize] = signal.value;
        self.taken[signal.from as usize] = None;
        self.next_steps[turn.slot] = signal.awaited.then_some(Step::Wait(signal));
        match &mut self.order {
            Order::Every(every) => every.pass_on(turn.turn_kind),
            Order::Newest(newest) => newest.note(signal),
        }
    }

    /// Ends Vulkan's turn, if it is in one, with nothing submitted.
    pub fn skip_vulkan_turn(&mut self) {
        if let (Some(turn), Order::Every(every)) = (self.taken[Side::Vulkan as usize].take(), &mut self.order) {
            every.skip(turn.turn_kind);
        }
    }

    fn slot_of_other(&self, side: Side) -> Option<usize> {
        self.taken[1 - side as usize].map(|turn| turn.slot)
    }
}

fn is_own(step: Step, turn: Taken) -> bool {
    matches!(step, Step::Wait(signal) if signal.from == turn.turn_kind.side())
}
