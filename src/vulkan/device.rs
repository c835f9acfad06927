//! Creating a Vulkan device, or borrowing the caller's.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use ash::vk;

use super::gate::Gate;
use super::{Check, DeviceInfo, Instance, info, submit};
use crate::util::{Timeout, lock};
use crate::{Error, ErrorKind, Result};

/// A Vulkan device and one of its queues. Clones are the same device, and everything made on it keeps it alive.
#[derive(Clone)]
pub struct Device(Arc<Inner>);

struct Inner {
    instance: Instance,
    info: DeviceInfo,
    raw: ash::Device,
    owned: bool,
    family: u32,
    queue: Mutex<vk::Queue>,
    extra_usage: AtomicU32,
    timeout: Timeout,
    gate: Gate,
}

impl Device {
    /// Creates a device with one queue, what sharing needs, and `extensions`, which must not depend on others.
    pub fn new(instance: &Instance, info: &DeviceInfo, extensions: &[&CStr]) -> Result<Self> {
        let unknown = || {
            Error::invalid(
                format!("{:?} is not a device of this instance", info.name),
                "take it from `Instance::devices`",
            )
        };
        let info = instance.devices()?.into_iter().find(|known| known.physical == info.physical).ok_or_else(unknown)?;
        // SAFETY: the instance has just listed the device.
        let family = unsafe { info::queue_family(instance, info.physical) }.ok_or_else(unknown)?;

        let names: Vec<_> = info.sharing_extensions().iter().chain(extensions).map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let mut features = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
        let create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(&mut features);
        // SAFETY: all that `create` points to is alive, and the queue is the one that it asks for.
        let (raw, queue) = unsafe {
            let raw = instance.raw().create_device(info.physical, &create, None).check("vkCreateDevice");
            let raw = raw.map_err(|error| error.context(format!("cannot open {:?}", info.name)))?;
            let queue = raw.get_device_queue(family, 0);
            (raw, queue)
        };
        Ok(Self::from_parts(instance, info, raw, true, family, queue))
    }

    /// Wraps the caller's device, and never destroys it.
    ///
    /// # Safety
    /// `device` was created on `info`'s physical device, of `instance`, with its
    /// [`sharing_extensions`](DeviceInfo::sharing_extensions) and the `timelineSemaphore` feature. It outlives
    /// everything made from this. `queue` is one of its queues, of `family`, which can compute. While a method that
    /// submits may be running on another thread, the caller uses `queue` only through [`queue`](Self::queue).
    pub unsafe fn from_raw(
        instance: &Instance,
        info: &DeviceInfo,
        device: &ash::Device,
        family: u32,
        queue: vk::Queue,
    ) -> Self {
        Self::from_parts(instance, info.clone(), device.clone(), false, family, queue)
    }

    fn from_parts(
        instance: &Instance,
        info: DeviceInfo,
        raw: ash::Device,
        owned: bool,
        family: u32,
        queue: vk::Queue,
    ) -> Self {
        let gate = Gate::new(instance, &info);
        let (instance, queue, timeout) = (instance.clone(), Mutex::new(queue), Timeout::new(info.is_software()));
        Self(Arc::new(Inner { instance, info, raw, owned, family, queue, extra_usage: 0.into(), timeout, gate }))
    }

    /// The instance that it belongs to.
    pub fn instance(&self) -> &Instance {
        &self.0.instance
    }

    /// What it is.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// The device itself.
    pub fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    /// The family of its queue. Shared buffers are acquired by this family.
    pub fn queue_family(&self) -> u32 {
        self.0.family
    }

    /// Its queue, locked, since Vulkan lets only one thread use a queue at a time.
    pub fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        lock(&self.0.queue)
    }

    /// How long a wait on the host may take: 20 s, or 300 s on a software device, unless it was set.
    pub fn timeout(&self) -> Duration {
        self.0.timeout.get()
    }

    /// Sets [`timeout`](Self::timeout).
    pub fn set_timeout(&self, timeout: Duration) {
        self.0.timeout.set(timeout);
    }

    /// Gives the buffers made from now on `usage` too, such as `SHADER_DEVICE_ADDRESS`. They have every usage of
    /// Vulkan 1.0 already.
    ///
    /// # Safety
    /// The device has the features and extensions that `usage` needs.
    pub unsafe fn add_buffer_usage(&self, usage: vk::BufferUsageFlags) {
        self.0.extra_usage.fetch_or(usage.as_raw(), Ordering::Relaxed);
    }

    pub(super) fn gate(&self) -> &Gate {
        &self.0.gate
    }

    pub(super) fn buffer_usage(&self) -> vk::BufferUsageFlags {
        use vk::BufferUsageFlags as Usage;
        let transfer = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let shaders =
            Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::STORAGE_TEXEL_BUFFER | Usage::UNIFORM_TEXEL_BUFFER;
        let drawing = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER;
        transfer | shaders | drawing | Usage::from_raw(self.0.extra_usage.load(Ordering::Relaxed))
    }

    /// Waits for all that has been submitted to its queue. Unlike `vkQueueWaitIdle`, it has a timeout.
    pub fn wait_idle(&self) -> Result<()> {
        submit::wait_idle(self.raw(), &self.0.queue, self.gate(), self.timeout())
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        if !self.owned {
            return;
        }
        match submit::wait_idle(&self.raw, &self.queue, &self.gate, self.timeout.get()) {
            Err(error) if error.kind() == ErrorKind::Timeout => {
                error.context("it is still working, so it is leaked").log_in_drop("the Vulkan device");
                std::mem::forget(self.instance.clone());
            }
            // SAFETY: it is ours and idle or lost, and everything that we made on it held a reference to this.
            _ => unsafe { self.raw.destroy_device(None) },
        }
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Device").field(&self.info().name).finish()
    }
}
