//! An open compute device.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::backend::{self, Runtime};
use super::gpu::{Free, Gpu};
use super::queue::Queue;
use super::source::CodeCache;
use super::{Backend, DeviceInfo, Library, Users, host};
use crate::util::{Timeout, impl_debug, lock};
use crate::{Error, Result};

/// An open compute device. Clones are the same device, and everything made on it keeps it open.
#[derive(Clone)]
pub struct Device(Arc<Inner>);

struct Inner {
    info: DeviceInfo,
    /// Every stream that may still have work on this device.
    queues: Mutex<Vec<Arc<Queue>>>,
    streams_made: AtomicU64,
    runtime: Arc<dyn Runtime>,
    gpu: Arc<Gpu>,
    timeout: Timeout,
    code: CodeCache,
}

impl Device {
    /// Opens a device that [`Backend::devices`] listed.
    pub fn open(info: &DeviceInfo) -> Result<Self> {
        // The info says which calls the driver can survive, so it is taken from the driver and not from the caller's copy.
        let listed = info.backend.devices()?.into_iter().find(|listed| listed.index == info.index);
        let unknown = || {
            Error::invalid(format!("{} has no device {}", info.backend, info.index), "take it from `Backend::devices`")
        };
        let info = &listed.ok_or_else(unknown)?;
        let runtime = backend::open(info).map_err(|error| error.context(format!("cannot open {:?}", info.name)))?;
        let timeout = Timeout::new(info.backend == Backend::Cpu);
        let (info, gpu) = (info.clone(), Gpu::of(info));
        Ok(Self(Arc::new(Inner {
            info,
            queues: Mutex::default(),
            streams_made: 0.into(),
            runtime,
            gpu,
            timeout,
            code: CodeCache::default(),
        })))
    }

    /// Describes the device and what it can do.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// The bytes that can still be allocated.
    pub fn free_memory(&self) -> Result<u64> {
        let runtime = self.runtime()?;
        self.gpu().catch_up(Duration::ZERO);
        runtime.free_memory()
    }

    /// Loads the device's matmul library, and describes it.
    pub fn matmul_library(&self) -> Result<Library> {
        self.runtime()?.blas()
    }

    /// Loads the device's kernel compiler, and describes it.
    pub fn compiler(&self) -> Result<Library> {
        self.runtime()?.compiler()
    }

    /// How long a wait on the host may take: 20 s on a GPU and 300 s on the CPU, unless it was set.
    pub fn timeout(&self) -> Duration {
        self.0.timeout.get()
    }

    /// Sets [`timeout`](Self::timeout).
    pub fn set_timeout(&self, timeout: Duration) {
        self.0.timeout.set(timeout);
    }

    /// Keeps the calling thread's calls from invalidating another library's graph capture. For threads that this crate starts.
    pub(crate) fn ignore_other_captures(&self) -> Result<()> {
        self.runtime()?.ignore_other_captures()
    }

    pub(super) fn runtime(&self) -> Result<&Arc<dyn Runtime>> {
        host::refuse_inside()?;
        Ok(&self.0.runtime)
    }

    /// Fails unless `owner`, the device that `what` belongs to, is this device.
    pub(crate) fn require_own(&self, what: &str, owner: &Device) -> Result<()> {
        if self == owner {
            return Ok(());
        }
        let cause = format!("{what} belongs to another device, {:?}", owner.info().name);
        Err(Error::invalid(cause, "make everything that works together from one `Device` or its clones"))
    }

    pub(super) fn code(&self) -> &CodeCache {
        &self.0.code
    }

    pub(super) fn gpu(&self) -> &Gpu {
        &self.0.gpu
    }

    pub(super) fn next_stream_number(&self) -> u64 {
        self.0.streams_made.fetch_add(1, Ordering::Relaxed)
    }

    pub(super) fn add_queue(&self, queue: &Arc<Queue>) {
        lock(&self.0.queues).push(queue.clone());
        self.gpu().add_queue(queue);
    }

    /// Returns the streams whose work may still use the object that `users` belongs to.
    pub(super) fn queues_of(&self, users: &Users) -> Vec<Arc<Queue>> {
        let mut queues = lock(&self.0.queues);
        queues.retain(|queue| !queue.is_over());
        queues.iter().filter(|queue| queue.may_use(users)).cloned().collect()
    }
}

impl Drop for Inner {
    /// Closing the matmul library frees memory, so closing the runtime is deferred until the GPU is idle, like any free.
    fn drop(&mut self) {
        let runtime = self.runtime.clone();
        let gpu = self.gpu.clone();
        let timeout = self.timeout.get();
        let close = Free { what: "a compute device", bytes: 0, call: Box::new(move || runtime.close()), owner: None };
        host::outside("a compute device", move || gpu.free_when_idle(close, timeout));
    }
}

impl PartialEq for Device {
    /// A device opened twice makes two `Device`s that are not equal, and cannot share buffers or events.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl_debug!(Device, |device| name = device.info().name);
