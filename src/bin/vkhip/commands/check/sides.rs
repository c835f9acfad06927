//! What each side does in its turns, in `ordering` and in `split`: stamp a frame, or copy one to its log.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use vkhip::ash::vk;
use vkhip::hip::{self, Slice, Stream};
use vkhip::vulkan::{self, Commands, Device, Kept};
use vkhip::{Context, Policy, Result, VulkanTurn, application};

use super::queue_delay::QueueDelay;

pub const WORDS: usize = 256;
const BYTES: u64 = 4 * WORDS as u64;
/// The logs hold this many frames, and are judged whenever they are full.
pub const LAP: usize = 1024;
/// A consumer that has had a frame before gives the producer this long to make another.
const AFTER_A_REPEAT: Duration = Duration::from_micros(300);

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

/// How slow a slow side is. A software device shares its cores, where any thread may be set aside for some milliseconds.
pub fn least_delay(device: &Device) -> Duration {
    Duration::from_millis(if device.info().is_software() { 12 } else { 3 })
}

/// Makes the stream's side and Vulkan's. Each expects to read the other's stamps.
pub fn sides(
    context: &Context,
    stream: &Stream,
    policy: Policy,
    slow: Slow,
    delay: Duration,
) -> Result<(StreamSide, VulkanSide)> {
    let device = context.vulkan();
    let by_stream = Stamps::new();
    let by_vulkan = Stamps::new();
    let stream_side = StreamSide {
        stream: stream.clone(),
        delay: (slow == Slow::Stream).then_some(delay),
        stamps: by_stream,
        copies: hip::Buffer::new(context.hip(), LAP * WORDS)?,
        log: Log::new("the stream", by_vulkan, policy),
    };
    let vulkan_side = VulkanSide {
        device: device.clone(),
        delay: (slow == Slow::Vulkan).then(|| QueueDelay::new(device, delay)).transpose()?,
        stamps: by_vulkan,
        commands: Commands::new(device, LAP)?,
        used: 0,
        copies: device.keep(vulkan::Buffer::mapped(device, LAP as u64 * BYTES)?),
        log: Log::new("Vulkan", by_stream, policy),
    };
    Ok((stream_side, vulkan_side))
}

/// The values that frames are filled with. Fresh memory often holds an earlier test's log, so each side has its own random stamps.
#[derive(Clone, Copy)]
pub struct Stamps(u32);

impl Stamps {
    pub fn new() -> Self {
        // Bit 30 keeps every frame's stamp far from zero.
        Self(0x4000_0000 | RandomState::new().hash_one(()) as u32 >> 2)
    }

    pub fn of(self, frame: usize) -> u32 {
        self.0.wrapping_add(frame as u32)
    }

    fn frame_of(self, stamp: u32) -> usize {
        stamp.wrapping_sub(self.0) as usize
    }
}

/// Checks the frames that one side has read.
struct Log {
    reader: &'static str,
    stamps: Stamps,
    policy: Policy,
    /// For each frame that has been copied and not yet judged, whether the ring called it a repeat.
    repeats: Vec<bool>,
    /// One past the last frame that was judged.
    next: usize,
    fault: Option<String>,
}

impl Log {
    fn new(reader: &'static str, stamps: Stamps, policy: Policy) -> Self {
        Self { reader, stamps, policy, repeats: Vec::new(), next: 0, fault: None }
    }

    /// Adds an entry, and returns its index: where the next frame is to be copied, counted in frames.
    fn add(&mut self, is_repeat: bool) -> usize {
        if is_repeat {
            std::thread::sleep(AFTER_A_REPEAT);
        }
        self.repeats.push(is_repeat);
        self.repeats.len() - 1
    }

    fn judge(&mut self, words: &[u32]) {
        for (words, is_repeat) in words.chunks(WORDS).zip(self.repeats.drain(..)) {
            let frame = self.stamps.frame_of(words[0]);
            let is_in_order = match self.policy {
                Policy::EveryFrame => frame == self.next,
                _ if is_repeat => frame + 1 == self.next,
                _ => (self.next..1 << 30).contains(&frame),
            };
            let (reader, due) = (self.reader, self.next);
            if words.iter().any(|&word| word != words[0]) {
                self.fault.get_or_insert(format!("{reader} read frame {due} torn, or before it had been written"));
            } else if !is_in_order {
                self.fault.get_or_insert(format!(
                    "{reader} read frame {due} before it had been written, or another in its place"
                ));
            }
            self.next = frame + 1;
        }
        application::answer("");
    }

    fn verdict(&mut self, frames: Option<usize>) -> Option<String> {
        let missing = frames.filter(|&frames| frames != self.next);
        self.fault.take().or(missing.map(|frames| format!("{} never read frame {}", self.reader, frames - 1)))
    }
}

pub struct StreamSide {
    stream: Stream,
    delay: Option<Duration>,
    stamps: Stamps,
    copies: hip::Buffer<u32>,
    log: Log,
}

impl StreamSide {
    /// Holds the stream up, if it is the slow side.
    pub fn delay_if_slow(&self) -> Result<()> {
        let Some(delay) = self.delay else { return Ok(()) };
        self.stream.host_fn(move || std::thread::sleep(delay))
    }

    /// Queues the stream's work on a slot. Each copy and stamp is made in two halves, with any delay between, so a race tears the
    /// frame.
    pub fn work(&mut self, slot: Slice<u32>, is_repeat: bool, reads: bool, writes: Option<usize>) -> Result<()> {
        let entry = reads.then(|| self.log.add(is_repeat));
        for part in [0..WORDS / 2, WORDS / 2..WORDS] {
            let words = slot.slice(part.clone())?;
            if let Some(entry) = entry {
                self.stream.copy(self.copies.slice(entry * WORDS..)?.slice(part.clone())?, words)?;
            }
            if let Some(frame) = writes {
                self.stream.fill(words, self.stamps.of(frame))?;
            }
            if part.start == 0 && !is_repeat {
                self.delay_if_slow()?;
            }
        }
        Ok(())
    }

    /// Checks the log if it is full. Call this between turns.
    pub fn judge_if_full(&mut self) -> Result<()> {
        if self.log.repeats.len() == LAP {
            self.log.judge(&self.stream.download(&self.copies)?);
        }
        Ok(())
    }

    /// Describes the first bad frame, if any. `frames` is how many frames this side should have been sent so far.
    pub fn verdict(&mut self, frames: Option<usize>) -> Result<Option<String>> {
        self.log.judge(&self.stream.download(&self.copies)?);
        Ok(self.log.verdict(frames))
    }
}

pub struct VulkanSide {
    device: Device,
    delay: Option<QueueDelay>,
    stamps: Stamps,
    commands: Commands,
    /// How many of `commands` have been used since the queue was last idle.
    used: usize,
    copies: Kept<vulkan::Buffer>,
    log: Log,
}

impl VulkanSide {
    /// Records stamping `slot` with the frame that it `writes`, or else copying it to the log. `bracket` is the slot's
    /// `acquire` and `release`.
    ///
    /// # Safety
    /// `slot` has [`WORDS`], and its ring waits for the whole queue before it goes.
    pub unsafe fn record(
        &mut self,
        slot: vk::Buffer,
        bracket: [&dyn Fn(vk::CommandBuffer); 2],
        is_repeat: bool,
        writes: Option<usize>,
    ) -> Result<vk::CommandBuffer> {
        if self.used == LAP {
            self.judge()?;
        }
        let device = &self.device;
        let work = self.commands[self.used];
        let [acquire, release] = bracket;
        self.used += 1;
        // SAFETY: the queue has been idle since these commands were last used, and they stay within their buffers.
        unsafe {
            device.record(work, |work| {
                acquire(work);
                if let Some(frame) = writes {
                    device.raw().cmd_fill_buffer(work, slot, 0, BYTES, self.stamps.of(frame));
                } else {
                    let entry = vk::BufferCopy {
                        src_offset: 0,
                        dst_offset: self.log.add(is_repeat) as u64 * BYTES,
                        size: BYTES,
                    };
                    device.raw().cmd_copy_buffer(work, slot, self.copies.raw(), &[entry]);
                }
                device.barrier(work);
                release(work);
            })?;
        }
        Ok(work)
    }

    /// Submits `work` in this turn. With `skips_release`, it submits an empty turn, and `work` after it.
    ///
    /// # Safety
    /// As for [`submit_out_of_turn`](Self::submit_out_of_turn).
    pub unsafe fn submit(&mut self, turn: VulkanTurn<u32>, work: vk::CommandBuffer, skips_release: bool) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            if skips_release {
                turn.submit(&[], &[], &[])?;
                return self.submit_out_of_turn(work);
            }
            let delay = self.delay.as_mut().filter(|_| !turn.is_repeat()).map(QueueDelay::next);
            turn.submit(&[work], delay.as_slice(), &[])
        }
    }

    /// # Safety
    /// `work` is the last that was recorded. It races with the stream, on words that are only compared.
    pub unsafe fn submit_out_of_turn(&mut self, work: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller's promise, and everything that `work` uses waits for the queue before it is destroyed.
        unsafe { self.device.submit(&[work], &self.delay.as_mut().map(QueueDelay::next), []) }
    }

    fn judge(&mut self) -> Result<()> {
        self.device.wait_idle()?;
        self.used = 0;
        // SAFETY: the queue is idle, and a barrier followed each copy.
        self.log.judge(&bytemuck::pod_collect_to_vec(unsafe { self.copies.contents() }));
        Ok(())
    }

    /// As for [`StreamSide::verdict`].
    pub fn verdict(&mut self, frames: Option<usize>) -> Result<Option<String>> {
        self.judge()?;
        Ok(self.log.verdict(frames))
    }
}
