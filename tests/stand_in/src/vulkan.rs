//! A Vulkan driver that is lavapipe, made to look like a card: it has a PCI address, and exports file descriptors.

use std::ffi::{CStr, c_char, c_void};
use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::sync::{LazyLock, Mutex};

use ash::{ext, khr, vk};

use crate::faults::habit;
use crate::{devices, external, memory, require};

/// The extensions that this file provides.
const ADDED: [&CStr; 3] = [ext::pci_bus_info::NAME, khr::external_memory_fd::NAME, khr::external_semaphore_fd::NAME];
const PAGE: u64 = 4096;

static LAVAPIPE: LazyLock<libloading::Library> = LazyLock::new(|| {
    // SAFETY: it is Mesa's driver, which is there to be loaded.
    unsafe { libloading::Library::new("libvulkan_lvp.so") }.expect("the stand-in needs lavapipe")
});

/// Lavapipe's own versions of the functions that are wrapped.
static INNER: Mutex<Vec<(&str, usize)>> = Mutex::new(Vec::new());
/// Each exported allocation, the file that holds it, and where that is mapped.
static EXPORTED: Mutex<Vec<(vk::DeviceMemory, File, usize)>> = Mutex::new(Vec::new());

fn new_file() -> File {
    // SAFETY: the name is a C string, and the descriptor is new.
    unsafe { File::from_raw_fd(libc::memfd_create(c"stand-in".as_ptr(), libc::MFD_CLOEXEC)) }
}

/// # Safety
/// `head` starts a valid chain.
unsafe fn find<T: vk::TaggedStructure>(head: *const impl Sized) -> Option<*mut T> {
    // SAFETY: the caller's promise.
    unsafe {
        let chain = std::iter::successors(Some(head as *mut vk::BaseOutStructure), |link| {
            Some((**link).p_next).filter(|next| !next.is_null())
        });
        chain.into_iter().find(|link| (**link).s_type == T::STRUCTURE_TYPE).map(|link| link.cast())
    }
}

/// Defines the wrappers, and `wrap`, which puts one in place of lavapipe's function. That is `$inner` in each body.
macro_rules! wrappers {
    ($inner:ident; $(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {
        $(unsafe extern "system" fn $name($($argument: $type),*) $(-> $result)? {
            let found = INNER.lock().unwrap().iter().rfind(|(name, _)| *name == stringify!($name)).map(|found| found.1);
            // SAFETY: that is the function of this name, and the loader keeps to Vulkan's rules for each pointer.
            unsafe {
                let $inner = || std::mem::transmute::<usize, unsafe extern "system" fn($($type),*) $(-> $result)?>(found.unwrap());
                let _ = &$inner;
                $body
            }
        })*

        /// # Safety
        /// `name` is a C string.
        unsafe fn wrap(name: *const c_char, inner: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
            // SAFETY: the caller's promise. Whoever asked for a function casts it back to the type of that name.
            unsafe {
                let name = CStr::from_ptr(name).to_str().unwrap();
                $(if name == stringify!($name) {
                    INNER.lock().unwrap().extend(inner.map(|inner| (stringify!($name), inner as usize)));
                    return std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>($name as *const ());
                })*
            }
            inner
        }
    };
}

#[unsafe(no_mangle)]
unsafe extern "system" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: *mut u32) -> vk::Result {
    type Negotiate = unsafe extern "system" fn(*mut u32) -> vk::Result;
    // SAFETY: that is its type, and the loader gives a valid pointer.
    unsafe { LAVAPIPE.get::<Negotiate>("vk_icdNegotiateLoaderICDInterfaceVersion").unwrap()(version) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn vk_icdGetInstanceProcAddr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: that is its type, and the loader gives a C string.
    unsafe {
        wrap(name, LAVAPIPE.get::<vk::PFN_vkGetInstanceProcAddr>("vk_icdGetInstanceProcAddr").unwrap()(instance, name))
    }
}

wrappers! {
    inner;

    fn vkGetDeviceProcAddr(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
        wrap(name, inner()(device, name))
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
        let names: Vec<_> = asked.filter(|&name| !ADDED.contains(&CStr::from_ptr(name))).collect();
        inner()(device, &(*info).enabled_extension_names(&names), host, to)
    }

    fn vkAllocateMemory(
        device: vk::Device, info: *const vk::MemoryAllocateInfo, host: *const c_void, to: *mut vk::DeviceMemory,
    ) -> vk::Result {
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

    fn vkCreateSemaphore(
        device: vk::Device, info: *const vk::SemaphoreCreateInfo, host: *const c_void, to: *mut vk::Semaphore,
    ) -> vk::Result {
        let mut kind = find::<vk::SemaphoreTypeCreateInfo>(info).map_or(Default::default(), |kind| *kind);
        kind.p_next = std::ptr::null();
        inner()(device, &vk::SemaphoreCreateInfo::default().push_next(&mut kind), host, to)
    }

    fn vkGetSemaphoreFdKHR(_device: vk::Device, _info: *const vk::SemaphoreGetFdInfoKHR, to: *mut i32) -> vk::Result {
        *to = new_file().into_raw_fd();
        vk::Result::SUCCESS
    }
}
