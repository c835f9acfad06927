//! The double slit: Schrödinger's equation, with the free motion U exact for any time step.
//!
//! ```text
//! ψ ← U (P ∘ ψ) U
//! ```
//!
//! U is complex and symmetric. Stored as the real matrix `[re −im; im re]`, its two bands of rows give the real and the
//! imaginary part of a product on either side, so each side is one batched matmul.

use npyz::num_complex::Complex64;
use vkhip::Result;
use vkhip::hip::blas::{Element, Layout};
use vkhip::hip::{Buffer, Slice, Stream};

use super::{Field, Oracle, Precision, Product, Scene, Setup, Simulation, Touch};
use crate::camera::Camera;
use crate::draw::Drawing;
use crate::files::Start;
use crate::kernels::{self, Kernels};
use crate::settings::{Parameter, Settings};

mod hip {
    include!(concat!(env!("OUT_DIR"), "/quantum.rs"));
}

const DT: Parameter = Parameter::new("dt", 1e-5, 0.0..=1.0, "Time a step").slider(1e-6, 2e-5);
const ABSORB: Parameter =
    Parameter::new("absorb", 4e4, 0.0..=1e9, "How fast the rim swallows the wave").slider(0.0, 1e5);
const WAVENUMBER: Parameter =
    Parameter::new("wavenumber", 200.0, 10.0..=1e4, "That of the next packet").slider(50.0, 500.0);
const WALLS: Parameter = Parameter::choice("walls", &["slits", "none"], "What stands in the way");

pub const SCENE: Scene = Scene {
    name: "quantum",
    hint: "Drag to paint walls, and with Shift to erase them.",
    parameters: &[DT, Parameter::STEPS, ABSORB, WAVENUMBER, WALLS],
    planes: 3,
    field: Field::Complex(1e25),
    drawing: Drawing::panel(include_bytes!(concat!(env!("OUT_DIR"), "/quantum.spv"))),
    camera: Camera::OVERHEAD,
    portrait_frame: 220,
    reference: include_bytes!("../../../../assets/reference/quantum.png"),
    oracle: Some(Oracle {
        against: "the free packet's closed form",
        size: 192,
        set: "walls=none absorb=0 steps=150",
        start: Some(|size| Start::from_fn(size, |x, y| [free_packet(x, y, 0.0).re, free_packet(x, y, 0.0).im])),
        error: error_from_the_free_packet,
        limits: [3e-5, 6e-3, 6e-3, 6e-2],
    }),
    // ψ, P and the walls; U twice over, each of four planes; and two complex inputs.
    bytes: |size, input, _| (20 + 12 * input) * size * size,
    start: super::in_any_precision!(Quantum),
};

const WALL_HEIGHT: f64 = 1e5;
/// The packet is sent again when it has gone this far, by when all but a trace of it has left.
const RANGE: f64 = 1.05;
/// What U is multiplied by, which keeps its small elements from underflowing f16.
const MOTION_SCALE: f32 = 1024.0;

struct Quantum<T> {
    stream: Stream,
    kernels: Kernels,
    size: usize,
    plane_stride: usize,
    /// As in a slot: ψ's two planes, then the walls.
    state: Buffer<f32>,
    potential: Buffer<f32>,
    /// Set when the walls or the settings have changed, so that P has to be made again.
    stale: bool,
    spread: Buffer<f64>,
    /// U. In a short precision it is two parts, the low one first, and `bits` is the precision of the high one.
    motion: Vec<Buffer<T>>,
    bits: i32,
    kicked: Buffer<T>,
    /// U (P ∘ ψ), with each row's real parts before its imaginary parts.
    halfway: Buffer<T>,
    from_the_left: Product<T, T>,
    from_the_right: Product<T>,
    /// The root mean square of ψ at the start.
    norm: f64,
    settings: Settings,
    /// How far the packet has gone. A loaded state is never sent again.
    travelled: Option<f64>,
}

impl<T: Element> Quantum<T> {
    fn new(setup: &Setup) -> Result<Self> {
        let Setup { stream, size, plane_stride, settings, .. } = *setup;
        let (cells, both_parts, shared) =
            (size * size, setup.matmul(size, size, 2 * size).batch(2), Layout::PACKED.broadcast());
        let (side_by_side, planes) =
            (Layout::PACKED.with_ld(2 * size).with_batch_stride(size), Layout::PACKED.with_batch_stride(plane_stride));
        let bits = match setup.precision {
            Precision::F32 => 0,
            Precision::Tf32 | Precision::F16 => 11,
            Precision::Bf16 => 8,
        };
        let mut quantum = Self {
            stream: stream.clone(),
            kernels: Kernels::load(stream, &hip::SOURCE)?,
            from_the_left: setup.plan(both_parts.b(shared).c(side_by_side))?,
            from_the_right: setup.plan(both_parts.a(shared).b(Layout::TRANSPOSED).c(planes))?,
            size,
            plane_stride,
            state: setup.zeros(3 * plane_stride)?,
            potential: setup.zeros(2 * cells)?,
            stale: true,
            spread: setup.zeros(4 * size)?,
            motion: (0..if bits == 0 { 1 } else { 2 }).map(|_| setup.zeros(4 * cells)).collect::<Result<_>>()?,
            bits,
            kicked: setup.zeros(2 * cells)?,
            halfway: setup.zeros(2 * cells)?,
            norm: 1.0,
            settings: settings.clone(),
            travelled: None,
        };
        quantum.make_motion()?;
        quantum.make_walls()?;
        if let Some(Start::Field { real, imaginary, .. }) = setup.start {
            stream.upload(quantum.plane(0)?, real)?;
            imaginary.as_ref().map_or(Ok(()), |imaginary| stream.upload(quantum.plane(1)?, imaginary))?;
            let squares = real.iter().chain(imaginary.iter().flatten()).map(|&part| f64::from(part).powi(2));
            quantum.norm = (squares.sum::<f64>() / cells as f64).sqrt().max(1e-30);
        } else {
            setup.start.map_or(Ok(()), |picture| stream.upload(quantum.plane(2)?, &picture.brightness(size)))?;
            quantum.send_packet()?;
        }
        Ok(quantum)
    }

    fn plane(&self, index: usize) -> Result<Slice<'_, f32>> {
        self.state.slice(index * self.plane_stride..)?.slice(..self.size * self.size)
    }

    fn make_motion(&self) -> Result<()> {
        let (spread, dt, size, format) =
            (self.spread.ptr().cast(), self.settings.get(&DT), self.size as i32, kernels::format::<T>());
        let [low, high] = [0, self.motion.len() - 1].map(|part| self.motion[part].ptr().cast());
        // SAFETY: the spread holds two numbers for each distance under 2 N, and each part of U a square of that side.
        unsafe {
            self.kernels.launch([2 * self.size, 2], hip::Spread { spread, dt, size })?;
            self.kernels.launch(
                [2 * self.size; 2],
                hip::Motion { spread, high, low, scale: MOTION_SCALE, bits: self.bits, format, size },
            )
        }
    }

    fn make_walls(&self) -> Result<()> {
        let walls = self.plane(2)?;
        match WALLS.spell(self.settings.get(&WALLS)).as_str() {
            // SAFETY: the kernel writes one plane.
            "slits" => unsafe {
                self.kernels.launch([self.size; 2], hip::Slits { walls: walls.ptr(), size: self.size as i32 })
            },
            _ => self.stream.fill(walls, 0.0),
        }
    }

    fn send_packet(&mut self) -> Result<()> {
        self.travelled = Some(0.0);
        let (wave, wavenumber) = (self.state.ptr(), self.settings.get(&WAVENUMBER) as f32);
        let packet = hip::Packet { wave, wavenumber, plane_stride: self.plane_stride as i32, size: self.size as i32 };
        // SAFETY: the kernel writes the first two planes.
        unsafe { self.kernels.launch([self.size; 2], packet) }
    }

    fn step(&mut self) -> Result<()> {
        let (dt, size, plane_stride) = (self.settings.get(&DT), self.size as i32, self.plane_stride as i32);
        if self.travelled.is_some_and(|travelled| travelled > RANGE) {
            self.send_packet()?;
        }
        self.travelled = self.travelled.map(|travelled| travelled + self.settings.get(&WAVENUMBER) * dt);

        // U is unitary, so no element can exceed the whole norm, which packets at most double.
        let scale = super::scale_for(4.0 * self.norm * self.size as f64);
        let (potential, kicked, format) = (self.potential.ptr(), self.kicked.ptr().cast(), kernels::format::<T>());
        // SAFETY: the potential and the input hold two planes each, and the state three.
        unsafe {
            if std::mem::take(&mut self.stale) {
                let (wall_phase, absorbed) = ((WALL_HEIGHT * dt) as f32, (self.settings.get(&ABSORB) * dt) as f32);
                let walls = self.plane(2)?.ptr();
                self.kernels.launch([self.size; 2], hip::Potential { potential, walls, wall_phase, absorbed, size })?;
            }
            let kick = hip::Kick { wave: self.state.ptr(), potential, kicked, scale, format, plane_stride, size };
            self.kernels.launch([self.size; 2], kick)?;
        }
        // The low part goes first. Added to a product that had been rounded already, it would be rounded away.
        let parts = || self.motion.iter().zip([0.0, 1.0]);
        parts().try_for_each(|(u, beta)| {
            self.from_the_left.run(1.0 / MOTION_SCALE, u, &self.kicked, beta, &self.halfway)
        })?;
        parts().try_for_each(|(u, beta)| {
            self.from_the_right.run(1.0 / MOTION_SCALE / scale, &self.halfway, u, beta, &self.state)
        })
    }
}

impl<T: Element> Simulation for Quantum<T> {
    fn compute(&mut self, slot: Slice<f32>, frames: usize) -> Result<()> {
        (0..frames * self.settings.get(&Parameter::STEPS) as usize).try_for_each(|_| self.step())?;
        self.stream.copy(slot, &self.state)
    }

    fn tune(&mut self, settings: &Settings) -> Result<()> {
        let before = std::mem::replace(&mut self.settings, settings.clone());
        self.stale = true;
        if before.get(&WALLS) != settings.get(&WALLS) {
            self.make_walls()?;
        }
        if before.get(&DT) != settings.get(&DT) { self.make_motion() } else { Ok(()) }
    }

    fn touch(&mut self, Touch { from, to, shift }: Touch) -> Result<()> {
        self.stale = true;
        let (walls, from, size) = (self.plane(2)?.ptr(), from.unwrap_or(to), self.size as i32);
        let paint =
            hip::Paint { walls, from_x: from.x, from_y: from.y, to_x: to.x, to_y: to.y, erase: shift.into(), size };
        // SAFETY: the kernel writes one plane.
        unsafe { self.kernels.launch([self.size; 2], paint) }
    }

    fn view_parameter(&self) -> f32 {
        self.norm.recip() as f32
    }
}

/// A Gaussian of width 0.04 and wavenumber 200 that starts off the middle, at time `t` with nothing in its way.
fn free_packet(x: f64, y: f64, t: f64) -> Complex64 {
    let (width, k, x, y) = (0.04, 200.0, x - 0.3, y - 0.48);
    let spread = Complex64::new(1.0, t / (width * width));
    let envelope = -((x - k * t).powi(2) + y * y) / (2.0 * width * width * spread);
    (envelope + Complex64::new(0.0, k * x - k * k * t / 2.0)).exp() / spread
}

/// The largest difference over the peak, after 150 steps.
fn error_from_the_free_packet(planes: &[f32], size: usize) -> f64 {
    let exact = |cell: usize| {
        let [x, y] = [cell % size, cell / size].map(|index| (index as f64 + 0.5) / size as f64);
        free_packet(x, y, 150.0 * DT.default)
    };
    let got = |cell: usize| Complex64::new(planes[cell].into(), planes[size * size + cell].into());
    let cells = || 0..size * size;
    super::worst(cells().map(|cell| (got(cell) - exact(cell)).norm()))
        / super::worst(cells().map(|cell| exact(cell).norm()))
}
