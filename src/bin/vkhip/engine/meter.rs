//! Timing frames, by the stream's events and Vulkan's timestamps. It never waits for a frame.

use std::collections::VecDeque;
use std::rc::Rc;

use vkhip::ash::vk;
use vkhip::display::Frame;
use vkhip::hip::{Event, Slice, Stream};
use vkhip::{Context, Result, vulkan};

use super::clocks::{self, Anchor, StreamClock, Timestamps};
use super::race_detector::{self, RaceDetector};

/// One frame, in seconds.
#[derive(Clone)]
pub struct Timing {
    /// The stream's turn that made the frame. A sabotage may take more before Vulkan's.
    pub turns: Vec<Turn>,
    /// Four times: when Vulkan had drawn the previous frame, started on this one, had its data, and had drawn it.
    pub vulkan: [f64; 4],
    /// The multiplications and additions of a turn's matmuls.
    pub operations: f64,
    /// Whether Vulkan read another turn's data. The times cannot say, since two clocks may disagree.
    pub is_a_race: bool,
}

#[derive(Clone, Copy)]
pub struct Turn {
    pub slot: usize,
    /// Four times: when the stream had handed over the previous slot, got this one, had computed, and had handed it over.
    pub times: [f64; 4],
}

impl Timing {
    pub fn own(&self) -> Turn {
        self.turns[0]
    }
}

/// How many finished frames are remembered.
const KEPT: usize = 60;

/// A point in the stream's turn.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    HasSlot,
    Computed { operations: f64 },
    HandedOver { slot: usize },
}

/// A point in Vulkan's turn, after its start.
#[derive(Clone, Copy)]
pub(super) enum Stamp {
    HasData = 1,
    Drawn = 2,
}

/// Times the frames of one canvas or window.
pub struct Meter {
    timestamps: Option<Timestamps>,
    clock: StreamClock,
    under_way: VecDeque<Pending>,
    /// The events and race detectors of finished frames, kept for reuse.
    spare_events: Vec<Event>,
    spare_detectors: Vec<RaceDetector>,
    /// The number of the stream's last turn, from 1 to 2²⁴, up to which an f32 counts exactly.
    turn: u32,
    device: vulkan::Device,
    finished: VecDeque<Timing>,
}

struct Pending {
    number: u64,
    anchor: Rc<Anchor>,
    /// Three marks for each of the stream's turns, and the slot of each.
    marks: Vec<Event>,
    slots: Vec<usize>,
    operations: f64,
    race_detector: RaceDetector,
}

impl Meter {
    pub fn new(context: &Context) -> Result<Self> {
        Ok(Self {
            timestamps: Timestamps::new(context.vulkan())?,
            clock: StreamClock::new(context.hip())?,
            under_way: VecDeque::new(),
            spare_events: Vec::new(),
            spare_detectors: Vec::new(),
            turn: 0,
            device: context.vulkan().clone(),
            finished: VecDeque::new(),
        })
    }

    /// Whether the two sides' times are on one clock by measurement.
    pub fn is_calibrated(&self) -> bool {
        self.timestamps.as_ref().is_some_and(Timestamps::is_calibrated)
    }

    /// Collects the frames that have finished, and records the next frame's first timestamp.
    pub(super) fn begin_frame(&mut self, frame: &mut Frame) -> Result<()> {
        while let Some(oldest) = self.under_way.pop_front() {
            let is_overwritten = oldest.number + clocks::FRAMES <= frame.number();
            let has_finished =
                oldest.number < frame.finished() && oldest.marks.last().map_or(Ok(true), Event::query)?;
            if !is_overwritten && !has_finished {
                self.under_way.push_front(oldest);
                break;
            }
            if !is_overwritten {
                self.finish(&oldest)?;
            }
            self.spare_events.extend(oldest.marks);
            self.spare_detectors.push(oldest.race_detector);
        }
        let Some(timestamps) = &self.timestamps else { return Ok(()) };
        // SAFETY: the commands are recording, and this is the frame's first reading.
        unsafe { timestamps.write(frame.commands()?, frame.number(), 0) };
        let anchor = self.clock.anchor(timestamps)?;
        let race_detector = match self.spare_detectors.pop() {
            Some(race_detector) => race_detector,
            None => RaceDetector::new(&self.device)?,
        };
        let number = frame.number();
        self.under_way.push_back(Pending {
            number,
            anchor,
            marks: Vec::new(),
            slots: Vec::new(),
            operations: 0.0,
            race_detector,
        });
        Ok(())
    }

    /// Writes the number of the stream's turn into its slot. A frame's first turn is the one that Vulkan should see.
    pub(super) fn sign(&mut self, stream: &Stream, slot: Slice<f32>) -> Result<()> {
        let Some(frame) = self.under_way.back_mut() else { return Ok(()) };
        self.turn = self.turn % (1 << 24) + 1;
        if frame.slots.is_empty() {
            frame.race_detector.expect(slot, self.turn as f32);
        }
        race_detector::sign(stream, slot, self.turn as f32)
    }

    /// Marks the latest frame on the stream. Each turn gets its three marks in order.
    pub(super) fn mark(&mut self, stream: &Stream, mark: Mark) -> Result<()> {
        let Some(frame) = self.under_way.back_mut() else { return Ok(()) };
        let mut event = self.spare_events.pop().unwrap_or_default();
        event.record(stream)?;
        frame.marks.push(event);
        match mark {
            Mark::HasSlot => {}
            Mark::Computed { operations } => frame.operations = operations,
            Mark::HandedOver { slot } => frame.slots.push(slot),
        }
        Ok(())
    }

    /// # Safety
    /// `commands` is the latest frame's, is recording outside a render pass, and has acquired the signed `slot`. Each stamp
    /// is written once, in order.
    pub(super) unsafe fn stamp(&self, commands: vk::CommandBuffer, slot: vk::Buffer, stamp: Stamp) {
        let (Some(timestamps), Some(frame)) = (&self.timestamps, self.under_way.back()) else { return };
        // SAFETY: the caller's promise.
        unsafe {
            // The race detector's copies stay outside the interval that is timed as drawing.
            if let Stamp::HasData = stamp {
                frame.race_detector.look(commands, slot, 0);
            }
            timestamps.write(commands, frame.number, stamp as u32);
            if let Stamp::Drawn = stamp {
                frame.race_detector.look(commands, slot, 1);
            }
        }
    }

    fn finish(&mut self, frame: &Pending) -> Result<()> {
        let Some(timestamps) = self.timestamps.as_ref().filter(|_| !frame.slots.is_empty()) else { return Ok(()) };
        let Some([started, acquired, drawn]) = timestamps.read(frame.number)? else { return Ok(()) };
        let before = self.finished.back();
        let mut stream_free = before.and_then(|before| before.turns.last()).map(|turn| turn.times[3]);
        let mut turns = Vec::new();
        for (&slot, marks) in frame.slots.iter().zip(frame.marks.as_chunks::<3>().0) {
            let [had, computed, handed_over] = marks.each_ref().map(|mark| frame.anchor.time_of(mark));
            let had = had?;
            let computed = computed?;
            let handed_over = handed_over?;
            let free = stream_free.replace(handed_over).unwrap_or(had).min(had);
            turns.push(Turn { slot, times: [free, had, computed, handed_over] });
        }
        let vulkan_free = before.map_or(started, |before| before.vulkan[3].min(started));
        // SAFETY: the frame has finished.
        let is_a_race = unsafe { frame.race_detector.saw_a_race() };
        let vulkan = [vulkan_free, started, acquired, drawn];
        self.finished.push_back(Timing { turns, vulkan, operations: frame.operations, is_a_race });
        self.finished.drain(..self.finished.len().saturating_sub(KEPT));
        Ok(())
    }

    /// Returns the latest frames' timings, the oldest first.
    ///
    /// Unless the meter [is calibrated](Self::is_calibrated), Vulkan's times are shifted just enough to put each frame after its
    /// handover. The right order is then assumed, not measured.
    pub fn timings(&self) -> Vec<Timing> {
        let gaps = self.finished.iter().map(|frame| frame.own().times[3] - frame.vulkan[1]);
        let shift = if self.is_calibrated() { 0.0 } else { gaps.fold(f64::MIN, f64::max) };
        let align = |frame: &Timing| Timing { vulkan: frame.vulkan.map(|time| time + shift), ..frame.clone() };
        self.finished.iter().map(align).collect()
    }
}
