//! Drawing frames with no window, and reading them back.

use ash::vk;

use super::frames::Frames;
use super::{Frame, Picture};
use crate::Result;
use crate::util::impl_debug;
use crate::vulkan::{Buffer, Device, Image, Kept};

/// An image that frames are drawn on, one after another, while the host runs a few ahead.
///
/// ```
/// # let context = vkhip::Context::new()?;
/// let mut canvas = vkhip::display::Canvas::new(context.vulkan(), [4, 3])?;
/// canvas.draw(|frame| frame.clear([1.0, 0.0, 0.0, 1.0]))?;
/// assert_eq!(canvas.picture()?.pixels(), [[255, 0, 0, 255]; 12]);
/// # Ok::<(), vkhip::Error>(())
/// ```
pub struct Canvas {
    pub(super) frames: Frames,
    frames_in_flight: usize,
    /// The buffer that pictures are read back through, allocated on first use.
    readback: Option<Kept<Buffer>>,
}

impl Canvas {
    /// The format of a canvas's image.
    pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

    /// Makes a black canvas of `[width, height]`.
    pub fn new(device: &Device, size: [u32; 2]) -> Result<Self> {
        let frames = Frames::new(device, Image::new(device, size, Self::FORMAT)?)?;
        Ok(Self { frames, frames_in_flight: 3, readback: None })
    }

    /// The canvas's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.frames.target.size()
    }

    /// Replaces the image with a black one of this size, unless it has this size already.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        if size != self.size() {
            self.frames.discard()?;
            self.frames.target = Image::new(&self.frames.device, size, Self::FORMAT)?;
            self.readback = None;
        }
        Ok(())
    }

    /// Sets how many frames may be in flight at once, at least one. The default is 3.
    ///
    /// To keep every slot of a ring busy, use one more frame than the ring has slots.
    pub fn set_frames_in_flight(&mut self, frames: usize) {
        self.frames_in_flight = frames.max(1);
    }

    /// Calls `draw` to record a frame, and submits the frame. Waits only if too many frames are in flight.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame) -> Result<()>) -> Result<()> {
        self.record(false, draw)?;
        // SAFETY: the submit is given no semaphores.
        unsafe { self.frames.submit(None, None) }
    }

    /// Waits for the frames drawn so far, and reads back the last.
    pub fn picture(&mut self) -> Result<Picture> {
        self.frames.discard()?;
        let size = self.size();
        Picture::copied(size, self.submit_and_read()?)
    }

    pub(super) fn record(&mut self, presented: bool, draw: impl FnOnce(&mut Frame) -> Result<()>) -> Result<()> {
        self.frames.discard()?;
        self.frames.catch_up(self.frames_in_flight - 1)?;
        draw(&mut Frame { frames: &mut self.frames, presented })
    }

    /// Submits the recorded frame, waits for it, and returns its pixels, top row first.
    pub(super) fn submit_and_read(&mut self) -> Result<&[[u8; 4]]> {
        let (device, [width, height]) = (self.frames.device.clone(), self.size());
        let readback = match self.readback.take() {
            Some(readback) => readback,
            None => device.keep(Buffer::mapped(&device, 4 * u64::from(width) * u64::from(height))?),
        };
        let readback = self.readback.insert(readback);
        let commands = self.frames.commands()?;
        // SAFETY: the buffer fits the image, and is read only after the copy has finished. The borrow prevents
        // another copy meanwhile.
        unsafe {
            self.frames.target.bare().copy(commands, readback, true);
            self.frames.submit(None, None)?;
            self.frames.catch_up(0)?;
            Ok(readback.contents().as_chunks().0)
        }
    }
}

impl_debug!(Canvas, |canvas| size = canvas.size());
