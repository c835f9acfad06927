//! Importing Vulkan's memory and semaphores into CUDA, and who owns the handle afterwards.

#[cfg(unix)]
use std::os::fd::{AsRawFd, IntoRawFd};
#[cfg(windows)]
use std::os::windows::io::AsRawHandle;

use crate::hip::backend::{Handle, Import, out_param, wrong_handle};
use crate::sys::call;
use crate::sys::cuda::*;
use crate::{ExternalHandle, ExternalMemory, Result, SemaphoreKind};

/// # Safety
/// As for `Runtime::import_memory`.
pub(super) unsafe fn import_memory(api: &Api, memory: ExternalMemory, bytes: usize) -> Result<Import> {
    let flags = if memory.dedicated { CUDA_EXTERNAL_MEMORY_DEDICATED } else { 0 };
    let mut desc = CUDA_EXTERNAL_MEMORY_HANDLE_DESC { size: memory.allocation_bytes, flags, ..Default::default() };
    match &memory.handle {
        #[cfg(unix)]
        ExternalHandle::OpaqueFd(fd) => {
            (desc.type_, desc.handle.fd) = (CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, fd.as_raw_fd())
        }
        #[cfg(windows)]
        ExternalHandle::OpaqueWin32(nt) => {
            (desc.type_, desc.handle.win32.handle) = (CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32, nt.as_raw_handle());
        }
        #[cfg(windows)]
        ExternalHandle::OpaqueWin32Kmt(kmt) => {
            (desc.type_, desc.handle.win32.handle) = (CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_KMT, *kmt as _);
        }
        other => return Err(wrong_handle(other)),
    }
    // SAFETY: `desc` describes the caller's live allocation.
    let import = out_param(|import| unsafe { call!(api, cuImportExternalMemory(import, &desc)) })?;
    let kept = after_import(memory.handle);

    let range = CUDA_EXTERNAL_MEMORY_BUFFER_DESC { size: bytes as u64, ..Default::default() };
    // SAFETY: the import was just made, the range lies within it, and nothing else has it if the mapping fails.
    unsafe {
        match out_param(|address| call!(api, cuExternalMemoryGetMappedBuffer(address, import, &range))) {
            Ok(address) => Ok(Import { handle: Handle::new(import), address, _kept: kept }),
            Err(error) => call!(api, cuDestroyExternalMemory(import)).and(Err(error)),
        }
    }
}

/// # Safety
/// As for `Runtime::destroy_memory`.
pub(super) unsafe fn destroy_memory(api: &Api, import: &Import) -> Result<()> {
    // SAFETY: the caller has finished with the mapping and the import. The mapping is freed separately, and first.
    unsafe { call!(api, cuMemFree_v2(import.address)).and(call!(api, cuDestroyExternalMemory(import.handle.get()))) }
}

/// # Safety
/// As for `Runtime::import_semaphore`.
pub(super) unsafe fn import_semaphore(api: &Api, handle: ExternalHandle, kind: SemaphoreKind) -> Result<Import> {
    let mut desc = CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC::default();
    let timeline = kind == SemaphoreKind::Timeline;
    match &handle {
        #[cfg(unix)]
        ExternalHandle::OpaqueFd(fd) => {
            desc.type_ = if timeline {
                CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD
            } else {
                CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD
            };
            desc.handle.fd = fd.as_raw_fd();
        }
        #[cfg(windows)]
        ExternalHandle::OpaqueWin32(nt) => {
            desc.type_ = if timeline {
                CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32
            } else {
                CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32
            };
            desc.handle.win32.handle = nt.as_raw_handle();
        }
        #[cfg(windows)]
        ExternalHandle::OpaqueWin32Kmt(kmt) if !timeline => {
            (desc.type_, desc.handle.win32.handle) = (CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32_KMT, *kmt as _);
        }
        other => return Err(wrong_handle(other)),
    }
    // SAFETY: `desc` describes the caller's live semaphore.
    let import = out_param(|import| unsafe { call!(api, cuImportExternalSemaphore(import, &desc)) })?;
    Ok(Import { handle: Handle::new(import), address: 0, _kept: after_import(handle) })
}

/// Returns `handle` if it is still ours to close after a successful import. CUDA takes ownership of a file descriptor,
/// but never of a Windows handle. After a failed import a descriptor is still ours, and drops as usual.
fn after_import(handle: ExternalHandle) -> Option<ExternalHandle> {
    match handle {
        #[cfg(unix)]
        ExternalHandle::OpaqueFd(fd) => {
            let _ = fd.into_raw_fd();
            None
        }
        other => Some(other),
    }
}
