//! Proof of a race, with no clock.
//!
//! The stream ends each turn by writing the turn's number in the slot's last word. Vulkan copies that word out before it
//! draws, and again afterwards. If either copy is another number, Vulkan read the slot out of turn.

use vkhip::Result;
use vkhip::ash::vk;
use vkhip::hip::{Slice, Stream};
use vkhip::vulkan::{self, Device, Kept};

const WORD: u64 = size_of::<f32>() as u64;

/// The turn number that one frame should see in its slot, and the two copies that it did see.
pub struct RaceDetector {
    device: Device,
    seen: Kept<vulkan::Buffer>,
    expected: f32,
    /// Where the slot's last word is, in bytes.
    offset: u64,
}

/// Queues writing a turn's number in `slot`.
pub fn sign(stream: &Stream, slot: Slice<f32>, number: f32) -> Result<()> {
    stream.fill(slot.slice(slot.len() - 1..)?, number)
}

impl RaceDetector {
    pub fn new(device: &Device) -> Result<Self> {
        let seen = device.keep(vulkan::Buffer::mapped(device, 2 * WORD)?);
        Ok(Self { device: device.clone(), seen, expected: 0.0, offset: 0 })
    }

    pub fn expect(&mut self, slot: Slice<f32>, number: f32) {
        self.expected = number;
        self.offset = (slot.len() as u64 - 1) * WORD;
    }

    /// Records the first copy, with `which` 0, or the second.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, and has acquired `slot`, which is the one that is expected.
    pub unsafe fn look(&self, commands: vk::CommandBuffer, slot: vk::Buffer, which: u64) {
        let word = vk::BufferCopy { src_offset: self.offset, dst_offset: which * WORD, size: WORD };
        // SAFETY: the caller's promise, and the word is within both buffers.
        unsafe {
            self.device.raw().cmd_copy_buffer(commands, slot, self.seen.raw(), &[word]);
            self.device.barrier(commands);
        }
    }

    /// # Safety
    /// The frame that looked has finished.
    pub unsafe fn saw_a_race(&self) -> bool {
        // SAFETY: the caller's promise.
        let seen: [f32; 2] = bytemuck::pod_read_unaligned(unsafe { self.seen.contents() });
        seen != [self.expected; 2]
    }
}
