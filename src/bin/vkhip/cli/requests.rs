//! Turns the options into each command's request.

use vkhip::vulkan::Validation;

use super::options::{DeviceOptions, FrameOptions, JobOptions, Options, PictureOptions, RunOptions};
use crate::commands::Run;
use crate::commands::bench::{BenchRequest, Part};
use crate::commands::check::CheckRequest;
use crate::commands::window::WindowRequest;
use crate::engine::{Hardware, Job};
use crate::files::Dump;
use crate::scenes::{self, Field, Parameter, Role, Scene, Settings};
use crate::terminal::Failure;

const SEED: u64 = 1;

impl DeviceOptions {
    pub fn hardware(&self) -> Hardware {
        let validation = self.validate.then(Validation::default);
        Hardware { backend: self.backend, device: self.device.clone(), timeout: self.timeout, validation }
    }
}

impl RunOptions {
    fn sets_up_a_scene(&self) -> bool {
        let RunOptions { job, picture, frames, set, load, dump, camera } = self;
        let numbers = picture.size.is_some() || picture.seed.is_some() || frames.frames.is_some();
        job.scene.is_some() || numbers || !set.is_empty() || load.is_some() || dump.is_some() || camera.is_some()
    }

    /// Builds the run. Reads and checks the files here, so that a bad file is reported before any driver is loaded.
    pub fn run(&self, usual_scene: &'static Scene) -> Result<Run, Failure> {
        let job =
            self.job_in(self.job.scene.unwrap_or(usual_scene)).map_err(|failure| self.with_other_scenes(failure))?;
        let dump = self.dump.as_deref().map(Dump::new).transpose()?;
        let (frames, resolution) = (self.frames.frames, self.picture.resolution);
        Ok(Run { job, frames, resolution, camera: self.camera, loaded: self.load.clone(), dump })
    }

    /// Adds to the advice the scenes that would take these options, if there are any.
    fn with_other_scenes(&self, mut failure: Failure) -> Failure {
        // A pipe cannot be read again.
        if self.load.as_ref().is_some_and(|path| !path.is_file()) {
            return failure;
        }
        let takers =
            Vec::from_iter(scenes::ALL.iter().filter(|scene| self.job_in(scene).is_ok()).map(|scene| scene.name));
        if let Failure::Usage { help, .. } | Failure::Failed { help, .. } = &mut failure
            && !takers.is_empty()
        {
            *help += &format!("; --scene {} would take it", takers.join(" or "));
        }
        failure
    }

    fn job_in(&self, scene: &'static Scene) -> Result<Job, Failure> {
        let PictureOptions { size, seed, .. } = &self.picture;
        let mut job =
            Job { scene, size: *size, seed: seed.unwrap_or(SEED), sabotage: self.frames.sabotage, ..self.job.job() };
        job.check_size()?;
        job.settings = Settings::parse(job.scene.parameters, &self.set)?;
        let is_a_start =
            |parameter: &&Parameter| parameter.role == Role::InitialCondition && job.settings.has(parameter);
        if let Some(Parameter { key, .. }) =
            job.scene.parameters.iter().find(is_a_start).filter(|_| self.load.is_some())
        {
            let cause = format!("--set {key} and --load both say what to start from");
            return Err(Failure::usage(cause, "leave one of them out"));
        }
        if let Some(path) = self.load.as_deref() {
            job.load(path)?;
        }
        if let (Some(asked), Some(loaded)) = (*size, job.size)
            && asked != loaded
        {
            let cause = format!("--size is {asked}, but the loaded field is {}", job.scene.spell_size(loaded));
            return Err(Failure::usage(cause, "leave --size out; the file's shape sets it"));
        }
        if job.sabotage.is_some() && job.scene.field != Field::Stamp {
            return Err(Failure::usage("--sabotage needs something that would notice", "use `vkhip check`"));
        }
        Ok(job)
    }
}

impl Options {
    pub fn window(&self) -> Result<WindowRequest, Failure> {
        // Given the same back ends, a child process numbers the devices as this process does.
        let mut trial_arguments = vec!["probe".into(), "--window".into()];
        trial_arguments.extend(self.run.job.devices.backend.map(|backend| format!("--backend={backend}")));
        let run = self.run.run(scenes::VORTEX)?;
        let is_plain = !self.run.sets_up_a_scene();
        Ok(WindowRequest {
            run,
            is_plain,
            present: self.present,
            port: self.serve,
            overlay: !self.no_overlay,
            trial_arguments,
        })
    }
}

impl JobOptions {
    /// Returns the job with the scene's default settings.
    fn job(&self) -> Job {
        let JobOptions { precision, matmul, sync, memory, slots, .. } = *self;
        let scene = self.scene.unwrap_or(scenes::POOL);
        let settings = Settings::default();
        Job {
            scene,
            settings,
            start: None,
            size: None,
            seed: SEED,
            precision,
            matmul,
            sync,
            memory,
            slots,
            sabotage: None,
        }
    }

    pub fn check(&self, &FrameOptions { frames, sabotage }: &FrameOptions, only: Option<String>) -> CheckRequest {
        let passed_on = [
            self.devices.backend.map(|backend| format!("--backend={backend}")),
            sabotage.map(|sabotage| format!("--sabotage={sabotage}")),
            frames.map(|frames| format!("--frames={frames}")),
            self.slots.map(|slots| format!("--slots={slots}")),
            self.precision.map(|precision| format!("--precision={precision}")),
            self.matmul.map(|engine| format!("--matmul={engine:?}").to_lowercase()),
            self.sync.map(|sync| format!("--sync={sync}")),
            self.memory.map(|memory| format!("--memory={memory}")),
            self.devices.timeout.map(|timeout| format!("--timeout={}", timeout.as_secs_f64())),
            self.devices.validate.then(|| "--validate".into()),
        ];
        let passed_on = passed_on.into_iter().flatten().collect();
        let command_line = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
        let job = Job { sabotage, ..self.job() };
        CheckRequest { job, scene: self.scene, frames, only, required: Vec::new(), passed_on, command_line }
    }

    pub fn bench(
        &self,
        &PictureOptions { size, seed, resolution }: &PictureOptions,
        only: Option<Part>,
    ) -> BenchRequest {
        BenchRequest {
            job: Job { size, seed: seed.unwrap_or(SEED), ..self.job() },
            scene: self.scene,
            resolution,
            only,
        }
    }
}
