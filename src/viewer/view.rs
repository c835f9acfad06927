//! Which part of the grid a window shows.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct View {
    /// The place in the grid of the picture's top left corner.
    pub corner: [f64; 2],
    /// How many elements a pixel is wide.
    pub step: f64,
}

impl View {
    pub const EXACT: Self = Self { corner: [0.0; 2], step: 1.0 };

    /// All of `grid`, in the middle of `picture`.
    pub fn fitting(grid: [u32; 2], picture: [u32; 2]) -> Self {
        let [grid, picture] = [grid, picture].map(|size| size.map(f64::from));
        let step = (grid[0] / picture[0]).max(grid[1] / picture[1]);
        Self { corner: [0, 1].map(|axis| (grid[axis] - picture[axis] * step) / 2.0), step }
    }

    pub fn place_of(&self, pixel: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.corner[axis] + pixel[axis] * self.step)
    }

    /// With another step, and the same place under `pixel`.
    pub fn zoomed(&self, pixel: [f64; 2], step: f64) -> Self {
        let place = self.place_of(pixel);
        Self { corner: [0, 1].map(|axis| place[axis] - pixel[axis] * step), step }
    }

    pub fn dragged(&self, from: [f64; 2], to: [f64; 2]) -> Self {
        Self { corner: [0, 1].map(|axis| self.corner[axis] - (to[axis] - from[axis]) * self.step), ..*self }
    }
}
