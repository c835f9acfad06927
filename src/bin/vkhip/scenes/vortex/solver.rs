//! Stepping the flow through time.
//!
//! ```text
//! ∂u/∂t = u × ω − ∇p + ν ∇²u − (the ink's weight) ẑ
//! ```
//!
//! The state is u's modes. To evaluate the right-hand side, the solver transforms u and ω to physical space, takes their cross
//! product, and transforms that back to modes. A step evaluates the right-hand side four times.

use vkhip::hip::blas::Element;
use vkhip::hip::{Buffer, DevicePtr, Slice, Stream};
use vkhip::{Error, ErrorKind, Result};

use super::hip;
use super::line::Line;
use super::max_speed::MaxSpeedReadback;
use super::tracers::Tracers;
use super::transform::{Direction, Resolution, Transform, VELOCITY, VORTICITY};
use crate::kernels::Kernels;
use crate::scenes::{Setup, format_of};

/// A step is stable while dt × the number of modes × the top speed is no more than this.
const CFL_LIMIT: f64 = 2.4;
const MOST_SUBSTEPS: f64 = 10_000.0;
/// The matmuls' inputs are scaled so that the top speed is this. f16 can then hold speeds 64 times higher, and far lower ones.
const SCALED_SPEED: f64 = 1024.0;
/// The speed that stands in for zero, since the scales divide by the speed.
const STILL: f64 = 1e-25;
/// Ink that has weight soon brings a still fluid to this speed, so the scales then assume at least this speed.
const STIRRED: f64 = 0.5;
/// The stage number at which the kernel `Stage` only projects, and takes no step.
const PROJECT_ONLY: i32 = 4;

/// What takes energy out of the flow.
#[derive(Clone, Copy, Default)]
pub struct Damping {
    pub viscosity: f64,
    pub filter: f64,
}

pub struct Solver<T> {
    stream: Stream,
    kernels: Kernels,
    resolution: Resolution,
    to_physical: Transform<T>,
    to_modes: Transform<T>,
    to_slot: Transform<T>,
    /// The velocity's modes. After writing to them, call [`project_and_rescale`](Self::project_and_rescale).
    pub state: Buffer<f32>,
    /// The modes of u and ω at which the next right-hand side is evaluated. Between steps they match `state`.
    inputs: Buffer<T>,
    /// The factor by which u is scaled in `inputs`.
    scale: f64,
    physical: Buffer<T>,
    rhs: Buffer<T>,
    scratch: [Buffer<T>; 2],
    max_speed: MaxSpeedReadback,
    /// The largest |u| + |v| + |w|, as it was one step ago.
    speed: f64,
    /// The `scale` at which the speed was last measured, until that measurement has been read.
    unread: Option<f64>,
}

/// The lengths, in elements, of `inputs`, `physical`, `rhs` and the two `scratch` buffers.
fn lengths(resolution: Resolution, drawn: Resolution) -> [usize; 5] {
    let [first, second] = [0, 1].map(|index| (6 * resolution.between()[index]).max(3 * drawn.between()[index]));
    [6 * resolution.modes.pow(3), 6 * resolution.padded.pow(3), 4 * 3 * resolution.modes.pow(3), first, second]
}

/// The memory that the solver takes, when a matmul's input element has `input` bytes.
pub fn bytes(resolution: Resolution, drawn: Resolution, input: usize) -> usize {
    input * lengths(resolution, drawn).iter().sum::<usize>()
        + 4 * 3 * resolution.modes.pow(3)
        + resolution.padded.pow(3)
}

impl<T: Element> Solver<T> {
    /// Makes a fluid at rest. Its vorticity will be drawn at the resolution `drawn`.
    pub fn new(setup: &Setup, resolution: Resolution, drawn: Resolution) -> Result<Self> {
        let kernels = Kernels::load(setup.stream, &hip::SOURCE)?;
        let [inputs, physical, rhs, first, second] = lengths(resolution, drawn);
        Ok(Self {
            stream: setup.stream.clone(),
            resolution,
            to_physical: Transform::new(
                setup.matmuls,
                Direction::ToPhysical,
                resolution,
                &[VELOCITY, VORTICITY].concat(),
            )?,
            to_modes: Transform::new(setup.matmuls, Direction::ToModes, resolution, &VELOCITY)?,
            to_slot: Transform::new(setup.matmuls, Direction::ToPhysical, drawn, &VORTICITY)?,
            state: setup.zeros(3 * resolution.modes.pow(3))?,
            inputs: setup.zeros(inputs)?,
            scale: 1.0,
            physical: setup.zeros(physical)?,
            rhs: setup.zeros(rhs)?,
            scratch: [setup.zeros(first)?, setup.zeros(second)?],
            max_speed: MaxSpeedReadback::new(setup, &kernels, resolution.padded)?,
            speed: STILL,
            unread: None,
            kernels,
        })
    }

    /// Queues steps that add up to `time`. None is longer than `longest`, or than the speed allows.
    pub fn advance(&mut self, time: f64, longest: f64, damping: Damping, tracers: &mut Tracers) -> Result<()> {
        let mut left = time;
        while left > 0.0 {
            self.read_speed()?;
            if tracers.loads().is_some() && self.speed < STIRRED {
                self.speed = STIRRED;
                self.rescale(STIRRED)?;
            }
            let stable = CFL_LIMIT / (self.resolution.modes as f64 * self.speed);
            if longest > MOST_SUBSTEPS * stable {
                let cause = format!(
                    "at a speed of {:.1e}, a dt of {longest:e} needs more than {MOST_SUBSTEPS} substeps",
                    self.speed
                );
                return Err(Error::new(ErrorKind::InvalidArgument, cause, format!("--set dt={stable:.0e} suits it")));
            }
            // The 1e-6 keeps a rounding error in the time from adding a step.
            let steps = (left / stable.min(longest) - 1e-6).ceil().max(1.0);
            self.step(left / steps, damping, tracers)?;
            left -= left / steps;
        }
        Ok(())
    }

    /// Takes one fourth-order Runge–Kutta step. The damping is integrated exactly.
    fn step(&mut self, dt: f64, damping: Damping, tracers: &mut Tracers) -> Result<()> {
        let rhs_scale = self.scale * self.vorticity_scale() / SCALED_SPEED;
        for stage in 0..4 {
            self.to_physical_space()?;
            if stage == 0 {
                tracers.carry(&self.physical, self.scale, dt)?;
            }
            self.cross(stage == 0, tracers.loads().map(|(loads, factor)| (loads, factor * rhs_scale)))?;
            let rhs = self.rhs.slice(stage * self.state.len()..)?;
            self.to_modes.run(&self.stream, (&self.physical).into(), &self.scratch, rhs)?;
            if stage == 3 {
                self.scale = SCALED_SPEED / self.speed;
            }
            self.stage(stage as i32, dt, rhs_scale, damping)?;
        }
        Ok(())
    }

    /// No vorticity is much above the top speed times the highest wavenumber.
    fn vorticity_scale(&self) -> f64 {
        self.scale / self.resolution.modes as f64
    }

    /// Transforms u and ω from the modes in `inputs` to physical space, in `physical`.
    fn to_physical_space(&self) -> Result<()> {
        self.to_physical.run(&self.stream, (&self.inputs).into(), &self.scratch, (&self.physical).into())
    }

    /// Computes u × ω in `physical`, and subtracts any `loads` (the ink's weight) times their factor.
    fn cross(&mut self, measures_speed: bool, loads: Option<(DevicePtr<i32>, f64)>) -> Result<()> {
        let (loads, load_scale) = loads.unwrap_or((DevicePtr::NULL, 0.0));
        let side = self.resolution.padded;
        let cross = hip::Cross {
            cells: self.physical.ptr().cast(),
            speeds: if measures_speed { self.max_speed.speeds() } else { DevicePtr::NULL },
            loads,
            scale: SCALED_SPEED.recip() as f32,
            load_scale: load_scale as f32,
            format: format_of::<T>(),
            side: side as i32,
        };
        // SAFETY: there are six cubes of cells and one of loads, and a speed for each thread.
        unsafe { self.kernels.launch([side * side / 4, side], cross) }?;
        if measures_speed {
            self.max_speed.note(&self.stream)?;
            self.unread = Some(self.scale);
        }
        Ok(())
    }

    fn stage(&self, stage: i32, dt: f64, rhs_scale: f64, damping: Damping) -> Result<()> {
        let modes = self.resolution.modes;
        let arguments = hip::Stage {
            state: self.state.ptr(),
            rhs: self.rhs.ptr().cast(),
            inputs: self.inputs.ptr().cast(),
            step: (dt / rhs_scale) as f32,
            viscosity: (damping.viscosity * dt / 2.0) as f32,
            filter: (damping.filter * modes as f64 * dt / 2.0) as f32,
            velocity_scale: self.scale as f32,
            vorticity_scale: self.vorticity_scale() as f32,
            stage,
            format: format_of::<T>(),
            modes: modes as i32,
        };
        // SAFETY: `state` is one field of modes, `inputs` is two, and `rhs` is four right-hand sides.
        unsafe { self.kernels.launch([modes * modes / 4, modes], arguments) }
    }

    /// Returns the top speed. Waits for the last measurement, and fails if the flow has diverged.
    pub fn latest_speed(&self) -> Result<f64> {
        let Some(scale) = self.unread else { return Ok(self.speed) };
        let scaled = f64::from(self.max_speed.read()?);
        if scaled > 60.0 * SCALED_SPEED {
            let help = "please report it, with the output of `vkhip check`";
            return Err(Error::new(ErrorKind::WrongResult, "the vortex scene has diverged", help));
        }
        // A flow that has all but stopped may have underflowed.
        Ok(((scaled + 1e-3) / scale).max(STILL))
    }

    fn read_speed(&mut self) -> Result<()> {
        self.speed = self.latest_speed()?;
        self.unread = None;
        Ok(())
    }

    /// Adopts a new `state`, whose top speed is not far above `about`. Removes any divergence, and waits for the stream.
    pub fn project_and_rescale(&mut self, about: f64) -> Result<()> {
        self.read_speed()?;
        self.rescale(about.max(STILL))?;
        self.to_physical_space()?;
        self.cross(true, None)?;
        self.read_speed()?;
        self.rescale(self.speed)
    }

    fn rescale(&mut self, speed: f64) -> Result<()> {
        self.scale = SCALED_SPEED / speed;
        self.stage(PROJECT_ONLY, 0.0, 1.0, Damping::default())
    }

    pub fn stop(&mut self) -> Result<()> {
        // The last measurement may be of a flow that has diverged.
        self.unread = None;
        self.stream.fill(&self.state, 0.0)?;
        self.project_and_rescale(STILL)
    }

    pub fn add(&mut self, line: &Line) -> Result<()> {
        let modes = self.resolution.modes;
        let factors = Buffer::from_slice(&self.stream, &line.factors(modes))?;
        let (blobs, state) = (line.points.len() as i32, self.state.ptr());
        let add = hip::AddLine { state, factors: factors.ptr(), blobs, modes: modes as i32 };
        // SAFETY: the state is one field of modes, and each blob has its nine factors. `factors` outlives the wait below.
        unsafe { self.kernels.launch([modes * modes / 4, modes], add) }?;
        self.project_and_rescale(self.speed + line.circulation.abs() / line.core)
    }

    /// Queues the matmuls that write ω, times some factor, into a slot.
    pub fn write_vorticity(&self, slot: Slice<T>) -> Result<()> {
        self.to_slot.run(&self.stream, self.inputs.slice(self.state.len()..)?, &self.scratch, slot)
    }

    /// The mean of |ω|² / 2. It waits for the stream.
    pub fn enstrophy(&self) -> Result<f64> {
        let modes = self.resolution.modes;
        // Between steps, `physical` is free to use as scratch.
        let sums = Slice::from(&self.physical).cast::<f32>()?.slice(..modes * modes / 4)?;
        let enstrophy = hip::Enstrophy { state: self.state.ptr(), sums: sums.ptr(), modes: modes as i32 };
        // SAFETY: the state is one field of modes, and there is a sum for each thread.
        unsafe { self.kernels.launch([sums.len(), 1], enstrophy) }?;
        Ok(self.stream.download(sums)?.into_iter().map(f64::from).sum())
    }
}
