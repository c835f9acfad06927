//! The tiles of the built-in matmul, and which of them suits a product.

use super::Problem;

/// The part of C that one block of threads computes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tile {
    pub rows: usize,
    pub columns: usize,
    /// Each thread has this many columns of sums, and [`THREAD_ROWS`] rows.
    pub thread_columns: usize,
    /// The terms of each sum that are staged in shared memory at a time.
    pub depth: usize,
    /// The tile's relative speed on an H100 when it divides C exactly: with neither operand transposed, with only A, and with B.
    speeds: [f64; 3],
}

pub(super) const THREAD_ROWS: usize = 8;

/// With fewer blocks than this, part of a large GPU is idle.
const BLOCKS_TO_FILL_A_GPU: usize = 128;

impl Tile {
    pub const ALL: [Tile; 5] = [
        Tile { rows: 128, columns: 128, thread_columns: 8, depth: 16, speeds: [1.0, 1.0, 1.0] },
        Tile { rows: 128, columns: 64, thread_columns: 8, depth: 8, speeds: [0.92, 1.04, 0.72] },
        Tile { rows: 64, columns: 96, thread_columns: 4, depth: 8, speeds: [0.85, 0.88, 0.75] },
        Tile { rows: 80, columns: 128, thread_columns: 4, depth: 16, speeds: [0.85, 0.85, 0.85] },
        Tile { rows: 64, columns: 64, thread_columns: 4, depth: 16, speeds: [0.9, 0.9, 0.9] },
    ];

    /// Returns the tile that should be fastest. A tile that overhangs the edge of C costs as much as a full one.
    pub fn best_for(problem: &Problem) -> Self {
        let layout = if problem.b.transposed { 2 } else { usize::from(problem.a.transposed) };
        let time = |tile: &Tile| {
            let blocks = (tile.count_in(problem) as f64 * problem.batch as f64).max(BLOCKS_TO_FILL_A_GPU as f64);
            blocks * (tile.rows * tile.columns) as f64 / tile.speeds[layout]
        };
        Self::ALL.into_iter().min_by(|a, b| time(a).total_cmp(&time(b))).expect("there are tiles")
    }

    /// Returns how many of these tiles cover one C of the batch.
    pub fn count_in(self, problem: &Problem) -> usize {
        problem.m.div_ceil(self.rows) * problem.n.div_ceil(self.columns)
    }

    pub fn threads(self) -> usize {
        self.rows / THREAD_ROWS * (self.columns / self.thread_columns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hip::blas::{DataType, MatmulDesc};

    /// `tests/library/matmul.rs` multiplies these same shapes, to run every tile.
    #[test]
    fn each_tile_is_chosen_for_some_shape() {
        let chosen =
            [[128, 127, 128], [128, 63, 128], [64, 95, 128], [80, 127, 128], [63, 64, 1]].map(|[m, n, batch]| {
                Tile::best_for(
                    &Problem::new(&MatmulDesc::new(m, n, 20).batch(batch), DataType::F32, DataType::F32).unwrap(),
                )
            });
        assert_eq!(chosen, Tile::ALL);
    }
}
