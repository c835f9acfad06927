//! A window on the desktop, through winit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::dpi::{LogicalSize, PhysicalSize};
use winit::raw_window_handle::{DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle};
use winit::window::{Fullscreen, WindowAttributes};

use super::event_loop::{self, Opened};
use crate::display::backend::WindowBackend;
use crate::display::files::unused_name;
use crate::display::present::Presenter;
use crate::display::{Canvas, Input, Picture, Present, WindowDesc};
use crate::{Error, Result, vulkan};

/// How long to wait, after a present has failed, for an event saying that the window has closed.
const A_MOMENT: Duration = Duration::from_millis(200);

/// How often the refresh rate is reread. Wayland names a window's screen only after its first frame, and a window may move.
const ASK_THE_SCREEN_EVERY: Duration = Duration::from_millis(500);

pub struct Desktop {
    presenter: Presenter,
    is_wayland: bool,
    /// The refresh rate in Hz, and when it was read.
    refresh_rate: (f64, Instant),
    /// Declared last so that it is dropped last, since the presenter uses the window.
    opened: Opened,
}

impl Desktop {
    pub fn open(device: &vulkan::Device, desc: &WindowDesc) -> Result<Self> {
        event_loop::connect()?;
        let opened = event_loop::open(attributes(desc))?;
        let size = opened.mailbox.status().size;
        let presenter = Presenter::new(device, &opened.native, size, desc)?;
        let refresh_rate = (opened.native.refresh_rate(), Instant::now());
        Ok(Self { presenter, is_wayland: super::is_wayland(), refresh_rate, opened })
    }

    fn winit(&self) -> &winit::window::Window {
        &self.opened.native.0
    }
}

fn attributes(desc: &WindowDesc) -> WindowAttributes {
    // X11 takes no NUL in a title.
    let attributes = WindowAttributes::default().with_title(desc.title.replace('\0', " "));
    #[cfg(target_os = "linux")]
    let attributes = match super::x11_server::visual() {
        Some(visual) => winit::platform::x11::WindowAttributesExtX11::with_x11_visual(attributes, visual),
        None => attributes,
    };
    match desc.in_pixels {
        true => attributes.with_inner_size(PhysicalSize::<u32>::from(desc.size)),
        false => attributes.with_inner_size(LogicalSize::<u32>::from(desc.size)),
    }
}

impl WindowBackend for Desktop {
    fn next_input(&mut self, deadline: Option<Instant>) -> Option<Input> {
        self.opened.wait(deadline, |status| status.closed || !status.events.is_empty());
        self.opened.mailbox.status().events.pop()
    }

    fn stays_open_until(&self, deadline: Instant) -> bool {
        self.opened.wait(Some(deadline), |status| status.closed);
        !self.opened.mailbox.status().closed
    }

    fn size(&self) -> [u32; 2] {
        self.opened.mailbox.status().size
    }

    fn scale(&self) -> f32 {
        self.winit().scale_factor() as f32
    }

    fn refresh_rate(&self) -> f64 {
        self.refresh_rate.0
    }

    fn keeps_time(&self) -> bool {
        self.is_wayland
    }

    fn is_hidden(&self) -> bool {
        self.winit().is_minimized() == Some(true)
    }

    fn wants_a_frame_by(&self, deadline: Instant) -> bool {
        self.opened.wait(Some(deadline), |status| status.closed || !status.awaiting_compositor);
        !self.opened.mailbox.status().awaiting_compositor
    }

    fn show(&mut self, canvas: &mut Canvas, vsync: bool) -> Result<bool> {
        let size = self.size();
        let Opened { native: Native(window), mailbox, .. } = &self.opened;
        // A Wayland compositor says when it wants the next frame. An earlier present may block until the window is visible.
        let just_before = || {
            if vsync && self.is_wayland {
                mailbox.status().awaiting_compositor = true;
                window.pre_present_notify();
                window.request_redraw();
            }
        };
        let presented = self.presenter.present(canvas, size, just_before);
        match presented {
            Ok(true) if self.refresh_rate.1.elapsed() > ASK_THE_SCREEN_EVERY => {
                self.refresh_rate = (self.opened.native.refresh_rate(), Instant::now());
            }
            Ok(true) => {}
            // The compositor got nothing, so it will ask for nothing. A program that draws only on demand must draw again.
            Ok(false) => {
                mailbox.status().awaiting_compositor = false;
                mailbox.deliver(Input::Exposed);
            }
            Err(_) if self.stays_open_until(Instant::now() + A_MOMENT) => {}
            // It is no error if the window or its display has just gone.
            Err(_) => return Ok(false),
        }
        presented
    }

    fn save_screenshot(&mut self, picture: Picture, stem: &str) -> Result<Option<PathBuf>> {
        let path = unused_name(stem);
        picture.save(&path)?;
        Ok(Some(path))
    }

    fn present(&self) -> (Present, Option<&Error>) {
        self.presenter.way()
    }

    fn can_skip_vsync(&self) -> bool {
        self.presenter.can_skip_vsync()
    }

    fn set_vsync(&mut self, vsync: bool) {
        self.presenter.set_vsync(vsync);
    }

    fn set_size(&mut self, size: [u32; 2]) {
        // On Wayland the resize takes effect at once, with no event.
        if let Some(size) = self.winit().request_inner_size(PhysicalSize::<u32>::from(size)) {
            self.opened.mailbox.deliver(Input::Resized(size.into()));
        }
    }

    fn set_title(&mut self, title: &str) {
        // winit panics if the window or its display has just gone.
        let _ = catch_unwind(AssertUnwindSafe(|| self.winit().set_title(&title.replace('\0', " "))));
    }

    fn is_full_screen(&self) -> bool {
        self.winit().fullscreen().is_some()
    }

    fn set_full_screen(&mut self, full_screen: bool) {
        self.winit().set_fullscreen(full_screen.then_some(Fullscreen::Borderless(None)));
    }
}

/// winit's window, whose handles may be used away from the event loop's thread.
#[derive(Clone)]
pub struct Native(pub Arc<winit::window::Window>);

impl Native {
    /// The refresh rate of the window's screen in Hz, or 60 if that is unknown.
    fn refresh_rate(&self) -> f64 {
        // winit panics if the display has just gone.
        let ask = AssertUnwindSafe(|| self.0.current_monitor()?.refresh_rate_millihertz());
        f64::from(catch_unwind(ask).ok().flatten().filter(|&rate| rate >= 24_000).unwrap_or(60_000)) / 1000.0
    }
}

impl HasDisplayHandle for Native {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.0.display_handle()
    }
}

impl HasWindowHandle for Native {
    #[cfg(not(windows))]
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        self.0.window_handle()
    }

    #[cfg(windows)]
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the handle is used only to make a Vulkan surface and to draw through GDI, which any thread may do.
        unsafe { winit::platform::windows::WindowExtWindows::window_handle_any_thread(&*self.0) }
    }
}
