//! How a scene is drawn.

use std::ffi::CStr;

use super::Grid;

/// A shader, and the entry points to dispatch one after another. `shaders/view.wgsl` has what
/// they are given.
pub struct Drawing {
    pub spirv: &'static [u8],
    pub passes: &'static [Pass],
    /// Passes that run only when the view has changed, for a shader that includes `shaders/backdrop.wgsl`. The last pass copies the
    /// backdrop to the picture, and also runs whenever the picture has been painted over.
    pub backdrop: &'static [Pass],
    /// For each 3-D texture that the passes use, how many of the grid's cells go to a texel's side.
    pub volumes: &'static [u32],
    /// Whether `counts` must start each frame at zero.
    pub clears_counts: bool,
    /// The sizes of `map` and `counts`, if they follow the grid. Otherwise they follow the quality.
    pub scratch: Option<fn(Grid) -> ScratchSize>,
}

#[derive(Clone, Copy)]
pub struct ScratchSize {
    pub map_side: u32,
    /// The length of `counts`, in words of 4 bytes.
    pub counts: usize,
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
            scratch: None,
        }
    }

    pub(super) fn scratch_size(&self, grid: Grid, usual_side: u32) -> ScratchSize {
        let usual = ScratchSize { map_side: usual_side, counts: (usual_side * usual_side) as usize };
        self.scratch.map_or(usual, |scratch| scratch(grid))
    }

    /// The memory that the volumes and the scratch take, counting only what depends on the grid.
    pub fn bytes(&self, grid: Grid) -> usize {
        let volumes: usize = self.volumes.iter().map(|&cells| 8 * (grid.size / cells as usize).pow(3)).sum();
        let ScratchSize { map_side, counts } = self.scratch_size(grid, 0);
        volumes + 8 * (map_side * map_side) as usize + 4 * counts
    }
}

/// How many threads a pass has. They come in workgroups of 8 × 8, unless the variant says otherwise.
#[derive(Clone, Copy)]
pub enum Coverage {
    /// A square of threads, whose side is this many times the scratch map's.
    Map(f32),
    /// A square of threads with this side.
    Square(u32),
    /// One for each cell of the grid.
    Cells,
    /// One for each texel of a volume that has this many cells to a texel's side.
    Volume(u32),
    /// One for every so many of the grid's points, in groups of 256.
    Points(usize),
    /// One for each pixel of the picture.
    Pixels,
    /// One for each tile of 8 × 8 pixels.
    Tiles,
    /// One for each pixel of the tiles that the backdrop leaves to be drawn.
    ListedTiles,
}
