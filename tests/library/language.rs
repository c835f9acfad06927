//! HIP source means the same on the CPU as on a GPU, and what the CPU lacks is refused by name.

use vkhip::ErrorKind::InvalidArgument;
use vkhip::half::f16;
use vkhip::hip::{Argument, Buffer, ByValue, Launch, Module, Stream};

use crate::support::{assert_refused, stream};

fn compiled() -> (Stream, Module) {
    let stream = stream();
    let module = Module::compile(stream.device(), "language.hip", include_str!("language.hip")).unwrap();
    (stream, module)
}

fn run(stream: &Stream, module: &Module, name: &str, launch: Launch, arguments: &[&dyn Argument]) {
    // SAFETY: each test gives its kernel's parameters, and arrays with an element for each thread.
    unsafe { stream.launch_with(&module.kernel(name).unwrap(), launch, arguments) }.unwrap();
}

#[test]
fn a_block_shares_memory_between_its_barriers() {
    let (stream, module) = compiled();
    let values = Buffer::from_slice(&stream, &Vec::from_iter(0..128 * 50)).unwrap();
    let total = Buffer::from_slice(&stream, &[0]).unwrap();
    // SAFETY: any factor and any count will do.
    let (factor, launches) =
        unsafe { (module.global::<i32>("factor").unwrap(), module.global::<u32>("launches").unwrap()) };
    assert_eq!(stream.download(&factor).unwrap(), [2]);
    stream.upload(&factor, &[3]).unwrap();
    run(&stream, &module, "sums::tree<128>", Launch::new([50, 1, 1], [32, 5, 1]), &[&total, &values]);
    assert_eq!(stream.download(&total).unwrap(), [3 * (0..128 * 50).sum::<i32>()]);
    assert_eq!(stream.download(&launches).unwrap(), [0, 1]);

    let values = Buffer::from_slice(&stream, &Vec::from_iter(0..1024 * 9u32)).unwrap();
    run(&stream, &module, "reverse", Launch::new([9, 1, 1], [1024, 1, 1]).with_shared_bytes(4096), &[&values]);
    assert_eq!(stream.download(&values).unwrap(), Vec::from_iter((0..1024 * 9).map(|i| (i ^ 1023) + 512)));
}

#[test]
fn atomics_lose_nothing_between_cores() {
    let (stream, module) = compiled();
    let (words, sum) =
        (Buffer::from_slice(&stream, &[0u32; 5]).unwrap(), Buffer::from_slice(&stream, &[0f32]).unwrap());
    let count = 127 * 257;
    run(&stream, &module, "contend", Launch::new([257, 1, 1], [127, 1, 1]), &[&words, &sum]);
    let all_xored = (0..count).fold(0, |all, i| all ^ i);
    assert_eq!(stream.download(&words).unwrap(), [count, count - 1, all_xored, count % 1000, 3 * count]);
    assert_eq!(stream.download(&sum).unwrap(), [count as f32 / 2.0]);
}

#[test]
fn every_f16_widens_and_every_tie_rounds_as_the_standard_says() {
    let (stream, module) = compiled();
    let halves = Vec::from_iter((0..=u16::MAX).map(f16::from_bits));
    let between = |i: usize| {
        let [low, high] = [i, (i + 1) % halves.len()].map(|i| halves[i].to_f32().clamp(-65536.0, 65536.0));
        low + (high - low) * [0.5, 0.499, 0.501][i % 3]
    };
    let floats = Vec::from_iter((0..halves.len()).map(between));
    let (narrow, wide) =
        (Buffer::<f16>::new(stream.device(), 65536).unwrap(), Buffer::<f32>::new(stream.device(), 65536).unwrap());
    let given = Buffer::from_slice(&stream, &floats).unwrap();
    run(&stream, &module, "convert", Launch::new([256, 1, 1], [256, 1, 1]), &[&narrow, &wide, &given]);
    let same = |a: f32, b: f32| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    for (i, (narrow, wide)) in
        stream.download(&narrow).unwrap().into_iter().zip(stream.download(&wide).unwrap()).enumerate()
    {
        assert!(same(narrow.to_f32(), f16::from_f32(floats[i]).to_f32()) && same(wide, halves[i].to_f32()), "{i:#x}");
    }
}

#[test]
fn an_overload_is_found_by_its_symbol_and_a_vector_arrives_whole() {
    #[derive(Clone, Copy)]
    #[repr(C, align(16))]
    struct Float4([f32; 4]);
    let (stream, module) = compiled();
    assert_refused(module.kernel("overloaded"), InvalidArgument, "_Z10overloadedPi");
    let (to, one) = (Buffer::<f32>::new(stream.device(), 4).unwrap(), Launch::new([1; 3], [1; 3]));
    let symbol = module
        .kernel("overloaded")
        .unwrap_err()
        .cause()
        .split('"')
        .find(|word| word.contains("float") || word.contains("Vector"))
        .unwrap()
        .to_owned();
    run(&stream, &module, &symbol, one, &[&to, &ByValue(Float4([1.0, 4.0, 0.0, 2.5]))]);
    assert_eq!(stream.download(&to).unwrap(), [2.5, 11.0, 3.0, 7.0]);
}

#[test]
fn a_template_has_dynamic_shared_memory_and_infinity_is_a_constant() {
    let source = "
        #include <math.h>
        __device__ __noinline__ float least(float a) { constexpr float most = INFINITY, none = NAN; return fminf(fminf(a, none), most); }
        template <class T> __global__ void swap(T* p) {
            extern __shared__ T row[];
            row[threadIdx.x] = p[threadIdx.x];
            __syncthreads();
            p[threadIdx.x] = least(row[1 - threadIdx.x]);
        }
        template __global__ void swap<float>(float*);";
    let stream = stream();
    let module = Module::compile(stream.device(), "swap.hip", source).unwrap();
    let values = Buffer::from_slice(&stream, &[3.0, f32::INFINITY]).unwrap();
    run(&stream, &module, "swap<float>", Launch::new([1; 3], [2, 1, 1]).with_shared_bytes(8), &[&values]);
    assert_eq!(stream.download(&values).unwrap(), [f32::INFINITY, 3.0]);
}

#[cfg(target_os = "linux")]
mod on_the_cpu {
    use vkhip::ErrorKind::{Compile, Panicked, Unsupported};
    use vkhip::hip::{Backend, Device, Source};

    use super::*;

    fn cpu() -> Device {
        Device::open(&Backend::Cpu.devices().unwrap()[0]).unwrap()
    }

    #[test]
    fn what_needs_a_warp_is_a_compile_error_that_names_it_and_its_line() {
        let tile = "cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block())";
        for (call, name) in
            [("__shfl_down(*p, 1)", "no __shfl_down"), ("__syncwarp()", "no __syncwarp"), (tile, "tiled_partition")]
        {
            let source = format!("__global__ void f(int* p) {{\n{call};\n}}");
            for words in ["the CPU back end has no warps", name, "warp.hip:2:"] {
                assert_refused(Module::compile(&cpu(), "warp.hip", &source), Compile, words);
            }
        }
    }

    #[test]
    fn compiling_runs_none_of_the_source() {
        let source = "__device__ int* nowhere; __device__ int first = *nowhere;";
        assert_refused(Module::compile(&cpu(), "load.hip", source), Compile, "initialised by a constant");
    }

    #[test]
    fn fast_math_works_and_leaves_the_callers_arithmetic_alone() {
        let stream = Stream::new(&cpu()).unwrap();
        for option in ["-ffast-math", "-Ofast"] {
            let source = Source::new("fast.hip", "__global__ void f(float* p) { *p = *p / 4 + __FINITE_MATH_ONLY__; }");
            let module = Module::compile_with(stream.device(), &source.option(option)).unwrap();
            let value = Buffer::from_slice(&stream, &[8f32]).unwrap();
            run(&stream, &module, "f", Launch::new([1; 3], [1; 3]), &[&value]);
            assert_eq!(stream.download(&value).unwrap(), [3.0]);
            assert_eq!((std::hint::black_box(f32::MIN_POSITIVE) / 2.0).to_bits(), 1 << 22, "{option}");
        }
    }

    #[test]
    fn what_a_gpu_forgives_is_right_or_ends_only_its_launch() {
        let source = "
            __device__ int sign(int a) { if (a > 0) return 1; }
            __global__ void divide(int* p, int a, int b) { *p = a / b; }
            __global__ void modulo(int* p, int a, int b) { *p = (unsigned long long)a % b; }
            __global__ void wraps(int* p, int a, int) { *p = a + 1 < a; }
            __global__ void returns(int* p, int a, int) { *p = sign(a); }";
        let stream = Stream::new(&cpu()).unwrap();
        let module = Module::compile(stream.device(), "undefined.hip", source).unwrap();
        let result = Buffer::from_slice(&stream, &[0]).unwrap();
        let of = |name, a: i32, b: i32| {
            run(&stream, &module, name, Launch::new([1; 3], [1; 3]), &[&result, &a, &b]);
            stream.download(&result).map(|values| values[0])
        };
        for (name, a, b) in [("divide", 1, 0), ("divide", i32::MIN, -1), ("modulo", 1, 0)] {
            assert_refused(of(name, a, b), Panicked, "integer division");
        }
        assert_refused(of("returns", 0, 0), Panicked, "without returning");
        assert_eq!([of("wraps", i32::MAX, 0).unwrap(), of("divide", -7, 2).unwrap()], [1, -3]);
    }

    #[test]
    fn the_compiler_may_be_named_with_a_wrapper() {
        let wrapped = |command: &mut std::process::Command| _ = command.env("CXX", "env c++");
        crate::alone::alone_with(wrapped, || {
            Module::compile(&cpu(), "f.hip", "__global__ void f() {}").unwrap().kernel("f").unwrap();
        });
    }

    #[test]
    fn a_failed_assert_ends_its_launch_and_the_stream_goes_on() {
        let stream = Stream::new(&cpu()).unwrap();
        let source = "__global__ void f(int* p, int most) {\n__syncthreads(); assert(threadIdx.x < most); __syncthreads(); *p = most; }";
        let module = Module::compile(stream.device(), "assert.hip", source).unwrap();
        let (to, launch) = (Buffer::from_slice(&stream, &[0]).unwrap(), Launch::new([1; 3], [8, 1, 1]));
        run(&stream, &module, "f", launch, &[&to, &5]);
        assert_refused(stream.synchronize(), Panicked, "assert.hip:2: assert(threadIdx.x < most) failed");
        assert_eq!(stream.download(&to).unwrap(), [0]);
        run(&stream, &module, "f", launch, &[&to, &8]);
        assert_eq!(stream.download(&to).unwrap(), [8]);
        // SAFETY: it is refused.
        let result =
            unsafe { stream.launch_with(&module.kernel("f").unwrap(), launch.with_shared_bytes(65537), &[&to, &8]) };
        assert_refused(result, InvalidArgument, "65537 bytes");
    }

    /// Each block waits for the other, so they cannot have run in turn.
    #[test]
    fn two_blocks_run_at_once() {
        if std::thread::available_parallelism().unwrap().get() < 2 {
            return crate::support::cannot_run("there is one core");
        }
        let stream = Stream::new(&cpu()).unwrap();
        let source = "__global__ void meet(int* p) { atomicAdd(p, 1); while (atomicAdd(p, 0) < 2) {} }";
        let (module, count) =
            (Module::compile(stream.device(), "meet.hip", source).unwrap(), Buffer::from_slice(&stream, &[0]).unwrap());
        run(&stream, &module, "meet", Launch::new([2, 1, 1], [1; 3]), &[&count]);
        assert_eq!(stream.download(&count).unwrap(), [2]);
    }

    #[test]
    fn with_no_compiler_the_error_says_what_to_do() {
        let without = |command: &mut std::process::Command| _ = command.env("CXX", "no-such-compiler");
        crate::alone::alone_with(without, || {
            let error = Module::compile(&cpu(), "f.hip", "__global__ void f() {}").unwrap_err();
            assert!(error.kind() == Unsupported && error.cause().contains("no-such-compiler"), "{error}");
            assert!(error.help().contains("install g++") && !cpu().info().compiles_kernels);
        });
    }
}
