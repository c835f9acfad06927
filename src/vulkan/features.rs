//! The features to enable on a device.

use ash::vk;

use super::{DeviceInfo, Instance};
use crate::{Error, Result};

/// Features of Vulkan 1.0 to 1.2 for a device to have. `timelineSemaphore` is always added, and `p_next` is not followed.
///
/// For an extension's features, create the device yourself and wrap it with [`Device::from_raw_with`](super::Device::from_raw_with).
///
/// ```
/// let mut features = vkhip::vulkan::Features::default();
/// features.vulkan_1_0.shader_int64 = vkhip::ash::vk::TRUE;
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Features {
    /// `VkPhysicalDeviceFeatures`.
    pub vulkan_1_0: vk::PhysicalDeviceFeatures,
    /// `VkPhysicalDeviceVulkan11Features`.
    pub vulkan_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    /// `VkPhysicalDeviceVulkan12Features`. With `bufferDeviceAddress`, every buffer gets that usage.
    pub vulkan_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
}

impl Features {
    /// Returns these features plus those that sharing needs, ready to be chained. The error names any that the device lacks.
    ///
    /// # Safety
    /// `info` is one of `instance`'s devices.
    pub(super) unsafe fn to_enable(mut self, instance: &Instance, info: &DeviceInfo) -> Result<Self> {
        let mut offered = Self::default();
        (self.vulkan_1_1.s_type, self.vulkan_1_1.p_next) = (offered.vulkan_1_1.s_type, std::ptr::null_mut());
        (self.vulkan_1_2.s_type, self.vulkan_1_2.p_next) = (offered.vulkan_1_2.s_type, std::ptr::null_mut());
        self.vulkan_1_2.timeline_semaphore = vk::TRUE;

        let mut chain = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut offered.vulkan_1_1)
            .push_next(&mut offered.vulkan_1_2);
        // SAFETY: the caller's promise, and every device that an instance lists has Vulkan 1.2.
        unsafe { instance.raw().get_physical_device_features2(info.physical, &mut chain) };
        offered.vulkan_1_0 = chain.features;

        let offered = offered.names();
        let missing: Vec<_> = self.names().into_iter().filter(|name| !offered.contains(name)).collect();
        if missing.is_empty() {
            return Ok(self);
        }
        Err(Error::unsupported(
            format!("{:?} lacks the feature {}", info.name, missing.join(" and ")),
            "do without it, or use another device",
        ))
    }

    /// Returns the names of the features that are on. ash cannot list a struct's fields, so this parses the `Debug` output.
    pub(crate) fn names(&self) -> Vec<String> {
        let name_if_on = |line: &str| {
            let (name, value) = line.trim().trim_end_matches(',').split_once(": ")?;
            value.parse::<u32>().is_ok_and(|value| value != 0).then(|| name.to_owned())
        };
        format!("{self:#?}").lines().filter_map(name_if_on).collect()
    }
}
