//! A Vulkan semaphore, plain or exported, and the host's side of a timeline.

use std::sync::Mutex;
use std::time::Duration;

use ash::vk;

use super::{Check, Device, Point, export};
use crate::util::lock;
use crate::{Error, ExternalHandle, HandleKind, Result, SemaphoreKind};

/// A Vulkan semaphore. A timeline starts at 0. Most code wants [`SharedSemaphore`](crate::SharedSemaphore).
///
/// Whoever submits work that uses it must keep it until that work has run, as [`Device::keep`] does.
#[derive(Debug)]
pub struct Semaphore {
    device: Device,
    raw: vk::Semaphore,
    kind: SemaphoreKind,
    /// Held while `signal` reads the value and raises it, to make the two atomic.
    signalling: Mutex<()>,
}

fn type_info(kind: SemaphoreKind) -> vk::SemaphoreTypeCreateInfo<'static> {
    vk::SemaphoreTypeCreateInfo::default().semaphore_type(match kind {
        SemaphoreKind::Timeline => vk::SemaphoreType::TIMELINE,
        SemaphoreKind::Binary => vk::SemaphoreType::BINARY,
    })
}

impl Semaphore {
    /// Creates a semaphore for Vulkan and the host alone.
    pub fn new(device: &Device, kind: SemaphoreKind) -> Result<Self> {
        Self::create(device, kind, vk::SemaphoreCreateInfo::default())
    }

    /// Creates a semaphore, and exports it as `handle`.
    pub fn export(device: &Device, kind: SemaphoreKind, handle: HandleKind) -> Result<(Self, ExternalHandle)> {
        let flag = export::semaphore_type(device, handle)?;
        let mut of_kind = type_info(kind);
        let query = vk::PhysicalDeviceExternalSemaphoreInfo::default().handle_type(flag).push_next(&mut of_kind);
        let mut answer = vk::ExternalSemaphoreProperties::default();
        // SAFETY: the physical device is the instance's.
        unsafe {
            device.instance().raw().get_physical_device_external_semaphore_properties(
                device.info().physical,
                &query,
                &mut answer,
            )
        };
        if !answer.external_semaphore_features.contains(vk::ExternalSemaphoreFeatureFlags::EXPORTABLE) {
            return Err(Error::unsupported(
                format!("the Vulkan driver cannot export {kind:?} semaphores as {handle:?}"),
                "update it",
            ));
        }
        let mut exported = vk::ExportSemaphoreCreateInfo::default().handle_types(flag);
        let semaphore = Self::create(device, kind, vk::SemaphoreCreateInfo::default().push_next(&mut exported))?;
        // SAFETY: the semaphore has just been created for export as this kind of handle.
        unsafe { export::semaphore(device, semaphore.raw, handle) }.map(|handle| (semaphore, handle))
    }

    fn create(device: &Device, kind: SemaphoreKind, info: vk::SemaphoreCreateInfo) -> Result<Self> {
        // SAFETY: timelines are enabled, and the driver offers the handle type, if there is one.
        let raw = unsafe { device.raw().create_semaphore(&info.push_next(&mut type_info(kind)), None) }
            .check("vkCreateSemaphore")?;
        Ok(Self { device: device.clone(), raw, kind, signalling: Mutex::default() })
    }

    /// The semaphore itself.
    pub fn raw(&self) -> vk::Semaphore {
        self.raw
    }

    /// This semaphore at `value`, for a submit.
    pub fn at(&self, value: u64) -> Point {
        Point { semaphore: self.raw, value }
    }

    /// A timeline's value now.
    pub fn value(&self) -> Result<u64> {
        let _entered = self.device.validation_lock().enter();
        // SAFETY: the semaphore is a live timeline.
        unsafe { self.timeline()?.get_semaphore_counter_value(self.raw) }.check("vkGetSemaphoreCounterValue")
    }

    /// Waits on the host until a timeline reaches `value`, for at most the device's [`timeout`](Device::timeout).
    /// `what` describes what is being waited for, and goes in the timeout's error.
    pub fn wait(&self, value: u64, what: &str) -> Result<()> {
        let timeout = self.device.timeout();
        if self.reaches(value, timeout)? { Ok(()) } else { Err(Error::timeout(what, timeout)) }
    }

    /// Whether a timeline reaches `value` within `timeout`.
    pub fn reaches(&self, value: u64, timeout: Duration) -> Result<bool> {
        let semaphores = [self.raw];
        let values = [value];
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        let raw = self.timeline()?;
        // SAFETY: the semaphore is a live timeline.
        match self.device.validation_lock().wait(timeout, |limit| unsafe { raw.wait_semaphores(&info, limit) }) {
            Err(vk::Result::TIMEOUT) => Ok(false),
            result => result.check("vkWaitSemaphores").map(|()| true),
        }
    }

    /// Raises a timeline to `value` from the host with `vkSignalSemaphore`, unless it is there already.
    ///
    /// # Safety
    /// No submitted signal of `value` or less is still to come.
    pub unsafe fn signal(&self, value: u64) -> Result<()> {
        let _alone = lock(&self.signalling);
        if self.value()? >= value {
            return Ok(());
        }
        let _entered = self.device.validation_lock().enter();
        let info = vk::SemaphoreSignalInfo::default().semaphore(self.raw).value(value);
        // SAFETY: the semaphore is a live timeline below `value`, and the caller vouches for pending signals.
        unsafe { self.device.raw().signal_semaphore(&info) }.check("vkSignalSemaphore")
    }

    fn timeline(&self) -> Result<&ash::Device> {
        match self.kind {
            SemaphoreKind::Timeline => Ok(self.device.raw()),
            SemaphoreKind::Binary => Err(Error::invalid("the host cannot see a binary semaphore", "use a timeline")),
        }
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // SAFETY: whoever submitted work that uses the semaphore has waited for that work.
        unsafe { self.device.raw().destroy_semaphore(self.raw, None) };
    }
}
