//! What to time.

use vkhip::Context;

use crate::engine::{Job, Machine};
use crate::scenes::Scene;

/// What `bench` is to time. Each option that is `Some`, here or in the job, narrows the run.
pub struct BenchRequest {
    pub job: Job,
    pub scene: Option<&'static Scene>,
    pub resolution: Option<[u32; 2]>,
    pub only: Option<Part>,
}

impl BenchRequest {
    /// The size at which scenes are drawn.
    pub fn picture_size(&self, context: &Context) -> [u32; 2] {
        self.resolution.unwrap_or(if context.draws_on_cpu() { [640, 400] } else { [1920, 1080] })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Handoff,
    Images,
    Matmul,
    Output,
    Scenes,
    Window,
}

impl Part {
    pub const ALL: &[Part] = &[Part::Handoff, Part::Images, Part::Matmul, Part::Output, Part::Scenes, Part::Window];
    /// The parts that run without `--only`: all but the last, which needs a display.
    pub const USUAL: &[Part] = Self::ALL.split_at(Self::ALL.len() - 1).0;

    pub fn name(self) -> &'static str {
        match self {
            Part::Handoff => "handoff",
            Part::Images => "images",
            Part::Matmul => "matmul",
            Part::Output => "output",
            Part::Scenes => "scenes",
            Part::Window => "window",
        }
    }
}

/// What was asked for, or else all the usual values.
pub fn asked_or<T: Copy>(asked: Option<T>, usual: &[T]) -> Vec<T> {
    asked.map_or(usual.into(), |asked| vec![asked])
}
