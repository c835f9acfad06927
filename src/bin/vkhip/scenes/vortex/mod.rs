//! Turbulence in a box: the Navier–Stokes equations in three dimensions, by a spectral method whose transforms are matmuls.
//!
//! `solver.rs` takes the steps, with the matmuls of `transform.rs`. This file chooses what flows, and when.

mod cells;
mod flows;
mod line;
mod solver;
mod speedometer;
mod taylor_green;
mod transform;

use flows::{Opening, TOUR};
use solver::{Damping, Solver};
use transform::Sides;
use vkhip::hip::blas::Element;
use vkhip::hip::{Slice, Stream};
use vkhip::{Error, ErrorKind, Result};

use super::settings::{Parameter, Role, Settings};
use super::{Chart, Field, Gesture, Matmuls, Precision, Reference, Scene, Setup, Simulation, Sizes};
use crate::draw::{Camera, Coverage, Drawing, Grid, Ray};
use crate::files::Start;

mod hip {
    include!(concat!(env!("OUT_DIR"), "/vortex.rs"));
}

const FLOW: Parameter =
    Parameter::choice("flow", Opening::WORDS, "What it starts from; the tour plays one after another")
        .role(Role::InitialCondition);
const PROJECT: Parameter =
    Parameter::new("project", 0.0, 0.0..=1.0, "1 loads a field even if it is far from any flow of this box")
        .whole()
        .role(Role::Loading);
const VISCOSITY: Parameter =
    Parameter::new("viscosity", 2.5e-4, 0.0..=1e3, "The kinematic viscosity").slider(1e-5, 1e-2);
const FILTER: Parameter =
    Parameter::new("filter", 1.0, 0.0..=1e3, "How fast the finest eddies are damped; 0 for benchmarks")
        .slider(0.0, 4.0);
const DT: Parameter =
    Parameter::new("dt", 0.008, 0.0..=1e6, "The time step, which is cut shorter while the speed needs that")
        .slider(0.001, 0.03);

pub const SCENE: Scene = Scene {
    name: "vortex",
    about: "Smoke rings collide and burst in a box. Matmuls take the flow between modes and cells.",
    hint: "Click to fire a ring, and drag to look around. Red vortices lie along x, blue along y, and gold upright.",
    parameters: &[FLOW, VISCOSITY, FILTER, DT, Parameter::STEPS, PROJECT],
    sizes: Sizes {
        most: 512,
        on_gpu: 192,
        on_cpu: 48,
        offered_on_gpu: &[64, 96, 128, 160, 192, 256, 320, 384, 512],
        offered_on_cpu: &[32, 48, 64, 96],
        fills_the_frame: true,
    },
    grid: |size, precision| Grid::cube(drawn(size).cells, 3, precision.data_type()),
    field: Field::Velocity(1e15),
    matmuls_fill_the_slot: true,
    gesture: Gesture::Shot,
    largest: super::ANY_SIZE,
    needs_f32: |_, _| false,
    drawing: Drawing {
        spirv: include_bytes!(concat!(env!("OUT_DIR"), "/vortex.spv")),
        passes: &[
            (c"gather", Coverage::Volume(2)),
            (c"summarise", Coverage::Volume(8)),
            (c"choose_level", Coverage::Square(1)),
            (c"illuminate", Coverage::Volume(2)),
            (c"cast_shadows", Coverage::Map(0.375)),
            (c"draw", Coverage::Pixels),
        ],
        backdrop: &[],
        volumes: &[1, 2, 8, 2],
        clears_counts: false,
    },
    camera: Camera::AROUND_A_CUBE,
    portrait_frame: 500,
    reference: Reference { png: include_bytes!("../../../../../assets/reference/vortex.png"), size: 32, frames: 60 },
    thumbnail: include_bytes!("../../../../../assets/thumbnails/vortex.png"),
    oracle: Some(taylor_green::ORACLE),
    bytes: |size, input, _| solver::bytes(Sides::new(size), drawn(size), input) + cells::bytes(Sides::new(size)),
    start: super::in_any_precision!(Vortex),
};

/// On the tour, a flow thins out for this long before the next begins, and the next thickens for as long.
const FADE: f64 = 0.3;
/// The tour waits at least this long for a ring that was fired.
const TIME_FOR_A_SHOT: f64 = 5.0;
/// The share of a loaded field's energy that projecting it may lose.
const MOST_LOSS: f64 = 0.05;
/// The least time between the points of a chart.
const CHART_STEP: f64 = 0.09;

/// The cells of a slot. Modes can be sampled anywhere, so a coarse flow is drawn from a finer grid than its own.
fn drawn(size: usize) -> Sides {
    let sides = Sides::new(size);
    sides.sampled_at((2 * sides.modes).clamp(32, 192).max(sides.padded))
}

struct Vortex<T> {
    stream: Stream,
    matmuls: Matmuls,
    sides: Sides,
    solver: Solver<T>,
    settings: Settings,
    random: fastrand::Rng,
    /// Since the flow began.
    time: f64,
    tour: Option<Tour>,
    /// While the flow is Taylor and Green's.
    chart: Option<Chart>,
}

struct Tour {
    /// How many flows have gone before.
    played: usize,
    ends_at: f64,
}

impl<T: Element> Vortex<T> {
    fn new(setup: &Setup) -> Result<Self> {
        let sides = Sides::new(setup.size);
        let mut vortex = Self {
            stream: setup.stream.clone(),
            matmuls: setup.matmuls.clone(),
            sides,
            solver: Solver::new(setup, sides, drawn(setup.size))?,
            settings: setup.settings.clone(),
            random: fastrand::Rng::with_seed(setup.seed),
            time: 0.0,
            tour: None,
            chart: None,
        };
        match setup.start {
            Some(Start::Field { real: velocity, .. }) => vortex.load(velocity)?,
            _ => vortex.begin_as_set()?,
        }
        Ok(vortex)
    }

    fn load(&mut self, velocity: &[f32]) -> Result<()> {
        cells::to_modes(&self.in_f32(), self.sides, velocity, &self.solver.state)?;
        self.solver.changed(3.0 * super::worst(velocity.iter().map(|&value| value.into())))?;
        if self.settings.get(&PROJECT) == 1.0 {
            return Ok(());
        }
        let energy = |velocity: &[f32]| velocity.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>();
        let loaded = energy(velocity);
        let lost = loaded - energy(&cells::from_modes(&self.in_f32(), self.sides, &self.solver.state)?);
        if lost <= MOST_LOSS * loaded {
            return Ok(());
        }
        let cause = format!(
            "the loaded field is not a flow of this box: projecting it loses {:.1}% of its energy",
            100.0 * lost / loaded
        );
        let help = "its axes may not be in the order [component, z, y, x], it may be of a periodic box where ours has walls, \
                    or it may have divergence or detail finer than the modes; --set project=1 accepts the loss";
        Err(Error::new(ErrorKind::InvalidArgument, cause, help))
    }

    fn in_f32(&self) -> Matmuls {
        Matmuls { precision: Precision::F32, ..self.matmuls.clone() }
    }

    fn begin_as_set(&mut self) -> Result<()> {
        let Some(flow) = Opening::of_word(self.settings.get(&FLOW) as usize) else { return self.begin_on_tour(0) };
        self.tour = None;
        self.begin(flow)?;
        self.chart = matches!(flow, Opening::TaylorGreen(_)).then(taylor_green::chart);
        self.add_to_chart()
    }

    fn begin_on_tour(&mut self, played: usize) -> Result<()> {
        let (flow, ends_at) = TOUR[played % TOUR.len()];
        self.tour = Some(Tour { played, ends_at });
        self.begin(flow)
    }

    fn begin(&mut self, flow: Opening) -> Result<()> {
        self.time = 0.0;
        self.chart = None;
        self.solver.stop()?;
        if let Opening::TaylorGreen(speed) = flow {
            // It is one mode of u, and the same of v.
            let modes = self.sides.modes;
            for (component, value) in [speed, -speed].into_iter().enumerate() {
                let index = ((component * modes + 1) * modes + 1) * modes + 1;
                self.stream.fill(self.solver.state.slice(index..=index)?, value)?;
            }
            self.solver.changed(speed.into())?;
        }
        flow.lines(flows::core_for(self.sides.cells), &mut self.random)
            .iter()
            .try_for_each(|line| self.solver.add(line))
    }

    fn advance_a_frame(&mut self) -> Result<()> {
        if let Some(tour) = self.tour.as_ref().filter(|tour| self.time >= tour.ends_at) {
            self.begin_on_tour(tour.played + 1)?;
        }
        let [dt, steps, viscosity, filter] =
            [DT, Parameter::STEPS, VISCOSITY, FILTER].map(|key| self.settings.get(&key));
        self.solver.advance(steps * dt, dt, Damping { viscosity, filter })?;
        self.time += steps * dt;
        self.add_to_chart()
    }

    fn add_to_chart(&mut self) -> Result<()> {
        if let Some(chart) = &mut self.chart
            && chart.measured.last().is_none_or(|&[last, _]| self.time >= last + CHART_STEP && last < chart.end())
        {
            chart.measured.push([self.time, self.solver.enstrophy()?]);
        }
        Ok(())
    }
}

impl<T: Element> Simulation for Vortex<T> {
    fn compute(&mut self, slot: Slice<f32>, frames: usize) -> Result<()> {
        (0..frames).try_for_each(|_| self.advance_a_frame())?;
        self.solver.write_vorticity(slot.cast()?)
    }

    fn tune(&mut self, settings: &Settings) -> Result<()> {
        let before = std::mem::replace(&mut self.settings, settings.clone());
        if before.get(&FLOW) == settings.get(&FLOW) { Ok(()) } else { self.begin_as_set() }
    }

    fn shoot(&mut self, ray: Ray) -> Result<()> {
        let Some(ring) = flows::shot(flows::core_for(self.sides.cells), ray) else { return Ok(()) };
        if let Some(tour) = &mut self.tour {
            tour.ends_at = tour.ends_at.max(self.time + TIME_FOR_A_SHOT);
        }
        // The flow is no longer the one that was published.
        self.chart = None;
        self.solver.add(&ring)
    }

    fn replay(&mut self) -> Result<()> {
        self.begin_as_set()
    }

    fn field(&self) -> Result<Option<Vec<f32>>> {
        cells::from_modes(&self.in_f32(), self.sides, &self.solver.state).map(Some)
    }

    fn verify(&self) -> Result<()> {
        self.solver.latest_speed().map(drop)
    }

    fn chart(&self) -> Option<&Chart> {
        self.chart.as_ref()
    }

    /// What the level of the surface is multiplied by.
    fn view_parameter(&self) -> f32 {
        let Some(tour) = &self.tour else { return 1.0 };
        let since_the_last = if tour.played > 0 { self.time } else { f64::INFINITY };
        let faded = 1.0 - (since_the_last.min(tour.ends_at - self.time) / FADE).clamp(0.0, 1.0);
        (1.0 + 0.9 * faded * faded) as f32
    }
}
