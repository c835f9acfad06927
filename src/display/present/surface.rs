//! A window's Vulkan surface, and the swapchain settings that it allows.

use std::ffi::CStr;

use ash::{khr, vk};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::display::system::Native;
use crate::vulkan::{Check, Device};
use crate::{Error, Hint, Result};

pub(super) struct Surface {
    device: Device,
    functions: khr::surface::Instance,
    raw: vk::SurfaceKHR,
    _window: Native,
}

fn cannot(cause: impl ToString) -> Error {
    Error::refusal(cause.to_string(), Hint::PresentByCopy)
}

impl Surface {
    pub fn new(device: &Device, window: &Native) -> Result<Self> {
        let (instance, physical) = (device.instance(), device.info().physical);
        let display = window.display_handle().map_err(cannot)?.as_raw();
        let handle = window.window_handle().map_err(cannot)?.as_raw();
        let needed =
            ash_window::enumerate_required_extensions(display).check("ash_window::enumerate_required_extensions")?;
        // SAFETY: the extension names are static C strings.
        let mut needed = needed.iter().map(|&name| unsafe { CStr::from_ptr(name) });
        if let Some(missing) = needed.find(|name| !instance.has_enabled(name)) {
            return Err(cannot(format_args!("the Vulkan instance is without {}", missing.to_string_lossy())));
        }
        device.require(khr::swapchain::NAME)?;

        // SAFETY: the instance has the extensions, and the window is kept until the surface has been destroyed.
        let raw = unsafe { ash_window::create_surface(instance.entry(), instance.raw(), display, handle, None) };
        let surface = Self {
            device: device.clone(),
            functions: khr::surface::Instance::new(instance.entry(), instance.raw()),
            raw: raw.check("vkCreateSurfaceKHR")?,
            _window: window.clone(),
        };
        // SAFETY: the surface and the physical device are the instance's.
        let supported = unsafe {
            surface.functions.get_physical_device_surface_support(physical, device.queue_family(), surface.raw)
        };
        if !supported.check("vkGetPhysicalDeviceSurfaceSupportKHR")? {
            return Err(cannot(format_args!("{:?} cannot present to this display", device.info().name)));
        }
        if !device.can_draw() {
            return Err(cannot("the device's queue cannot blit, since it only computes"));
        }
        Ok(surface)
    }

    /// Returns a present mode that does not wait for vsync, if the surface has one.
    pub fn unsynchronised_mode(&self) -> Result<Option<vk::PresentModeKHR>> {
        // SAFETY: the device supports the surface.
        let modes =
            unsafe { self.functions.get_physical_device_surface_present_modes(self.device.info().physical, self.raw) };
        let modes = modes.check("vkGetPhysicalDeviceSurfacePresentModesKHR")?;
        Ok([vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE].into_iter().find(|mode| modes.contains(mode)))
    }

    /// Describes a swapchain to blit to, for a window of this size. Returns `None` if the surface turns out to have no area.
    pub fn swapchain_info(&self, window: [u32; 2]) -> Result<Option<vk::SwapchainCreateInfoKHR<'static>>> {
        let physical = self.device.info().physical;
        // SAFETY: the device supports the surface.
        let (limits, formats) = unsafe {
            let limits = self.functions.get_physical_device_surface_capabilities(physical, self.raw);
            let formats = self.functions.get_physical_device_surface_formats(physical, self.raw);
            (
                limits.check("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")?,
                formats.check("vkGetPhysicalDeviceSurfaceFormatsKHR")?,
            )
        };
        // The picture is encoded as sRGB already, and a blit to an sRGB format would encode it again.
        let is_plain = |format: &&vk::SurfaceFormatKHR| {
            [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM].contains(&format.format)
                && format.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR
        };
        let takes_blits = limits.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST);
        let Some(format) = formats.iter().find(is_plain).filter(|_| takes_blits) else {
            return Err(cannot("the display has no plain 8-bit format to blit to"));
        };

        // X11 and Windows fix the extent. Wayland leaves it to us, and its limits are wide.
        let (least, most) = (limits.min_image_extent, limits.max_image_extent);
        let extent = vk::Extent2D {
            width: window[0].max(least.width).min(most.width),
            height: window[1].max(least.height).min(most.height),
        };
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        // Take the lowest supported composite-alpha bit, which is `OPAQUE` wherever that is offered.
        let alpha = 1 << limits.supported_composite_alpha.as_raw().trailing_zeros().min(3);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.raw)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .clipped(true);
        Ok((extent.width > 0 && extent.height > 0).then_some(info))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the surface's swapchain has been destroyed, and its window is still alive.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
