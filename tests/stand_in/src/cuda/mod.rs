//! The same machine under CUDA's names. Each call checks what CUDA would, and passes on to its HIP twin.
//!
//! This file has the devices and their contexts. Unlike HIP's, a thread starts with no device, and most calls need one.

mod blas;
mod compiler;
mod ptx;
mod work;

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_uint};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::sys::*;
use rocmrc::hip::sys::hipError_t;

use crate::devices::{self, write_text};
use crate::objects::{create, destroy, get};
use crate::{export, require};

static PLAYING: AtomicBool = AtomicBool::new(false);

/// Whether this process uses the machine as CUDA.
pub fn is_playing() -> bool {
    PLAYING.load(SeqCst)
}

/// A primary context, of the device with this number.
struct Context(c_int);

/// Each device's context, and how many times that is retained.
static PRIMARY: Mutex<[(usize, usize); 2]> = Mutex::new([(0, 0); 2]);

thread_local! {
    static CURRENT: Cell<CUcontext> = const { Cell::new(std::ptr::null_mut()) };
}

/// Requires a current context, and makes its device HIP's.
fn require_context() {
    require!(!CURRENT.get().is_null(), "there is no current context");
    devices::CURRENT.set(get::<Context>(CURRENT.get()).0);
}

/// Makes a HIP call in the current context.
fn in_context(call: impl FnOnce() -> hipError_t) -> CUresult {
    require_context();
    match call() {
        hipError_t::hipSuccess => CUresult::CUDA_SUCCESS,
        hipError_t::hipErrorNotReady => CUresult::CUDA_ERROR_NOT_READY,
        hipError_t::hipErrorOutOfMemory => CUresult::CUDA_ERROR_OUT_OF_MEMORY,
        hipError_t::hipErrorNotFound => CUresult::CUDA_ERROR_NOT_FOUND,
        hipError_t::hipErrorNoBinaryForGpu => CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU,
        hipError_t::hipErrorIllegalAddress => CUresult::CUDA_ERROR_ILLEGAL_ADDRESS,
        _ => CUresult::CUDA_ERROR_UNKNOWN,
    }
}

fn has_vulkan(device: CUdevice) -> bool {
    devices::buses()[device as usize] == devices::BUS_WITH_VULKAN
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuGetErrorName(code: CUresult, to: *mut *const c_char) -> CUresult {
    // SAFETY: the caller gives room for a pointer.
    unsafe { *to = devices::name_of(code) };
    CUresult::CUDA_SUCCESS
}

export! {
    cudarc::driver -> CUresult;

    fn cuInit(flags: c_uint) {
        require!(flags == 0, "cuInit takes no flags");
        PLAYING.store(true, SeqCst);
    }

    fn cuDriverGetVersion(version: *mut c_int) {
        if crate::habits::habit("stub").is_some() {
            return CUresult::CUDA_ERROR_STUB_LIBRARY;
        }
        *version = 13_000;
    }

    fn cuDeviceGetCount(count: *mut c_int) {
        *count = devices::buses().len() as c_int;
    }

    fn cuDeviceGet(device: *mut CUdevice, index: c_int) {
        *device = index;
    }

    fn cuDeviceGetName(name: *mut c_char, _room: c_int, device: CUdevice) {
        write_text(name, if has_vulkan(device) { "Stand-in GeForce" } else { "Stand-in Tesla" });
    }

    fn cuDeviceGetUuid_v2(uuid: *mut CUuuid, device: CUdevice) {
        (*uuid).bytes = if has_vulkan(device) { devices::UUID_WITH_VULKAN } else { [1; 16] }.map(|byte| byte as c_char);
    }

    fn cuDeviceGetPCIBusId(text: *mut c_char, room: c_int, device: CUdevice) {
        devices::hipDeviceGetPCIBusId(text, room, device);
    }

    fn cuDeviceTotalMem_v2(bytes: *mut usize, _device: CUdevice) {
        *bytes = devices::MEMORY_BYTES;
    }

    fn cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, _device: CUdevice) {
        *value = match attribute {
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR if crate::habits::habit("pascal").is_some() => 6,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => 9,
            CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY
            | CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS
            | CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED => 1,
            _ => 0,
        };
    }

    fn cuDevicePrimaryCtxRetain(to: *mut CUcontext, device: CUdevice) {
        let (context, count) = &mut PRIMARY.lock().unwrap()[device as usize];
        if *count == 0 {
            *context = create::<_, ()>(Context(device)) as usize;
        }
        *count += 1;
        *to = *context as CUcontext;
    }

    fn cuDevicePrimaryCtxRelease_v2(device: CUdevice) {
        let (context, count) = &mut PRIMARY.lock().unwrap()[device as usize];
        *count -= 1;
        if *count == 0 {
            destroy::<Context>(*context as CUcontext);
        }
    }

    fn cuCtxGetCurrent(context: *mut CUcontext) {
        *context = CURRENT.get();
    }

    fn cuCtxSetCurrent(context: CUcontext) {
        CURRENT.set(context);
    }
}
