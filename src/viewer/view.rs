//! Which part of the grid a window shows.

/// A thin grid is stretched until it is this many pixels across.
const THINNEST: f64 = 16.0;
/// One thread goes through a pixel's elements. So a window that is too small for this shows only a part.
const MOST_IN_A_PIXEL: f64 = (1 << 20) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct View {
    /// The place in the grid of the picture's top left corner.
    pub corner: [f64; 2],
    /// How many elements a pixel is wide, and how many high.
    pub steps: [f64; 2],
}

impl View {
    pub const EXACT: Self = Self { corner: [0.0; 2], steps: [1.0; 2] };

    /// All of `grid`, in the middle of `picture`.
    pub fn fitting(grid: [u32; 2], picture: [u32; 2]) -> Self {
        let [sides, picture] = [grid, picture].map(|size| size.map(f64::from));
        let mut step = (sides[0] / picture[0]).max(sides[1] / picture[1]);
        while step.min(sides[0]) * step.min(sides[1]) > MOST_IN_A_PIXEL {
            step /= 2.0;
        }
        let steps = steps_for(grid, step, picture);
        Self { corner: [0, 1].map(|axis| (sides[axis] - picture[axis] * steps[axis]) / 2.0), steps }
    }

    /// The step along the axis that is not stretched.
    pub fn step(&self) -> f64 {
        self.steps[0].max(self.steps[1])
    }

    pub fn place_of(&self, pixel: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.corner[axis] + pixel[axis] * self.steps[axis])
    }

    /// With another step, and the same place under `pixel`.
    pub fn zoomed(&self, grid: [u32; 2], pixel: [f64; 2], step: f64) -> Self {
        let (place, steps) = (self.place_of(pixel), steps_for(grid, step, [f64::INFINITY; 2]));
        Self { corner: [0, 1].map(|axis| place[axis] - pixel[axis] * steps[axis]), steps }
    }

    pub fn dragged(&self, from: [f64; 2], to: [f64; 2]) -> Self {
        Self { corner: [0, 1].map(|axis| self.corner[axis] - (to[axis] - from[axis]) * self.steps[axis]), ..*self }
    }

    /// The same part, in a picture of another size.
    pub fn resized(&self, from: [u32; 2], to: [u32; 2]) -> Self {
        let [across, down] = [0, 1].map(|axis| f64::from(from[axis]) / f64::from(to[axis]));
        Self { steps: self.steps.map(|step| step * across.max(down)), ..*self }
    }
}

/// `step` each way, except across a thin grid.
fn steps_for(grid: [u32; 2], step: f64, room: [f64; 2]) -> [f64; 2] {
    [0, 1].map(|axis| step.min(f64::from(grid[axis]) / THINNEST.min(room[axis])))
}
