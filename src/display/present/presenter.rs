//! Choosing a way of presenting, and keeping frames coming when a swapchain fails.
//!
//! Drivers fail in many ways while a window changes, and most failures are transient. So a swapchain that fails is destroyed with
//! its surface, and the next frame recreates both. If that does not help, the window falls back to presenting by copy.

use super::copy::Copier;
use super::swapchain::{Outcome, Swapchain};
use super::{Present, swapchain_support};
use crate::display::system::Native;
use crate::display::{Canvas, WindowDesc};
use crate::{Error, ErrorKind, Hint, Result, vulkan};

/// A swapchain is given up when this many frames in a row have not reached a window that kept its size.
const MOST_UNSHOWN: usize = 20;
/// How many times to try creating the first swapchain. A window manager may be resizing the new window.
const FIRST_TRIES: usize = 3;

pub struct Presenter {
    way: Way,
    device: vulkan::Device,
    window: Native,
    /// Whether the caller asked for a swapchain, so that there is no fallback.
    is_required: bool,
    vsync: bool,
    can_skip_vsync: bool,
    /// How many frames in a row have not been shown, and the window's size meanwhile.
    unshown: (usize, [u32; 2]),
}

enum Way {
    /// `None` from a failure until the next frame.
    Swapchain(Option<Box<Swapchain>>),
    /// The error is the reason for falling back, if presenting by copy was not asked for.
    Copy(Box<Copier>, Option<Error>),
}

impl Presenter {
    pub fn new(device: &vulkan::Device, window: &Native, size: [u32; 2], desc: &WindowDesc) -> Result<Self> {
        let mut presenter = Self {
            way: Way::Swapchain(None),
            device: device.clone(),
            window: window.clone(),
            is_required: desc.present == Some(Present::Swapchain),
            vsync: true,
            can_skip_vsync: true,
            unshown: (0, size),
        };
        if desc.present == Some(Present::Copy) {
            presenter.way = Way::Copy(Box::new(Copier::new(window)?), None);
        } else if let Some(doubt) = swapchain_support(device).objection().filter(|_| !desc.trusted) {
            presenter.give_up(Error::refusal(doubt, Hint::PresentByCopy))?;
        } else {
            let mut made = Swapchain::new(device, window, size);
            for _ in 1..FIRST_TRIES {
                made = made.or_else(|_| Swapchain::new(device, window, size));
            }
            match made {
                Ok(swapchain) => {
                    presenter.can_skip_vsync = swapchain.can_skip_vsync();
                    presenter.way = Way::Swapchain(Some(Box::new(swapchain)));
                }
                Err(error) => presenter.give_up(error)?,
            }
        }
        Ok(presenter)
    }

    /// Submits the recorded frame, and returns whether it reached the window. `size` is the window's size.
    pub fn present(&mut self, canvas: &mut Canvas, size: [u32; 2], just_before: impl FnOnce()) -> Result<bool> {
        let kept = match &mut self.way {
            Way::Copy(copier, _) => {
                copier.present(canvas, just_before)?;
                return Ok(true);
            }
            Way::Swapchain(kept) => kept.take(),
        };
        let outcome = match kept.map_or_else(|| self.another_swapchain(size), Ok) {
            Ok(mut swapchain) => {
                let outcome = swapchain.present(&mut canvas.frames, size, just_before)?;
                self.way = Way::Swapchain((!matches!(outcome, Outcome::Failed(_))).then_some(swapchain));
                outcome
            }
            Err(error) => {
                // SAFETY: the submit is given no semaphores.
                unsafe { canvas.frames.submit(None, None) }?;
                Outcome::Failed(error)
            }
        };
        let failure = match outcome {
            Outcome::Shown => {
                self.unshown.0 = 0;
                return Ok(true);
            }
            Outcome::Failed(error) if matches!(error.kind(), ErrorKind::DeviceLost | ErrorKind::Timeout) => {
                return Err(error);
            }
            Outcome::Failed(error) => Some(error),
            Outcome::Skipped => None,
        };
        self.count_unshown(size, failure)?;
        Ok(false)
    }

    fn another_swapchain(&self, size: [u32; 2]) -> Result<Box<Swapchain>> {
        let mut swapchain = Swapchain::new(&self.device, &self.window, size)?;
        if !self.vsync {
            swapchain.set_vsync(false);
        }
        Ok(Box::new(swapchain))
    }

    fn count_unshown(&mut self, size: [u32; 2], failure: Option<Error>) -> Result<()> {
        failure.iter().for_each(|error| log::debug!("the swapchain is made again: {}", error.cause()));
        let (before, size_before) = self.unshown;
        self.unshown = (if size == size_before { before + 1 } else { 1 }, size);
        // A compositor may hold the images of a window that cannot be seen, which is no reason to end a program.
        if self.unshown.0 < MOST_UNSHOWN || self.is_required && failure.is_none() {
            return Ok(());
        }
        let stalled =
            || Error::refusal(format!("the swapchain took none of {MOST_UNSHOWN} frames"), Hint::PresentByCopy);
        let reason = failure.unwrap_or_else(stalled);
        self.give_up(reason.clone())?;
        log::warn!("presenting by copy from now on ({})", reason.cause());
        Ok(())
    }

    fn give_up(&mut self, reason: Error) -> Result<()> {
        if self.is_required {
            return Err(reason.context("cannot make a swapchain").with_hint(Hint::PresentByCopy));
        }
        // Destroy the swapchain and its surface before the copier takes over the window.
        self.way = Way::Swapchain(None);
        self.way = Way::Copy(Box::new(Copier::new(&self.window)?), Some(reason));
        self.can_skip_vsync = true;
        Ok(())
    }

    /// Returns how frames are presented, and the reason if that is a fallback.
    pub fn way(&self) -> (Present, Option<&Error>) {
        match &self.way {
            Way::Swapchain(_) => (Present::Swapchain, None),
            Way::Copy(_, reason) => (Present::Copy, reason.as_ref()),
        }
    }

    pub fn can_skip_vsync(&self) -> bool {
        self.can_skip_vsync
    }

    pub fn set_vsync(&mut self, vsync: bool) {
        self.vsync = vsync;
        if let Way::Swapchain(Some(swapchain)) = &mut self.way {
            swapchain.set_vsync(vsync);
        }
    }
}
