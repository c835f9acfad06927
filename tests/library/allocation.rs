//! A frame with imported semaphores allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Launch, Stream};
use vkhip::{Ring, RingDesc, SyncMode};

use crate::kernels::{Stamp, stamp};
use crate::support::{cannot_run, on_gpu, validated};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes on to the system's allocator, and the counter needs no allocation of its own.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
#[ignore = "needs a GPU"]
fn a_frame_with_imported_semaphores_allocates_on_neither_host_nor_device() {
    assert!(on_gpu(), "this test needs a GPU: run scripts/test --gpu");
    validated(|context| {
        let imported =
            [SyncMode::Timeline, SyncMode::Binary].into_iter().find(|&sync| context.check_sync(sync).is_ok());
        let Some(sync) = imported else { return cannot_run("this driver imports no semaphores") };
        let (stream, kernel) = (Stream::new(context.hip()).unwrap(), stamp(context.hip()));
        let mut ring = Ring::<f32>::new(&context, &stream, &RingDesc::new(256 * 256).sync(sync)).unwrap();
        let matmul = Matmul::<f32>::new(&stream, &MatmulDesc::new(256, 256, 256)).unwrap();
        let ones = Buffer::from_slice(&stream, &vec![1f32; 256 * 256]).unwrap();
        let cells = Buffer::from_slice(&stream, &[0u32]).unwrap();
        let before = ALLOCATIONS.get();
        for _ in 0..100 {
            let turn = ring.stream_turn().unwrap();
            let arguments = Stamp { cells: cells.ptr(), size: [1; 3] };
            // SAFETY: the buffer holds the box.
            unsafe { stream.launch(&kernel, Launch::new([1; 3], [1; 3]), &arguments) }.unwrap();
            matmul.run(&stream, Operands::new(&ones, &ones, turn.slice())).unwrap();
            turn.hand_over().unwrap();
            // SAFETY: it submits no commands.
            unsafe { ring.vulkan_turn().unwrap().submit(&[], &[], &[]) }.unwrap();
        }
        // Every buffer has a record on the host, so this counts those too.
        assert_eq!(ALLOCATIONS.get(), before);
        assert_eq!(stream.download(&cells).unwrap(), [100]);
    });
}
