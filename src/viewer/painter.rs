//! Turning a snapshot into pixels, on a stream of the viewer's own.

use super::Colormap;
use super::colormap::BACKGROUND;
use super::grid::Grid;
use super::hip::{Paint, SOURCE};
use super::percentiles::Percentiles;
use super::reduction::Reduction;
use super::scale::Scale;
use super::shown::{GUTTER, Pane, Shown};
use super::sort_key::thresholds;
use super::view::View;
use crate::display::Picture;
use crate::hip::{Buffer, Device, Slice, Stream};
use crate::kernels::Kernels;
use crate::{Error, Result};

/// The length of one element, in the kernel's fixed-point coordinates.
const ONE: f64 = (1 << 24) as f64;
const MOST_PIXELS: u64 = 1 << 30;

pub(super) struct Painter {
    pub stream: Stream,
    pub kernels: Kernels,
    pub reduction: Reduction,
    percentiles: Option<Percentiles>,
    colours: Buffer<[u8; 4]>,
    thresholds: Buffer<i64>,
    /// The map that `colours` holds now, and the scale that `thresholds` holds.
    cmap: Colormap,
    scale: Option<Scale>,
}

/// A full-height vertical strip of a picture whose rows are `pitch` pixels apart.
struct Strip<'a> {
    picture: Slice<'a, [u8; 4]>,
    pitch: u32,
    left: u32,
    width: u32,
}

impl Painter {
    pub fn new(device: &Device) -> Result<Self> {
        let (stream, cmap) = (Stream::new(device)?, Colormap::default());
        let kernels = Kernels::load(&stream, &SOURCE)?;
        Ok(Self {
            reduction: Reduction::new(&stream, &kernels)?,
            percentiles: None,
            colours: Buffer::from_slice(&stream, &cmap.colours())?,
            thresholds: Buffer::new(device, 257)?,
            cmap,
            scale: None,
            stream,
            kernels,
        })
    }

    /// Returns the percentile finder, whose memory is allocated on first use.
    pub fn percentiles(&mut self) -> Result<&Percentiles> {
        let percentiles = self.percentiles.take().map_or_else(|| Percentiles::new(&self.stream, &self.kernels), Ok)?;
        Ok(self.percentiles.insert(percentiles))
    }

    /// Queues painting the panes side by side into `picture`, which has this size.
    pub fn paint(&mut self, shown: &Shown, view: View, picture: Slice<[u8; 4]>, size: [u32; 2]) -> Result<()> {
        let [width, _] = shown.pane_size(size);
        if width < size[0] {
            self.stream.fill(picture, BACKGROUND)?;
        }
        let lefts = (0..=size[0] - width).step_by((width + GUTTER) as usize);
        shown.panes.iter().zip(lefts).try_for_each(|(pane, left)| {
            self.paint_pane(
                shown,
                pane,
                &pane.grid,
                shown.view_in(pane, view, size),
                Strip { picture, pitch: size[0], left, width },
            )
        })
    }

    fn paint_pane(&mut self, shown: &Shown, pane: &Pane, grid: &Grid, view: View, to: Strip) -> Result<()> {
        let Pane { part, scale, .. } = pane;
        let stream = &self.stream;
        let cmap = shown.style.colormap();
        if self.cmap != cmap {
            stream.upload(&self.colours, &cmap.colours())?;
            self.cmap = cmap;
        }
        if !scale.is_identity() && self.scale != Some(*scale) {
            stream.upload(&self.thresholds, &thresholds(scale))?;
            self.scale = Some(*scale);
        }
        // However far the view has been dragged, the kernel's sums stay within 64 bits.
        let fixed = |elements: f64| (elements.clamp(-1e11, 1e11) * ONE).round() as i64;
        let ([low, high], walk) = (scale.range, grid.walk(&part.strides));
        let rows = to.picture.len() / to.pitch as usize;
        let paint = Paint {
            from: shown.snapshot.bytes_of(part)?.ptr_for(stream)?,
            pixels: to.picture.slice(to.left as usize..)?.ptr_for(stream)?,
            colours: Slice::from(&self.colours).ptr_for(stream)?,
            thresholds: Slice::from(&self.thresholds).ptr_for(stream)?,
            low: low as f32,
            gain: (scale.levels() / (high - low)) as f32,
            is_identity: scale.is_identity().into(),
            alpha_gain: (255.0 / scale.full_alpha) as f32,
            corner: view.corner.map(fixed),
            step: view.steps.map(fixed),
            grid: grid.size().map(|side| side as i32),
            pitch: grid.pitch().map(|pitch| pitch as i32),
            sizes: grid.sizes().map(|size| size as i32),
            strides: walk.strides,
            tile_sizes: walk.tile_sizes,
            tile_strides: walk.tile_strides,
            first: walk.first,
            tiles: grid.tiles() as i32,
            columns: grid.columns() as i32,
            number: part.number as i32,
            picture: [to.width as i32, rows as i32],
            picture_pitch: to.pitch as i32,
        };
        // SAFETY: the kernel reads only within the array's sizes. It writes only the strip, which ends within a row.
        unsafe { self.kernels.launch([rows * to.width as usize, 1], paint) }
    }

    /// Calls `paint` to queue a picture of this size, and downloads the result.
    pub fn download(
        &mut self,
        size: [u32; 2],
        paint: impl FnOnce(&mut Self, Slice<[u8; 4]>) -> Result<()>,
    ) -> Result<Picture> {
        let [width, height] = size;
        if u64::from(width) * u64::from(height) > MOST_PIXELS {
            return Err(Error::invalid(
                format!("a picture of {width} × {height} has over 2³⁰ pixels"),
                "show a part of it",
            ));
        }
        let pixels = Buffer::new(self.stream.device(), width as usize * height as usize)?;
        paint(self, (&pixels).into())?;
        Picture::new(size, self.stream.download(&pixels)?)
    }

    /// Paints all the panes, scaled to fit `size`, and downloads the picture.
    pub fn fitted_picture(&mut self, shown: &Shown, size: [u32; 2]) -> Result<Picture> {
        self.download(size, |painter, pixels| painter.paint(shown, shown.fitting(size), pixels, size))
    }

    /// Paints all the panes with one pixel for each element and no gaps, and downloads the picture.
    pub fn exact_picture(&mut self, shown: &Shown) -> Result<Picture> {
        let size = shown.exact_size();
        self.download(size, |painter, picture| {
            let mut left = 0;
            for pane in &shown.panes {
                let grid = pane.grid.without_gaps();
                let [width, _] = grid.size();
                painter.paint_pane(shown, pane, &grid, View::EXACT, Strip { picture, pitch: size[0], left, width })?;
                left += width;
            }
            Ok(())
        })
    }
}
