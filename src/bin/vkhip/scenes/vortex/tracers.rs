//! The ink's tracers: pouring them, advecting them through a step, and depositing their weight on the grid.
//!
//! Tracers and flow leapfrog. As a step begins, the tracers go from the middle of the last step to the middle of this one, in the
//! velocity between the two. So they read one velocity, and their weight is where the step needs it.

use std::f64::consts::PI;

use glam::DVec3;
use vkhip::Result;
use vkhip::hip::blas::{DataType, Element};
use vkhip::hip::{Buffer, DevicePtr, Slice, Stream};

use super::ink_kernels as hip;
use super::transform::Resolution;
use crate::draw::format_number;
use crate::kernels::Kernels;
use crate::scenes::{Setup, format_of};

/// The bits of `Tracer` in `ink.hip`.
pub type Tracer = [u32; 4];

/// A tracer fades over this last share of its life.
const FADING: f32 = 0.6;

/// How many tracers a flow has at a size. It is about 0.17 million at 48, 2 million at 96, and 8 million at 256.
pub fn count_for(size: usize) -> usize {
    let power = if size < 96 { 3.55 } else { 1.414 };
    ((2e6 * (size as f64 / 96.0).powf(power)).min(12e6) as usize).next_multiple_of(256)
}

/// How many tracers there are in all: the flow's, and an eighth as many again for the pointer.
pub fn total_for(size: usize) -> usize {
    count_for(size) / 8 * 9
}

/// The most memory that the tracers and their working buffers take.
pub fn bytes(resolution: Resolution) -> usize {
    size_of::<Tracer>() * total_for(resolution.cells)
        + 16 * (resolution.cells + 2).pow(3)
        + 4 * resolution.padded.pow(3)
}

/// Who poured a tracer. Each owner has a pool, in which it recycles the oldest tracers first.
#[derive(Clone, Copy)]
pub enum Owner {
    Flow,
    Pointer,
}

pub struct Pool {
    pub tracers: Buffer<Tracer>,
    /// The index of the oldest tracer, where the next pour starts.
    pub oldest: usize,
    /// Whether pouring goes on, so that the oldest must fade.
    pub fades: bool,
    pub is_empty: bool,
}

impl Pool {
    /// What `freshness` in `ink.hip` calls `per_turn`.
    pub fn per_turn(&self) -> f32 {
        if self.fades { 1.0 / (FADING * self.tracers.len() as f32) } else { 0.0 }
    }
}

/// Ink that fills the volume swept by a ball moving from `from` to `to`.
#[derive(Clone, Copy, Default)]
pub struct Pour {
    pub from: DVec3,
    pub to: DVec3,
    pub radius: f64,
    /// The fraction of the pool's tracers that this pour takes.
    pub share: f64,
    pub colour: u8,
    /// From 0 to 1.
    pub opacity: f64,
    /// A tracer's weight, in [`Tracers::unit_of_weight`]. It is negative for ink that rises.
    pub weight: i16,
}

pub struct Tracers {
    stream: Stream,
    kernels: Kernels,
    resolution: Resolution,
    pools: [Pool; 2],
    /// The velocity at the step's start, as the kernel `Interleave` lays it out.
    velocities: Buffer<u8>,
    velocity_type: DataType,
    /// How far the tracers' time is behind the flow's: half of the last step.
    lag: f64,
    loads: Buffer<i32>,
    /// The downward force on a tracer of weight 1. While it is 0, ink does not act on the flow.
    pub unit_of_weight: f64,
    seed: i32,
}

impl Tracers {
    /// Makes both pools, with `count` tracers in the flow's. All tracers start unused.
    pub fn new(setup: &Setup, kernels: &Kernels, resolution: Resolution, count: usize) -> Result<Self> {
        let pool = |len| setup.zeros(len).map(|tracers| Pool { tracers, oldest: 0, fades: true, is_empty: true });
        // A GPU is short of bandwidth, and a CPU slow to convert.
        let velocity_type = if setup.stream.device().info().is_gpu() { DataType::F16 } else { DataType::F32 };
        Ok(Self {
            stream: setup.stream.clone(),
            kernels: kernels.clone(),
            resolution,
            pools: [pool(count)?, pool(count / 8)?],
            velocities: setup.zeros(4 * velocity_type.size() * (resolution.cells + 2).pow(3))?,
            velocity_type,
            lag: 0.0,
            loads: setup.zeros(resolution.padded.pow(3))?,
            unit_of_weight: 0.0,
            seed: setup.seed as i32,
        })
    }

    pub fn pool(&self, owner: Owner) -> &Pool {
        &self.pools[owner as usize]
    }

    pub fn is_empty(&self) -> bool {
        self.pools.iter().all(|pool| pool.is_empty)
    }

    /// Whether the ink acts on the flow.
    pub fn has_weight(&self) -> bool {
        self.unit_of_weight != 0.0
    }

    /// Removes all of an owner's ink. `fades` says whether the ink that it pours from now on fades.
    pub fn empty(&mut self, owner: Owner, fades: bool) -> Result<()> {
        let pool = &mut self.pools[owner as usize];
        if !pool.is_empty {
            self.stream.fill(Slice::from(&pool.tracers).cast::<u32>()?, 0)?;
        }
        pool.oldest = 0;
        pool.fades = fades;
        pool.is_empty = true;
        if self.is_empty() {
            self.lag = 0.0;
        }
        Ok(())
    }

    fn next_seed(&mut self) -> i32 {
        self.seed = self.seed.wrapping_add(0x3c6e_f372);
        self.seed
    }

    /// Pours ink by recycling the owner's oldest tracers.
    pub fn pour(&mut self, owner: Owner, pour: Pour) -> Result<()> {
        let seed = self.next_seed();
        let pool = &mut self.pools[owner as usize];
        let count = pool.tracers.len();
        // A share is rounded up or down at random, so that many small pours add up.
        let rounding = f64::from(seed as u32) / 2f64.powi(32);
        let poured = ((pour.share * count as f64 + rounding) as usize).min(count);
        if poured == 0 {
            return Ok(());
        }
        let [from, to] = [pour.from, pour.to].map(|place| (place / PI).as_vec3().to_array());
        let arguments = hip::Pour {
            tracers: pool.tracers.ptr().cast(),
            from,
            to,
            radius: (pour.radius / PI) as f32,
            ink: i32::from(pour.weight) << 16
                | i32::from((255.0 * pour.opacity).ceil() as u8) << 8
                | i32::from(pour.colour),
            first: pool.oldest as i32,
            poured: poured as i32,
            count: count as i32,
            seed,
        };
        pool.oldest = (pool.oldest + poured) % count;
        pool.is_empty = false;
        // SAFETY: the kernel wraps round within the pool, and no two of its threads write the same tracer.
        unsafe { self.kernels.launch([poured, 1], arguments) }
    }

    /// Advects the tracers. Call this as a step of `dt` begins, with the velocity times `scale` in the first three cubes of
    /// `cells`.
    pub fn carry<T: Element>(&mut self, cells: &Buffer<T>, scale: f64, dt: f64) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let side = self.resolution.cells;
        let stride = self.resolution.padded as i32;
        let format = format_number(self.velocity_type);
        let interleave = hip::Interleave {
            cells: cells.ptr().cast(),
            velocities: self.velocities.ptr(),
            cells_format: format_of::<T>(),
            format,
            side: side as i32,
            stride,
        };
        // SAFETY: the cells are cubes of that stride, and the velocities have a layer more on each side.
        unsafe { self.kernels.launch([(side + 2).pow(2), side + 2], interleave) }?;

        let interval = self.lag + dt / 2.0;
        self.lag = dt / 2.0;
        let mut loads = DevicePtr::NULL;
        if self.has_weight() {
            self.stream.fill(&self.loads, 0)?;
            loads = self.loads.ptr();
        }
        let seed = self.next_seed();
        for pool in self.pools.iter().filter(|pool| !pool.is_empty) {
            let carry = hip::Carry {
                tracers: pool.tracers.ptr().cast(),
                velocities: self.velocities.ptr(),
                loads,
                factor: (interval / (PI * scale)) as f32,
                per_turn: pool.per_turn(),
                oldest: pool.oldest as i32,
                count: pool.tracers.len() as i32,
                format,
                side: side as i32,
                stride,
                seed,
            };
            // SAFETY: a thread has one tracer, and the kernel clamps each place to the velocities and to the loads.
            unsafe { self.kernels.launch([pool.tracers.len(), 1], carry) }?;
        }
        Ok(())
    }

    /// Returns the sum of the tracers' weights in each cell, and the factor that turns it into a force per unit volume. Returns
    /// `None` if the ink is weightless.
    pub fn loads(&self) -> Option<(DevicePtr<i32>, f64)> {
        let per_volume = self.unit_of_weight * (self.resolution.cells as f64 / PI).powi(3);
        self.has_weight().then(|| (self.loads.ptr(), per_volume))
    }
}
