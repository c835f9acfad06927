//! Importing Vulkan's memory and semaphores into HIP, and who owns the handle afterwards.

#[cfg(unix)]
use std::os::fd::AsRawFd;
#[cfg(windows)]
use std::os::windows::io::AsRawHandle;

use crate::hip::backend::{Address, Handle, Import, out_param, wrong_handle};
use crate::sys::call;
use crate::sys::hip::*;
use crate::{Error, ErrorKind, ExternalHandle, ExternalMemory, Result, SemaphoreKind};

/// # Safety
/// As for `Runtime::import_memory`.
pub(super) unsafe fn import_memory(api: &Api, memory: ExternalMemory, bytes: usize) -> Result<Import> {
    let flags = if memory.dedicated { hipExternalMemoryDedicated } else { 0 };
    let mut desc = hipExternalMemoryHandleDesc { size: memory.allocation_bytes, flags, ..Default::default() };
    match &memory.handle {
        #[cfg(unix)]
        ExternalHandle::OpaqueFd(fd) => {
            (desc.type_, desc.handle.fd) = (hipExternalMemoryHandleTypeOpaqueFd, fd.as_raw_fd())
        }
        #[cfg(windows)]
        ExternalHandle::OpaqueWin32(nt) => {
            (desc.type_, desc.handle.win32.handle) = (hipExternalMemoryHandleTypeOpaqueWin32, nt.as_raw_handle());
        }
        #[cfg(windows)]
        ExternalHandle::OpaqueWin32Kmt(kmt) => {
            (desc.type_, desc.handle.win32.handle) = (hipExternalMemoryHandleTypeOpaqueWin32Kmt, *kmt as _);
        }
        other => return Err(wrong_handle(other)),
    }
    // SAFETY: `desc` describes the caller's live allocation.
    let (imported, kept) =
        lend(memory.handle, || out_param(|import| unsafe { call!(api, hipImportExternalMemory(import, &desc)) }));
    // HIP reports every failed import as a lack of memory, which it seldom is.
    let import = imported.map_err(|error| Error::new(ErrorKind::Call, error.cause(), error.help().to_owned()))?;

    let range = hipExternalMemoryBufferDesc { size: bytes as u64, ..Default::default() };
    // SAFETY: the import was just made, the range lies within it, and nothing else has it if the mapping fails.
    unsafe {
        match out_param(|pointer| call!(api, hipExternalMemoryGetMappedBuffer(pointer, import, &range))) {
            Ok(pointer) => Ok(Import { handle: Handle::new(import), address: pointer as Address, _kept: kept }),
            Err(error) => call!(api, hipDestroyExternalMemory(import)).and(Err(error)),
        }
    }
}

/// # Safety
/// As for `Runtime::destroy_memory`.
pub(super) unsafe fn destroy_memory(api: &Api, import: &Import) -> Result<()> {
    // SAFETY: the caller has finished with the mapping and the import. The mapping holds a reference of its own, so
    // destroying the import alone would leak the memory.
    unsafe { call!(api, hipFree(import.address as _)).and(call!(api, hipDestroyExternalMemory(import.handle.get()))) }
}

/// # Safety
/// As for `Runtime::import_semaphore`. On Linux, ROCm from 5.6 to at least 7.2 may crash in this call.
pub(super) unsafe fn import_semaphore(api: &Api, handle: ExternalHandle, kind: SemaphoreKind) -> Result<Import> {
    let mut desc = hipExternalSemaphoreHandleDesc::default();
    let timeline = kind == SemaphoreKind::Timeline;
    match &handle {
        #[cfg(unix)]
        ExternalHandle::OpaqueFd(fd) => {
            desc.type_ = if timeline {
                hipExternalSemaphoreHandleTypeTimelineSemaphoreFd
            } else {
                hipExternalSemaphoreHandleTypeOpaqueFd
            };
            desc.handle.fd = fd.as_raw_fd();
        }
        #[cfg(windows)]
        ExternalHandle::OpaqueWin32(nt) => {
            desc.type_ = if timeline {
                hipExternalSemaphoreHandleTypeTimelineSemaphoreWin32
            } else {
                hipExternalSemaphoreHandleTypeOpaqueWin32
            };
            desc.handle.win32.handle = nt.as_raw_handle();
        }
        #[cfg(windows)]
        ExternalHandle::OpaqueWin32Kmt(kmt) if !timeline => {
            (desc.type_, desc.handle.win32.handle) = (hipExternalSemaphoreHandleTypeOpaqueWin32Kmt, *kmt as _);
        }
        other => return Err(wrong_handle(other)),
    }
    // SAFETY: `desc` describes the caller's live semaphore, and the caller vouches for the driver.
    let (imported, kept) =
        lend(handle, || out_param(|import| unsafe { call!(api, hipImportExternalSemaphore(import, &desc)) }));
    Ok(Import { handle: Handle::new(imported?), address: 0, _kept: kept })
}

/// Runs `import`, and gives `handle` back if it is still ours to close.
///
/// CUDA takes ownership of an imported file descriptor, and HIP does not. A later HIP may follow CUDA, and closing a
/// descriptor twice can close someone else's, so we check whether the descriptor still refers to the same file.
fn lend<R>(handle: ExternalHandle, import: impl FnOnce() -> R) -> (R, Option<ExternalHandle>) {
    let before = file_behind(&handle);
    let result = import();
    if file_behind(&handle) == before {
        return (result, Some(handle));
    }
    std::mem::forget(handle);
    (result, None)
}

fn file_behind(handle: &ExternalHandle) -> Option<(u64, u64)> {
    match handle {
        #[cfg(unix)]
        // SAFETY: `fstat` takes any number, and fills `status`, for which zeros are valid.
        ExternalHandle::OpaqueFd(fd) => unsafe {
            let mut status = std::mem::zeroed();
            (libc::fstat(fd.as_raw_fd(), &mut status) == 0).then_some((status.st_dev, status.st_ino))
        },
        _ => None,
    }
}
