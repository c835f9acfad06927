//! An array as tiles in a grid: which axis is which, and which element lies where.

use super::{Layout, Origin, Style};
use crate::{Error, Result};

pub(super) const MOST_AXES: usize = 6;

/// For each leading axis (one in front of the image's own): the index to show, or `None` to show every index as a tile.
pub(super) type Picks = [Option<usize>; MOST_AXES - 2];

/// The gap between tiles is this many times narrower than a tile, and at least one element wide.
const TILE_TO_GAP: usize = 32;

/// What one element of the picture holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Content {
    Value,
    Complex,
    Colour,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Grid {
    /// The array's shape. For a complex array, an extra last axis holds the two parts.
    shape: Vec<usize>,
    pub content: Content,
    pub layout: Layout,
    /// Which axes of the array are a tile's rows, columns and channels, if any. The axes in front of these are the leading axes.
    axes: [Option<usize>; 3],
    picks: Picks,
    is_flipped: bool,
    has_gaps: bool,
}

/// How the paint kernel indexes a copy of the array. Strides count numbers, not bytes.
pub(super) struct Walk {
    pub first: i32,
    /// The strides of a tile's rows, columns and channels.
    pub strides: [i32; 3],
    /// The sizes of the tiled axes, fastest first. `tile_strides` has the same order.
    pub tile_sizes: [i32; 4],
    pub tile_strides: [i32; 4],
}

pub(super) fn wrong_axes(shape: &[usize]) -> Error {
    let cause = format!("cannot show an array of {shape:?}: it does not have 1 to {MOST_AXES} axes");
    Error::invalid(cause, "reshape it, or take a slice of it")
}

impl Grid {
    /// `shape` must have no empty axis.
    pub fn new(shape: &[usize], is_complex: bool, style: &Style) -> Result<Self> {
        let own = &shape[..shape.len() - usize::from(is_complex)];
        if !(1..=MOST_AXES).contains(&own.len()) {
            return Err(wrong_axes(own));
        }
        let from_end = |back: usize| own.len().checked_sub(back);
        let are_channels = |back| !is_complex && own.len() > 2 && matches!(own[own.len() - back], 1 | 3 | 4);
        let layout = style.layout.unwrap_or(match () {
            () if are_channels(1) => Layout::Hwc,
            () if are_channels(3) => Layout::Chw,
            () => Layout::Hw,
        });
        let axes = match layout {
            Layout::Hw => [from_end(2), from_end(1), is_complex.then_some(own.len())],
            Layout::Hwc if are_channels(1) => [3, 2, 1].map(from_end),
            Layout::Chw if are_channels(3) => [2, 1, 3].map(from_end),
            _ => {
                let help = "an image has 1, 3 or 4 channels of real numbers; with the layout hw, any others are tiles";
                return Err(Error::invalid(format!("cannot show an array of {own:?} as {layout}"), help));
            }
        };
        let content = match axes[2].map_or(1, |axis| shape[axis]) {
            1 => Content::Value,
            2 => Content::Complex,
            _ => Content::Colour,
        };
        let is_flipped = style.origin == Origin::Lower;
        Ok(Self { shape: shape.into(), content, layout, axes, picks: Picks::default(), is_flipped, has_gaps: true })
    }

    /// Selects the index to show on each leading axis. An index past the end is clamped to the last.
    pub fn picking(mut self, picks: Picks) -> Self {
        for (axis, pick) in picks.into_iter().enumerate().take(self.leading().len()) {
            self.picks[axis] = pick.map(|index| index.min(self.shape[axis] - 1));
        }
        self
    }

    pub fn without_gaps(&self) -> Self {
        Self { has_gaps: false, ..self.clone() }
    }

    /// The shape as the user knows it, without the axis of a complex number's parts.
    pub fn shape(&self) -> &[usize] {
        &self.shape[..self.shape.len() - usize::from(self.content == Content::Complex)]
    }

    pub fn leading(&self) -> &[usize] {
        &self.shape[..self.axes.into_iter().flatten().min().unwrap_or(0)]
    }

    /// The leading axes that are shown as tiles, fastest first.
    fn tiled_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.leading().len()).rev().filter(|&axis| self.picks[axis].is_none())
    }

    /// A tile's numbers of rows, columns and channels.
    pub fn sizes(&self) -> [usize; 3] {
        self.axes.map(|axis| axis.map_or(1, |axis| self.shape[axis]))
    }

    pub fn tiles(&self) -> usize {
        self.tiled_axes().map(|axis| self.shape[axis]).product()
    }

    /// The number of tiles in a row, chosen to give about as many rows as columns.
    pub fn columns(&self) -> usize {
        (self.tiles() - 1).isqrt() + 1
    }

    /// The distance from one tile to the next, across and down, in elements.
    pub fn pitch(&self) -> [usize; 2] {
        let [height, width, _] = self.sizes();
        [width, height].map(|side| side + if self.has_gaps { side.div_ceil(TILE_TO_GAP) } else { 0 })
    }

    /// The width and height of the whole grid, in elements.
    pub fn size(&self) -> [u32; 2] {
        let ([height, width, _], [across, down]) = (self.sizes(), self.pitch());
        let rows = self.tiles().div_ceil(self.columns());
        [(self.columns() - 1) * across + width, (rows - 1) * down + height].map(|side| side as u32)
    }

    pub fn walk(&self, strides: &[usize]) -> Walk {
        let picked: usize = self.picks.iter().zip(strides).map(|(pick, stride)| pick.unwrap_or(0) * stride).sum();
        let of_a_tile = self.axes.map(|axis| axis.map_or(0, |axis| strides[axis] as i32));
        let mut walk = Walk { first: picked as i32, strides: of_a_tile, tile_sizes: [1; 4], tile_strides: [0; 4] };
        for (place, axis) in self.tiled_axes().enumerate() {
            walk.tile_sizes[place] = self.shape[axis] as i32;
            walk.tile_strides[place] = strides[axis] as i32;
        }
        if self.is_flipped {
            walk.first += (self.sizes()[0] as i32 - 1) * walk.strides[0];
            walk.strides[0] *= -1;
        }
        walk
    }

    /// The array index of the element at `place` in the grid, if there is one. The entry for the channel axis is `None`.
    pub fn index_at(&self, place: [f64; 2]) -> Option<Vec<Option<usize>>> {
        let ([height, width, _], [across, down]) = (self.sizes(), self.pitch());
        let is_inside = place.iter().zip(self.size()).all(|(at, side)| (0.0..f64::from(side)).contains(at));
        let [x, y] = is_inside.then_some(place.map(|at| at as usize))?;
        let mut tile = y / down * self.columns() + x / across;
        let row = y % down;
        let column = x % across;
        if tile >= self.tiles() || row >= height || column >= width {
            return None;
        }
        let mut index = self.picked();
        for axis in self.tiled_axes() {
            index[axis] = Some(tile % self.shape[axis]);
            tile /= self.shape[axis];
        }
        let row = if self.is_flipped { height - 1 - row } else { row };
        for (axis, at) in self.axes.into_iter().zip([row, column]) {
            axis.into_iter().for_each(|axis| index[axis] = Some(at));
        }
        Some(index)
    }

    /// The index of the slice that is shown, with `None` for an axis that is shown whole.
    pub fn picked(&self) -> Vec<Option<usize>> {
        (0..self.shape().len()).map(|axis| self.picks.get(axis).copied().flatten()).collect()
    }

    /// Extracts the column and the row from an element's index.
    pub fn column_and_row(&self, index: &[Option<usize>]) -> [usize; 2] {
        [self.axes[1], self.axes[0]].map(|axis| axis.and_then(|axis| index[axis]).unwrap_or(0))
    }
}

/// Formats an index as Python writes it, such as `[2, :, 10, 31]`.
pub(super) fn spell(index: &[Option<usize>]) -> String {
    let parts = index.iter().map(|at| at.map_or(":".into(), |at| at.to_string()));
    format!("[{}]", Vec::from_iter(parts).join(", "))
}
