//! What each thread of a split ring does in its turns: stamp a frame, or copy one to its log.

use std::time::Duration;

use vkhip::ash::vk;
use vkhip::hip;
use vkhip::vulkan::{self, Commands, Device, Kept};
use vkhip::{Policy, Result, StreamHalf, VulkanHalf, trial};

use super::brake::Brake;
use super::relay::{BYTES, LAP, Stamps, WORDS};

/// A consumer that has had a frame before gives the producer this long to make another.
const AFTER_A_REPEAT: Duration = Duration::from_micros(300);

/// The judge of the frames that one side has read.
pub struct Log {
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
    pub fn new(reader: &'static str, stamps: Stamps, policy: Policy) -> Self {
        Self { reader, stamps, policy, repeats: Vec::new(), next: 0, fault: None }
    }

    /// Where the next frame is to be copied, counted in frames.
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
                self.fault.get_or_insert(format!("{reader} read frame {due} too soon, or another in its place"));
            }
            self.next = frame + 1;
        }
        trial::answer("");
    }

    fn verdict(self, frames: Option<usize>) -> Option<String> {
        let missing = frames.filter(|&frames| frames != self.next);
        self.fault.or(missing.map(|frames| format!("{} never read frame {}", self.reader, frames - 1)))
    }
}

pub struct StreamSide {
    half: StreamHalf<u32>,
    delay: Option<Duration>,
    stamps: Stamps,
    copies: hip::Buffer<u32>,
    log: Log,
}

impl StreamSide {
    pub fn new(half: StreamHalf<u32>, delay: Option<Duration>, stamps: Stamps, log: Log) -> Result<Self> {
        Ok(Self { copies: hip::Buffer::new(half.stream().device(), LAP * WORDS)?, half, delay, stamps, log })
    }

    /// Each copy and each stamp is made in two parts, with any delay between them, so that a race tears the frame.
    pub fn turn(&mut self, reads: bool, writes: Option<usize>) -> Result<()> {
        let (stream, turn) = (self.half.stream().clone(), self.half.turn()?);
        let entry = reads.then(|| self.log.add(turn.is_repeat()));
        for part in [0..WORDS / 2, WORDS / 2..WORDS] {
            let slot = turn.slice().slice(part.clone())?;
            if let Some(entry) = entry {
                stream.copy(self.copies.slice(entry * WORDS..)?.slice(part.clone())?, slot)?;
            }
            if let Some(frame) = writes {
                stream.fill(slot, self.stamps.of(frame))?;
            }
            if let Some(delay) = self.delay.filter(|_| part.start == 0 && !turn.is_repeat()) {
                stream.host_fn(move || std::thread::sleep(delay))?;
            }
        }
        turn.hand_over()?;
        if entry == Some(LAP - 1) {
            self.log.judge(&stream.download(&self.copies)?);
        }
        Ok(())
    }

    /// `frames` is how many it should have been sent.
    pub fn finish(mut self, frames: Option<usize>) -> Result<Option<String>> {
        self.log.judge(&self.half.stream().download(&self.copies)?);
        Ok(self.log.verdict(frames))
    }
}

pub struct VulkanSide {
    /// It is `Kept` because a sabotage submits out of turn.
    half: Kept<VulkanHalf<u32>>,
    device: Device,
    brake: Option<Brake>,
    stamps: Stamps,
    commands: Commands,
    /// How many of those have been used since the queue was last idle.
    used: usize,
    copies: Kept<vulkan::Buffer>,
    log: Log,
    skips_release: bool,
}

impl VulkanSide {
    pub fn new(
        device: &Device,
        half: VulkanHalf<u32>,
        delay: Option<Duration>,
        stamps: Stamps,
        log: Log,
        skips_release: bool,
    ) -> Result<Self> {
        Ok(Self {
            half: device.keep(half),
            device: device.clone(),
            brake: delay.map(|delay| Brake::new(device, delay)).transpose()?,
            stamps,
            commands: Commands::new(device, LAP)?,
            used: 0,
            copies: device.keep(vulkan::Buffer::mapped(device, LAP as u64 * BYTES)?),
            log,
            skips_release,
        })
    }

    pub fn write(&mut self, frame: usize) -> Result<()> {
        self.turn(Some(frame), false)
    }

    pub fn read(&mut self) -> Result<()> {
        self.turn(None, false)
    }

    /// Keeps as many rounds under way as there are slots.
    pub fn round_trips(&mut self, frames: usize) -> Result<()> {
        let ahead = self.half.slots() - 1;
        for frame in 0..frames + ahead {
            if frame < frames {
                self.write(frame)?;
            }
            if frame >= ahead {
                self.turn(None, true)?;
            }
        }
        Ok(())
    }

    fn turn(&mut self, writes: Option<usize>, returns: bool) -> Result<()> {
        let turn = if returns { self.half.return_turn() } else { self.half.turn() }?;
        let (device, work) = (&self.device, self.commands[self.used]);
        let brake = self.brake.as_mut().filter(|_| !turn.is_repeat()).map(Brake::apply);
        // SAFETY: the queue has been idle since these commands were last used, and they stay within their buffers. All that
        // they use waits for the queue. Out of turn they race with the stream, on words that are only compared.
        unsafe {
            device.record(work, |work| {
                turn.acquire(work);
                if let Some(frame) = writes {
                    device.raw().cmd_fill_buffer(work, turn.buffer(), 0, BYTES, self.stamps.of(frame));
                } else {
                    let dst_offset = self.log.add(turn.is_repeat()) as u64 * BYTES;
                    let entry = vk::BufferCopy { src_offset: 0, dst_offset, size: BYTES };
                    device.raw().cmd_copy_buffer(work, turn.buffer(), self.copies.raw(), &[entry]);
                }
                device.barrier(work);
                turn.release(work);
            })?;
            match self.skips_release {
                true => turn.submit(&[], &[], &[]).and_then(|()| device.submit(&[work], &brake, []))?,
                false => turn.submit(&[work], brake.as_slice(), &[])?,
            }
        }
        self.used += 1;
        if self.used == LAP { self.judge() } else { Ok(()) }
    }

    fn judge(&mut self) -> Result<()> {
        self.half.synchronize().and_then(|()| self.device.wait_idle())?;
        self.used = 0;
        // SAFETY: the queue is idle, and a barrier followed each copy.
        self.log.judge(&bytemuck::pod_collect_to_vec(unsafe { self.copies.contents() }));
        Ok(())
    }

    /// `frames` is how many it should have been sent.
    pub fn finish(mut self, frames: Option<usize>) -> Result<Option<String>> {
        self.judge().map(|()| self.log.verdict(frames))
    }
}
