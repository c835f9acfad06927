//! Choosing between a swapchain and a copy.

use std::ffi::CStr;
use std::rc::Rc;

use vkhip::ErrorKind;
use vkhip::vulkan::{Check, Instance, Validation};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::HasDisplayHandle;
use winit::window::Window;

use super::copy::Copier;
use super::swapchain::Swapchain;
use crate::Result;
use crate::draw::Gpu;
use crate::engine::Engine;
use crate::options::Present;

pub enum Presenter {
    Swapchain(Box<Swapchain>),
    Copy(Box<Copier>),
}

/// An instance that can make surfaces on this display; or one that cannot, and the reason.
pub fn instance(
    event_loop: &ActiveEventLoop,
    present: Present,
    validation: Option<&Validation>,
) -> Result<(Instance, Option<vkhip::Error>)> {
    let display = event_loop.display_handle().map_err(super::window_error)?.as_raw();
    let with_surfaces = || {
        let names =
            ash_window::enumerate_required_extensions(display).check("ash_window::enumerate_required_extensions")?;
        // SAFETY: they are static C strings.
        Instance::with(&names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect::<Vec<_>>(), validation)
    };
    let unwanted = vkhip::Error::new(ErrorKind::Unsupported, "a copy was asked for", "");
    match if present == Present::Copy { Err(unwanted) } else { with_surfaces() } {
        Ok(instance) => Ok((instance, None)),
        Err(error) if error.kind() == ErrorKind::Unsupported => Ok((Instance::with(&[], validation)?, Some(error))),
        Err(error) => Err(error.into()),
    }
}

impl Presenter {
    /// It also gives a note for the start-up line.
    pub fn new(
        gpu: &Gpu,
        window: &Rc<Window>,
        present: Present,
        no_surface: Option<vkhip::Error>,
    ) -> Result<(Self, String)> {
        let refusal = match no_surface.map_or_else(|| Swapchain::new(gpu, window), Err) {
            Ok(swapchain) => return Ok((Presenter::Swapchain(Box::new(swapchain)), String::new())),
            Err(error) => error,
        };
        let note = match present {
            Present::Swapchain => {
                return Err(refusal.context("cannot make a swapchain").with_help("use --present copy").into());
            }
            Present::Copy => "; presenting by copy".into(),
            Present::Auto => format!("; presenting by copy ({})", refusal.cause()),
        };
        Ok((Presenter::Copy(Box::new(Copier::new(gpu, window)?)), note))
    }

    /// Runs a frame into a window of `size`. It says no, having done nothing, if the window cannot take one just now.
    pub fn show(&mut self, engine: &mut Engine, advance: bool, size: [u32; 2]) -> Result<bool> {
        match self {
            Presenter::Swapchain(swapchain) => swapchain.show(engine, advance, size),
            Presenter::Copy(copier) => copier.show(engine, advance, size).map(|()| true),
        }
    }
}
