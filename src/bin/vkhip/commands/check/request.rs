//! What to check.

use std::time::Duration;

use vkhip::trial::Child;

use crate::engine::{Hardware, Job, ourselves};
use crate::scenes::Scene;

/// What is `Some`, here or in the job, narrows the run.
pub struct CheckRequest {
    pub job: Job,
    pub scene: Option<&'static Scene>,
    /// For each ordering case.
    pub frames: Option<usize>,
    /// Part of the name of each case to run.
    pub only: Option<String>,
    /// The arguments with which this program serves the same request.
    pub child_arguments: Vec<String>,
}

impl CheckRequest {
    /// An error follows "the child process".
    pub(super) fn start_a_child(&self) -> Result<Child, String> {
        Child::start(ourselves().args(&self.child_arguments))
    }
}

/// How long a case may show no sign of life.
pub fn patience(hardware: &Hardware) -> Duration {
    hardware.timeout.unwrap_or(Duration::from_secs(30))
}
