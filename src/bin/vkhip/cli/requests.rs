//! From the options to what each command is asked for.

use vkhip::vulkan::Validation;

use super::options::Options;
use crate::commands::Run;
use crate::commands::bench::{BenchRequest, Part};
use crate::commands::check::CheckRequest;
use crate::commands::window::WindowRequest;
use crate::engine::{Hardware, Job};
use crate::files::Dump;
use crate::scenes::{self, Field, Settings};
use crate::terminal::Failure;

impl Options {
    pub fn hardware(&self) -> Hardware {
        let validation = self.validate.then(Validation::default);
        Hardware { backend: self.backend, device: self.device.clone(), timeout: self.timeout, validation }
    }

    /// The scene as it opens.
    fn job(&self) -> Job {
        let Options { size, seed, precision, matmul, sync, memory, slots, sabotage, .. } = *self;
        let (scene, settings) = (self.scene.unwrap_or(scenes::ALL[0]), Settings::default());
        Job { scene, settings, start: None, size, seed, precision, matmul, sync, memory, slots, sabotage }
    }

    /// It reads and checks the files, so that what is wrong with them is said before any driver is loaded.
    pub fn run(&self) -> Result<Run, Failure> {
        let mut job = self.job();
        job.settings = Settings::parse(job.scene.parameters, &self.set)?;
        let dump = self.dump.as_deref().map(Dump::new).transpose()?;
        self.load.as_deref().map_or(Ok(()), |path| job.load(path))?;
        if let (Some(asked), Some(loaded)) = (self.size, job.size)
            && asked != loaded
        {
            let cause = format!("--size is {asked}, but the loaded field is {loaded} × {loaded}");
            return Err(Failure::usage(cause, "leave --size out; the file's shape sets it"));
        }
        if job.sabotage.is_some() && job.scene.field != Field::Stamp {
            return Err(Failure::usage(
                "--sabotage needs something that would notice",
                "use `vkhip check`, or --scene testcard",
            ));
        }
        Ok(Run { job, frames: self.frames, resolution: self.resolution, loaded: self.load.clone(), dump })
    }

    pub fn window(&self) -> Result<WindowRequest, Failure> {
        // With the same back ends, a child numbers the devices as we do.
        let mut trial_arguments = vec!["probe".into(), "--window".into()];
        trial_arguments.extend(self.backend.map(|backend| format!("--backend={backend}")));
        Ok(WindowRequest { run: self.run()?, present: self.present, overlay: !self.no_overlay, trial_arguments })
    }

    pub fn check(&self, only: Option<String>) -> CheckRequest {
        let passed_on = [
            self.backend.map(|backend| format!("--backend={backend}")),
            self.sabotage.map(|sabotage| format!("--sabotage={sabotage}")),
            self.frames.map(|frames| format!("--frames={frames}")),
            self.slots.map(|slots| format!("--slots={slots}")),
            self.precision.map(|precision| format!("--precision={precision}")),
            self.matmul.map(|engine| format!("--matmul={engine:?}").to_lowercase()),
            self.sync.map(|sync| format!("--sync={sync}")),
            self.memory.map(|memory| format!("--memory={memory}")),
            self.timeout.map(|timeout| format!("--timeout={}", timeout.as_secs_f64())),
            self.validate.then(|| "--validate".into()),
        ];
        let passed_on = passed_on.into_iter().flatten().collect();
        let command_line = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
        CheckRequest { job: self.job(), scene: self.scene, frames: self.frames, only, passed_on, command_line }
    }

    pub fn bench(&self, only: Option<Part>) -> BenchRequest {
        BenchRequest { job: self.job(), scene: self.scene, resolution: self.resolution, only }
    }
}
