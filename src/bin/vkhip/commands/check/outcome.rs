//! What can come of a case.

use serde::{Deserialize, Serialize};
use vkhip::ErrorKind;

use crate::terminal::Failure;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    Unsupported,
}

impl Status {
    pub fn word(self) -> &'static str {
        ["pass", "FAIL", "unsupported"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Abort {
    Error,
    Timeout,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// What was measured, or the reason.
    pub detail: String,
    /// What the user can do, if the case did not pass.
    pub help: Option<String>,
    /// Whether a missing library kept the case from running, which says nothing about the driver.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_a_library: bool,
    /// What cut the case short, if anything did. The driver may then be in any state. The published results leave this out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub abort: Option<Abort>,
    /// The expected, actual and difference pictures, as PNGs in base 64.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<String>,
}

impl Outcome {
    pub fn pass(detail: impl ToString) -> Self {
        let detail = detail.to_string();
        Self { status: Status::Pass, detail, help: None, lacks_a_library: false, abort: None, pictures: Vec::new() }
    }

    pub fn unsupported(reason: impl ToString) -> Self {
        Self { status: Status::Unsupported, ..Self::pass(reason) }
    }

    pub fn fail(reason: impl ToString, abort: Abort) -> Self {
        Self { status: Status::Fail, abort: Some(abort), ..Self::pass(reason) }
    }

    /// A failure with the error's own advice, whatever its kind.
    pub fn failed_with(failure: &Failure) -> Self {
        let (cause, help) = failure.parts();
        let abort = if failure.kind() == Some(ErrorKind::Timeout) { Abort::Timeout } else { Abort::Error };
        Self { help: Some(help.into()), ..Self::fail(cause, abort) }
    }

    /// A pass or a failure, with the same figures either way.
    pub fn judge(passed: bool, detail: String) -> Self {
        Self { status: if passed { Status::Pass } else { Status::Fail }, ..Self::pass(detail) }
    }

    pub fn of_failure(failure: &Failure) -> Self {
        let (cause, help) = failure.parts();
        match failure.kind() {
            Some(ErrorKind::Unsupported) => Self::unsupported(cause),
            Some(ErrorKind::MissingLibrary) => {
                Self { help: Some(help.into()), lacks_a_library: true, ..Self::unsupported(cause) }
            }
            _ => Self::failed_with(failure),
        }
    }
}
