//! The ways of getting a frame to a desktop's window, and choosing between them.

mod copy;
mod surface;
mod swapchain;

use ash::khr;
use copy::Copier;
use swapchain::Swapchain;

use super::system::{Native, is_wayland, x11};
use crate::hip::Support;
use crate::{ContextDesc, Error, Hint, Result, vulkan};

/// How a frame gets to a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Present {
    /// Vulkan presents it.
    Swapchain,
    /// It is read back and handed to the window system. Any device can do that.
    Copy,
}

impl ContextDesc {
    /// Adds the extensions that a swapchain needs, where they are offered. Without them a window presents by copy.
    pub fn presenting(self) -> Self {
        // Only this display's: Mesa connects to each kind that is named, and complains of one that is not there.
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
/// It is in doubt for a GPU on an X server that no GPU drives, such as Xvfb or most VNC servers. NVIDIA's driver claims
/// that it can present there, and on data-centre cards it then crashes.
pub fn swapchain_support(device: &vulkan::Device) -> Support {
    if !device.info().is_software() && !is_wayland() && x11::is_virtual_server() {
        return Support::Doubtful("no GPU drives this X server");
    }
    Support::Yes
}

pub(super) enum Presenter {
    Swapchain(Box<Swapchain>),
    Copy(Box<Copier>),
}

impl Presenter {
    /// With a copy that was not asked for comes the reason.
    pub fn new(
        device: &vulkan::Device,
        window: &Native,
        size: [u32; 2],
        wanted: Option<Present>,
        trusted: bool,
    ) -> Result<(Self, Option<Error>)> {
        let copy = || Copier::new(window).map(|copier| Presenter::Copy(Box::new(copier)));
        if wanted == Some(Present::Copy) {
            return Ok((copy()?, None));
        }
        let swapchain = match swapchain_support(device).objection().filter(|_| !trusted) {
            Some(doubt) => Err(Error::refusal(doubt, Hint::PresentByCopy)),
            None => Swapchain::new(device, window, size),
        };
        match swapchain {
            Ok(swapchain) => Ok((Presenter::Swapchain(Box::new(swapchain)), None)),
            Err(error) if wanted.is_some() => {
                Err(error.context("cannot make a swapchain").with_hint(Hint::PresentByCopy))
            }
            Err(error) => Ok((copy()?, Some(error))),
        }
    }
}
