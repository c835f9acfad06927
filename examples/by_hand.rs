//! What `SharedBuffer`, `SharedSemaphore` and `Ring` do, one step at a time. docs/interop.md names each step's calls.

use std::sync::Arc;

use vkhip::ash::vk;
use vkhip::hip::{self, Event, ExternalSemaphore, Stream};
use vkhip::{Context, Memory, SemaphoreKind, SyncMode, vulkan};

const LEN: usize = 1024;
const BYTES: u64 = 4 * LEN as u64;

fn main() -> vkhip::Result<()> {
    // 1. Pair the devices, by UUID, LUID or PCI address. Only one physical device's two APIs can share.
    let context = Context::new()?;
    context.check_memory(Memory::Shared)?;
    let (vulkan, hip) = (context.vulkan(), context.hip());
    let stream = Stream::new(hip)?;

    // 2. Vulkan allocates memory, and exports a handle of a kind that the compute side takes.
    let (buffer, memory) = vulkan::Buffer::export(vulkan, BYTES, hip.info().memory_handles[0])?;
    let buffer = Arc::new(buffer);
    println!("exported {memory:?}");

    // 3. The compute side imports the whole allocation and maps it.
    // SAFETY: `memory` describes the buffer, which the import keeps alive, and step 1 found the device to be the same.
    let mapped = unsafe { hip::Buffer::<u32>::import(hip, memory, LEN, buffer.clone()) }?;
    println!("mapped at {:?}", mapped.ptr());

    // 4. The same for a timeline semaphore. Ask first: where it cannot be imported, trying may crash the driver.
    let (timeline, imported) = if context.check_sync(SyncMode::Timeline).is_ok() {
        let kind = SemaphoreKind::Timeline;
        let (timeline, handle) = vulkan::Semaphore::export(vulkan, kind, hip.info().semaphore_handles[0])?;
        let timeline = Arc::new(timeline);
        // SAFETY: the handle is that timeline's, which the import keeps alive, and the driver is known to take it.
        let imported = unsafe { ExternalSemaphore::import(hip, handle, kind, timeline.clone()) }?;
        (timeline, Some(imported))
    } else {
        (Arc::new(vulkan::Semaphore::new(vulkan, SemaphoreKind::Timeline)?), None)
    };

    // 5. The stream writes the first half, then signals 1. With no import it records an event, and a thread signals for it
    // once that has passed. A host function could signal too, but would stall the stream.
    stream.fill(mapped.slice(..LEN / 2)?, 7)?;
    let mut bridge = None;
    if let Some(imported) = &imported {
        // SAFETY: the timeline is at 0, and its only other signal, of 2, waits for this one.
        unsafe { imported.signal(&stream, 1) }?;
    } else {
        let (mut written, timeline) = (Event::new(), timeline.clone());
        written.record(&stream)?;
        // SAFETY: the same.
        bridge = Some(std::thread::spawn(move || written.synchronize().and_then(|()| unsafe { timeline.signal(1) })));
    }

    // 6. Vulkan waits for 1, takes the buffer over, copies the first half to the second, gives it back and signals 2.
    let transfer = |commands, from, to| {
        let barrier = vk::BufferMemoryBarrier::default()
            .buffer(buffer.raw())
            .size(BYTES)
            .src_queue_family_index(from)
            .dst_queue_family_index(to)
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: it is called only while `commands` is recording.
        unsafe { vulkan.raw().cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[barrier], &[]) };
    };
    let _until_the_queue_is_done = vulkan.keep((buffer.clone(), timeline.clone()));
    // SAFETY: the copy lies within the buffer. Both the buffer and the timeline are kept, even if the wait times out.
    unsafe {
        let record = |commands| {
            transfer(commands, vk::QUEUE_FAMILY_EXTERNAL, vulkan.queue_family());
            let halves = vk::BufferCopy { src_offset: 0, dst_offset: BYTES / 2, size: BYTES / 2 };
            vulkan.raw().cmd_copy_buffer(commands, buffer.raw(), buffer.raw(), &[halves]);
            transfer(commands, vulkan.queue_family(), vk::QUEUE_FAMILY_EXTERNAL);
        };
        vulkan.run_once(record, |commands, ()| vulkan.submit(&[commands], &[timeline.at(1)], &[timeline.at(2)]))?;
    }

    if let Some(thread) = bridge {
        thread.join().expect("the thread does not panic")?;
    }

    // 7. The stream waits for 2, and reads. With no import, this thread waits for it.
    match &imported {
        // SAFETY: a timeline may be waited for at any time.
        Some(imported) => unsafe { imported.wait(&stream, 2) }?,
        None => timeline.wait(2, "Vulkan's copy")?,
    }
    assert_eq!(stream.download(&mapped)?, [7; LEN]);
    println!("a round trip through {}", hip.info().name);

    // 8. Dropping frees the mapping, then destroys the import, and only then frees Vulkan's memory.
    Ok(())
}
