//! The CPU back end's handles, which are pointers to boxes.

use std::sync::Arc;

use super::Cores;
use super::worker::Worker;
use crate::Result;
use crate::hip::backend::Handle;
use crate::util::lock;

pub(super) fn boxed<T>(value: T) -> Handle {
    Handle::new(Box::into_raw(Box::new(value)))
}

/// # Safety
/// `handle` came from `boxed::<T>`, and is not unboxed while the reference lives.
pub(super) unsafe fn borrow<'a, T>(handle: Handle) -> &'a T {
    // SAFETY: the caller's promise.
    unsafe { &*handle.get() }
}

/// # Safety
/// `handle` came from `boxed::<T>`, and is not used again.
pub(super) unsafe fn unbox<T>(handle: Handle) -> T {
    // SAFETY: the caller's promise.
    *unsafe { Box::from_raw(handle.get()) }
}

/// Queues work that reads or writes buffers.
///
/// # Safety
/// `stream` is a live stream.
pub(super) unsafe fn queue(cores: &Cores, stream: Handle, work: impl Fn() + Send + Sync + 'static) -> Result<()> {
    let cores = cores.clone();
    // SAFETY: the caller's promise.
    unsafe { borrow::<Worker>(stream) }.queue(Arc::new(move || lock(&cores).install(&work)));
    Ok(())
}
