//! The double slit: Schrödinger's equation, with the free motion U exact for any time step.
//!
//! ```text
//! ψ ← U (P ∘ ψ) U
//! ```
//!
//! U looks the same in a mirror, so it never mixes even with odd. ψ is kept as its four even and odd parts, each of half
//! the size, which halves the arithmetic. With U written as a real matrix, each side is one batched matmul.

use std::f64::consts::PI;

use npyz::num_complex::Complex64;
use vkhip::Result;
use vkhip::hip::blas::{Element, Layout};
use vkhip::hip::{Buffer, DevicePtr, Slice, Stream};

use super::format_of;
use super::settings::{Parameter, Settings};
use super::{Field, Gesture, Graphs, Oracle, Precision, Product, Reference, Scene, Setup, Simulation, Sizes, Touch};
use crate::draw::{Camera, Drawing, Grid};
use crate::files::Start;
use crate::kernels::Kernels;

mod hip {
    include!(concat!(env!("OUT_DIR"), "/quantum.rs"));
}

const DT: Parameter = Parameter::new("dt", 1e-5, 0.0..=1.0, "The time step").slider(1e-6, 2e-5);
const ABSORB: Parameter =
    Parameter::new("absorb", 4e4, 0.0..=1e9, "How fast the rim swallows the wave").slider(0.0, 1e5);
/// A grid carries wavenumbers up to πN, and higher ones run backwards. All but 0.3% of a packet is within 40 above its own.
const WAVENUMBER: Parameter = Parameter::new(
    "wavenumber",
    200.0,
    10.0..=1e4,
    "The next packet's wavenumber, which is its speed, up to π × size − 40",
)
.slider(50.0, 500.0)
.narrowing(|wavenumber, _, size| wavenumber.at_most((PI * size as f64 - 40.0).floor()));
const WALLS: Parameter = Parameter::choice("walls", &["slits", "none"], "The walls that it starts with");

pub const SCENE: Scene = Scene {
    name: "quantum",
    about: "A particle's wave meets two slits. Matmuls move it.",
    hint: "Brightness is the chance of finding the particle, and hue is its wave's phase. Drag to paint walls, and with \
           Shift to erase them.",
    parameters: &[DT, Parameter::STEPS, ABSORB, WAVENUMBER, WALLS],
    sizes: Sizes::FLAT,
    grid: |size, _| Grid::square(size, 3),
    field: Field::Complex(1e25),
    matmuls_fill_the_slot: false,
    gesture: Gesture::Brush,
    largest: super::ANY_SIZE,
    needs_f32: |_, _| false,
    drawing: Drawing::panel(include_bytes!(concat!(env!("OUT_DIR"), "/quantum.spv"))),
    second_view: None,
    camera: Camera::OVERHEAD,
    portrait_frame: 220,
    reference: Reference { png: include_bytes!("../../../../assets/reference/quantum.png"), size: 128, frames: 220 },
    thumbnail: include_bytes!("../../../../assets/thumbnails/quantum.png"),
    oracle: Some(Oracle {
        against: "the free packet's closed form",
        size: 192,
        set: "walls=none absorb=0 steps=150",
        start: Some(|size| Start::from_fn(size, |x, y| [free_packet(x, y, 0.0).re, free_packet(x, y, 0.0).im])),
        error: error_from_the_free_packet,
        limits: [3e-5, 6e-3, 6e-3, 6e-2],
    }),
    // The arrays are ψ and the walls; then, with two shares, eight planes of U, four of P ∘ ψ and two between the products.
    bytes: |size, input, _| (12 + 14 * input) * size * size,
    start: super::in_any_precision!(Quantum),
};

const WALL_HEIGHT: f64 = 1e5;
/// The packet is sent again once it has gone this far. By then all but a trace of it has left.
const RANGE: f64 = 1.05;
/// What U is multiplied by, which keeps its small elements from underflowing f16.
const MOTION_SCALE: f32 = 1024.0;

struct Quantum<T> {
    stream: Stream,
    graphs: Graphs,
    kernels: Kernels,
    size: usize,
    /// The side of each of ψ's four even and odd parts.
    half: usize,
    plane_stride: usize,
    wave: Buffer<f32>,
    walls: Buffer<f32>,
    spread: Buffer<f64>,
    /// U for each part. In a short precision, U is split into two shares, side by side: its leading `bits` bits, and the remainder.
    motion: Buffer<T>,
    shares: usize,
    bits: i32,
    /// P ∘ ψ. Whatever changes ψ or P recomputes this, so a step can start with its products.
    kicked: Buffer<T>,
    halfway: Buffer<T>,
    along_y: Product<T, T>,
    along_x: Product<T>,
    /// The root mean square of ψ at the start.
    norm: f64,
    settings: Settings,
    /// How far the packet has gone. A loaded state is never sent again.
    travelled: Option<f64>,
}

impl<T: Element> Quantum<T> {
    fn new(setup: &Setup) -> Result<Self> {
        let Setup { stream, matmuls, size, plane_stride, settings, .. } = *setup;
        let (shares, bits) = match matmuls.precision {
            Precision::F32 => (1, 0),
            Precision::Tf32 | Precision::F16 => (2, 11),
            Precision::Bf16 => (2, 8),
        };
        let half = size.div_ceil(2);
        let whole = size.next_multiple_of(2);
        // The second share starts part of the way along a row.
        let one_share = matmuls.desc(whole, whole, whole).batch(2).b(Layout::TRANSPOSED.with_ld(shares * whole));
        let mut quantum = Self {
            stream: stream.clone(),
            graphs: Graphs::new(matmuls),
            kernels: Kernels::load(stream, &hip::SOURCE)?,
            // Both shares are in one sum: a library may round a short result before it adds the old one.
            along_y: matmuls.plan(matmuls.desc(whole, half, shares * whole).batch(4))?,
            along_x: matmuls.plan(one_share.alignment(super::alignment_at::<T>(whole)))?,
            size,
            half,
            plane_stride,
            wave: setup.zeros(2 * whole * whole)?,
            walls: setup.zeros(size * size)?,
            spread: setup.zeros(4 * size)?,
            motion: setup.zeros(4 * shares * whole * whole)?,
            shares,
            bits,
            kicked: setup.zeros(2 * shares * whole * whole)?,
            halfway: setup.zeros(2 * whole * whole)?,
            norm: 1.0,
            settings: settings.clone(),
            travelled: None,
        };
        quantum.make_motion()?;
        quantum.make_walls()?;
        if let Some(Start::Field { real, imaginary, .. }) = setup.start {
            let mut planes = [real, imaginary.as_deref().unwrap_or_default()].concat();
            planes.resize(2 * size * size, 0.0);
            let squares: f64 = planes.iter().map(|&part| f64::from(part).powi(2)).sum();
            quantum.norm = (squares.sqrt() / size as f64).max(1e-30);
            quantum.add(Some(&Buffer::from_slice(stream, &planes)?))?;
        } else {
            if let Some(picture) = setup.start {
                stream.upload(&quantum.walls, &picture.brightness(size))?;
            }
            quantum.add(None)?;
        }
        Ok(quantum)
    }

    fn wavenumber(&self) -> f64 {
        self.settings.get(&WAVENUMBER.on_grid(&self.settings, self.size))
    }

    fn make_motion(&self) -> Result<()> {
        let spread = self.spread.ptr().cast();
        let motion = self.motion.ptr().cast();
        let dt = self.settings.get(&DT);
        let scale = MOTION_SCALE;
        let bits = self.bits;
        let format = format_of::<T>();
        let size = self.size as i32;
        // SAFETY: the spread holds two numbers for each distance under 2 N, and U every share of four real matrices.
        unsafe {
            self.kernels.launch([2 * self.size, 2], hip::Spread { spread, dt, size })?;
            self.kernels
                .launch([2 * self.half, 8 * self.half], hip::Motion { spread, motion, scale, bits, format, size })
        }
    }

    fn make_walls(&self) -> Result<()> {
        let slits = hip::Slits { walls: self.walls.ptr(), size: self.size as i32 };
        match WALLS.spell(self.settings.get(&WALLS)).as_str() {
            // SAFETY: the kernel writes one plane.
            "slits" => unsafe { self.kernels.launch([self.size; 2], slits) },
            _ => self.stream.fill(&self.walls, 0.0),
        }
    }

    /// Adds `planes` to ψ: a real and an imaginary plane of `size` by `size`. Given `None`, it adds the wave packet.
    fn add(&mut self, planes: Option<&Buffer<f32>>) -> Result<()> {
        self.travelled = planes.is_none().then_some(0.0);
        let wave = self.wave.ptr();
        let planes = planes.map_or(DevicePtr::NULL, Buffer::ptr);
        let add = hip::Add { wave, planes, wavenumber: self.wavenumber() as f32, size: self.size as i32 };
        // SAFETY: the wave holds four complex parts, and the planes are whole or null.
        unsafe { self.kernels.launch([self.half; 2], add) }?;
        self.kick(None)
    }

    /// The arguments that make P ∘ ψ, and on the way fill a slot with ψ.
    fn kick_arguments(&self, slot: Option<Slice<f32>>) -> hip::Kick {
        let [dt, absorb] = [DT, ABSORB].map(|key| self.settings.get(&key));
        hip::Kick {
            wave: self.wave.ptr(),
            walls: self.walls.ptr(),
            kicked: self.kicked.ptr().cast(),
            slot: slot.map_or(DevicePtr::NULL, |slot| slot.ptr()),
            wall_phase: (WALL_HEIGHT * dt) as f32,
            absorbed: (absorb * dt) as f32,
            // U is unitary, so no element can exceed the whole norm. Packets at most double that, and folding quadruples it.
            scale: super::scale_for(8.0 * self.norm * self.size as f64),
            shares: self.shares as i32,
            format: format_of::<T>(),
            plane_stride: self.plane_stride as i32,
            size: self.size as i32,
        }
    }

    fn kick(&self, slot: Option<Slice<f32>>) -> Result<()> {
        // SAFETY: `wave` holds four complex parts, `kicked` as many for each share, `walls` a plane, and a slot three planes.
        unsafe { self.kernels.launch([self.half; 2], self.kick_arguments(slot)) }
    }

    fn step(&mut self, slot: Option<Slice<f32>>) -> Result<()> {
        let (dt, wavenumber) = (self.settings.get(&DT), self.wavenumber());
        if self.travelled.is_some_and(|travelled| travelled > RANGE) {
            self.add(None)?;
        }
        self.travelled = self.travelled.map(|travelled| travelled + wavenumber * dt);

        let kick = self.kick_arguments(slot);
        self.graphs.run(slot, kick.scale, |stream| {
            self.along_y.run(stream, 1.0 / MOTION_SCALE, &self.motion, &self.kicked, 0.0, &self.halfway)?;
            for share in 0..self.shares {
                let motion = self.motion.slice(share * 2 * self.half..)?;
                let unscale = 1.0 / MOTION_SCALE / kick.scale;
                self.along_x.run(stream, unscale, &self.halfway, motion, share as f32, &self.wave)?;
            }
            // SAFETY: as in `kick`. A slot's graph runs only while that slot is borrowed, and is dropped before the buffers.
            unsafe { self.kernels.launch_on(stream, [self.half; 2], kick) }
        })
    }
}

impl<T: Element> Simulation for Quantum<T> {
    fn compute(&mut self, slot: Slice<f32>, frames: usize) -> Result<()> {
        let slot = Some(slot.slice(..3 * self.plane_stride)?);
        let steps = frames * self.settings.get(&Parameter::STEPS) as usize;
        (1..steps).try_for_each(|_| self.step(None))?;
        if steps == 0 { self.kick(slot) } else { self.step(slot) }
    }

    fn forget_slots(&mut self) {
        self.graphs.clear();
    }

    fn tune(&mut self, settings: &Settings) -> Result<()> {
        let before = std::mem::replace(&mut self.settings, settings.clone());
        if before.get(&WALLS) != settings.get(&WALLS) {
            self.make_walls()?;
        }
        if before.get(&DT) != settings.get(&DT) {
            self.make_motion()?;
        }
        self.graphs.clear();
        self.kick(None)
    }

    fn touch(&mut self, Touch { from, to, shift }: Touch) -> Result<()> {
        let walls = self.walls.ptr();
        let from = from.unwrap_or(to);
        let size = self.size as i32;
        let paint =
            hip::Paint { walls, from_x: from.x, from_y: from.y, to_x: to.x, to_y: to.y, erase: shift.into(), size };
        // SAFETY: the kernel writes one plane.
        unsafe { self.kernels.launch([self.size; 2], paint) }?;
        self.kick(None)
    }

    fn view_parameter(&self) -> f32 {
        self.norm.recip() as f32
    }
}

/// A Gaussian of width 0.04 and wavenumber 200 that starts off the middle, at time `t` with nothing in its way.
fn free_packet(x: f64, y: f64, t: f64) -> Complex64 {
    let width = 0.04;
    let k = 200.0;
    let x = x - 0.3;
    let y = y - 0.48;
    let spread = Complex64::new(1.0, t / (width * width));
    let envelope = -((x - k * t).powi(2) + y * y) / (2.0 * width * width * spread);
    (envelope + Complex64::new(0.0, k * x - k * k * t / 2.0)).exp() / spread
}

/// Returns the largest difference from the free packet after 150 steps, divided by the packet's peak.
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
