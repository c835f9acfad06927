//! Fills a slot for the ink view, with the tracers and their shadow.
//!
//! The shadow is a running sum of the ink along the sun's rays. The sum is a matmul with a triangular matrix of ones, whose result
//! goes straight into the slot.

use vkhip::Result;
use vkhip::hip::blas::{DataType, Element};
use vkhip::hip::{Buffer, Slice, Stream};

use super::ink_kernels as hip;
use super::tracers::{self, Owner, Tracers};
use crate::draw::Grid;
use crate::kernels::Kernels;
use crate::scenes::{Product, Setup, format_of};

/// A slot has the shadow grid, and then the tracers.
pub fn grid(size: usize) -> Grid {
    Grid::cube((5 * size / 6).next_multiple_of(8).clamp(24, 160), 1, DataType::F32)
        .with_points(tracers::total_for(size))
}

/// The memory that the shadow takes, when a matmul's input element has `input` bytes.
pub fn bytes(size: usize, input: usize) -> usize {
    (4 + input) * grid(size).size.pow(3)
}

pub struct Shadow<T> {
    stream: Stream,
    kernels: Kernels,
    grid: Grid,
    counts: Buffer<i32>,
    /// The ink's density, as a matrix with a row for each layer, from the ceiling down.
    density: Buffer<T>,
    triangle: Buffer<T>,
    running_sum: Product<T>,
}

impl<T: Element> Shadow<T> {
    pub fn new(setup: &Setup, kernels: &Kernels) -> Result<Self> {
        let grid = grid(setup.size);
        let side = grid.size;
        let triangle = (0..side * side).map(|index| T::from_f32(if index % side <= index / side { 1.0 } else { 0.0 }));
        Ok(Self {
            stream: setup.stream.clone(),
            kernels: kernels.clone(),
            grid,
            running_sum: setup.matmuls.plan(setup.matmuls.desc(side, side * side, side))?,
            counts: setup.zeros(side.pow(3))?,
            density: setup.zeros(side.pow(3))?,
            triangle: Buffer::from_slice(setup.stream, &Vec::from_iter(triangle))?,
        })
    }

    pub fn write(&self, tracers: &Tracers, slot: Slice<f32>) -> Result<()> {
        let (side, mut start) = (self.grid.size, self.grid.plane_stride);
        for pool in [Owner::Flow, Owner::Pointer].map(|owner| tracers.pool(owner)) {
            let count = pool.tracers.len();
            let show = hip::Show {
                tracers: pool.tracers.ptr().cast(),
                shown: slot.slice(start..start + 2 * count)?.ptr().cast(),
                counts: self.counts.ptr(),
                per_turn: pool.per_turn(),
                oldest: pool.oldest as i32,
                count: count as i32,
                side: side as i32,
            };
            // SAFETY: the slot has two words for each tracer, and the kernel clamps each place to the counts.
            unsafe { self.kernels.launch([count, 1], show) }?;
            start += 2 * count;
        }
        // If every tracer were opaque and they were spread evenly, each column would add up to 1.
        let factor = (side * side) as f32 / (255.0 * self.grid.points as f32);
        let take = hip::TakeCounts {
            counts: self.counts.ptr(),
            density: self.density.ptr().cast(),
            factor,
            format: format_of::<T>(),
        };
        // SAFETY: there is a density for each count.
        unsafe { self.kernels.launch([self.counts.len(), 1], take) }?;
        self.running_sum.run(&self.stream, 1.0, &self.triangle, &self.density, 0.0, slot.slice(..side.pow(3))?)
    }
}
