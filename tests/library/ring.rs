//! Taking turns, in every sync mode and memory path.

use std::sync::mpsc;
use std::time::Duration;

use vkhip::ErrorKind::{InvalidArgument, Timeout, Unsupported};
use vkhip::ash::vk;
use vkhip::hip::{Buffer, Graph, Stream};
use vkhip::vulkan::Semaphore;
use vkhip::{Context, Error, Flow, Memory, Ring, RingDesc, SemaphoreKind, SharedBuffer, SyncMode};

use crate::support::{assert_refused, cannot_run, hold, modes, on_gpu, pause, validated};

const WORDS: usize = 4096;
const BYTES: u64 = 4 * WORDS as u64;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Slow {
    Neither,
    Stream,
    Vulkan,
}

/// Each side logs what it finds in the slot and then stamps it, with no wait on the host beyond the mode's own.
fn stamped_frames(context: &Context, desc: RingDesc, slots: usize, slow: Slow) {
    let frames = if slow == Slow::Neither { 300 } else { 16 };
    let (stream, device, raw) = (Stream::new(context.hip()).unwrap(), context.vulkan(), context.vulkan().raw());
    let mut ring = Ring::<u32>::new(context, &stream, &desc.slots(slots).flow(Flow::Both)).unwrap();
    let stream_log = Buffer::<u32>::new(context.hip(), frames * WORDS).unwrap();
    let vulkan_log = SharedBuffer::<u32>::new(context, frames * WORDS).unwrap();
    let (brake, (sender, released)) = (Semaphore::new(device, SemaphoreKind::Timeline).unwrap(), mpsc::channel());

    // SAFETY: the commands stay within the buffers, between `acquire` and `release`. Only the thread signals the brake,
    // in rising order. Nothing is freed until the ring has been waited for.
    std::thread::scope(|scope| unsafe {
        scope.spawn(|| {
            for frame in released {
                std::thread::sleep(Duration::from_millis(3));
                brake.signal(frame).unwrap();
            }
        });
        let pool = raw
            .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(device.queue_family()), None)
            .unwrap();
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(frames as u32);
        for (frame, commands) in raw.allocate_command_buffers(&info).unwrap().into_iter().enumerate() {
            let turn = ring.stream_turn().unwrap();
            if slow == Slow::Stream {
                pause(&stream, 3);
            }
            stream.copy(stream_log.slice(frame * WORDS..(frame + 1) * WORDS).unwrap(), turn.slice()).unwrap();
            stream.fill(turn.slice(), frame as u32).unwrap();
            turn.hand_over().unwrap();

            let turn = ring.vulkan_turn().unwrap();
            let transfer = vk::PipelineStageFlags::TRANSFER;
            raw.begin_command_buffer(commands, &Default::default()).unwrap();
            turn.acquire(commands);
            vulkan_log.acquire(commands);
            let region = vk::BufferCopy { src_offset: 0, dst_offset: frame as u64 * BYTES, size: BYTES };
            raw.cmd_copy_buffer(commands, turn.buffer(), vulkan_log.vulkan(), &[region]);
            raw.cmd_pipeline_barrier(commands, transfer, transfer, Default::default(), &[], &[], &[]);
            raw.cmd_fill_buffer(commands, turn.buffer(), 0, BYTES, !(frame as u32));
            vulkan_log.release(commands);
            turn.release(commands);
            raw.end_command_buffer(commands).unwrap();
            let wait = (slow == Slow::Vulkan).then(|| brake.at(frame as u64 + 1));
            wait.inspect(|wait| sender.send(wait.value).unwrap());
            turn.submit(&[commands], wait.as_slice(), &[]).unwrap();
        }
        drop(sender);
        ring.synchronize().unwrap();
        raw.destroy_command_pool(pool, None);
    });

    let (by_stream, by_vulkan) = (stream.download(&stream_log).unwrap(), stream.download(vulkan_log.hip()).unwrap());
    for frame in 0..frames {
        let all = |log: &[u32], stamp| log[frame * WORDS..][..WORDS].iter().all(|&word| word == stamp);
        assert!(all(&by_vulkan, frame as u32), "Vulkan's frame {frame} of {ring:?}, with {slow:?} slow");
        assert!(
            frame < slots || all(&by_stream, !((frame - slots) as u32)),
            "the stream's frame {frame} of {ring:?}, with {slow:?} slow"
        );
    }
}

fn in_every_mode(test: impl Fn(&Context, RingDesc)) {
    validated(|context| {
        modes(&context)
            .into_iter()
            .for_each(|(sync, memory)| test(&context, RingDesc::new(WORDS).sync(sync).memory(memory)))
    });
}

#[test]
fn every_word_arrives_in_order_both_ways_whichever_side_is_slow() {
    in_every_mode(|context, desc| {
        for (slots, slow) in
            [1, 3].into_iter().flat_map(|slots| [Slow::Neither, Slow::Stream, Slow::Vulkan].map(|slow| (slots, slow)))
        {
            stamped_frames(context, desc, slots, slow);
        }
    });
}

#[test]
fn vulkan_can_start_and_run_ahead() {
    in_every_mode(|context, desc| {
        let stream = Stream::new(context.hip()).unwrap();
        let mut ring = Ring::<u32>::new(context, &stream, &desc.flow(Flow::ToStream)).unwrap();
        for round in 0..3 {
            assert_refused(ring.stream_turn(), InvalidArgument, "every slot of the ring is with Vulkan");
            (0..3).for_each(|slot| ring.vulkan_turn().unwrap().write(&[10 * round + slot; WORDS]).unwrap());
            assert_refused(ring.vulkan_turn(), InvalidArgument, "with the stream");
            for slot in 0..3 {
                let turn = ring.stream_turn().unwrap();
                assert_eq!(
                    (turn.index(), stream.download(turn.slice()).unwrap()),
                    (slot as usize, vec![10 * round + slot; WORDS])
                );
            }
        }
    });
}

#[test]
fn dropped_and_forgotten_turns_and_failed_submits_do_not_stop_the_ring() {
    in_every_mode(|context, desc| {
        let (stream, mut rng) = (Stream::new(context.hip()).unwrap(), fastrand::Rng::with_seed(1));
        let mut ring = Ring::<u32>::new(context, &stream, &desc.slots(2)).unwrap();
        for frame in 0..60 {
            if rng.usize(..4) == 0 {
                std::mem::forget(ring.stream_turn().unwrap());
            }
            let turn = ring.stream_turn().unwrap();
            stream.fill(turn.slice(), frame).unwrap();
            if rng.bool() {
                turn.hand_over().unwrap()
            } else {
                drop(turn)
            }

            let turn = ring.vulkan_turn().unwrap();
            match rng.usize(..6) {
                0 => drop(turn),
                1 => assert_refused(turn.write(&[0]), InvalidArgument, "1 elements to a slot of 4096"),
                // SAFETY: it fails, and submits nothing.
                2 => assert!(unsafe { turn.submit_with(|_, _| Err(Error::new(Unsupported, "no", "none"))) }.is_err()),
                3 => _ = std::mem::ManuallyDrop::new(turn),
                _ => assert_eq!(turn.read().unwrap(), [frame; WORDS], "{desc:?}"),
            }
        }
        ring.synchronize().unwrap();
    });
}

#[test]
#[ignore = "needs a GPU"]
fn a_stream_turn_that_timed_out_still_uses_up_the_binary_signal_when_it_is_tried_again() {
    validated(|context| {
        if let Err(error) = context.check_sync(SyncMode::Binary) {
            return cannot_run(error.cause());
        }
        let stream = Stream::new(context.hip()).unwrap();
        let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(4).slots(1).sync(SyncMode::Binary)).unwrap();
        let gate = hold(&stream);
        ring.stream_turn().unwrap().hand_over().unwrap();
        drop(ring.vulkan_turn().unwrap());
        context.set_timeout(Duration::from_millis(30));
        (0..2).for_each(|_| assert_refused(ring.stream_turn(), Timeout, "the stream"));

        context.set_timeout(Duration::from_secs(20));
        drop(gate);
        let turn = ring.stream_turn().unwrap();
        stream.fill(turn.slice(), 7).unwrap();
        turn.hand_over().unwrap();
        assert_eq!(ring.vulkan_turn().unwrap().read().unwrap(), [7; 4]);
    });
}

#[test]
fn a_slot_is_refused_to_another_stream_and_to_a_graph_out_of_turn() {
    validated(|context| {
        let [stream, other] = [(); 2].map(|()| Stream::new(context.hip()).unwrap());
        let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(4).slots(1)).unwrap();
        let turn = ring.stream_turn().unwrap();
        assert_refused(other.fill(turn.slice(), 1), InvalidArgument, "another stream's ring");
        let graph = Graph::capture(context.hip(), |capturing| capturing.fill(turn.slice(), 2)).unwrap();
        graph.launch(&stream).unwrap();
        turn.hand_over().unwrap();
        assert_refused(graph.launch(&stream), InvalidArgument, "does not hold");
        assert_eq!(ring.vulkan_turn().unwrap().read().unwrap(), [2; 4]);
    });
}

#[test]
fn a_choice_is_met_or_refused_and_auto_says_what_it_skipped() {
    validated(|context| {
        let stream = Stream::new(context.hip()).unwrap();
        let make = |desc: RingDesc| Ring::<u32>::new(&context, &stream, &desc);
        let auto = make(RingDesc::new(4)).unwrap();
        let better = SyncMode::ALL.iter().take_while(|&&mode| mode != auto.sync());
        assert_eq!((auto.memory(), auto.skipped().len()), (Memory::Shared, better.clone().count()));
        assert!(on_gpu() || auto.sync() == SyncMode::Bridge);
        for (&mode, reason) in better.zip(auto.skipped()) {
            assert!(reason.cause().starts_with(&format!("{mode}: ")));
            assert_refused(make(RingDesc::new(4).sync(mode)), Unsupported, "semaphore");
        }
        assert_refused(make(RingDesc::new(4).slots(0)), InvalidArgument, "0 slots");
        assert_refused(make(RingDesc::new(4).slots(65)), InvalidArgument, "65 slots");
        assert_refused(make(RingDesc::new(0)), InvalidArgument, "not 0");
        assert_refused(make(RingDesc::new(1 << 59)), InvalidArgument, "holds 1 to");
    });
}

#[test]
fn a_stalled_stream_ends_in_a_timeout_that_names_it_and_the_bridge_does_not_block_before_that() {
    validated(|context| {
        let stream = Stream::new(context.hip()).unwrap();
        let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(4).sync(SyncMode::Bridge)).unwrap();
        context.set_timeout(Duration::from_millis(100));
        let gate = hold(&stream);
        (0..3).for_each(|_| ring.stream_turn().unwrap().hand_over().unwrap());
        assert_refused(ring.vulkan_turn().unwrap().prepare_to_present(), Timeout, "the stream's signal to Vulkan");
        context.set_timeout(Duration::from_secs(20));
        drop(gate);
    });
}
