//! Measures what sharing gains on this machine, by running a copy of the scene uncapped: with shared memory, and then staged.

use std::time::Duration;

use vkhip::{Context, Memory};

use crate::engine::{Job, Runner};
use crate::terminal::Failure;

/// Each memory path is timed in this many short runs, between which the window shows the progress.
const TIMED_RUNS: usize = 5;
const TIMED_RUN: Duration = Duration::from_millis(120);

pub struct Way {
    pub memory: Memory,
    pub frames_a_second: f64,
    /// The rates of the slowest timed run and of the fastest.
    spread: [f64; 2],
    /// The bytes copied in each frame.
    pub bytes_copied: usize,
}

/// A comparison that is under way. It has a runner of its own, so the scene in the window stays as it is.
pub struct Comparison {
    runner: Runner,
    /// The frame count and the duration of each timed run so far.
    timed_runs: Vec<(usize, Duration)>,
}

impl Comparison {
    pub fn new(shown: &Runner, context: &Context) -> Result<Self, Failure> {
        let job = Job { memory: Some(Memory::Shared), sabotage: None, ..shown.job.clone() };
        Ok(Self { runner: Runner::new(job, context, shown.work.renderer.quality)?, timed_runs: Vec::new() })
    }

    pub fn percent_done(&self) -> usize {
        100 * self.timed_runs.len() / (2 * TIMED_RUNS)
    }

    /// Does the next timed run. After the last, it returns the results for both memory paths.
    pub fn advance(&mut self, context: &Context, resolution: [u32; 2]) -> Result<Option<Vec<Way>>, Failure> {
        if self.timed_runs.len() == TIMED_RUNS {
            self.runner.rewire(Job { memory: Some(Memory::Staged), ..self.runner.job.clone() }, context)?;
        }
        self.timed_runs.push(self.runner.run_uncapped(resolution, TIMED_RUN)?);
        if self.timed_runs.len() < 2 * TIMED_RUNS {
            return Ok(None);
        }
        let (shared, staged) = self.timed_runs.split_at(TIMED_RUNS);
        let slot_bytes = self.runner.sizing.slot_len * size_of::<f32>();
        Ok(Some(vec![Way::new(Memory::Shared, shared, 0), Way::new(Memory::Staged, staged, slot_bytes)]))
    }
}

impl Way {
    fn new(memory: Memory, timed_runs: &[(usize, Duration)], bytes_copied: usize) -> Self {
        let frames: usize = timed_runs.iter().map(|&(frames, _)| frames).sum();
        let time: Duration = timed_runs.iter().map(|&(_, time)| time).sum();
        let rates = timed_runs.iter().map(|&(frames, time)| frames as f64 / time.as_secs_f64());
        let spread = [rates.clone().fold(f64::INFINITY, f64::min), rates.fold(0.0, f64::max)];
        Self { memory, frames_a_second: frames as f64 / time.as_secs_f64(), spread, bytes_copied }
    }
}

/// Says which way is faster, if its slowest run beat the other's fastest. A smaller difference may be noise.
pub fn verdict(one: &Way, other: &Way) -> String {
    let (faster, slower) = if one.frames_a_second > other.frames_a_second { (one, other) } else { (other, one) };
    if faster.spread[0] <= slower.spread[1] {
        return "no clear difference".into();
    }
    format!("{} is {:.1} times as fast", faster.memory, faster.frames_a_second / slower.frames_a_second)
}

/// Formats a rate, such as "60 frames/s". A rate below 10 gets a decimal.
pub fn spell_rate(frames_a_second: f64) -> String {
    let decimals = usize::from(frames_a_second < 10.0);
    format!("{frames_a_second:.decimals$} frames/s")
}

impl std::fmt::Display for Way {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let megabytes = self.bytes_copied as f64 / 1e6;
        let digits = usize::from(megabytes > 0.0 && megabytes < 10.0);
        write!(f, "{}: {}, {megabytes:.digits$} MB copied each", self.memory, spell_rate(self.frames_a_second))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_counts_only_if_the_timed_runs_do_not_overlap() {
        let way = |memory, frames: [usize; 3]| Way::new(memory, &frames.map(|count| (count, TIMED_RUN)), 0);
        let of = |shared, staged| verdict(&way(Memory::Shared, shared), &way(Memory::Staged, staged));
        assert_eq!(of([30, 33, 36], [14, 15, 16]), "shared is 2.2 times as fast");
        assert_eq!(of([14, 15, 16], [30, 33, 36]), "staged is 2.2 times as fast");
        assert_eq!(of([14, 18, 19], [13, 14, 15]), "no clear difference");
    }

    #[test]
    fn a_low_rate_has_a_decimal() {
        assert_eq!([1.04, 59.7].map(spell_rate), ["1.0 frames/s", "60 frames/s"]);
    }
}
