//! What this machine has and a run does not use, in words for the window.

use vkhip::{Context, Link};

use super::{Machine, Runner};
use crate::terminal::advice;

/// Each GPU or back end that was passed over, with the reason and the cure.
pub fn gpus_passed_over(context: &Context) -> Vec<String> {
    let in_words = |error: &vkhip::Error| format!("Passed over {}. To use it, {}.", error.cause(), advice(error));
    let mut notes = Vec::from_iter(context.skipped().iter().map(in_words));
    // A back end does not know the name of a card that it cannot reach, but Vulkan may.
    if context.computes_on_cpu() && !context.draws_on_cpu() && context.link() != Link::SameGpu {
        let why = if notes.is_empty() { ": no back end that was asked for computes on it" } else { "" };
        notes.insert(0, format!("{} only draws{why}.", context.vulkan().info().name));
    }
    notes
}

/// What a matmul library would gain, if none is installed.
pub fn gain_from_a_library(runner: &Runner, context: &Context) -> Option<String> {
    let is_missing = |error: &vkhip::Error| error.kind() == vkhip::ErrorKind::MissingLibrary;
    let error = context.hip().matmul_library().err().filter(is_missing)?;
    let name = error.cause().split(" (").next().unwrap_or_default();
    let gain = "With it, a card that has matrix units multiplies several times as fast";
    runner.work.simulation.multiplies().then(|| format!("{name}. {gain}: {}.", advice(&error)))
}
