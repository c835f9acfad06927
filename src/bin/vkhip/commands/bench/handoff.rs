//! The cheapest round trip: the stream writes one word of a 16 MiB slot, and Vulkan copies it to another.

use std::time::Instant;

use serde_json::json;
use vkhip::ash::vk;
use vkhip::hip::Stream;
use vkhip::vulkan::Commands;
use vkhip::{Context, Memory, Result, Ring, RingDesc, SyncMode};

use super::request::asked_or;
use super::table::{Figures, Table};
use super::timing::{RUNS, Spread, time, wrong};
use crate::engine::Job;
use crate::terminal::Failure;

const WORDS: usize = 4 << 20;
/// The last row hands over this many frames at once.
const BATCH: usize = 16;

pub fn rows(table: &mut Table, job: &Job, context: &Context) -> Result<(), Failure> {
    for (memory, sync) in asked_or(job.memory, Memory::ALL)
        .into_iter()
        .flat_map(|memory| asked_or(job.sync, SyncMode::ALL).into_iter().map(move |sync| (memory, sync)))
    {
        let overlaps = memory == Memory::Shared && sync != SyncMode::Host && context.check_sync(sync).is_ok();
        let slots = asked_or(job.slots, if overlaps { &[1, 2, 3, 8, 64] } else { &[3] });
        let batched = (overlaps && job.slots.is_none()).then_some((8, BATCH));
        for (slots, batch) in slots.into_iter().map(|slots| (slots, 1)).chain(batched) {
            let name = format!(
                "handoff {memory} {sync} × {slots}{}",
                if batch > 1 { format!(", {batch} at once") } else { String::new() }
            );
            let row = json!({"part": "handoff", "memory": memory.to_string(), "sync": sync.to_string(), "slots": slots, "batch": batch});
            let desc = RingDesc::new(WORDS).memory(memory).sync(sync).slots(slots);
            table.add(name, row, job.sync.is_some(), measure(context, &desc, batch))?;
        }
    }
    Ok(())
}

/// Measures the time per frame, and how much of it the calling thread spends queueing.
pub fn measure(context: &Context, desc: &RingDesc, batch: usize) -> Result<Figures, Failure> {
    let (device, stream) = (context.vulkan(), Stream::new(context.hip())?);
    let mut ring = Ring::<u32>::new(context, &stream, desc)?;
    let (slots, ring_is_staged) = (ring.slots(), ring.memory() == Memory::Staged);
    let commands = Commands::new(device, slots)?;
    for (index, slot) in ring.vulkan_buffers().enumerate() {
        // SAFETY: the command buffer is new, and each copy lies within the slot.
        unsafe {
            device.record(commands[index], |commands| {
                ring.acquire(index, commands);
                for word in 0..batch as u64 {
                    let region =
                        vk::BufferCopy { src_offset: 4 * word, dst_offset: 4 * (batch as u64 + word), size: 4 };
                    device.raw().cmd_copy_buffer(commands, slot, slot, &[region]);
                }
                ring.release(index, commands);
            })?;
        }
    }

    let mut frame = 0;
    // Returns the seconds spent queueing each frame.
    let mut run = |frames: usize| {
        let start = Instant::now();
        for _ in 0..frames / batch {
            let turn = ring.stream_turn()?;
            for word in 0..batch {
                frame += 1;
                stream.fill(turn.slice().slice(word..=word)?, frame)?;
            }
            turn.hand_over()?;
            let turn = ring.vulkan_turn()?;
            let commands = [commands[turn.index()]];
            // SAFETY: the commands were recorded for this slot, and their pool waits for them.
            unsafe { turn.submit(&commands, &[], &[]) }?;
        }
        let queueing = start.elapsed().as_secs_f64() / frames as f64;
        ring.synchronize()?;
        Ok(queueing)
    };
    let each = time(2 * slots * batch, |frames| run(frames).map(drop))?;
    // Short bursts, since a caller that gets hundreds of frames ahead is made to wait by the driver.
    let busy =
        Spread::of((0..RUNS).map(|_| run(if ring_is_staged { batch } else { 4 * BATCH })).collect::<Result<Vec<_>>>()?);

    // Vulkan's next turn is with the oldest slot. With staged memory, the words that Vulkan copied stay on its own side.
    ring.stream_turn()?.hand_over()?;
    let words = ring.vulkan_turn()?.read()?;
    let oldest = frame + 1 - (slots * batch) as u32;
    let copied = if ring_is_staged { &words[..batch] } else { &words[batch..2 * batch] };
    if !copied.iter().copied().eq(oldest..oldest + batch as u32) {
        return Err(wrong("Vulkan copied another frame's word"));
    }
    Ok(vec![("frame_us", json!(each)), ("calling_thread_us", json!(busy))])
}
