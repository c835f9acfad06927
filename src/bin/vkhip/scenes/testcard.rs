//! Faults made visible. A matmul writes the frame's number into every cell, and the shader paints any other value red.
//!
//! Where the compiler or the matmul library is missing, a fill writes the number. So the card needs only the driver.

use vkhip::Result;
use vkhip::hip::blas::{Element, Layout};
use vkhip::hip::{Buffer, Slice, Stream};

use super::format_of;
use super::settings::Settings;
use super::{Field, Gesture, Product, Reference, Scene, Setup, Simulation, Sizes};
use crate::draw::{Camera, Coverage, Drawing, Grid};
use crate::kernels::Kernels;

mod hip {
    include!(concat!(env!("OUT_DIR"), "/testcard.rs"));
}

pub const SCENE: Scene = Scene {
    name: "testcard",
    about: "A matmul writes the frame's number in every cell, and Vulkan checks each one.",
    hint: "Cells that Vulkan reads too early or too late are red. One bad frame turns PASS to FAIL.",
    parameters: &[],
    sizes: Sizes::FLAT,
    grid: |size, _| Grid::square(size, 1),
    field: Field::Stamp,
    matmuls_fill_the_slot: true,
    gesture: Gesture::Brush,
    largest: super::ANY_SIZE,
    needs_f32: |_, _| false,
    drawing: Drawing {
        spirv: include_bytes!(concat!(env!("OUT_DIR"), "/testcard.spv")),
        passes: &[(c"inspect", Coverage::Cells), (c"judge", Coverage::Square(1)), (c"draw", Coverage::Pixels)],
        backdrop: &[],
        volumes: &[],
        clears_counts: true,
        scratch: None,
    },
    second_view: None,
    camera: Camera::OVERHEAD,
    portrait_frame: 24,
    reference: Reference { png: include_bytes!("../../../../assets/reference/testcard.png"), size: 128, frames: 24 },
    thumbnail: include_bytes!("../../../../assets/thumbnails/testcard.png"),
    oracle: None,
    // Checking the plan borrows a plane.
    bytes: |size, _, _| 4 * size * size,
    start: super::in_any_precision!(Testcard),
};

/// The factors' columns: six digits, padded to suit matrix units.
const COLUMNS: usize = 8;

struct Testcard<T> {
    stream: Stream,
    factors: Option<Factors<T>>,
    /// What a fill's value is multiplied by, as a product would be.
    gain: f32,
    /// The frame's number. It wraps at 2²⁴, up to which f32 counts exactly.
    number: usize,
}

/// Two thin matrices, whose product is the number in every cell.
struct Factors<T> {
    kernels: Kernels,
    product: Product<T>,
    digits: Buffer<T>,
    weights: Buffer<T>,
}

impl<T: Element> Factors<T> {
    fn new(setup: &Setup) -> Result<Self> {
        Ok(Self {
            kernels: Kernels::load(setup.stream, &hip::SOURCE)?,
            product: setup.matmuls.plan(setup.matmuls.desc(setup.size, setup.size, COLUMNS).b(Layout::TRANSPOSED))?,
            digits: setup.zeros(setup.size * COLUMNS)?,
            weights: setup.zeros(setup.size * COLUMNS)?,
        })
    }

    fn multiply(&self, stream: &Stream, number: usize, slot: Slice<f32>) -> Result<()> {
        let digits = self.digits.ptr().cast();
        let weights = self.weights.ptr().cast();
        let format = format_of::<T>();
        let factors = hip::Factors { digits, weights, number: number as i32, format };
        // SAFETY: the kernel writes one element of each factor for each of these cells.
        unsafe { self.kernels.launch([COLUMNS, self.digits.len() / COLUMNS], factors) }?;
        self.product.run(stream, 1.0, &self.digits, &self.weights, 0.0, slot)
    }
}

impl<T: Element> Testcard<T> {
    fn new(setup: &Setup) -> Result<Self> {
        let device = setup.stream.device();
        let has_libraries = !device.info().is_gpu() || device.compiler().is_ok() && device.matmul_library().is_ok();
        let factors = if has_libraries || setup.must_multiply { Some(Factors::new(setup)?) } else { None };
        Ok(Self { stream: setup.stream.clone(), factors, gain: setup.matmuls.gain, number: 0 })
    }
}

impl<T: Element> Simulation for Testcard<T> {
    fn compute(&mut self, slot: Slice<f32>, frames: usize) -> Result<()> {
        self.number = (self.number + frames) % (1 << 24);
        match &self.factors {
            Some(factors) => factors.multiply(&self.stream, self.number, slot),
            None => self.stream.fill(slot, self.gain * self.number as f32),
        }
    }

    fn multiplies(&self) -> bool {
        self.factors.is_some()
    }

    fn tune(&mut self, _: &Settings) -> Result<()> {
        Ok(())
    }

    fn view_parameter(&self) -> f32 {
        self.number as f32
    }
}
