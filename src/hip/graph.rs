//! Capturing a stream's work once, and replaying it with one call.

use std::sync::{Arc, Mutex};

use super::allocation::Allocation;
use super::backend::{Handle, Lease};
use super::{Device, Event, Module, Stream, Users};
use crate::util::{impl_debug, lock};
use crate::{Error, Result};

/// The resources that captured work uses, which its graph keeps alive.
#[derive(Default)]
pub(super) struct Captured {
    pub buffers: Vec<Arc<Allocation>>,
    pub modules: Vec<Module>,
    lease: Option<Lease>,
}

/// Work that was captured once and can be queued often. `hipGraphExec_t`.
///
/// A graph keeps alive the buffers and modules that the work named. It cannot see a raw pointer in a kernel's arguments.
///
/// ```
/// # use vkhip::hip::{Backend, Buffer, Device, Graph, Stream};
/// # let device = Device::open(&Backend::Cpu.devices()?[0])?;
/// # let stream = Stream::new(&device)?;
/// let buffer = Buffer::from_slice(&stream, &[1, 2])?;
/// let graph = Graph::capture(&device, |stream| stream.fill(&buffer, 7))?;
/// assert_eq!(stream.download(&buffer)?, [1, 2]);
/// graph.launch(&stream)?;
/// assert_eq!(stream.download(&buffer)?, [7, 7]);
/// # Ok::<(), vkhip::Error>(())
/// ```
pub struct Graph {
    device: Device,
    handle: Handle,
    uses: Captured,
    users: Users,
    /// Marks the latest launch. Launches share a workspace, so each waits for the one before, on whatever stream.
    latest: Mutex<Event>,
}

impl Graph {
    /// Captures what `work` queues on the stream that it is given. Nothing runs yet.
    ///
    /// Copies between buffers, fills, kernels and matmuls can be captured. Anything that involves the host, an event or
    /// a semaphore is refused.
    pub fn capture(device: &Device, work: impl FnOnce(&Stream) -> Result<()>) -> Result<Self> {
        let runtime = device.runtime()?;
        // A stream of its own keeps other threads' work out of the graph.
        let stream = Stream::create(device, Some(Captured::default()))?;
        // A matmul handle cannot be leased once the capture has begun. A failure here matters only to a matmul, which reports it.
        stream.scratch().lease = runtime.lease_blas().unwrap_or_default();
        // SAFETY: the stream is live.
        unsafe { runtime.begin_capture(Handle::new(stream.raw())) }?;
        let mut capture = Capture(Some(stream));
        let queued = capture.0.as_ref().map_or(Ok(()), work);
        let graph = capture.end();
        queued.and(graph)
    }

    /// Queues the captured work on `stream`. `hipGraphLaunch`.
    pub fn launch(&self, stream: &Stream) -> Result<()> {
        stream.uncaptured("another graph")?;
        stream.device().require_own("the graph", &self.device)?;
        let mut latest = lock(&self.latest);
        if !latest.is_on(stream) {
            stream.wait_event(&latest)?;
        }
        stream.join(&self.users);
        // SAFETY: the graph is live, and holds what it uses. The lock keeps two threads from launching it at once.
        stream.enqueue(&self.uses.buffers, |runtime, stream| unsafe { runtime.graph_launch(self.handle, stream) })?;
        latest.record(stream)
    }
}

/// A capture under way. It is ended even if the caller's closure panics.
struct Capture(Option<Stream>);

impl Capture {
    fn end(&mut self) -> Result<Graph> {
        let ended = || Error::invalid("the capture has ended", "capture again");
        let stream = self.0.take().ok_or_else(ended)?;
        let mut uses = stream.capture().and_then(|capture| lock(capture).take()).ok_or_else(ended)?;
        let mut scratch = stream.scratch();
        uses.lease = scratch.lease.take().filter(|_| scratch.used);
        drop(scratch);
        uses.buffers.sort_by_key(Arc::as_ptr);
        uses.buffers.dedup_by_key(|buffer| Arc::as_ptr(buffer));
        // SAFETY: the stream is live and capturing, and with `uses` taken nothing more can be queued on it.
        let handle = unsafe { stream.device().runtime()?.end_capture(Handle::new(stream.raw())) }?;
        let latest = Mutex::new(Event::untimed());
        Ok(Graph { device: stream.device().clone(), handle, uses, users: Users::default(), latest })
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        if self.0.is_some() {
            let _ = self.end();
        }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        let (handle, uses) = (self.handle, std::mem::take(&mut self.uses));
        self.device.release("a graph", &self.users, move |device| {
            // SAFETY: the graph is not used again, and `release` runs this after the work of every stream that launched it.
            device.destroy("a graph", |runtime| unsafe { runtime.graph_destroy(handle) });
            drop(uses);
        });
    }
}

impl_debug!(Graph, |graph| device = graph.device);
