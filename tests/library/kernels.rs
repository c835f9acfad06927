//! Modules and launches.

use std::ffi::c_void;

use vkhip::ErrorKind::{Compile, InvalidArgument, Panicked, Unsupported};
use vkhip::hip::{Backend, Buffer, Device, DevicePtr, Kernel, Launch, Module, Stream, Threads};

use crate::support::{assert_refused, gpu_stream, stream};

/// Adds a number made of its position to each cell of a box.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Stamp {
    pub cells: DevicePtr<u32>,
    pub size: [u32; 3],
}

const SOURCE: &str = r#"
#include <hip/hip_runtime.h>
struct Stamp { unsigned* cells; unsigned size[3]; };
extern "C" __global__ void stamp(Stamp s) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < s.size[0] && y < s.size[1] && z < s.size[2]) s.cells[(z * s.size[1] + y) * s.size[0] + x] += 1 + x + 100 * y + 10000 * z;
}
// Each block waits until all have arrived, then passes what it saw through shared memory.
extern "C" __global__ void meet(unsigned* cells) {
    extern __shared__ unsigned seen[];
    if (threadIdx.x == 0) {
        atomicAdd(cells, 1);
        while ((seen[0] = atomicAdd(cells, 0)) < gridDim.x) {}
    }
    __syncthreads();
    if (threadIdx.x == 1) cells[1 + blockIdx.x] = seen[0];
}"#;

unsafe extern "C-unwind" fn stamp_on_host(arguments: *const c_void, threads: &Threads) {
    // SAFETY: it is launched with a `Stamp`.
    let Stamp { cells, size } = unsafe { *arguments.cast() };
    let along = |axis: usize| threads.start[axis]..threads.end[axis].min(size[axis]);
    for (z, y, x) in along(2).flat_map(|z| along(1).flat_map(move |y| along(0).map(move |x| (z, y, x)))) {
        // SAFETY: the cell is within the box, and is this thread's alone.
        unsafe { *cells.as_ptr().add(((z * size[1] + y) * size[0] + x) as usize) += 1 + x + 100 * y + 10000 * z };
    }
}

fn module(device: &Device) -> Module {
    match device.info().compiles_kernels {
        true => Module::compile(device, "stamp.hip", SOURCE),
        false => Module::from_host(device, &[("stamp", stamp_on_host)]),
    }
    .unwrap()
}

pub fn stamp(device: &Device) -> Kernel {
    module(device).kernel("stamp").unwrap()
}

#[test]
fn every_thread_of_a_launch_runs_once() {
    let stream = stream();
    let kernel = stamp(stream.device());
    for (size, block) in [
        ([1, 1, 1], [1, 1, 1]),
        ([97, 1, 1], [32, 1, 1]),
        ([9, 31, 1], [8, 4, 1]),
        ([5, 3, 11], [2, 2, 2]),
        ([4, 0, 2], [4, 4, 1]),
    ] {
        let position = |i: u32| 1 + i % size[0] + 100 * (i / size[0] % size[1]) + 10000 * (i / size[0] / size[1]);
        let expected: Vec<_> = (0..size.iter().product()).map(position).collect();
        let cells = Buffer::from_slice(&stream, &vec![0; expected.len()]).unwrap();
        // SAFETY: the buffer holds the box.
        unsafe { stream.launch(&kernel, Launch::covering(size, block), &Stamp { cells: cells.ptr(), size }) }.unwrap();
        assert_eq!(stream.download(&cells).unwrap(), expected);
    }
}

#[test]
fn a_missing_kernel_or_an_impossible_launch_is_refused() {
    let stream = stream();
    assert_refused(module(stream.device()).kernel("stump"), InvalidArgument, "\"stump\"");
    let (kernel, cells) = (stamp(stream.device()), Buffer::new(stream.device(), 0).unwrap());
    for (grid, block) in
        [([1; 3], [0, 1, 1]), ([1; 3], [64, 32, 1]), ([1, 65_536, 1], [1; 3]), ([1 << 30, 1, 1], [4, 1, 1])]
    {
        // SAFETY: the box is empty.
        let result =
            unsafe { stream.launch(&kernel, Launch::new(grid, block), &Stamp { cells: cells.ptr(), size: [0; 3] }) };
        assert_refused(result, InvalidArgument, "cannot launch");
    }
}

#[test]
fn the_cpu_says_what_it_lacks_and_reports_a_kernels_panic() {
    unsafe extern "C-unwind" fn panics(_: *const c_void, _: &Threads) {
        panic!("on purpose");
    }
    let device = Device::open(&Backend::Cpu.devices().unwrap()[0]).unwrap();
    let stream = Stream::new(&device).unwrap();
    // SAFETY: it is refused unread.
    assert_refused(unsafe { Module::load(&device, b".version 8.0") }, Unsupported, "cannot load a GPU's code");
    let (kernel, one) = (
        Module::from_host(&device, &[("panics", panics)]).unwrap().kernel("panics").unwrap(),
        Launch::new([1; 3], [1; 3]),
    );
    // SAFETY: the kernel touches nothing.
    unsafe {
        assert_refused(stream.launch(&kernel, one.cooperatively(), &0), Unsupported, "no cooperative launches");
        stream.launch(&kernel, one, &0).unwrap();
    }
    assert_refused(stream.synchronize(), Panicked, "a kernel panicked: on purpose");
}

#[test]
fn a_compile_error_carries_the_compilers_log_with_the_sources_own_lines() {
    let source = "\n\nextern \"C\" __global__ void broken(int* p) { *p = no_such_name; }";
    let error = Module::compile(stream().device(), "broken.hip", source).unwrap_err();
    let has_the_line = ["broken.hip:3:", "broken.hip(3)"].iter().any(|place| error.cause().contains(place));
    assert!(error.kind() == Compile && has_the_line && error.cause().contains("no_such_name"), "{error}");
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_takes_no_host_functions() {
    assert_refused(Module::from_host(gpu_stream().device(), &[]), Unsupported, "cannot run host kernels");
}

#[test]
#[ignore = "needs a GPU"]
fn the_blocks_of_a_cooperative_launch_can_wait_for_each_other() {
    let stream = gpu_stream();
    let (kernel, cells) =
        (module(stream.device()).kernel("meet").unwrap(), Buffer::from_slice(&stream, &[0u32; 9]).unwrap());
    let launch = Launch::new([8, 1, 1], [64, 1, 1]).with_shared_bytes(4).cooperatively();
    // SAFETY: the kernel takes one pointer, to a counter and a cell a block.
    let result = unsafe { stream.launch(&kernel, launch, &cells.ptr()) };
    if stream.device().info().cooperative_launch {
        assert_eq!(result.and_then(|()| stream.download(&cells)).unwrap(), [8; 9]);
    } else {
        assert_refused(result, Unsupported, "no cooperative launches");
    }
}
