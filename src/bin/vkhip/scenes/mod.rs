//! What a scene is, and the list of them. A scene is one file here, one folder in `shaders/`, and one entry in `ALL`.

mod ripple;

use std::fmt::{self, Write};

use glam::Vec2;
use vkhip::Result;
use vkhip::hip::blas::{Engine, MatmulDesc};
use vkhip::hip::{Slice, Stream};

use crate::draw::Drawing;
use crate::settings::{Parameter, Settings};

pub const ALL: &[&Scene] = &[&ripple::SCENE];

pub struct Scene {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub drawing: Drawing,
    /// The most device memory that it takes for each cell, apart from the ring, given the size of a matmul's input.
    pub bytes_per_cell: fn(usize) -> usize,
    pub start: fn(&Setup) -> Result<Box<dyn Simulation>>,
}

/// All that a simulation starts from.
pub struct Setup<'a> {
    pub stream: &'a Stream,
    pub size: usize,
    /// Elements from one plane of a slot to the next.
    pub plane_stride: usize,
    pub precision: Precision,
    pub engine: Option<Engine>,
    pub settings: &'a Settings,
    pub seed: u64,
    /// The main field, indexed `[y, x]`, if one was loaded.
    pub field: Option<&'a [f32]>,
}

impl Setup<'_> {
    /// A product of two grids, in the precision and by the engine that were chosen.
    pub fn matmul(&self) -> MatmulDesc {
        MatmulDesc::new(self.size, self.size, self.size).tf32(self.precision == Precision::Tf32).engine(self.engine)
    }
}

pub trait Simulation {
    /// Queues the work that fills `slot`: a frame later than last time if `advance`, or else the same moment again.
    fn compute(&mut self, slot: Slice<f32>, advance: bool) -> Result<()>;
    /// The pointer is pressed at `to`, on the unit square. If it is being dragged, it was last at `from`.
    fn touch(&mut self, from: Option<Vec2>, to: Vec2) -> Result<()>;
    /// The shader's `view.parameter`.
    fn view_parameter(&self) -> f32;
    /// Why the built-in kernel is standing in for the matmul library, if it is.
    fn matmul_fallback(&self) -> Option<&vkhip::Error>;
}

/// What a matmul's inputs are rounded to. State and sums are always f32.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    F32,
    Tf32,
    F16,
    Bf16,
}

impl Precision {
    pub const ALL: &[Precision] = &[Precision::F32, Precision::Tf32, Precision::F16, Precision::Bf16];

    pub fn bytes(self) -> usize {
        if matches!(self, Precision::F16 | Precision::Bf16) { 2 } else { 4 }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["f32", "tf32", "f16", "bf16"][*self as usize])
    }
}

/// The `--set` keys of every scene, for `--help`.
pub fn parameter_help() -> String {
    let mut help = String::new();
    for scene in ALL {
        let _ = writeln!(help, "Keys for --set in {}:", scene.name);
        for parameter in scene.parameters {
            let Parameter { key, about, default, .. } = parameter;
            let _ = writeln!(help, "  {key:<10} {about}; {} [default: {}]", parameter.limits(), *default as f32);
        }
    }
    help
}
