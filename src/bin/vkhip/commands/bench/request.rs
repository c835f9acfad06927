//! What to time.

use crate::engine::Job;
use crate::scenes::Scene;

/// What is `Some`, here or in the job, narrows the run.
pub struct BenchRequest {
    pub job: Job,
    pub scene: Option<&'static Scene>,
    pub resolution: Option<[u32; 2]>,
    pub only: Option<Part>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Handoff,
    Images,
    Matmul,
    Scenes,
}

impl Part {
    pub const ALL: &[Part] = &[Part::Handoff, Part::Images, Part::Matmul, Part::Scenes];

    pub fn name(self) -> &'static str {
        match self {
            Part::Handoff => "handoff",
            Part::Images => "images",
            Part::Matmul => "matmul",
            Part::Scenes => "scenes",
        }
    }
}

/// What was asked for, or else all the usual values.
pub fn asked_or<T: Copy>(asked: Option<T>, usual: &[T]) -> Vec<T> {
    asked.map_or(usual.into(), |asked| vec![asked])
}
