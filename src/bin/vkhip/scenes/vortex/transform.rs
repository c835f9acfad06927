//! Transforms between modes and physical space, by matmuls: one along each axis, for several fields at once.
//!
//! Each product treats a cube as one tall matrix, and moves the axis that it transforms to the other end. So three products bring
//! the axes back to their order, and nothing is ever transposed in memory:
//!
//! ```text
//! modes [z, y, x]  ⇄  [y, x, Z]  ⇄  [x, Z, Y]  ⇄  [Z, Y, X] physical space
//! ```

use std::f64::consts::PI;

use vkhip::Result;
use vkhip::hip::blas::{Element, Layout};
use vkhip::hip::{Buffer, Slice, Stream};

use crate::scenes::{Matmuls, Product};

#[derive(Clone, Copy)]
pub enum Basis {
    Sine,
    Cosine,
}
use Basis::{Cosine, Sine};

/// A field's basis along x, y and z.
pub type Bases = [Basis; 3];

/// The bases of u, v and w. They give free-slip walls: nothing flows through a wall, and nothing slows the flow along one.
pub const VELOCITY: [Bases; 3] = [[Sine, Cosine, Cosine], [Cosine, Sine, Cosine], [Cosine, Cosine, Sine]];
pub const VORTICITY: [Bases; 3] = [[Cosine, Sine, Sine], [Sine, Cosine, Sine], [Sine, Sine, Cosine]];

impl Basis {
    pub fn at(self, mode: usize, place: f64) -> f64 {
        let (sine, cosine) = (mode as f64 * place).sin_cos();
        let value = if matches!(self, Sine) { sine } else { cosine };
        // A zero that rounding left slightly off would lead to subnormal numbers, which are slow on a CPU.
        if value.abs() < 1e-9 { 0.0 } else { value }
    }
}

/// The inverse of a mode's mean square.
pub fn weight(mode: usize) -> f64 {
    if mode == 0 { 1.0 } else { 2.0 }
}

/// The side lengths of the cubes of cells and of modes.
#[derive(Clone, Copy)]
pub struct Resolution {
    pub cells: usize,
    /// Matrix units want multiples of 8, so cells are stored in a cube this wide. The rest of it is zero.
    pub padded: usize,
    pub modes: usize,
}

impl Resolution {
    /// Chooses at most two modes for every three cells (the 2/3 rule), so that a product of two fields does not alias.
    pub fn new(cells: usize) -> Self {
        Self { cells, padded: cells.next_multiple_of(8), modes: 2 * cells / 3 / 8 * 8 }
    }

    /// Returns a resolution with the same modes, sampled on a grid of `cells` a side.
    pub fn sampled_at(self, cells: usize) -> Self {
        Self { modes: self.modes, ..Self::new(cells) }
    }

    pub fn centre_of(self, cell: usize) -> f64 {
        (cell as f64 + 0.5) * PI / self.cells as f64
    }

    /// The lengths of one field's two intermediate results: the one nearer the modes, then the one nearer physical space.
    pub fn between(self) -> [usize; 2] {
        [self.modes * self.modes * self.padded, self.modes * self.padded * self.padded]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    ToPhysical,
    ToModes,
}

pub struct Transform<T> {
    direction: Direction,
    /// The three products, in running order. Each comes with a basis matrix of `modes` by `padded` for every field.
    products: Vec<(Product<T, T>, Buffer<T>)>,
    cells: usize,
}

impl<T: Element> Transform<T> {
    pub fn new(matmuls: &Matmuls, direction: Direction, resolution: Resolution, fields: &[Bases]) -> Result<Self> {
        let Resolution { cells, padded, modes } = resolution;
        let mut products = Vec::new();
        for (axis, others) in [(2, modes * modes), (1, modes * padded), (0, padded * padded)] {
            let desc = match direction {
                Direction::ToPhysical => matmuls.desc(others, padded, modes).a(Layout::TRANSPOSED),
                Direction::ToModes => matmuls.desc(modes, others, padded).b(Layout::TRANSPOSED),
            };
            let bases: Vec<T> = fields.iter().flat_map(|waves| basis(waves[axis], direction, resolution)).collect();
            products.push((matmuls.plan(desc.batch(fields.len()))?, Buffer::from_slice(&matmuls.stream, &bases)?));
        }
        if direction == Direction::ToModes {
            products.reverse();
        }
        Ok(Self { direction, products, cells })
    }

    /// Queues the transform. `scratch` must hold every field's [intermediate results](Resolution::between).
    pub fn run(&self, stream: &Stream, from: Slice<T>, scratch: &[Buffer<T>; 2], to: Slice<T>) -> Result<()> {
        let [near_modes, near_physical] = scratch.each_ref().map(Slice::from);
        let way = match self.direction {
            Direction::ToPhysical => [from, near_modes, near_physical, to],
            Direction::ToModes => [from, near_physical, near_modes, to],
        };
        for (step, (product, bases)) in self.products.iter().enumerate() {
            let from = way[step];
            let to = way[step + 1];
            match self.direction {
                Direction::ToPhysical => product.run(stream, 1.0, from, bases, 0.0, to),
                Direction::ToModes => product.run(stream, 1.0 / self.cells as f32, bases, from, 0.0, to),
            }?;
        }
        Ok(())
    }
}

/// Each mode's value at each cell.
fn basis<T: Element>(wave: Basis, direction: Direction, resolution: Resolution) -> Vec<T> {
    let mut matrix = vec![T::zeroed(); resolution.modes * resolution.padded];
    for (mode, row) in matrix.chunks_mut(resolution.padded).enumerate() {
        let weight = if direction == Direction::ToModes { weight(mode) } else { 1.0 };
        for (cell, value) in row[..resolution.cells].iter_mut().enumerate() {
            *value = T::from_f32((weight * wave.at(mode, resolution.centre_of(cell))) as f32);
        }
    }
    matrix
}
