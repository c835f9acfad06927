//! A Vulkan semaphore as a stream sees it.

use std::any::Any;

use super::backend::{Handle, Import, Runtime};
use super::{Device, Owner, Stream, Users};
use crate::util::impl_debug;
use crate::{ExternalHandle, Result, SemaphoreKind};

/// An imported semaphore. `hipExternalSemaphore_t`. Most code wants [`SharedSemaphore`](crate::SharedSemaphore).
pub struct ExternalSemaphore {
    device: Device,
    handle: Handle,
    /// `None` only once `Drop` has taken the import.
    import: Option<(Import, Owner)>,
    users: Users,
}

impl ExternalSemaphore {
    /// Imports a semaphore that Vulkan exported. `hipImportExternalSemaphore`. `owner` is dropped after the import has
    /// been destroyed.
    ///
    /// # Safety
    /// `handle` is a semaphore of this `kind` on the same physical device, which lives as long as `owner`. Unless
    /// [`DeviceInfo::semaphores`](super::DeviceInfo::semaphores) says yes, the driver may crash the process.
    pub unsafe fn import(
        device: &Device,
        handle: ExternalHandle,
        kind: SemaphoreKind,
        owner: impl Any + Send + Sync,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::import_for(device, handle, kind, Owner { value: Box::new(owner), may_linger: false }) }
    }

    /// # Safety
    /// As for [`import`](Self::import).
    pub(crate) unsafe fn import_for(
        device: &Device,
        handle: ExternalHandle,
        kind: SemaphoreKind,
        owner: Owner,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let import = unsafe { device.runtime()?.import_semaphore(handle, kind) }?;
        Ok(Self {
            device: device.clone(),
            handle: import.handle,
            import: Some((import, owner)),
            users: Users::default(),
        })
    }

    /// Queues a signal after the work on `stream`. `hipSignalExternalSemaphoresAsync`.
    ///
    /// # Safety
    /// Vulkan's rules hold. A timeline's `value` is above every value signalled before it. A binary semaphore, which
    /// ignores `value`, is not signalled already.
    pub unsafe fn signal(&self, stream: &Stream, value: u64) -> Result<()> {
        self.admit(stream)?;
        // SAFETY: the semaphore and the stream are live, and of one device.
        stream.enqueue([], |runtime, stream| unsafe { runtime.signal_semaphore(stream, self.handle, value) })
    }

    /// Makes the work queued on `stream` from now on wait for the semaphore. The host does not wait.
    /// `hipWaitExternalSemaphoresAsync`.
    ///
    /// # Safety
    /// A binary semaphore's signal has been submitted, and no other wait will use it up.
    pub unsafe fn wait(&self, stream: &Stream, value: u64) -> Result<()> {
        self.admit(stream)?;
        // SAFETY: the semaphore and the stream are live, and of one device.
        stream.enqueue([], |runtime, stream| unsafe { runtime.wait_semaphore(stream, self.handle, value) })
    }

    /// Records `stream` as a user of the semaphore, or fails if that stream may not use it.
    fn admit(&self, stream: &Stream) -> Result<()> {
        stream.device().require_own("the semaphore", &self.device)?;
        stream.uncaptured("a semaphore")?;
        stream.join(&self.users);
        Ok(())
    }
}

impl Drop for ExternalSemaphore {
    fn drop(&mut self) {
        let Some((import, owner)) = self.import.take() else { return };
        // SAFETY: the import is not used again, and `release` runs this after the work of every stream that used it.
        let destroy = move |runtime: &dyn Runtime| unsafe { runtime.destroy_semaphore(&import) };
        let what = "a semaphore";
        self.device.release(what, &self.users, move |device| device.destroy_when_idle(what, 0, Some(owner), destroy));
    }
}

impl_debug!(ExternalSemaphore, |semaphore| device = semaphore.device);
