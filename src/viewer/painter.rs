//! Turning a snapshot into pixels, on a stream of the viewer's own.

use super::inbox::Snapshot;
use super::kernels::{Extremes, Kernels, Paint};
use super::view::View;
use super::{Colormap, Number};
use crate::Result;
use crate::display::Picture;
use crate::hip::{Buffer, Device, Slice, Stream};

/// The range is found in two passes, by this many threads, and then by the host.
const THREADS: [usize; 2] = [1 << 17, 512];

/// A snapshot, and the values at the two ends of its colour map. An image in colour has none.
pub(super) struct Ranged {
    pub snapshot: Snapshot,
    pub range: Option<[f64; 2]>,
}

pub(super) struct Painter {
    pub stream: Stream,
    kernels: Kernels,
    partial: [Buffer<f64>; 2],
    colours: Option<(Colormap, Buffer<[u8; 4]>)>,
}

impl Painter {
    pub fn new(device: &Device, kernels: Kernels) -> Result<Self> {
        let partial = [Buffer::new(device, 2 * THREADS[0])?, Buffer::new(device, 2 * THREADS[1])?];
        Ok(Self { stream: Stream::new(device)?, kernels, partial, colours: None })
    }

    pub fn find_range(&self, snapshot: Snapshot) -> Result<Ranged> {
        let range = match (snapshot.grid.sizes()[3], snapshot.style.vmin, snapshot.style.vmax) {
            (1, Some(low), Some(high)) => Some([low, high]),
            (1, vmin, vmax) => {
                let [least, most] = self.extremes(&snapshot)?;
                // An end that was given holds, even if all the values lie beyond it.
                let low = vmin.unwrap_or(least.min(vmax.unwrap_or(least)));
                Some([low, vmax.unwrap_or(most.max(low))])
            }
            _ => None,
        };
        Ok(Ranged { snapshot, range })
    }

    /// Of its finite values, or zero if it has none.
    fn extremes(&self, snapshot: &Snapshot) -> Result<[f64; 2]> {
        let (mut len, mut number): (usize, _) = (snapshot.grid.shape.iter().product(), snapshot.number);
        let mut from: Slice<u8> = Slice::from(&*snapshot.buffer);
        for (to, threads) in self.partial.iter().zip(THREADS) {
            let (count, each) = (threads.min(len), len.div_ceil(threads));
            // A GPU's threads should read side by side, and a CPU's each its own run.
            let (start, step) = if self.stream.device().info().compiles_kernels { (1, count) } else { (each, 1) };
            let [count, len_now, each, start, step] = [count, len, each, start, step].map(|size| size as u32);
            let job = Extremes { count, number: number as u32, len: len_now, each, start, step };
            // SAFETY: it reads `len` elements, and writes two values for each thread.
            unsafe { self.kernels.run(&self.stream, job, [&from, to, &0u64]) }?;
            (from, len, number) = (Slice::from(to).as_bytes(), 2 * count as usize, Number::F64);
        }
        let values = self.stream.download(self.partial[1].slice(..len)?)?.into_iter().filter(|value| value.is_finite());
        Ok([values.clone().reduce(f64::min), values.reduce(f64::max)].map(|end| end.unwrap_or(0.0)))
    }

    /// Queues painting all of `to`, whose rows have `width` pixels.
    pub fn paint(&mut self, ranged: &Ranged, view: View, to: Slice<[u8; 4]>, width: u32) -> Result<()> {
        let Snapshot { buffer, number, grid, strides, style } = &ranged.snapshot;
        let colours = match self.colours.take() {
            Some((cmap, colours)) if cmap == style.cmap => colours,
            _ => Buffer::from_slice(&self.stream, &style.cmap.colours())?,
        };
        let (_, colours) = &*self.colours.insert((style.cmap, colours));
        let [low, high] = ranged.range.unwrap_or_default();
        // The ends may be further apart than the largest number.
        let scale = if (high - low).is_finite() { 1.0 } else { 0.5 };
        let job = Paint {
            scale,
            low: low * scale,
            span: high * scale - low * scale,
            left: view.corner[0],
            top: view.corner[1],
            step: view.step,
            count: to.len() as u32,
            picture_width: width,
            number: *number as u32,
            columns: grid.columns() as u32,
            sizes: grid.sizes().map(|size| size as u32),
            strides: strides.map(|stride| stride as u32),
            taps: (view.step.ceil() as u32).clamp(1, 3),
            lines: (view != View::EXACT).into(),
        };
        // SAFETY: the kernel reads only within these sizes, which are the snapshot's, and writes `count` pixels.
        unsafe { self.kernels.run(&self.stream, job, [&**buffer, &to, colours]) }
    }

    /// All of it, with a pixel for each element.
    pub fn picture(&mut self, ranged: &Ranged) -> Result<Picture> {
        let size @ [width, height] = ranged.snapshot.grid.size();
        let pixels = Buffer::new(self.stream.device(), width as usize * height as usize)?;
        self.paint(ranged, View::EXACT, (&pixels).into(), width)?;
        Picture::new(size, self.stream.download(&pixels)?)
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
