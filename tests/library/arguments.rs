//! Kernels with several parameters, and source with defines, headers and templates.

use std::ffi::c_void;

use vkhip::ErrorKind::{Compile, InvalidArgument};
use vkhip::hip::{
    Argument, Buffer, ByValue, Device, DevicePtr, Graph, Kernel, Launch, Module, Source, Stream, Threads,
};
use vkhip::{Ring, RingDesc};

use crate::support::{assert_refused, pause, stream, validated};

/// Every argument but the first needs padding in front of it.
pub const SOURCE: &str = "
struct Padded { char small; double large; };
__global__ void mixed(char a, double* to, short b, Padded c, const float* from) {
    to[threadIdx.x] = a + b + c.small + c.large + from[threadIdx.x];
}
__global__ void none() {}";

#[derive(Clone, Copy)]
#[repr(C)]
struct Padded(u8, f64);

#[derive(Clone, Copy)]
#[repr(C)]
struct Mixed(u8, DevicePtr<f64>, i16, Padded, DevicePtr<f32>);

unsafe extern "C-unwind" fn mixed_on_host(arguments: *const c_void, threads: &Threads) {
    // SAFETY: it is launched with these arguments, and each buffer has an element for each thread.
    unsafe {
        let Mixed(a, to, b, c, from) = *arguments.cast();
        for x in threads.start[0] as usize..threads.end[0] as usize {
            *to.as_ptr().add(x) = f64::from(a) + f64::from(b) + f64::from(c.0) + c.1 + f64::from(*from.as_ptr().add(x));
        }
    }
}

pub fn mixed(device: &Device) -> Kernel {
    let module = match device.info().compiles_kernels {
        true => Module::compile(device, "mixed.hip", SOURCE),
        false => Module::from_host(device, &[("mixed", mixed_on_host)]),
    };
    module.unwrap().kernel("mixed").unwrap()
}

pub fn threads(count: u32) -> Launch {
    Launch::new([1; 3], [count, 1, 1])
}

/// Adds 4321 to two floats.
pub fn launch_mixed(stream: &Stream, kernel: &Kernel, to: &dyn Argument, from: &dyn Argument) -> vkhip::Result<()> {
    // SAFETY: these are the kernel's parameters, and the callers give two elements.
    unsafe { stream.launch_with(kernel, threads(2), &[&1u8, to, &20i16, &ByValue(Padded(100, 4200.0)), from]) }
}

#[test]
fn scalars_structs_buffers_slices_and_pointers_all_arrive() {
    let stream = stream();
    let (kernel, to) = (mixed(stream.device()), Buffer::from_slice(&stream, &[0f64; 4]).unwrap());
    let from = Buffer::from_slice(&stream, &[0.25f32, 0.5, 0.75]).unwrap();
    launch_mixed(&stream, &kernel, &to, &from.slice(1..).unwrap()).unwrap();
    launch_mixed(&stream, &kernel, &to.slice(2..).unwrap().ptr(), &&from).unwrap();
    assert_eq!(stream.download(&to).unwrap(), [4321.5, 4321.75, 4321.25, 4321.5]);
}

#[test]
fn a_buffer_in_the_list_lives_until_the_kernel_or_its_graph_is_done() {
    let stream = stream();
    let (device, to) = (stream.device(), Buffer::<f64>::new(stream.device(), 2).unwrap());
    let (kernel, from) = (mixed(device), Buffer::from_slice(&stream, &[1f32, 2.0]).unwrap());
    let graph = Graph::capture(device, |stream| launch_mixed(stream, &kernel, &to, &from)).unwrap();
    drop(from);
    let other = Buffer::from_slice(&stream, &[7f32, 8.0]).unwrap();
    graph.launch(&stream).unwrap();
    assert_eq!(stream.download(&to).unwrap(), [4322.0, 4323.0]);

    pause(&stream, 30);
    launch_mixed(&stream, &kernel, &to, &other).unwrap();
    drop(other);
    assert!(stream.query().unwrap(), "the buffer was freed before the kernel had run");
    assert_eq!(stream.download(&to).unwrap(), [4328.0, 4329.0]);
}

#[test]
fn a_slot_in_the_list_is_checked_for_its_turn() {
    validated(|context| {
        let [stream, other] = [(); 2].map(|()| Stream::new(context.hip()).unwrap());
        let (kernel, from) = (mixed(context.hip()), Buffer::from_slice(&stream, &[1f32, 2.0]).unwrap());
        let mut ring = Ring::<f64>::new(&context, &stream, &RingDesc::new(2)).unwrap();
        let turn = ring.stream_turn().unwrap();
        assert_refused(launch_mixed(&other, &kernel, &turn.slice(), &from), InvalidArgument, "another stream's ring");
        launch_mixed(&stream, &kernel, &turn.slice(), &from).unwrap();
        turn.hand_over().unwrap();
        assert_eq!(ring.vulkan_turn().unwrap().read().unwrap(), [4322.0, 4323.0]);
    });
}

#[test]
fn arguments_past_the_limits_are_refused() {
    #[derive(Clone, Copy)]
    #[repr(align(32))]
    struct Wide;
    let stream = stream();
    let kernel = mixed(stream.device());
    // SAFETY: neither is launched.
    unsafe {
        assert_refused(stream.launch_with(&kernel, threads(1), &[&0u8, &[0u32; 1024]]), InvalidArgument, "byte 4100");
        assert_refused(stream.launch_with(&kernel, threads(1), &[&ByValue(Wide)]), InvalidArgument, "aligned to 32");
    }
}

#[test]
fn a_wrong_count_or_size_is_an_error() {
    let stream = stream();
    let module = Module::compile(stream.device(), "mixed.hip", SOURCE).unwrap();
    let [mixed, none] = ["mixed", "none"].map(|name| module.kernel(name).unwrap());
    assert_eq!((mixed.parameters().unwrap(), none.parameters().unwrap()), (&[1, 8, 2, 16, 8][..], &[][..]));
    // SAFETY: only the kernel with no parameters is launched.
    unsafe {
        let too_wide: [&dyn Argument; 5] = [&1u8, &0u64, &20i32, &[0u64; 2], &0u64];
        assert_refused(stream.launch_with(&mixed, threads(1), &too_wide), InvalidArgument, "given [1, 8, 4, 16, 8]");
        assert_refused(stream.launch_with(&mixed, threads(1), &too_wide[..2]), InvalidArgument, "given [1, 8]");
        assert_refused(stream.launch(&mixed, threads(1), &[0u64; 6]), InvalidArgument, "[1, 8, 2, 16, 8] bytes");
        assert_refused(stream.launch_with(&none, threads(1), &[&0]), InvalidArgument, "given [4]");
        stream.launch_with(&none, threads(1), &[]).and_then(|()| stream.launch(&none, threads(1), &0)).unwrap();
    }
    stream.synchronize().unwrap();
}

#[test]
fn defines_headers_options_and_instances_reach_the_compiler() {
    let stream = stream();
    let text = "\u{feff}#include \"maths/twice.h\"\r\n#include <empty.h>\r
        template <class V, int N> __global__ void fill(V* to) { *to = twice(V(T)) + N + FROM_OPTION; }";
    let source = Source::new("fill.hip", text)
        .header("maths/twice.h", "template <class V> __device__ V twice(V a) { return a + a; }")
        .header("empty.h", "")
        .define("T", "(1 + 0.25)")
        .option("-DFROM_OPTION=100")
        .instance("fill<float, 10>")
        .instance("fill<int, 20>");
    let module = Module::compile_with(stream.device(), &source).unwrap();
    let to = Buffer::<u32>::new(stream.device(), 1).unwrap();
    for (name, expected) in [("fill<float,10>", 112.5f32.to_bits()), ("fill<int, 20>", 122)] {
        // SAFETY: it writes one word.
        unsafe { stream.launch_with(&module.kernel(name).unwrap(), threads(1), &[&to]) }.unwrap();
        assert_eq!(stream.download(&to).unwrap(), [expected]);
    }
    assert_refused(module.kernel("fill<double, 1>"), InvalidArgument, "the module has");
    let compile = |source| Module::compile_with(stream.device(), &source);
    assert_refused(compile(source.clone().define("A", "1\n#error")), InvalidArgument, "cannot define");
    assert_refused(compile(source.instance("missing<int>")), Compile, "missing");
}
