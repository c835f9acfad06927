//! Each HIP call as a task for a stream's thread. A handle is a pointer to a box.

use std::alloc::Layout;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rayon::prelude::*;

use super::handles::{borrow, boxed, queue, unbox};
use super::worker::{Mark, Work, Worker};
use super::{Cpu, blas, modules};
use crate::hip::backend::{
    Address, Compiled, Copy2d, Handle, HostFn, Import, Parameters, Plan, Runtime, Word, wrong_handle,
};
use crate::hip::blas::Problem;
use crate::hip::source::Program;
use crate::hip::{HostKernel, Launch, Library, Place, Threads};
use crate::util::lock;
use crate::{Error, ErrorKind, ExternalHandle, ExternalMemory, Result, SemaphoreKind};

/// An event's latest recording.
type Event = Mutex<Arc<Mark>>;
type Graph = Vec<Work>;

/// Returns a layout of `bytes` bytes, aligned as a GPU's allocations are.
fn layout(bytes: usize) -> Option<Layout> {
    Layout::from_size_align(bytes.max(1), 256).ok()
}

fn no_semaphores<T>() -> Result<T> {
    Err(Error::unsupported("the CPU imports no semaphores", "order it with the bridge (`SyncMode::Bridge`)"))
}

impl Runtime for Cpu {
    fn close(&self) -> Result<()> {
        Ok(()) // Its threads end when it is dropped.
    }

    fn free_memory(&self) -> Result<u64> {
        Ok(super::memory().1)
    }

    fn malloc(&self, bytes: usize, _: Place) -> Result<Address> {
        // SAFETY: the layout is not empty.
        let pointer = layout(bytes).map(|layout| unsafe { std::alloc::alloc_zeroed(layout) }).filter(|p| !p.is_null());
        pointer
            .map(|pointer| pointer as Address)
            .ok_or_else(|| Error::new(ErrorKind::OutOfMemory, "the host is out of memory", "ask for less"))
    }

    unsafe fn free(&self, address: Address, bytes: usize, _: Place) -> Result<()> {
        if let Some(layout) = layout(bytes) {
            // SAFETY: `malloc` made it with this layout, and the caller has finished with it.
            unsafe { std::alloc::dealloc(address as _, layout) };
        }
        Ok(())
    }

    unsafe fn memcpy(&self, stream: Handle, to: Address, from: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller keeps both ranges allocated, and they do not overlap.
        unsafe { queue(&self.cores, stream, move || std::ptr::copy_nonoverlapping(from as *const u8, to as _, bytes)) }
    }

    unsafe fn memcpy_2d(&self, stream: Handle, copy: Copy2d) -> Result<()> {
        let rows = move || {
            for row in 0..copy.height {
                let from = copy.from as usize + row * copy.from_pitch;
                let to = copy.to as usize + row * copy.to_pitch;
                // SAFETY: the caller keeps both regions allocated.
                unsafe { std::ptr::copy(from as *const u8, to as _, copy.width) };
            }
        };
        // SAFETY: the caller's stream is live.
        unsafe { queue(&self.cores, stream, rows) }
    }

    unsafe fn memset(&self, stream: Handle, to: Address, word: Word, count: usize) -> Result<()> {
        use std::slice::from_raw_parts_mut as slice;
        // SAFETY: the caller's range holds `count` aligned words, and the lock keeps other work off it.
        unsafe {
            queue(&self.cores, stream, move || match word {
                Word::U8(value) => slice(to as *mut u8, count).fill(value),
                Word::U16(value) => slice(to as *mut u16, count).fill(value),
                Word::U32(value) => slice(to as *mut u32, count).fill(value),
            })
        }
    }

    unsafe fn prefetch(&self, _: Handle, _: Address, _: usize, _: bool) -> Result<()> {
        Ok(()) // There is one memory, and the data is in it.
    }

    fn stream_create(&self) -> Result<Handle> {
        Worker::start().map(boxed)
    }

    unsafe fn stream_destroy(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller has finished with the stream.
        unsafe { unbox::<Worker>(stream) }.stop();
        Ok(())
    }

    unsafe fn stream_query(&self, stream: Handle) -> Result<bool> {
        // SAFETY: the caller's stream is live.
        Ok(unsafe { borrow::<Worker>(stream) }.is_idle())
    }

    unsafe fn stream_wait_event(&self, stream: Handle, event: Handle) -> Result<()> {
        // SAFETY: the caller's handles are live.
        let (worker, mark) = unsafe { (borrow::<Worker>(stream), lock(borrow::<Event>(event)).clone()) };
        // The stream waits, not the host, so this wait has no timeout. The host's wait for the stream has one.
        worker.queue_once(move || while mark.wait(Duration::from_secs(3600)).is_none() {});
        Ok(())
    }

    unsafe fn launch_host_fn(&self, stream: Handle, function: HostFn) -> Result<()> {
        // SAFETY: the caller's stream is live.
        unsafe { borrow::<Worker>(stream) }.queue_once(function);
        Ok(())
    }

    unsafe fn take_panic(&self, stream: Handle) -> Option<Error> {
        // SAFETY: the caller's stream is live.
        unsafe { borrow::<Worker>(stream) }.take_panic()
    }

    fn event_create(&self, _: bool) -> Result<Handle> {
        Ok(boxed(Event::default()))
    }

    unsafe fn event_destroy(&self, event: Handle) -> Result<()> {
        // SAFETY: the caller has finished with the event. Queued tasks hold its marks, not the event.
        drop(unsafe { unbox::<Event>(event) });
        Ok(())
    }

    unsafe fn event_record(&self, event: Handle, stream: Handle) -> Result<()> {
        let mark = Arc::<Mark>::default();
        // SAFETY: the caller's handles are live.
        unsafe {
            *lock(borrow::<Event>(event)) = mark.clone();
            borrow::<Worker>(stream).queue_mark(mark);
        }
        Ok(())
    }

    unsafe fn event_query(&self, event: Handle) -> Result<bool> {
        // SAFETY: the caller's event is live.
        unsafe { self.event_wait(event, Duration::ZERO) }
    }

    unsafe fn event_wait(&self, event: Handle, timeout: Duration) -> Result<bool> {
        // SAFETY: the caller's event is live.
        let mark = lock(unsafe { borrow::<Event>(event) }).clone();
        Ok(mark.wait(timeout).is_some())
    }

    unsafe fn event_elapsed(&self, start: Handle, end: Handle) -> Result<f32> {
        // SAFETY: the caller's events are live.
        let [start, end] = [start, end].map(|event| lock(unsafe { borrow::<Event>(event) }).wait(Duration::ZERO));
        Ok(start
            .zip(end)
            .map_or(0.0, |(start, end)| (end - start).as_secs_f32() * 1e3 - (start - end).as_secs_f32() * 1e3))
    }

    unsafe fn begin_capture(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller's stream is live.
        *lock(&unsafe { borrow::<Worker>(stream) }.capture) = Some(Vec::new());
        Ok(())
    }

    unsafe fn end_capture(&self, stream: Handle) -> Result<Handle> {
        // SAFETY: the caller's stream is live.
        Ok(boxed::<Graph>(lock(&unsafe { borrow::<Worker>(stream) }.capture).take().unwrap_or_default()))
    }

    unsafe fn graph_launch(&self, graph: Handle, stream: Handle) -> Result<()> {
        // SAFETY: the caller's handles are live.
        let (graph, worker) = unsafe { (borrow::<Graph>(graph), borrow::<Worker>(stream)) };
        graph.iter().cloned().for_each(|work| worker.queue(work));
        Ok(())
    }

    unsafe fn graph_destroy(&self, graph: Handle) -> Result<()> {
        // SAFETY: the caller has finished with the graph.
        drop(unsafe { unbox::<Graph>(graph) });
        Ok(())
    }

    fn compiler(&self) -> Result<Library> {
        modules::compiler()
    }

    fn compile(&self, program: &Program) -> Result<Compiled> {
        modules::compile(program)
    }

    unsafe fn module_load(&self, code: &[u8]) -> Result<Handle> {
        // SAFETY: `Module::load` refuses this back end, so the code is from `compile`.
        unsafe { modules::load(code) }
    }

    unsafe fn module_unload(&self, module: Handle) -> Result<()> {
        // SAFETY: the caller has finished with the module.
        unsafe { modules::unload(module) };
        Ok(())
    }

    unsafe fn kernel_symbols(&self, module: Handle) -> Result<Option<Vec<String>>> {
        // SAFETY: the caller's module is live.
        Ok(Some(unsafe { modules::kernel_symbols(module) }))
    }

    unsafe fn module_kernel(&self, module: Handle, symbol: &CStr) -> Result<(Handle, Option<Vec<usize>>)> {
        // SAFETY: the caller's module is live.
        unsafe { modules::kernel(module, symbol) }
    }

    unsafe fn module_global(&self, module: Handle, symbol: &CStr) -> Result<(Address, usize)> {
        // SAFETY: the caller's module is live.
        unsafe { modules::global(module, symbol) }
    }

    unsafe fn launch(&self, stream: Handle, kernel: Handle, launch: &Launch, parameters: Parameters) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { queue(&self.cores, stream, modules::work(kernel, launch, parameters)?) }
    }

    unsafe fn launch_on_host(
        &self,
        stream: Handle,
        kernel: HostKernel,
        launch: &Launch,
        parameters: Parameters,
    ) -> Result<()> {
        let Parameters { pointers, bytes } = parameters;
        let mut copy = vec![MaybeUninit::<u128>::uninit(); bytes.div_ceil(16)];
        let launch = *launch;
        // SAFETY: `copy` has room for the caller's arguments, and the caller vouches for running the kernel on them, its
        // threads in any order.
        unsafe {
            if let Some(first) = pointers.first() {
                std::ptr::copy_nonoverlapping(first.cast::<u8>(), copy.as_mut_ptr().cast(), bytes);
            }
            queue(&self.cores, stream, move || {
                split(&launch).par_iter().for_each(|threads| kernel(copy.as_ptr().cast(), threads))
            })
        }
    }

    unsafe fn import_memory(&self, memory: ExternalMemory, _: usize) -> Result<Import> {
        match memory.handle {
            ExternalHandle::HostPointer(address) => {
                Ok(Import { handle: Handle(0), address: address as Address, _kept: None })
            }
            other => Err(wrong_handle(&other)),
        }
    }

    unsafe fn destroy_memory(&self, _: &Import) -> Result<()> {
        Ok(()) // The import was only a pointer.
    }

    unsafe fn import_semaphore(&self, _: ExternalHandle, _: SemaphoreKind) -> Result<Import> {
        no_semaphores()
    }

    unsafe fn signal_semaphore(&self, _: Handle, _: Handle, _: u64) -> Result<()> {
        no_semaphores()
    }

    unsafe fn wait_semaphore(&self, _: Handle, _: Handle, _: u64) -> Result<()> {
        no_semaphores()
    }

    unsafe fn destroy_semaphore(&self, _: &Import) -> Result<()> {
        no_semaphores()
    }

    fn blas(&self) -> Result<Library> {
        Ok(Library { name: "gemm", version: None, path: None })
    }

    fn plan(&self, problem: &Problem) -> Result<Box<dyn Plan>> {
        Ok(Box::new(blas::GemmPlan { problem: *problem, cores: self.cores.clone() }))
    }
}

/// Splits a launch into a few ranges of threads per core, along its outermost axis that has more than one thread.
fn split(launch: &Launch) -> Vec<Threads> {
    let end = [0, 1, 2].map(|axis| launch.grid[axis] * launch.block[axis]);
    let axis = (0..3).rfind(|&axis| end[axis] > 1).unwrap_or(0);
    let step = end[axis].div_ceil(4 * rayon::current_num_threads() as u32);
    let part = |start: u32| {
        let mut part = Threads { start: [0; 3], end };
        (part.start[axis], part.end[axis]) = (start, start.saturating_add(step).min(end[axis]));
        part
    };
    (0..end[axis]).step_by(step as usize).map(part).collect()
}
