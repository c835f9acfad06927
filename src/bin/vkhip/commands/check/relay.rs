//! A ring through which one side passes stamped frames, and the other logs what it finds.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use vkhip::ash::vk;
use vkhip::hip::{self, Stream};
use vkhip::vulkan::{self, Commands, Device, Kept};
use vkhip::{Context, Flow, Result, Ring, RingDesc};

use super::brake::Brake;
use crate::engine::Sabotage;

pub const WORDS: usize = 256;
pub const BYTES: u64 = 4 * WORDS as u64;
/// The logs hold this many frames, and are checked whenever they are full.
pub const LAP: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Slow {
    Neither,
    Stream,
    Vulkan,
}

impl Slow {
    pub fn name(self) -> &'static str {
        match self {
            Slow::Neither => "neither side",
            Slow::Stream => "the stream",
            Slow::Vulkan => "Vulkan",
        }
    }
}

pub struct Relay {
    /// A ring waits for its own turns. It is `Kept` because a sabotage submits out of turn.
    ring: Kept<Ring<u32>>,
    slots: Vec<vk::Buffer>,
    stream: Stream,
    stream_log: hip::Buffer<u32>,
    vulkan: VulkanWork,
    to_vulkan: bool,
    stamps: Stamps,
    /// How long a slow stream dawdles.
    dawdle: Option<Duration>,
    sabotage: Option<Sabotage>,
}

struct VulkanWork {
    device: Device,
    /// Enough for a lap, and for the head start that Vulkan has when it writes.
    commands: Commands,
    log: Kept<vulkan::Buffer>,
    brake: Option<Brake>,
    turns: usize,
}

/// What each frame is filled with. Fresh memory often holds an earlier relay's log, so each relay has stamps of its own.
#[derive(Clone, Copy)]
pub struct Stamps(u32);

impl Stamps {
    pub fn new() -> Self {
        // Far from zero, whatever the frame.
        Self(0x4000_0000 | RandomState::new().hash_one(()) as u32 >> 2)
    }

    pub fn of(self, frame: usize) -> u32 {
        self.0.wrapping_add(frame as u32)
    }

    pub fn frame_of(self, stamp: u32) -> usize {
        stamp.wrapping_sub(self.0) as usize
    }
}

impl Relay {
    pub fn new(context: &Context, desc: RingDesc, flow: Flow, slow: Slow, sabotage: Option<Sabotage>) -> Result<Self> {
        let (device, stream, to_vulkan) = (context.vulkan(), Stream::new(context.hip())?, flow == Flow::ToVulkan);
        let mut ring = device.keep(Ring::new(context, &stream, &desc)?);
        let slots: Vec<_> = ring.vulkan_buffers().collect();

        // On a GPU that others are using, a side has to be slower still for the other to get ahead of it. A software device
        // shares its cores, where any thread may be set aside for some milliseconds. The first lap warms up.
        empty_lap(&mut ring, to_vulkan)?;
        let least = Duration::from_millis(if device.info().is_software() { 12 } else { 3 });
        let delay = (3 * empty_lap(&mut ring, to_vulkan)?).clamp(least, Duration::from_millis(200));

        let vulkan = VulkanWork {
            device: device.clone(),
            commands: Commands::new(device, LAP + slots.len())?,
            log: device.keep(vulkan::Buffer::mapped(device, LAP as u64 * BYTES)?),
            brake: (slow == Slow::Vulkan).then(|| Brake::new(device, delay)).transpose()?,
            turns: 0,
        };
        let (stream_log, dawdle) =
            (hip::Buffer::new(context.hip(), LAP * WORDS)?, (slow == Slow::Stream).then_some(delay));
        Ok(Self { ring, slots, stream, stream_log, vulkan, to_vulkan, stamps: Stamps::new(), dawdle, sabotage })
    }

    /// Passes `count` frames from number `first`, and says what was wrong with the first that was.
    pub fn lap(&mut self, first: usize, count: usize) -> Result<Option<String>> {
        // Where Vulkan writes, it starts with every slot, and stays that far ahead.
        if !self.to_vulkan && first == 0 {
            (0..self.slots.len()).try_for_each(|_| self.round(None))?;
        }
        (first..first + count).try_for_each(|frame| self.round(Some(frame)))?;
        self.ring.synchronize()?;
        self.vulkan.device.wait_idle()?;
        self.first_fault(first, count)
    }

    /// The stream's turn with `frame`, if there is one, and then Vulkan's next turn.
    fn round(&mut self, frame: Option<usize>) -> Result<()> {
        let work = self.record()?;
        let dawdle = || self.dawdle.map_or(Ok(()), |delay| self.stream.host_fn(move || std::thread::sleep(delay)));
        let mut streams_turn = None;
        if let Some(frame) = frame {
            // Before the turn as well, since that is when staged memory is read.
            dawdle()?;
            let turn = streams_turn.insert(self.ring.stream_turn()?);
            dawdle()?;
            match self.to_vulkan {
                true => self.stream.fill(turn.slice(), self.stamps.of(frame))?,
                false => {
                    self.stream.copy(self.stream_log.slice(frame % LAP * WORDS..)?.slice(..WORDS)?, turn.slice())?
                }
            }
        }

        // SAFETY: the work was recorded for Vulkan's next turn, and all that it uses waits for the queue. Out of turn it
        // races with the stream, and copies words that are only compared.
        unsafe {
            if self.sabotage == Some(Sabotage::NoWait) {
                self.vulkan.submit_out_of_turn(work)?;
            }
            streams_turn.map_or(Ok(()), |turn| turn.hand_over())?;
            let turn = self.ring.vulkan_turn()?;
            match self.sabotage {
                Some(Sabotage::NoWait) => turn.submit(&[], &[], &[]),
                Some(Sabotage::NoRelease) => {
                    turn.submit(&[], &[], &[]).and_then(|()| self.vulkan.submit_out_of_turn(work))
                }
                _ => turn.submit(&[work], self.vulkan.brake.as_mut().map(Brake::apply).as_slice(), &[]),
            }
        }
    }

    /// Records Vulkan's work for its next turn: copying the slot to the log, or stamping it.
    fn record(&mut self) -> Result<vk::CommandBuffer> {
        let VulkanWork { device, commands, log, turns, .. } = &mut self.vulkan;
        let (frame, slot, work) = (*turns, *turns % self.slots.len(), commands[*turns % commands.len()]);
        let entry = vk::BufferCopy { src_offset: 0, dst_offset: (frame % LAP) as u64 * BYTES, size: BYTES };
        *turns += 1;
        // SAFETY: this command buffer's last lap has been waited for, and both commands stay within their buffers.
        unsafe {
            device.record(work, |work| {
                self.ring.acquire(slot, work);
                match self.to_vulkan {
                    true => device.raw().cmd_copy_buffer(work, self.slots[slot], log.raw(), &[entry]),
                    false => device.raw().cmd_fill_buffer(work, self.slots[slot], 0, BYTES, self.stamps.of(frame)),
                }
                device.barrier(work);
                self.ring.release(slot, work);
            })?;
        }
        Ok(work)
    }

    /// Both sides are idle.
    fn first_fault(&self, first: usize, count: usize) -> Result<Option<String>> {
        let (reader, log): (_, Vec<u32>) = match self.to_vulkan {
            // SAFETY: the queue is idle, and a barrier followed each copy.
            true => ("Vulkan", bytemuck::pod_collect_to_vec(unsafe { self.vulkan.log.contents() })),
            false => ("the stream", self.stream.download(&self.stream_log)?),
        };
        let mut words = log.iter().take(count * WORDS).enumerate().map(|(index, &word)| (first + index / WORDS, word));
        let Some((frame, word)) = words.find(|&(frame, word)| word != self.stamps.of(frame)) else { return Ok(None) };
        Ok(Some(match word.wrapping_sub(self.stamps.of(frame)) as usize {
            ahead @ 1..LAP => {
                format!("{reader} read frame {} in place of {frame}: the slot was reused too soon", frame + ahead)
            }
            _ => format!("{reader} read frame {frame} before it had been written, or not at all"),
        }))
    }
}

impl VulkanWork {
    /// # Safety
    /// As for [`Device::submit`].
    unsafe fn submit_out_of_turn(&mut self, work: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.device.submit(&[work], &self.brake.as_mut().map(Brake::apply), []) }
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
