//! When each side waited and worked, from the stream's events and Vulkan's timestamps. It never waits for either.

use std::collections::VecDeque;

use vkhip::Result;
use vkhip::ash::vk;
use vkhip::display::Frame;
use vkhip::hip::{Event, Stream};
use vkhip::vulkan::Device;

use super::timestamps::{self, Timestamps};

/// How many finished frames are remembered.
const KEPT: usize = 60;

/// One frame, in seconds on the stream's clock.
#[derive(Clone, Copy)]
pub struct Timing {
    pub slot: usize,
    /// When the stream began to wait for the slot, had it, had computed, and had handed it over.
    pub stream: [f64; 4],
    /// When Vulkan began to wait for the stream, had its signal, had the data, and had drawn.
    pub vulkan: [f64; 4],
}

/// A point in the stream's turn, after the one at which it began to wait.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    HasSlot,
    Computed,
    HandedOver { slot: usize },
}

/// A point in Vulkan's turn, after the one at which it had the stream's signal.
#[derive(Clone, Copy)]
pub(super) enum Stamp {
    HasData = 1,
    Drawn = 2,
}

/// It times the frames of one canvas or window.
pub struct Meter {
    timestamps: Option<Timestamps>,
    under_way: VecDeque<Pending>,
    /// The latest finished frame's first mark, and its time.
    clock: Option<(Event, f64)>,
    /// Here `vulkan` is still on Vulkan's own clock.
    finished: VecDeque<Timing>,
}

#[derive(Default)]
struct Pending {
    number: u64,
    /// Set with its last mark.
    slot: Option<usize>,
    marks: [Event; 4],
}

impl Meter {
    pub fn new(device: &Device) -> Result<Self> {
        let timestamps = Timestamps::new(device)?;
        Ok(Self { timestamps, under_way: VecDeque::new(), clock: None, finished: VecDeque::new() })
    }

    /// Reads what has finished, and puts the next frame's first mark on each side.
    pub(super) fn begin_frame(&mut self, stream: &Stream, frame: &mut Frame) -> Result<()> {
        // A finished frame's events are used again.
        let mut next = Pending::default();
        while let Some(oldest) = self.under_way.front() {
            let is_overwritten = oldest.number + timestamps::FRAMES <= frame.number();
            let has_finished = oldest.number < frame.finished() && oldest.marks[3].query()?;
            if !is_overwritten && !has_finished {
                break;
            }
            next = self.under_way.pop_front().unwrap_or_default();
            if !is_overwritten {
                self.finish(&mut next)?;
            }
        }
        next.marks[0].record(stream)?;
        if let Some(timestamps) = &self.timestamps {
            // SAFETY: the commands are recording, and this is the frame's first reading.
            unsafe { timestamps.write(frame.commands()?, frame.number(), 0) };
        }
        self.under_way.push_back(Pending { number: frame.number(), slot: None, marks: next.marks });
        Ok(())
    }

    /// Marks the latest frame on the stream, unless that has all its marks.
    pub(super) fn mark(&mut self, stream: &Stream, mark: Mark) -> Result<()> {
        let Some(frame) = self.under_way.back_mut().filter(|frame| frame.slot.is_none()) else { return Ok(()) };
        match mark {
            Mark::HasSlot => frame.marks[1].record(stream),
            Mark::Computed => frame.marks[2].record(stream),
            Mark::HandedOver { slot } => frame.marks[3].record(stream).map(|()| frame.slot = Some(slot)),
        }
    }

    /// # Safety
    /// `commands` is the latest frame's, and is recording outside a render pass. Each stamp is written once, in order.
    pub(super) unsafe fn stamp(&self, commands: vk::CommandBuffer, stamp: Stamp) {
        if let Some((timestamps, frame)) = self.timestamps.as_ref().zip(self.under_way.back()) {
            // SAFETY: the caller's promise.
            unsafe { timestamps.write(commands, frame.number, stamp as u32) };
        }
    }

    fn finish(&mut self, frame: &mut Pending) -> Result<()> {
        let (Some(timestamps), Some(slot)) = (&self.timestamps, frame.slot) else { return Ok(()) };
        let Some([signalled, acquired, drawn]) = timestamps.read(frame.number)? else { return Ok(()) };
        let since = |mark: &Event, start: &Event| mark.elapsed_since(start).map(|elapsed| elapsed.as_secs_f64());
        let (mut spare, start) = match self.clock.take() {
            Some((before, time)) => since(&frame.marks[0], &before).map(|elapsed| (before, time + elapsed))?,
            None => (Event::new(), 0.0),
        };
        let mut stream = [start; 4];
        for (time, mark) in stream.iter_mut().zip(&frame.marks).skip(1) {
            *time += since(mark, &frame.marks[0])?;
        }
        std::mem::swap(&mut spare, &mut frame.marks[0]);
        self.clock = Some((spare, start));
        let before = self.finished.back().map_or(f64::MIN, |before| before.vulkan[3]);
        self.finished.push_back(Timing { slot, stream, vulkan: [before, signalled, acquired, drawn] });
        self.finished.drain(..self.finished.len().saturating_sub(KEPT));
        Ok(())
    }

    /// The latest frames, the oldest first.
    ///
    /// The two APIs have no clock in common. Vulkan cannot start before the stream has handed over, so its times are
    /// moved by the least that makes that so. Its wait counts from when the stream started on the frame.
    pub fn timings(&self) -> Vec<Timing> {
        let shift = self.finished.iter().map(|frame| frame.stream[3] - frame.vulkan[1]).fold(f64::MIN, f64::max);
        let align = |frame: &Timing| {
            let [free, signalled, acquired, drawn] = frame.vulkan.map(|time| time + shift);
            Timing { vulkan: [free.max(frame.stream[0]).min(signalled), signalled, acquired, drawn], ..*frame }
        };
        self.finished.iter().map(align).collect()
    }
}
