//! The ways of getting a frame to a window, and choosing between them.

#[cfg(feature = "browser")]
pub(super) mod browser;
mod copy;
mod presenter;
mod surface;
mod swapchain;

use ash::khr;
pub(super) use presenter::Presenter;

use super::system::is_wayland;
use crate::hip::Support;
use crate::{ContextDesc, vulkan};

/// How a frame gets to a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Present {
    /// Vulkan presents the frame.
    Swapchain,
    /// The frame is read back and handed to the window system. Any device can do that.
    Copy,
    /// The frame is read back and sent to a browser, after `serve`.
    Browser,
}

impl ContextDesc {
    /// Adds the extensions that a swapchain needs, where they are offered. Without them a window presents by copy.
    pub fn presenting(self) -> Self {
        // Ask only for this display's surface extension. Mesa connects to each window system named, and
        // complains of a missing one.
        let surface = match std::env::consts::OS {
            "windows" => khr::win32_surface::NAME,
            "macos" => ash::ext::metal_surface::NAME,
            _ if is_wayland() => khr::wayland_surface::NAME,
            _ => khr::xlib_surface::NAME,
        };
        self.optional_instance_extensions(&[khr::surface::NAME, surface]).optional_extensions(&[khr::swapchain::NAME])
    }
}

/// Whether it is safe to try a swapchain of this device on this display.
///
/// Support is doubtful for a GPU on an X server that no GPU drives, such as Xvfb or most VNC servers. NVIDIA's driver claims that
/// it can present there, and on data-centre cards it then crashes.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn swapchain_support(device: &vulkan::Device) -> Support {
    #[cfg(target_os = "linux")]
    if !device.info().is_software() && !is_wayland() && super::system::x11_server::is_virtual() {
        return Support::Doubtful("no GPU drives this X server");
    }
    #[cfg(target_os = "linux")]
    if device.info().is_software() && super::system::x11_server::visual().is_some() {
        return Support::Doubtful("Mesa's software swapchain stays black where the screen's depth is not 24");
    }
    Support::Yes
}
