//! The two ways to draw the vortex scene: its ink, and the surfaces of its vortices.

use super::transform::Resolution;
use super::{shadow, tracers};
use crate::draw::{Coverage, Drawing, Grid, ScratchSize};
use crate::scenes::{Precision, SecondView};

/// The resolution of the vorticity in a slot. Modes can be sampled anywhere, so a coarse flow is drawn from a finer grid than its
/// own.
pub fn drawn(size: usize) -> Resolution {
    let resolution = Resolution::new(size);
    resolution.sampled_at((2 * resolution.modes).clamp(32, 192).max(resolution.padded))
}

pub fn grid_of_ink(size: usize, _: Precision) -> Grid {
    shadow::grid(size)
}

pub const INK: Drawing = Drawing {
    spirv: include_bytes!(concat!(env!("OUT_DIR"), "/ink.spv")),
    passes: &[
        (c"filter_light", Coverage::Volume(1)),
        (c"shade_floor", Coverage::Map(0.25)),
        (c"count_hiding", Coverage::Points(2)),
        (c"sum_hiding", Coverage::Cells),
        (c"splat", Coverage::Points(1)),
        (c"resolve", Coverage::Map(0.5)),
        (c"blur", Coverage::Map(0.25)),
        (c"blur_again", Coverage::Map(0.25)),
        (c"draw", Coverage::Pixels),
    ],
    backdrop: &[],
    volumes: &[1, 1],
    clears_counts: true,
    scratch: Some(scratch_of_ink),
};

/// The ink's image grows with the number of tracers, but more slowly, so that more tracers give both more detail and less grain.
fn scratch_of_ink(grid: Grid) -> ScratchSize {
    let relative = grid.points as f64 / tracers::total_for(96) as f64;
    let side = ((640.0 * relative.powf(0.42)) as u32).next_multiple_of(16);
    ScratchSize { map_side: 2 * side, counts: 5 * (side * side) as usize + grid.size.pow(3) }
}

pub const VORTICES: SecondView = SecondView {
    grid: |size, precision| Grid::cube(drawn(size).cells, 3, precision.data_type()),
    drawing: Drawing {
        spirv: include_bytes!(concat!(env!("OUT_DIR"), "/vortex.spv")),
        passes: &[
            (c"gather", Coverage::Volume(2)),
            (c"summarise", Coverage::Volume(8)),
            (c"choose_level", Coverage::Square(1)),
            (c"illuminate", Coverage::Volume(2)),
            (c"cast_shadows", Coverage::Map(0.375)),
            (c"draw", Coverage::Pixels),
        ],
        backdrop: &[],
        volumes: &[1, 2, 8, 2],
        clears_counts: false,
        scratch: None,
    },
};
