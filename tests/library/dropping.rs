//! Dropping things in every order, with work still queued.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use vkhip::ash::vk;
use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Event, Graph, Place, Stream};
use vkhip::{Context, Flow, Ring, RingDesc, SemaphoreKind, SharedBuffer, SyncMode, vulkan};

use crate::kernels::stamp;
use crate::support::{alone, device, hold, modes, pause, stream, take_warnings, trusting_the_stand_in, validated};

/// Drops `things` in the order with this number, of which there are `things.len()!`.
fn drop_in_order(mut things: Vec<Box<dyn Any>>, mut order: usize) {
    while !things.is_empty() {
        let next = order % things.len();
        order /= things.len();
        drop(things.remove(next));
    }
}

#[test]
fn compute_objects_go_in_any_order_and_their_work_still_comes_out_right() {
    let watcher = stream();
    let device = watcher.device();
    // Large enough that the CPU's allocator unmaps it, so that use after free would fault.
    const LEN: usize = 1 << 18;
    let result = Buffer::<f32>::new(device, 1).unwrap();
    for order in 0..120 {
        let (stream, buffer, mut event) =
            (Stream::new(device).unwrap(), Buffer::<f32>::new(device, LEN).unwrap(), Event::new());
        let matmul = Matmul::<f32>::new(&stream, &MatmulDesc::new(1, 1, LEN)).unwrap();
        let graph = Graph::capture(device, |stream| stream.fill(&buffer, 1.0)).unwrap();
        pause(&stream, 2);
        graph.launch(&stream).unwrap();
        matmul.run(&stream, Operands::new(&buffer, &buffer, &result).alpha(order as f32)).unwrap();
        event.record(&stream).unwrap();
        drop_in_order(
            vec![Box::new(stream), Box::new(buffer), Box::new(event), Box::new(matmul), Box::new(graph)],
            order,
        );
        assert_eq!(watcher.download(&result).unwrap(), [(order * LEN) as f32]);
    }
}

#[test]
fn a_ring_its_stream_and_both_devices_go_in_any_order_with_frames_in_flight() {
    validated(|outer| {
        let (instance, info) = (outer.vulkan().instance(), outer.vulkan().info());
        let modes = modes(&outer);
        for order in 0..24 {
            let vulkan = vulkan::Device::new(instance, info, &[]).unwrap();
            let hip = vkhip::hip::Device::open(outer.hip().info()).unwrap();
            let (stream, (sync, memory)) = (Stream::new(&hip).unwrap(), modes[order % modes.len()]);
            let desc = RingDesc::new(1 << 18).sync(sync).memory(memory);
            let mut ring = Ring::<u32>::new(
                &trusting_the_stand_in(Context::from_devices(vulkan.clone(), hip.clone())),
                &stream,
                &desc,
            )
            .unwrap();
            for frame in 0..4 {
                let turn = ring.stream_turn().unwrap();
                pause(&stream, 2);
                stream.fill(turn.slice(), frame).unwrap();
                turn.hand_over().unwrap();
                // SAFETY: it submits no commands.
                unsafe { ring.vulkan_turn().unwrap().submit(&[], &[], &[]) }.unwrap();
            }
            drop_in_order(vec![Box::new(ring), Box::new(stream), Box::new(hip), Box::new(vulkan)], order);
        }
    });
}

#[test]
fn dropping_a_ring_waits_for_vulkans_commands_on_its_slots() {
    const WORDS: usize = 1 << 18;
    validated(|context| {
        let (stream, device, raw) = (Stream::new(context.hip()).unwrap(), context.vulkan(), context.vulkan().raw());
        // With host sync the submit itself waits.
        for (sync, memory) in modes(&context).into_iter().filter(|&(sync, _)| sync != SyncMode::Host) {
            let desc = RingDesc::new(WORDS).slots(1).sync(sync).memory(memory).flow(Flow::Both);
            let mut ring = Ring::<u32>::new(&context, &stream, &desc).unwrap();
            let copy = SharedBuffer::<u32>::new(&context, WORDS).unwrap();
            let brake = vulkan::Semaphore::new(device, SemaphoreKind::Timeline).unwrap();
            let turn = ring.stream_turn().unwrap();
            stream.fill(turn.slice(), 7).unwrap();
            turn.hand_over().unwrap();

            let turn = ring.vulkan_turn().unwrap();
            // SAFETY: the copy is within both buffers, between `acquire` and `release`.
            let pool = unsafe {
                let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.queue_family());
                let pool = raw.create_command_pool(&info, None).unwrap();
                let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
                let commands = raw.allocate_command_buffers(&info).unwrap()[0];
                raw.begin_command_buffer(commands, &Default::default()).unwrap();
                turn.acquire(commands);
                copy.acquire(commands);
                let whole = vk::BufferCopy::default().size(4 * WORDS as u64);
                raw.cmd_copy_buffer(commands, turn.buffer(), copy.vulkan(), &[whole]);
                copy.release(commands);
                turn.release(commands);
                raw.end_command_buffer(commands).unwrap();
                turn.submit(&[commands], &[brake.at(1)], &[]).unwrap();
                pool
            };
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    std::thread::sleep(Duration::from_millis(50));
                    // SAFETY: nothing else signals it.
                    unsafe { brake.signal(1) }.unwrap();
                });
                drop(ring);
                assert_eq!(brake.value().unwrap(), 1, "the ring went before its commands had started");
            });
            assert_eq!(stream.download(copy.hip()).unwrap(), vec![7; WORDS], "{desc:?}");
            device.wait_idle().unwrap();
            // SAFETY: the queue is idle.
            unsafe { raw.destroy_command_pool(pool, None) };
        }
    });
}

/// Whether dropping a buffer, after `prepare`, waits for a stream that is slow.
fn waits(prepare: impl FnOnce(&Stream, &Buffer<u8>)) -> bool {
    let (stream, ran) = (stream(), Arc::new(AtomicBool::new(false)));
    let (buffer, flag) = (Buffer::<u8>::new(stream.device(), 16).unwrap(), ran.clone());
    pause(&stream, 50);
    stream.host_fn(move || flag.store(true, Ordering::SeqCst)).unwrap();
    prepare(&stream, &buffer);
    drop(buffer);
    ran.load(Ordering::SeqCst)
}

#[test]
fn dropping_a_buffer_waits_for_a_stream_that_used_it_or_may_have_its_pointer() {
    assert!(waits(|stream, buffer| stream.fill(buffer.slice(3..5).unwrap(), 1).unwrap()));
    assert!(waits(|_, buffer| _ = buffer.ptr()));
    assert!(waits(|_, buffer| _ = buffer.slice(3..).unwrap().ptr()));
}

/// The stream is let go only afterwards, so a drop that waits for it hangs, or gives up with a warning.
#[test]
fn dropping_does_not_wait_for_a_stream_that_never_used_the_thing() {
    alone(|| {
        validated(|context| {
            let [busy, other] = [(); 2].map(|()| Stream::new(context.hip()).unwrap());
            let places = [Place::Device, Place::Pinned].map(|place| Buffer::<u8>::new_in(context.hip(), 64, place));
            let used = Buffer::from_slice(&other, &[1]).unwrap();
            let graph = Graph::capture(context.hip(), |capturing| capturing.fill(&used, 2)).unwrap();
            let mut ring = Ring::<u32>::new(&context, &other, &RingDesc::new(4)).unwrap();
            ring.stream_turn().unwrap().hand_over().unwrap();
            graph.launch(&other).unwrap();
            let things = (places, used, graph, ring, stamp(context.hip()), SharedBuffer::<u8>::new(&context, 64));
            other.synchronize().unwrap();

            context.set_timeout(Duration::from_secs(2));
            let gate = hold(&busy);
            drop((things, other));
            assert!(!busy.query().unwrap());
            drop(gate);
        })
    });
}

/// The vendors' frees wait for the whole GPU, with no timeout.
#[test]
fn dropping_does_not_wait_for_a_stream_of_the_same_gpu_opened_again() {
    alone(|| {
        let (busy, other) = (stream(), stream());
        let buffer = Buffer::from_slice(&other, &[1]).unwrap();
        let _ = buffer.ptr();
        let matmul = Matmul::<f32>::new(&other, &MatmulDesc::new(4, 4, 4)).unwrap();
        let gate = hold(&busy);
        drop((buffer, matmul, other));
        assert!(!busy.query().unwrap());
        drop(gate);
        busy.synchronize().unwrap();
        assert_eq!(take_warnings(), 0);
    });
}

#[test]
fn whatever_a_host_function_drops_is_freed_without_calling_the_driver_from_there() {
    alone(|| {
        validated(|context| {
            let (carrier, ours) = (Stream::new(context.hip()).unwrap(), Stream::new(context.hip()).unwrap());
            let mut ring = Ring::<u32>::new(&context, &ours, &RingDesc::new(4)).unwrap();
            ring.stream_turn().unwrap().hand_over().unwrap();
            ring.vulkan_turn().unwrap().read().unwrap();

            // These hold the last references to their devices.
            let matmul = Matmul::<f32>::new(&stream(), &MatmulDesc::new(4, 4, 4)).unwrap();
            let mut escaped = None;
            Graph::capture(&device(), |capturing| {
                escaped = Some(capturing.clone());
                Ok(())
            })
            .unwrap();
            let payload = Buffer::<u8>::new(&device(), 64).unwrap();

            carrier.host_fn(move || drop((ring, matmul, escaped))).unwrap();
            carrier.host_fn(move || std::panic::panic_any(payload)).unwrap();
            assert_eq!(carrier.synchronize().unwrap_err().kind(), vkhip::ErrorKind::Panicked);
        })
    });
}

#[test]
fn memory_that_a_stalled_stream_may_use_is_leaked_with_a_warning_not_freed() {
    alone(|| {
        let stream = stream();
        let [source, copy] = [7u32, 0].map(|value| Buffer::from_slice(&stream, &vec![value; 1 << 18]).unwrap());
        let gate = hold(&stream);
        stream.copy(&copy, &source).unwrap();
        stream.device().set_timeout(Duration::from_millis(30));
        drop(source);
        assert_eq!(take_warnings(), 1);

        stream.device().set_timeout(Duration::from_secs(20));
        drop(gate);
        assert_eq!(stream.download(&copy).unwrap(), vec![7; 1 << 18]);
    });
}

#[test]
fn a_ring_whose_stream_is_stalled_is_leaked_and_vulkan_does_not_read_early() {
    alone(|| {
        validated(|context| {
            let stream = Stream::new(context.hip()).unwrap();
            let syncs =
                SyncMode::ALL.iter().filter(|&&sync| sync != SyncMode::Host && context.check_sync(sync).is_ok());
            for &sync in syncs {
                let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(4).sync(sync)).unwrap();
                let finished = vulkan::Semaphore::new(context.vulkan(), SemaphoreKind::Timeline).unwrap();
                let gate = hold(&stream);
                ring.stream_turn().unwrap().hand_over().unwrap();
                // SAFETY: it submits no commands, and `finished` is waited for below.
                unsafe { ring.vulkan_turn().unwrap().submit(&[], &[], &[finished.at(1)]) }.unwrap();
                context.set_timeout(Duration::from_millis(100));
                drop(ring);
                assert_eq!((finished.value().unwrap(), take_warnings()), (0, 1), "{sync}");

                context.set_timeout(Duration::from_secs(20));
                drop(gate);
                finished.wait(1, "the leaked ring's frame").unwrap();
                context.vulkan().wait_idle().unwrap();
            }
        })
    });
}

#[test]
fn an_event_outlives_its_stream() {
    let (stream, mut start, mut end) = (stream(), Event::new(), Event::new());
    let other = Stream::new(stream.device()).unwrap();
    start.record(&stream).unwrap();
    pause(&stream, 20);
    end.record(&stream).unwrap();
    drop(stream);
    assert!(end.query().unwrap() && end.elapsed_since(&start).unwrap() >= Duration::from_millis(15));
    other.wait_event(&end).unwrap();
    other.synchronize().unwrap();
}

#[test]
fn a_stream_may_go_while_another_thread_waits_for_it() {
    for _ in 0..10 {
        let stream = stream();
        let buffer = Buffer::<u8>::new(stream.device(), 16).unwrap();
        let copy = Buffer::<u8>::new(stream.device(), 16).unwrap();
        let other = Stream::new(stream.device()).unwrap();
        pause(&stream, 30);
        stream.fill(&buffer, 5).and_then(|()| stream.copy(&copy, &buffer)).unwrap();
        let dropping = std::thread::spawn(move || drop(buffer));
        std::thread::sleep(Duration::from_millis(28));
        drop(stream);
        dropping.join().unwrap();
        assert_eq!(other.download(&copy).unwrap(), [5; 16]);
    }
}

#[test]
fn a_slow_read_leaves_a_host_functions_panic_for_synchronize() {
    validated(|context| {
        let stream = Stream::new(context.hip()).unwrap();
        let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(4)).unwrap();
        let turn = ring.stream_turn().unwrap();
        stream.host_fn(|| panic!("on purpose")).unwrap();
        pause(&stream, 400);
        stream.fill(turn.slice(), 3).and_then(|()| turn.hand_over()).unwrap();
        assert_eq!(ring.vulkan_turn().unwrap().read().unwrap(), [3; 4]);
        assert_eq!(stream.synchronize().unwrap_err().kind(), vkhip::ErrorKind::Panicked);
    })
}
