//! One case's outcome on one device.

use std::time::Duration;

use serde::Serialize;

use super::case::Case;
use super::outcome::{Abort, Outcome, Status};

#[derive(Serialize)]
pub struct Row {
    /// The device's row in `vkhip devices`, or `None` if this row is about the whole machine.
    pub device: Option<usize>,
    pub case: String,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub seconds: f64,
    /// For a failure, a command that runs it again.
    pub repeat: Option<String>,
    #[serde(skip)]
    pub kind: Option<Case>,
    /// This field and the next two are moved out of the outcome, to keep them out of the JSON.
    #[serde(skip)]
    pub lacks_a_library: bool,
    #[serde(skip)]
    pub abort: Option<Abort>,
    #[serde(skip)]
    pub pictures: Vec<String>,
}

impl Row {
    pub fn of_machine(case: String, mut outcome: Outcome) -> Self {
        Self {
            device: None,
            case,
            seconds: 0.0,
            repeat: None,
            kind: None,
            lacks_a_library: std::mem::take(&mut outcome.lacks_a_library),
            abort: outcome.abort.take(),
            pictures: std::mem::take(&mut outcome.pictures),
            outcome,
        }
    }

    pub fn of_case(device: usize, case: Case, outcome: Outcome, time: Duration) -> Self {
        let row = Self::of_machine(case.to_string(), outcome);
        Self { device: Some(device), kind: Some(case), seconds: time.as_secs_f64(), ..row }
    }

    pub fn line(&self) -> String {
        format!("{:<12} {:<38} {}", self.outcome.status.word(), self.case, plain(&self.outcome.detail))
    }

    pub fn is(&self, is_wanted: impl Fn(Case) -> bool) -> bool {
        self.kind.is_some_and(is_wanted)
    }

    pub fn passed(&self) -> bool {
        self.outcome.status == Status::Pass
    }

    pub fn failed(&self) -> bool {
        self.outcome.status == Status::Fail
    }
}

/// Replaces control characters with spaces, so that a driver's text cannot move the cursor or start a row.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}
