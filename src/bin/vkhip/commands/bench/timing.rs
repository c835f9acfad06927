//! Timing repeated work.

use std::time::Instant;

use serde::Serialize;
use vkhip::Result;

use crate::terminal::Failure;

/// How many timed runs follow the warm-up.
pub const RUNS: usize = 5;

/// The median and the range of some times, in microseconds.
#[derive(Clone, Copy, Serialize)]
pub struct Spread {
    pub median: f64,
    least: f64,
    most: f64,
}

impl Spread {
    pub fn of(seconds: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut times: Vec<_> = seconds.into_iter().map(|seconds| seconds * 1e6).collect();
        times.sort_by(f64::total_cmp);
        Some(Self { median: *times.get(times.len() / 2)?, least: times[0], most: times[times.len() - 1] })
    }

    pub fn divided_by(self, parts: f64) -> Self {
        Self { median: self.median / parts, least: self.least / parts, most: self.most / parts }
    }
}

/// Measures the time of one repeat. `run(count)` must do `count` repeats and wait for them.
///
/// The warm-up finds a count that takes about a twentieth of a second.
pub fn time(least: usize, mut run: impl FnMut(usize) -> Result<()>) -> Result<Option<Spread>> {
    let mut timed = |count: usize| {
        let start = Instant::now();
        run(count)?;
        Ok(start.elapsed().as_secs_f64() / count as f64)
    };
    timed(least)?;
    let count = least * (0.05 / timed(least)? / least as f64).clamp(1.0, 1000.0) as usize;
    Ok(Spread::of((0..RUNS).map(|_| timed(count)).collect::<Result<Vec<_>>>()?))
}

pub fn wrong(what: impl std::fmt::Display) -> Failure {
    Failure::new(format!("a result was wrong, so its time means nothing: {what}"), "run `vkhip check`")
}

#[cfg(test)]
mod tests {
    use super::Spread;

    #[test]
    fn a_spread_is_the_middle_and_both_ends_in_microseconds() {
        let Spread { median, least, most } = Spread::of([0.5, 8.0, 0.25, 2.0, 1.0]).unwrap();
        assert_eq!([median, least, most], [1e6, 0.25e6, 8e6]);
        assert!(Spread::of([]).is_none());
    }
}
