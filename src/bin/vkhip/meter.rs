//! When each side waited and worked, from the stream's events and Vulkan's timestamps. It never waits for either.

use std::collections::VecDeque;

use vkhip::Result;
use vkhip::hip::{Event, Stream};

use crate::draw::Renderer;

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

#[derive(Default)]
pub struct Meter {
    under_way: VecDeque<Frame>,
    /// The latest finished frame's first mark, and its time.
    clock: Option<(Event, f64)>,
    /// Here `vulkan` is still on Vulkan's own clock.
    finished: VecDeque<Timing>,
}

#[derive(Default)]
struct Frame {
    number: u64,
    slot: usize,
    marks: [Event; 4],
    marked: usize,
    timestamps: Option<[f64; 3]>,
}

impl Meter {
    /// Reads what has finished, before the renderer reuses its queries, and starts on the next frame.
    pub fn begin_frame(&mut self, renderer: &Renderer) -> Result<()> {
        renderer.wait_for_room()?;
        for frame in self.under_way.iter_mut().filter(|frame| frame.timestamps.is_none()) {
            frame.timestamps = renderer.times_of(frame.number)?;
        }
        let mut next = Frame::default();
        while let Some(oldest) = self.under_way.front() {
            let overdue = self.under_way.len() > 2 * renderer.frames_in_flight();
            if !overdue && (oldest.timestamps.is_none() || !oldest.marks[3].query()?) {
                break;
            }
            next = self.under_way.pop_front().unwrap_or_default();
            self.finish(&mut next)?;
        }
        self.under_way.push_back(Frame { number: renderer.next_frame(), marks: next.marks, ..Default::default() });
        Ok(())
    }

    /// Puts the frame's next mark on the stream.
    pub fn mark(&mut self, stream: &Stream, slot: Option<usize>) -> Result<()> {
        let Some(frame) = self.under_way.back_mut().filter(|frame| frame.marked < 4) else { return Ok(()) };
        (frame.slot, frame.marked) = (slot.unwrap_or(frame.slot), frame.marked + 1);
        frame.marks[frame.marked - 1].record(stream)
    }

    fn finish(&mut self, frame: &mut Frame) -> Result<()> {
        let Some([signalled, acquired, drawn]) = frame.timestamps.filter(|_| frame.marked == 4) else { return Ok(()) };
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
        self.finished.push_back(Timing { slot: frame.slot, stream, vulkan: [before, signalled, acquired, drawn] });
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
