//! An open compute device, and the rule by which everything on it is freed.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::backend::{self, Runtime};
use super::queue::Queue;
use super::{Backend, DeviceInfo, Library, host};
use crate::util::{Timeout, lock};
use crate::{Error, Result};

/// An open compute device. Clones are the same device, and everything made on it keeps it open.
#[derive(Clone)]
pub struct Device(Arc<Inner>);

struct Inner {
    info: DeviceInfo,
    /// Every stream that may have work on it.
    queues: Mutex<Vec<Arc<Queue>>>,
    runtime: Arc<dyn Runtime>,
    timeout: Timeout,
}

impl Device {
    /// Opens a device that [`Backend::devices`] listed.
    pub fn open(info: &DeviceInfo) -> Result<Self> {
        host::refuse_inside()?;
        // What the driver can survive is in these fields, so they come from the driver and not from the caller's copy.
        let listed = info.backend.devices()?.into_iter().find(|listed| listed.index == info.index);
        let unknown = || {
            Error::invalid(format!("{} has no device {}", info.backend, info.index), "take it from `Backend::devices`")
        };
        let info = &listed.ok_or_else(unknown)?;
        let runtime = backend::open(info).map_err(|error| error.context(format!("cannot open {:?}", info.name)))?;
        let timeout = Timeout::new(info.backend == Backend::Cpu);
        Ok(Self(Arc::new(Inner { info: info.clone(), queues: Mutex::default(), runtime, timeout })))
    }

    /// What it is and what it can do.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// The bytes that can still be allocated.
    pub fn free_memory(&self) -> Result<u64> {
        self.runtime()?.free_memory()
    }

    /// Its matmul library, which this loads.
    pub fn matmul_library(&self) -> Result<Library> {
        self.runtime()?.blas()
    }

    /// Its kernel compiler, which this loads.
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

    pub(super) fn runtime(&self) -> Result<&Arc<dyn Runtime>> {
        host::refuse_inside().map(|()| &self.0.runtime)
    }

    /// Refuses `what`, which belongs to `owner`, unless that is this device.
    pub(crate) fn require_own(&self, what: &str, owner: &Device) -> Result<()> {
        if self == owner {
            return Ok(());
        }
        let cause = format!("{what} belongs to another device, {:?}", owner.info().name);
        Err(Error::invalid(cause, "make everything that works together from one `Device` or its clones"))
    }

    pub(super) fn add_queue(&self, queue: Arc<Queue>) {
        lock(&self.0.queues).push(queue);
    }

    /// Forgets a stream once its work has run. Until then, freeing anything must still wait for it.
    pub(super) fn release_queue(&self, queue: Arc<Queue>) {
        let device = self.clone();
        self.release_after("a stream", vec![queue.clone()], move |_| {
            lock(&device.0.queues).retain(|other| !Arc::ptr_eq(other, &queue));
            Ok(())
        });
    }

    /// Calls `free` once the work queued so far, on every stream, has run. This is how `Drop` frees things.
    pub(super) fn release(&self, what: &'static str, free: impl FnOnce(&dyn Runtime) -> Result<()> + Send + 'static) {
        let queues = lock(&self.0.queues).clone();
        self.release_after(what, queues, free);
    }

    /// The same, for what frees nothing of the back end's.
    pub(crate) fn after_queued_work(&self, what: &'static str, then: impl FnOnce() + Send + 'static) {
        self.release(what, |_| {
            then();
            Ok(())
        });
    }

    /// Calls `free` once `queues` have run what they hold now. If they will not, it leaks `free` with all that it owns.
    pub(super) fn release_after(
        &self,
        what: &'static str,
        queues: Vec<Arc<Queue>>,
        free: impl FnOnce(&dyn Runtime) -> Result<()> + Send + 'static,
    ) {
        // Should the closure below never run, dropping it must not free anything either.
        let parts = std::mem::ManuallyDrop::new((self.clone(), free));
        let release = move || match queues.iter().try_for_each(|queue| queue.drain(parts.0.timeout())) {
            Ok(()) => {
                let (device, free) = std::mem::ManuallyDrop::into_inner(parts);
                free(&*device.0.runtime).unwrap_or_else(|error| error.log_in_drop(what));
            }
            Err(error) => error.context("it may be in use, so it is leaked").log_in_drop(what),
        };
        // A host function can neither call the runtime nor wait for the stream that it is holding up.
        if host::refuse_inside().is_ok() {
            release();
        } else if let Err(error) = std::thread::Builder::new().spawn(release) {
            log::warn!("{what}, dropped in a host function, is leaked: {error}");
        }
    }
}

impl PartialEq for Device {
    /// A device opened twice makes two `Device`s that are not equal, and cannot share buffers or events.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Device").field(&self.info().name).finish()
    }
}
