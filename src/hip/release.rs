//! How `Drop` frees things on a compute device: it waits for the streams that used the thing, then calls the driver.

use std::any::Any;
use std::sync::Arc;

use super::backend::Runtime;
use super::gpu::Free;
use super::queue::Queue;
use super::{Device, Users, host};
use crate::freeing::unless_in_use;
use crate::{ErrorKind, Result};

/// What keeps an import's Vulkan object alive. It is dropped after the import has been destroyed.
pub(crate) struct Owner {
    pub value: Box<dyn Any + Send + Sync>,
    /// Whether `value` may outlive the import's `Drop`. False if someone else may destroy the Vulkan device straight afterwards.
    pub may_linger: bool,
}

impl Device {
    /// Calls `free` once the streams in `users` have run their queued work. If that wait fails, leaks `free` and all that it owns.
    pub(crate) fn release(&self, what: &'static str, users: &Users, free: impl FnOnce(&Device) + Send + 'static) {
        self.release_after(what, self.queues_of(users), free);
    }

    pub(super) fn release_after(
        &self,
        what: &'static str,
        queues: Vec<Arc<Queue>>,
        free: impl FnOnce(&Device) + Send + 'static,
    ) {
        let device = self.clone();
        host::outside(what, move || {
            let drained = queues.iter().try_for_each(|queue| queue.drain(device.timeout()));
            if let Some((device, free)) = unless_in_use(drained, what, (device, free)) {
                free(&device);
            }
        });
    }

    /// Calls `allocate`. If it runs out of memory, makes the deferred frees and calls it once more.
    pub(crate) fn retry_on_oom<T>(&self, allocate: impl Fn() -> Result<T>) -> Result<T> {
        allocate().or_else(|error| {
            if error.kind() != ErrorKind::OutOfMemory {
                return Err(error);
            }
            self.gpu().catch_up(self.timeout());
            allocate()
        })
    }

    /// Makes a driver call that frees an object without waiting for the GPU, and logs any error.
    pub(super) fn destroy(&self, what: &str, call: impl FnOnce(&dyn Runtime) -> Result<()>) {
        self.runtime().and_then(|runtime| call(&**runtime)).unwrap_or_else(|error| error.log_in_drop(what));
    }

    /// Makes a driver call that frees `bytes` and would wait for the whole GPU, at a time when the GPU is idle.
    pub(super) fn destroy_when_idle(
        &self,
        what: &'static str,
        bytes: usize,
        owner: Option<Owner>,
        call: impl FnOnce(&dyn Runtime) -> Result<()> + Send + 'static,
    ) {
        let Ok(runtime) = self.runtime().cloned() else { return std::mem::forget(owner) };
        let may_linger = owner.as_ref().is_none_or(|owner| owner.may_linger);
        let owner = owner.map(|owner| owner.value);
        let free = Free { what, bytes, call: Box::new(move || call(&*runtime)), owner };
        if may_linger {
            self.gpu().free_when_idle(free, self.timeout());
        } else if let Err((error, free)) = self.gpu().free_now(free, self.timeout()) {
            unless_in_use(Err(error), what, (self.clone(), free));
        }
    }
}
