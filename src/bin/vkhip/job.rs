//! What to simulate, and how. It is checked and loaded before any driver is.

use std::path::Path;
use std::rc::Rc;

use vkhip::hip::blas::Engine;
use vkhip::{Memory, SyncMode};

use crate::files::{self, Start};
use crate::options::Options;
use crate::sabotage::Sabotage;
use crate::scenes::{Field, Precision, Scene};
use crate::settings::Settings;
use crate::{Error, Result};

/// What is `None` is left to the program.
#[derive(Clone)]
pub struct Job {
    pub scene: &'static Scene,
    pub settings: Settings,
    pub start: Option<Rc<Start>>,
    pub size: Option<usize>,
    pub seed: u64,
    pub precision: Option<Precision>,
    pub matmul: Option<Engine>,
    pub sync: Option<SyncMode>,
    pub memory: Option<Memory>,
    pub slots: Option<usize>,
    pub sabotage: Option<Sabotage>,
}

impl Job {
    /// All that the command line asks for.
    pub fn new(options: &Options) -> Result<Self> {
        let mut job = Self::of(options.scene(), options);
        job.settings = Settings::parse(job.scene.parameters, &options.set)?;
        options.dump.as_deref().map_or(Ok(()), files::check_writable)?;
        options.load.as_deref().map_or(Ok(()), |path| job.load(path))?;
        if let (Some(asked), Some(loaded)) = (options.size, job.size)
            && asked != loaded
        {
            let cause = format!("--size is {asked}, but the loaded field is {loaded} × {loaded}");
            return Err(Error::usage(cause, "leave --size out; the file's shape sets it"));
        }
        if job.sabotage.is_some() && job.scene.field != Field::Stamp {
            return Err(Error::usage(
                "--sabotage needs something that would notice",
                "use `vkhip check`, or --scene testcard",
            ));
        }
        Ok(job)
    }

    /// A scene as it opens, run in the way that the command line asks for.
    pub fn of(scene: &'static Scene, options: &Options) -> Self {
        let Options { size, seed, precision, matmul, sync, memory, slots, sabotage, .. } = *options;
        Self {
            scene,
            settings: Settings::default(),
            start: None,
            size,
            seed,
            precision,
            matmul,
            sync,
            memory,
            slots,
            sabotage,
        }
    }

    pub fn load(&mut self, path: &Path) -> Result<()> {
        Start::load(path, self.scene.field).map(|start| self.start_from(start))
    }

    pub fn start_from(&mut self, start: Start) {
        (self.size, self.start) = (start.size().or(self.size), Some(Rc::new(start)));
    }
}
