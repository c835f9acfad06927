//! How a scene is drawn.

use std::ffi::CStr;

use super::Grid;

/// A shader, and the entry points to dispatch one after another. `shaders/view.wgsl` has what
/// they are given.
pub struct Drawing {
    pub spirv: &'static [u8],
    pub passes: &'static [Pass],
    /// Passes that run only when the view has changed, for a shader that includes `shaders/backdrop.wgsl`. The last
    /// copies the backdrop to the picture, and also runs whenever that has been painted over.
    pub backdrop: &'static [Pass],
    /// For each 3-D texture that the passes use, how many of the grid's cells go to a texel's side.
    pub volumes: &'static [u32],
    /// Whether `counts` must start each frame at zero.
    pub clears_counts: bool,
}

pub type Pass = (&'static CStr, Coverage);

impl Drawing {
    /// For a shader that includes `shaders/panel.wgsl`.
    pub const fn panel(spirv: &'static [u8]) -> Self {
        Self {
            spirv,
            passes: &[(c"glow", Coverage::Square(40)), (c"draw", Coverage::Pixels)],
            backdrop: &[],
            volumes: &[],
            clears_counts: false,
        }
    }

    /// The memory that its volumes take.
    pub fn bytes(&self, grid: Grid) -> usize {
        self.volumes.iter().map(|&cells| 8 * (grid.size / cells as usize).pow(3)).sum()
    }
}

/// How many threads a pass has. They come in groups of 8 × 8.
#[derive(Clone, Copy)]
pub enum Coverage {
    /// This many times the scratch map's side, each way.
    Map(f32),
    /// This many each way.
    Square(u32),
    /// One for each cell of the grid.
    Cells,
    /// One for each texel of a volume that has this many cells to a texel's side.
    Volume(u32),
    /// One for each pixel of the picture.
    Pixels,
    /// One for each tile of 8 × 8 pixels.
    Tiles,
    /// One for each pixel of the tiles that the backdrop leaves to be drawn.
    ListedTiles,
}
