//! Presenting through Vulkan, with a swapchain that is recreated whenever it stops fitting the window.

use ash::{khr, vk};

use super::surface::Surface;
use crate::display::frames::{Frames, Recycler};
use crate::display::system::Native;
use crate::freeing::unless_in_use;
use crate::vulkan::{Check, Device, Kept, Owned, Point};
use crate::{Error, Result};

/// The timeout for acquiring an image, after which the frame is not shown. A compositor may hold every image of a hidden window.
const ACQUIRE_NANOSECONDS: u64 = 100_000_000;

/// What became of a frame. The frame has been submitted in every case.
pub enum Outcome {
    Shown,
    /// The window could not take the frame just now.
    Skipped,
    /// The driver gave an error, after which this swapchain and its surface are of no use.
    Failed(Error),
}

pub struct Swapchain {
    device: Device,
    chain: Kept<Chain>,
    /// Each image, and the semaphore that its present waits for. The semaphore can be reused only once the
    /// image is acquired again.
    images: Vec<(vk::Image, Owned<vk::Semaphore>)>,
    size: [u32; 2],
    /// The semaphores that acquires signal. Each frame waits for one before it writes its image.
    acquired: Recycler<Owned<vk::Semaphore>>,
    /// The window size that the swapchain was made for, or `None` if the swapchain is out of date.
    made_for: Option<[u32; 2]>,
    /// The present mode that does not wait for vsync, if there is one. `mode` is the one in use.
    unsynchronised: Option<vk::PresentModeKHR>,
    mode: vk::PresentModeKHR,
}

struct Chain {
    functions: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    surface: Surface,
}

fn semaphore(device: &Device) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the default is a valid binary semaphore, and it is new.
    unsafe {
        device.raw().create_semaphore(&Default::default(), None).check("vkCreateSemaphore").map(|raw| device.own(raw))
    }
}

impl Swapchain {
    pub fn new(device: &Device, window: &Native, size: [u32; 2]) -> Result<Self> {
        let surface = Surface::new(device, window)?;
        let functions = khr::swapchain::Device::new(device.instance().raw(), device.raw());
        let mut swapchain = Self {
            device: device.clone(),
            unsynchronised: surface.unsynchronised_mode()?,
            chain: device.keep(Chain { functions, raw: vk::SwapchainKHR::null(), surface }),
            images: Vec::new(),
            size: [0; 2],
            acquired: Recycler::default(),
            made_for: None,
            mode: vk::PresentModeKHR::FIFO,
        };
        swapchain.remake(size)?;
        Ok(swapchain)
    }

    pub fn can_skip_vsync(&self) -> bool {
        self.unsynchronised.is_some()
    }

    pub fn set_vsync(&mut self, vsync: bool) {
        self.mode = self.unsynchronised.filter(|_| !vsync).unwrap_or(vk::PresentModeKHR::FIFO);
        self.made_for = None;
    }

    /// Recreates the swapchain for a window of this size. If the surface turns out to have no area, the
    /// swapchain stays out of date.
    fn remake(&mut self, window: [u32; 2]) -> Result<()> {
        self.made_for = None;
        // The window may still be changing, so its size is read after the wait.
        self.device.wait_idle()?;
        let Some(info) = self.chain.surface.swapchain_info(window)? else { return Ok(()) };
        let Chain { functions, raw, .. } = &mut *self.chain;
        // SAFETY: `info` is within the surface's limits, and the queue has finished with the old swapchain, which is
        // retired whether or not a new one is made.
        let images = unsafe {
            let made = functions.create_swapchain(&info.present_mode(self.mode).old_swapchain(*raw), None);
            functions.destroy_swapchain(std::mem::replace(raw, made.unwrap_or_default()), None);
            if made == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
                return Ok(());
            }
            functions.get_swapchain_images(made.check("vkCreateSwapchainKHR")?).check("vkGetSwapchainImagesKHR")?
        };
        self.images = images.into_iter().map(|image| Ok((image, semaphore(&self.device)?))).collect::<Result<_>>()?;
        self.size = [info.image_extent.width, info.image_extent.height];
        self.made_for = Some(window);
        Ok(())
    }

    /// Acquires the next image, which may be written once `signal` is signalled. Returns its index and whether the swapchain is
    /// suboptimal, or `None` if the window cannot take a frame just now.
    fn acquire(&mut self, window: [u32; 2], signal: vk::Semaphore) -> Result<Option<(u32, bool)>> {
        // A window that has just been resized should not miss its frame, so there is a second try.
        for _ in 0..2 {
            if self.made_for != Some(window) {
                self.remake(window)?;
            }
            if self.made_for.is_none() {
                continue;
            }
            let Chain { functions, raw, .. } = &*self.chain;
            // SAFETY: the swapchain is live, and the last frame that waited for this semaphore has finished.
            match unsafe { functions.acquire_next_image(*raw, ACQUIRE_NANOSECONDS, signal, vk::Fence::null()) } {
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => break,
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
                result => return result.check("vkAcquireNextImageKHR").map(Some),
            }
        }
        Ok(None)
    }

    /// Submits the recorded frame, and presents it to a window of this size. `Err` means that the device failed. A failure of the
    /// swapchain is `Outcome::Failed`.
    pub fn present(&mut self, frames: &mut Frames, window: [u32; 2], just_before: impl FnOnce()) -> Result<Outcome> {
        let number = frames.number();
        let acquired = self.acquired.take(frames.finished()).map_or_else(|| semaphore(&self.device), Ok)?;
        let (index, was_suboptimal) = match self.acquire(window, *acquired) {
            Ok(Some(image)) => image,
            no_image => {
                self.acquired.put(number, acquired);
                // SAFETY: the submit is given no semaphores.
                unsafe { frames.submit(None, None) }?;
                return Ok(no_image.map_or_else(Outcome::Failed, |_| Outcome::Skipped));
            }
        };
        // Mark the swapchain out of date for now: if anything below fails, the acquired image is never given back.
        let made_for = self.made_for.take();

        let (image, drawn) = &self.images[index as usize];
        let [wait, signal] = [*acquired, **drawn].map(|semaphore| Some(Point { semaphore, value: 0 }));
        let receiving = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
        // SAFETY: the image is ours once `acquired` is signalled, and `drawn` was used up by its last present.
        let submitted = frames.commands().and_then(|commands| unsafe {
            self.device.transition(commands, *image, vk::ImageLayout::UNDEFINED, receiving);
            frames.target.bare().blit_to(commands, *image, self.size, receiving);
            self.device.transition(commands, *image, receiving, vk::ImageLayout::PRESENT_SRC_KHR);
            frames.submit(wait, signal)
        });
        if submitted.is_err() {
            // SAFETY: nothing else waits for the presentation engine's signal. The queue must wait for it before the semaphore is
            // destroyed, and an idle queue alone is not enough.
            let awaited = unsafe { self.device.submit(&[], &wait, []) };
            drop(unless_in_use(awaited, "a swapchain's semaphore", acquired));
            submitted?;
            return Ok(Outcome::Skipped);
        }
        self.acquired.put(number, acquired);

        just_before();
        let waits = [**drawn];
        let swapchains = [self.chain.raw];
        let indices = [index];
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image is ours, the queue is locked, and all that the present waits for has been submitted.
        let presented = unsafe { self.chain.functions.queue_present(*self.device.try_queue()?, &info) };
        // On Wayland, Mesa says that a swapchain is suboptimal only at the acquire.
        if presented == Ok(false) && !was_suboptimal {
            self.made_for = made_for;
        }
        Ok(match presented {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Outcome::Skipped,
            result => result.check("vkQueuePresentKHR").map_or_else(Outcome::Failed, |_| Outcome::Shown),
        })
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        // SAFETY: `Kept` has waited for the queue. A null swapchain may be destroyed.
        unsafe { self.functions.destroy_swapchain(self.raw, None) };
    }
}
