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
use crate::draw::{Canvas, Gpu};
use crate::engine::Engine;
use crate::machine::{self, Machine};
use crate::options::{Options, Present};
use crate::{Result, probe};

pub enum Presenter {
    Swapchain(Box<Swapchain>),
    Copy(Box<Copier>),
}

/// An instance that can make surfaces on this display; or one that cannot, and the reason.
pub fn instance(
    event_loop: &ActiveEventLoop,
    options: &Options,
    validation: Option<&Validation>,
) -> Result<(Instance, Option<vkhip::Error>)> {
    let display = event_loop.display_handle().map_err(super::window_error)?.as_raw();
    let with_surfaces = || {
        let names =
            ash_window::enumerate_required_extensions(display).check("ash_window::enumerate_required_extensions")?;
        // SAFETY: they are static C strings.
        let names: Vec<_> = names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect();
        machine::instance(options, &names, validation)
    };
    let unwanted = vkhip::Error::new(ErrorKind::Unsupported, "a copy was asked for", "");
    match if options.present == Present::Copy { Err(unwanted) } else { with_surfaces() } {
        Ok(instance) => Ok((instance, None)),
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            Ok((machine::instance(options, &[], validation)?, Some(error)))
        }
        Err(error) => Err(error.into()),
    }
}

/// Whether this is an X server that no GPU drives, such as Xvfb or most VNC servers.
///
/// NVIDIA's driver claims that it can present there, and on data-centre cards it then crashes.
#[cfg(target_os = "linux")]
fn is_virtual_x_server(window: &Window) -> bool {
    use winit::raw_window_handle::RawDisplayHandle::{Xcb, Xlib};
    use x11rb::connection::RequestConnection;
    window.display_handle().is_ok_and(|display| matches!(display.as_raw(), Xlib(_) | Xcb(_)))
        && x11rb::connect(None).is_ok_and(|(server, _)| {
            ["DRI3", "NV-GLX"].into_iter().all(|name| matches!(server.extension_information(name), Ok(None)))
        })
}

#[cfg(not(target_os = "linux"))]
fn is_virtual_x_server(_: &Window) -> bool {
    false
}

/// Refuses a swapchain that may crash the driver. One that was asked for is tried in a child process first.
fn check_safe(window: &Window, machine: &Machine, options: &Options) -> vkhip::Result<()> {
    if machine.draws_on_cpu() || !is_virtual_x_server(window) {
        return Ok(());
    }
    let outcome = match options.present {
        Present::Swapchain => {
            probe::swapchain(options, machine.row).map_err(|outcome| format!("a trial in a child process {outcome}"))
        }
        _ => Err("no GPU drives this X server".into()),
    };
    outcome.map_err(|cause| vkhip::Error::new(ErrorKind::Unsupported, cause, "use --present copy"))
}

impl Presenter {
    /// It also gives a note for the start-up line.
    pub fn new(
        gpu: &Gpu,
        window: &Rc<Window>,
        machine: &Machine,
        options: &Options,
        no_surface: Option<vkhip::Error>,
    ) -> Result<(Self, String)> {
        let swapchain = || check_safe(window, machine, options).and_then(|()| Swapchain::new(gpu, window));
        let refusal = match no_surface.map_or_else(swapchain, Err) {
            Ok(swapchain) => return Ok((Presenter::Swapchain(Box::new(swapchain)), String::new())),
            Err(error) => error,
        };
        let note = match options.present {
            Present::Swapchain => {
                return Err(refusal.context("cannot make a swapchain").with_help("use --present copy").into());
            }
            Present::Copy => "; presenting by copy".into(),
            Present::Auto => format!("; presenting by copy ({})", refusal.cause()),
        };
        Ok((Presenter::Copy(Box::new(Copier::new(gpu, window)?)), note))
    }

    pub fn can_skip_vsync(&self) -> bool {
        !matches!(self, Presenter::Swapchain(swapchain) if !swapchain.can_skip_vsync())
    }

    /// A copy never waits for the screen.
    pub fn set_vsync(&mut self, vsync: bool) {
        if let Presenter::Swapchain(swapchain) = self {
            swapchain.set_vsync(vsync);
        }
    }

    /// Runs a frame into a window of `size`. It says no, having done nothing, if the window cannot take one just now.
    pub fn show(
        &mut self,
        engine: &mut Engine,
        frames: usize,
        canvas: Option<&mut Canvas>,
        size: [u32; 2],
    ) -> Result<bool> {
        match self {
            Presenter::Swapchain(swapchain) => swapchain.show(engine, frames, canvas, size),
            Presenter::Copy(copier) => copier.show(engine, frames, canvas, size).map(|()| true),
        }
    }
}
