//! Every frame: the slots go round in order, and each lane takes them as they come.

use super::Lane;
use crate::Flow;

pub(super) struct Every {
    slots: usize,
    flow: Flow,
    /// For each lane: how many slots have come to it, and how many it has passed on.
    came: [usize; 3],
    went: [usize; 3],
}

impl Every {
    pub fn new(slots: usize, flow: Flow) -> Self {
        let first = if matches!(flow, Flow::ToStream | Flow::RoundTrip) { Lane::Vulkan } else { Lane::Stream };
        let mut came = [0; 3];
        came[first as usize] = slots;
        Self { slots, flow, came, went: [0; 3] }
    }

    pub fn ready_for(&self, lane: Lane) -> usize {
        self.came[lane as usize] - self.went[lane as usize]
    }

    pub fn has_news_for(&self, lane: Lane) -> bool {
        let reads = match lane {
            Lane::Stream => self.flow != Flow::ToVulkan,
            Lane::Vulkan => matches!(self.flow, Flow::ToVulkan | Flow::Both),
            Lane::Return => true,
        };
        reads && self.ready_for(lane) > 0
    }

    pub fn next_for(&self, lane: Lane) -> Option<usize> {
        (self.ready_for(lane) > 0).then_some(self.went[lane as usize] % self.slots)
    }

    pub fn pass_on(&mut self, lane: Lane) {
        let next = match lane {
            Lane::Stream if self.flow == Flow::RoundTrip => Lane::Return,
            Lane::Stream | Lane::Return => Lane::Vulkan,
            Lane::Vulkan => Lane::Stream,
        };
        self.went[lane as usize] += 1;
        self.came[next as usize] += 1;
    }

    /// Ends a turn that queued nothing.
    pub fn skip(&mut self, lane: Lane) {
        // A round that was never started stays where it is. The stream would have no signal to wait for, since the slot's
        // last return gave none.
        if (lane, self.flow) != (Lane::Vulkan, Flow::RoundTrip) {
            self.pass_on(lane);
        }
    }
}
