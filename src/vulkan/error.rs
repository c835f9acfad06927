//! Vulkan's result codes as this crate's errors.

use ash::prelude::VkResult;
use ash::vk;

use crate::{Error, ErrorKind, Result};

/// Turns ash's results into errors that name the call: `device.create_image(&info, None).check("vkCreateImage")?`.
pub trait Check<T> {
    /// Returns the value, or an error that names `call` and the result code.
    fn check(self, call: &str) -> Result<T>;
}

impl<T> Check<T> for VkResult<T> {
    fn check(self, call: &str) -> Result<T> {
        self.map_err(|code| {
            let kind = match code {
                vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => ErrorKind::OutOfMemory,
                vk::Result::ERROR_DEVICE_LOST => ErrorKind::DeviceLost,
                vk::Result::ERROR_EXTENSION_NOT_PRESENT | vk::Result::ERROR_FEATURE_NOT_PRESENT => {
                    ErrorKind::Unsupported
                }
                vk::Result::TIMEOUT => ErrorKind::Timeout,
                _ => ErrorKind::Call,
            };
            Error::call(kind, call, format_args!("VK_{code:?}"), code.as_raw())
        })
    }
}
