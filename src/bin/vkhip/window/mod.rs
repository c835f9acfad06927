//! The window: the event loop, and what it does with each event.

mod action;
mod copy;
mod input;
mod overlay;
mod pace;
mod presenter;
mod swapchain;
mod viewer;

use vkhip::vulkan::Validation;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::job::Job;
use crate::options::Options;
use crate::{Error, Result, render};
use viewer::Viewer;

pub fn run(options: &Options, validation: Option<&Validation>) -> Result<()> {
    let event_loop = match connect() {
        Ok(event_loop) => event_loop,
        Err(reason) => {
            render::run(options, render::DEFAULT_FILE.as_ref(), validation)?;
            return crate::print(format_args!(
                "there is no display ({reason}), so that picture takes the window's place"
            ));
        }
    };
    let mut app = App { job: Job::new(options)?, options, validation, viewer: None, result: Ok(()) };
    let ran = event_loop.run_app(&mut app).map_err(window_error);
    app.result.and(ran)
}

/// Connects to the display, or says why it cannot.
fn connect() -> Result<EventLoop<()>, String> {
    if cfg!(target_os = "linux") {
        let set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let wayland = set("WAYLAND_DISPLAY") || set("WAYLAND_SOCKET");
        if !wayland && !set("DISPLAY") {
            return Err("DISPLAY and WAYLAND_DISPLAY are not set".into());
        }
        // winit panics without these.
        for name in ["libxkbcommon.so.0", "libxkbcommon-x11.so.0"].iter().take(if wayland { 1 } else { 2 }) {
            // SAFETY: it is a system library that winit is about to load anyway.
            unsafe { libloading::Library::new(*name) }
                .map_err(|_| format!("{name} is missing; scripts/demo installs it"))?;
        }
    }
    EventLoop::new().map_err(without_source_location)
}

/// winit's messages begin with the place in its own source.
fn without_source_location(error: impl ToString) -> String {
    let text = error.to_string();
    text.strip_prefix("os error at ")
        .and_then(|rest| rest.split_once(": "))
        .map_or(&*text, |(_, cause)| cause)
        .to_owned()
}

fn window_error(error: impl ToString) -> Error {
    Error::failed(format!("the window failed: {}", without_source_location(error)), "`vkhip render` needs no window")
}

struct App<'a> {
    job: Job,
    options: &'a Options,
    validation: Option<&'a Validation>,
    viewer: Option<Viewer>,
    result: Result<()>,
}

impl App<'_> {
    /// Ends the loop, keeping the first error.
    fn end(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if self.result.is_ok() {
            self.result = result;
        }
        event_loop.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.viewer.is_none() {
            match Viewer::open(event_loop, self.job.clone(), self.options, self.validation) {
                Ok(viewer) => self.viewer = Some(viewer),
                Err(error) => self.end(event_loop, Err(error)),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !event_loop.exiting()) else { return };
        match viewer.handle(&event) {
            Ok(true) => {}
            result => self.end(event_loop, result.map(drop)),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let wake = self.viewer.as_ref().and_then(Viewer::schedule);
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The viewer has to go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(viewer) = self.viewer.take().filter(|_| self.result.is_ok()) {
            self.result = viewer.close(self.options);
        }
    }
}
