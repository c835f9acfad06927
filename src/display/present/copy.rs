//! Presenting by copy: the picture is read back and handed to the window system. Any device can do that.

use std::num::NonZeroU32;

use crate::Result;
use crate::display::Canvas;
use crate::display::system::{Native, window_error};

pub struct Copier(softbuffer::Surface<Native, Native>);

impl Copier {
    pub fn new(window: &Native) -> Result<Self> {
        let context = softbuffer::Context::new(window.clone()).map_err(window_error)?;
        softbuffer::Surface::new(&context, window.clone()).map(Self).map_err(window_error)
    }

    /// Submits the frame that has been recorded, waits for it, and shows it.
    pub fn present(&mut self, canvas: &mut Canvas, just_before: impl FnOnce()) -> Result<()> {
        let [width, height] = canvas.size().map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN));
        let pixels = canvas.submit_and_read()?;
        self.0.resize(width, height).map_err(window_error)?;
        let mut buffer = self.0.buffer_mut().map_err(window_error)?;
        for (word, &rgba) in buffer.iter_mut().zip(pixels) {
            // The top byte is alpha where the window has a depth of 32, and is otherwise ignored.
            *word = 0xff00_0000 | u32::from_be_bytes(rgba) >> 8;
        }
        just_before();
        buffer.present().map_err(window_error)
    }
}
