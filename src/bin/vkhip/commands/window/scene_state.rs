//! What is running in the window, and changing that.

use vkhip::Context;

use super::action::Action;
use crate::commands::run::conclude;
use crate::engine::{Job, Runner};
use crate::files::Dump;
use crate::scenes::{Parameter, Scene};
use crate::terminal::Failure;

pub struct SceneState {
    pub runner: Runner,
    /// The scene that waits while the test card shows a sabotage.
    parked: Option<Runner>,
    /// The scene that is to be dumped, while the user looks at another.
    awaiting_dump: Option<Runner>,
    will_dump: bool,
    /// What the command line asked for.
    opening: Job,
    /// What a step's time is multiplied by, for a fast screen.
    time_scale: f64,
}

impl SceneState {
    pub fn new(runner: Runner, will_dump: bool) -> Self {
        Self { opening: runner.job.clone(), runner, parked: None, awaiting_dump: None, will_dump, time_scale: 1.0 }
    }

    pub fn set_time_scale(&mut self, time_scale: f64) -> Result<(), Failure> {
        self.time_scale = time_scale;
        self.tune()
    }

    /// Sets a parameter. On failure, nothing has changed.
    pub fn set(&mut self, parameter: &Parameter, value: f64) -> Result<(), Failure> {
        let before = self.runner.job.settings.clone();
        self.runner.job.settings.set(parameter, value);
        // One setting may narrow another's range.
        self.runner.job.settings.fit_to_grid(self.runner.job.scene.parameters, self.runner.sizing.size);
        self.tune().inspect_err(|_| self.runner.job.settings = before)
    }

    fn tune(&mut self) -> Result<(), Failure> {
        let Job { scene, settings, .. } = &self.runner.job;
        let mut scaled = settings.clone();
        if let Some(dt) = scene.dt().filter(|_| !scene.sizes.fills_the_frame) {
            scaled.set(dt, settings.get(dt) * self.time_scale);
        }
        Ok(self.runner.work.simulation.tune(&scaled)?)
    }

    /// Whether `change` asks for what is there already.
    pub fn has(&self, change: &Action) -> bool {
        let Runner { job, sizing, .. } = &self.runner;
        match *change {
            Action::Scene(scene) => scene.name == job.scene.name,
            Action::Size(size) => size == sizing.size,
            Action::Precision(precision) => precision == sizing.precision,
            Action::Sync(sync) => sync == self.runner.ring().sync(),
            Action::Memory(memory) => memory == self.runner.ring().memory(),
            Action::Slots(slots) => slots == sizing.slots,
            Action::Break(sabotage) => sabotage == job.sabotage,
            _ => false,
        }
    }

    /// Applies `change`. The new simulation or handoff is complete before the old one is dropped. `resolution` is the window's.
    pub fn change(&mut self, change: &Action, context: &Context, resolution: [u32; 2]) -> Result<(), Failure> {
        let mut job = change.applied_to(&self.runner.job);
        match change {
            Action::Sync(_) | Action::Memory(_) | Action::Slots(_) => return self.runner.rewire(job, context),
            Action::Break(None) if self.parked.is_some() => {
                self.unpark();
                return Ok(());
            }
            Action::Scene(scene) if self.resume(scene) => return self.tune(),
            Action::Load(path) => job.load(path)?,
            Action::Reset if job.scene.name == self.opening.scene.name => job.settings = self.opening.settings.clone(),
            Action::Reset => job.settings = Default::default(),
            _ => {}
        }
        let quality = self.runner.work.renderer.quality;
        if !self.will_dump {
            job = job.fitted(context, quality, resolution)?.0;
        }
        let mut new = Runner::new(job.fitted_to_its_grid(), context, quality)?;
        if !matches!(change, Action::Scene(_) | Action::Reset | Action::Break(_)) {
            new.work.camera = self.runner.work.camera;
        }
        let old = std::mem::replace(&mut self.runner, new);
        match change {
            Action::Break(Some(_)) if old.job.sabotage.is_none() => self.parked = Some(old),
            Action::Scene(_) => self.leave(old),
            _ => {}
        }
        self.tune()
    }

    /// Goes back to `scene`, if that is waiting, and says whether it was.
    fn resume(&mut self, scene: &Scene) -> bool {
        let is_it = |runner: &mut Runner| runner.job.scene.name == scene.name;
        let Some(waiting) = self.parked.take_if(is_it).or_else(|| self.awaiting_dump.take_if(is_it)) else {
            return false;
        };
        self.parked = None;
        self.runner = waiting;
        self.runner.work.meter = None;
        true
    }

    /// Drops the scene that another has replaced, unless it is the one to dump.
    fn leave(&mut self, replaced: Runner) {
        let left = self.parked.take().unwrap_or(replaced);
        if self.will_dump && left.job.scene.name == self.opening.scene.name {
            self.awaiting_dump = Some(left);
        }
    }

    /// Dumps the scene that the command line asked for, and judges the last scene. Returns the lines to print.
    pub fn conclude(mut self, dump: Option<Dump>) -> Result<Vec<String>, Failure> {
        self.unpark();
        let Some(mut asked_for) = self.awaiting_dump else { return conclude(&mut self.runner, dump) };
        let mut lines = conclude(&mut asked_for, dump)?;
        lines.extend(conclude(&mut self.runner, None)?);
        Ok(lines)
    }

    /// Goes back to the scene that a sabotage interrupted, if there is one.
    fn unpark(&mut self) {
        if let Some(parked) = self.parked.take() {
            self.runner = parked;
            self.runner.work.meter = None;
        }
    }
}
