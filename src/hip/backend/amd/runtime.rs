//! Memory, streams, events, graphs and launches: one HIP call each.

use std::ffi::CStr;
use std::ptr::null_mut;

use super::loading::Loadable;
use super::{Amd, Current, captures, compiler, external};
use crate::hip::backend::{
    Address, Compiled, Copy2d, Handle, HostFn, Import, Lease, Parameters, Plan, Runtime, Word, launch_callback,
    out_param,
};
use crate::hip::blas::Problem;
use crate::hip::source::Program;
use crate::hip::{Launch, Library, Place};
use crate::sys::hip::*;
use crate::sys::{Status, call, call_unchecked};
use crate::util::lock;
use crate::{Error, ErrorKind, ExternalHandle, ExternalMemory, Result, SemaphoreKind};

impl Amd {
    /// Selects the device if possible. HIP finds an object's device from the object, so a failure to select is no reason to leak.
    fn for_freeing(&self) -> Current {
        self.current().unwrap_or(Current { api: &self.hip.api, theirs: None })
    }

    fn kernels_of(&self, module: Handle) -> Option<Vec<(String, Vec<usize>)>> {
        lock(&self.code).iter().find(|(owner, _)| *owner == module)?.1.kernels.clone()
    }

    fn ready(&self, call: &'static str, code: hipError_t) -> Result<bool> {
        if code == hipErrorNotReady {
            return Ok(false);
        }
        self.hip.api.check(call, code)?;
        Ok(true)
    }
}

impl Runtime for Amd {
    fn close(&self) -> Result<()> {
        let _current = self.for_freeing();
        // SAFETY: `close` is the last call on this runtime, so no session is used again.
        lock(&self.sessions).drain(..).try_for_each(|session| unsafe { session.close() })
    }

    fn free_memory(&self) -> Result<u64> {
        // SAFETY: it writes two sizes.
        out_param(|free| unsafe { call!(self.current()?, hipMemGetInfo(free, &mut 0)) }).map(|free| free as u64)
    }

    fn malloc(&self, bytes: usize, place: Place) -> Result<Address> {
        let api = self.current()?;
        // SAFETY: each writes one pointer.
        let pointer = out_param(|pointer| unsafe {
            match place {
                Place::Device => call!(api, hipMalloc(pointer, bytes)),
                Place::Pinned => call!(api, hipHostMalloc(pointer, bytes, hipHostMallocDefault)),
                Place::Managed => call!(api, hipMallocManaged(pointer, bytes, hipMemAttachGlobal)),
            }
        })?;
        Ok(pointer as Address)
    }

    unsafe fn free(&self, address: Address, _: usize, place: Place) -> Result<()> {
        // SAFETY: the caller's allocation is idle, and is freed by the call that matches the one that allocated it.
        unsafe {
            match place {
                Place::Pinned => call!(self.for_freeing(), hipHostFree(address as _)),
                Place::Device | Place::Managed => call!(self.for_freeing(), hipFree(address as _)),
            }
        }
    }

    unsafe fn memcpy(&self, stream: Handle, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller keeps both ranges allocated.
        unsafe { call!(self.current()?, hipMemcpyAsync(to as _, from as _, bytes, hipMemcpyDefault, stream.get())) }
    }

    unsafe fn memcpy_2d(&self, stream: Handle, copy: Copy2d) -> Result<()> {
        let Copy2d { to, to_pitch, from, from_pitch, width, height } = copy;
        // SAFETY: the caller keeps both regions allocated.
        unsafe {
            call!(
                self.current()?,
                hipMemcpy2DAsync(
                    to as _,
                    to_pitch,
                    from as _,
                    from_pitch,
                    width,
                    height,
                    hipMemcpyDefault,
                    stream.get()
                )
            )
        }
    }

    unsafe fn memset(&self, stream: Handle, to: Address, word: Word, count: usize) -> Result<()> {
        let api = self.current()?;
        // SAFETY: the caller's range holds `count` aligned words.
        unsafe {
            match word {
                Word::U8(value) => call!(api, hipMemsetD8Async(to as _, value, count, stream.get())),
                Word::U16(value) => call!(api, hipMemsetD16Async(to as _, value, count, stream.get())),
                Word::U32(value) => call!(api, hipMemsetD32Async(to as _, value as i32, count, stream.get())),
            }
        }
    }

    unsafe fn prefetch(&self, stream: Handle, address: Address, bytes: usize, to_host: bool) -> Result<()> {
        // `hipCpuDeviceId` is a cast in a macro, which bindgen cannot read.
        let device = if to_host { -1 } else { self.index };
        // SAFETY: the caller's range is managed memory.
        unsafe { call!(self.current()?, hipMemPrefetchAsync(address as _, bytes, device, stream.get())) }
    }

    fn stream_create(&self) -> Result<Handle> {
        // SAFETY: it writes one handle.
        out_param(|stream| unsafe { call!(self.current()?, hipStreamCreateWithFlags(stream, hipStreamNonBlocking)) })
            .map(Handle::new)
    }

    unsafe fn stream_destroy(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller has finished with the stream.
        unsafe { call!(self.for_freeing(), hipStreamDestroy(stream.get())) }
    }

    unsafe fn stream_query(&self, stream: Handle) -> Result<bool> {
        // SAFETY: the caller's stream is live.
        self.ready("hipStreamQuery", unsafe { call_unchecked!(self.current()?, hipStreamQuery(stream.get())) }?)
    }

    unsafe fn stream_wait_event(&self, stream: Handle, event: Handle) -> Result<()> {
        // SAFETY: the caller's handles are live.
        unsafe { call!(self.current()?, hipStreamWaitEvent(stream.get(), event.get(), 0)) }
    }

    unsafe fn launch_host_fn(&self, stream: Handle, function: HostFn) -> Result<()> {
        // SAFETY: the caller's stream is live, and `run` takes `data`.
        launch_callback(function, |run, data| unsafe {
            call!(self.current()?, hipLaunchHostFunc(stream.get(), run, data))
        })
    }

    /// From HIP 6.2, `hipEventQuery` reads the event's stream without checking that the stream still exists.
    fn events_outlive_streams(&self) -> bool {
        false
    }

    fn event_create(&self, timed: bool) -> Result<Handle> {
        let flags = if timed { hipEventDefault } else { hipEventDisableTiming };
        // SAFETY: it writes one handle.
        out_param(|event| unsafe { call!(self.current()?, hipEventCreateWithFlags(event, flags)) }).map(Handle::new)
    }

    unsafe fn event_destroy(&self, event: Handle) -> Result<()> {
        // SAFETY: the caller has finished with the event.
        unsafe { call!(self.for_freeing(), hipEventDestroy(event.get())) }
    }

    unsafe fn event_record(&self, event: Handle, stream: Handle) -> Result<()> {
        // SAFETY: the caller's handles are live.
        unsafe { call!(self.current()?, hipEventRecord(event.get(), stream.get())) }
    }

    unsafe fn event_query(&self, event: Handle) -> Result<bool> {
        // SAFETY: the caller's event is live.
        self.ready("hipEventQuery", unsafe { call_unchecked!(self.current()?, hipEventQuery(event.get())) }?)
    }

    unsafe fn event_elapsed(&self, start: Handle, end: Handle) -> Result<f32> {
        // SAFETY: the caller's events are live, and it writes one float.
        out_param(|time| unsafe { call!(self.current()?, hipEventElapsedTime(time, start.get(), end.get())) })
    }

    /// HIP 6.4 runs a cooperative launch at once and leaves it out of the graph. HIP 7.2 captures it.
    fn captures_cooperative_launches(&self) -> bool {
        self.hip.version >= Some((7, 2))
    }

    unsafe fn is_capturing(&self, stream: Handle) -> Result<bool> {
        let (api, mut status) = (self.current()?, hipStreamCaptureStatusNone);
        // SAFETY: the caller's stream is live, and it writes one status.
        let code = unsafe { call_unchecked!(api, hipStreamIsCapturing(stream.get(), &mut status)) }?;
        // The default stream returns this error while a stream that it would wait for is being captured.
        if code == hipErrorStreamCaptureImplicit {
            return Ok(true);
        }
        api.check("hipStreamIsCapturing", code)?;
        Ok(status != hipStreamCaptureStatusNone)
    }

    fn ignore_other_captures(&self) -> Result<()> {
        let mut mode = hipStreamCaptureModeRelaxed;
        // SAFETY: it swaps one value.
        unsafe { call!(self.current()?, hipThreadExchangeStreamCaptureMode(&mut mode)) }
    }

    unsafe fn begin_capture(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller's stream is live. The relaxed mode lets other threads allocate; see `captures` for the exception.
        captures::begin(|| unsafe {
            call!(self.current()?, hipStreamBeginCapture(stream.get(), hipStreamCaptureModeRelaxed))
        })
    }

    unsafe fn end_capture(&self, stream: Handle) -> Result<Handle> {
        let api = self.for_freeing();
        // SAFETY: the caller's stream is live. An executable graph does not need the graph that it was instantiated from.
        unsafe {
            let graph = out_param(|graph| call!(api, hipStreamEndCapture(stream.get(), graph)));
            captures::ended();
            let graph = graph?;
            let instance = out_param(|instance| call!(api, hipGraphInstantiateWithFlags(instance, graph, 0)));
            call!(api, hipGraphDestroy(graph)).unwrap_or_else(|error| error.log_in_drop("a captured graph"));
            instance.map(Handle::new)
        }
    }

    unsafe fn graph_launch(&self, graph: Handle, stream: Handle) -> Result<()> {
        // SAFETY: the caller keeps the graph and all that it uses alive.
        unsafe { call!(self.current()?, hipGraphLaunch(graph.get(), stream.get())) }
    }

    unsafe fn graph_destroy(&self, graph: Handle) -> Result<()> {
        // SAFETY: the caller has finished with the graph.
        unsafe { call!(self.for_freeing(), hipGraphExecDestroy(graph.get())) }
    }

    fn compiler(&self) -> Result<Library> {
        compiler::load(self.hip).map(|compiler| compiler.library.clone())
    }

    fn compile(&self, program: &Program) -> Result<Compiled> {
        compiler::load(self.hip)?.compile(program, &self.architecture)
    }

    unsafe fn module_load(&self, code: &[u8]) -> Result<Handle> {
        let loadable = Loadable::new(code, &self.architecture)?;
        let code = loadable.code.as_ptr().cast();
        // SAFETY: the code is whole, and is kept until the module is unloaded.
        let module = out_param(|module| unsafe { call!(self.current()?, hipModuleLoadData(module, code)) })?;
        lock(&self.code).push((Handle::new(module), loadable));
        Ok(Handle::new(module))
    }

    unsafe fn module_unload(&self, module: Handle) -> Result<()> {
        let mut code = lock(&self.code);
        // SAFETY: the caller has finished with the module.
        unsafe { call!(self.for_freeing(), hipModuleUnload(module.get())) }?;
        code.retain(|(owner, _)| *owner != module);
        Ok(())
    }

    unsafe fn kernel_symbols(&self, module: Handle) -> Result<Option<Vec<String>>> {
        Ok(self.kernels_of(module).map(|kernels| kernels.into_iter().map(|(symbol, _)| symbol).collect()))
    }

    unsafe fn module_kernel(&self, module: Handle, symbol: &CStr) -> Result<(Handle, Option<Vec<usize>>)> {
        let api = self.current()?;
        // SAFETY: the caller's module is live, and it writes one handle.
        let kernel =
            out_param(|kernel| unsafe { call!(api, hipModuleGetFunction(kernel, module.get(), symbol.as_ptr())) })?;
        let described =
            self.kernels_of(module).into_iter().flatten().find(|(known, _)| known.as_bytes() == symbol.to_bytes());
        Ok((Handle::new(kernel), described.map(|(_, sizes)| sizes)))
    }

    unsafe fn module_global(&self, module: Handle, symbol: &CStr) -> Result<(Address, usize)> {
        let (mut address, mut bytes) = (null_mut(), 0);
        // SAFETY: the caller's module is live, and it writes an address and a size.
        unsafe { call!(self.current()?, hipModuleGetGlobal(&mut address, &mut bytes, module.get(), symbol.as_ptr())) }?;
        Ok((address as Address, bytes))
    }

    unsafe fn launch(&self, stream: Handle, kernel: Handle, launch: &Launch, parameters: Parameters) -> Result<()> {
        let api = self.current()?;
        let kernel = kernel.get();
        let stream = stream.get();
        let Launch { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes: shared, cooperative } = *launch;
        let list = parameters.list();
        // SAFETY: the caller's list has a pointer for each of the kernel's parameters.
        let launched = unsafe {
            if cooperative {
                call!(api, hipModuleLaunchCooperativeKernel(kernel, gx, gy, gz, bx, by, bz, shared, stream, list))
            } else {
                call!(api, hipModuleLaunchKernel(kernel, gx, gy, gz, bx, by, bz, shared, stream, list, null_mut()))
            }
        };
        match launched {
            // HIP has one code for a fault and for a block that is too large. After a fault, every call fails.
            Err(error) if error.kind() == ErrorKind::DeviceLost && self.free_memory().is_ok() => Err(Error::invalid(
                format!("HIP refused a block of {:?} threads for this kernel: {}", launch.block, error.cause()),
                "keep the block within the kernel's `__launch_bounds__`",
            )),
            result => result,
        }
    }

    unsafe fn import_memory(&self, memory: ExternalMemory, bytes: usize) -> Result<Import> {
        // SAFETY: the contract is the caller's.
        unsafe { external::import_memory(&*self.current()?, memory, bytes) }
    }

    unsafe fn destroy_memory(&self, import: &Import) -> Result<()> {
        // SAFETY: the contract is the caller's.
        unsafe { external::destroy_memory(&self.for_freeing(), import) }
    }

    unsafe fn import_semaphore(&self, handle: ExternalHandle, kind: SemaphoreKind) -> Result<Import> {
        // SAFETY: the contract is the caller's.
        unsafe { external::import_semaphore(&*self.current()?, handle, kind) }
    }

    unsafe fn signal_semaphore(&self, stream: Handle, semaphore: Handle, value: u64) -> Result<()> {
        let mut signal = hipExternalSemaphoreSignalParams::default();
        signal.params.fence.value = value;
        // SAFETY: the caller's handles are live, and both lists hold one entry.
        unsafe { call!(self.current()?, hipSignalExternalSemaphoresAsync(&semaphore.get(), &signal, 1, stream.get())) }
    }

    unsafe fn wait_semaphore(&self, stream: Handle, semaphore: Handle, value: u64) -> Result<()> {
        let mut wait = hipExternalSemaphoreWaitParams::default();
        wait.params.fence.value = value;
        // SAFETY: the caller's handles are live, and both lists hold one entry.
        unsafe { call!(self.current()?, hipWaitExternalSemaphoresAsync(&semaphore.get(), &wait, 1, stream.get())) }
    }

    unsafe fn destroy_semaphore(&self, import: &Import) -> Result<()> {
        // SAFETY: the caller has finished with the semaphore.
        unsafe { call!(self.for_freeing(), hipDestroyExternalSemaphore(import.handle.get())) }
    }

    fn blas(&self) -> Result<Library> {
        self.session().map(|session| session.library.clone())
    }

    fn lease_blas(&self) -> Result<Option<Lease>> {
        self.open_session().map(|session| session.lease()).transpose()
    }

    fn plan(&self, problem: &Problem) -> Result<Box<dyn Plan>> {
        Ok(Box::new(self.session()?.plan(problem)?))
    }
}
