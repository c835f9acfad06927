//! Dropping things in every order, with work still queued.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Event, Graph, Stream};
use vkhip::{Context, Ring, RingDesc, vulkan};

use crate::support::{WARNINGS, hold, modes, pause, stream, validated};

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
            let mut ring =
                Ring::<u32>::new(&Context::from_devices(vulkan.clone(), hip.clone()), &stream, &desc).unwrap();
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
fn dropping_a_buffer_waits_for_the_work_queued_before() {
    let (stream, ran) = (stream(), Arc::new(AtomicBool::new(false)));
    let (buffer, flag) = (Buffer::<u8>::new(stream.device(), 16).unwrap(), ran.clone());
    pause(&stream, 50);
    stream.host_fn(move || flag.store(true, Ordering::SeqCst)).unwrap();
    drop(buffer);
    assert!(ran.load(Ordering::SeqCst));
}

#[test]
fn memory_that_a_stalled_stream_may_use_is_leaked_with_a_warning_not_freed() {
    validated(|context| {
        let stream = Stream::new(context.hip()).unwrap();
        let [source, copy] = [7u32, 0].map(|value| Buffer::from_slice(&stream, &vec![value; 1 << 18]).unwrap());
        let gate = hold(&stream);
        stream.copy(&copy, &source).unwrap();
        context.set_timeout(Duration::from_millis(30));
        drop(source);
        assert_eq!(WARNINGS.replace(0), 1);

        context.set_timeout(Duration::from_secs(20));
        drop(gate);
        assert_eq!(stream.download(&copy).unwrap(), vec![7; 1 << 18]);
    });
}
