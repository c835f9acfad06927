//! Turbulence in a box: the Navier–Stokes equations in three dimensions, by a spectral method whose transforms are matmuls.
//!
//! `solver.rs` takes the steps, with the matmuls of `transform.rs`, and `ink.rs` has the ink that the flow carries. This file
//! chooses what flows, and when.

mod flows;
mod ink;
mod line;
mod max_speed;
mod physical;
mod pours;
mod shadow;
mod solver;
mod taylor_green;
#[cfg(test)]
mod tests;
mod tracers;
mod transform;
mod views;

use std::f64::consts::PI;

use flows::{InitialCondition, TOUR};
use glam::{DVec3, Vec3};
use ink::Ink;
use solver::{Damping, Solver};
use transform::Resolution;
use views::drawn;
use vkhip::hip::blas::Element;
use vkhip::hip::{Slice, Stream};
use vkhip::{Error, ErrorKind, Result};

use super::settings::{Parameter, Role, Settings};
use super::{Chart, Field, Gesture, Matmuls, Precision, Reference, Scene, Setup, Simulation, Sizes};
use crate::draw::{Camera, Ray};
use crate::files::Start;

mod hip {
    include!(concat!(env!("OUT_DIR"), "/vortex.rs"));
}

mod ink_kernels {
    include!(concat!(env!("OUT_DIR"), "/ink.rs"));
}

const VIEW: Parameter = Parameter::choice(
    "view",
    &["auto", "ink", "vortices"],
    "What is drawn; auto is the ink, but the vortices of Taylor-Green and of a loaded field",
);
const FLOW: Parameter =
    Parameter::choice("flow", InitialCondition::WORDS, "What it starts from; the tour plays one after another")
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
    about: "Ink in a box of turbulent water. Matmuls take the flow between modes and cells, and cast the ink's shadow.",
    hint: "Click to fire a smoke ring. Drag in the box to pour ink and stir, and outside it to look around.",
    parameters: &[FLOW, VIEW, VISCOSITY, FILTER, DT, Parameter::STEPS, PROJECT],
    sizes: Sizes {
        most: 512,
        on_gpu: 192,
        on_cpu: 48,
        offered_on_gpu: &[64, 96, 128, 160, 192, 256, 320, 384, 512],
        offered_on_cpu: &[36, 40, 48, 64, 96],
        fills_the_frame: true,
    },
    grid: views::grid_of_ink,
    field: Field::Velocity(1e15),
    matmuls_fill_the_slot: true,
    gesture: Gesture::Shot,
    largest: super::ANY_SIZE,
    needs_f32: |_, _| false,
    drawing: views::INK,
    second_view: Some(views::VORTICES),
    camera: Camera::AROUND_A_CUBE,
    portrait_frame: 600,
    reference: Reference { png: include_bytes!("../../../../../assets/reference/vortex.png"), size: 32, frames: 30 },
    thumbnail: include_bytes!("../../../../../assets/thumbnails/vortex.png"),
    oracle: Some(taylor_green::ORACLE),
    bytes: |size, input, _| {
        let resolution = Resolution::new(size);
        solver::bytes(resolution, drawn(size), input)
            + physical::bytes(resolution)
            + tracers::bytes(resolution)
            + shadow::bytes(size, input)
    },
    start: super::in_any_precision!(Vortex),
};

/// On the tour, a flow thins out for this long before the next begins, and the next thickens for as long.
const FADE: f64 = 0.3;
/// After a smoke ring is fired or a stroke is made, the tour stays on the same flow for at least this long.
const TIME_FOR_A_SHOT: f64 = 5.0;
/// The share of a loaded field's energy that projecting it may lose.
const MOST_LOSS: f64 = 0.05;
/// The sources pour at least this often.
const LONGEST_POUR: f64 = 0.02;
/// The least time between the points of a chart.
const CHART_STEP: f64 = 0.09;

struct Vortex<T> {
    stream: Stream,
    matmuls: Matmuls,
    resolution: Resolution,
    solver: Solver<T>,
    ink: Ink<T>,
    /// The initial condition of the current flow, or `None` for a loaded field.
    flow: Option<InitialCondition>,
    /// Where the pointer has stirred since the last frame, from first to last.
    stroke: Option<[DVec3; 2]>,
    /// The error that stopped the flow, if it has diverged.
    failure: Option<Error>,
    settings: Settings,
    random: fastrand::Rng,
    /// Simulated time since the flow began.
    time: f64,
    tour: Option<Tour>,
    /// The enstrophy chart, which exists only for the Taylor–Green flow.
    chart: Option<Chart>,
}

struct Tour {
    /// How many flows have gone before.
    played: usize,
    ends_at: f64,
}

impl<T: Element> Vortex<T> {
    fn new(setup: &Setup) -> Result<Self> {
        let resolution = Resolution::new(setup.size);
        let mut vortex = Self {
            stream: setup.stream.clone(),
            matmuls: setup.matmuls.clone(),
            resolution,
            solver: Solver::new(setup, resolution, drawn(setup.size))?,
            ink: Ink::new(setup, resolution)?,
            flow: None,
            stroke: None,
            failure: None,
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
        physical::to_modes(&self.in_f32(), self.resolution, velocity, &self.solver.state)?;
        self.solver.project_and_rescale(3.0 * super::worst(velocity.iter().map(|&value| value.into())))?;
        if self.settings.get(&PROJECT) == 1.0 {
            return Ok(());
        }
        let energy = |velocity: &[f32]| velocity.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>();
        let loaded = energy(velocity);
        let lost = loaded - energy(&physical::from_modes(&self.in_f32(), self.resolution, &self.solver.state)?);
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
        let Some(flow) = InitialCondition::of_word(self.settings.get(&FLOW) as usize) else {
            return self.begin_on_tour(0);
        };
        self.tour = None;
        self.begin(flow)?;
        self.chart = matches!(flow, InitialCondition::TaylorGreen(_)).then(taylor_green::chart);
        self.add_to_chart()
    }

    fn begin_on_tour(&mut self, played: usize) -> Result<()> {
        let (flow, ends_at) = TOUR[played % TOUR.len()];
        self.tour = Some(Tour { played, ends_at });
        self.begin(flow)
    }

    fn begin(&mut self, flow: InitialCondition) -> Result<()> {
        self.time = 0.0;
        self.chart = None;
        self.flow = Some(flow);
        self.failure = None;
        self.solver.stop()?;
        self.ink.clear()?;
        if let InitialCondition::TaylorGreen(speed) = flow {
            // The Taylor–Green vortex is the mode (1, 1, 1) of u, and the same mode of v with the opposite sign.
            let modes = self.resolution.modes;
            for (component, value) in [speed, -speed].into_iter().enumerate() {
                let index = ((component * modes + 1) * modes + 1) * modes + 1;
                self.stream.fill(self.solver.state.slice(index..=index)?, value)?;
            }
            self.solver.project_and_rescale(speed.into())?;
        }
        let core = flows::core_for(self.resolution.cells);
        if flow == InitialCondition::Plumes {
            let (rings, puffs) = pours::on_their_way(core, &mut self.random);
            self.ink.begin_plumes(puffs)?;
            return rings.iter().try_for_each(|ring| self.solver.add(ring));
        }
        let lines = flow.lines(core, &mut self.random);
        if self.shows_ink() {
            self.ink.begin_around(&lines)?;
        }
        lines.iter().try_for_each(|line| self.solver.add(line))
    }

    fn shows_ink(&self) -> bool {
        match VIEW.words[self.settings.get(&VIEW) as usize] {
            // Taylor–Green has no ink, and the tour must not show an empty box.
            _ if self.tour.is_some() && matches!(self.flow, Some(InitialCondition::TaylorGreen(_))) => false,
            "auto" => !matches!(self.flow, None | Some(InitialCondition::TaylorGreen(_))),
            view => view == "ink",
        }
    }

    /// Hidden ink is not advected, unless its weight drives the flow. So showing the ink again restarts the flow.
    fn change_the_view(&mut self) -> Result<()> {
        match self.flow {
            _ if self.ink.has_sources() => Ok(()),
            _ if !self.shows_ink() => self.ink.clear(),
            None | Some(InitialCondition::TaylorGreen(_) | InitialCondition::Rest) => Ok(()),
            Some(flow) => self.begin(flow),
        }
    }

    /// Adds a vortex ring that the user made with the pointer.
    fn disturb(&mut self, ring: &line::Line) -> Result<()> {
        if let Some(tour) = &mut self.tour {
            tour.ends_at = tour.ends_at.max(self.time + TIME_FOR_A_SHOT);
        }
        // The flow is no longer the one that was published.
        self.chart = None;
        self.solver.add(ring)
    }

    /// Runs `work`, unless the flow has diverged. A divergence is kept for [`Simulation::verify`] to report, so that a window can
    /// pause.
    fn unless_diverged(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.failure.is_none() {
            match work(self) {
                Err(error) if error.kind() == ErrorKind::WrongResult => self.failure = Some(error),
                other => other?,
            }
        }
        Ok(())
    }

    fn finish_the_stroke(&mut self) -> Result<()> {
        let Some([from, to]) = self.stroke.take().filter(|[from, to]| from != to) else { return Ok(()) };
        self.disturb(&flows::push(flows::core_for(self.resolution.cells), from, to))
    }

    /// How far the picture has faded out: normally 0, and 1 at the moment when the tour changes flow.
    fn faded(&self) -> f64 {
        let Some(tour) = &self.tour else { return 0.0 };
        let since_the_last = if tour.played > 0 { self.time } else { f64::INFINITY };
        1.0 - (since_the_last.min(tour.ends_at - self.time) / FADE).clamp(0.0, 1.0)
    }

    fn advance_a_frame(&mut self) -> Result<()> {
        if let Some(tour) = self.tour.as_ref().filter(|tour| self.time >= tour.ends_at) {
            self.begin_on_tour(tour.played + 1)?;
        }
        let [dt, steps, viscosity, filter] =
            [DT, Parameter::STEPS, VISCOSITY, FILTER].map(|key| self.settings.get(&key));
        // The sources pour a little at a time, however long a frame is.
        let parts = if self.ink.has_sources() { (steps * dt / LONGEST_POUR).ceil().max(1.0) } else { 1.0 };
        for _ in 0..parts as u64 {
            let elapsed = steps * dt / parts;
            self.solver.advance(elapsed, dt, Damping { viscosity, filter }, &mut self.ink.tracers)?;
            self.time += elapsed;
            self.ink.age(self.time, elapsed)?;
        }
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
        self.unless_diverged(|vortex| {
            vortex.finish_the_stroke()?;
            (0..frames).try_for_each(|_| vortex.advance_a_frame())
        })?;
        if self.shows_ink() { self.ink.write(slot) } else { self.solver.write_vorticity(slot.cast()?) }
    }

    fn tune(&mut self, settings: &Settings) -> Result<()> {
        let showed_ink = self.shows_ink();
        let before = std::mem::replace(&mut self.settings, settings.clone());
        if before.get(&FLOW) != settings.get(&FLOW) {
            return self.begin_as_set();
        }
        if showed_ink == self.shows_ink() { Ok(()) } else { self.change_the_view() }
    }

    fn shoot(&mut self, ray: Ray) -> Result<()> {
        let Some(ring) = flows::shot(flows::core_for(self.resolution.cells), ray) else { return Ok(()) };
        if self.shows_ink() {
            self.ink.take_the_next_colour();
            self.ink.pour_around(&ring)?;
        }
        self.unless_diverged(|vortex| vortex.disturb(&ring))
    }

    fn stir(&mut self, from: Vec3, to: Vec3, is_first: bool) -> Result<()> {
        let [from, to] = [from, to].map(|place| PI * place.as_dvec3());
        self.stroke = Some([self.stroke.map_or(from, |[start, _]| start), to]);
        if is_first {
            self.ink.take_the_next_colour();
        }
        if self.shows_ink() { self.ink.pour_along(from, to) } else { Ok(()) }
    }

    fn replay(&mut self) -> Result<()> {
        self.begin_as_set()
    }

    fn field(&self) -> Result<Option<Vec<f32>>> {
        physical::from_modes(&self.in_f32(), self.resolution, &self.solver.state).map(Some)
    }

    fn verify(&self) -> Result<()> {
        self.failure.clone().map_or_else(|| self.solver.latest_speed().map(drop), Err)
    }

    fn chart(&self) -> Option<&Chart> {
        self.chart.as_ref()
    }

    fn remark(&self) -> Option<&'static str> {
        self.flow.is_none().then_some("a loaded flow has no ink and no sources")
    }

    fn view(&self) -> usize {
        usize::from(!self.shows_ink())
    }

    /// In the ink view, the area of a tracer. In the vortices view, a factor on the isosurface's level.
    fn view_parameter(&self) -> f32 {
        let faded = self.faded();
        (if self.shows_ink() { self.ink.area_of_a_tracer() * (1.0 - faded).powi(3) } else { 1.0 + 0.9 * faded * faded })
            as f32
    }
}
