//! What to simulate, and how. It is checked and loaded before any driver is.

use std::path::Path;
use std::rc::Rc;

use vkhip::hip::blas::Engine;
use vkhip::{Context, Memory, SyncMode};

use super::{Machine, Sabotage};
use crate::files::{SIZES, Start};
use crate::scenes::{Field, Precision, Scene, Settings};
use crate::terminal::Failure;

pub const MAX_SLOTS: usize = 64;

/// Each option that is `None` is chosen by the program.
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
    /// Returns this job with another scene, at that scene's defaults. A size does not carry over between 2-D and 3-D scenes.
    pub fn with_scene(&self, scene: &'static Scene) -> Self {
        let size = self.size.filter(|_| scene.sizes == self.scene.sizes);
        Self { scene, size, settings: Settings::default(), start: None, ..*self }
    }

    /// Returns the job with each setting moved to a value that its grid can carry. Use it after the size is changed in the window.
    pub fn fitted_to_its_grid(mut self) -> Self {
        if let Some(size) = self.size {
            self.settings.fit_to_grid(self.scene.parameters, size);
        }
        self
    }

    /// Whether cuBLASLt or hipBLASLt multiplies. Only they use matrix units, for which the short precisions are meant.
    pub fn uses_a_gpus_matmul_library(&self, context: &Context) -> bool {
        !context.computes_on_cpu() && self.matmul != Some(Engine::Builtin) && context.hip().matmul_library().is_ok()
    }

    /// Refuses a size that its scene does not have.
    pub fn check_size(&self) -> Result<(), Failure> {
        let (Scene { name, sizes, .. }, least) = (self.scene, SIZES.start());
        match self.size.filter(|&size| size > sizes.most) {
            None => Ok(()),
            Some(size) => Err(Failure::usage(
                format!("{name} has no size {size}"),
                format!("use a whole number from {least} to {}", sizes.most),
            )),
        }
    }

    /// Starts from a file. A field sets the size too.
    pub fn load(&mut self, path: &Path) -> Result<(), Failure> {
        if self.scene.field == Field::Stamp {
            return Err(Failure::usage("this scene has nothing to load", "choose another --scene"));
        }
        let start = Start::load(path, self.scene.array_kind())?;
        self.size = start.size().or(self.size);
        self.start = Some(Rc::new(start));
        Ok(())
    }
}
