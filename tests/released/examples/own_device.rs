//! Interop in a program that has its own Vulkan instance, device, command buffers and submits.

use vkhip::ash::{self, vk};
use vkhip::hip::Stream;
use vkhip::vulkan::{self, Point};
use vkhip::{Context, Flow, Ring, RingDesc, Survey, hip};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    // SAFETY: the loader is the system's. Each object is made from live ones and destroyed after all that was made from
    // it: vkhip's wrappers go at the end of the inner block. The device has what `from_raw` asks for.
    unsafe {
        vkhip::hip::Backend::preload(vkhip::hip::Backend::ALL);
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let device = {
            // vkhip borrows the instance, and says which of its devices go with a compute device.
            let borrowed = vulkan::Instance::from_raw(&entry, &instance);
            let info = Survey::new(&borrowed, hip::Backend::ALL)?.pairs.remove(0).vulkan;
            let families = instance.get_physical_device_queue_family_properties(info.physical);
            let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
            let family = family.ok_or("there is no compute queue")? as u32;

            // Add these extensions and this feature to your own.
            let extensions: Vec<_> = info.sharing_extensions().iter().map(|name| name.as_ptr()).collect();
            let mut features = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let create = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .push_next(&mut features);
            let device = instance.create_device(info.physical, &create, None)?;
            let queue = device.get_device_queue(family, 0);

            let context = Context::for_vulkan(vulkan::Device::from_raw(&borrowed, &info, &device, family, queue))?;
            round_trip(&context, &device, family, queue)?;
            device
        };
        device.destroy_device(None);
        instance.destroy_instance(None);
    }
    Ok(())
}

/// The stream fills the first half of a slot, Vulkan copies that to the second, and the stream reads it all.
fn round_trip(context: &Context, device: &ash::Device, family: u32, queue: vk::Queue) -> Result<()> {
    let stream = Stream::new(context.hip())?;
    let mut ring = Ring::<u32>::new(context, &stream, &RingDesc::new(256).slots(1).flow(Flow::Both))?;
    let turn = ring.stream_turn()?;
    stream.fill(turn.slice(), 0)?;
    stream.fill(turn.slice().slice(..128)?, 7)?;
    turn.hand_over()?;

    let turn = ring.vulkan_turn()?;
    // SAFETY: the copy lies within the slot, between `acquire` and `release`. The submit has all of the ring's waits and
    // signals, and no other thread uses the queue.
    let pool = unsafe {
        let pool =
            device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
        let allocate = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&allocate)?;
        device.begin_command_buffer(commands[0], &Default::default())?;
        turn.acquire(commands[0]);
        let halves = vk::BufferCopy { src_offset: 0, dst_offset: 512, size: 512 };
        device.cmd_copy_buffer(commands[0], turn.buffer(), turn.buffer(), &[halves]);
        turn.release(commands[0]);
        device.end_command_buffer(commands[0])?;

        turn.submit_with(|waits, signals| {
            let split = |points: &[Point]| points.iter().map(|point| (point.semaphore, point.value)).unzip();
            let [(waits, wait_values), (signals, signal_values)]: [(Vec<_>, Vec<_>); 2] = [waits, signals].map(split);
            let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; waits.len()];
            let mut values = vk::TimelineSemaphoreSubmitInfo::default()
                .wait_semaphore_values(&wait_values)
                .signal_semaphore_values(&signal_values);
            let submit = vk::SubmitInfo::default()
                .wait_semaphores(&waits)
                .wait_dst_stage_mask(&stages)
                .command_buffers(&commands)
                .signal_semaphores(&signals)
                .push_next(&mut values);
            vulkan::Check::check(device.queue_submit(queue, &[submit], vk::Fence::null()), "vkQueueSubmit")
        })?;
        pool
    };

    assert_eq!(stream.download(ring.stream_turn()?.slice())?, [7; 256]);
    println!("a round trip through our own Vulkan device and {}", context.hip().info().name);
    ring.synchronize()?;
    // SAFETY: the ring's work, which is all that used the pool, has finished.
    unsafe { device.destroy_command_pool(pool, None) };
    Ok(())
}
