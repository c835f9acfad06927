//! Memory, streams, events, graphs and launches: the CUDA equivalent of each HIP call.

use std::ffi::CStr;
use std::ptr::null_mut;

use super::{Nvidia, compiler, external, loading};
use crate::hip::backend::{
    Address, Compiled, Copy2d, Handle, HostFn, Import, Parameters, Plan, Runtime, Word, launch_callback, out_param,
};
use crate::hip::blas::Problem;
use crate::hip::source::Program;
use crate::hip::{Launch, Library, Place};
use crate::sys::cuda::*;
use crate::sys::{Status, call, call_unchecked};
use crate::util::lock;
use crate::{ExternalHandle, ExternalMemory, Result, SemaphoreKind};

impl Nvidia {
    fn ready(&self, call: &'static str, code: CUresult) -> Result<bool> {
        if code == CUDA_ERROR_NOT_READY {
            return Ok(false);
        }
        self.context.driver.api.check(call, code)?;
        Ok(true)
    }
}

impl Runtime for Nvidia {
    fn close(&self) -> Result<()> {
        // SAFETY: `close` is the last call. The release balances the retain in `open`, and all else in the context has gone.
        unsafe {
            let blas = lock(&self.blas).map_or(Ok(()), |session| session.close());
            let stream = self.freeing.get().copied().flatten().map_or(Ok(()), |stream| self.stream_destroy(stream));
            blas.and(stream).and(call!(self.context.driver.api, cuDevicePrimaryCtxRelease_v2(self.device)))
        }
    }

    fn free_memory(&self) -> Result<u64> {
        // SAFETY: it writes two sizes.
        out_param(|free| unsafe { call!(self.current()?, cuMemGetInfo_v2(free, &mut 0)) }).map(|free| free as u64)
    }

    fn malloc(&self, bytes: usize, place: Place) -> Result<Address> {
        let api = self.current()?;
        // SAFETY: each writes one address.
        unsafe {
            match place {
                Place::Device => out_param(|address| call!(api, cuMemAlloc_v2(address, bytes))),
                Place::Pinned => {
                    out_param(|pointer| call!(api, cuMemHostAlloc(pointer, bytes, 0))).map(|pointer| pointer as Address)
                }
                Place::Managed => {
                    out_param(|address| call!(api, cuMemAllocManaged(address, bytes, CU_MEM_ATTACH_GLOBAL)))
                }
            }
        }
    }

    unsafe fn free(&self, address: Address, _: usize, place: Place) -> Result<()> {
        // SAFETY: the caller's allocation is idle, and is freed by the call that matches the one that allocated it.
        unsafe {
            match place {
                Place::Pinned => call!(self.current()?, cuMemFreeHost(address as _)),
                Place::Device | Place::Managed => call!(self.current()?, cuMemFree_v2(address)),
            }
        }
    }

    unsafe fn free_at_once(&self, address: Address) -> bool {
        let create = || {
            let has_pools =
                self.context.driver.attribute(self.device, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED).ok()? != 0;
            has_pools.then(|| self.stream_create().ok())?
        };
        let (Some(stream), Ok(api)) = (*self.freeing.get_or_init(create), self.current()) else { return false };
        // SAFETY: the caller's allocation is idle, and the stream is ours.
        unsafe {
            if call!(api, cuMemFreeAsync(address, stream.get())).is_err() {
                return false;
            }
            // The memory is released when this stream is synchronised. If that would block, it is left to the next free.
            if self.stream_query(stream).unwrap_or(false) {
                call!(api, cuStreamSynchronize(stream.get())).unwrap_or_else(|error| error.log_in_drop("a buffer"));
            }
        }
        true
    }

    unsafe fn memcpy(&self, stream: Handle, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller keeps both ranges allocated.
        unsafe { call!(self.current()?, cuMemcpyAsync(to, from, bytes, stream.get())) }
    }

    unsafe fn memcpy_2d(&self, stream: Handle, copy: Copy2d) -> Result<()> {
        let copy = CUDA_MEMCPY2D {
            srcMemoryType: CU_MEMORYTYPE_UNIFIED,
            srcDevice: copy.from,
            srcPitch: copy.from_pitch,
            dstMemoryType: CU_MEMORYTYPE_UNIFIED,
            dstDevice: copy.to,
            dstPitch: copy.to_pitch,
            WidthInBytes: copy.width,
            Height: copy.height,
            ..Default::default()
        };
        // SAFETY: the caller keeps both regions allocated.
        unsafe { call!(self.current()?, cuMemcpy2DAsync_v2(&copy, stream.get())) }
    }

    unsafe fn memset(&self, stream: Handle, to: Address, word: Word, count: usize) -> Result<()> {
        let api = self.current()?;
        // SAFETY: the caller's range holds `count` aligned words.
        unsafe {
            match word {
                Word::U8(value) => call!(api, cuMemsetD8Async(to, value, count, stream.get())),
                Word::U16(value) => call!(api, cuMemsetD16Async(to, value, count, stream.get())),
                Word::U32(value) => call!(api, cuMemsetD32Async(to, value, count, stream.get())),
            }
        }
    }

    unsafe fn prefetch(&self, stream: Handle, address: Address, bytes: usize, to_host: bool) -> Result<()> {
        // `CU_DEVICE_CPU` is a cast in a macro, which bindgen cannot read.
        let device = if to_host { -1 } else { self.device };
        // SAFETY: the caller's range is managed memory.
        unsafe { call!(self.current()?, cuMemPrefetchAsync(address, bytes, device, stream.get())) }
    }

    fn stream_create(&self) -> Result<Handle> {
        // SAFETY: it writes one handle.
        out_param(|stream| unsafe { call!(self.current()?, cuStreamCreate(stream, CU_STREAM_NON_BLOCKING)) })
            .map(Handle::new)
    }

    unsafe fn stream_destroy(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller has finished with the stream.
        unsafe { call!(self.current()?, cuStreamDestroy_v2(stream.get())) }
    }

    unsafe fn stream_query(&self, stream: Handle) -> Result<bool> {
        // SAFETY: the caller's stream is live.
        self.ready("cuStreamQuery", unsafe { call_unchecked!(self.current()?, cuStreamQuery(stream.get())) }?)
    }

    unsafe fn stream_wait_event(&self, stream: Handle, event: Handle) -> Result<()> {
        // SAFETY: the caller's handles are live.
        unsafe { call!(self.current()?, cuStreamWaitEvent(stream.get(), event.get(), 0)) }
    }

    unsafe fn launch_host_fn(&self, stream: Handle, function: HostFn) -> Result<()> {
        // SAFETY: the caller's stream is live, and `run` takes `data`.
        launch_callback(function, |run, data| unsafe {
            call!(self.current()?, cuLaunchHostFunc(stream.get(), run, data))
        })
    }

    fn event_create(&self, timed: bool) -> Result<Handle> {
        let flags = if timed { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING };
        // SAFETY: it writes one handle.
        out_param(|event| unsafe { call!(self.current()?, cuEventCreate(event, flags)) }).map(Handle::new)
    }

    unsafe fn event_destroy(&self, event: Handle) -> Result<()> {
        // SAFETY: the caller has finished with the event.
        unsafe { call!(self.current()?, cuEventDestroy_v2(event.get())) }
    }

    unsafe fn event_record(&self, event: Handle, stream: Handle) -> Result<()> {
        // SAFETY: the caller's handles are live.
        unsafe { call!(self.current()?, cuEventRecord(event.get(), stream.get())) }
    }

    unsafe fn event_query(&self, event: Handle) -> Result<bool> {
        // SAFETY: the caller's event is live.
        self.ready("cuEventQuery", unsafe { call_unchecked!(self.current()?, cuEventQuery(event.get())) }?)
    }

    unsafe fn event_elapsed(&self, start: Handle, end: Handle) -> Result<f32> {
        // SAFETY: the caller's events are live, and it writes one float.
        out_param(|time| unsafe { call!(self.current()?, cuEventElapsedTime(time, start.get(), end.get())) })
    }

    unsafe fn is_capturing(&self, stream: Handle) -> Result<bool> {
        let (api, mut status) = (self.current()?, CU_STREAM_CAPTURE_STATUS_NONE);
        // SAFETY: the caller's stream is live, and it writes one status.
        let code = unsafe { call_unchecked!(api, cuStreamIsCapturing(stream.get(), &mut status)) }?;
        // The default stream returns this error while a stream that it would wait for is being captured.
        if code == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT {
            return Ok(true);
        }
        api.check("cuStreamIsCapturing", code)?;
        Ok(status != CU_STREAM_CAPTURE_STATUS_NONE)
    }

    fn ignore_other_captures(&self) -> Result<()> {
        let mut mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: it swaps one value.
        unsafe { call!(self.current()?, cuThreadExchangeStreamCaptureMode(&mut mode)) }
    }

    unsafe fn begin_capture(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller's stream is live. The relaxed mode lets every thread go on allocating meanwhile.
        unsafe { call!(self.current()?, cuStreamBeginCapture_v2(stream.get(), CU_STREAM_CAPTURE_MODE_RELAXED)) }
    }

    unsafe fn end_capture(&self, stream: Handle) -> Result<Handle> {
        let api = self.current()?;
        // SAFETY: the caller's stream is live. An executable graph does not need the graph that it was instantiated from.
        unsafe {
            let graph = out_param(|graph| call!(api, cuStreamEndCapture(stream.get(), graph)))?;
            let instance = out_param(|instance| call!(api, cuGraphInstantiateWithFlags(instance, graph, 0)));
            call!(api, cuGraphDestroy(graph)).unwrap_or_else(|error| error.log_in_drop("a captured graph"));
            instance.map(Handle::new)
        }
    }

    unsafe fn graph_launch(&self, graph: Handle, stream: Handle) -> Result<()> {
        // SAFETY: the caller keeps the graph and all that it uses alive.
        unsafe { call!(self.current()?, cuGraphLaunch(graph.get(), stream.get())) }
    }

    unsafe fn graph_destroy(&self, graph: Handle) -> Result<()> {
        // SAFETY: the caller has finished with the graph.
        unsafe { call!(self.current()?, cuGraphExecDestroy(graph.get())) }
    }

    fn compiler(&self) -> Result<Library> {
        compiler::load(self.toolkits()).map(|compiler| compiler.library.clone())
    }

    fn compile(&self, program: &Program) -> Result<Compiled> {
        match compiler::load(self.toolkits()) {
            Ok(compiler) => compiler.compile(program, self.architecture),
            #[cfg(feature = "demo")]
            Err(error) => super::shipped::find(program, self.architecture).ok_or(error),
            #[cfg(not(feature = "demo"))]
            Err(error) => Err(error),
        }
    }

    unsafe fn module_load(&self, code: &[u8]) -> Result<Handle> {
        // SAFETY: the contract is the caller's.
        unsafe { loading::load(&*self.current()?, code, self.architecture) }
    }

    unsafe fn module_unload(&self, module: Handle) -> Result<()> {
        // SAFETY: the caller has finished with the module.
        unsafe { call!(self.current()?, cuModuleUnload(module.get())) }
    }

    unsafe fn kernel_symbols(&self, module: Handle) -> Result<Option<Vec<String>>> {
        // SAFETY: the caller's module is live.
        unsafe { loading::symbols(&*self.current()?, module.get()) }
    }

    unsafe fn module_kernel(&self, module: Handle, symbol: &CStr) -> Result<(Handle, Option<Vec<usize>>)> {
        let api = self.current()?;
        // SAFETY: the caller's module is live, and it writes one handle.
        unsafe {
            let kernel = out_param(|kernel| call!(api, cuModuleGetFunction(kernel, module.get(), symbol.as_ptr())))?;
            Ok((Handle::new(kernel), loading::parameter_sizes(&api, kernel)?))
        }
    }

    unsafe fn module_global(&self, module: Handle, symbol: &CStr) -> Result<(Address, usize)> {
        let (mut address, mut bytes) = (0, 0);
        // SAFETY: the caller's module is live, and it writes an address and a size.
        unsafe {
            call!(self.current()?, cuModuleGetGlobal_v2(&mut address, &mut bytes, module.get(), symbol.as_ptr()))
        }?;
        Ok((address, bytes))
    }

    unsafe fn launch(&self, stream: Handle, kernel: Handle, launch: &Launch, parameters: Parameters) -> Result<()> {
        let api = self.current()?;
        let kernel = kernel.get();
        let stream = stream.get();
        let Launch { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes: shared, cooperative } = *launch;
        let list = parameters.list();
        // SAFETY: the caller's list has a pointer for each of the kernel's parameters.
        unsafe {
            if cooperative {
                call!(api, cuLaunchCooperativeKernel(kernel, gx, gy, gz, bx, by, bz, shared, stream, list))
            } else {
                call!(api, cuLaunchKernel(kernel, gx, gy, gz, bx, by, bz, shared, stream, list, null_mut()))
            }
        }
    }

    unsafe fn import_memory(&self, memory: ExternalMemory, bytes: usize) -> Result<Import> {
        // SAFETY: the contract is the caller's.
        unsafe { external::import_memory(&*self.current()?, memory, bytes) }
    }

    unsafe fn destroy_memory(&self, import: &Import) -> Result<()> {
        // SAFETY: the contract is the caller's.
        unsafe { external::destroy_memory(&*self.current()?, import) }
    }

    unsafe fn import_semaphore(&self, handle: ExternalHandle, kind: SemaphoreKind) -> Result<Import> {
        // SAFETY: the contract is the caller's.
        unsafe { external::import_semaphore(&*self.current()?, handle, kind) }
    }

    unsafe fn signal_semaphore(&self, stream: Handle, semaphore: Handle, value: u64) -> Result<()> {
        let mut signal = CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS::default();
        signal.params.fence.value = value;
        // SAFETY: the caller's handles are live, and both lists hold one entry.
        unsafe { call!(self.current()?, cuSignalExternalSemaphoresAsync(&semaphore.get(), &signal, 1, stream.get())) }
    }

    unsafe fn wait_semaphore(&self, stream: Handle, semaphore: Handle, value: u64) -> Result<()> {
        let mut wait = CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS::default();
        wait.params.fence.value = value;
        // SAFETY: the caller's handles are live, and both lists hold one entry.
        unsafe { call!(self.current()?, cuWaitExternalSemaphoresAsync(&semaphore.get(), &wait, 1, stream.get())) }
    }

    unsafe fn destroy_semaphore(&self, import: &Import) -> Result<()> {
        // SAFETY: the caller has finished with the semaphore.
        unsafe { call!(self.current()?, cuDestroyExternalSemaphore(import.handle.get())) }
    }

    fn blas(&self) -> Result<Library> {
        self.session().map(|session| session.library.clone())
    }

    fn plan(&self, problem: &Problem) -> Result<Box<dyn Plan>> {
        Ok(Box::new(self.session()?.plan(problem)?))
    }
}
