//! Which part of the grid a pane shows.

use super::Aspect;

/// A thin grid is stretched until it is this many pixels across.
const THINNEST: f64 = 16.0;
/// The most elements that one pixel may cover, since a single thread loops over them. A window that is too small for this limit
/// shows only a part of the grid.
const MOST_IN_A_PIXEL: f64 = (1 << 20) as f64;
/// Zooming ends when an element's shorter side has this many pixels.
const LARGEST_ELEMENT: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct View {
    /// The position of the picture's top left corner in the grid.
    pub corner: [f64; 2],
    /// A pixel's width and height, in elements.
    pub steps: [f64; 2],
    /// `steps` before a thin grid is stretched.
    true_steps: [f64; 2],
}

impl View {
    pub const EXACT: Self = Self { corner: [0.0; 2], steps: [1.0; 2], true_steps: [1.0; 2] };

    /// The view that shows all of `grid`, centred in `picture`.
    pub fn fitting(grid: [u32; 2], picture: [u32; 2], aspect: Aspect) -> Self {
        let [sides, picture] = [grid, picture].map(|size| size.map(f64::from));
        let filling = [sides[0] / picture[0], sides[1] / picture[1]];
        let mut true_steps = aspect.ratio().map_or(filling, |ratio| {
            let across = filling[0].max(filling[1] * ratio);
            [across, across / ratio]
        });
        while true_steps[0].clamp(1.0, sides[0]) * true_steps[1].clamp(1.0, sides[1]) > MOST_IN_A_PIXEL {
            true_steps = true_steps.map(|step| step / 2.0);
        }
        let steps = stretched(grid, true_steps, picture);
        Self { corner: [0, 1].map(|axis| (sides[axis] - picture[axis] * steps[axis]) / 2.0), steps, true_steps }
    }

    pub fn is_closer_than(&self, other: &Self) -> bool {
        self.true_steps[0] < other.true_steps[0] * (1.0 - 1e-9)
    }

    /// Where the middle of a pixel lies in the grid.
    pub fn place_of(&self, pixel: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.corner[axis] + (pixel[axis].floor() + 0.5) * self.steps[axis])
    }

    /// Zooms in by `factor`, keeping the same point of the grid under `pixel`.
    pub fn zoomed(&self, grid: [u32; 2], pixel: [f64; 2], factor: f64) -> Self {
        let factor = factor.min(self.true_steps[0].max(self.true_steps[1]) * LARGEST_ELEMENT);
        let true_steps = self.true_steps.map(|step| step / factor);
        let steps = stretched(grid, true_steps, [f64::INFINITY; 2]);
        Self {
            corner: [0, 1].map(|axis| self.corner[axis] + pixel[axis] * (self.steps[axis] - steps[axis])),
            steps,
            true_steps,
        }
    }

    pub fn dragged(&self, from: [f64; 2], to: [f64; 2]) -> Self {
        Self { corner: [0, 1].map(|axis| self.corner[axis] - (to[axis] - from[axis]) * self.steps[axis]), ..*self }
    }

    /// Rescales the view to show the same part of the grid in a picture of another size.
    pub fn resized(&self, from: [u32; 2], to: [u32; 2]) -> Self {
        let [across, down] = [0, 1].map(|axis| f64::from(from[axis]) / f64::from(to[axis]));
        Self { steps: self.steps.map(|step| step * across.max(down)), ..*self }
    }

    /// Applies this view's zoom and pan to another grid, given the view that fits each grid.
    pub fn moved_to(&self, own_fit: &Self, other_fit: &Self) -> Self {
        let scale = [0, 1].map(|axis| other_fit.steps[axis] / own_fit.steps[axis]);
        let corner =
            [0, 1].map(|axis| other_fit.corner[axis] + (self.corner[axis] - own_fit.corner[axis]) * scale[axis]);
        Self { corner, steps: [0, 1].map(|axis| self.steps[axis] * scale[axis]), ..*self }
    }
}

fn stretched(grid: [u32; 2], steps: [f64; 2], room: [f64; 2]) -> [f64; 2] {
    [0, 1].map(|axis| steps[axis].min(f64::from(grid[axis]) / THINNEST.min(room[axis])))
}

/// The size of a picture that shows `grid` well within `room`.
pub(super) fn size_within(grid: [u32; 2], room: [u32; 2], aspect: Aspect) -> [u32; 2] {
    let Some(ratio) = aspect.ratio() else { return [room[0], room[1].min(room[0] * 9 / 16)] };
    let sides = [f64::from(grid[0]), f64::from(grid[1]) * ratio];
    let zoom = (f64::from(room[0]) / sides[0]).min(f64::from(room[1]) / sides[1]);
    // With a whole-number zoom, every element covers the same number of pixels.
    let zoom = if zoom >= 1.0 { zoom.floor() } else { zoom };
    sides.map(|side| (side * zoom).round().max(THINNEST) as u32)
}
