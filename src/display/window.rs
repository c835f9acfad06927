//! A window: its events, the pace of its frames, and showing each.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::WindowEvent;
use winit::window::WindowAttributes;

use super::event_loop::{self, Opened};
use super::presenter::Presenter;
use super::{Canvas, Frame, Picture, Present};
use crate::{Error, Result, vulkan};

/// Not every window system says when a hidden window comes back, so it is looked at this often.
const WHILE_HIDDEN: Duration = Duration::from_millis(200);

/// The settings for a new [`Window`].
#[derive(Clone, Debug)]
pub struct WindowDesc {
    title: String,
    size: [u32; 2],
    in_pixels: bool,
    present: Option<Present>,
    trusted: bool,
}

impl WindowDesc {
    /// A window of 800 × 600 points, which presents in the best way that works.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), size: [800, 600], in_pixels: false, present: None, trusted: false }
    }

    /// Its width and height at first, in points. A dense screen has several pixels to a point.
    pub fn size(self, size: [u32; 2]) -> Self {
        Self { size, in_pixels: false, ..self }
    }

    /// The same, in the screen's own pixels.
    pub fn size_in_pixels(self, size: [u32; 2]) -> Self {
        Self { size, in_pixels: true, ..self }
    }

    /// Requires this way of presenting, with no fallback. With `None`, a swapchain is taken if it works.
    pub fn present(self, present: impl Into<Option<Present>>) -> Self {
        Self { present: present.into(), ..self }
    }

    /// Allows a swapchain where [`swapchain_support`](super::swapchain_support) is in doubt.
    ///
    /// # Safety
    /// The driver may crash the process. Use this in a [child](crate::trial) that is there to find out, and in the parent
    /// only once that child has shown a few frames.
    pub unsafe fn trust_swapchain(self) -> Self {
        Self { trusted: true, ..self }
    }

    fn attributes(&self) -> WindowAttributes {
        // X11 takes no NUL in a title.
        let attributes = WindowAttributes::default().with_title(self.title.replace('\0', " "));
        match self.in_pixels {
            true => attributes.with_inner_size(PhysicalSize::<u32>::from(self.size)),
            false => attributes.with_inner_size(LogicalSize::<u32>::from(self.size)),
        }
    }
}

/// A window that shows the frames of a Vulkan device. Dropping it closes it.
pub struct Window {
    presenter: Presenter,
    fallback_reason: Option<Error>,
    canvas: Canvas,
    largest_side: u32,
    title: String,
    vsync: bool,
    refresh_rate: f64,
    /// The earliest that the next frame may start.
    next_frame: Instant,
    /// Last, since the presenter uses it.
    opened: Opened,
}

impl Window {
    /// Opens a window. For a swapchain, the device comes from a context that is [`presenting`](crate::ContextDesc::presenting).
    pub fn open(device: &vulkan::Device, desc: &WindowDesc) -> Result<Self> {
        let (largest_side, [width, height]) = (device.limits().max_image_dimension2_d, desc.size);
        if desc.size.contains(&0) || width.max(height) > largest_side {
            let cause = format!(
                "a window on {:?} has 1 to {largest_side} pixels a side, not {width} × {height}",
                device.info().name
            );
            return Err(Error::invalid(cause, "change the image's size"));
        }
        let canvas = Canvas::new(device, [1, 1])?;
        let opened = event_loop::open(desc.attributes())?;
        let size = opened.mailbox.news().size;
        let (presenter, fallback_reason) = Presenter::new(device, &opened.native, size, desc.present, desc.trusted)?;

        let millihertz = opened.native.0.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let refresh_rate = f64::from(millihertz.filter(|&rate| rate >= 24_000).unwrap_or(60_000)) / 1000.0;
        Ok(Self {
            presenter,
            fallback_reason,
            canvas,
            largest_side,
            title: desc.title.clone(),
            vsync: true,
            refresh_rate,
            next_frame: Instant::now(),
            opened,
        })
    }

    /// False once the user has asked to close it, or it or its display has gone.
    pub fn is_open(&self) -> bool {
        self.opened.wait(Some(Instant::now()), |_| true);
        !self.opened.mailbox.news().closed
    }

    /// Whether it is minimised, or has no area.
    pub fn is_hidden(&self) -> bool {
        self.size().contains(&0) || self.winit().is_minimized() == Some(true)
    }

    /// Whether a frame would be shown now. A Wayland compositor hides a window by asking for no more frames.
    #[cfg(feature = "viewer")]
    pub(crate) fn can_be_seen(&self) -> bool {
        !self.is_hidden() && !self.opened.mailbox.news().awaiting_compositor
    }

    /// The width and height of its inside, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.opened.mailbox.news().size
    }

    /// The refresh rate in Hz of the screen that it opened on, or 60 if that is unknown.
    pub fn refresh_rate(&self) -> f64 {
        self.refresh_rate
    }

    /// winit's window, for its title, cursor, full screen and so on.
    pub fn winit(&self) -> &winit::window::Window {
        &self.opened.native.0
    }

    /// Sets its title. Unlike winit's own call, this does not panic if the window or its display has just gone.
    pub fn set_title(&mut self, title: &str) {
        if self.title != title && self.is_open() {
            self.title = title.into();
            let _ = catch_unwind(AssertUnwindSafe(|| self.winit().set_title(&title.replace('\0', " "))));
        }
    }

    /// The oldest event that has not been read. It waits for one until `deadline`, or with `None` until the window closes.
    ///
    /// You need not read them: the window resizes and closes by itself, and keeps only the latest 4096.
    pub fn next_event(&mut self, deadline: Option<Instant>) -> Option<WindowEvent> {
        self.opened.wait(deadline, |news| news.closed || !news.events.is_empty());
        self.opened.mailbox.news().events.pop_front()
    }

    /// When the next frame is due; [`draw`](Self::draw) waits until then. Read events until then, to stay responsive.
    pub fn next_frame_at(&self) -> Instant {
        self.next_frame
    }

    /// Waits until a frame is due, has `draw` record it at the window's size, and shows it.
    ///
    /// It says whether `draw` was called, which it is not while the window is hidden or closed.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame) -> Result<()>) -> Result<bool> {
        let mailbox = self.opened.mailbox.clone();
        self.opened.wait(Some(self.next_frame), |news| news.closed);
        self.opened.wait(Some(Instant::now() + WHILE_HIDDEN), |news| news.closed || !news.awaiting_compositor);
        let now = Instant::now();
        if mailbox.news().awaiting_compositor || !self.is_open() {
            return Ok(false);
        }
        if self.is_hidden() {
            self.next_frame = now + WHILE_HIDDEN;
            return Ok(false);
        }
        // Neither a copy nor a virtual display waits for the screen, so frames are also spaced by the clock, a little fast.
        let interval = if self.vsync { Duration::from_secs_f64(0.99 / self.refresh_rate) } else { Duration::ZERO };
        self.next_frame = (self.next_frame + interval).clamp(now, now + interval);

        let size = self.size();
        self.canvas.resize(size.map(|side| side.clamp(1, self.largest_side)))?;
        self.canvas.record(true, draw)?;
        // A Wayland compositor says when it wants the next frame, and a present before that may block until it is seen.
        let (window, wait_to_be_asked) = (&self.opened.native.0, self.vsync && super::system::is_wayland());
        let just_before = || {
            if wait_to_be_asked {
                mailbox.news().awaiting_compositor = true;
                window.pre_present_notify();
                window.request_redraw();
            }
        };
        let presented = match &mut self.presenter {
            Presenter::Swapchain(swapchain) => swapchain.present(&mut self.canvas.frames, size, just_before),
            Presenter::Copy(copier) => copier.present(&mut self.canvas, just_before),
        };
        if presented.is_err() {
            // It is no error if the window or its display has just gone. Word of that takes a moment.
            self.opened.wait(Some(Instant::now() + WHILE_HIDDEN), |news| news.closed);
        }
        presented.map(|()| true).or_else(|error| if self.is_open() { Err(error) } else { Ok(true) })
    }

    /// Waits for the frames drawn so far, and reads back the last.
    pub fn picture(&mut self) -> Result<Picture> {
        self.canvas.picture()
    }

    /// As [`Canvas::set_frames_in_flight`].
    pub fn set_frames_in_flight(&mut self, frames: usize) {
        self.canvas.set_frames_in_flight(frames);
    }

    /// How it presents.
    pub fn present(&self) -> Present {
        match self.presenter {
            Presenter::Swapchain(_) => Present::Swapchain,
            Presenter::Copy(_) => Present::Copy,
        }
    }

    /// Why it fell back from a swapchain to presenting by copy, if it did.
    pub fn fallback_reason(&self) -> Option<&Error> {
        self.fallback_reason.as_ref()
    }

    /// Whether frames keep to the screen's rate, as they do at first.
    pub fn vsync(&self) -> bool {
        self.vsync
    }

    /// Whether [`vsync`](Self::vsync) can be turned off.
    pub fn can_skip_vsync(&self) -> bool {
        match &self.presenter {
            Presenter::Swapchain(swapchain) => swapchain.can_skip_vsync(),
            Presenter::Copy(_) => true,
        }
    }

    /// Sets [`vsync`](Self::vsync). Turning it off is an error where it cannot be skipped.
    pub fn set_vsync(&mut self, vsync: bool) -> Result<()> {
        if !vsync && !self.can_skip_vsync() {
            return Err(Error::unsupported("this display always waits for the screen", super::presenter::USE_A_COPY));
        }
        if let Presenter::Swapchain(swapchain) = &mut self.presenter {
            swapchain.set_vsync(vsync);
        }
        self.vsync = vsync;
        Ok(())
    }
}

impl std::fmt::Debug for Window {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Window").field("size", &self.size()).field("present", &self.present()).finish_non_exhaustive()
    }
}
