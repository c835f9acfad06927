//! What only a real card and its compilers can run. The stand-in has no warps, no machine code, and one kind of queue.

use std::process::Command;

use vkhip::ErrorKind::{InvalidArgument, Unsupported};
use vkhip::hip::{Backend, Buffer, Module};

use crate::arguments::{SOURCE, launch_mixed, threads};
use crate::support::{assert_refused, cannot_run, gpu_stream};

#[test]
#[ignore = "needs a GPU"]
fn hips_dialect_gives_the_right_values() {
    let stream = gpu_stream();
    let module = Module::compile(stream.device(), "dialect.hip", include_str!("dialect.hip")).unwrap();
    let passed = Buffer::from_slice(&stream, &[0u32; 17]).unwrap();
    // SAFETY: these are the kernel's parameters, and it has 16 checks.
    unsafe { stream.launch_with(&module.kernel("dialect").unwrap(), threads(32), &[&passed, &1f32, &(1f32 / 3.0)]) }
        .unwrap();
    assert_eq!(stream.download(&passed).unwrap(), [[1; 16].as_slice(), &[0]].concat());
}

#[test]
#[ignore = "needs a GPU"]
fn source_may_bring_its_own_names_and_its_variables_can_be_reached() {
    let stream = gpu_stream();
    let source = "
        #ifdef __CUDACC_RTC__ // hipRTC has its own, which differs from version to version.
        typedef unsigned long uint64_t;
        #endif
        __constant__ uint64_t given[2];
        __device__ uint64_t sum;
        namespace inner { __global__ void add() { sum = given[0] + given[1]; } }";
    let module = Module::compile(stream.device(), "own.hip", source).unwrap();
    // SAFETY: the kernel has no parameters, and any numbers will do.
    unsafe {
        let [given, sum] = ["given", "sum"].map(|name| module.global::<u64>(name).unwrap());
        stream.upload(&given, &[40, 2]).unwrap();
        stream.launch_with(&module.kernel("inner::add").unwrap(), threads(1), &[]).unwrap();
        assert_refused(module.global::<u64>("total"), InvalidArgument, "cannot find");
        assert_refused(module.global::<[u8; 3]>("sum"), InvalidArgument, "has 8 bytes");
        drop(module);
        assert_eq!(stream.download(&sum).unwrap(), [42]);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn what_the_vendors_compiler_made_is_loaded_unless_it_is_cut_short_or_for_another_card() {
    let stream = gpu_stream();
    let (device, folder) = (stream.device(), tempfile::tempdir().unwrap());
    let ours = &*device.info().architecture;
    let (compiler, kinds, target, other): (_, &[&[&str]], _, _) = match device.info().backend {
        Backend::Nvidia => (
            "nvcc",
            &[&["--ptx"], &["--cubin"], &["--fatbin"]],
            "-arch",
            if ours == "sm_120" { "sm_121" } else { "sm_120" },
        ),
        _ => ("hipcc", &[&["--genco"], &["--genco", "--no-gpu-bundle-output"]], "--offload-arch", "gfx803"),
    };
    if Command::new(compiler).arg("--version").output().is_err() {
        return cannot_run(format!("{compiler} is not installed"));
    }
    let header = if compiler == "hipcc" { "#include <hip/hip_runtime.h>" } else { "" };
    std::fs::write(folder.path().join("in.cu"), format!("{header}{SOURCE}")).unwrap();
    for &kind in kinds {
        let compile = |card| {
            let mut command = Command::new(compiler);
            command.current_dir(folder.path()).args(kind).args([&format!("{target}={card}"), "in.cu", "-o", "out"]);
            assert!(command.status().unwrap().success());
            std::fs::read(folder.path().join("out")).unwrap()
        };
        // SAFETY: the code is the compiler's, at most cut short.
        let load = |code: &[u8]| unsafe { Module::load(device, code) };
        let (code, to) = (compile(ours), Buffer::from_slice(&stream, &[0f64; 2]).unwrap());
        let kernel = load(&code).unwrap().kernel("mixed").unwrap();
        launch_mixed(&stream, &kernel, &to, &Buffer::from_slice(&stream, &[1f32, 2.0]).unwrap()).unwrap();
        assert_eq!(stream.download(&to).unwrap(), [4322.0, 4323.0], "{kind:?}");
        assert_refused(load(&code[..code.len() / 2]), InvalidArgument, "cut short");
        assert_refused(load(&compile(other)), Unsupported, "for another card");
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a GPU"]
fn cudarcs_pointer_and_stream_serve_a_matmul_and_a_kernel() {
    use cudarc::driver::{CudaContext, DevicePtr};
    use vkhip::hip::Stream;
    use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};

    let device = gpu_stream().device().clone();
    if device.info().backend != Backend::Nvidia {
        return cannot_run("cudarc is for NVIDIA");
    }
    let their_stream = CudaContext::new(device.info().index as usize).unwrap().new_stream().unwrap();
    let theirs =
        std::sync::Arc::new(their_stream.clone_htod(&[0f32, 1.0, 2.0, 3.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0]).unwrap());
    let address = theirs.device_ptr(&their_stream).0;
    // SAFETY: the stream outlives ours and orders all the work, and the owner holds ten floats.
    let (stream, ours) = unsafe {
        let stream = Stream::from_raw(&device, their_stream.cu_stream().cast()).unwrap();
        (stream, Buffer::from_raw(&device, (address + 4) as *mut f32, 9, theirs.clone()).unwrap())
    };
    let (a, c, sums) = (ours.slice(..4).unwrap(), ours.slice(4..8).unwrap(), Buffer::<f64>::new(&device, 2).unwrap());
    let matmul = Matmul::<f32>::new(&stream, &MatmulDesc::new(2, 2, 2).alignment(4)).unwrap();
    matmul.run(&stream, Operands::new(a, a, c)).and_then(|()| stream.fill(ours.slice(8..)?, 5.0)).unwrap();
    launch_mixed(&stream, &crate::arguments::mixed(&device), &sums, &c).unwrap();
    assert_eq!(their_stream.clone_dtoh(&*theirs).unwrap()[5..], [7.0, 10.0, 15.0, 22.0, 5.0]);
    assert_eq!(stream.download(&sums).unwrap(), [4328.0, 4331.0]);
}

#[test]
#[cfg(feature = "display")]
#[ignore = "needs a GPU"]
fn a_queue_that_only_computes_shows_a_slot_of_the_frames_size_and_refuses_to_stretch_one() {
    use vkhip::{Context, Ring, RingDesc, ash::vk, hip::Stream, vulkan};

    crate::support::validated(|ours| {
        let (like, extensions) = (ours.vulkan(), ours.vulkan().info().sharing_extensions());
        // SAFETY: the physical device is the instance's.
        let families =
            unsafe { like.instance().raw().get_physical_device_queue_family_properties(like.info().physical) };
        let only_computes = |flags: vk::QueueFlags| {
            flags.contains(vk::QueueFlags::COMPUTE) && !flags.contains(vk::QueueFlags::GRAPHICS)
        };
        let Some(family) = families.iter().position(|family| only_computes(family.queue_flags)) else {
            return cannot_run("this device has no queue that only computes");
        };
        let theirs = crate::borrowing::Theirs::in_family(like, family as u32, &extensions);
        let (raw, queue) = (theirs.raw.clone(), theirs.queue);
        // SAFETY: the device is as described, and lives as long as its owner.
        let device = unsafe {
            vulkan::Device::from_raw_with(like.instance(), like.info(), &raw, family as u32, queue, &extensions, theirs)
        };
        let context = Context::from_devices(device, ours.hip().clone());
        let stream = Stream::new(context.hip()).unwrap();
        let mut canvas = vkhip::display::Canvas::new(context.vulkan(), [3, 2]).unwrap();
        let mut ring = Ring::<[u8; 4]>::new(&context, &stream, &RingDesc::new(6)).unwrap();
        for _ in 0..2 {
            let turn = ring.stream_turn().unwrap();
            stream.fill(turn.slice(), [1, 2, 3, 255]).unwrap();
            turn.hand_over().unwrap();
        }

        canvas.draw(|frame| ring.vulkan_turn()?.show(frame, [3, 2])).unwrap();
        assert_eq!(canvas.picture().unwrap().pixels(), [[1, 2, 3, 255]; 6]);
        assert_refused(canvas.draw(|frame| ring.vulkan_turn()?.show(frame, [2, 3])), Unsupported, "cannot blit");
    });
}
