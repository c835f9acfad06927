//! A queue of work on a device. Copies are in `copy.rs`, launches in `launch.rs`, capture in `graph.rs`.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::allocation::Allocation;
use super::backend::{Handle, Runtime};
use super::graph::Captured;
use super::queue::Queue;
use super::scratch::Scratch;
use super::{Device, Event, Users, host};
use crate::freeing::has_stopped;
use crate::util::{impl_debug, lock};
use crate::{Error, ErrorKind, Result};

/// A queue of work that runs in order, while the host carries on. `hipStream_t`.
///
/// Clones are the same stream, and any thread may use it. Dropping the last clone waits for its work.
#[derive(Clone)]
pub struct Stream(Arc<Inner>);

struct Inner {
    device: Device,
    queue: Arc<Queue>,
    handle: Handle,
    borrowed: bool,
    failure: Failure,
    helpers: host::Helpers,
    /// Marks the end of an external stream's work, for this stream to wait for.
    external_done: Mutex<Event>,
    scratch: Mutex<Scratch>,
    /// On the stream that `Graph::capture` makes: what the graph must keep alive, or `None` once the capture is over.
    capture: Option<Mutex<Option<Captured>>>,
    /// On an external stream: the stream that will wait for its work.
    parent: Option<Stream>,
}

/// A way to wait for a stream's work without keeping the `Stream` alive, since it may be borrowed.
#[derive(Clone)]
pub(crate) struct StreamWaiter {
    device: Device,
    queue: Arc<Queue>,
}

impl StreamWaiter {
    /// Succeeds once none of the work queued so far can touch memory again, even if that is because it failed.
    pub fn drain(&self) -> Result<()> {
        host::refuse_inside()?;
        self.queue.drain(self.device.timeout())
    }

    /// Whether the queued work can no longer touch memory. Unlike [`drain`](Self::drain), this does not wait.
    pub fn has_stopped(&self) -> bool {
        let is_idle = host::refuse_inside().and_then(|()| self.queue.wait(Duration::ZERO));
        is_idle.unwrap_or_else(|error| has_stopped(Err(error)).is_ok())
    }
}

/// Holds the first error that another thread met on a stream's behalf, until the stream reports it.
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
        Self::create(device, None)
    }

    /// Creates a stream. If `capture` is given, the stream is for capturing a graph.
    pub(super) fn create(device: &Device, capture: Option<Captured>) -> Result<Self> {
        let handle = device.runtime()?.stream_create()?;
        // SAFETY: the handle is new, and ours to destroy.
        unsafe { Self::from_handle(device, handle, false, capture, None) }
    }

    /// Borrows another library's `hipStream_t` or `CUstream`. Dropping the result waits for the stream, and does not destroy it.
    ///
    /// Do not drop the last clone in a host function. Nothing could then say when its work has run, so the buffers that
    /// it may have used are leaked.
    ///
    /// # Safety
    /// `raw` is a stream of this device; on NVIDIA, of its primary context. It outlives this value, its clones and any
    /// ring made with it, and its owner does not capture it meanwhile.
    pub unsafe fn from_raw(device: &Device, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::from_handle(device, Handle::new(raw), true, None, None) }
    }

    /// # Safety
    /// `handle` is a stream of this device. If `borrowed`, it outlives the returned value, which otherwise destroys it.
    pub(super) unsafe fn from_handle(
        device: &Device,
        handle: Handle,
        borrowed: bool,
        capture: Option<Captured>,
        parent: Option<Stream>,
    ) -> Result<Self> {
        // What an external stream uses counts as used by its parent, which will wait for it.
        let number = parent.as_ref().map_or_else(|| device.next_stream_number(), Stream::number);
        // SAFETY: the caller's promise, and `Drop` closes the queue or gives it back.
        let queue = Arc::new(unsafe { Queue::new(device.runtime()?, handle, number) });
        // A capturing stream is not tracked: nothing runs on it, and querying it would invalidate the capture.
        if capture.is_none() && parent.is_none() {
            device.add_queue(&queue);
        }
        Ok(Self(Arc::new(Inner {
            device: device.clone(),
            queue,
            handle,
            borrowed,
            failure: Failure::default(),
            helpers: host::Helpers::default(),
            external_done: Mutex::new(Event::untimed()),
            scratch: Mutex::default(),
            capture: capture.map(|capture| Mutex::new(Some(capture))),
            parent,
        })))
    }

    /// The `hipStream_t` or `CUstream`, for other libraries to queue work on. On the CPU it is a private pointer, of
    /// use only to [`from_raw`](Self::from_raw).
    pub fn raw(&self) -> *mut c_void {
        self.0.handle.get()
    }

    /// The device that the stream runs on.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Queues a closure to run on the host. `hipLaunchHostFunc`.
    ///
    /// The stream stalls until the closure returns, so keep it brief. Its calls to any compute device fail. If it
    /// panics, the next [`synchronize`](Self::synchronize) or [`query`](Self::query) returns the panic as an error.
    /// What the closure drops is freed by another thread, at the latest when this stream is dropped.
    pub fn host_fn(&self, function: impl FnOnce() + Send + 'static) -> Result<()> {
        let (runtime, stream) = self.uncaptured("a host function")?;
        // The function is shared so that, if the launch fails, it is dropped here, after the queue is unlocked.
        let function = Arc::new(Mutex::new(Some(function)));
        let queued = function.clone();
        let failure = self.failure();
        let helpers = self.0.helpers.clone();
        let guarded = move || {
            let Some(function) = lock(&queued).take() else { return };
            failure.note(host::run("a host function", helpers, function));
        };
        // SAFETY: the stream is live, and `host::run` stops both panics and calls to the back end.
        self.enqueue([], |_, _| unsafe { runtime.launch_host_fn(stream, Box::new(guarded)) })
    }

    /// Whether all the queued work has run. `hipStreamQuery`.
    pub fn query(&self) -> Result<bool> {
        let (runtime, stream) = self.uncaptured("a query")?;
        // SAFETY: the stream is live.
        let idle = unsafe { runtime.stream_query(stream) }?;
        self.take_failure()?;
        Ok(idle)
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

    pub(crate) fn waiter(&self) -> StreamWaiter {
        StreamWaiter { device: self.device().clone(), queue: self.0.queue.clone() }
    }

    pub(crate) fn failure(&self) -> Failure {
        self.0.failure.clone()
    }

    /// Fails if the stream's work or its signals will never complete. A panic stops neither, and is left for `synchronize`.
    pub(crate) fn check_alive(&self) -> Result<()> {
        let (runtime, stream) = self.uncaptured("a query")?;
        // SAFETY: the stream is live.
        unsafe { runtime.stream_query(stream) }?;
        match lock(&self.0.failure.0).take_if(|error| error.kind() != ErrorKind::Panicked) {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    fn take_failure(&self) -> Result<()> {
        let runtime = self.device().runtime()?;
        // SAFETY: the stream is live.
        let failure = lock(&self.0.failure.0).take().or_else(|| unsafe { runtime.take_panic(self.0.handle) });
        match failure {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    pub(super) fn queue(&self) -> &Arc<Queue> {
        &self.0.queue
    }

    /// The stream's number among its device's streams.
    pub(super) fn number(&self) -> u64 {
        self.0.queue.number
    }

    /// Adds this stream to an object's `users`.
    pub(crate) fn join(&self, users: &Users) {
        users.add(self.number());
    }

    /// Runs `change` with the queue locked, so that no work is checked before the change and queued after it.
    pub(super) fn between_work(&self, change: impl FnOnce()) {
        let _alone = self.0.queue.lock();
        change();
    }

    /// Fails on a stream that is capturing a graph, and in a host function. `what` names the operation in the error.
    pub(crate) fn require_uncaptured(&self, what: &str) -> Result<()> {
        self.uncaptured(what).map(drop)
    }

    /// Returns the runtime and the stream's handle for `what`, an operation that a graph cannot hold. Fails on a graph's stream.
    pub(super) fn uncaptured(&self, what: &str) -> Result<(&dyn Runtime, Handle)> {
        if self.0.capture.is_some() {
            return Err(Error::invalid(
                format!("{what} cannot be part of a graph"),
                "do it before or after the capture",
            ));
        }
        Ok((&**self.device().runtime()?, self.0.handle))
    }

    /// The single entry point for queueing work. Checks that this stream may use the buffers in `uses`, and records it
    /// as their user. During a capture, hands the buffers to the graph to keep alive instead.
    pub(super) fn enqueue<'a>(
        &self,
        uses: impl IntoIterator<Item = &'a Arc<Allocation>>,
        work: impl FnOnce(&dyn Runtime, Handle) -> Result<()>,
    ) -> Result<()> {
        let runtime = self.device().runtime()?;
        let _alone = self.0.queue.lock();
        let mut capture = self.0.capture.as_ref().map(lock);
        if matches!(capture.as_deref(), Some(None)) {
            return Err(Error::invalid("this stream's capture has ended", "use it only inside `Graph::capture`"));
        }
        for allocation in uses {
            self.device().require_own("the buffer", &allocation.device)?;
            match capture.as_deref_mut() {
                Some(Some(captured)) => captured.buffers.push(allocation.clone()),
                _ => allocation.admit(self)?,
            }
        }
        work(&**runtime, self.0.handle)
    }

    pub(super) fn external_done(&self) -> std::sync::MutexGuard<'_, Event> {
        lock(&self.0.external_done)
    }

    pub(super) fn parent(&self) -> Option<&Stream> {
        self.0.parent.as_ref()
    }

    /// The state of the capture, if this is a graph's stream.
    pub(super) fn capture(&self) -> Option<&Mutex<Option<Captured>>> {
        self.0.capture.as_ref()
    }

    pub(super) fn scratch(&self) -> std::sync::MutexGuard<'_, Scratch> {
        lock(&self.0.scratch)
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.release();
        self.helpers.wait(self.device.timeout());
    }
}

impl Inner {
    fn release(&self) {
        let queue = self.queue.clone();
        let handle = self.handle;
        let borrowed = self.borrowed;
        // A borrowed stream's owner may destroy it as soon as this returns, so the handle is given up here and now.
        if borrowed {
            match host::refuse_inside().and_then(|()| queue.drain(self.device.timeout())) {
                Ok(()) => queue.close(),
                Err(_) => queue.give_back(),
            }
        }
        let scratch = std::mem::take(&mut *lock(&self.scratch));
        if borrowed && !scratch.used {
            return;
        }
        // Later work on other streams may wait for a signal from the host, so only this one is waited for.
        // An external stream's work is waited for through its parent.
        let last = self.parent.as_ref().map_or(&queue, Stream::queue);
        let to_wait_for = if self.capture.is_none() { vec![last.clone()] } else { Vec::new() };
        self.device.release_after("a stream", to_wait_for, move |device| {
            queue.close();
            if !borrowed {
                // SAFETY: the stream is ours, its work has run, and with the queue closed nothing uses the handle again.
                device.destroy("a stream", |runtime| unsafe { runtime.stream_destroy(handle) });
            }
            drop(scratch);
            device.gpu().catch_up(Duration::ZERO);
        });
    }
}

impl_debug!(Stream, |stream| device = stream.device(), raw = stream.raw());
