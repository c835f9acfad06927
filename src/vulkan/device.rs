//! Creating a Vulkan device, or borrowing the caller's.

use std::any::Any;
use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, MutexGuard, Weak};
use std::time::Duration;

use ash::vk;

use super::instance::Origin;
use super::private_memory::Pool;
use super::queue::{Queue, QueueOwner, SignalSource};
use super::validation_lock::ValidationLock;
use super::{Check, DeviceInfo, Features, Instance, export, info};
use crate::freeing::unless_in_use;
use crate::util::{Timeout, impl_debug};
use crate::{Error, Result};

/// A Vulkan device and one of its queues. Clones are the same device, and everything made on it keeps it alive.
#[derive(Clone)]
pub struct Device(Arc<Inner>);

struct Inner {
    info: DeviceInfo,
    raw: ash::Device,
    enabled: Vec<CString>,
    family: u32,
    queue: Queue,
    pool: Pool,
    extra_usage: AtomicU32,
    timeout: Timeout,
    validation_lock: ValidationLock,
    /// Declared before `instance` so that it drops first: the instance's owner may be what destroys the device.
    origin: Origin,
    instance: Instance,
}

impl Device {
    /// Creates a device with one queue, what sharing needs, and `extensions`, which must not depend on others.
    pub fn new(instance: &Instance, info: &DeviceInfo, extensions: &[&CStr]) -> Result<Self> {
        Self::with_features(instance, info, extensions, Features::default())
    }

    /// Like [`new`](Self::new), and also enables `features`.
    pub fn with_features(
        instance: &Instance,
        info: &DeviceInfo,
        extensions: &[&CStr],
        features: Features,
    ) -> Result<Self> {
        let unknown = || {
            Error::invalid(
                format!("{:?} is not a device of this instance", info.name),
                "take it from `Instance::devices`",
            )
        };
        let info = instance.devices()?.into_iter().find(|known| known.physical == info.physical).ok_or_else(unknown)?;
        // SAFETY: the instance has just listed the device.
        let family = unsafe { info::queue_family(instance, info.physical) }.ok_or_else(unknown)?;

        // SAFETY: the instance has just listed the device.
        let mut features = unsafe { features.to_enable(instance, &info) }?;
        if let Some(missing) = extensions.iter().find(|name| !info.has_extension(name)) {
            let cause = format!("{:?} lacks {}", info.name, missing.to_string_lossy());
            return Err(Error::unsupported(cause, "update its driver, or use another device"));
        }
        let mut enabled: Vec<&CStr> = [&info.sharing_extensions(), extensions].concat();
        enabled.sort();
        enabled.dedup();

        let has_addresses = features.vulkan_1_2.buffer_device_address != vk::FALSE;
        let names: Vec<_> = enabled.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .enabled_features(&features.vulkan_1_0)
            .push_next(&mut features.vulkan_1_1)
            .push_next(&mut features.vulkan_1_2);
        // SAFETY: all that `create` points to is alive, and the queue is the one that it asks for.
        let (raw, queue) = unsafe {
            let raw = instance.raw().create_device(info.physical, &create, None).check("vkCreateDevice");
            let raw = raw.map_err(|error| error.context(format!("cannot open {:?}", info.name)))?;
            let queue = raw.get_device_queue(family, 0);
            (raw, queue)
        };
        let device = Self::from_parts(instance, &info, &raw, (family, queue), &enabled, Origin::Ours);
        if has_addresses {
            // SAFETY: `bufferDeviceAddress`, the feature that this usage needs, is enabled.
            unsafe { device.add_buffer_usage(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS) };
        }
        Ok(device)
    }

    /// Wraps the caller's device, and never destroys it.
    ///
    /// Create the device with its [`sharing_extensions`](DeviceInfo::sharing_extensions). If one is missing, a ring falls back to
    /// staged memory or the bridge, and a call that requires sharing fails with an error that names the extension.
    ///
    /// # Safety
    /// `device` was created on `info`'s physical device, of `instance`, with the `timelineSemaphore` feature. It outlives
    /// everything made from this. `queue` is one of its queues, of `family`, which can compute. While a method that
    /// submits may be running on another thread, the caller uses `queue` only through [`try_queue`](Self::try_queue).
    pub unsafe fn from_raw(
        instance: &Instance,
        info: &DeviceInfo,
        device: &ash::Device,
        family: u32,
        queue: vk::Queue,
    ) -> Self {
        // SAFETY: the caller's promise.
        let enabled = unsafe { export::enabled_on(instance, info, device) };
        Self::from_parts(instance, info, device, (family, queue), &enabled, Origin::Borrowed)
    }

    /// Like [`from_raw`](Self::from_raw), for a device that was created with the extensions `enabled` and that `owner` keeps
    /// alive. `owner` is dropped after everything made from the wrapper.
    ///
    /// # Safety
    /// As for [`from_raw`](Self::from_raw). The device has the extensions `enabled`, and lives as long as `owner`.
    pub unsafe fn from_raw_with(
        instance: &Instance,
        info: &DeviceInfo,
        device: &ash::Device,
        family: u32,
        queue: vk::Queue,
        enabled: &[&CStr],
        owner: impl Any + Send + Sync,
    ) -> Self {
        Self::from_parts(instance, info, device, (family, queue), enabled, Origin::kept_by(owner))
    }

    fn from_parts(
        instance: &Instance,
        info: &DeviceInfo,
        raw: &ash::Device,
        (family, queue): (u32, vk::Queue),
        enabled: &[&CStr],
        origin: Origin,
    ) -> Self {
        Self(Arc::new(Inner {
            info: info.clone(),
            raw: raw.clone(),
            enabled: enabled.iter().map(|&name| name.into()).collect(),
            family,
            queue: Queue::new(queue),
            pool: Pool::default(),
            extra_usage: 0.into(),
            timeout: Timeout::new(info.is_software()),
            validation_lock: ValidationLock::new(instance, info),
            origin,
            instance: instance.clone(),
        }))
    }

    /// Whether the device was created with this extension, as far as this crate knows.
    pub fn has_enabled(&self, extension: &CStr) -> bool {
        self.0.enabled.iter().any(|name| **name == *extension)
    }

    /// Returns an error that names `extension`, if it is not enabled.
    pub(crate) fn require(&self, extension: &CStr) -> Result<()> {
        let name = extension.to_string_lossy();
        match (self.has_enabled(extension), self.info().has_extension(extension)) {
            (true, _) => Ok(()),
            (false, true) => {
                Err(Error::unsupported(format!("the Vulkan device was created without {name}"), "enable it"))
            }
            (false, false) => Err(Error::unsupported(format!("the Vulkan driver lacks {name}"), "update it")),
        }
    }

    /// Whether a clone keeps the device itself alive, and its instance.
    pub(crate) fn is_kept_alive(&self) -> bool {
        self.0.origin.keeps_alive() && self.instance().origin().keeps_alive()
    }

    /// The instance that the device belongs to.
    pub fn instance(&self) -> &Instance {
        &self.0.instance
    }

    /// The physical device's name, identity and other properties.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// The device itself.
    pub fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    /// The physical device's limits.
    pub fn limits(&self) -> vk::PhysicalDeviceLimits {
        // SAFETY: the physical device is the instance's.
        unsafe { self.instance().raw().get_physical_device_properties(self.info().physical) }.limits
    }

    /// Whether the device's queue can draw and blit, and not only compute.
    #[cfg(feature = "display")]
    pub(crate) fn can_draw(&self) -> bool {
        // SAFETY: the physical device is the instance's.
        let families =
            unsafe { self.instance().raw().get_physical_device_queue_family_properties(self.info().physical) };
        families
            .get(self.queue_family() as usize)
            .is_some_and(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
    }

    /// The family of the device's queue. Shared buffers are acquired by this family.
    pub fn queue_family(&self) -> u32 {
        self.0.family
    }

    /// Locks the device's queue, since Vulkan lets only one thread use a queue at a time. Writing to the guard changes nothing.
    ///
    /// Hold the guard briefly. While it is held, submits through this crate fail on this thread, and wait on other threads.
    ///
    /// Fails if this thread holds the lock already, if another thread holds it for longer than the [`timeout`](Self::timeout), or
    /// if the queue belongs to wgpu.
    pub fn try_queue(&self) -> Result<MutexGuard<'_, vk::Queue>> {
        self.0.queue.lock(self.timeout())
    }

    /// How long a wait on the host may take: 20 s, or 300 s on a software device, unless it was set.
    pub fn timeout(&self) -> Duration {
        self.0.timeout.get()
    }

    /// Sets [`timeout`](Self::timeout).
    pub fn set_timeout(&self, timeout: Duration) {
        self.0.timeout.set(timeout);
    }

    /// Adds `usage`, such as `SHADER_DEVICE_ADDRESS`, to the buffers made from now on. Buffers have every usage of Vulkan 1.0
    /// already.
    ///
    /// # Safety
    /// The device has the features and extensions that `usage` needs.
    pub unsafe fn add_buffer_usage(&self, usage: vk::BufferUsageFlags) {
        self.0.extra_usage.fetch_or(usage.as_raw(), Ordering::Relaxed);
    }

    /// Whether the validation layer is loaded, however that was asked for.
    pub(crate) fn is_validated(&self) -> bool {
        self.validation_lock().has_layer()
    }

    pub(super) fn validation_lock(&self) -> &ValidationLock {
        &self.0.validation_lock
    }

    pub(super) fn pool(&self) -> &Pool {
        &self.0.pool
    }

    pub(super) fn buffer_usage(&self) -> vk::BufferUsageFlags {
        use vk::BufferUsageFlags as Usage;
        let transfer = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let shaders =
            Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::STORAGE_TEXEL_BUFFER | Usage::UNIFORM_TEXEL_BUFFER;
        let drawing = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER;
        transfer | shaders | drawing | Usage::from_raw(self.0.extra_usage.load(Ordering::Relaxed))
    }

    /// Waits for all work submitted to the device's queue. Unlike `vkQueueWaitIdle`, this has a timeout.
    pub fn wait_idle(&self) -> Result<()> {
        self.0.queue.wait_idle(self.raw(), self.validation_lock(), self.timeout())
    }

    /// Succeeds once none of the work submitted so far can touch memory again, even if that is because it failed.
    pub(crate) fn drain(&self) -> Result<()> {
        self.0.queue.drain(self.raw(), self.validation_lock(), self.timeout())
    }

    /// Routes this crate's submits and waits through `queue_owner`. From now on the crate never touches the queue directly.
    #[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
    pub(crate) fn set_queue_owner(&self, queue_owner: impl QueueOwner + 'static) {
        self.0.queue.queue_owner.get_or_init(|| Box::new(queue_owner));
    }

    /// Whether the device's queue belongs to another library, such as wgpu.
    pub(crate) fn has_queue_owner(&self) -> bool {
        self.queue_owner().is_some()
    }

    pub(super) fn queue_owner(&self) -> Option<&dyn QueueOwner> {
        self.0.queue.queue_owner.get().map(Box::as_ref)
    }

    pub(crate) fn add_signal_source(&self, source: Weak<dyn SignalSource>) {
        self.0.queue.add_signal_source(source);
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        if !matches!(self.origin, Origin::Ours) {
            return;
        }
        let drained = self.queue.drain(&self.raw, &self.validation_lock, self.timeout.get());
        if unless_in_use(drained, "the Vulkan device", self.instance.clone()).is_some() {
            // SAFETY: the device is ours and is idle or lost, and everything that we made on it held a reference to this.
            unsafe { self.raw.destroy_device(None) };
        }
    }
}

impl_debug!(Device, |device| name = device.info().name);
