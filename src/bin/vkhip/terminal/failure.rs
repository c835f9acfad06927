//! Why the application stops. Each failure prints as a cause and a cure, and has an exit status.

use std::fmt::{self, Display};

use vkhip::ErrorKind;

#[derive(Debug)]
pub enum Failure {
    /// The command line is wrong.
    Usage { cause: String, help: String },
    /// The run failed. `kind` is the library's error kind, if the failure came from the library.
    Failed { cause: String, help: String, kind: Option<ErrorKind> },
    /// The results have said what failed, and what to do.
    Reported,
}

impl Failure {
    pub fn usage(cause: impl Display, help: impl Display) -> Self {
        Failure::Usage { cause: cause.to_string(), help: help.to_string() }
    }

    pub fn new(cause: impl Display, help: impl Display) -> Self {
        Failure::Failed { cause: cause.to_string(), help: help.to_string(), kind: None }
    }

    /// The cause and the cure.
    pub fn parts(&self) -> (&str, &str) {
        match self {
            Failure::Usage { cause, help } | Failure::Failed { cause, help, .. } => (cause, help),
            Failure::Reported => ("see above", ""),
        }
    }

    pub fn kind(&self) -> Option<ErrorKind> {
        match self {
            Failure::Failed { kind, .. } => *kind,
            _ => None,
        }
    }

    pub fn status(&self) -> u8 {
        if matches!(self, Failure::Usage { .. }) { 2 } else { 1 }
    }
}

impl From<vkhip::Error> for Failure {
    fn from(error: vkhip::Error) -> Self {
        Failure::Failed { cause: error.cause().into(), help: super::advice(&error), kind: Some(error.kind()) }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (cause, help) = self.parts();
        write!(f, "{cause}\nhelp: {help}")
    }
}
