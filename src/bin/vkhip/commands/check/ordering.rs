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
/// Memory that grows by more bytes than this in each frame, all through a long run, is leaking.
const MOST_GROWTH: u64 = 64;

/// Whether the run is long enough for a leak to show.
pub fn watches_memory(request: &CheckRequest) -> bool {
    request.frames.is_some_and(|frames| frames > 16 * LAP)
}

pub fn check(context: &Context, request: &CheckRequest, memory: Memory, sync: SyncMode, flow: Flow) -> Result<Outcome> {
    let frames = request.frames.unwrap_or(2 * LAP);
    let slots = request.job.slots.unwrap_or(8);
    let desc = RingDesc::new(WORDS).memory(memory).sync(sync).flow(flow);
    // The memory in use after each lap of the last test, which is the long one.
    let mut in_use = Vec::new();
    let slowed =
        [3, 1].into_iter().flat_map(|slots| [Slow::Stream, Slow::Vulkan].map(|slow| (slots, slow, SLOW_FRAMES)));
    for (slots, slow, frames) in slowed.chain([(slots, Slow::Neither, frames)]) {
        let mut test = OrderingTest::new(context, desc.slots(slots), flow, slow, request.job.sabotage)?;
        in_use.clear();
        for first in (0..frames).step_by(LAP) {
            if let Some(fault) = test.lap(first, LAP.min(frames - first))? {
                return Ok(Outcome::judge(false, format!("{fault}, in a ring of {slots} with {} slow", slow.name())));
            }
            in_use.push(leaks::memory_in_use(context)?);
        }
    }
    let detail = format!("{} frames, every word right", frames + 4 * SLOW_FRAMES);
    if !watches_memory(request) || in_use.contains(&0) {
        return Ok(Outcome::pass(detail));
    }
    let growth = steady_growth(&in_use);
    let detail = format!("{detail}; memory grew steadily by {growth} bytes a frame, and the limit is {MOST_GROWTH}");
    Ok(Outcome::judge(growth <= MOST_GROWTH, detail))
}

/// Returns the least growth in any third of a run, in bytes a frame. A leak shows in every third, unlike a driver that fills its
/// pools or another program that allocates on the GPU.
fn steady_growth(after_each_lap: &[u64]) -> u64 {
    let laps = (after_each_lap.len() - 1) / 3;
    let growth = |third: usize| after_each_lap[(third + 1) * laps].saturating_sub(after_each_lap[third * laps]);
    growth(0).min(growth(1)).min(growth(2)) / (laps * LAP) as u64
}

struct OrderingTest {
    /// A ring's `Drop` waits only for its own turns. `Kept` waits for the whole queue, since a sabotage submits out of turn.
    ring: Kept<Ring<u32>>,
    stream: StreamSide,
    vulkan: VulkanSide,
    vulkan_turns: usize,
    to_vulkan: bool,
    sabotage: Option<Sabotage>,
}

impl OrderingTest {
    fn new(context: &Context, desc: RingDesc, flow: Flow, slow: Slow, sabotage: Option<Sabotage>) -> Result<Self> {
        let device = context.vulkan();
        let stream = Stream::new(context.hip())?;
        let to_vulkan = flow == Flow::ToVulkan;
        let mut ring = device.keep(Ring::new(context, &stream, &desc)?);
        // On a GPU that others are using, a side has to be slower still for the other to get ahead. The first lap warms up.
        empty_lap(&mut ring, to_vulkan)?;
        let delay = (3 * empty_lap(&mut ring, to_vulkan)?).clamp(least_delay(device), Duration::from_millis(200));
        let (stream, vulkan) = sides(context, &stream, Policy::EveryFrame, slow, delay)?;
        Ok(Self { ring, stream, vulkan, vulkan_turns: 0, to_vulkan, sabotage })
    }

    /// Passes `count` frames, starting at number `first`, and describes the first bad frame, if any.
    fn lap(&mut self, first: usize, count: usize) -> Result<Option<String>> {
        // When Vulkan is the writer, it first fills every slot, and then stays that far ahead.
        if !self.to_vulkan && first == 0 {
            (0..self.ring.slots()).try_for_each(|_| self.round(None))?;
        }
        (first..first + count).try_for_each(|frame| self.round(Some(frame)))?;
        self.ring.synchronize()?;
        if self.to_vulkan { self.vulkan.verdict(Some(first + count)) } else { self.stream.verdict(Some(first + count)) }
    }

    /// Takes the stream's turn with `frame`, if there is one, and then Vulkan's next turn.
    fn round(&mut self, frame: Option<usize>) -> Result<()> {
        let (ring, index) = (&self.ring, self.vulkan_turns % self.ring.slots());
        let slot = ring.vulkan_buffers().nth(index).unwrap_or_default();
        let writes = (!self.to_vulkan).then_some(self.vulkan_turns);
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
            // Delay before the turn as well, since that is when staged memory is read.
            self.stream.delay_if_slow()?;
            let turn = streams_turn.insert(self.ring.stream_turn()?);
            self.stream.work(turn.slice(), false, !self.to_vulkan, self.to_vulkan.then_some(frame))?;
        }
        let skips_wait = self.sabotage == Some(Sabotage::NoWait);
        // SAFETY: the work has just been recorded.
        unsafe {
            if skips_wait {
                self.vulkan.submit_out_of_turn(work)?;
            }
            streams_turn.map(|turn| turn.hand_over()).transpose()?;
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
        // SAFETY: no commands are submitted.
        unsafe { ring.vulkan_turn()?.submit(&[], &[], &[]) }?;
        if !stream_starts {
            ring.stream_turn()?.hand_over()?;
        }
    }
    ring.synchronize()?;
    Ok(start.elapsed())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_leak_in_each_frame_is_found_and_one_large_allocation_is_not() {
        let run = |in_use: fn(u64) -> u64| steady_growth(&Vec::from_iter((0..17).map(in_use)));
        assert_eq!(run(|lap| (1 << 30) + 100 * lap * LAP as u64), 100);
        assert_eq!(run(|lap| if lap < 7 { 1 << 30 } else { 1 << 31 }), 0);
    }
}
