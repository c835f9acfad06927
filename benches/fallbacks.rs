//! What each fallback costs beside the thing that it stands in for: `cargo bench --bench fallbacks`.

use std::time::Instant;

use vkhip::ash::vk;
use vkhip::hip::blas::{Engine, Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Stream};
use vkhip::vulkan::Check;
use vkhip::{Context, Memory, Result, Ring, RingDesc, SyncMode};

/// 16 MiB.
const WORDS: usize = 4 << 20;

/// Microseconds for one of `count` repeats: the median, least and most of five runs after a warm-up.
fn time(count: usize, mut run: impl FnMut(usize) -> Result<()>) -> Result<String> {
    let mut timed = || {
        let start = Instant::now();
        run(count).map(|()| start.elapsed().as_secs_f64() * 1e6 / count as f64)
    };
    timed()?;
    let mut times = (0..5).map(|_| timed()).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(format!("{:8.1} µs ({:.1} to {:.1})", times[2], times[0], times[4]))
}

/// A round trip in which the stream writes one word of a slot, and Vulkan copies it to the next.
fn handoff(context: &Context, sync: SyncMode, memory: Memory, slots: usize) -> Result<String> {
    let (stream, raw) = (Stream::new(context.hip())?, context.vulkan().raw());
    let mut ring = Ring::<u32>::new(context, &stream, &RingDesc::new(WORDS).sync(sync).memory(memory).slots(slots))?;
    // SAFETY: each slot's commands use only that slot, between `acquire` and `release`, and may be pending many times
    // over. The pool is destroyed after the ring has been waited for.
    unsafe {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(context.vulkan().queue_family());
        let pool = raw.create_command_pool(&info, None).check("vkCreateCommandPool")?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(slots as u32);
        let commands = raw.allocate_command_buffers(&info).check("vkAllocateCommandBuffers")?;
        for &commands in &commands {
            ring.stream_turn()?.hand_over()?;
            let turn = ring.vulkan_turn()?;
            let reused = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE);
            raw.begin_command_buffer(commands, &reused).check("vkBeginCommandBuffer")?;
            turn.acquire(commands);
            let word = vk::BufferCopy { src_offset: 0, dst_offset: 4, size: 4 };
            raw.cmd_copy_buffer(commands, turn.buffer(), turn.buffer(), &[word]);
            turn.release(commands);
            raw.end_command_buffer(commands).check("vkEndCommandBuffer")?;
        }
        let mut frame = 0;
        let time = time(if memory == Memory::Staged { 24 } else { 480 }, |count| {
            for _ in 0..count {
                frame += 1;
                let turn = ring.stream_turn()?;
                stream.fill(turn.slice().slice(..1)?, frame)?;
                turn.hand_over()?;
                let turn = ring.vulkan_turn()?;
                let index = turn.index();
                turn.submit(&[commands[index]], &[], &[])?;
            }
            ring.synchronize()
        })?;
        raw.destroy_command_pool(pool, None);
        if memory == Memory::Shared {
            let oldest = stream.download(ring.stream_turn()?.slice().slice(..2)?)?;
            assert_eq!(oldest, [frame + 1 - slots as u32; 2], "Vulkan copied the wrong frame's word");
        }
        Ok(time)
    }
}

fn matmul(context: &Context, engine: Engine, size: usize) -> Result<String> {
    let (stream, mut random) = (Stream::new(context.hip())?, fastrand::Rng::with_seed(1));
    let matmul = Matmul::<f32>::new(&stream, &MatmulDesc::new(size, size, size).engine(engine))?;
    let values: Vec<_> = (0..size * size).map(|_| random.f32()).collect();
    let (a, c) = (Buffer::from_slice(&stream, &values)?, Buffer::new(context.hip(), size * size)?);
    let time = time(10, |count| {
        (0..count).try_for_each(|_| matmul.run(&stream, Operands::new(&a, &a, &c)))?;
        stream.synchronize()
    })?;
    let corner: f64 = (0..size).map(|i| f64::from(values[i]) * f64::from(values[i * size])).sum();
    assert!((f64::from(stream.download(c.slice(..1)?)?[0]) / corner - 1.0).abs() < 1e-4, "the product is wrong");
    Ok(time)
}

fn main() -> Result<()> {
    let context = Context::new()?;
    let row = |name: String, time: Result<String>| println!("{name:<36}{}", time.unwrap_or_else(|e| e.cause().into()));
    println!("{}, {}", context.hip().info().name, context.vulkan().info().driver);
    for &sync in SyncMode::ALL {
        for (memory, slots) in [(Memory::Shared, 1), (Memory::Shared, 3), (Memory::Shared, 8), (Memory::Staged, 3)] {
            row(format!("handoff, {sync}, {memory}, {slots} slots"), handoff(&context, sync, memory, slots));
        }
    }
    for engine in [Engine::Library, Engine::Builtin] {
        row(format!("f32 matmul, 2048, {engine:?}"), matmul(&context, engine, 2048));
    }
    Ok(())
}
