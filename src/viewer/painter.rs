//! Turning a snapshot into pixels, on a stream of the viewer's own.

use super::census::{Census, Counted};
use super::hip::{Paint, SOURCE};
use super::inbox::Snapshot;
use super::rank::thresholds;
use super::view::View;
use super::{Colormap, Number};
use crate::Result;
use crate::display::Picture;
use crate::hip::{Buffer, Device, Slice, Stream};
use crate::kernels::Kernels;

/// An element, in the kernel's fixed-point numbers.
const ONE: f64 = (1 << 24) as f64;

pub(super) struct Painter {
    pub stream: Stream,
    pub kernels: Kernels,
    pub census: Census,
    colours: Buffer<[u8; 4]>,
    thresholds: Buffer<i64>,
    /// What those two hold.
    cmap: Colormap,
    range: Option<([f64; 2], Number)>,
}

impl Painter {
    pub fn new(device: &Device) -> Result<Self> {
        let (stream, cmap) = (Stream::new(device)?, Colormap::default());
        let kernels = Kernels::load(&stream, &SOURCE)?;
        Ok(Self {
            census: Census::new(&stream, &kernels)?,
            colours: Buffer::from_slice(&stream, &cmap.colours())?,
            thresholds: Buffer::new(device, 257)?,
            cmap,
            range: None,
            stream,
            kernels,
        })
    }

    /// Queues painting all of `to`, whose rows have `width` pixels.
    pub fn paint(&mut self, shown: &Counted, view: View, to: Slice<[u8; 4]>, width: u32) -> Result<()> {
        let (Snapshot { buffer, number, grid, strides, style }, stream) = (&shown.snapshot, &self.stream);
        if self.cmap != style.cmap {
            stream.upload(&self.colours, &style.cmap.colours())?;
            self.cmap = style.cmap;
        }
        if let Some(range) = shown.range.filter(|&range| self.range != Some((range, *number))) {
            stream.upload(&self.thresholds, &thresholds(range, *number))?;
            self.range = Some((range, *number));
        }
        // However far the view has been dragged, the kernel's sums stay within 64 bits.
        let fixed = |elements: f64| (elements.clamp(-1e11, 1e11) * ONE).round() as i64;
        let [low, high] = shown.range.unwrap_or_default();
        let paint = Paint {
            from: Slice::from(&**buffer).ptr_for(stream)?,
            pixels: to.ptr_for(stream)?,
            colours: Slice::from(&self.colours).ptr_for(stream)?,
            thresholds: Slice::from(&self.thresholds).ptr_for(stream)?,
            low: low as f32,
            gain: (256.0 / (high - low)) as f32,
            corner: view.corner.map(fixed),
            step: view.steps.map(fixed),
            grid: grid.size().map(|side| side as i32),
            sizes: grid.sizes().map(|size| size as i32),
            strides: strides.map(|stride| stride as i32),
            picture_width: width as i32,
            number: *number as i32,
            columns: grid.columns() as i32,
            lines: (view != View::EXACT).into(),
        };
        // SAFETY: the kernel reads only within these sizes, which are the snapshot's, and writes a pixel for each thread.
        unsafe { self.kernels.launch([to.len(), 1], paint) }
    }

    /// Has `paint` queue a picture of this size, and brings that to the host.
    pub fn download(
        &mut self,
        size: [u32; 2],
        paint: impl FnOnce(&mut Self, Slice<[u8; 4]>) -> Result<()>,
    ) -> Result<Picture> {
        let pixels = Buffer::new(self.stream.device(), size[0] as usize * size[1] as usize)?;
        paint(self, (&pixels).into())?;
        Picture::new(size, self.stream.download(&pixels)?)
    }

    /// All of it, with a pixel for each element.
    pub fn picture(&mut self, shown: &Counted) -> Result<Picture> {
        let size = shown.snapshot.grid.size();
        self.download(size, |painter, pixels| painter.paint(shown, View::EXACT, pixels, size[0]))
    }

    /// Such as `[10, 31] = 0.25`, for a place in the grid.
    pub fn read_out(&self, snapshot: &Snapshot, place: [f64; 2]) -> Result<Option<String>> {
        let Snapshot { buffer, number, grid, strides, .. } = snapshot;
        let Some(element) = grid.element_at(place) else { return Ok(None) };
        let first: usize = element.iter().zip(strides).map(|(at, stride)| at * stride).sum();
        let channel = |channel: usize| {
            let start = (first + channel * strides[3]) * number.bytes();
            Ok(number.exact(&self.stream.download(buffer.slice(start..start + number.bytes())?)?))
        };
        let values = (0..grid.sizes()[3]).map(channel).collect::<Result<Vec<_>>>()?;
        Ok(Some(format!("{} = {}", grid.index_of(element), values.join(", "))))
    }
}
