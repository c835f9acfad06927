//! A window: its events, the pace of its frames, and showing each.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::backend::WindowBackend;
use super::system::Desktop;
use super::{Canvas, Frame, Input, Picture, Present};
use crate::util::impl_debug;
use crate::{Error, ErrorKind, Hint, Result, vulkan};

/// How often a hidden window is polled, since not every window system says when it is visible again.
const WHILE_HIDDEN: Duration = Duration::from_millis(200);

/// The settings for a new [`Window`].
#[derive(Clone, Debug)]
pub struct WindowDesc {
    pub(super) title: String,
    pub(super) size: [u32; 2],
    pub(super) in_pixels: bool,
    pub(super) present: Option<Present>,
    pub(super) trusted: bool,
}

impl WindowDesc {
    /// A window of 800 × 600 points, which presents in the best way that works.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), size: [800, 600], in_pixels: false, present: None, trusted: false }
    }

    /// Sets the initial width and height, in points. A high-DPI screen has several pixels to a point.
    pub fn size(self, size: [u32; 2]) -> Self {
        Self { size, in_pixels: false, ..self }
    }

    /// Sets the initial width and height, in the screen's own pixels.
    pub fn size_in_pixels(self, size: [u32; 2]) -> Self {
        Self { size, in_pixels: true, ..self }
    }

    /// Requires this way of presenting, with no fallback. With `None`, a window uses the browser after `serve`, and otherwise a
    /// swapchain if that works.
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
}

/// Makes sure that windows can open. Unless they are served to a browser, it connects to the display and starts the event loop.
///
/// Opening a window does this too. Where there is no display, the error's kind is [`NoDisplay`](ErrorKind::NoDisplay).
pub fn connect() -> Result<()> {
    #[cfg(feature = "browser")]
    if super::present::browser::is_serving() {
        return Ok(());
    }
    super::system::connect()
}

fn open_backend(device: &vulkan::Device, desc: &WindowDesc) -> Result<Box<dyn WindowBackend>> {
    #[cfg(feature = "browser")]
    if desc.present.is_none_or(|present| present == Present::Browser)
        && let Some(remote) = super::present::browser::Remote::open(desc)
    {
        return Ok(Box::new(remote));
    }
    if desc.present == Some(Present::Browser) {
        return Err(Error::invalid(
            "windows are not being served",
            "call `serve` first, with the Cargo feature `browser`",
        ));
    }
    Ok(Box::new(Desktop::open(device, desc)?))
}

/// A window that shows the frames of a Vulkan device. Dropping it closes it.
pub struct Window {
    backend: Box<dyn WindowBackend>,
    canvas: Canvas,
    largest_side: u32,
    title: String,
    vsync: bool,
    /// The earliest that the next frame may start.
    next_frame: Instant,
    shown: u64,
}

impl Window {
    /// Opens a window. For a swapchain, the device comes from a context that is [`presenting`](crate::ContextDesc::presenting).
    pub fn open(device: &vulkan::Device, desc: &WindowDesc) -> Result<Self> {
        let largest_side = device.limits().max_image_dimension2_d;
        let [width, height] = desc.size;
        if desc.size.contains(&0) || width.max(height) > largest_side {
            let cause = format!(
                "a window on {:?} has 1 to {largest_side} pixels a side, not {width} × {height}",
                device.info().name
            );
            return Err(Error::hinting(ErrorKind::InvalidArgument, cause, "", Hint::ChangeImageSize));
        }
        let canvas = Canvas::new(device, [1, 1])?;
        let backend = open_backend(device, desc)?;
        Ok(Self {
            backend,
            canvas,
            largest_side,
            title: desc.title.clone(),
            vsync: true,
            next_frame: Instant::now(),
            shown: 0,
        })
    }

    /// False once the user has asked to close the window, or the window or its display has gone.
    pub fn is_open(&self) -> bool {
        self.backend.stays_open_until(Instant::now())
    }

    /// Whether the window is minimised, has no area, or is served while no page is open.
    pub fn is_hidden(&self) -> bool {
        self.size().contains(&0) || self.backend.is_hidden()
    }

    /// Whether a frame would be shown now. A Wayland compositor hides a window by asking for no more frames.
    #[cfg(feature = "viewer")]
    pub(crate) fn can_be_seen(&self) -> bool {
        !self.is_hidden() && self.backend.wants_a_frame_by(Instant::now())
    }

    /// The window's inner width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.backend.size()
    }

    /// How many pixels the window's screen has to a point.
    pub fn scale(&self) -> f32 {
        self.backend.scale()
    }

    /// The refresh rate of the window's screen in Hz, or 60 while that is unknown. On Wayland it is known after the first frames.
    pub fn refresh_rate(&self) -> f64 {
        self.backend.refresh_rate()
    }

    /// Asks for this inner size, in pixels. The window manager may refuse, or take a while.
    pub fn set_size(&mut self, size: [u32; 2]) {
        if self.is_open() {
            self.backend.set_size(size.map(|side| side.clamp(1, self.largest_side)));
        }
    }

    /// Sets the window's title.
    pub fn set_title(&mut self, title: &str) {
        if self.title != title && self.is_open() {
            self.title = title.into();
            self.backend.set_title(title);
        }
    }

    /// Whether the window fills its screen.
    pub fn is_full_screen(&self) -> bool {
        self.backend.is_full_screen()
    }

    /// Asks to enter or leave full screen.
    pub fn set_full_screen(&mut self, full_screen: bool) {
        self.backend.set_full_screen(full_screen);
    }

    /// Returns the oldest unread input. If there is none, waits until `deadline`, or with `None` until the window closes.
    ///
    /// Reading input is optional: the window resizes and closes by itself, and keeps only the latest 4096 events.
    pub fn next_input(&mut self, deadline: Option<Instant>) -> Option<Input> {
        self.backend.next_input(deadline)
    }

    /// When the next frame is due; [`draw`](Self::draw) waits until then. Read input until then, to stay responsive.
    pub fn next_frame_at(&self) -> Instant {
        self.next_frame
    }

    /// Waits until a frame is due and the display can take it, which on a slow link is later. Returns false if the display is not
    /// ready after a moment. [`draw`](Self::draw) also waits like this: call this first to read the input that came meanwhile.
    pub fn wait_for_frame(&self) -> bool {
        self.backend.stays_open_until(self.next_frame) && self.backend.wants_a_frame_by(Instant::now() + WHILE_HIDDEN)
    }

    /// Waits until a frame is due, calls `draw` to record it at the window's size, and shows it.
    ///
    /// Returns whether `draw` was called. It is not called while the window is hidden or closed.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame) -> Result<()>) -> Result<bool> {
        if !self.wait_for_frame() {
            return Ok(false);
        }
        let now = Instant::now();
        if !self.is_open() || self.is_hidden() {
            self.next_frame = now + WHILE_HIDDEN;
            return Ok(false);
        }
        // Neither a copy nor a virtual display waits for vsync, so the clock also paces frames, at 1% over the refresh rate.
        let needs_the_clock = self.vsync && !self.backend.keeps_time();
        let interval =
            if needs_the_clock { Duration::from_secs_f64(0.99 / self.refresh_rate()) } else { Duration::ZERO };
        self.next_frame = (self.next_frame + interval).clamp(now, now + interval);

        self.canvas.resize(self.size().map(|side| side.clamp(1, self.largest_side)))?;
        self.canvas.record(true, draw)?;
        self.shown += u64::from(self.backend.show(&mut self.canvas, self.vsync)?);
        Ok(true)
    }

    /// How many frames have reached the window system. A frame that a swapchain could not take is drawn, but not counted.
    pub(crate) fn frames_shown(&self) -> u64 {
        self.shown
    }

    /// Waits for the frames drawn so far, and reads back the last.
    pub fn picture(&mut self) -> Result<Picture> {
        self.canvas.picture()
    }

    /// Gives a picture to the user. On a desktop, saves it under the first free name `STEM-N.png`, and returns that path. In a
    /// browser, the page downloads it.
    pub fn save_screenshot(&mut self, picture: Picture, stem: &str) -> Result<Option<PathBuf>> {
        self.backend.save_screenshot(picture, stem)
    }

    /// Sets how many frames may be in flight at once, like [`Canvas::set_frames_in_flight`].
    pub fn set_frames_in_flight(&mut self, frames: usize) {
        self.canvas.set_frames_in_flight(frames);
    }

    /// How the window presents. A swapchain that keeps failing gives way to presenting by copy, unless it was required.
    pub fn present(&self) -> Present {
        self.backend.present().0
    }

    /// Why the window fell back from a swapchain to presenting by copy, if it did.
    pub fn fallback_reason(&self) -> Option<&Error> {
        self.backend.present().1
    }

    /// Whether frames keep to the screen's refresh rate, as they do by default.
    pub fn vsync(&self) -> bool {
        self.vsync
    }

    /// Whether [`vsync`](Self::vsync) can be turned off.
    pub fn can_skip_vsync(&self) -> bool {
        self.backend.can_skip_vsync()
    }

    /// Sets [`vsync`](Self::vsync). Turning it off is an error where it cannot be skipped.
    pub fn set_vsync(&mut self, vsync: bool) -> Result<()> {
        if !vsync && !self.can_skip_vsync() {
            return Err(Error::refusal("this display always waits for the screen", Hint::PresentByCopy));
        }
        self.backend.set_vsync(vsync);
        self.vsync = vsync;
        Ok(())
    }
}

impl_debug!(Window, |window| size = window.size(), present = window.present());
