//! Tests semaphores by passing numbered frames to Vulkan and back. A missing wait shows only if the side that is waited for is
//! slow, so each side is delayed in alternate frames.

use std::time::Duration;

use ash::vk;

use crate::hip::{Buffer, Stream};
use crate::vulkan::Semaphore;
use crate::{Context, Error, ErrorKind, Flow, Memory, Result, Ring, RingDesc, SemaphoreKind, SyncMode};

/// The stream writes a slot's first half, and Vulkan copies that to the second.
const HALF: usize = 256;
const FRAMES: u32 = 8;
const DELAY: Duration = Duration::from_millis(15);

/// Passes the frames and checks each. `mode` must import semaphores, so that no turn waits on the host.
pub fn both_ways(context: &Context, mode: SyncMode) -> Result<()> {
    let (device, stream) = (context.vulkan(), Stream::new(context.hip())?);
    // Staged memory, so that only the semaphores are on trial.
    let desc = RingDesc::new(2 * HALF).slots(1).flow(Flow::Both).sync(mode).memory(Memory::Staged);
    let mut ring = device.keep(Ring::<u32>::new(context, &stream, &desc)?);
    let delay = device.keep(Semaphore::new(device, SemaphoreKind::Timeline)?);
    let seen = Buffer::<u32>::new(context.hip(), HALF)?;

    let mut turn = ring.stream_turn()?;
    for stamp in 1..=FRAMES {
        let slow_vulkan = stamp % 2 == 1;
        if !slow_vulkan {
            stream.host_fn(|| std::thread::sleep(DELAY))?;
        }
        stream.fill(turn.slice().slice(..HALF)?, stamp)?;
        turn.hand_over()?;

        let slot = ring.vulkan_buffers().next().unwrap_or_default();
        let commands = crate::vulkan::Commands::new(device, 1)?;
        // SAFETY: the copy is within the slot, between `acquire` and `release`. What it uses waits for the queue on drop.
        unsafe {
            device.record(commands[0], |commands| {
                ring.acquire(0, commands);
                let bytes = 4 * HALF as u64;
                device.raw().cmd_copy_buffer(
                    commands,
                    slot,
                    slot,
                    &[vk::BufferCopy { src_offset: 0, dst_offset: bytes, size: bytes }],
                );
                ring.release(0, commands);
            })?;
            let held_back = slow_vulkan.then(|| delay.at(stamp.into()));
            ring.vulkan_turn()?.submit(&commands, held_back.as_slice(), &[])?;
        }

        turn = ring.stream_turn()?;
        stream.copy(&seen, turn.slice().slice(HALF..)?)?;
        if slow_vulkan {
            std::thread::sleep(DELAY);
            // SAFETY: only this line signals `delay`, in rising order.
            unsafe { delay.signal(stamp.into()) }?;
        }
        if stream.download(&seen)? != [stamp; HALF] {
            let (fast, slow) = if slow_vulkan { ("the stream", "Vulkan") } else { ("Vulkan", "the stream") };
            let cause = format!("{fast} did not wait for {slow}");
            return Err(Error::hinting(ErrorKind::WrongResult, cause, "", crate::Hint::UseBridge));
        }
    }
    Ok(())
}
