//! Error paths and races that only a driver's failure or delay can open.

use std::sync::Barrier;
use std::time::Duration;

use hip_stand_in::{Machine, change_habits};
use vkhip::ErrorKind::{DeviceLost, Timeout};
use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Graph, Launch, Place, Stream};
use vkhip::vulkan::Semaphore;
use vkhip::{Ring, RingDesc, SemaphoreKind, SyncMode};

use super::on;
use crate::kernels::{Stamp, stamp};
use crate::support::{assert_refused, hold, stream, take_warnings, validated};

#[track_caller]
fn assert_nothing_leaked(printed: Option<String>) {
    let text = printed.unwrap_or_default();
    assert!(!text.contains("stand-in: leak") && !text.contains("is leaked"), "{text}");
}

#[test]
fn commands_that_cannot_be_waited_for_are_leaked_and_the_caller_is_told_to_keep_what_they_use() {
    on(Machine::rocm_6(), "", || {
        validated(|context| {
            let device = context.vulkan();
            let brake = Semaphore::new(device, SemaphoreKind::Timeline).unwrap();
            change_habits("fail-vulkan=vkCreateFence");
            // SAFETY: there are no commands, and the brake outlives the wait below.
            let result =
                unsafe { device.run_once(|_| (), |commands, ()| device.submit(&[commands], &[brake.at(1)], [])) };
            assert_refused(result, Timeout, "vkCreateFence");
            assert_eq!(take_warnings(), 1);

            change_habits("");
            // SAFETY: nothing else signals it.
            unsafe { brake.signal(1) }.unwrap();
            device.wait_idle().unwrap();
        })
    });
}

#[test]
fn a_read_that_cannot_be_waited_for_frees_nothing_that_vulkan_will_write() {
    on(Machine::cuda_13(), "", || {
        validated(|context| {
            let stream = Stream::new(context.hip()).unwrap();
            let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(1 << 18)).unwrap();
            let gate = hold(&stream);
            ring.stream_turn().unwrap().hand_over().unwrap();
            change_habits("fail-vulkan=vkCreateFence");
            context.set_timeout(Duration::from_millis(100));
            assert!(ring.vulkan_turn().unwrap().read().is_err() && take_warnings() > 0);

            change_habits("");
            context.set_timeout(Duration::from_secs(20));
            drop(gate);
            context.vulkan().wait_idle().unwrap();
        })
    });
}

#[test]
fn a_read_from_a_lost_stream_gives_its_error_and_leaks_nothing() {
    let printed = on(Machine::cuda_13(), "", || {
        // Not validated: the layer takes a wait on an exported timeline for a signal, and objects when the host gives that signal.
        let context = vkhip::Context::new().unwrap();
        let stream = Stream::new(context.hip()).unwrap();
        let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(4).sync(SyncMode::Timeline)).unwrap();
        // The stream waits for a signal that never comes, and so never gives its own.
        let never = vkhip::SharedSemaphore::new(&context, SyncMode::Timeline).unwrap();
        // SAFETY: a timeline may be waited for at any time.
        unsafe { never.wait(&stream, 1) }.unwrap();
        ring.stream_turn().unwrap().hand_over().unwrap();
        change_habits("lose=cuStreamQuery");
        assert_refused(ring.vulkan_turn().unwrap().read(), DeviceLost, "CUDA_ERROR_ILLEGAL_ADDRESS");
        assert_eq!(take_warnings(), 0);
    });
    assert_nothing_leaked(printed);
}

/// Vulkan's queue is waiting for a signal that a lost stream will never give, and the ring is the last to go.
#[test]
fn what_the_queue_uses_can_be_dropped_before_a_ring_whose_stream_is_lost() {
    let printed = on(Machine::rocm_6(), "", || {
        validated(|context| {
            let stream = Stream::new(context.hip()).unwrap();
            let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(4)).unwrap();
            let finished = context.vulkan().keep(Semaphore::new(context.vulkan(), SemaphoreKind::Timeline).unwrap());
            change_habits("lose=hipEventQuery");
            ring.stream_turn().unwrap().hand_over().unwrap();
            // SAFETY: it submits no commands, and the semaphore waits for the queue.
            unsafe { ring.vulkan_turn().unwrap().submit(&[], &[], &[finished.at(1)]) }.unwrap();
            drop(finished);
            assert_eq!(take_warnings(), 0);
            // Each free fails, and says so.
            drop((ring, stream, context));
            take_warnings();
        })
    });
    assert_nothing_leaked(printed);
}

#[test]
fn a_graph_that_was_let_in_during_a_turn_runs_before_the_slot_is_handed_over() {
    on(Machine::rocm_6(), "slow=hipGraphLaunch", || {
        validated(|context| {
            let stream = Stream::new(context.hip()).unwrap();
            let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(4).slots(1)).unwrap();
            let turn = ring.stream_turn().unwrap();
            let graph = Graph::capture(context.hip(), |capturing| capturing.fill(turn.slice(), 2)).unwrap();
            stream.fill(turn.slice(), 1).unwrap();
            std::mem::forget(turn);

            let started = Barrier::new(2);
            std::thread::scope(|scope| {
                let launch = scope.spawn(|| (started.wait(), graph.launch(&stream)).1);
                started.wait();
                std::thread::sleep(Duration::from_millis(10));
                ring.stream_turn().unwrap().hand_over().unwrap();
                let seen = ring.vulkan_turn().unwrap().read().unwrap();
                // Either it was in time, or it was refused.
                assert_eq!(seen, if launch.join().unwrap().is_ok() { [2; 4] } else { [1; 4] });
            });
        })
    });
}

#[test]
fn hipblaslt_is_not_opened_during_a_capture_since_it_would_exit_the_process() {
    on(Machine::rocm_6(), "", || {
        let stream = stream();
        let desc = MatmulDesc::new(1, 1, 1).engine(vkhip::hip::blas::Engine::Library);
        let during = Graph::capture(stream.device(), |_| Matmul::<f32>::new(&stream, &desc).map(drop));
        assert_refused(during, vkhip::ErrorKind::InvalidArgument, "capture");

        let (three, product) = (Buffer::from_slice(&stream, &[3.0]).unwrap(), Buffer::new(stream.device(), 1).unwrap());
        Matmul::<f32>::new(&stream, &desc).unwrap().run(&stream, Operands::new(&three, &three, &product)).unwrap();
        assert_eq!(stream.download(&product).unwrap(), [9.0]);
    });
}

#[test]
fn memory_whose_free_was_deferred_is_freed_once_the_gpu_is_idle() {
    let printed = on(Machine::rocm_6(), "frees-wait", || {
        let busy = stream();
        let (device, all) = (busy.device(), busy.device().free_memory().unwrap() as usize);
        let small = Buffer::<u8>::new_in(device, 1 << 20, Place::Pinned).unwrap();
        let gate = hold(&busy);
        drop(small);
        assert_eq!(device.free_memory().unwrap() as usize, all - (1 << 20));
        drop(gate);
        busy.synchronize().unwrap();
        assert_eq!(device.free_memory().unwrap() as usize, all);
    });
    assert_nothing_leaked(printed);
}

/// More than an eighth of the stand-in's memory, so its free cannot be put off.
const LARGE: usize = 600 << 20;

#[test]
fn a_free_that_must_wait_lets_other_threads_queue_the_work_that_it_is_waiting_for() {
    let printed = on(Machine::rocm_6(), "frees-wait", || {
        let busy = stream();
        let (device, all) = (busy.device(), busy.device().free_memory().unwrap());
        let (large, other) = (Buffer::<u8>::new(device, LARGE).unwrap(), Stream::new(device).unwrap());
        let gate = hold(&busy);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(Duration::from_millis(50));
                other.host_fn(move || drop(gate)).unwrap();
            });
            drop(large);
            assert!(busy.query().unwrap(), "the drop gave up");
        });
        assert_eq!(device.free_memory().unwrap(), all);
    });
    assert_nothing_leaked(printed);
}

#[test]
fn the_last_device_does_not_wait_for_ever_on_a_stream_that_it_had_borrowed() {
    on(Machine::rocm_6(), "frees-wait", || {
        let theirs = their_stream();
        let device = crate::support::device();
        // SAFETY: it is a stream of the first device, and is never destroyed.
        let borrowed = unsafe { Stream::from_raw(&device, theirs) }.unwrap();
        let pinned = Buffer::<u8>::new_in(&device, 64, Place::Pinned).unwrap();
        let _gate = hold(&borrowed);
        device.set_timeout(Duration::from_millis(50));
        drop((borrowed, pinned, device));
        assert_eq!(take_warnings(), 1);
    });
}

/// A stream that vkhip knows nothing of.
fn their_stream() -> *mut std::ffi::c_void {
    let runtime = crate::support::device().info().runtime.path.clone().unwrap();
    let mut stream = std::ptr::null_mut();
    // SAFETY: it is the HIP runtime, which stays loaded, and the function has this type.
    unsafe {
        let runtime = libloading::Library::new(runtime).unwrap();
        let create =
            runtime.get::<unsafe extern "C" fn(*mut *mut std::ffi::c_void, u32) -> u32>(b"hipStreamCreateWithFlags");
        assert_eq!(create.unwrap()(&mut stream, 1), 0);
    }
    stream
}

#[test]
fn hipblaslt_is_neither_opened_nor_closed_when_that_would_exit_the_process() {
    on(Machine::rocm_6(), "nearly-full", || {
        let stream = stream();
        assert_refused(
            stream.device().matmul_library(),
            vkhip::ErrorKind::OutOfMemory,
            "no room for a hipBLASLt handle",
        );
        change_habits("");
        stream.device().matmul_library().unwrap();
        change_habits("lose=hipStreamQuery");
        assert_refused(stream.synchronize(), DeviceLost, "hipErrorIllegalAddress");
    });
}

/// Captures a cooperative launch that adds 1 to a cell, and gives the cell after two launches of the graph.
fn capture_cooperatively() -> vkhip::Result<Vec<u32>> {
    let stream = stream();
    let (kernel, cell) = (stamp(stream.device()), Buffer::from_slice(&stream, &[0])?);
    let (launch, arguments) = (Launch::new([1; 3], [1; 3]).cooperatively(), Stamp { cells: cell.ptr(), size: [1; 3] });
    // SAFETY: the buffer holds the box, and outlives the graph's launches.
    let graph = Graph::capture(stream.device(), |capturing| unsafe { capturing.launch(&kernel, launch, &arguments) })?;
    graph.launch(&stream).and_then(|()| graph.launch(&stream))?;
    stream.download(&cell)
}

#[test]
fn hip_6_is_not_left_to_run_a_cooperative_launch_outside_its_graph() {
    on(Machine::rocm_6(), "cooperative", || {
        assert_refused(
            capture_cooperatively(),
            vkhip::ErrorKind::Unsupported,
            "HIP 6.3 cannot put a cooperative launch",
        );
    });
}

#[test]
fn hip_7_2_captures_a_cooperative_launch() {
    on(Machine::rocm_6(), "cooperative version=70253211", || assert_eq!(capture_cooperatively().unwrap(), [2]));
}

#[test]
fn a_block_beyond_a_kernels_launch_bounds_is_not_taken_for_a_lost_device() {
    on(Machine::rocm_6(), "launch-bounds=2", || {
        let stream = stream();
        let (kernel, cell) = (stamp(stream.device()), Buffer::from_slice(&stream, &[0]).unwrap());
        let arguments = Stamp { cells: cell.ptr(), size: [1; 3] };
        // SAFETY: the buffer holds the box.
        let launch = |threads| unsafe { stream.launch(&kernel, Launch::new([1; 3], [threads, 1, 1]), &arguments) };
        assert_refused(launch(3), vkhip::ErrorKind::InvalidArgument, "a block of [3, 1, 1] threads");
        assert_eq!(launch(2).and_then(|()| stream.download(&cell)).unwrap(), [1]);
        change_habits("lose=hipModuleLaunchKernel");
        assert_refused(launch(2), DeviceLost, "hipErrorIllegalAddress");
    });
}

#[test]
fn cublaslt_is_opened_again_after_it_failed_to_open() {
    on(Machine::cuda_13(), "fail=cublasLtCreate", || {
        let device = crate::support::device();
        assert_refused(device.matmul_library(), vkhip::ErrorKind::Call, "cublasLtCreate");
        change_habits("");
        assert_eq!(device.matmul_library().unwrap().name, "cuBLASLt");
    });
}
