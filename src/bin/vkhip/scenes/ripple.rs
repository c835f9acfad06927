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
use vkhip::hip::blas::{Element, Layout};
use vkhip::hip::{Buffer, Slice, Stream};
use vkhip::{Error, ErrorKind, Result};

use super::format_of;
use super::settings::{Parameter, Settings};
use super::{Field, Gesture, Graphs, Oracle, Product, Reference, Scene, Setup, Simulation, Sizes, Touch};
use crate::draw::{Camera, Coverage, Drawing, Grid};
use crate::files::Start;
use crate::kernels::Kernels;

mod hip {
    include!(concat!(env!("OUT_DIR"), "/ripple.rs"));
}

const GRAVITY: Parameter =
    Parameter::new("gravity", 9.81, 0.0..=1000.0, "Gravity, in a pool of side 1").slider(0.1, 100.0);
const TENSION: Parameter =
    Parameter::new("tension", 7.3e-5, 0.0..=1.0, "Surface tension over density").slider(1e-6, 0.01);
const DEPTH: Parameter = Parameter::new("depth", 0.3, 1e-4..=100.0, "The water's depth").slider(0.02, 0.6);
const VISCOSITY: Parameter = Parameter::new("viscosity", 2e-5, 0.0..=1.0, "Kinematic viscosity").slider(2e-6, 0.002);
const DT: Parameter = Parameter::new("dt", 1.0 / 240.0, 0.0..=10.0, "The time step, in seconds").slider(2e-4, 0.04);
const RAIN: Parameter = Parameter::new("rain", 8.0, 0.0..=1000.0, "Drops a simulated second").slider(0.0, 60.0);

pub const SCENE: Scene = Scene {
    name: "ripple",
    about: "Rain on a pool. Matmuls add up its waves, and light is traced through them.",
    hint: "Click or drag on the water.",
    parameters: &[GRAVITY, TENSION, DEPTH, VISCOSITY, DT, Parameter::STEPS, RAIN],
    sizes: Sizes::FLAT,
    grid: |size, _| Grid::square(size, 3),
    // Above this, sums of heights would overflow f32.
    field: Field::Real(1e30),
    matmuls_fill_the_slot: true,
    gesture: Gesture::Brush,
    largest: super::ANY_SIZE,
    needs_f32: |_, _| false,
    drawing: Drawing {
        spirv: include_bytes!(concat!(env!("OUT_DIR"), "/ripple.spv")),
        passes: &[
            (c"refract_sun", Coverage::Map(1.5)),
            (c"gather_light", Coverage::Map(1.0)),
            (c"draw", Coverage::ListedTiles),
        ],
        backdrop: &[(c"draw_deck", Coverage::Pixels), (c"list_tiles", Coverage::Tiles), (c"restore", Coverage::Pixels)],
        volumes: &[],
        clears_counts: true,
        scratch: None,
    },
    second_view: None,
    camera: Camera::OBLIQUE,
    portrait_frame: 1,
    reference: Reference { png: include_bytes!("../../../../assets/reference/ripple.png"), size: 128, frames: 1 },
    thumbnail: include_bytes!("../../../../assets/thumbnails/ripple.png"),
    oracle: Some(Oracle {
        against: "the Cauchy–Poisson integral",
        size: 256,
        set: "rain=0 depth=0.02 steps=96",
        start: Some(|size| Start::from_fn(size, |x, y| [(-0.5 * (from_hump(x, y) / HUMP).powi(2)).exp(), 0.0])),
        error: error_from_the_integral,
        limits: [1e-5, 4e-3, 1e-3, 8e-3],
    }),
    // The arrays are Z, its factor for a step, and A; then C, D, C A and D A.
    bytes: |size, input, loaded| (16 + input) * modes(size, loaded).pow(2) + 4 * input * size * modes(size, loaded),
    start: super::in_any_precision!(Ripple),
};

/// The pool opens as if it had been raining for this many seconds.
const OPENING: f64 = 4.0;
/// Each drop is a launch, so a frame of more than this many is refused.
const MOST_DROPS: f64 = 1e4;
/// The smallest drop reaches mode 212. Unless a field was loaded, the modes beyond stay exactly zero, and are left out.
const RAIN_MODES: usize = 224;
/// How far a white pixel of a loaded picture stands above a black one.
const PICTURE_HEIGHT: f32 = 0.004;

fn modes(size: usize, loaded: bool) -> usize {
    if loaded { size } else { size.min(RAIN_MODES) }
}

struct Ripple<T> {
    stream: Stream,
    graphs: Graphs,
    kernels: Kernels,
    size: usize,
    modes: usize,
    plane_stride: usize,
    /// Z, and what a step multiplies it by.
    state: Buffer<f32>,
    turn: Buffer<f32>,
    /// `bases` holds C and D, `amplitudes` holds A, and `halfway` holds C A and D A.
    bases: Buffer<T>,
    amplitudes: Buffer<T>,
    halfway: Buffer<T>,
    products: Products<T>,
    /// For a loaded field, the smaller products to switch to once only the rain's modes are left.
    later_products: Option<Products<T>>,
    /// Twice the viscosity, summed over time. It has shrunk each mode by `exp(−damping · k²)`.
    damping: f64,
    /// An upper bound on the root mean square of the height, for all time to come.
    energy: f64,
    settings: Settings,
    random: fastrand::Rng,
    /// The part of a drop that has gathered since the last one fell.
    gathered: f64,
}

/// The five products, over the first `modes` modes along each axis.
struct Products<T> {
    modes: usize,
    along_y: Product<T, T>,
    height_and_slope_x: Product<T>,
    slope_y: Product<T>,
}

impl<T: Element> Products<T> {
    /// Plans the products over `modes` modes. The bases and A have room for `all_modes`.
    fn new(setup: &Setup, modes: usize, all_modes: usize) -> Result<Self> {
        let matmuls = setup.matmuls;
        let size = setup.size;
        let shared = Layout::PACKED.broadcast();
        let (bases, slot) = (size * all_modes, setup.plane_stride);
        let along_y = matmuls.desc(size, modes, modes).batch(2).a(Layout::TRANSPOSED.with_batch_stride(bases));
        let along_x = matmuls.desc(size, size, modes);
        let both = along_x.batch(2).a(shared).b(Layout::PACKED.with_batch_stride(bases));
        Ok(Self {
            modes,
            along_y: matmuls.plan(along_y.b(shared.with_ld(all_modes)))?,
            height_and_slope_x: matmuls.plan(both.c(Layout::PACKED.with_batch_stride(slot)))?,
            // D A starts a whole basis into its buffer, which at an odd size is not on 16 bytes.
            slope_y: matmuls.plan(along_x.alignment(super::alignment_at::<T>(size * modes)))?,
        })
    }
}

impl<T: Element> Ripple<T> {
    fn new(setup: &Setup) -> Result<Self> {
        let Setup { stream, matmuls, size, plane_stride, settings, .. } = *setup;
        let device = stream.device();
        let kernels = Kernels::load(stream, &hip::SOURCE)?;
        let modes = modes(size, setup.start.is_some());

        let products = Products::new(setup, modes, modes)?;
        let later_products = (modes > 2 * RAIN_MODES).then(|| Products::new(setup, RAIN_MODES, modes)).transpose()?;

        let state = setup.zeros(2 * modes * modes)?;
        let energy = setup.start.map_or(Ok(0.0), |start| analyse(setup, &kernels, &heights(start, size), &state))?;
        let mut ripple = Self {
            stream: stream.clone(),
            graphs: Graphs::new(matmuls),
            kernels,
            size,
            modes,
            plane_stride,
            state,
            turn: Buffer::new(device, 2 * modes * modes)?,
            bases: Buffer::new(device, 2 * size * modes)?,
            amplitudes: Buffer::new(device, modes * modes)?,
            halfway: Buffer::new(device, 2 * size * modes)?,
            products,
            later_products,
            damping: 0.0,
            energy,
            settings: Settings::default(),
            random: fastrand::Rng::with_seed(setup.seed),
            gathered: 0.0,
        };
        let (bases, format) = (ripple.bases.ptr().cast(), format_of::<T>());
        // SAFETY: the kernel writes two bases, which is what the buffer holds.
        unsafe {
            ripple.kernels.launch([size, modes], hip::Bases { bases, format, size: size as i32, modes: modes as i32 })
        }?;
        ripple.tune(settings)?;
        if setup.start.is_none() && settings.get(&RAIN) > 0.0 {
            // At least one drop, so that the scene moves from its first frame.
            ripple.gathered = 1.0;
            ripple.let_it_rain(OPENING)?;
        }
        Ok(ripple)
    }

    /// Adds the drops that fell in the last `seconds`, each advanced by its age.
    fn let_it_rain(&mut self, seconds: f64) -> Result<()> {
        let rain = self.settings.get(&RAIN);
        let dt = self.settings.get(&DT);
        self.gathered += rain * seconds;
        let count = self.gathered as usize;
        self.gathered = self.gathered.fract();
        for earlier in (0..count).rev() {
            let centre = Vec2::new(self.random.f32(), self.random.f32()) * 0.84 + 0.08;
            let radius = 0.009 + 0.009 * self.random.f32();
            let age = ((earlier as f64 + self.gathered) / rain).min(seconds);
            self.splash(centre, radius, -0.017, if dt > 0.0 { (age / dt).min(1e6) as i32 } else { 0 })?;
        }
        Ok(())
    }

    fn splash(&mut self, centre: Vec2, radius: f32, height: f32, age: i32) -> Result<()> {
        // A coarse grid cannot hold a small drop, and would ring. Spread it over more than a cell instead.
        let radius = radius.max(1.2 / self.size as f32);
        // Near a corner, a drop lands on its own three reflections.
        self.energy += f64::from(2.0 * height.abs() * PI.sqrt() * radius);
        // Beyond k r = 6 the Gaussian is below f32's precision.
        let reached = ((6.0 / (PI * radius)) as usize).min(self.modes);
        let state = self.state.ptr();
        let turn = self.turn.ptr();
        let modes = self.modes as i32;
        let splash = hip::Splash { state, turn, centre_x: centre.x, centre_y: centre.y, radius, height, age, modes };
        // SAFETY: both buffers hold two planes, and `reached` is within their side.
        unsafe { self.kernels.launch([reached; 2], splash) }
    }

    /// Takes `steps` steps, each after its own rain, so that how steps are grouped into frames changes nothing. The steps between
    /// two drops are one launch. For the last step, only the rain is added here: the step itself is in the slot's graph.
    fn approach(&mut self, steps: usize) -> Result<()> {
        let rain = self.settings.get(&RAIN);
        let dt = self.settings.get(&DT);
        let mut dry_steps = 0;
        for step in 1..=steps {
            let a_drop_falls = self.gathered + rain * dt >= 1.0;
            if dry_steps > 0 && (a_drop_falls || step == steps) {
                // SAFETY: the arguments are this simulation's buffers, which hold the planes that the kernel takes.
                unsafe { self.kernels.launch([self.products.modes; 2], self.advance(std::mem::take(&mut dry_steps))) }?;
            }
            self.let_it_rain(dt)?;
            dry_steps += 1;
        }
        Ok(())
    }

    /// Switches to the smaller products once viscosity has damped a loaded field's short waves so far that the kernel flushes them
    /// to zero.
    fn leave_out_dead_modes(&mut self) {
        let k = std::f64::consts::PI * RAIN_MODES as f64;
        let is_dead = (-self.damping * k * k).exp() < 1e-17;
        if let Some(products) = self.later_products.take_if(|_| is_dead) {
            self.graphs.clear();
            self.products = products;
        }
    }

    /// The arguments for `steps` steps with no rain. The kernel also writes A, times a power of two.
    fn advance(&self, steps: usize) -> hip::Advance {
        // A row of modes sums to at most 2 √(2 N) times the root mean square, so neither A nor C A can overflow.
        let scale = super::scale_for(2.0 * (2.0 * self.modes as f64).sqrt() * self.energy);
        let state = self.state.ptr();
        let turn = self.turn.ptr();
        let amplitudes = self.amplitudes.ptr().cast();
        let least = 1e-12 / scale;
        let format = format_of::<T>();
        let steps = steps as i32;
        let modes = self.modes as i32;
        hip::Advance { state, turn, amplitudes, scale, least, format, steps, modes }
    }
}

fn heights(start: &Start, size: usize) -> Vec<f32> {
    if let Start::Field { real, .. } = start {
        return real.clone();
    }
    let brightness = start.brightness(size);
    let mean = (brightness.iter().map(|&value| f64::from(value)).sum::<f64>() / brightness.len() as f64) as f32;
    brightness.into_iter().map(|value| (value - mean) * PICTURE_HEIGHT).collect()
}

/// Sets the real parts of `state` to the modes of `heights`, by two matmuls in f32. Returns the heights' root mean square.
fn analyse(setup: &Setup, kernels: &Kernels, heights: &[f32], state: &Buffer<f32>) -> Result<f64> {
    let stream = setup.stream;
    let matmuls = setup.matmuls;
    let size = setup.size;
    let cells = heights.len();
    let desc = matmuls.desc(size, size, size).tf32(false);
    let (along_y, along_x) = (matmuls.plan::<f32, f32>(desc.a(Layout::TRANSPOSED))?, matmuls.plan::<f32, f32>(desc)?);
    let analysis = Buffer::new(stream.device(), cells)?;
    let halfway = Buffer::new(stream.device(), cells)?;
    // SAFETY: the kernel writes one plane, which is what the buffer holds.
    unsafe { kernels.launch([size; 2], hip::Analysis { analysis: analysis.ptr(), size: size as i32 }) }?;
    let real = state.slice(..cells)?;
    stream.upload(real, heights)?;
    along_y.run(stream, 1.0, &analysis, real, 0.0, &halfway)?;
    along_x.run(stream, 1.0, &halfway, &analysis, 0.0, real)?;
    Ok((heights.iter().map(|&height| f64::from(height).powi(2)).sum::<f64>() / cells as f64).sqrt())
}

impl<T: Element> Simulation for Ripple<T> {
    fn compute(&mut self, slot: Slice<f32>, frames: usize) -> Result<()> {
        let steps = frames * self.settings.get(&Parameter::STEPS) as usize;
        self.leave_out_dead_modes();
        self.approach(steps)?;
        self.damping += 2.0 * self.settings.get(&VISCOSITY) * self.settings.get(&DT) * steps as f64;

        let advance = self.advance(steps.min(1));
        let Products { modes, along_y, height_and_slope_x, slope_y } = &self.products;
        let d_a = self.halfway.slice(self.size * modes..)?;
        let third_plane = slot.slice(2 * self.plane_stride..)?;
        let fill_the_slot = |stream: &Stream| {
            // SAFETY: the arguments are this simulation's buffers, and its graphs are dropped before them.
            unsafe { self.kernels.launch_on(stream, [*modes; 2], advance) }?;
            let unscale = advance.scale.recip();
            along_y.run(stream, 1.0, &self.bases, &self.amplitudes, 0.0, &self.halfway)?;
            height_and_slope_x.run(stream, unscale, &self.halfway, &self.bases, 0.0, slot)?;
            slope_y.run(stream, unscale, d_a, &self.bases, 0.0, third_plane)
        };
        match steps {
            0 => fill_the_slot(&self.stream),
            _ => self.graphs.run(Some(slot), advance.scale, fill_the_slot),
        }
    }

    fn forget_slots(&mut self) {
        self.graphs.clear();
    }

    fn tune(&mut self, settings: &Settings) -> Result<()> {
        let drops = settings.get(&RAIN) * settings.get(&DT) * settings.get(&Parameter::STEPS);
        if drops > MOST_DROPS {
            let cause = format!("rain × dt × steps is {drops:.0} drops a frame, and the limit is {MOST_DROPS}");
            return Err(Error::new(ErrorKind::Unsupported, cause, "use fewer steps and more --frames, or less rain"));
        }
        self.settings = settings.clone();
        let [gravity, tension, depth, viscosity, dt] =
            [GRAVITY, TENSION, DEPTH, VISCOSITY, DT].map(|key| settings.get(&key));
        let (turn, modes) = (self.turn.ptr(), self.modes as i32);
        // SAFETY: the kernel writes two planes, which is what the buffer holds.
        unsafe {
            self.kernels
                .launch([self.modes; 2], hip::Dispersion { turn, gravity, tension, depth, viscosity, dt, modes })
        }
    }

    fn touch(&mut self, Touch { from, to, .. }: Touch) -> Result<()> {
        let Some(from) = from else { return self.splash(to, 0.016, -0.024, 0) };
        // A furrow, whose depth does not depend on how often the pointer reports.
        let length = from.distance(to);
        let dents = (length / 0.016).ceil().min(16.0);
        let height = -0.22 * (length / dents).min(0.016);
        (1..=dents as usize).try_for_each(|dent| self.splash(from.lerp(to, dent as f32 / dents), 0.016, height, 0))
    }

    fn view_parameter(&self) -> f32 {
        self.settings.get(&DEPTH) as f32
    }
}

/// The radius of the oracle's hump.
const HUMP: f64 = 0.012;

/// The hump is off the middle and off the diagonal, so that a flipped or transposed field fails.
fn from_hump(x: f64, y: f64) -> f64 {
    (x - 0.48).hypot(y - 0.53)
}

/// Returns the largest difference from the integral, divided by the peak, after 0.4 s, at a few hundred cells all over the pool.
fn error_from_the_integral(heights: &[f32], size: usize) -> f64 {
    // Simpson's rule up to k r = 8. The integrand is zero at both ends.
    let (nodes, t) = (4000, 0.4);
    let term = |node: i32| {
        let dk = 8.0 / HUMP / f64::from(nodes);
        let k = f64::from(node) * dk;
        let omega = ((GRAVITY.default + TENSION.default * k * k) * k * (0.02 * k).tanh()).sqrt();
        let decay = (-k * k * (HUMP * HUMP / 2.0 + 2.0 * VISCOSITY.default * t)).exp();
        (k, f64::from(2 + 2 * (node % 2)) * dk / 3.0 * k * HUMP * HUMP * decay * (omega * t).cos())
    };
    let terms: Vec<_> = (1..nodes).map(term).collect();
    let exact = |cell: usize| {
        let [x, y] = [cell % size, cell / size].map(|index| (index as f64 + 0.5) / size as f64);
        (f64::from(heights[cell]), terms.iter().map(|(k, weight)| weight * libm::j0(k * from_hump(x, y))).sum::<f64>())
    };
    let pairs: Vec<_> = (0..size * size).step_by(97).map(exact).collect();
    super::worst(pairs.iter().map(|(got, exact)| got - exact)) / super::worst(pairs.iter().map(|pair| pair.1))
}
