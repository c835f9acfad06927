//! `Policy::EveryFrame`: the slots go round in order, and each kind of turn takes them as they come.

use super::TurnKind;
use crate::Flow;

pub(super) struct Every {
    slots: usize,
    flow: Flow,
    /// For each `TurnKind`: how many slots have come to it (`came`), and how many it has passed on (`went`).
    came: [usize; 3],
    went: [usize; 3],
}

impl Every {
    pub fn new(slots: usize, flow: Flow) -> Self {
        let first = if matches!(flow, Flow::ToStream | Flow::RoundTrip) { TurnKind::Vulkan } else { TurnKind::Stream };
        let mut came = [0; 3];
        came[first as usize] = slots;
        Self { slots, flow, came, went: [0; 3] }
    }

    pub fn ready_for(&self, turn_kind: TurnKind) -> usize {
        self.came[turn_kind as usize] - self.went[turn_kind as usize]
    }

    pub fn has_unread_for(&self, turn_kind: TurnKind) -> bool {
        let reads = match turn_kind {
            TurnKind::Stream => self.flow != Flow::ToVulkan,
            TurnKind::Vulkan => matches!(self.flow, Flow::ToVulkan | Flow::Both),
            TurnKind::Return => true,
        };
        reads && self.ready_for(turn_kind) > 0
    }

    pub fn next_for(&self, turn_kind: TurnKind) -> Option<usize> {
        (self.ready_for(turn_kind) > 0).then_some(self.went[turn_kind as usize] % self.slots)
    }

    pub fn pass_on(&mut self, turn_kind: TurnKind) {
        let next = match turn_kind {
            TurnKind::Stream if self.flow == Flow::RoundTrip => TurnKind::Return,
            TurnKind::Stream | TurnKind::Return => TurnKind::Vulkan,
            TurnKind::Vulkan => TurnKind::Stream,
        };
        self.went[turn_kind as usize] += 1;
        self.came[next as usize] += 1;
    }

    /// Ends a turn that queued nothing.
    pub fn skip(&mut self, turn_kind: TurnKind) {
        // A slot whose round trip was never started stays with Vulkan. The stream would have no signal to wait for, since the
        // slot's last return turn gave none that is awaited.
        if (turn_kind, self.flow) != (TurnKind::Vulkan, Flow::RoundTrip) {
            self.pass_on(turn_kind);
        }
    }
}
