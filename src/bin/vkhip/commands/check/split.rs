//! Stamped frames through a ring whose halves are on two threads: every frame, the newest frame, and round trips.
//!
//! No frame may be torn or go back in number, and the last must arrive. Each side is made slow in turn, as in `ordering`.

use vkhip::hip::Stream;
use vkhip::{Context, ErrorKind, Flow, Memory, Policy, Result, Ring, RingDesc, SyncMode};

use super::outcome::Outcome;
use super::request::CheckRequest;
use super::sides::{LAP, Slow, WORDS, least_delay, sides};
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

struct SplitTest {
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
            let run = SplitTest { desc, flow, policy, frames, slow, sabotage: request.job.sabotage };
            if let Some(fault) = run.fault(context)? {
                return Ok(Outcome::judge(false, format!("{fault}, with {} slow", slow.name())));
            }
            total += frames;
        }
    }
    Ok(Outcome::pass(format!("{total} frames, none torn or out of order")))
}

impl SplitTest {
    /// Runs the test, and describes the first bad frame, if any.
    fn fault(&self, context: &Context) -> Result<Option<String>> {
        let (device, stream) = (context.vulkan(), Stream::new(context.hip())?);
        let (mut stream_half, vulkan_half) = Ring::new(context, &stream, &self.desc)?.split();
        // `Kept` waits for the whole queue before the half is dropped, since a sabotage submits out of turn.
        let mut vulkan_half = device.keep(vulkan_half);
        let (mut stream_side, mut vulkan_side) = sides(context, &stream, self.policy, self.slow, least_delay(device))?;
        let flow = self.flow;
        let frames = self.frames;
        let skips_release = self.sabotage == Some(Sabotage::NoRelease);

        let on_the_streams_thread = move || -> Result<_> {
            let mut turn = |reads, writes| {
                let turn = stream_half.turn()?;
                stream_side.work(turn.slice(), turn.is_repeat(), reads, writes)?;
                turn.hand_over()?;
                stream_side.judge_if_full()
            };
            match flow {
                Flow::ToStream => until_disconnected(|| turn(true, None))?,
                // In a round trip, the stream answers Vulkan's stamps with its own.
                _ => (0..frames).try_for_each(|frame| turn(flow == Flow::RoundTrip, Some(frame)))?,
            }
            stream_side.verdict((flow != Flow::ToVulkan).then_some(frames))
        };
        let mut on_vulkans_thread = move || {
            // A round trip keeps as many rounds under way as there are slots.
            let ahead = vulkan_half.slots() - 1;
            let mut turn = |writes: Option<usize>| {
                let returns = flow == Flow::RoundTrip && writes.is_none();
                let turn = if returns { vulkan_half.return_turn() } else { vulkan_half.turn() }?;
                // SAFETY: the half is kept, and the work is submitted with its own turn.
                unsafe {
                    let bracket: [&dyn Fn(_); 2] = [&|work| turn.acquire(work), &|work| turn.release(work)];
                    let work = vulkan_side.record(turn.buffer(), bracket, turn.is_repeat(), writes)?;
                    vulkan_side.submit(turn, work, skips_release)
                }
            };
            match flow {
                Flow::ToVulkan => until_disconnected(|| turn(None))?,
                Flow::ToStream => (0..frames).try_for_each(|frame| turn(Some(frame)))?,
                _ => {
                    for frame in 0..frames + ahead {
                        if frame < frames {
                            turn(Some(frame))?;
                        }
                        if frame >= ahead {
                            turn(None)?;
                        }
                    }
                }
            }
            vulkan_half.synchronize()?;
            vulkan_side.verdict((flow != Flow::ToStream).then_some(frames))
        };
        std::thread::scope(|scope| {
            let streams = scope.spawn(on_the_streams_thread);
            let vulkans: Result<_> = on_vulkans_thread();
            // Dropping the closure drops Vulkan's half, which tells the stream's half that no more frames will come.
            drop(on_vulkans_thread);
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
