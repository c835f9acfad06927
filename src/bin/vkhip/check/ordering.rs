//! Stamped frames in one direction. One side fills each slot with the frame's number, and the other copies it to a log.
//!
//! Both run ahead of the host, as they would in a real program, and every word of the log is checked afterwards. A race
//! that is nearly always won shows only when its winner is made slow, so each side is slowed in turn.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use ash::vk;
use vkhip::hip::{self, Stream};
use vkhip::vulkan::Semaphore;
use vkhip::{Context, Flow, Memory, Ring, RingDesc, SemaphoreKind, SyncMode};

use super::{Outcome, leaks};
use crate::draw::{Buffer, Gpu, Owned, barrier};
use crate::options::{MAX_SLOTS, Options};
use crate::sabotage::Sabotage;
use crate::{Result, child};

const WORDS: usize = 256;
const BYTES: u64 = 4 * WORDS as u64;
/// The logs hold this many frames, and are checked whenever they are full.
const LAP: usize = 1024;
const SLOW_FRAMES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Slow {
    Neither,
    Stream,
    Vulkan,
}

pub fn check(
    context: &Context,
    gpu: &Gpu,
    options: &Options,
    memory: Memory,
    sync: SyncMode,
    flow: Flow,
) -> Result<Outcome> {
    let (frames, slots) = (options.frames.unwrap_or(2 * LAP), options.slots.unwrap_or(8));
    let desc = RingDesc::new(WORDS).memory(memory).sync(sync).flow(flow);
    let mut grown = 0;
    let slowed =
        [3, 1].into_iter().flat_map(|slots| [Slow::Stream, Slow::Vulkan].map(|slow| (slots, slow, SLOW_FRAMES)));
    for (slots, slow, frames) in slowed.chain([(slots, Slow::Neither, frames)]) {
        let mut relay = Relay::new(context, gpu, desc.slots(slots), flow, slow, options.sabotage)?;
        let mut settled = None;
        for first in (0..frames).step_by(LAP) {
            if let Some(fault) = relay.lap(first, LAP.min(frames - first))? {
                let slow = ["neither side", "the stream", "Vulkan"][slow as usize];
                return Ok(Outcome::judge(false, format!("{fault}, in a ring of {slots} with {slow} slow")));
            }
            let now = leaks::memory_in_use(context)?;
            grown = now.saturating_sub(*settled.get_or_insert(now));
            child::answer("");
        }
    }
    let mut detail = format!("{} frames, every word right", frames + 4 * SLOW_FRAMES);
    let is_long = frames > 16 * LAP;
    if is_long {
        detail += &format!("; memory grew by {:.1} MiB", grown as f64 / f64::from(1 << 20));
    }
    Ok(Outcome::judge(!is_long || grown < 64 << 20, detail))
}

struct Relay {
    /// First: if the stream has failed, dropping it frees Vulkan's queue, which the others wait for.
    ring: Ring<u32>,
    _pool: Owned<vk::CommandPool>,
    stream: Stream,
    gpu: Gpu,
    /// For each slot, what comes before and after Vulkan's work; then that work for each frame of a lap.
    commands: Vec<vk::CommandBuffer>,
    slots: Vec<vk::Buffer>,
    stream_log: hip::Buffer<u32>,
    vulkan_log: Buffer,
    /// A slow Vulkan waits for this, which a thread signals late.
    brake: Semaphore,
    flow: Flow,
    slow: Slow,
    delay: Duration,
    sabotage: Option<Sabotage>,
    /// How many turns Vulkan has had.
    turns: usize,
}

impl Relay {
    fn new(
        context: &Context,
        gpu: &Gpu,
        desc: RingDesc,
        flow: Flow,
        slow: Slow,
        sabotage: Option<Sabotage>,
    ) -> Result<Self> {
        let stream = Stream::new(context.hip())?;
        let (pool, commands) = gpu.commands(3 * MAX_SLOTS + LAP)?;
        let mut ring = Ring::new(context, &stream, &desc)?;
        let slots: Vec<_> = ring.vulkan_buffers().collect();
        // Two empty laps. They record the commands that depend on the slot alone, and the second is timed.
        let mut start = Instant::now();
        for (turn_number, pair) in commands[..2 * slots.len()].chunks(2).cycle().take(2 * slots.len()).enumerate() {
            if turn_number == slots.len() {
                start = ring.synchronize().map(|()| Instant::now())?;
            }
            (flow == Flow::ToVulkan).then(|| ring.stream_turn()?.hand_over()).transpose()?;
            let turn = ring.vulkan_turn()?;
            // SAFETY: the command buffers have never been submitted, and this submit is empty.
            unsafe {
                gpu.record(pair[0], || turn.acquire(pair[0]))?;
                gpu.record(pair[1], || turn.release(pair[1]))?;
                turn.submit(&[], &[], &[])?;
            }
            (flow == Flow::ToStream).then(|| ring.stream_turn()?.hand_over()).transpose()?;
        }
        ring.synchronize()?;
        // On a GPU that others are using, a side has to be slower still for the other to get ahead of it. A
        // software device shares its cores, where any thread may be set aside for some milliseconds.
        let least = Duration::from_millis(if context.vulkan().info().is_software() { 12 } else { 3 });
        let delay = (3 * start.elapsed()).clamp(least, Duration::from_millis(200));
        let (stream_log, vulkan_log) =
            (hip::Buffer::new(context.hip(), LAP * WORDS)?, Buffer::readable(gpu, LAP as u64 * BYTES)?);
        let (gpu, brake) = (gpu.clone(), Semaphore::new(context.vulkan(), SemaphoreKind::Timeline)?);
        Ok(Self {
            _pool: pool,
            ring,
            stream,
            gpu,
            commands,
            slots,
            stream_log,
            vulkan_log,
            brake,
            flow,
            slow,
            delay,
            sabotage,
            turns: 0,
        })
    }

    /// Passes `count` frames, and says what was wrong with the first that was.
    fn lap(&mut self, first: usize, count: usize) -> Result<Option<String>> {
        let ((late, values), delay) = (mpsc::channel(), self.delay);
        let Self {
            ring, stream, gpu, commands, slots, stream_log, vulkan_log, brake, flow, slow, sabotage, turns, ..
        } = self;
        let (brake, device, to_vulkan) = (&*brake, gpu.device(), *flow == Flow::ToVulkan);

        // Records Vulkan's work for its next turn.
        let mut record = || {
            let (frame, slot) = (*turns, *turns % slots.len());
            let work = commands[2 * slots.len() + frame % (LAP + slots.len())];
            let region = vk::BufferCopy { src_offset: 0, dst_offset: (frame % LAP) as u64 * BYTES, size: BYTES };
            // SAFETY: this command buffer's last lap has been waited for, and both commands stay within their buffers.
            unsafe {
                gpu.record(work, || {
                    match to_vulkan {
                        true => gpu.raw().cmd_copy_buffer(work, slots[slot], *vulkan_log.raw, &[region]),
                        false => gpu.raw().cmd_fill_buffer(work, slots[slot], 0, BYTES, stamp(frame)),
                    }
                    barrier(gpu, work);
                })?;
            }
            *turns += 1;
            let wait = (*slow == Slow::Vulkan).then(|| brake.at(*turns as u64));
            vkhip::Result::<_>::Ok(([commands[2 * slot], work, commands[2 * slot + 1]], wait))
        };
        let stream_turn = |ring: &mut Ring<u32>, frame: usize, before_the_signal: &dyn Fn() -> vkhip::Result<()>| {
            // Before the turn as well, since that is when staged memory is read.
            let dawdle =
                || if *slow == Slow::Stream { stream.host_fn(move || std::thread::sleep(delay)) } else { Ok(()) };
            dawdle()?;
            let turn = ring.stream_turn()?;
            dawdle()?;
            match to_vulkan {
                true => stream.fill(turn.slice(), stamp(frame))?,
                false => stream.copy(stream_log.slice(frame % LAP * WORDS..)?.slice(..WORDS)?, turn.slice())?,
            }
            before_the_signal()?;
            turn.hand_over()
        };
        // Where Vulkan writes, it starts with every slot, and stays that far ahead.
        let head_start = if to_vulkan || first > 0 { 0 } else { slots.len() };
        let mut queue_all = || {
            for frame in std::iter::repeat_n(None, head_start).chain((first..first + count).map(Some)) {
                let (work, wait) = record()?;
                // The delay counts from the submit itself.
                let braked = || wait.inspect(|wait| _ = late.send(Some(wait.value)));
                // SAFETY: the work was recorded for this turn, and the pool waits for it before anything is freed. Out of
                // turn it races with the stream, and copies words that are only compared.
                unsafe {
                    let out_of_turn = |kind| {
                        if *sabotage == Some(kind) { device.submit(&work, braked().as_slice(), &[]) } else { Ok(()) }
                    };
                    match frame {
                        Some(frame) => stream_turn(ring, frame, &|| out_of_turn(Sabotage::NoWait))?,
                        None => out_of_turn(Sabotage::NoWait)?,
                    }
                    match sabotage {
                        Some(Sabotage::NoWait | Sabotage::NoRelease) => ring.vulkan_turn()?.submit(&[], &[], &[])?,
                        _ => ring.vulkan_turn()?.submit(&work, braked().as_slice(), &[])?,
                    }
                    out_of_turn(Sabotage::NoRelease)?;
                }
            }
            vkhip::Result::<_>::Ok(())
        };
        std::thread::scope(|scope| {
            scope.spawn(move || {
                for value in values.into_iter().map_while(|value| value) {
                    std::thread::sleep(delay);
                    // SAFETY: only this thread signals the brake, in rising order. A failure shows as a timeout.
                    let _ = unsafe { brake.signal(value) };
                }
            });
            let queued = queue_all();
            let _ = late.send(None);
            queued
        })?;
        ring.synchronize()?;
        device.wait_idle()?;

        let log =
            if to_vulkan { bytemuck::pod_collect_to_vec(vulkan_log.bytes()) } else { stream.download(&*stream_log)? };
        let words = log.iter().take(count * WORDS).enumerate().map(|(index, &word)| (first + index / WORDS, word));
        Ok(words.into_iter().find(|&(frame, word)| word != stamp(frame)).map(|(frame, word)| {
            let reader = if to_vulkan { "Vulkan" } else { "the stream" };
            match word.wrapping_sub(stamp(frame)) {
                ahead @ 1..1024 => format!(
                    "{reader} read frame {} in place of {frame}: the slot was reused too soon",
                    frame + ahead as usize
                ),
                _ => format!("{reader} read frame {frame} before it had been written"),
            }
        }))
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        // The ring knows nothing of what was submitted out of turn.
        if self.sabotage.is_some() {
            self.gpu.may_free();
        }
    }
}

/// Far from zero, and from what fresh memory may hold.
fn stamp(frame: usize) -> u32 {
    (frame as u32).wrapping_add(0x5a00_0000)
}
