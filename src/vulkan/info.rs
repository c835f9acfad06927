//! A Vulkan device's properties, and the extensions that sharing needs.

use std::ffi::{CStr, CString};

use ash::{ext, khr, vk};

use super::{Check, Instance};
use crate::{Error, Identity, PciAddress, Result};

/// A physical device that is fit for interop.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The device itself.
    pub physical: vk::PhysicalDevice,
    /// The device's name, as its driver reports it.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The device's Vulkan version, as `vk::make_api_version` packs it.
    pub api_version: u32,
    /// Discrete, integrated, or software on the CPU.
    pub kind: vk::PhysicalDeviceType,
    /// The PCI vendor ID.
    pub vendor: u32,
    /// The identifiers that pair this device with a compute device.
    pub identity: Identity,
    /// The size of the largest device-local heap.
    pub memory_bytes: u64,
    /// The most that one allocation can hold.
    pub max_allocation_bytes: u64,
    pub(crate) extensions: Vec<CString>,
}

impl DeviceInfo {
    /// # Safety
    /// `physical` is one of `instance`'s devices.
    pub(super) unsafe fn query(instance: &Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        let raw = instance.raw();
        let text = |text: std::result::Result<&CStr, _>| text.unwrap_or_default().to_string_lossy().into_owned();
        // SAFETY: the caller's promise.
        let (basic, listed) = unsafe {
            (raw.get_physical_device_properties(physical), raw.enumerate_device_extension_properties(physical))
        };
        let name = text(basic.device_name_as_c_str());
        // SAFETY: the caller's promise.
        if basic.api_version < vk::API_VERSION_1_2 || unsafe { queue_family(instance, physical) }.is_none() {
            return Err(Error::unsupported(
                format!("{name:?} lacks Vulkan 1.2 or a compute queue"),
                "update its driver",
            ));
        }
        let extensions = names(&listed.check("vkEnumerateDeviceExtensionProperties")?);

        let mut ids = vk::PhysicalDeviceVulkan11Properties::default();
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut bus = vk::PhysicalDevicePCIBusInfoPropertiesEXT::default();
        let has_bus = extensions.iter().any(|name| **name == *ext::pci_bus_info::NAME);
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut ids).push_next(&mut driver);
        if has_bus {
            chain = chain.push_next(&mut bus);
        }
        // SAFETY: the device has Vulkan 1.2 and the extension of each struct in the chain.
        let memory = unsafe {
            raw.get_physical_device_properties2(physical, &mut chain);
            raw.get_physical_device_memory_properties(physical)
        };
        let local =
            memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let pci =
            PciAddress { domain: bus.pci_domain, bus: bus.pci_bus, device: bus.pci_device, function: bus.pci_function };
        Ok(Self {
            physical,
            name,
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            api_version: basic.api_version,
            kind: basic.device_type,
            vendor: basic.vendor_id,
            identity: Identity {
                uuid: Some(ids.device_uuid),
                luid: (ids.device_luid_valid != 0).then_some(ids.device_luid),
                pci: has_bus.then_some(pci),
            },
            memory_bytes: local.map(|heap| heap.size).max().unwrap_or(0),
            max_allocation_bytes: ids.max_memory_allocation_size,
            extensions,
        })
    }

    /// Whether the device is a software renderer on the CPU, such as lavapipe.
    pub fn is_software(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::CPU
    }

    /// Every extension that the device offers.
    pub fn extensions(&self) -> impl Iterator<Item = &CStr> {
        self.extensions.iter().map(CString::as_c_str)
    }

    /// Whether the device offers this extension.
    pub fn has_extension(&self, name: &CStr) -> bool {
        self.extensions.iter().any(|known| **known == *name)
    }

    /// The sharing extensions that this device offers. If you create the device yourself, enable them and the `timelineSemaphore`
    /// feature.
    pub fn sharing_extensions(&self) -> Vec<&'static CStr> {
        let handles = match cfg!(windows) {
            true => [khr::external_memory_win32::NAME, khr::external_semaphore_win32::NAME],
            false => [khr::external_memory_fd::NAME, khr::external_semaphore_fd::NAME],
        };
        handles.into_iter().chain([ext::external_memory_host::NAME]).filter(|name| self.has_extension(name)).collect()
    }
}

pub(super) fn names(extensions: &[vk::ExtensionProperties]) -> Vec<CString> {
    extensions.iter().filter_map(|entry| Some(entry.extension_name_as_c_str().ok()?.into())).collect()
}

/// Returns a queue family that can compute and, if possible, draw, since blits and presenting need graphics.
///
/// # Safety
/// `physical` is one of `instance`'s devices.
pub(super) unsafe fn queue_family(instance: &Instance, physical: vk::PhysicalDevice) -> Option<u32> {
    // SAFETY: the caller's promise.
    let families = unsafe { instance.raw().get_physical_device_queue_family_properties(physical) };
    let first_with =
        |flags| families.iter().position(|family| family.queue_flags.contains(flags)).map(|index| index as u32);
    first_with(vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS).or(first_with(vk::QueueFlags::COMPUTE))
}
