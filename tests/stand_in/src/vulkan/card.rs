//! Making lavapipe look like a card: it has a PCI address, and exports memory as file descriptors.

use std::ffi::{CStr, CString, c_char, c_void};
use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::sync::Mutex;

use ash::{ext, khr, vk};

use super::{find, new_file, wrappers};
use crate::habits::habit;
use crate::{devices, external, memory, require};

/// The extensions that this file provides.
const ADDED: [&CStr; 4] = [
    ext::pci_bus_info::NAME,
    ext::memory_budget::NAME,
    khr::external_memory_fd::NAME,
    khr::external_semaphore_fd::NAME,
];
const PAGE: u64 = 4096;

/// Each exported allocation, the file that holds it, and where that is mapped.
static EXPORTED: Mutex<Vec<(vk::DeviceMemory, File, usize)>> = Mutex::new(Vec::new());

/// The extensions that each device was created with. A handle may come again, so the latest counts.
static ENABLED: Mutex<Vec<(vk::Device, Vec<CString>)>> = Mutex::new(Vec::new());

fn is_enabled(device: vk::Device, extension: &CStr) -> bool {
    let enabled = ENABLED.lock().unwrap();
    enabled.iter().rfind(|entry| entry.0 == device).is_some_and(|entry| entry.1.contains(&extension.into()))
}

wrappers! {
    inner;

    fn vkGetDeviceProcAddr(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
        let extension = match CStr::from_ptr(name).to_bytes() {
            b"vkGetMemoryFdKHR" => Some(khr::external_memory_fd::NAME),
            b"vkGetSemaphoreFdKHR" => Some(khr::external_semaphore_fd::NAME),
            _ => None,
        };
        if extension.is_some_and(|extension| !is_enabled(device, extension)) {
            return None;
        }
        super::wrap(name, inner()(device, name))
    }

    fn vkEnumerateDeviceExtensionProperties(
        device: vk::PhysicalDevice, layer: *const c_char, count: *mut u32, to: *mut vk::ExtensionProperties,
    ) -> vk::Result {
        let (mut all, mut found) = (vec![vk::ExtensionProperties::default(); 1024], 1024);
        let code = inner()(device, layer, &mut found, all.as_mut_ptr());
        all.truncate(found as usize);
        all.retain(|entry| !ADDED.contains(&entry.extension_name_as_c_str().unwrap()));
        all.extend(ADDED.map(|name| vk::ExtensionProperties::default().spec_version(1).extension_name(name).unwrap()));
        if to.is_null() {
            *count = all.len() as u32;
        } else {
            *count = (*count).min(all.len() as u32);
            to.copy_from(all.as_ptr(), *count as usize);
        }
        code
    }

    fn vkGetPhysicalDeviceProperties(device: vk::PhysicalDevice, to: *mut vk::PhysicalDeviceProperties) {
        inner()(device, to);
        if habit("discrete").is_some() {
            (*to).device_type = vk::PhysicalDeviceType::DISCRETE_GPU;
        }
    }

    fn vkGetPhysicalDeviceProperties2(device: vk::PhysicalDevice, to: *mut vk::PhysicalDeviceProperties2) {
        inner()(device, to);
        if let Some(bus) = find::<vk::PhysicalDevicePCIBusInfoPropertiesEXT>(to) {
            (*bus).pci_bus = devices::BUS_WITH_VULKAN;
        }
        if let Some(ids) = find::<vk::PhysicalDeviceVulkan11Properties>(to) {
            (*ids).device_uuid = devices::UUID_WITH_VULKAN;
        }
    }

    fn vkGetPhysicalDeviceMemoryProperties2(device: vk::PhysicalDevice, to: *mut vk::PhysicalDeviceMemoryProperties2) {
        inner()(device, to);
        if let Some(budget) = find::<vk::PhysicalDeviceMemoryBudgetPropertiesEXT>(to) {
            let left = habit("budget").map_or(devices::MEMORY_BYTES as u64, |mib| mib.parse::<u64>().unwrap() << 20);
            ((*budget).heap_budget[0], (*budget).heap_usage[0]) = (left + PAGE, PAGE);
        }
    }

    fn vkGetPhysicalDeviceExternalBufferProperties(
        device: vk::PhysicalDevice, query: *const vk::PhysicalDeviceExternalBufferInfo, to: *mut vk::ExternalBufferProperties,
    ) {
        inner()(device, query, to);
        let (fd, answer) = (vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD, &mut (*to).external_memory_properties);
        if (*query).handle_type == fd {
            (answer.external_memory_features, answer.compatible_handle_types) = (vk::ExternalMemoryFeatureFlags::EXPORTABLE, fd);
        }
    }

    fn vkGetPhysicalDeviceImageFormatProperties2(
        device: vk::PhysicalDevice, query: *const vk::PhysicalDeviceImageFormatInfo2, to: *mut vk::ImageFormatProperties2,
    ) -> vk::Result {
        let code = inner()(device, &vk::PhysicalDeviceImageFormatInfo2 { p_next: std::ptr::null(), ..*query }, to);
        if let Some(sharing) = find::<vk::ExternalImageFormatProperties>(to).filter(|_| habit("no-linear").is_none()) {
            (*sharing).external_memory_properties = vk::ExternalMemoryProperties::default()
                .external_memory_features(vk::ExternalMemoryFeatureFlags::EXPORTABLE)
                .compatible_handle_types(vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD | vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT);
        }
        code
    }

    fn vkGetImageSubresourceLayout(
        device: vk::Device, image: vk::Image, level: *const vk::ImageSubresource, to: *mut vk::SubresourceLayout,
    ) {
        inner()(device, image, level, to);
        if habit("wrong-pitch").is_some() {
            (*to).row_pitch -= 16;
        }
    }

    fn vkGetPhysicalDeviceExternalSemaphoreProperties(
        _device: vk::PhysicalDevice, query: *const vk::PhysicalDeviceExternalSemaphoreInfo, to: *mut vk::ExternalSemaphoreProperties,
    ) {
        (*to).external_semaphore_features = vk::ExternalSemaphoreFeatureFlags::EXPORTABLE;
        (*to).compatible_handle_types = (*query).handle_type;
    }

    fn vkCreateDevice(
        device: vk::PhysicalDevice, info: *const vk::DeviceCreateInfo, host: *const c_void, to: *mut vk::Device,
    ) -> vk::Result {
        let asked = (0..(*info).enabled_extension_count as usize).map(|index| *(*info).pp_enabled_extension_names.add(index));
        let names: Vec<_> = asked.clone().filter(|&name| !ADDED.contains(&CStr::from_ptr(name))).collect();
        let code = inner()(device, &(*info).enabled_extension_names(&names), host, to);
        let enabled = asked.map(|name| CStr::from_ptr(name).to_owned()).collect();
        ENABLED.lock().unwrap().push((*to, enabled));
        code
    }

    fn vkAllocateMemory(
        device: vk::Device, info: *const vk::MemoryAllocateInfo, host: *const c_void, to: *mut vk::DeviceMemory,
    ) -> vk::Result {
        if let Some(import) = find::<vk::ImportMemoryHostPointerInfoEXT>(info) {
            let kind = memory::kind_of((*import).p_host_pointer as usize, (*info).allocation_size as usize);
            if kind == Some(memory::Kind::Pinned) && habit("no-host-import").is_some() {
                return vk::Result::ERROR_INVALID_EXTERNAL_HANDLE;
            }
        }
        if find::<vk::ExportMemoryAllocateInfo>(info).is_none() {
            return inner()(device, info, host, to);
        }
        // To lavapipe it is host memory. The file's length is the allocation's, for an import to be checked against.
        let (file, bytes) = (new_file(), (*info).allocation_size);
        file.set_len(bytes).unwrap();
        let address = memory::map(file.as_raw_fd(), bytes as usize);
        let mut import = vk::ImportMemoryHostPointerInfoEXT::default()
            .handle_type(vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT)
            .host_pointer(address);
        let plain = vk::MemoryAllocateInfo { p_next: std::ptr::null(), allocation_size: bytes.next_multiple_of(PAGE), ..*info };
        let code = inner()(device, &plain.push_next(&mut import), host, to);
        EXPORTED.lock().unwrap().push((*to, file, address as usize));
        code
    }

    fn vkFreeMemory(device: vk::Device, freed: vk::DeviceMemory, host: *const c_void) {
        let exported = EXPORTED.lock().unwrap().extract_if(.., |entry| entry.0 == freed).next();
        inner()(device, freed, host);
        if let Some((_, file, address)) = exported {
            require!(!external::is_imported(&file), "Vulkan's memory was freed while HIP still had it");
            libc::munmap(address as *mut c_void, file.metadata().unwrap().len() as usize);
        }
    }

    fn vkGetMemoryFdKHR(_device: vk::Device, info: *const vk::MemoryGetFdInfoKHR, to: *mut i32) -> vk::Result {
        let exported = EXPORTED.lock().unwrap();
        *to = exported.iter().find(|entry| entry.0 == (*info).memory).unwrap().1.try_clone().unwrap().into_raw_fd();
        vk::Result::SUCCESS
    }
}
