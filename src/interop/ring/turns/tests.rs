//! Tests `Turns` against a model of two queues, with seeded random sequences of calls, failures and schedules.
//!
//! The model knows nothing of steps or policies' rules. It has semaphores as Vulkan defines them, and requires that each
//! slot is used in the order in which the host gave it out, and that both queues can always finish. The two sides hold
//! their turns at the same time, as a split ring's do.

use std::collections::{HashMap, VecDeque};

use fastrand::Rng;

use super::*;

#[derive(Clone, Copy, Debug)]
enum Work {
    Wait(Signal),
    /// A use of `slot`. `after` is how many uses of that slot the host had queued before this one.
    Use {
        slot: usize,
        after: usize,
    },
    Signal(Signal),
}

struct Model {
    random: Rng,
    turns: Turns,
    binary: bool,
    flow: Flow,
    policy: Policy,
    /// For each side: its queue, its last signal that has run, and the turn that its thread is in.
    queues: [VecDeque<Work>; 2],
    reached: [u64; 2],
    held: [Option<Taken>; 2],
    /// Whether each side's binary semaphore for each slot is signalled.
    flags: HashMap<(usize, usize), bool>,
    uses_queued: Vec<usize>,
    uses_run: Vec<usize>,
    /// Under `EveryFrame`: the slots that each kind of turn can take, the next first.
    turn_kinds: [VecDeque<usize>; 3],
    /// Under `NewestFrame`: the producer's signal for each slot (`frames`), and the consumer's last frame (`seen`).
    frames: Vec<u64>,
    seen: u64,
}

impl Model {
    fn new(seed: u64, policy: Policy, flows: &[Flow], slots: std::ops::RangeInclusive<usize>) -> Self {
        let mut random = Rng::with_seed(seed);
        let (slots, binary, flow) = (random.usize(slots), random.bool(), flows[random.usize(..flows.len())]);
        let mut turn_kinds: [VecDeque<usize>; 3] = Default::default();
        turn_kinds[usize::from(matches!(flow, Flow::ToStream | Flow::RoundTrip))].extend(0..slots);
        Self {
            random,
            turns: Turns::new(slots, flow, policy, binary),
            binary,
            flow,
            policy,
            queues: Default::default(),
            reached: [0; 2],
            held: [None; 2],
            flags: HashMap::new(),
            uses_queued: vec![0; slots],
            uses_run: vec![0; slots],
            turn_kinds,
            frames: vec![0; slots],
            seen: 0,
        }
    }

    fn producer(&self) -> TurnKind {
        if self.flow == Flow::ToStream { TurnKind::Vulkan } else { TurnKind::Stream }
    }

    fn consumer(&self) -> TurnKind {
        if self.flow == Flow::ToStream { TurnKind::Stream } else { TurnKind::Vulkan }
    }

    /// Runs one side's next piece of work, unless it has none or must wait.
    fn run(&mut self, side: Side) -> bool {
        let Some(&work) = self.queues[side as usize].front() else { return false };
        match work {
            Work::Wait(signal) if self.binary => {
                if self.flags.insert((signal.from as usize, signal.slot), false) != Some(true) {
                    return false;
                }
            }
            Work::Wait(signal) if self.reached[signal.from as usize] < signal.value => return false,
            Work::Wait(_) => {}
            Work::Use { slot, after } => {
                assert_eq!(self.uses_run[slot], after, "{side:?} used slot {slot} out of turn");
                self.uses_run[slot] += 1;
            }
            Work::Signal(signal) => {
                assert!(self.reached[side as usize] < signal.value, "{signal:?} does not raise its timeline");
                self.reached[side as usize] = signal.value;
                if self.binary && signal.awaited {
                    assert_ne!(self.flags.insert((side as usize, signal.slot), true), Some(true), "signalled twice");
                }
            }
        }
        self.queues[side as usize].pop_front().is_some()
    }

    /// Runs both sides, in any order, until `done`.
    fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        while !done(self) {
            let [first, second] =
                if self.random.bool() { [Side::Stream, Side::Vulkan] } else { [Side::Vulkan, Side::Stream] };
            assert!(self.run(first) || self.run(second), "both hang: {:?}", self.queues);
        }
    }

    fn finish(&mut self) {
        self.run_until(|model| model.queues.iter().all(VecDeque::is_empty));
    }

    /// One call in five fails, or times out, and queues nothing.
    fn fails(&mut self) -> bool {
        self.random.usize(..5) == 0
    }

    fn queue_wait(&mut self, side: Side, signal: Signal) {
        let is_blocking = signal.from != side && self.reached[signal.from as usize] < signal.value;
        assert!(!(is_blocking && self.policy == Policy::NewestFrame), "{side:?} waits for the other side");
        self.queues[side as usize].push_back(Work::Wait(signal));
    }

    fn queue_use(&mut self, turn: Taken) {
        let after = self.uses_queued[turn.slot];
        self.uses_queued[turn.slot] += 1;
        self.queues[turn.turn_kind.side() as usize].push_back(Work::Use { slot: turn.slot, after });
    }

    fn begin(&mut self, turn_kind: TurnKind, may_fail: bool) {
        let (reached, side) = (self.reached, turn_kind.side());
        let taken = self.turns.take(turn_kind, |signal| Ok(reached[signal.from as usize] >= signal.value)).unwrap();
        match self.policy {
            Policy::EveryFrame => {
                assert_eq!(taken.map(|turn| turn.slot), self.turn_kinds[turn_kind as usize].front().copied())
            }
            _ => {
                assert!(taken.is_some() || turn_kind != self.producer() && self.seen == 0, "{turn_kind:?} has no slot")
            }
        }
        let Some(turn) = taken else { return };
        assert_ne!(Some(turn.slot), self.held[1 - side as usize].map(|other| other.slot), "both have one slot");
        while let Some(step) = self.turns.next_step(turn).filter(|_| side == Side::Stream) {
            if may_fail && self.fails() {
                return;
            }
            match step {
                Step::Wait(signal) => self.queue_wait(side, signal),
                Step::Synchronize => self.run_until(|model| model.queues[Side::Stream as usize].is_empty()),
            }
            self.turns.step_taken(turn);
        }
        if side == Side::Stream {
            self.queue_use(turn);
        }
        self.held[side as usize] = Some(turn);
    }

    /// Ends `side`'s turn. On failure the stream keeps its slot, whereas Vulkan's turn is skipped.
    fn end(&mut self, side: Side, succeeds: bool) {
        let Some(turn) = self.held[side as usize].take() else { return };
        if succeeds {
            if side == Side::Vulkan {
                if let Some(Step::Wait(signal)) = self.turns.next_step(turn) {
                    self.queue_wait(side, signal);
                }
                self.queue_use(turn);
            }
            let signal = self.turns.signal_of(turn);
            self.queues[side as usize].push_back(Work::Signal(signal));
            self.turns.give(turn);
            self.note_frame(turn, signal);
        } else if side == Side::Vulkan {
            self.turns.skip_vulkan_turn();
        }
        let next = match (turn.turn_kind, self.flow) {
            (TurnKind::Stream, _) | (TurnKind::Vulkan, Flow::RoundTrip) if !succeeds => return,
            (TurnKind::Stream, Flow::RoundTrip) => TurnKind::Return,
            (TurnKind::Vulkan, _) => TurnKind::Stream,
            _ => TurnKind::Vulkan,
        };
        let slot = self.turn_kinds[turn.turn_kind as usize].pop_front();
        self.turn_kinds[next as usize].extend(slot);
    }

    fn note_frame(&mut self, turn: Taken, signal: Signal) {
        if turn.turn_kind == self.producer() {
            self.frames[turn.slot] = signal.value;
        } else if self.policy == Policy::NewestFrame {
            let frame = self.frames[turn.slot];
            assert!(frame >= self.seen.max(1) && turn.is_repeat == (frame == self.seen), "{frame} after {}", self.seen);
            self.seen = frame;
        }
    }

    fn whole_turn(&mut self, turn_kind: TurnKind) {
        self.begin(turn_kind, false);
        self.end(turn_kind.side(), true);
    }

    /// Makes 400 random calls, and returns how many uses of slots they led to.
    fn play(&mut self) -> usize {
        // Either side may be much slower than the other, and than the host.
        let speeds = [Side::Stream, Side::Vulkan].map(|side| (side, self.random.usize(1..6)));
        for _ in 0..400 {
            let returns = self.flow == Flow::RoundTrip && self.random.bool();
            let turn_kind =
                [TurnKind::Stream, if returns { TurnKind::Return } else { TurnKind::Vulkan }][self.random.usize(..2)];
            let succeeds = !self.fails();
            match self.held[turn_kind.side() as usize] {
                Some(_) => self.end(turn_kind.side(), succeeds),
                None => self.begin(turn_kind, true),
            }
            for (side, speed) in speeds {
                (0..self.random.usize(..speed)).for_each(|_| _ = self.run(side));
            }
            if self.policy == Policy::EveryFrame {
                assert_eq!(self.turns.ready_for(turn_kind), self.turn_kinds[turn_kind as usize].len());
            }
            // The signal that a ring waits for before freeing its slots must come after all of Vulkan's work.
            if let Some(last) = self.queues[Side::Vulkan as usize].back() {
                assert!(matches!(last, Work::Signal(signal) if signal.value == self.turns.submitted()), "{last:?}");
            }
        }
        [Side::Stream, Side::Vulkan].into_iter().for_each(|side| self.end(side, true));
        self.finish();
        assert_eq!(self.uses_run, self.uses_queued);
        self.uses_run.iter().sum()
    }
}

fn newest(seed: u64) -> Model {
    Model::new(seed, Policy::NewestFrame, &[Flow::ToVulkan, Flow::ToStream], 3..=5)
}

#[test]
fn whatever_is_taken_dropped_forgotten_or_fails_slots_are_used_in_order_and_nothing_hangs() {
    let flows = [Flow::ToVulkan, Flow::ToStream, Flow::Both, Flow::RoundTrip];
    let uses: usize = (0..2000).map(|seed| Model::new(seed, Policy::EveryFrame, &flows, 1..=4).play()).sum();
    assert!(uses > 100_000, "only {uses} turns got through");
}

#[test]
fn with_the_newest_frame_neither_side_waits_frames_never_go_back_and_the_last_arrives() {
    for seed in 0..2000 {
        let mut model = newest(seed);
        assert!(model.play() > 50);
        let (producer, consumer) = (model.producer(), model.consumer());
        // The stream may have been left in a turn.
        [consumer, producer].into_iter().for_each(|turn_kind| model.whole_turn(turn_kind));
        model.finish();
        assert!(model.turns.has_unread_for(consumer));
        model.whole_turn(consumer);
        assert!(
            model.seen == *model.frames.iter().max().unwrap() && !model.turns.has_unread_for(consumer),
            "seed {seed}"
        );
    }
}

#[test]
fn a_producer_that_stays_twenty_frames_ahead_does_not_starve_the_consumer() {
    for seed in 0..20 {
        let (mut model, mut fresh) = (newest(seed), 0);
        let (producer, consumer) = (model.producer(), model.consumer());
        for frame in 1..=1000u64 {
            model.whole_turn(producer);
            model.run_until(|model| model.reached[producer.side() as usize] >= frame.saturating_sub(20));
            let before = model.seen;
            model.whole_turn(consumer);
            fresh += usize::from(model.seen > before);
        }
        // At best the consumer gets one frame in twenty. Half of that rate does not count as starving.
        assert!(fresh >= 25 && model.seen > 880, "seed {seed}: {fresh} frames, up to {}", model.seen);
    }
}
