//! An array's picture, with no window.

use super::offscreen::ROOM;
use super::painter::Painter;
use super::shown::Shown;
use super::triple_buffer::TripleBuffer;
use super::view::size_within;
use super::{Array, Style};
use crate::display::Picture;
use crate::hip::{Device, Stream};
use crate::util::{impl_debug, poll};
use crate::{Error, Result};

/// Makes the pictures that a [`Viewer`](super::Viewer) would show, with a pixel for each element. It needs no Vulkan.
///
/// ```
/// use vkhip::hip::{Backend, Buffer, Device, Stream};
/// use vkhip::viewer::{Array, Renderer, Style};
///
/// let stream = Stream::new(&Device::open(&Backend::Cpu.devices()?[0])?)?;
/// let values = Buffer::from_slice(&stream, &[-3i16, 5])?;
/// let style = Style::new().cmap("gray".parse()?);
/// let picture = Renderer::new(stream.device())?.render(&stream, Array::new(&values, &[1, 2])?, &style)?;
/// assert_eq!(picture.pixels(), [[0, 0, 0, 255], [255; 4]]);
/// # Ok::<(), vkhip::Error>(())
/// ```
pub struct Renderer {
    triple_buffer: TripleBuffer,
    painter: Painter,
}

impl Renderer {
    /// Makes a renderer, and compiles its kernels.
    pub fn new(device: &Device) -> Result<Self> {
        let painter = Painter::new(device)?;
        Ok(Self { triple_buffer: TripleBuffer::new(&painter.stream, &painter.kernels), painter })
    }

    /// Renders an array, or several side by side, as it is after the work now queued on `stream`. Waits for that work.
    pub fn render<'a>(&mut self, stream: &Stream, arrays: impl Into<Vec<Array<'a>>>, style: &Style) -> Result<Picture> {
        self.start(stream, arrays, style)?;
        self.finish()
    }

    /// The first half of [`render`](Self::render), which only queues a copy.
    pub fn start<'a>(&mut self, stream: &Stream, arrays: impl Into<Vec<Array<'a>>>, style: &Style) -> Result<()> {
        self.triple_buffer.put(stream, arrays.into(), style)
    }

    /// Whether the copy that [`start`](Self::start) queued has run.
    pub fn is_ready(&self) -> Result<bool> {
        self.triple_buffer.is_settled()
    }

    /// The second half of [`render`](Self::render): waits for the last array that was started, and returns its picture.
    pub fn finish(&mut self) -> Result<Picture> {
        let shown = self.wait_for_copy()?;
        self.painter.exact_picture(&shown)
    }

    /// Like [`finish`](Self::finish), but shrinks or enlarges the picture as a window would, to at most 800 × 600 pixels.
    pub fn finish_readable(&mut self) -> Result<Picture> {
        let shown = self.wait_for_copy()?;
        self.painter.fitted_picture(&shown, size_within(shown.exact_size(), ROOM, shown.style.aspect))
    }

    fn wait_for_copy(&mut self) -> Result<Shown> {
        let timeout = self.painter.stream.device().timeout();
        if !poll(timeout, || self.is_ready())? {
            return Err(Error::timeout("the work that makes the array", timeout));
        }
        // Swap in an empty triple buffer, so that the renderer keeps no copy's memory afterwards.
        let triple_buffer =
            std::mem::replace(&mut self.triple_buffer, TripleBuffer::new(&self.painter.stream, &self.painter.kernels));
        let snapshot =
            triple_buffer.take()?.ok_or_else(|| Error::invalid("no array was started", "call `start` first"))?;
        Shown::new(&mut self.painter, snapshot, &Default::default())
    }
}

impl_debug!(Renderer, |renderer| device = renderer.painter.stream.device());
