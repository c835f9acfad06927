//! The application's errors. Each prints as a cause and a cure, and has an exit status.

use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Library(#[from] vkhip::Error),
    #[error("{cause}\nhelp: {help}")]
    Usage { cause: String, help: String },
    #[error("{cause}\nhelp: {help}")]
    Failed { cause: String, help: String },
    /// The results have said what failed, and what to do.
    #[error("see above")]
    Reported,
}

impl Error {
    /// The command line is wrong.
    pub fn usage(cause: impl Display, help: impl Display) -> Self {
        Error::Usage { cause: cause.to_string(), help: help.to_string() }
    }

    pub fn failed(cause: impl Display, help: impl Display) -> Self {
        Error::Failed { cause: cause.to_string(), help: help.to_string() }
    }

    pub fn writing(place: impl Display, error: std::io::Error) -> Self {
        use std::io::ErrorKind::{BrokenPipe, NotFound, QuotaExceeded, StorageFull};
        let help = match error.kind() {
            NotFound => "create its folder first",
            StorageFull | QuotaExceeded => "make room, or write somewhere else",
            BrokenPipe => "the program that was reading it has ended; see its messages",
            _ => "choose a file that you may write",
        };
        Error::failed(format!("cannot write {place}: {error}"), help)
    }

    /// The cause and the cure.
    pub fn parts(&self) -> (&str, &str) {
        match self {
            Error::Library(error) => (error.cause(), error.help()),
            Error::Usage { cause, help } | Error::Failed { cause, help } => (cause, help),
            Error::Reported => ("", ""),
        }
    }

    pub fn status(&self) -> u8 {
        if matches!(self, Error::Usage { .. }) { 2 } else { 1 }
    }
}
