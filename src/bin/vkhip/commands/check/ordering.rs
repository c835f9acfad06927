//! Stamped frames in one direction. One side fills each slot with the frame's number, and the other copies it to a log.
//!
//! Both run ahead of the host, as they would in a real program, and every word of the log is checked afterwards. A race
//! that is nearly always won shows only when its winner is made slow, so each side is slowed in turn.

use std::time::{Duration, Instant};

use vkhip::hip::Stream;
use vkhip::vulkan::Kept;
use vkhip::{Context, Flow, Memory, Policy, Result, Ring, RingDesc, SyncMode};

use super::leaks;
use super::outcome::Outcome;
use super::request::CheckRequest;
use super::sides::{LAP, Slow, StreamSide, VulkanSide, WORDS, least_delay, sides};
use crate::engine::Sabotage;

const SLOW_FRAMES: usize = 6;

pub fn check(context: &Context, request: &CheckRequest, memory: Memory, sync: SyncMode, flow: Flow) -> Result<Outcome> {
    let (frames, slots) = (request.frames.unwrap_or(2 * LAP), request.job.slots.unwrap_or(8));
    let desc = RingDesc::new(WORDS).memory(memory).sync(sync).flow(flow);
    let mut grown = 0;
    let slowed =
        [3, 1].into_iter().flat_map(|slots| [Slow::Stream, Slow::Vulkan].map(|slow| (slots, slow, SLOW_FRAMES)));
    for (slots, slow, frames) in slowed.chain([(slots, Slow::Neither, frames)]) {
        let mut test = OrderingTest::new(context, desc.slots(slots), flow, slow, request.job.sabotage)?;
        let mut settled = None;
        for first in (0..frames).step_by(LAP) {
            if let Some(fault) = test.lap(first, LAP.min(frames - first))? {
                return Ok(Outcome::judge(false, format!("{fault}, in a ring of {slots} with {} slow", slow.name())));
            }
            let now = leaks::memory_in_use(context)?;
            grown = now.saturating_sub(*settled.get_or_insert(now));
        }
    }
    let mut detail = format!("{} frames, every word right", frames + 4 * SLOW_FRAMES);
    let is_long = frames > 16 * LAP && leaks::memory_in_use(context)? > 0;
    if is_long {
        detail += &format!("; memory grew by {:.1} MiB", grown as f64 / f64::from(1 << 20));
    }
    Ok(Outcome::judge(!is_long || grown < 64 << 20, detail))
}

struct OrderingTest {
    /// A ring waits for its own turns. It is `Kept` because a sabotage submits out of turn.
    ring: Kept<Ring<u32>>,
    stream: StreamSide,
    vulkan: VulkanSide,
    vulkan_turns: usize,
    to_vulkan: bool,
    sabotage: Option<Sabotage>,
}

impl OrderingTest {
    fn new(context: &Context, desc: RingDesc, flow: Flow, slow: Slow, sabotage: Option<Sabotage>) -> Result<Self> {
        let (device, stream, to_vulkan) = (context.vulkan(), Stream::new(context.hip())?, flow == Flow::ToVulkan);
        let mut ring = device.keep(Ring::new(context, &stream, &desc)?);
        // On a GPU that others are using, a side has to be slower still for the other to get ahead. The first lap warms up.
        empty_lap(&mut ring, to_vulkan)?;
        let delay = (3 * empty_lap(&mut ring, to_vulkan)?).clamp(least_delay(device), Duration::from_millis(200));
        let (stream, vulkan) = sides(context, &stream, Policy::EveryFrame, slow, delay)?;
        Ok(Self { ring, stream, vulkan, vulkan_turns: 0, to_vulkan, sabotage })
    }

    /// Passes `count` frames from number `first`, and says what was wrong with the first that was.
    fn lap(&mut self, first: usize, count: usize) -> Result<Option<String>> {
        // Where Vulkan writes, it starts with every slot, and stays that far ahead.
        if !self.to_vulkan && first == 0 {
            (0..self.ring.slots()).try_for_each(|_| self.round(None))?;
        }
        (first..first + count).try_for_each(|frame| self.round(Some(frame)))?;
        self.ring.synchronize()?;
        if self.to_vulkan { self.vulkan.verdict(Some(first + count)) } else { self.stream.verdict(Some(first + count)) }
    }

    /// The stream's turn with `frame`, if there is one, and then Vulkan's next turn.
    fn round(&mut self, frame: Option<usize>) -> Result<()> {
        let (ring, index) = (&self.ring, self.vulkan_turns % self.ring.slots());
        let (slot, writes) =
            (ring.vulkan_buffers().nth(index).unwrap_or_default(), (!self.to_vulkan).then_some(self.vulkan_turns));
        self.vulkan_turns += 1;
        // SAFETY: the ring is kept, and the work is for Vulkan's next turn, which is with that slot.
        let work = unsafe {
            self.vulkan.record(
                slot,
                [&|work| ring.acquire(index, work), &|work| ring.release(index, work)],
                false,
                writes,
            )
        }?;

        let mut streams_turn = None;
        if let Some(frame) = frame {
            // Before the turn as well, since that is when staged memory is read.
            self.stream.dawdle()?;
            let turn = streams_turn.insert(self.ring.stream_turn()?);
            self.stream.work(turn.slice(), false, !self.to_vulkan, self.to_vulkan.then_some(frame))?;
        }
        let skips_wait = self.sabotage == Some(Sabotage::NoWait);
        // SAFETY: the work has just been recorded.
        unsafe {
            if skips_wait {
                self.vulkan.submit_out_of_turn(work)?;
            }
            streams_turn.map_or(Ok(()), |turn| turn.hand_over())?;
            let turn = self.ring.vulkan_turn()?;
            if skips_wait {
                return turn.submit(&[], &[], &[]);
            }
            self.vulkan.submit(turn, work, self.sabotage == Some(Sabotage::NoRelease))
        }
    }
}

/// How long it takes to pass every slot round with no work.
fn empty_lap(ring: &mut Ring<u32>, stream_starts: bool) -> Result<Duration> {
    let start = Instant::now();
    for _ in 0..ring.slots() {
        if stream_starts {
            ring.stream_turn()?.hand_over()?;
        }
        // SAFETY: it submits no commands.
        unsafe { ring.vulkan_turn()?.submit(&[], &[], &[]) }?;
        if !stream_starts {
            ring.stream_turn()?.hand_over()?;
        }
    }
    ring.synchronize().map(|()| start.elapsed())
}
