//! What to check.

use std::time::Duration;

use super::topic::Topic;
use crate::engine::{Hardware, Job};
use crate::scenes::Scene;

/// What `check` is to run. Each option that is `Some`, here or in the job, narrows the run.
pub struct CheckRequest {
    pub job: Job,
    pub scene: Option<&'static Scene>,
    /// How many frames the long run of each ordering case passes.
    pub frames: Option<usize>,
    /// Runs only the cases whose names contain this text.
    pub only: Option<String>,
    /// The answers that must be yes.
    pub required: Vec<Topic>,
    /// The options that a child needs to serve the same request, or a user to repeat a case. `--device` is not among them.
    pub passed_on: Vec<String>,
    /// The words that the user typed.
    pub command_line: Vec<String>,
}

impl CheckRequest {
    /// The command that was run, as a shell would take it.
    pub fn as_typed(&self) -> String {
        command(self.command_line.iter().cloned())
    }

    /// A command that runs one case again. With the same back ends, the devices have the same numbers.
    pub fn repeating(&self, device: usize, case: &str) -> String {
        let narrowing = [format!("--device={device}"), "--only".into(), case.into()];
        command(["check".into()].into_iter().chain(self.passed_on.iter().cloned()).chain(narrowing))
    }
}

fn command(words: impl Iterator<Item = String>) -> String {
    let is_made_of =
        |word: &str, others| word.chars().all(|letter| letter.is_alphanumeric() || str::contains(others, letter));
    let quoted = |word: String| match word {
        _ if !word.is_empty() && is_made_of(&word, "-_=./") => word,
        // Windows understands only double quotes.
        _ if is_made_of(&word, "-_=./ ,:") => format!("\"{word}\""),
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    };
    words.fold("vkhip".into(), |line, word| format!("{line} {}", quoted(word)))
}

/// How long a case may show no sign of life, unless `--timeout` is given.
pub const USUAL_TIMEOUT: Duration = Duration::from_secs(30);

pub fn child_timeout(hardware: &Hardware) -> Duration {
    hardware.timeout.unwrap_or(USUAL_TIMEOUT)
}
