//! The turns against a model of two queues, with seeded random sequences of calls, failures and schedules.
//!
//! The model knows nothing of turn numbers or steps. It has semaphores as Vulkan defines them, and requires that each
//! slot is used in the order in which the host gave it out, and that both queues can always finish.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use fastrand::Rng;

use super::*;

#[derive(Clone, Copy, Debug)]
enum Work {
    Wait(Signal),
    /// With how many uses of the slot the host had queued before this one.
    Use {
        slot: usize,
        after: usize,
    },
    Signal(Signal),
}

struct Model {
    random: Rng,
    binary: bool,
    stream: VecDeque<Work>,
    vulkan: VecDeque<Work>,
    /// A timeline for each side, or a binary semaphore for each side and slot, which is 0 or 1.
    semaphores: HashMap<(bool, usize), u64>,
    uses_queued: Vec<usize>,
    uses_run: Vec<usize>,
    /// The slots that each side can take, the next first.
    streams_slots: VecDeque<usize>,
    vulkans_slots: VecDeque<usize>,
}

impl Model {
    fn new(seed: u64) -> (Self, Turns) {
        let mut random = Rng::with_seed(seed);
        let (slots, binary, vulkan_starts) = (random.usize(1..=4), random.bool(), random.bool());
        let model = Self {
            random,
            binary,
            stream: VecDeque::new(),
            vulkan: VecDeque::new(),
            semaphores: HashMap::new(),
            uses_queued: vec![0; slots],
            uses_run: vec![0; slots],
            streams_slots: (0..slots).filter(|_| !vulkan_starts).collect(),
            vulkans_slots: (0..slots).filter(|_| vulkan_starts).collect(),
        };
        (model, Turns::new(slots, if vulkan_starts { Side::Vulkan } else { Side::Stream }, binary))
    }

    fn queue(&mut self, side: Side) -> &mut VecDeque<Work> {
        if side == Side::Stream { &mut self.stream } else { &mut self.vulkan }
    }

    fn semaphore(&mut self, signal: Signal) -> &mut u64 {
        let slot = if self.binary { signal.slot } else { 0 };
        self.semaphores.entry((signal.from == Side::Stream, slot)).or_default()
    }

    /// Runs one side's next piece of work, unless it has none or must wait.
    fn run(&mut self, side: Side) -> bool {
        let binary = self.binary;
        let Some(&work) = self.queue(side).front() else { return false };
        match work {
            Work::Wait(signal) if *self.semaphore(signal) < if binary { 1 } else { signal.value } => return false,
            Work::Wait(signal) if binary => *self.semaphore(signal) = 0,
            Work::Wait(_) => {}
            Work::Use { slot, after } => {
                assert_eq!(self.uses_run[slot], after, "{side:?} used slot {slot} out of turn");
                self.uses_run[slot] += 1;
            }
            Work::Signal(signal) => {
                let value = if binary { 1 } else { signal.value };
                assert!(*self.semaphore(signal) < value, "{signal:?} does not raise its semaphore");
                *self.semaphore(signal) = value;
            }
        }
        self.queue(side).pop_front().is_some()
    }

    /// Runs both sides, in any order, until `done`.
    fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        while !done(self) {
            let [first, second] =
                if self.random.bool() { [Side::Stream, Side::Vulkan] } else { [Side::Vulkan, Side::Stream] };
            assert!(self.run(first) || self.run(second), "both hang: {:?} and {:?}", self.stream, self.vulkan);
        }
    }

    /// One call in five fails, or times out, and queues nothing.
    fn call(&mut self) -> Result<()> {
        if self.random.usize(..5) == 0 { Err(Error::timeout("the model", Duration::ZERO)) } else { Ok(()) }
    }

    fn use_slot(&mut self, side: Side, slot: usize) {
        let after = self.uses_queued[slot];
        self.uses_queued[slot] += 1;
        self.queue(side).push_back(Work::Use { slot, after });
    }

    fn stream_turn(&mut self, turns: &mut Turns) {
        let taken = turns.take_for_stream(|step| {
            self.call()?;
            match step {
                Step::Wait(signal) => self.stream.push_back(Work::Wait(signal)),
                Step::Synchronize => self.run_until(|model| model.stream.is_empty()),
            }
            Ok(())
        });
        let slot = match taken {
            Ok(slot) => slot,
            Err(error) => return assert_eq!(error.cause().contains("every slot"), self.streams_slots.is_empty()),
        };
        assert_eq!(Some(&slot), self.streams_slots.front());
        self.use_slot(Side::Stream, slot);
        // A turn that is dropped hands over too. One that is forgotten does not.
        let forgotten = self.random.usize(..6) == 0;
        if !forgotten
            && turns.hand_over(|signal| self.call().map(|()| self.stream.push_back(Work::Signal(signal)))).is_ok()
        {
            self.vulkans_slots.extend(self.streams_slots.pop_front());
        }
    }

    fn vulkan_turn(&mut self, turns: &mut Turns) {
        let expected = self.vulkans_slots.pop_front();
        assert_eq!(turns.take_for_vulkan().ok(), expected);
        let Some(slot) = expected else { return };
        self.streams_slots.push_back(slot);
        let dropped_or_forgotten = self.random.usize(..4) == 0;
        if !dropped_or_forgotten {
            let _ = turns.submit(|wait, signal| {
                self.call()?;
                self.vulkan.extend(wait.map(Work::Wait));
                self.use_slot(Side::Vulkan, slot);
                self.vulkan.push_back(Work::Signal(signal));
                Ok(())
            });
        }
    }

    /// What a ring waits for before it frees its slots must come after all of Vulkan's work.
    fn check_last_signal(&self, turns: &Turns) {
        if let Some(last) = self.vulkan.back() {
            assert!(matches!(last, Work::Signal(signal) if signal.value == turns.submitted()), "{last:?}");
        }
    }
}

#[test]
fn whatever_is_taken_dropped_forgotten_or_fails_slots_are_used_in_order_and_nothing_hangs() {
    let mut uses = 0;
    for seed in 0..2000 {
        let (mut model, mut turns) = Model::new(seed);
        // Either side may be much slower than the other, and than the host.
        let speeds = [Side::Stream, Side::Vulkan].map(|side| (side, model.random.usize(1..8)));
        for _ in 0..200 {
            if model.random.bool() {
                model.stream_turn(&mut turns)
            } else {
                model.vulkan_turn(&mut turns)
            }
            for (side, speed) in speeds {
                (0..model.random.usize(..speed)).for_each(|_| _ = model.run(side));
            }
            assert_eq!(turns.ready_for(Side::Stream), model.streams_slots.len(), "seed {seed}");
            assert_eq!(turns.ready_for(Side::Vulkan), model.vulkans_slots.len(), "seed {seed}");
            model.check_last_signal(&turns);
        }
        model.run_until(|model| model.stream.is_empty() && model.vulkan.is_empty());
        assert_eq!(model.uses_run, model.uses_queued, "seed {seed}");
        uses += model.uses_run.iter().sum::<usize>();
    }
    assert!(uses > 100_000, "only {uses} turns got through");
}
