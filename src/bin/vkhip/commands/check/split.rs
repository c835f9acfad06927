//! Stamped frames through a ring whose halves are on two threads: every frame, the newest frame, and round trips.
//!
//! No frame may be torn or go back in number, and the last must arrive. Each side is made slow in turn, as in `ordering`.

use std::time::Duration;

use vkhip::hip::Stream;
use vkhip::{Context, ErrorKind, Flow, Memory, Policy, Result, Ring, RingDesc, SyncMode};

use super::outcome::Outcome;
use super::relay::{LAP, Slow, Stamps, WORDS};
use super::request::CheckRequest;
use super::sides::{Log, StreamSide, VulkanSide};
use crate::engine::Sabotage;

const SLOW_FRAMES: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    Threads,
    Newest,
    RoundTrip,
}

impl Pattern {
    pub const ALL: [Pattern; 3] = [Pattern::Threads, Pattern::Newest, Pattern::RoundTrip];

    pub fn name(self) -> &'static str {
        match self {
            Pattern::Threads => "two threads",
            Pattern::Newest => "newest frame",
            Pattern::RoundTrip => "round trip",
        }
    }
}

struct Passage {
    desc: RingDesc,
    flow: Flow,
    policy: Policy,
    frames: usize,
    slow: Slow,
    sabotage: Option<Sabotage>,
}

pub fn check(
    context: &Context,
    request: &CheckRequest,
    memory: Memory,
    sync: SyncMode,
    pattern: Pattern,
) -> Result<Outcome> {
    let flows: &[_] =
        if pattern == Pattern::RoundTrip { &[Flow::RoundTrip] } else { &[Flow::ToStream, Flow::ToVulkan] };
    let policy = if pattern == Pattern::Newest { Policy::NewestFrame } else { Policy::EveryFrame };
    // The frames that were asked for are shared between the directions.
    let fast_frames = request.frames.unwrap_or(LAP / 2).div_ceil(flows.len());
    let fast_slots = request.job.slots.unwrap_or(8).max(if pattern == Pattern::Newest { 3 } else { 1 });
    let mut total = 0;
    for (slow, frames, slots) in
        [(Slow::Vulkan, SLOW_FRAMES, 3), (Slow::Stream, SLOW_FRAMES, 3), (Slow::Neither, fast_frames, fast_slots)]
    {
        for &flow in flows {
            let desc = RingDesc::new(WORDS).memory(memory).sync(sync).flow(flow).policy(policy).slots(slots);
            let run = Passage { desc, flow, policy, frames, slow, sabotage: request.job.sabotage };
            if let Some(fault) = run.fault(context)? {
                return Ok(Outcome::judge(false, format!("{fault}, with {} slow", slow.name())));
            }
            total += frames;
        }
    }
    Ok(Outcome::pass(format!("{total} frames, none torn or out of order")))
}

impl Passage {
    /// What was wrong with the first frame that was.
    fn fault(&self, context: &Context) -> Result<Option<String>> {
        let (device, stream) = (context.vulkan(), Stream::new(context.hip())?);
        let (stream_half, vulkan_half) = Ring::new(context, &stream, &self.desc)?.split();
        let delay = Duration::from_millis(if device.info().is_software() { 12 } else { 3 });
        let delay_of = |side| (self.slow == side).then_some(delay);
        // In a round trip, the stream answers Vulkan's stamps with its own.
        let (by_stream, by_vulkan) = (Stamps::new(), Stamps::new());
        let log = |reader, stamps| Log::new(reader, stamps, self.policy);
        let mut stream_side =
            StreamSide::new(stream_half, delay_of(Slow::Stream), by_stream, log("the stream", by_vulkan))?;
        let skips_release = self.sabotage == Some(Sabotage::NoRelease);
        let vulkan_log = log("Vulkan", by_stream);
        let mut vulkan_side =
            VulkanSide::new(device, vulkan_half, delay_of(Slow::Vulkan), by_vulkan, vulkan_log, skips_release)?;

        let (flow, frames) = (self.flow, self.frames);
        std::thread::scope(|scope| {
            let streams = scope.spawn(move || {
                match flow {
                    Flow::ToVulkan => (0..frames).try_for_each(|frame| stream_side.turn(false, Some(frame)))?,
                    Flow::ToStream => until_disconnected(|| stream_side.turn(true, None))?,
                    _ => (0..frames).try_for_each(|frame| stream_side.turn(true, Some(frame)))?,
                }
                stream_side.finish((flow != Flow::ToVulkan).then_some(frames))
            });
            let vulkans = (move || {
                match flow {
                    Flow::ToVulkan => until_disconnected(|| vulkan_side.read())?,
                    Flow::ToStream => (0..frames).try_for_each(|frame| vulkan_side.write(frame))?,
                    _ => vulkan_side.round_trips(frames)?,
                }
                vulkan_side.finish((flow != Flow::ToStream).then_some(frames))
            })();
            match (streams.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), vulkans) {
                // A side that fails disconnects the other, whose own complaint is then of no interest.
                (Err(error), Err(other)) if error.kind() == ErrorKind::Disconnected => Err(other),
                (streams, vulkans) => Ok(streams?.or(vulkans?)),
            }
        })
    }
}

fn until_disconnected(mut turn: impl FnMut() -> Result<()>) -> Result<()> {
    loop {
        match turn() {
            Err(error) if error.kind() == ErrorKind::Disconnected => return Ok(()),
            result => result?,
        }
    }
}
