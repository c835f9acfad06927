//! Asking Vulkan for the operating system's handle to memory or a semaphore. All that differs by system is here.

use std::ffi::CStr;
#[cfg(unix)]
use std::os::fd::{FromRawFd, OwnedFd};
#[cfg(windows)]
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use ash::{ext, khr, vk};

use super::{Check, Device, DeviceInfo, Instance};
use crate::{Error, ExternalHandle, HandleKind, Result};

/// Returns Vulkan's memory handle type for `kind`, or an error if its extension is not enabled.
pub(super) fn memory_type(device: &Device, kind: HandleKind) -> Result<vk::ExternalMemoryHandleTypeFlags> {
    use vk::ExternalMemoryHandleTypeFlags as Type;
    let (extension, flag) = match kind {
        HandleKind::OpaqueFd => (khr::external_memory_fd::NAME, Type::OPAQUE_FD),
        HandleKind::OpaqueWin32 => (khr::external_memory_win32::NAME, Type::OPAQUE_WIN32),
        HandleKind::OpaqueWin32Kmt => (khr::external_memory_win32::NAME, Type::OPAQUE_WIN32_KMT),
        HandleKind::HostPointer => (ext::external_memory_host::NAME, Type::HOST_ALLOCATION_EXT),
    };
    device.require(extension)?;
    Ok(flag)
}

/// Whether the driver's answer allows sharing by `handle`. Host memory is imported, and all else exported.
pub(super) fn is_shareable(handle: vk::ExternalMemoryHandleTypeFlags, answer: vk::ExternalMemoryProperties) -> bool {
    answer.external_memory_features.contains(match handle {
        vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT => vk::ExternalMemoryFeatureFlags::IMPORTABLE,
        _ => vk::ExternalMemoryFeatureFlags::EXPORTABLE,
    })
}

/// Returns Vulkan's semaphore handle type for `kind`, or an error if its extension is not enabled.
pub(super) fn semaphore_type(device: &Device, kind: HandleKind) -> Result<vk::ExternalSemaphoreHandleTypeFlags> {
    use vk::ExternalSemaphoreHandleTypeFlags as Type;
    let (extension, flag) = match kind {
        HandleKind::OpaqueFd => (khr::external_semaphore_fd::NAME, Type::OPAQUE_FD),
        HandleKind::OpaqueWin32 => (khr::external_semaphore_win32::NAME, Type::OPAQUE_WIN32),
        HandleKind::OpaqueWin32Kmt => (khr::external_semaphore_win32::NAME, Type::OPAQUE_WIN32_KMT),
        HandleKind::HostPointer => {
            return Err(Error::invalid("a semaphore is no pointer", "choose another kind of handle"));
        }
    };
    device.require(extension)?;
    Ok(flag)
}

/// Returns the sharing extensions that `device` was created with. Vulkan returns an extension's functions only if it is enabled.
///
/// # Safety
/// `device` is live, and belongs to `instance`.
pub(super) unsafe fn enabled_on(instance: &Instance, info: &DeviceInfo, device: &ash::Device) -> Vec<&'static CStr> {
    let functions = [
        (khr::external_memory_fd::NAME, c"vkGetMemoryFdKHR"),
        (khr::external_semaphore_fd::NAME, c"vkGetSemaphoreFdKHR"),
        (khr::external_memory_win32::NAME, c"vkGetMemoryWin32HandleKHR"),
        (khr::external_semaphore_win32::NAME, c"vkGetSemaphoreWin32HandleKHR"),
        (ext::external_memory_host::NAME, c"vkGetMemoryHostPointerPropertiesEXT"),
    ];
    // SAFETY: the caller's promise.
    let has =
        |function: &CStr| unsafe { instance.raw().get_device_proc_addr(device.handle(), function.as_ptr()) }.is_some();
    let offered = info.sharing_extensions();
    functions
        .into_iter()
        .filter(|(name, function)| offered.contains(name) && has(function))
        .map(|(name, _)| name)
        .collect()
}

impl Device {
    /// Returns an error if the extension for exporting memory as `kind` is missing.
    pub(crate) fn check_memory_handle(&self, kind: HandleKind) -> Result<()> {
        memory_type(self, kind).map(drop)
    }

    /// Returns an error if the extension for exporting a semaphore as `kind` is missing.
    pub(crate) fn check_semaphore_handle(&self, kind: HandleKind) -> Result<()> {
        semaphore_type(self, kind).map(drop)
    }
}

/// # Safety
/// `memory` is `device`'s, and was allocated to be exported as `kind`. If that is an NT handle, this is the first export.
pub(super) unsafe fn memory(device: &Device, memory: vk::DeviceMemory, kind: HandleKind) -> Result<ExternalHandle> {
    let instance = device.instance().raw();
    let flag = memory_type(device, kind)?;
    #[cfg(unix)]
    // SAFETY: the caller's promise. Each call gives a new descriptor, which is ours to close.
    unsafe {
        let info = vk::MemoryGetFdInfoKHR::default().memory(memory).handle_type(flag);
        let fd = khr::external_memory_fd::Device::new(instance, device.raw())
            .get_memory_fd(&info)
            .check("vkGetMemoryFdKHR")?;
        Ok(ExternalHandle::OpaqueFd(OwnedFd::from_raw_fd(fd)))
    }
    #[cfg(windows)]
    // SAFETY: the caller's promise, and the handle is new.
    unsafe {
        let info = vk::MemoryGetWin32HandleInfoKHR::default().memory(memory).handle_type(flag);
        let handle = khr::external_memory_win32::Device::new(instance, device.raw()).get_memory_win32_handle(&info);
        Ok(own(handle.check("vkGetMemoryWin32HandleKHR")?, kind))
    }
}

/// # Safety
/// `semaphore` is `device`'s, and was created to be exported as `kind`. If that is an NT handle, this is the first export.
pub(super) unsafe fn semaphore(device: &Device, semaphore: vk::Semaphore, kind: HandleKind) -> Result<ExternalHandle> {
    let instance = device.instance().raw();
    let flag = semaphore_type(device, kind)?;
    #[cfg(unix)]
    // SAFETY: the caller's promise. Each call gives a new descriptor, which is ours to close.
    unsafe {
        let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(semaphore).handle_type(flag);
        let fd = khr::external_semaphore_fd::Device::new(instance, device.raw()).get_semaphore_fd(&info);
        Ok(ExternalHandle::OpaqueFd(OwnedFd::from_raw_fd(fd.check("vkGetSemaphoreFdKHR")?)))
    }
    #[cfg(windows)]
    // SAFETY: the caller's promise, and the handle is new.
    unsafe {
        let info = vk::SemaphoreGetWin32HandleInfoKHR::default().semaphore(semaphore).handle_type(flag);
        let handle =
            khr::external_semaphore_win32::Device::new(instance, device.raw()).get_semaphore_win32_handle(&info);
        Ok(own(handle.check("vkGetSemaphoreWin32HandleKHR")?, kind))
    }
}

/// Wraps an exported Windows handle. An NT handle is ours to close. A KMT handle is only a name, and must not be closed.
///
/// # Safety
/// Vulkan has just exported `handle` as `kind`.
#[cfg(windows)]
unsafe fn own(handle: vk::HANDLE, kind: HandleKind) -> ExternalHandle {
    match kind {
        HandleKind::OpaqueWin32Kmt => ExternalHandle::OpaqueWin32Kmt(handle as usize),
        // SAFETY: the caller's promise.
        _ => ExternalHandle::OpaqueWin32(unsafe { OwnedHandle::from_raw_handle(handle as _) }),
    }
}
