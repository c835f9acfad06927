//! Rain on a pool. Water is dispersive, so a drop spreads into a train of rings, which no local stencil gives.
//!
//! The state is a complex amplitude Z for each cosine mode. With `A = Re Z`, the basis C and its derivative D:
//!
//! ```text
//! height = (C A) Cᵀ      slope along x = (C A) Dᵀ      slope along y = (D A) Cᵀ
//! ```
//!
//! That is five products, of which the last three write straight into the shared buffer.

use std::f32::consts::PI;

use glam::Vec2;
use vkhip::Result;
use vkhip::half::{bf16, f16};
use vkhip::hip::blas::{Element, Layout, Matmul, Operands};
use vkhip::hip::{Buffer, Slice, Stream};

use super::{Precision, Scene, Setup, Simulation};
use crate::draw::{Drawing, Threads};
use crate::kernels::{self, Kernels};
use crate::settings::Parameter;

mod hip {
    include!(concat!(env!("OUT_DIR"), "/ripple.rs"));
}

const GRAVITY: Parameter = Parameter::new("gravity", 9.81, 0.0..=1000.0, "Gravity, in a pool of side 1");
const TENSION: Parameter = Parameter::new("tension", 7.3e-5, 0.0..=1.0, "Surface tension over density");
const DEPTH: Parameter = Parameter::new("depth", 0.3, 1e-4..=100.0, "The water's depth");
const VISCOSITY: Parameter = Parameter::new("viscosity", 2e-5, 0.0..=1.0, "Kinematic viscosity");
const DT: Parameter = Parameter::new("dt", 1.0 / 240.0, 0.0..=10.0, "Seconds a step");
const STEPS: Parameter = Parameter::new("steps", 1.0, 1.0..=10_000.0, "Steps a frame").whole();
const RAIN: Parameter = Parameter::new("rain", 8.0, 0.0..=1000.0, "Drops a simulated second");

pub const SCENE: Scene = Scene {
    name: "ripple",
    parameters: &[GRAVITY, TENSION, DEPTH, VISCOSITY, DT, STEPS, RAIN],
    drawing: Drawing {
        spirv: include_bytes!(concat!(env!("OUT_DIR"), "/ripple.spv")),
        passes: &[
            (c"refract_sun", Threads::Map(1.5)),
            (c"gather_light", Threads::Map(1.0)),
            (c"draw", Threads::Pixels),
        ],
    },
    // Two complex planes, and five of inputs. Loading a field takes two more for a moment, in place of the five.
    bytes_per_cell: |input| 16 + (5 * input).max(8),
    start: |setup| match setup.precision {
        Precision::F32 | Precision::Tf32 => Ok(Box::new(Ripple::<f32>::new(setup)?)),
        Precision::F16 => Ok(Box::new(Ripple::<f16>::new(setup)?)),
        Precision::Bf16 => Ok(Box::new(Ripple::<bf16>::new(setup)?)),
    },
};

/// The pool opens as if it had been raining for this many seconds.
const OPENING: f64 = 4.0;
/// Of the drops that fall in one frame, only the latest are added. It takes a frame of many seconds to reach this.
const MAX_DROPS: usize = 256;

struct Ripple<T> {
    stream: Stream,
    kernels: Kernels,
    size: usize,
    /// Elements from one plane of a slot to the next.
    plane_stride: usize,
    /// Z, and what a step multiplies it by.
    state: Buffer<f32>,
    turn: Buffer<f32>,
    /// C and D; A; then C A and D A.
    bases: Buffer<T>,
    amplitudes: Buffer<T>,
    halfway: Buffer<T>,
    along_y: Matmul<T, T>,
    height_and_slope_x: Matmul<T>,
    slope_y: Matmul<T>,
    /// An upper bound on the root mean square of the height, for all time to come.
    energy: f64,
    depth: f32,
    dt: f64,
    steps: i32,
    rain: f64,
    random: fastrand::Rng,
    /// The part of a drop that has gathered since the last one fell.
    gathered: f64,
}

impl<T: Element> Ripple<T> {
    fn new(setup: &Setup) -> Result<Self> {
        let Setup { stream, size, plane_stride, settings, .. } = *setup;
        let (device, cells) = (stream.device(), size * size);
        let kernels = Kernels::load(stream, &hip::SOURCE)?;

        // Plans come before buffers, since checking a plan borrows as much memory as its operands.
        let shared = Layout::PACKED.broadcast();
        let into_slot =
            setup.matmul().batch(2).a(shared).b(Layout::TRANSPOSED).c(Layout::PACKED.with_batch_stride(plane_stride));
        // D A starts a whole plane into its buffer, which at an odd size is not on 16 bytes.
        let alignment = 1 << (cells * size_of::<T>()).trailing_zeros().min(4);
        let along_y = Matmul::new(stream, &setup.matmul().batch(2).b(shared))?;
        let height_and_slope_x = Matmul::new(stream, &into_slot)?;
        let slope_y = Matmul::new(stream, &setup.matmul().b(Layout::TRANSPOSED).alignment(alignment))?;

        let state = Buffer::new(device, 2 * cells)?;
        stream.fill(&state, 0.0)?;
        let energy = setup.field.map_or(Ok(0.0), |heights| analyse(setup, &kernels, heights, &state))?;

        let mut ripple = Self {
            stream: stream.clone(),
            kernels,
            size,
            plane_stride,
            state,
            turn: Buffer::new(device, 2 * cells)?,
            bases: Buffer::new(device, 2 * cells)?,
            amplitudes: Buffer::new(device, cells)?,
            halfway: Buffer::new(device, 2 * cells)?,
            along_y,
            height_and_slope_x,
            slope_y,
            energy,
            depth: settings.get(&DEPTH) as f32,
            dt: settings.get(&DT),
            steps: settings.get(&STEPS) as i32,
            rain: settings.get(&RAIN),
            random: fastrand::Rng::with_seed(setup.seed),
            gathered: 0.0,
        };
        let [gravity, tension, depth, viscosity, dt] =
            [GRAVITY, TENSION, DEPTH, VISCOSITY, DT].map(|key| settings.get(&key));
        let (bases, turn, side) = (ripple.bases.ptr().cast(), ripple.turn.ptr(), size as i32);
        // SAFETY: each kernel writes two planes, which is what its buffer holds.
        unsafe {
            ripple.kernels.launch(size, hip::Bases { bases, format: kernels::format::<T>(), size: side })?;
            ripple
                .kernels
                .launch(size, hip::Dispersion { turn, gravity, tension, depth, viscosity, dt, size: side })?;
        }
        if setup.field.is_none() && ripple.rain > 0.0 {
            // At least one drop, so that the scene moves from its first frame.
            ripple.gathered = 1.0;
            ripple.let_it_rain(OPENING)?;
        }
        Ok(ripple)
    }

    /// Adds the drops of the last `seconds`, each as old as it is.
    fn let_it_rain(&mut self, seconds: f64) -> Result<()> {
        self.gathered += self.rain * seconds;
        let count = self.gathered as usize;
        self.gathered = self.gathered.fract();
        for earlier in (0..count.min(MAX_DROPS)).rev() {
            let centre = Vec2::new(self.random.f32(), self.random.f32()) * 0.84 + 0.08;
            let radius = 0.009 + 0.009 * self.random.f32();
            let age = ((earlier as f64 + self.gathered) / self.rain).min(seconds);
            self.splash(centre, radius, -0.017, if self.dt > 0.0 { (age / self.dt).min(1e6) as i32 } else { 0 })?;
        }
        Ok(())
    }

    fn splash(&mut self, centre: Vec2, radius: f32, height: f32, age: i32) -> Result<()> {
        // A coarse grid cannot hold a small drop, and would ring. Spread it over more than a cell instead.
        let radius = radius.max(1.2 / self.size as f32);
        // Near a corner, a drop lands on its own three reflections.
        self.energy += f64::from(2.0 * height.abs() * PI.sqrt() * radius);
        // Beyond k r = 6 the Gaussian is below f32's precision.
        let modes = ((6.0 / (PI * radius)) as usize).min(self.size);
        let (state, turn, size) = (self.state.ptr(), self.turn.ptr(), self.size as i32);
        let splash = hip::Splash { state, turn, centre_x: centre.x, centre_y: centre.y, radius, height, age, size };
        // SAFETY: both buffers hold two planes, and `modes` is within their side.
        unsafe { self.kernels.launch(modes, splash) }
    }

    /// The power of two that amplitudes are multiplied by before they are shortened. Unscaled, they underflow f16.
    ///
    /// A row of modes sums to at most `2 √(2 N)` times the root mean square, so neither A nor C A can overflow.
    fn scale(&self) -> f32 {
        let largest = 2.0 * (2.0 * self.size as f64).sqrt() * self.energy;
        2f32.powi((60_000.0 / largest).log2().floor().clamp(-120.0, 120.0) as i32)
    }
}

/// Sets the real parts of `state` to the modes of `heights`, by two matmuls in f32. It gives their root mean square.
fn analyse(setup: &Setup, kernels: &Kernels, heights: &[f32], state: &Buffer<f32>) -> Result<f64> {
    let (stream, cells) = (setup.stream, heights.len());
    let desc = setup.matmul().tf32(false);
    let (along_y, along_x) =
        (Matmul::<f32>::new(stream, &desc.a(Layout::TRANSPOSED))?, Matmul::<f32>::new(stream, &desc)?);
    let (analysis, halfway) = (Buffer::new(stream.device(), cells)?, Buffer::new(stream.device(), cells)?);
    // SAFETY: the kernel writes one plane, which is what the buffer holds.
    unsafe { kernels.launch(setup.size, hip::Analysis { analysis: analysis.ptr(), size: setup.size as i32 }) }?;
    let real = state.slice(..cells)?;
    stream.upload(real, heights)?;
    along_y.run(stream, Operands::new(&analysis, real, &halfway))?;
    along_x.run(stream, Operands::new(&halfway, &analysis, real))?;
    Ok((heights.iter().map(|&height| f64::from(height).powi(2)).sum::<f64>() / cells as f64).sqrt())
}

impl<T: Element> Simulation for Ripple<T> {
    fn compute(&mut self, slot: Slice<f32>, advance: bool) -> Result<()> {
        let steps = if advance { self.steps } else { 0 };
        self.let_it_rain(f64::from(steps) * self.dt)?;
        let (state, turn, amplitudes) = (self.state.ptr(), self.turn.ptr(), self.amplitudes.ptr().cast());
        let (format, size, scale) = (kernels::format::<T>(), self.size as i32, self.scale());
        // SAFETY: the state and the turn hold two planes each, and the amplitudes one of `format`.
        unsafe {
            self.kernels.launch(self.size, hip::Advance { state, turn, amplitudes, scale, format, steps, size })
        }?;

        let (stream, unscale) = (&self.stream, scale.recip());
        let (d_a, third_plane) = (self.halfway.slice(self.size * self.size..)?, slot.slice(2 * self.plane_stride..)?);
        self.along_y.run(stream, Operands::new(&self.bases, &self.amplitudes, &self.halfway))?;
        self.height_and_slope_x.run(stream, Operands::new(&self.halfway, &self.bases, slot).alpha(unscale))?;
        self.slope_y.run(stream, Operands::new(d_a, &self.bases, third_plane).alpha(unscale))
    }

    fn touch(&mut self, from: Option<Vec2>, to: Vec2) -> Result<()> {
        let Some(from) = from else { return self.splash(to, 0.016, -0.024, 0) };
        // A furrow, whose depth does not depend on how often the pointer reports.
        let length = from.distance(to);
        let dents = (length / 0.016).ceil().min(16.0);
        let height = -0.22 * (length / dents).min(0.016);
        (1..=dents as usize).try_for_each(|dent| self.splash(from.lerp(to, dent as f32 / dents), 0.016, height, 0))
    }

    fn view_parameter(&self) -> f32 {
        self.depth
    }

    fn matmul_fallback(&self) -> Option<&vkhip::Error> {
        self.along_y.fallback_reason().or(self.height_and_slope_x.fallback_reason()).or(self.slope_y.fallback_reason())
    }
}

#[cfg(test)]
mod tests {
    use vkhip::hip::{Backend, Device};

    use super::*;
    use crate::settings::Settings;

    /// `--dump` gives the height alone, so the slopes are checked here.
    #[test]
    fn the_other_two_planes_are_the_slopes_of_the_first() {
        let (size, plane_stride, kx, ky) = (21, 448, 3.0 * PI, 7.0 * PI);
        let cells = || (0..size * size).map(|cell| [cell % size, cell / size].map(|i| (i as f32 + 0.5) / size as f32));
        let heights: Vec<_> = cells().map(|[x, y]| (kx * x).cos() * (ky * y).cos()).collect();
        let stream = &Stream::new(&Device::open(&Backend::Cpu.devices().unwrap()[0]).unwrap()).unwrap();
        let (settings, precision, field) = (&Settings::default(), Precision::F32, Some(&heights[..]));
        let setup = Setup { stream, size, plane_stride, precision, engine: None, settings, seed: 0, field };
        let slot = Buffer::new(stream.device(), 3 * plane_stride).unwrap();
        Ripple::<f32>::new(&setup).unwrap().compute((&slot).into(), false).unwrap();

        let planes = stream.download(&slot).unwrap();
        for (cell, [x, y]) in cells().enumerate() {
            let slopes = [-kx * (kx * x).sin() * (ky * y).cos(), -ky * (kx * x).cos() * (ky * y).sin()];
            for (plane, slope) in (1..).zip(slopes) {
                assert!((planes[plane * plane_stride + cell] * PI * size as f32 - slope).abs() < 1e-3);
            }
        }
    }
}
