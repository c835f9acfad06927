//! Split rings, the newest frame and round trips. `vkhip check` passes stamped frames through each at speed.

use std::time::Duration;

use vkhip::ErrorKind::{Disconnected, InvalidArgument, Timeout};
use vkhip::hip::Stream;
use vkhip::{Context, Flow, Policy, Ring, RingDesc, StreamHalf, SyncMode, VulkanHalf};

use crate::support::{assert_refused, hold, modes, validated};

fn in_every_mode(test: impl Fn(&Context, &Stream, RingDesc, SyncMode)) {
    validated(|context| {
        for (sync, memory) in modes(&context) {
            test(&context, &Stream::new(context.hip()).unwrap(), RingDesc::new(1).sync(sync).memory(memory), sync);
        }
    });
}

fn halves(context: &Context, stream: &Stream, desc: RingDesc) -> (StreamHalf<u32>, VulkanHalf<u32>) {
    Ring::new(context, stream, &desc).unwrap().split()
}

fn produce(half: &mut StreamHalf<u32>, frame: u32) {
    let (stream, turn) = (half.stream().clone(), half.try_turn().unwrap().unwrap());
    stream.fill(turn.slice(), frame).and_then(|()| turn.hand_over()).unwrap();
}

#[test]
fn halves_hold_turns_at_once_and_can_ask_or_wait() {
    in_every_mode(|context, stream, desc, _| {
        let (mut producer, mut consumer) = halves(context, stream, desc.slots(2));
        assert!(consumer.try_turn().unwrap().is_none());
        produce(&mut producer, 1);
        let (writing, reading) = (producer.turn().unwrap(), consumer.turn().unwrap());
        assert_eq!((writing.index(), reading.index()), (1, 0));
        stream.fill(writing.slice(), 2).and_then(|()| writing.hand_over()).unwrap();
        assert!(producer.turn_within(Duration::from_millis(5)).unwrap().is_none(), "Vulkan is still in its turn");

        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| producer.turn_within(Duration::MAX).unwrap().unwrap().index());
            std::thread::sleep(Duration::from_millis(5));
            drop(reading);
            assert_eq!(waiting.join().unwrap(), 0);
        });
        assert_eq!([(); 2].map(|()| consumer.turn().unwrap().read().unwrap()), [[2], [1]]);
        context.set_timeout(Duration::from_millis(20));
        assert_refused(consumer.turn(), Timeout, "the stream to hand a slot over");
        context.set_timeout(Duration::from_secs(20));
    });
}

#[test]
fn a_half_that_is_dropped_or_panics_ends_the_other_after_the_whole_frames() {
    in_every_mode(|context, stream, desc, _| {
        for policy in [Policy::EveryFrame, Policy::NewestFrame] {
            let (mut producer, mut consumer) = halves(context, stream, desc.policy(policy));
            std::thread::scope(|scope| {
                let panicking = scope.spawn(|| {
                    produce(&mut producer, 1);
                    let _unfinished = producer.turn().unwrap();
                    std::panic::resume_unwind(Box::new(()));
                });
                assert_eq!(consumer.turn().unwrap().read().unwrap(), [1]);
                assert!(panicking.join().is_err());
                assert_refused(consumer.turn(), Disconnected, "stream half has panicked");
            });
        }
        let (mut producer, consumer) = halves(context, stream, desc.slots(1));
        produce(&mut producer, 1);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                assert_refused(producer.turn_within(Duration::MAX), Disconnected, "Vulkan half has been dropped")
            });
            std::thread::sleep(Duration::from_millis(5));
            drop(consumer);
        });
    });
}

#[test]
fn the_newest_frame_skips_repeats_and_waits_for_no_stalled_stream() {
    in_every_mode(|context, stream, desc, sync| {
        let (mut producer, mut consumer) = halves(context, stream, desc.policy(Policy::NewestFrame));
        let mut read = || consumer.turn().map(|turn| (turn.is_repeat(), turn.read().unwrap()[0])).unwrap();
        (1..=10).for_each(|frame| produce(&mut producer, frame));
        producer.synchronize().unwrap();
        assert_eq!([read(), read(), read()], [(false, 10), (true, 10), (true, 10)]);

        // With host sync, handing over waits for the stream.
        let gate = (sync != SyncMode::Host).then(|| hold(stream));
        (11..=30).for_each(|frame| produce(&mut producer, frame));
        assert!(gate.is_none() || read() == (true, 10), "{desc:?}");
        drop(gate);
        producer.synchronize().unwrap();
        drop(producer);
        assert_eq!(read(), (false, 30));
        assert_refused(consumer.turn(), Disconnected, "stream half has been dropped");
    });
}

#[test]
fn the_stream_can_take_the_newest_of_vulkans_frames() {
    in_every_mode(|context, stream, desc, _| {
        let desc = desc.policy(Policy::NewestFrame).flow(Flow::ToStream);
        let mut ring = Ring::<u32>::new(context, stream, &desc).unwrap();
        assert_refused(ring.stream_turn(), InvalidArgument, "with Vulkan");
        for last in [7, 8, 20] {
            (0..=last).for_each(|frame| ring.vulkan_turn().unwrap().write(&[frame]).unwrap());
            drop(ring.vulkan_turn().unwrap());
            for is_repeat in [false, true] {
                let turn = ring.stream_turn().unwrap();
                assert_eq!((turn.is_repeat(), stream.download(turn.slice()).unwrap()), (is_repeat, vec![last]));
            }
            ring.synchronize().unwrap();
        }
        for refused in [desc.slots(2), desc.flow(Flow::Both), desc.flow(Flow::RoundTrip)] {
            assert_refused(Ring::<u32>::new(context, stream, &refused), InvalidArgument, "cannot keep the newest");
        }
        assert_refused(ring.return_turn(), InvalidArgument, "no return turns");
    });
}

#[test]
fn a_round_starts_and_ends_with_vulkan() {
    in_every_mode(|context, stream, desc, _| {
        let mut ring = Ring::<u32>::new(context, stream, &desc.slots(1).flow(Flow::RoundTrip)).unwrap();
        for frame in 0..6 {
            drop(ring.vulkan_turn().unwrap());
            assert_refused(ring.stream_turn(), InvalidArgument, "with Vulkan");
            assert_eq!((ring.ready_for_vulkan(), ring.ready_for_stream()), (1, 0));
            ring.vulkan_turn().unwrap().write(&[frame]).unwrap();
            assert_eq!((ring.ready_for_vulkan(), ring.ready_for_stream()), (0, 1));
            assert_refused(ring.return_turn(), InvalidArgument, "no slot has come back");
            let turn = ring.stream_turn().unwrap();
            assert_eq!(stream.download(turn.slice()).unwrap(), [frame]);
            stream.fill(turn.slice(), !frame).and_then(|()| turn.hand_over()).unwrap();
            assert_refused(ring.vulkan_turn(), InvalidArgument, "on its way round");
            let turn = ring.return_turn().unwrap();
            assert!(frame % 3 == 0 || turn.read().unwrap() == [!frame]);
        }

        let (mut kernel, mut vulkan) = ring.split();
        vulkan.turn().unwrap().write(&[1]).unwrap();
        assert!(vulkan.return_turn_within(Duration::ZERO).unwrap().is_none(), "the stream has not had it yet");
        produce(&mut kernel, 2);
        assert_eq!(vulkan.return_turn_within(Duration::ZERO).unwrap().unwrap().read().unwrap(), [2]);
    });
}

/// The released `VulkanTurn` had no destructor, so programs may rely on this.
#[test]
fn a_vulkan_turn_that_is_left_in_scope_neither_borrows_its_ring_nor_ends_a_later_turn() {
    validated(|context| {
        let stream = Stream::new(context.hip()).unwrap();
        let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(1).flow(Flow::ToStream)).unwrap();
        let _left = ring.vulkan_turn().unwrap();
        assert_eq!(ring.stream_turn().unwrap().index(), 0);

        let (mut consumer, mut producer) = ring.split();
        let later = {
            let _left = producer.turn().unwrap();
            producer.turn().unwrap()
        };
        assert_eq!(consumer.try_turn().unwrap().unwrap().index(), 1);
        assert!(later.index() == 2 && consumer.try_turn().unwrap().is_none());
    });
}
