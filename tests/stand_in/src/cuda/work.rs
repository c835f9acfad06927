//! Memory, streams, events, graphs, launches and imports.

use std::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};

use cudarc::driver::sys::*;
use rocmrc::hip::sys::hipMemcpyKind::hipMemcpyDefault;
use rocmrc::hip::sys::{self as hip, hipStreamCaptureMode};

use super::{in_context, require_context};
use crate::cxx::Kernel;
use crate::external::*;
use crate::memory::{self, *};
use crate::modules::*;
use crate::objects::get;
use crate::semaphores::{self, hipDestroyExternalSemaphore};
use crate::streams::*;
use crate::{code_object, export, require};

/// Exports CUDA functions that differ from their HIP twins only in the names of their types.
macro_rules! twins {
    ($($name:ident($($argument:ident: $type:ty),*) = $twin:ident;)*) => {
        export! {
            cudarc::driver -> CUresult;
            $(fn $name($($argument: $type),*) { return in_context(|| $twin($($argument as _),*)); })*
        }
    };
}

twins! {
    cuMemGetInfo_v2(free: *mut usize, total: *mut usize) = hipMemGetInfo;
    cuMemAlloc_v2(to: *mut CUdeviceptr, bytes: usize) = hipMalloc;
    cuMemAllocManaged(to: *mut CUdeviceptr, bytes: usize, flags: c_uint) = hipMallocManaged;
    cuMemHostAlloc(to: *mut *mut c_void, bytes: usize, flags: c_uint) = hipHostMalloc;
    cuMemFree_v2(address: CUdeviceptr) = hipFree;
    cuMemFreeHost(address: *mut c_void) = hipHostFree;
    cuMemsetD8Async(to: CUdeviceptr, value: u8, count: usize, stream: CUstream) = hipMemsetD8Async;
    cuMemsetD16Async(to: CUdeviceptr, value: u16, count: usize, stream: CUstream) = hipMemsetD16Async;
    cuMemsetD32Async(to: CUdeviceptr, value: c_uint, count: usize, stream: CUstream) = hipMemsetD32Async;
    cuMemPrefetchAsync(address: CUdeviceptr, bytes: usize, device: CUdevice, stream: CUstream) = hipMemPrefetchAsync;
    cuStreamCreate(to: *mut CUstream, flags: c_uint) = hipStreamCreateWithFlags;
    cuStreamDestroy_v2(stream: CUstream) = hipStreamDestroy;
    cuStreamQuery(stream: CUstream) = hipStreamQuery;
    cuStreamSynchronize(stream: CUstream) = hipStreamSynchronize;
    cuStreamIsCapturing(stream: CUstream, to: *mut CUstreamCaptureStatus) = hipStreamIsCapturing;
    cuThreadExchangeStreamCaptureMode(mode: *mut CUstreamCaptureMode) = hipThreadExchangeStreamCaptureMode;
    cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint) = hipStreamWaitEvent;
    cuLaunchHostFunc(stream: CUstream, function: CUhostFn, data: *mut c_void) = hipLaunchHostFunc;
    cuEventCreate(to: *mut CUevent, flags: c_uint) = hipEventCreateWithFlags;
    cuEventDestroy_v2(event: CUevent) = hipEventDestroy;
    cuEventRecord(event: CUevent, stream: CUstream) = hipEventRecord;
    cuEventQuery(event: CUevent) = hipEventQuery;
    cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent) = hipEventElapsedTime;
    cuStreamEndCapture(stream: CUstream, to: *mut CUgraph) = hipStreamEndCapture;
    cuGraphInstantiateWithFlags(to: *mut CUgraphExec, graph: CUgraph, flags: c_ulonglong) = hipGraphInstantiateWithFlags;
    cuGraphLaunch(instance: CUgraphExec, stream: CUstream) = hipGraphLaunch;
    cuGraphDestroy(graph: CUgraph) = hipGraphDestroy;
    cuGraphExecDestroy(instance: CUgraphExec) = hipGraphExecDestroy;
    cuModuleUnload(module: CUmodule) = hipModuleUnload;
    cuModuleGetFunction(to: *mut CUfunction, module: CUmodule, name: *const c_char) = hipModuleGetFunction;
    cuModuleGetGlobal_v2(address: *mut CUdeviceptr, bytes: *mut usize, module: CUmodule, name: *const c_char) = hipModuleGetGlobal;
    cuLaunchKernel(
        kernel: CUfunction, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint, shared: c_uint,
        stream: CUstream, parameters: *mut *mut c_void, extra: *mut *mut c_void
    ) = hipModuleLaunchKernel;
    cuDestroyExternalMemory(import: CUexternalMemory) = hipDestroyExternalMemory;
    cuDestroyExternalSemaphore(import: CUexternalSemaphore) = hipDestroyExternalSemaphore;
}

export! {
    cudarc::driver -> CUresult;

    fn cuMemFreeAsync(address: CUdeviceptr, stream: CUstream) {
        require!(kind_of(address as usize, 1) == Some(Kind::Device), "only device memory is freed on a stream");
        let idle = cuStreamQuery(stream);
        require!(idle != CUresult::CUDA_ERROR_NOT_READY, "a free on a busy stream is not stood in for");
        memory::free(address as _, false);
    }

    fn cuMemcpyAsync(to: CUdeviceptr, from: CUdeviceptr, bytes: usize, stream: CUstream) {
        return in_context(|| hipMemcpyAsync(to as _, from as _, bytes, hipMemcpyDefault, stream.cast()));
    }

    fn cuMemcpy2DAsync_v2(copy: *const CUDA_MEMCPY2D, stream: CUstream) {
        let CUDA_MEMCPY2D { dstDevice, dstPitch, srcDevice, srcPitch, WidthInBytes, Height, .. } = *copy;
        let kinds = [(*copy).srcMemoryType, (*copy).dstMemoryType];
        require!(kinds == [CUmemorytype::CU_MEMORYTYPE_UNIFIED; 2], "{kinds:?} are not stood in for");
        return in_context(|| {
            hipMemcpy2DAsync(dstDevice as _, dstPitch, srcDevice as _, srcPitch, WidthInBytes, Height, hipMemcpyDefault, stream.cast())
        });
    }

    fn cuStreamBeginCapture_v2(stream: CUstream, _mode: CUstreamCaptureMode) {
        return in_context(|| hipStreamBeginCapture(stream.cast(), hipStreamCaptureMode::hipStreamCaptureModeRelaxed));
    }

    fn cuModuleLoadData(to: *mut CUmodule, code: *const c_void) {
        // CUDA copies the code, and HIP does not.
        let is_ptx = *code.cast::<u8>() == b'/';
        let copy = if is_ptx { super::ptx::compile(&crate::compiler::string(code.cast())) } else { code_object::whole(code.cast()).to_vec() };
        let copy = copy.leak();
        return in_context(|| hipModuleLoadData(to.cast(), copy.as_ptr().cast()));
    }

    fn cuModuleGetFunctionCount(count: *mut c_uint, module: CUmodule) {
        *count = get::<Module>(module).library.kernels.len() as c_uint;
    }

    fn cuModuleEnumerateFunctions(to: *mut CUfunction, count: c_uint, module: CUmodule) {
        for (index, function) in get::<Module>(module).library.kernels[..count as usize].iter().enumerate() {
            *to.add(index) = &raw const *function as CUfunction;
        }
    }

    fn cuFuncGetName(to: *mut *const c_char, function: CUfunction) {
        *to = (*function.cast::<Kernel>()).symbol.as_ptr();
    }

    fn cuFuncGetParamInfo(function: CUfunction, index: usize, _offset: *mut usize, size: *mut usize) {
        let kernel = &*function.cast::<Kernel>();
        match kernel.parameters.get(index) {
            Some(&bytes) => *size = bytes,
            None => return CUresult::CUDA_ERROR_INVALID_VALUE,
        }
    }

    fn cuImportExternalMemory(to: *mut CUexternalMemory, desc: *const CUDA_EXTERNAL_MEMORY_HANDLE_DESC) {
        require!((*desc).type_ == CUexternalMemoryHandleType::CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, "it is not an fd");
        let mut twin = std::mem::MaybeUninit::<hip::hipExternalMemoryHandleDesc>::zeroed();
        let fields = twin.as_mut_ptr();
        (*fields).type_ = hip::hipExternalMemoryHandleType::hipExternalMemoryHandleTypeOpaqueFd;
        ((*fields).handle.fd, (*fields).size, (*fields).flags) = ((*desc).handle.fd, (*desc).size, (*desc).flags);
        let code = in_context(|| hipImportExternalMemory(to.cast(), fields));
        if code != CUresult::CUDA_SUCCESS {
            return code;
        }
        libc::close((*desc).handle.fd);
    }

    fn cuExternalMemoryGetMappedBuffer(
        to: *mut CUdeviceptr, import: CUexternalMemory, range: *const CUDA_EXTERNAL_MEMORY_BUFFER_DESC,
    ) {
        let CUDA_EXTERNAL_MEMORY_BUFFER_DESC { offset, size, flags, reserved } = *range;
        let twin = hip::hipExternalMemoryBufferDesc { offset, size, flags, reserved };
        return in_context(|| hipExternalMemoryGetMappedBuffer(to.cast(), import.cast(), &twin));
    }

    fn cuImportExternalSemaphore(to: *mut CUexternalSemaphore, desc: *const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC) {
        use CUexternalSemaphoreHandleType::*;
        require_context();
        let binary = (*desc).type_ == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD;
        require!(binary || (*desc).type_ == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD, "it is not an fd");
        *to = semaphores::import((*desc).handle.fd, binary).cast();
        libc::close((*desc).handle.fd as c_int);
    }

    fn cuSignalExternalSemaphoresAsync(
        list: *const CUexternalSemaphore, values: *const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS, count: c_uint, stream: CUstream,
    ) {
        require_context();
        for index in 0..count as usize {
            semaphores::signal((*list.add(index)).cast(), (*values.add(index)).params.fence.value, stream.cast());
        }
    }

    fn cuWaitExternalSemaphoresAsync(
        list: *const CUexternalSemaphore, values: *const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS, count: c_uint, stream: CUstream,
    ) {
        require_context();
        for index in 0..count as usize {
            semaphores::wait((*list.add(index)).cast(), (*values.add(index)).params.fence.value, stream.cast());
        }
    }
}
