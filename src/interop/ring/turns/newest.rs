//! `Policy::NewestFrame`: a side gets only a slot that the other is known to have finished with, so neither waits for the other.
//!
//! The consumer keeps one slot, and may still be finishing with the one before. So of three slots the producer has at
//! least one.

use super::{Side, Signal};
use crate::{Flow, Result};

pub(super) struct Newest {
    pub producer: Side,
    /// For each slot: the signal that ended the producer's last turn (`written`), and the consumer's last turn since (`read`).
    written: Vec<Option<Signal>>,
    read: Vec<Option<Signal>>,
    /// The consumer's slot.
    current: Option<usize>,
    /// The producer's signal for the frame that the consumer last read, in a turn that ended in a signal.
    last_read: Option<Signal>,
}

impl Newest {
    pub fn new(slots: usize, flow: Flow) -> Self {
        let producer = if flow == Flow::ToStream { Side::Vulkan } else { Side::Stream };
        Self { producer, written: vec![None; slots], read: vec![None; slots], current: None, last_read: None }
    }

    pub fn ready_for(&self, side: Side) -> usize {
        if side == self.producer || self.written.iter().any(Option::is_some) { usize::MAX } else { 0 }
    }

    pub fn has_unread_for(&self, side: Side, producers: Option<usize>) -> bool {
        side != self.producer && self.unseen().any(|frame| Some(frame.slot) != producers)
    }

    /// Returns a slot for `side`, and whether `side` has read that frame before. `others` is the slot that the other side holds.
    pub fn choose(
        &mut self,
        side: Side,
        others: Option<usize>,
        arrived: impl Fn(Signal) -> Result<bool>,
    ) -> Result<Option<(usize, bool)>> {
        if side == self.producer {
            return Ok(self.slot_to_write(arrived)?.map(|slot| (slot, false)));
        }
        // If the consumer moved on while still finishing with two slots, the producer could be left with none.
        if self.slots_left_to_producer(&arrived)?.len() > 1 || self.finished_with_current(&arrived)? {
            self.current = self.newest_finished(others, &arrived)?.map(|frame| frame.slot).or(self.current);
        }
        Ok(self.current.map(|slot| (slot, self.written[slot] == self.last_read)))
    }

    pub fn note(&mut self, signal: Signal) {
        if signal.from == self.producer {
            self.written[signal.slot] = Some(signal);
            self.read[signal.slot] = None;
        } else {
            self.read[signal.slot] = Some(signal);
            self.last_read = self.written[signal.slot];
        }
    }

    fn slot_to_write(&self, arrived: impl Fn(Signal) -> Result<bool>) -> Result<Option<usize>> {
        let slots = self.slots_left_to_producer(&arrived)?;
        // The consumer will never go back to a frame before this one.
        let oldest_wanted =
            self.newest_finished(None, &arrived)?.map_or(self.current_number() + 1, |frame| frame.value);
        let spent = slots.iter().find(|&&slot| self.number_in(slot) < oldest_wanted);
        // With no stale slot, the producer overwrites its own latest frame. The earlier frames finish first, so they are left for
        // the consumer, which would otherwise get nothing from a producer that is queued far ahead in every slot.
        Ok(spent.or(slots.iter().max_by_key(|&&slot| self.number_in(slot))).copied())
    }

    fn slots_left_to_producer(&self, arrived: impl Fn(Signal) -> Result<bool>) -> Result<Vec<usize>> {
        let mut slots = Vec::new();
        for (slot, read) in self.read.iter().enumerate() {
            if Some(slot) != self.current && read.map_or(Ok(true), &arrived)? {
                slots.push(slot);
            }
        }
        Ok(slots)
    }

    fn finished_with_current(&self, arrived: impl Fn(Signal) -> Result<bool>) -> Result<bool> {
        self.current.and_then(|slot| self.read[slot]).map_or(Ok(true), arrived)
    }

    fn newest_finished(
        &self,
        except: Option<usize>,
        arrived: impl Fn(Signal) -> Result<bool>,
    ) -> Result<Option<Signal>> {
        let mut newest: Option<Signal> = None;
        for frame in self.unseen().filter(|frame| Some(frame.slot) != except) {
            if newest.is_none_or(|newest| newest.value < frame.value) && arrived(frame)? {
                newest = Some(frame);
            }
        }
        Ok(newest)
    }

    fn unseen(&self) -> impl Iterator<Item = Signal> {
        self.written.iter().flatten().copied().filter(|frame| frame.value > self.current_number())
    }

    fn current_number(&self) -> u64 {
        self.current.map_or(0, |slot| self.number_in(slot))
    }

    fn number_in(&self, slot: usize) -> u64 {
        self.written[slot].map_or(0, |frame| frame.value)
    }
}
