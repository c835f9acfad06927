//! Creating a wgpu device that can share, and wrapping a wgpu device as a `vulkan::Device`.

use std::sync::Arc;

use super::api::hal::api::Vulkan;
use super::api::{self, Adapter, Device, DeviceDescriptor, Queue};

use super::errors::not_vulkan;
use super::queue_owner;
use crate::{Error, Result, vulkan};

/// Creates a device on the adapter that matches `info`, with the extensions that sharing needs.
pub(super) fn open_sharing(
    adapters: &[Adapter],
    info: &vulkan::DeviceInfo,
    desc: &DeviceDescriptor,
) -> Result<(Adapter, Device, Queue)> {
    let refused = |cause: &dyn std::fmt::Display| {
        Error::unsupported(format!("wgpu cannot open {:?}: {cause}", info.name), "ask for less, or use another device")
    };
    let is_it = |adapter: &&Adapter| {
        // SAFETY: the handle is only compared.
        unsafe { adapter.as_hal::<Vulkan>() }.is_some_and(|hal| hal.raw_physical_device() == info.physical)
    };
    let adapter = adapters.iter().find(is_it).ok_or_else(|| refused(&"it is not among its adapters"))?;
    let missing = desc.required_features - adapter.features();
    if !missing.is_empty() {
        return Err(refused(&format_args!("it lacks {missing}")));
    }
    let mut too_high = Vec::new();
    desc.required_limits.check_limits_with_fail_fn(&adapter.limits(), false, |name, _, _| too_high.push(name));
    if !too_high.is_empty() {
        return Err(refused(&format_args!("it cannot meet {}", too_high.join(" and "))));
    }
    let add_extensions = |arguments: api::hal::vulkan::CreateDeviceCallbackArgs| {
        let more: Vec<_> =
            info.sharing_extensions().into_iter().filter(|name| !arguments.extensions.contains(name)).collect();
        arguments.extensions.extend(more);
    };
    // SAFETY: the adapter has these features, limits and extensions, and the device goes straight back to it.
    let opened = unsafe {
        let hal = adapter.as_hal::<Vulkan>().ok_or_else(not_vulkan)?;
        let callback = Some(Box::new(add_extensions) as _);
        let opened =
            hal.open_with_callback(desc.required_features, &desc.required_limits, &desc.memory_hints, callback);
        adapter.create_device_from_hal(opened.map_err(|error| refused(&error))?, desc)
    };
    opened.map(|(device, queue)| (adapter.clone(), device, queue)).map_err(|error| refused(&error))
}

/// # Safety
/// `owner` keeps the instance alive.
pub(super) unsafe fn borrow_instance(
    hal: &api::hal::vulkan::InstanceShared,
    owner: impl std::any::Any + Send + Sync,
) -> Result<vulkan::Instance> {
    if hal.instance_api_version() < ash::vk::API_VERSION_1_2 {
        return Err(Error::unsupported("wgpu's instance is older than Vulkan 1.2", "update the Vulkan loader"));
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { vulkan::Instance::from_raw_with(hal.entry(), hal.raw_instance(), hal.extensions(), owner) })
}

pub(super) fn borrow_device(device: &Device, queue: &Queue) -> Result<(vulkan::Device, Arc<Queue>)> {
    // SAFETY: a clone of wgpu's device keeps the device and its instance alive, and wgpu enables timelines on any device with
    // Vulkan 1.2. With a queue owner, nothing of ours touches the queue.
    unsafe {
        let (hal, hal_queue) = device.as_hal::<Vulkan>().zip(queue.as_hal::<Vulkan>()).ok_or_else(not_vulkan)?;
        if hal_queue.raw_device().handle() != hal.raw_device().handle() {
            return Err(Error::invalid(
                "the queue belongs to another wgpu device",
                "give the two that were made together",
            ));
        }
        let instance = borrow_instance(hal.shared_instance(), device.clone())?;
        let info = instance.devices()?.into_iter().find(|info| info.physical == hal.raw_physical_device());
        let info =
            info.ok_or_else(|| Error::unsupported("wgpu's device is older than Vulkan 1.2", "update its driver"))?;
        let family = hal.queue_family_index();
        let enabled = hal.enabled_device_extensions();
        let ours = vulkan::Device::from_raw_with(
            &instance,
            &info,
            hal.raw_device(),
            family,
            hal.raw_queue(),
            enabled,
            device.clone(),
        );
        let queue = Arc::new(queue.clone());
        ours.set_queue_owner(queue_owner::Wgpu { device: device.clone(), queue: Arc::downgrade(&queue) });
        Ok((ours, queue))
    }
}
