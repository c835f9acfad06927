//! Presenting through Vulkan, with a swapchain that is made again whenever it stops fitting the window.

use std::rc::Rc;

use ash::{khr, vk};
use vkhip::vulkan::{Check, Point};
use vkhip::{Error, ErrorKind, Result};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::Window;

use crate::draw::{Canvas, Gpu, Owned, Target};
use crate::engine::Engine;

/// A compositor may hold every image of a window that cannot be seen. Events are handled between tries.
const ACQUIRE_NANOSECONDS: u64 = 100_000_000;

pub struct Swapchain {
    gpu: Gpu,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    raw: vk::SwapchainKHR,
    /// Each image, and what its present waits for. That semaphore is free again only when the image is.
    images: Vec<(vk::Image, Owned<vk::Semaphore>)>,
    size: [u32; 2],
    /// One for each frame in flight.
    acquired: Vec<Owned<vk::Semaphore>>,
    /// The window size that it was made for, or `None` if it is out of date.
    made_for: Option<[u32; 2]>,
    /// The way of presenting that does not wait for the screen, if there is one, and the way in use.
    unsynchronised: Option<vk::PresentModeKHR>,
    mode: vk::PresentModeKHR,
    window: Rc<Window>,
}

fn cannot(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, cause.to_string(), "use --present copy")
}

fn semaphore(gpu: &Gpu) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the default is a valid binary semaphore.
    unsafe { gpu.raw().create_semaphore(&Default::default(), None) }.check("vkCreateSemaphore").map(|raw| gpu.own(raw))
}

impl Swapchain {
    /// The instance has the display's surface extensions, and the device the swapchain's if it offers that.
    pub fn new(gpu: &Gpu, window: &Rc<Window>) -> Result<Self> {
        let (device, instance) = (gpu.device(), gpu.device().instance());
        let no_presenting = || cannot(format_args!("{:?} cannot present to this display", device.info().name));
        if !device.info().has_extension(khr::swapchain::NAME) {
            return Err(no_presenting());
        }
        let (display, handle) =
            (window.display_handle().map_err(cannot)?.as_raw(), window.window_handle().map_err(cannot)?.as_raw());
        // SAFETY: the instance has the extension, and the window is kept until the surface has been destroyed.
        let surface = unsafe { ash_window::create_surface(instance.entry(), instance.raw(), display, handle, None) };
        let mut swapchain = Self {
            gpu: gpu.clone(),
            surfaces: khr::surface::Instance::new(instance.entry(), instance.raw()),
            swapchains: khr::swapchain::Device::new(instance.raw(), device.raw()),
            surface: surface.check("vkCreateSurfaceKHR")?,
            raw: vk::SwapchainKHR::null(),
            images: Vec::new(),
            size: [0; 2],
            acquired: Vec::new(),
            made_for: None,
            unsynchronised: None,
            mode: vk::PresentModeKHR::FIFO,
            window: window.clone(),
        };
        // SAFETY: the surface and the physical device are the instance's.
        let supported = unsafe {
            swapchain.surfaces.get_physical_device_surface_support(
                device.info().physical,
                device.queue_family(),
                swapchain.surface,
            )
        };
        if !supported.check("vkGetPhysicalDeviceSurfaceSupportKHR")? {
            return Err(no_presenting());
        }
        // SAFETY: the device supports the surface.
        let modes = unsafe {
            swapchain.surfaces.get_physical_device_surface_present_modes(device.info().physical, swapchain.surface)
        };
        let modes = modes.check("vkGetPhysicalDeviceSurfacePresentModesKHR")?;
        swapchain.unsynchronised =
            [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE].into_iter().find(|mode| modes.contains(mode));
        swapchain.remake(window.inner_size().into()).map(|()| swapchain)
    }

    pub fn can_skip_vsync(&self) -> bool {
        self.unsynchronised.is_some()
    }

    pub fn set_vsync(&mut self, vsync: bool) {
        (self.mode, self.made_for) = (self.unsynchronised.filter(|_| !vsync).unwrap_or(vk::PresentModeKHR::FIFO), None);
    }

    /// Makes it again for a window of this size. If the window has no area after all, it stays out of date.
    fn remake(&mut self, window: [u32; 2]) -> Result<()> {
        let physical = self.gpu.device().info().physical;
        // SAFETY: the device supports the surface.
        let (limits, formats) = unsafe {
            let limits = self.surfaces.get_physical_device_surface_capabilities(physical, self.surface);
            let formats = self.surfaces.get_physical_device_surface_formats(physical, self.surface);
            (
                limits.check("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")?,
                formats.check("vkGetPhysicalDeviceSurfaceFormatsKHR")?,
            )
        };
        // The picture is encoded as sRGB already, and a blit to an sRGB format would encode it again.
        let plain = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM];
        let format = formats
            .iter()
            .find(|format| plain.contains(&format.format) && format.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR);
        let format = format.filter(|_| limits.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST));
        let format = format.ok_or_else(|| cannot("the display has no plain 8-bit format to blit to"))?;

        // X11 and Windows fix the extent. Wayland leaves it to us, and its limits are wide.
        let (least, most) = (limits.min_image_extent, limits.max_image_extent);
        let size = [window[0].max(least.width).min(most.width), window[1].max(least.height).min(most.height)];
        if size.contains(&0) {
            return Ok(());
        }
        // The picture is opaque, so any way of compositing will do. This is the lowest bit.
        let alpha = vk::CompositeAlphaFlagsKHR::from_raw(
            1 << limits.supported_composite_alpha.as_raw().trailing_zeros().min(3),
        );
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count((limits.min_image_count + 1).min(if limits.max_image_count == 0 {
                u32::MAX
            } else {
                limits.max_image_count
            }))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width: size[0], height: size[1] })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(limits.current_transform)
            .composite_alpha(alpha)
            .present_mode(self.mode)
            .clipped(true)
            .old_swapchain(self.raw);
        self.gpu.device().wait_idle()?;
        // SAFETY: `info` is within the surface's limits, and the queue has finished with the old swapchain, which is
        // retired whether or not a new one is made.
        let images = unsafe {
            let made = self.swapchains.create_swapchain(&info, None);
            self.swapchains.destroy_swapchain(std::mem::replace(&mut self.raw, made.unwrap_or_default()), None);
            if made == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
                return Ok(());
            }
            self.swapchains
                .get_swapchain_images(made.check("vkCreateSwapchainKHR")?)
                .check("vkGetSwapchainImagesKHR")?
        };
        self.images = images.into_iter().map(|image| Ok((image, semaphore(&self.gpu)?))).collect::<Result<_>>()?;
        (self.size, self.made_for) = (size, Some(window));
        Ok(())
    }

    pub fn show(
        &mut self,
        engine: &mut Engine,
        frames: usize,
        canvas: Option<&mut Canvas>,
        window: [u32; 2],
    ) -> crate::Result<bool> {
        if self.made_for != Some(window) {
            self.made_for = None;
            self.remake(window)?;
        }
        if self.made_for.is_none() {
            return Ok(false);
        }
        while self.acquired.len() < engine.renderer.frames_in_flight() {
            self.acquired.push(semaphore(&self.gpu)?);
        }
        let acquired = *self.acquired[engine.renderer.wait_for_room()?];
        // SAFETY: the swapchain is live, and the last frame that waited for this semaphore has finished.
        let index = match unsafe {
            self.swapchains.acquire_next_image(self.raw, ACQUIRE_NANOSECONDS, acquired, vk::Fence::null())
        } {
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => return Ok(false),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.made_for = None;
                return Ok(false);
            }
            result => result.check("vkAcquireNextImageKHR")?.0,
        };
        let (image, drawn) = &self.images[index as usize];
        let [acquired, signal] = [acquired, **drawn].map(|semaphore| Point { semaphore, value: 0 });
        engine.frame(frames, canvas, Target::Swapchain { image: *image, size: self.size, acquired, drawn: signal })?;

        self.window.pre_present_notify();
        let (waits, swapchains, indices) = ([**drawn], [self.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image is ours, the queue is locked, and all that the present waits for has been submitted.
        match unsafe { self.swapchains.queue_present(*self.gpu.device().queue(), &info) } {
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
            result => _ = result.check("vkQueuePresentKHR")?,
        }
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        if self.gpu.may_free() {
            // SAFETY: the queue is idle, and the window is still open. A null swapchain may be destroyed.
            unsafe {
                self.swapchains.destroy_swapchain(self.raw, None);
                self.surfaces.destroy_surface(self.surface, None);
            }
        }
    }
}
