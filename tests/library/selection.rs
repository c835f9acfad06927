//! The calling thread's CUDA context or HIP device belongs to whoever chose it.

use std::ffi::{c_int, c_void};

use libloading::Library;
use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Backend, Buffer, DeviceInfo, Event, Graph, Stream};
use vkhip::{Ring, RingDesc};

use crate::kernels::stamp;
use crate::support::{alone, on_gpu, validated};

/// What the vendor's own library says that this thread has selected.
fn selected(info: &DeviceInfo) -> usize {
    // SAFETY: the library is open already, and each function has this type and writes one value.
    unsafe {
        let library = Library::new(info.runtime.path.as_ref().unwrap()).unwrap();
        if info.backend == Backend::Nvidia {
            let mut context = std::ptr::null_mut();
            let get = library.get::<unsafe extern "C" fn(*mut *mut c_void) -> c_int>(b"cuCtxGetCurrent").unwrap();
            assert_eq!(get(&mut context), 0);
            return context as usize;
        }
        let mut device = -1;
        assert_eq!(library.get::<unsafe extern "C" fn(*mut c_int) -> c_int>(b"hipGetDevice").unwrap()(&mut device), 0);
        device as usize
    }
}

/// A new thread has no CUDA context, and HIP's first device. The stand-in's GPU with Vulkan is its second.
#[test]
#[ignore = "needs a GPU"]
fn every_call_leaves_the_threads_selection_as_it_found_it() {
    assert!(on_gpu(), "this test needs a GPU: run scripts/test --gpu");
    alone(|| {
        let info = validated(|context| {
            let (device, info) = (context.hip(), context.hip().info());
            let unchanged = |after: &str| assert_eq!(selected(info), 0, "after {after}");
            unchanged("opening");
            let stream = Stream::new(device).unwrap();
            let (three, product) = (Buffer::from_slice(&stream, &[3.0]).unwrap(), Buffer::new(device, 1).unwrap());
            unchanged("an upload");
            let matmul = Matmul::<f32>::new(&stream, &MatmulDesc::new(1, 1, 1)).unwrap();
            let graph = Graph::capture(device, |stream| matmul.run(stream, Operands::new(&three, &three, &product)));
            graph.unwrap().launch(&stream).unwrap();
            assert_eq!(stream.download(&product).unwrap(), [9.0]);
            unchanged("a matmul in a graph");
            drop(stamp(device));
            Event::new().record(&stream).unwrap();
            unchanged("a module and an event");
            let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(4)).unwrap();
            ring.stream_turn().unwrap().hand_over().unwrap();
            ring.vulkan_turn().unwrap().read().unwrap();
            assert!(Buffer::<u8>::new(device, 1 << 50).is_err());
            unchanged("a handoff and a failure");
            info.clone()
        });
        assert_eq!(selected(&info), 0, "after dropping everything");
    });
}
