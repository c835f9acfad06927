//! Dye in a stirred box: Navier–Stokes as vorticity w and streamfunction ψ.
//!
//! A step has two global solves, and each is a product on both sides of a residual r. With the sine transform S and the
//! diffusion H:
//!
//! ```text
//! w += H r H        ψ += S ((S r S) / λ) S
//! ```
//!
//! Both add a correction, so the rounding of short inputs does not build up.

mod parameters;

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use parameters::{CLAMP, DRAG, DT, FADE, LID, STIR, Scheme, VISCOSITY};
use vkhip::hip::blas::Element;
use vkhip::hip::{Buffer, DevicePtr, Slice, Stream};
use vkhip::{Error, ErrorKind, Result};

use super::format_of;
use super::settings::{Parameter, Settings};
use super::{Field, Gesture, Graphs, Oracle, Product, Reference, Scene, Setup, Simulation, Sizes, Touch, scale_for};
use crate::draw::{Camera, Drawing, Grid};
use crate::files::Start;
use crate::kernels::Kernels;

mod hip {
    include!(concat!(env!("OUT_DIR"), "/fluid.rs"));
}

pub const SCENE: Scene = Scene {
    name: "fluid",
    about: "Dye in a stirred box. Matmuls solve for the flow.",
    hint: "Drag to stir.",
    parameters: &[VISCOSITY, DRAG, LID, DT, Parameter::STEPS, CLAMP, STIR, FADE],
    sizes: Sizes::FLAT,
    grid: |size, _| Grid::square(size, 4),
    field: Field::Real(100.0),
    matmuls_fill_the_slot: false,
    gesture: Gesture::Brush,
    // Rounding leaves noise in ψ, which the next residual magnifies by N² and rounds again, into the lowest modes. At twice
    // these sizes that loop gains more than it loses.
    largest: [usize::MAX, 4096, 4096, 512],
    // The diffusion's residual magnifies the rounding of the step before by about 4 s.
    needs_f32: |settings, size| Scheme::new(settings, size).s > 10.0,
    drawing: Drawing::panel(include_bytes!(concat!(env!("OUT_DIR"), "/fluid.spv"))),
    second_view: None,
    camera: Camera::OVERHEAD,
    portrait_frame: 600,
    reference: Reference { png: include_bytes!("../../../../../assets/reference/fluid.png"), size: 128, frames: 220 },
    thumbnail: include_bytes!("../../../../../assets/thumbnails/fluid.png"),
    oracle: Some(Oracle {
        against: "Ghia's cavity at Re 100",
        size: 128,
        set: "lid=1 drag=0 stir=0 clamp=0 viscosity=0.01 dt=2/127 steps=1270",
        start: None,
        error: error_from_ghia,
        limits: [0.015; 4],
    }),
    // The arrays are w, ψ twice, the modes, the dye twice, and four planes of matmul inputs.
    bytes: |size, input, _| (40 + 4 * input) * size * size,
    start: super::in_any_precision!(Fluid),
};

/// The kernels hold the vorticity and its residual within this.
const LIMIT: f64 = 1e7;
/// Vortices that meet are briefly faster than what made them. A flow that is this many times as fast has diverged.
const RUNAWAY: f64 = 3.0;
/// The brush goes on for `HOLD` steps after the pointer's last move, and no faster than `TOP_SPEED`.
const HOLD: usize = 20;
const TOP_SPEED: f32 = 5.0;

struct Fluid<T> {
    stream: Stream,
    graphs: Graphs,
    kernels: Kernels,
    size: usize,
    plane_stride: usize,
    w: Buffer<f32>,
    /// The vorticity of the four walls.
    walls: Buffer<f32>,
    psi: Buffer<f32>,
    /// The ψ that advects the vorticity and the dye in the next substep.
    carrier: Buffer<f32>,
    /// Red, green and blue, now and next.
    dye: [Buffer<f32>; 2],
    sines: Buffer<T>,
    eigenvalues: Buffer<f32>,
    diffusion: Buffer<T>,
    residual: Buffer<T>,
    halfway: Buffer<T>,
    modes: Buffer<f32>,
    to_short: Product<T, T>,
    to_f32: Product<T>,
    settings: Settings,
    scheme: Scheme,
    /// How far the automatic brush has gone along its path, which also sets the colour.
    phase: f64,
    pointer: Pointer,
    /// The highest speed that the lid, the brush or a loaded field has had.
    top_speed: f64,
    /// Zero, unless the flow has diverged. It then holds a node's speed that nothing could have caused.
    runaway: Buffer<f32>,
    /// Each step ends by setting the walls for the next, so the first has to set its own. A change of settings reaches
    /// the walls a step late.
    has_stepped: bool,
}

#[derive(Default)]
struct Pointer {
    /// The brush trails the pointer, which smooths its velocity.
    brush: Vec2,
    target: Vec2,
    substeps_left: usize,
}

impl<T: Element> Fluid<T> {
    fn new(setup: &Setup) -> Result<Self> {
        let Setup { stream, matmuls, size, plane_stride, .. } = *setup;
        let (cells, square) = (size * size, matmuls.desc(size, size, size));
        let mut fluid = Self {
            stream: stream.clone(),
            graphs: Graphs::new(matmuls),
            kernels: Kernels::load(stream, &hip::SOURCE)?,
            to_short: matmuls.plan(square)?,
            to_f32: matmuls.plan(square)?,
            size,
            plane_stride,
            w: setup.zeros(cells)?,
            walls: setup.zeros(4 * size)?,
            psi: setup.zeros(cells)?,
            carrier: setup.zeros(cells)?,
            dye: [setup.zeros(3 * plane_stride)?, setup.zeros(3 * plane_stride)?],
            sines: setup.zeros(cells)?,
            eigenvalues: setup.zeros(size)?,
            diffusion: setup.zeros(cells)?,
            residual: setup.zeros(cells)?,
            halfway: setup.zeros(cells)?,
            modes: setup.zeros(cells)?,
            settings: Settings::default(),
            scheme: Scheme::new(setup.settings, size),
            phase: 1000.0 * fastrand::Rng::with_seed(setup.seed).f64(),
            pointer: Pointer::default(),
            top_speed: 0.0,
            runaway: setup.zeros(1)?,
            has_stepped: false,
        };
        let sines = fluid.sines.ptr().cast();
        let eigenvalues = fluid.eigenvalues.ptr();
        let format = format_of::<T>();
        // SAFETY: the kernel writes a plane and a row, which is what the buffers hold.
        unsafe { fluid.kernels.launch([size; 2], hip::Sines { sines, eigenvalues, format, size: size as i32 }) }?;
        if let Some(start) = setup.start {
            fluid.load(start)?;
        }
        fluid.tune(setup.settings)?;
        Ok(fluid)
    }

    fn load(&mut self, start: &Start) -> Result<()> {
        let size = self.size;
        if let Start::Field { real, .. } = start {
            let inside = |cell: usize| [cell % size, cell / size].iter().all(|index| (1..size - 1).contains(index));
            let psi: Vec<_> = (0..size * size).map(|cell| if inside(cell) { real[cell] } else { 0.0 }).collect();
            let steepest = |step: usize| super::worst(psi.iter().zip(&psi[step..]).map(|(a, b)| f64::from(a - b)));
            self.top_speed = steepest(1).hypot(steepest(size)) * (size - 1) as f64;
            self.stream.upload(&self.psi, &psi)?;
            self.stream.copy(&self.carrier, &self.psi)?;
            let vorticity = hip::Vorticity { w: self.w.ptr(), psi: self.psi.ptr(), size: size as i32 };
            // SAFETY: both buffers hold a plane.
            return unsafe { self.kernels.launch([size; 2], vorticity) };
        }
        let colours = start.colours(size);
        (0..3).try_for_each(|channel| {
            // A picture's rows run downwards, and y upwards. Dye mixes as light does.
            let light: Vec<_> = colours.chunks(size).rev().flatten().map(|colour| colour[channel].powf(2.2)).collect();
            self.stream.upload(self.dye[0].slice(channel * self.plane_stride..)?.slice(..size * size)?, &light)
        })
    }

    /// Moves the brush on by a substep. Returns its position and velocity, if it is down.
    fn brush(&mut self, dt: f64) -> Option<(Vec2, Vec2)> {
        let stir = self.settings.get(&STIR);
        let path = |phase: f64| {
            let swing =
                |rate: f64, other: f64| (0.5 + 0.24 * (rate * phase).sin() + 0.15 * (other * phase).cos()) as f32;
            Vec2::new(swing(1.7, 4.3), swing(2.3, 3.7))
        };
        let (before, pointer) = (self.phase, &mut self.pointer);
        self.phase += dt * if pointer.substeps_left > 0 { 1.0 } else { stir };
        let (from, to) = if pointer.substeps_left > 0 {
            let from = pointer.brush;
            // After a whole step, 0.6 of the brush's distance from the pointer is left.
            let lag = 0.6f32.powf(1.0 / self.scheme.substeps as f32);
            pointer.brush = pointer.target.lerp(from, lag);
            pointer.substeps_left -= 1;
            (from, pointer.brush)
        } else if stir > 0.0 {
            (path(before), path(self.phase))
        } else {
            return None;
        };
        Some((to, ((to - from) / dt.max(1e-9) as f32).clamp_length_max(TOP_SPEED)))
    }

    /// Queues one substep. The last substep of a frame also fills a slot.
    fn substep(&mut self, slot: Option<Slice<f32>>) -> Result<()> {
        let [drag, lid, fade] = [DRAG, LID, FADE].map(|key| self.settings.get(&key));
        let Scheme { dt, s, walls_stick, .. } = self.scheme;
        // A slow brush that pulled as hard as a fast one would be a solid obstacle, round which fluid is twice as fast.
        let grip = if self.pointer.substeps_left > 0 { 1.0 } else { self.settings.get(&STIR).min(1.0) };
        let brush = self.brush(dt);
        let part = |rate: f64| if brush.is_some() { 1.0 - (-rate * dt).exp() as f32 } else { 0.0 };
        let (at, velocity) = brush.unwrap_or_default();
        let colour = colour((0.23 * self.phase).fract() as f32);
        let size = self.size as i32;
        let grid = [self.size; 2];
        let format = format_of::<T>();
        self.top_speed = self.top_speed.max(lid.abs()).max(velocity.length().into());
        // A wall's vorticity is up to 4 N times the speed, and the residual 1 + 4 s times that. Were it to saturate f16, the
        // correction would point the wrong way, and grow.
        let largest_residual = (1.0 + 4.0 * s) * 4.0 * self.size as f64 * self.top_speed;
        let diffusion_scale = scale_for(largest_residual.min(LIMIT)).min(4.0);
        let w = self.w.ptr();
        let psi = self.carrier.ptr();
        let residual = self.residual.ptr().cast();
        let shown_dye = slot.map(|slot| slot.slice(self.plane_stride..4 * self.plane_stride)).transpose()?;
        let advect = hip::Advect {
            w,
            walls: self.walls.ptr(),
            psi,
            dye: self.dye[0].ptr(),
            new_dye: self.dye[1].ptr(),
            shown_dye: shown_dye.map_or(DevicePtr::NULL, |planes| planes.ptr()),
            residual,
            runaway: self.runaway.ptr(),
            most_speed: (RUNAWAY * self.top_speed) as f32,
            dt: dt as f32,
            h: 1.0 / (size - 1) as f32,
            s: s as f32,
            lid: lid as f32,
            kept: (1.0 - drag * dt).max(0.0) as f32,
            dye_kept: (-fade * dt).exp() as f32,
            brush_x: at.x,
            brush_y: at.y,
            brush_u: velocity.x,
            brush_v: velocity.y,
            inverse_radius: 0.028f32.max(1.5 / size as f32).recip(),
            pull: part(28.0 * grip),
            flow: part(70.0),
            red: colour.x,
            green: colour.y,
            blue: colour.z,
            scale: diffusion_scale,
            walls_stick: walls_stick.into(),
            clamp: self.settings.get(&CLAMP) as i32,
            format,
            plane_stride: self.plane_stride as i32,
            size,
        };
        self.dye.swap(0, 1);
        // SAFETY: each buffer holds the planes that its kernel takes, and every index is clamped to the grid.
        unsafe {
            if !std::mem::replace(&mut self.has_stepped, true) {
                self.kernels.launch(grid, self.finish(None))?;
            }
            self.kernels.launch(grid, advect)?;
        }
        self.solve(diffusion_scale, slot)
    }

    /// The arguments of the kernel that ends a step.
    fn finish(&self, slot: Option<Slice<f32>>) -> hip::Finish {
        hip::Finish {
            w: self.w.ptr(),
            walls: self.walls.ptr(),
            psi: self.psi.ptr(),
            carrier: self.carrier.ptr(),
            ahead: self.scheme.ahead as f32,
            slot: slot.map_or(DevicePtr::NULL, |slot| slot.ptr()),
            lid: self.settings.get(&LID) as f32,
            fraction: (1.0 + 4.0 * self.scheme.s).sqrt().recip() as f32,
            resolved: self.scheme.resolved as f32,
            walls_stick: self.scheme.walls_stick.into(),
            size: self.size as i32,
        }
    }

    /// Queues both solves, starting from the diffusion's residual times `diffusion_scale`. Unlike the brush, they are the same at
    /// every step, and so can be a graph.
    fn solve(&mut self, diffusion_scale: f32, slot: Option<Slice<f32>>) -> Result<()> {
        let size = self.size as i32;
        let grid = [self.size; 2];
        let format = format_of::<T>();
        let w = self.w.ptr();
        let psi = self.psi.ptr();
        let residual = self.residual.ptr().cast();
        // A row of S sums to under √N, and one of H to 1. Each product into a short type is scaled down by that much.
        let side = self.size as f64;
        let shrink = side.sqrt().recip() as f32;
        let r_scale = scale_for(4.0 * side * side);
        let psi_scale = scale_for(4.0 * side);
        let limit = (60_000.0 * ((side - 1.0) / 2.0).sqrt() / (1.0 + side.ln())) as f32;
        let modes = self.modes.ptr();
        let eigenvalues = self.eigenvalues.ptr();
        let scale = psi_scale / (r_scale * shrink);
        let kernels = &self.kernels;
        let to_short = &self.to_short;
        let to_f32 = &self.to_f32;
        let sines = &self.sines;
        let diffusion = &self.diffusion;
        let halfway = &self.halfway;
        let (old_psi, finish) = (self.carrier.ptr(), self.finish(slot));
        self.graphs.run(slot, diffusion_scale, |stream| {
            to_short.run(stream, 0.5, diffusion, &self.residual, 0.0, halfway)?;
            to_f32.run(stream, 2.0 / diffusion_scale, halfway, diffusion, 1.0, &self.w)?;

            // SAFETY: each buffer holds a plane, and the graphs are dropped before them.
            unsafe {
                kernels.launch_on(
                    stream,
                    grid,
                    hip::Residual { w, psi, old_psi, residual, scale: r_scale, format, size },
                )
            }?;
            to_short.run(stream, shrink, sines, &self.residual, 0.0, halfway)?;
            to_f32.run(stream, 1.0, halfway, sines, 0.0, &self.modes)?;

            let divide = hip::Divide { modes, eigenvalues, solved: residual, scale, limit, format, size };
            // SAFETY: each buffer holds a plane, except the eigenvalues, which are a row. The graphs are dropped before the
            // buffers.
            unsafe { kernels.launch_on(stream, grid, divide) }?;
            to_short.run(stream, 1.0, sines, &self.residual, 0.0, halfway)?;
            to_f32.run(stream, psi_scale.recip(), halfway, sines, 1.0, &self.psi)?;

            // SAFETY: each buffer holds a plane, except the walls, which are four rows. The graphs are dropped before the buffers,
            // and a slot's graph runs only while that slot is borrowed.
            unsafe { kernels.launch_on(stream, grid, finish) }
        })
    }
}

/// Returns a bright colour in linear light, `turn` of the way round the colour wheel.
fn colour(turn: f32) -> Vec3 {
    let root = Vec3::new(0.0, 0.36, 0.62).map(|lag| 0.54 + 0.46 * (TAU * (turn - lag)).cos());
    (root / root.max_element()).powf(2.6) * 1.25
}

impl<T: Element> Simulation for Fluid<T> {
    fn compute(&mut self, slot: Slice<f32>, frames: usize) -> Result<()> {
        let substeps = frames * self.settings.get(&Parameter::STEPS) as usize * self.scheme.substeps;
        if substeps == 0 {
            self.stream.copy(slot.slice(..self.psi.len())?, &self.psi)?;
            return self.stream.copy(slot.slice(self.plane_stride..)?, &self.dye[0]);
        }
        (1..substeps).try_for_each(|_| self.substep(None))?;
        self.substep(Some(slot))
    }

    fn forget_slots(&mut self) {
        self.graphs.clear();
    }

    fn tune(&mut self, settings: &Settings) -> Result<()> {
        self.settings = settings.clone();
        self.scheme = Scheme::new(settings, self.size);
        self.graphs.clear();
        let diffusion = self.diffusion.ptr().cast();
        let s = self.scheme.s;
        let format = format_of::<T>();
        // SAFETY: the kernel writes one plane, which is what the buffer holds.
        unsafe { self.kernels.launch([self.size; 2], hip::Diffusion { diffusion, s, format, size: self.size as i32 }) }
    }

    fn touch(&mut self, Touch { from, to, .. }: Touch) -> Result<()> {
        let upright = |point: Vec2| Vec2::new(point.x, 1.0 - point.y);
        let going = from.is_some() && self.pointer.substeps_left > 0;
        let brush = if going { self.pointer.brush } else { upright(from.unwrap_or(to)) };
        self.pointer = Pointer { brush, target: upright(to), substeps_left: HOLD * self.scheme.substeps };
        Ok(())
    }

    fn remark(&self) -> Option<&'static str> {
        Some(if self.scheme.walls_stick { "the walls stick" } else { "the walls slip" })
    }

    fn verify(&self) -> Result<()> {
        let speed = self.stream.download(&self.runaway)?[0];
        if speed == 0.0 {
            return Ok(());
        }
        let cause = format!(
            "the fluid diverged: it reached speed {speed:.3e}, and nothing drove it faster than {:.3}",
            self.top_speed
        );
        Err(Error::new(ErrorKind::WrongResult, cause, "--set a smaller dt, or use --precision f32"))
    }

    /// How bright the streamlines are. Without the automatic brush there may be no dye to show the flow.
    fn view_parameter(&self) -> f32 {
        if self.settings.get(&STIR) > 0.0 { 0.012 } else { 0.35 }
    }
}

/// The largest difference from the table's velocities on both centrelines.
fn error_from_ghia(psi: &[f32], size: usize) -> f64 {
    let at = |x: f64, y: f64| {
        let [(i, s), (j, t)] =
            [x, y].map(|along| along * (size - 1) as f64).map(|along| (along as usize, along.fract()));
        let row = |j: usize| (1.0 - s) * f64::from(psi[j * size + i]) + s * f64::from(psi[j * size + i + 1]);
        (1.0 - t) * row(j) + t * row(j + 1)
    };
    let h = 1.0 / (size - 1) as f64;
    let table = include_str!("../../../../../assets/data/ghia1982.csv").lines();
    let rows = table.filter_map(|line| line.split(',').map(|cell| cell.parse().ok()).collect::<Option<Vec<f64>>>());
    // The first and last rows are the walls.
    super::worst(rows.filter(|row| row[0] > 0.0 && row[0] < 1.0).flat_map(|row| {
        let y = row[0];
        let u = row[1];
        let x = row[3];
        let v = row[4];
        [(at(0.5, y + h) - at(0.5, y - h)) / (2.0 * h) - u, (at(x - h, 0.5) - at(x + h, 0.5)) / (2.0 * h) - v]
    }))
}
