//! Importing semaphores. ROCm on Linux cannot, so this works only as a habit, or as CUDA.

use std::ffi::c_uint;
use std::sync::Arc;

use rocmrc::hip::sys::hipExternalSemaphoreHandleType::*;
use rocmrc::hip::sys::*;

use crate::habits::habit;
use crate::objects::{self, create, destroy, get};
use crate::vulkan::semaphores::{self, Exported};
use crate::{export, require, streams};

struct Import(Arc<Exported>);

pub fn is_imported(semaphore: &Arc<Exported>) -> bool {
    objects::any(|import: &Import| Arc::ptr_eq(&import.0, semaphore))
}

pub fn import(fd: i32, binary: bool) -> hipExternalSemaphore_t {
    let semaphore = semaphores::behind(fd);
    require!(semaphore.binary == binary, "a semaphore was imported as the other kind");
    create(Import(semaphore))
}

pub fn signal(semaphore: hipExternalSemaphore_t, value: u64, stream: hipStream_t) {
    let signal = get::<Import>(semaphore).0.clone().queue_signal(value);
    match habit("semaphores") {
        Some("signal-early") => signal(),
        _ => streams::queue(stream, signal),
    }
}

pub fn wait(semaphore: hipExternalSemaphore_t, value: u64, stream: hipStream_t) {
    let wait = get::<Import>(semaphore).0.clone().queue_wait(value);
    if habit("semaphores") != Some("ignore-waits") {
        streams::queue(stream, wait);
    }
}

export! {
    rocmrc::hip -> hipError_t;

    fn hipImportExternalSemaphore(to: *mut hipExternalSemaphore_t, desc: *const hipExternalSemaphoreHandleDesc) {
        match habit("semaphores") {
            None => std::process::abort(),
            Some("error") => return hipError_t::hipErrorNotSupported,
            Some("hang") => loop {
                eprintln!("stand-in: hanging in process {}", std::process::id());
                std::thread::park()
            },
            Some(_) => {}
        }
        let binary = (*desc).type_ == hipExternalSemaphoreHandleTypeOpaqueFd;
        require!(binary || (*desc).type_ == hipExternalSemaphoreHandleTypeTimelineSemaphoreFd, "it is not an fd");
        *to = import((*desc).handle.fd, binary);
    }

    fn hipSignalExternalSemaphoresAsync(
        list: *const hipExternalSemaphore_t, values: *const hipExternalSemaphoreSignalParams, count: c_uint,
        stream: hipStream_t,
    ) {
        (0..count as usize).for_each(|index| signal(*list.add(index), (*values.add(index)).params.fence.value, stream));
    }

    fn hipWaitExternalSemaphoresAsync(
        list: *const hipExternalSemaphore_t, values: *const hipExternalSemaphoreWaitParams, count: c_uint,
        stream: hipStream_t,
    ) {
        (0..count as usize).for_each(|index| wait(*list.add(index), (*values.add(index)).params.fence.value, stream));
    }

    fn hipDestroyExternalSemaphore(semaphore: hipExternalSemaphore_t) {
        destroy::<Import>(semaphore).0.require_no_queued_work();
    }
}
