//! The contract between the safe types and a back end: one trait, shaped like HIP, with one method for each call.
//!
//! `amd` passes each call straight through, `nvidia` translates it to CUDA's driver API, and `cpu` does the work on a
//! thread. Each folder has the same files: `mod.rs` (devices), `runtime.rs`, `blas.rs` and, for GPUs, `compiler.rs`,
//! `loading.rs` and `external.rs`.

mod amd;
mod code;
mod cpu;
mod nvidia;

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::blas::{Candidate, Problem};
use super::source::Program;
use super::{Backend, DeviceInfo, HostKernel, Launch, Library, Place};
use crate::util::{lock, poll};
use crate::{Error, ErrorKind, ExternalHandle, ExternalMemory, Result, SemaphoreKind};

/// Loads a back end's runtime. An error is kept, and reported when the back end's devices are listed.
pub(crate) fn load(backend: Backend) {
    match backend {
        Backend::Amd => drop(amd::load()),
        Backend::Nvidia => drop(nvidia::load()),
        Backend::Cpu => {}
    }
}

/// Lists a back end's devices. They are fixed once the runtime has started, so the first successful answer is cached.
pub(crate) fn devices(backend: Backend) -> Result<Vec<DeviceInfo>> {
    static LISTED: Mutex<Vec<DeviceInfo>> = Mutex::new(Vec::new());
    let mut listed = lock(&LISTED);
    if !listed.iter().any(|device| device.backend == backend) {
        listed.extend(match backend {
            Backend::Amd => amd::devices()?,
            Backend::Nvidia => nvidia::devices()?,
            Backend::Cpu => vec![cpu::device()],
        });
    }
    Ok(listed.iter().filter(|device| device.backend == backend).cloned().collect())
}

/// Returns the index of the device whose memory holds `address`. The runtime must have started.
pub(crate) fn device_of(backend: Backend, address: Address) -> Result<u32> {
    let index = match backend {
        Backend::Amd => amd::device_of(address)?,
        Backend::Nvidia => nvidia::device_of(address)?,
        Backend::Cpu => 0,
    };
    // HIP answers with a negative index for memory that it does not know.
    u32::try_from(index)
        .map_err(|_| Error::invalid(format!("{address:#x} is on no {backend} device"), "give a device's address"))
}

pub(crate) fn open(info: &DeviceInfo) -> Result<Arc<dyn Runtime>> {
    Ok(match info.backend {
        Backend::Amd => Arc::new(amd::Amd::open(info)?),
        Backend::Nvidia => Arc::new(nvidia::Nvidia::open(info)?),
        Backend::Cpu => Arc::new(cpu::Cpu::open()?),
    })
}

/// A device address, or a host address: all three back ends have one address space.
pub(crate) type Address = u64;

/// A back end's stream, event, graph, module, kernel or import.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Handle(usize);

impl Handle {
    pub fn new<T>(pointer: *mut T) -> Self {
        Self(pointer as usize)
    }

    pub fn get<T>(self) -> *mut T {
        self.0 as *mut T
    }
}

/// `height` rows of `width` bytes. Pitches are in bytes too.
#[derive(Clone, Copy)]
pub(crate) struct Copy2d {
    pub to: Address,
    pub to_pitch: usize,
    pub from: Address,
    pub from_pitch: usize,
    pub width: usize,
    pub height: usize,
}

/// What a memset repeats.
#[derive(Clone, Copy)]
pub(crate) enum Word {
    U8(u8),
    U16(u16),
    U32(u32),
}

/// Imported memory or an imported semaphore.
pub(crate) struct Import {
    pub handle: Handle,
    /// The address at which imported memory is mapped. 0 for a semaphore.
    pub address: Address,
    /// The operating system's handle, if the runtime did not take it over. It is closed after the import is destroyed.
    pub _kept: Option<ExternalHandle>,
}

/// A compiler's output.
#[derive(Debug)]
pub(crate) struct Compiled {
    pub code: Vec<u8>,
    /// The symbol of each of the program's template instances.
    pub symbols: Vec<String>,
}

/// A launch's arguments: pointers to the fields of a C struct that is `bytes` long.
#[derive(Clone, Copy)]
pub(crate) struct Parameters<'a> {
    pub pointers: &'a [*const c_void],
    pub bytes: usize,
}

impl Parameters<'_> {
    /// Returns the list as the vendors' `kernelParams`, which they only read.
    fn list(&self) -> *mut *mut c_void {
        if self.pointers.is_empty() { std::ptr::null_mut() } else { self.pointers.as_ptr().cast_mut().cast() }
    }
}

pub(crate) type HostFn = Box<dyn FnOnce() + Send>;

/// One stream's exclusive use of a matmul library handle. Dropping it calls no driver, and frees the handle for another stream.
pub(crate) struct Lease {
    handle: Handle,
    spare: Arc<Mutex<Vec<Handle>>>,
}

impl Lease {
    pub fn handle(&self) -> Handle {
        self.handle
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.spare).push(self.handle);
    }
}

/// One device of one back end. Each call selects the device, and then restores the calling thread's previous selection.
///
/// # Safety
/// This holds for every `unsafe` method. A handle came from this device, is of the right sort, and has not been
/// destroyed. A range of addresses is not empty, and stays allocated until the queued work has run. Whatever is
/// destroyed or freed has no work left that uses it, and is not used again.
pub(crate) trait Runtime: Send + Sync {
    /// Frees what the back end itself holds. This must be the last call, and may wait for the whole GPU.
    fn close(&self) -> Result<()>;

    fn free_memory(&self) -> Result<u64>;
    fn malloc(&self, bytes: usize, place: Place) -> Result<Address>;
    /// Frees an allocation. This may wait for the whole GPU, as may `module_unload`, `destroy_memory` and `destroy_semaphore`.
    unsafe fn free(&self, address: Address, bytes: usize, place: Place) -> Result<()>;
    /// Frees device memory without waiting for any stream, if the back end can. Returns whether it did.
    unsafe fn free_at_once(&self, _address: Address) -> bool {
        false
    }
    /// Queues a copy. The two ranges must not overlap.
    unsafe fn memcpy(&self, stream: Handle, to: Address, from: Address, bytes: usize) -> Result<()>;
    unsafe fn memcpy_2d(&self, stream: Handle, copy: Copy2d) -> Result<()>;
    /// Queues a fill of `count` words. `to` must be aligned to the word.
    unsafe fn memset(&self, stream: Handle, to: Address, word: Word, count: usize) -> Result<()>;
    /// Queues a prefetch. The range must be managed memory.
    unsafe fn prefetch(&self, stream: Handle, address: Address, bytes: usize, to_host: bool) -> Result<()>;

    fn stream_create(&self) -> Result<Handle>;
    unsafe fn stream_destroy(&self, stream: Handle) -> Result<()>;
    /// Whether all the queued work has run.
    unsafe fn stream_query(&self, stream: Handle) -> Result<bool>;
    unsafe fn stream_wait_event(&self, stream: Handle, event: Handle) -> Result<()>;
    /// Queues a host function, which must not unwind or call the back end.
    unsafe fn launch_host_fn(&self, stream: Handle, function: HostFn) -> Result<()>;
    /// Takes a host kernel's panic, if there was one. A GPU's faults are returned by its other calls instead.
    unsafe fn take_panic(&self, _stream: Handle) -> Option<Error> {
        None
    }

    /// Whether an event may be queried after the stream that it was recorded on has been destroyed.
    fn events_outlive_streams(&self) -> bool {
        true
    }
    fn event_create(&self, timed: bool) -> Result<Handle>;
    /// Unlike other objects, an event may be destroyed while work that records it or waits for it is queued.
    unsafe fn event_destroy(&self, event: Handle) -> Result<()>;
    unsafe fn event_record(&self, event: Handle, stream: Handle) -> Result<()>;
    unsafe fn event_query(&self, event: Handle) -> Result<bool>;
    /// Returns the milliseconds between two events, which must both be timed and complete.
    unsafe fn event_elapsed(&self, start: Handle, end: Handle) -> Result<f32>;
    /// Waits for the event, and returns whether it completed in time. The vendors' own waits have no timeout, so this polls.
    unsafe fn event_wait(&self, event: Handle, timeout: Duration) -> Result<bool> {
        // SAFETY: the caller's promise covers `event_query` too.
        poll(timeout, || unsafe { self.event_query(event) })
    }

    fn captures_cooperative_launches(&self) -> bool {
        true
    }
    /// Whether work on another library's stream would be captured into a graph, or would invalidate a capture.
    unsafe fn is_capturing(&self, _stream: Handle) -> Result<bool> {
        Ok(false)
    }
    /// By default, a query or an allocation on any thread invalidates another library's capture. This exempts the calling thread.
    fn ignore_other_captures(&self) -> Result<()> {
        Ok(())
    }
    unsafe fn begin_capture(&self, stream: Handle) -> Result<()>;
    /// Ends the capture and gives a graph that is ready to launch.
    unsafe fn end_capture(&self, stream: Handle) -> Result<Handle>;
    unsafe fn graph_launch(&self, graph: Handle, stream: Handle) -> Result<()>;
    unsafe fn graph_destroy(&self, graph: Handle) -> Result<()>;

    /// Returns the library that compiles kernels, loading it if need be.
    fn compiler(&self) -> Result<Library>;
    fn compile(&self, program: &Program) -> Result<Compiled>;
    /// Checks that `code` is complete and for this card, and loads a copy. Beyond those checks, `code` must be as a
    /// compiler made it.
    unsafe fn module_load(&self, code: &[u8]) -> Result<Handle>;
    unsafe fn module_unload(&self, module: Handle) -> Result<()>;
    /// Returns the symbols of the module's kernels, if they can be listed.
    unsafe fn kernel_symbols(&self, module: Handle) -> Result<Option<Vec<String>>>;
    /// Looks up a kernel, and the size of each of its parameters if that can be found out.
    unsafe fn module_kernel(&self, module: Handle, symbol: &CStr) -> Result<(Handle, Option<Vec<usize>>)>;
    /// A variable's address and size.
    unsafe fn module_global(&self, module: Handle, symbol: &CStr) -> Result<(Address, usize)>;
    /// Queues a kernel. `parameters` must have a pointer for each of its parameters. The values are copied before this returns.
    unsafe fn launch(&self, stream: Handle, kernel: Handle, launch: &Launch, parameters: Parameters) -> Result<()>;
    unsafe fn launch_on_host(&self, _stream: Handle, _: HostKernel, _: &Launch, _: Parameters) -> Result<()> {
        Err(no_host_kernels())
    }

    /// Imports the allocation and maps its first `bytes` bytes. The allocation must outlive the import.
    unsafe fn import_memory(&self, memory: ExternalMemory, bytes: usize) -> Result<Import>;
    unsafe fn destroy_memory(&self, import: &Import) -> Result<()>;
    /// Imports a semaphore. `handle` must be one of that kind on this device, and the driver must be known to survive the call.
    unsafe fn import_semaphore(&self, handle: ExternalHandle, kind: SemaphoreKind) -> Result<Import>;
    unsafe fn signal_semaphore(&self, stream: Handle, semaphore: Handle, value: u64) -> Result<()>;
    unsafe fn wait_semaphore(&self, stream: Handle, semaphore: Handle, value: u64) -> Result<()>;
    unsafe fn destroy_semaphore(&self, import: &Import) -> Result<()>;

    /// Returns the matmul library, loading it if need be.
    fn blas(&self) -> Result<Library>;
    /// Leases a matmul library handle for one stream. `None` if the library is not loaded, or if streams can share a handle.
    fn lease_blas(&self) -> Result<Option<Lease>> {
        Ok(None)
    }
    /// Asks the matmul library how it would compute `problem`. Of the problem's sizes, only `k` may be zero.
    fn plan(&self, problem: &Problem) -> Result<Box<dyn Plan>>;
}

/// The addresses and factors of one matmul. `bias` and `workspace` are 0 where the plan has none.
#[derive(Clone, Copy)]
pub(crate) struct Arguments {
    pub alpha: f32,
    pub a: Address,
    pub b: Address,
    pub beta: f32,
    pub c: Address,
    pub bias: Address,
    pub workspace: Address,
    /// The stream's own matmul library handle, from [`Runtime::lease_blas`].
    pub library: Option<Handle>,
}

/// A matmul library's algorithms for one problem. A plan must not outlive the runtime that made it.
pub(crate) trait Plan: Send + Sync {
    /// Returns the algorithms, the library's best guess first. The list is never empty.
    fn candidates(&self) -> &[Candidate];
    /// # Safety
    /// As for [`Runtime`]. The operands are as large and as aligned as the problem says, `c` overlaps none of the
    /// others, and the workspace is as large as the candidate needs.
    unsafe fn run(&self, stream: Handle, candidate: usize, arguments: Arguments) -> Result<()>;
}

/// How many algorithms a library's heuristic is asked for.
const MAX_CANDIDATES: usize = 8;

/// Hands `function` to a C runtime through `launch`, as a callback and its data.
fn launch_callback(
    function: HostFn,
    launch: impl FnOnce(Option<unsafe extern "C" fn(*mut c_void)>, *mut c_void) -> Result<()>,
) -> Result<()> {
    unsafe extern "C" fn run(data: *mut c_void) {
        // SAFETY: `data` is the box made below, and a runtime calls a host function at most once.
        unsafe { Box::from_raw(data.cast::<HostFn>())() }
    }
    let data = Box::into_raw(Box::new(function));
    // SAFETY: after a failed launch the runtime will not call `run`, so the box is ours again.
    launch(Some(run), data.cast()).inspect_err(|_| drop(unsafe { Box::from_raw(data) }))
}

pub(crate) fn no_host_kernels() -> Error {
    Error::unsupported("a GPU cannot run host kernels", "give it HIP source, with `Module::compile`")
}

fn compile_error(failure: &str, name: &CStr, log: &str) -> Error {
    let cause = format!("cannot compile {}: {failure}\n{}", name.to_string_lossy(), log.trim_end());
    Error::new(ErrorKind::Compile, cause, "correct the source; the compiler's log is above")
}

fn no_algorithm(library: &str) -> Error {
    Error::refusal(format!("{library} has no algorithm for this matmul on this device"), crate::Hint::UseBuiltinMatmul)
}

/// Rewords a matmul library's error so that its help points at the library, and not at the driver.
fn matmul_error(library: &str, error: Error) -> Error {
    match error.kind() {
        ErrorKind::Call => {
            let lead = format!("{library} failed: try another version of it, or ");
            Error::hinting(error.kind(), error.cause(), &lead, crate::Hint::UseBuiltinMatmul)
        }
        ErrorKind::Unsupported => error.with_hint(crate::Hint::UseBuiltinMatmul),
        _ => error,
    }
}

fn wrong_handle(handle: &ExternalHandle) -> Error {
    Error::unsupported(format!("this device cannot import {handle:?}"), "export a kind that its `DeviceInfo` lists")
}

/// Calls `create` with a pointer to an out parameter, and returns the value that was written there.
fn out_param<T: Default>(create: impl FnOnce(*mut T) -> Result<()>) -> Result<T> {
    let mut value = T::default();
    create(&mut value)?;
    Ok(value)
}
