//! A queue of work on a device. Copies are in `copy.rs`, launches in `module.rs`, capture in `graph.rs`.

use std::ffi::c_void;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::backend::{Address, Handle, Runtime};
use super::buffer::Allocation;
use super::graph::Captured;
use super::queue::Queue;
use super::{Buffer, Device, host};
use crate::util::lock;
use crate::{Error, Result};

/// A queue of work that runs in order, while the host carries on. `hipStream_t`.
///
/// Clones are the same stream, and any thread may use it. Dropping the last clone waits for its work.
#[derive(Clone)]
pub struct Stream(Arc<Inner>);

struct Inner {
    device: Device,
    queue: Arc<Queue>,
    id: u64,
    failure: Failure,
    /// Scratch memory for matmuls. They run one after another here, so they can share it.
    workspace: Mutex<Option<Buffer<u8>>>,
    /// On the stream that `Graph::capture` makes: what the graph must keep alive, or `None` once the capture is over.
    capture: Option<Mutex<Option<Captured>>>,
}

/// The first error that another thread met on a stream's behalf, until the stream has reported it.
#[derive(Clone, Default)]
pub(crate) struct Failure(Arc<Mutex<Option<Error>>>);

impl Failure {
    pub fn note(&self, result: Result<()>) {
        if let Err(error) = result {
            lock(&self.0).get_or_insert(error);
        }
    }
}

impl Stream {
    /// Makes a stream that waits for no other, not even the legacy default stream.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self::from_queue(device, Queue::create(device.runtime()?)?, None))
    }

    /// Borrows another library's `hipStream_t` or `CUstream`. Dropping this waits for it, and does not destroy it.
    ///
    /// # Safety
    /// `raw` is a stream of this device; on NVIDIA, of its primary context. It outlives this value, its clones and any
    /// ring made with it, and its owner does not capture it meanwhile.
    pub unsafe fn from_raw(device: &Device, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self::from_queue(device, unsafe { Queue::borrow(device.runtime()?, Handle::new(raw)) }, None))
    }

    pub(super) fn from_queue(device: &Device, queue: Queue, capture: Option<Captured>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let queue = Arc::new(queue);
        // Nothing runs on a stream that is being captured, and asking whether it has would spoil the capture.
        if capture.is_none() {
            device.add_queue(queue.clone());
        }
        Self(Arc::new(Inner {
            device: device.clone(),
            queue,
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            failure: Failure::default(),
            workspace: Mutex::default(),
            capture: capture.map(|capture| Mutex::new(Some(capture))),
        }))
    }

    /// The `hipStream_t` or `CUstream`, for other libraries to queue work on. On the CPU it is a private pointer, of
    /// use only to [`from_raw`](Self::from_raw).
    pub fn raw(&self) -> *mut c_void {
        self.0.queue.handle.get()
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Queues a closure to run on the host. `hipLaunchHostFunc`.
    ///
    /// The stream stalls until it returns, so it should be brief. Its calls to any compute device fail. If it panics,
    /// the next [`synchronize`](Self::synchronize) or [`query`](Self::query) returns that as an error.
    pub fn host_fn(&self, function: impl FnOnce() + Send + 'static) -> Result<()> {
        let failure = self.failure();
        let guarded = move || failure.note(host::run(function));
        let (runtime, stream) = self.uncaptured("a host function")?;
        // SAFETY: the stream is live, and `host::run` stops both panics and calls to the back end.
        unsafe { runtime.launch_host_fn(stream, Box::new(guarded)) }
    }

    /// Whether all the queued work has run. `hipStreamQuery`.
    pub fn query(&self) -> Result<bool> {
        let (runtime, stream) = self.uncaptured("a query")?;
        // SAFETY: the stream is live.
        let idle = unsafe { runtime.stream_query(stream) }?;
        self.take_failure().map(|()| idle)
    }

    /// Waits for the work queued so far, for at most the device's [`timeout`](Device::timeout).
    pub fn synchronize(&self) -> Result<()> {
        self.uncaptured("a wait on the host")?;
        self.0.queue.finish(self.device().timeout())?;
        self.take_failure()
    }

    /// Waits for the work queued so far, for at most `timeout`.
    pub fn synchronize_within(&self, timeout: Duration) -> Result<()> {
        self.uncaptured("a wait on the host")?;
        if self.0.queue.wait(timeout)? { self.take_failure() } else { Err(Error::timeout("the stream", timeout)) }
    }

    /// Succeeds once none of the work queued so far can touch memory again, even if that is because it failed.
    pub(crate) fn drain(&self) -> Result<()> {
        self.uncaptured("a wait on the host")?;
        self.0.queue.drain(self.device().timeout())
    }

    pub(crate) fn failure(&self) -> Failure {
        self.0.failure.clone()
    }

    fn take_failure(&self) -> Result<()> {
        let runtime = self.device().runtime()?;
        // SAFETY: the stream is live.
        let failure = lock(&self.0.failure.0).take().or_else(|| unsafe { runtime.take_panic(self.0.queue.handle) });
        failure.map_or(Ok(()), Err)
    }

    pub(crate) fn id(&self) -> u64 {
        self.0.id
    }

    /// The back end and the stream, for `what`, which a graph cannot hold.
    pub(super) fn uncaptured(&self, what: &str) -> Result<(&dyn Runtime, Handle)> {
        if self.0.capture.is_some() {
            return Err(Error::invalid(
                format!("{what} cannot be part of a graph"),
                "do it before or after the capture",
            ));
        }
        Ok((&**self.device().runtime()?, self.0.queue.handle))
    }

    /// The one way in for work that uses buffers: checks that this stream may, and lets a graph keep them alive.
    pub(super) fn enqueue<'a>(
        &self,
        uses: impl IntoIterator<Item = &'a Arc<Allocation>>,
        work: impl FnOnce(&dyn Runtime, Handle) -> Result<()>,
    ) -> Result<()> {
        let mut capture = self.0.capture.as_ref().map(lock);
        if matches!(capture.as_deref(), Some(None)) {
            return Err(Error::invalid("this stream's capture has ended", "use it only inside `Graph::capture`"));
        }
        for allocation in uses {
            self.device().require_own("the buffer", &allocation.device)?;
            match capture.as_deref_mut() {
                Some(Some(captured)) => captured.buffers.push(allocation.clone()),
                _ => allocation.require_turn(self)?,
            }
        }
        work(&**self.device().runtime()?, self.0.queue.handle)
    }

    /// The state of the capture, if this is a graph's stream.
    pub(super) fn capture(&self) -> Option<&Mutex<Option<Captured>>> {
        self.0.capture.as_ref()
    }

    /// Grows this stream's workspace to `bytes`, and keeps other threads off it until `work` has been queued.
    pub(super) fn with_workspace(
        &self,
        bytes: usize,
        work: impl FnOnce(Option<&Arc<Allocation>>, Address) -> Result<()>,
    ) -> Result<()> {
        if bytes == 0 {
            return work(None, 0);
        }
        let mut slot = lock(&self.0.workspace);
        let workspace = match slot.take().filter(|workspace| workspace.len() >= bytes) {
            Some(workspace) => slot.insert(workspace),
            None => slot.insert(Buffer::new(self.device(), bytes)?),
        };
        work(Some(workspace.allocation()), workspace.ptr().address())
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        // Later work on other streams may wait for a signal from the host, so only this one is waited for.
        if self.capture.is_none() {
            self.device.release_queue(self.queue.clone());
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Stream").field("device", self.device()).field("raw", &self.raw()).finish()
    }
}
