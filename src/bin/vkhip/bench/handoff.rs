//! The cheapest round trip: the stream writes one word of a 16 MiB slot, and Vulkan copies it.

use std::time::Instant;

use ash::vk;
use serde_json::{Value, json};
use vkhip::hip::Stream;
use vkhip::{Context, Memory, Ring, RingDesc, SyncMode};

use super::{Spread, Table, asked_or, time, wrong};
use crate::Result;
use crate::draw::{Buffer, Gpu, barrier};
use crate::machine::Machine;
use crate::options::Options;

const WORDS: usize = 4 << 20;
/// The last row hands over this many frames at once.
const BATCH: usize = 16;

pub fn rows(table: &mut Table, options: &Options, machine: &Machine, gpu: &Gpu) -> Result<()> {
    for (memory, sync) in asked_or(options.memory, Memory::ALL)
        .into_iter()
        .flat_map(|memory| asked_or(options.sync, SyncMode::ALL).into_iter().map(move |sync| (memory, sync)))
    {
        let overlaps = memory == Memory::Shared && sync != SyncMode::Host && machine.context.check_sync(sync).is_ok();
        let slots = asked_or(options.slots, if overlaps { &[1, 2, 3, 8, 32] } else { &[3] });
        let batched = (overlaps && options.slots.is_none()).then_some((8, BATCH));
        for (slots, batch) in slots.into_iter().map(|slots| (slots, 1)).chain(batched) {
            let name = format!(
                "handoff {memory} {sync} × {slots}{}",
                if batch > 1 { format!(", {batch} at once") } else { String::new() }
            );
            let row = json!({"part": "handoff", "memory": memory.to_string(), "sync": sync.to_string(), "slots": slots, "batch": batch});
            let desc = RingDesc::new(WORDS).memory(memory).sync(sync).slots(slots);
            table.add(name, row, options.sync.is_some(), measure(&machine.context, gpu, &desc, batch))?;
        }
    }
    Ok(())
}

/// The time for each frame, and how much of it the calling thread spends in queueing it.
fn measure(context: &Context, gpu: &Gpu, desc: &RingDesc, batch: usize) -> Result<Vec<(&'static str, Value)>> {
    let stream = Stream::new(context.hip())?;
    let mut ring = Ring::<u32>::new(context, &stream, desc)?;
    let slots = ring.vulkan_buffers().len();
    let (log, (_pool, commands)) = (Buffer::readable(gpu, (4 * slots * batch) as u64)?, gpu.commands(slots)?);
    for (slot, &commands) in commands.iter().enumerate() {
        ring.stream_turn()?.hand_over()?;
        let turn = ring.vulkan_turn()?;
        // SAFETY: the command buffer is new, and each copy lies within both buffers. The submit is empty.
        unsafe {
            gpu.record(commands, || {
                turn.acquire(commands);
                for word in 0..batch as u64 {
                    let region = vk::BufferCopy {
                        src_offset: 4 * word,
                        dst_offset: 4 * ((slot * batch) as u64 + word),
                        size: 4,
                    };
                    gpu.raw().cmd_copy_buffer(commands, turn.buffer(), *log.raw, &[region]);
                }
                barrier(gpu, commands);
                turn.release(commands);
            })?;
            turn.submit(&[], &[], &[])?;
        }
    }

    let (mut frame, mut busy) = (0, Vec::new());
    let each = time(slots * batch * 2, |frames| {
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
            // SAFETY: they were recorded for this slot, and the pool waits for them before the log is freed.
            unsafe { turn.submit(&commands, &[], &[]) }?;
        }
        busy.push(start.elapsed().as_secs_f64() / frames as f64);
        ring.synchronize()?;
        let lap = frame + 1 - (slots * batch) as u32..=frame;
        let copied = log.bytes().as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word));
        if lap.zip(copied).all(|(stamp, word)| stamp == word) {
            Ok(())
        } else {
            Err(wrong("Vulkan copied another frame's word"))
        }
    })?;
    Ok(vec![("frame_us", json!(each)), ("calling_thread_us", json!(Spread::of(busy.split_off(2))))])
}
