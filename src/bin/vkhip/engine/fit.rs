//! Finding the largest size at which a scene holds 60 frames a second, by timing it.

use std::time::Duration;

use vkhip::{Context, ErrorKind};

use super::{Job, Machine, Runner, Sizing};
use crate::draw::Quality;
use crate::terminal::Failure;

/// The seconds that each of a flow's first frames may take. Later frames cost more, as the flow gets faster and finer.
const BUDGET: f64 = 0.45 / 60.0;
/// The size that is timed first.
const FIRST: usize = 128;

impl Job {
    /// Whether a window has to time this job to choose its size.
    pub fn needs_timing(&self, context: &Context) -> bool {
        self.scene.sizes.fills_the_frame && self.size.is_none() && !context.lacks_a_gpu()
    }

    /// Adapts the job to a window with no GPU. Few cores get a smaller grid. Frames are few, so each takes a longer step.
    fn fitted_to_the_cpu(mut self) -> Self {
        if let Some(dt) = self.scene.dt().filter(|_| self.scene.sizes.fills_the_frame) {
            self.size = self.size.or(size_for_few_cores());
            if !self.settings.has(dt) {
                self.settings.set(dt, 2.0 * dt.default);
            }
        }
        self
    }

    /// Adapts the job to a window on this machine. The `bool` says whether it is then fast enough.
    ///
    /// A job that [needs timing](Self::needs_timing) gets the largest offered size that is fast enough and fits in memory, or else
    /// the smallest.
    pub fn fitted(&self, context: &Context, quality: Quality, resolution: [u32; 2]) -> Result<(Job, bool), Failure> {
        if context.lacks_a_gpu() {
            return Ok((self.clone().fitted_to_the_cpu(), true));
        }
        if !self.needs_timing(context) {
            return Ok((self.clone(), true));
        }
        let at = |size| Job { size: Some(size), ..self.clone() };
        let offered = self.scene.sizes.offered_on_gpu;
        let fits = |&size: &usize| size == offered[0] || Sizing::new(&at(size), context).is_ok();
        let sizes: Vec<_> = offered.iter().copied().filter(fits).collect();
        let seconds_at = |size| -> Result<f64, Failure> {
            let mut runner = Runner::new(at(size), context, quality)?;
            let (frames, time) = runner.run_uncapped(resolution, Duration::from_millis(30))?;
            log::debug!("size {size}: {frames} frames in {time:?}");
            Ok(time.as_secs_f64() / frames as f64)
        };
        let best = search(&sizes, |size| too_slow_if_too_large(seconds_at(size)))?;
        Ok((at(best.unwrap_or(sizes[0])), best.is_some()))
    }
}

/// The vortex's size with no GPU, if there are too few cores for its usual one. Both sizes keep the same modes, and the smaller has a
/// third fewer tracers.
fn size_for_few_cores() -> Option<usize> {
    match std::thread::available_parallelism().map_or(1, usize::from) {
        ..4 => Some(36),
        4..8 => Some(40),
        _ => None,
    }
}

/// A size that turns out not to fit in memory must not end the search.
fn too_slow_if_too_large(seconds: Result<f64, Failure>) -> Result<f64, Failure> {
    match seconds {
        Err(failure) if failure.kind() == Some(ErrorKind::OutOfMemory) => Ok(f64::INFINITY),
        other => other,
    }
}

/// Finds the largest size within the budget. Timing a size means setting it up, so the search times few. It assumes that a frame's
/// time grows no faster than the size's fourth power: there are three dimensions, and the steps get shorter.
fn search<E>(sizes: &[usize], mut seconds_at: impl FnMut(usize) -> Result<f64, E>) -> Result<Option<usize>, E> {
    let largest_within = |limit: f64| sizes.iter().copied().rfind(|&size| size as f64 <= limit);
    let mut next = largest_within(FIRST as f64);
    let mut best = None;
    let mut too_slow = usize::MAX;
    while let Some(size) = next {
        let seconds = seconds_at(size)?;
        if seconds > BUDGET {
            too_slow = size;
            next = largest_within(size as f64 - 1.0);
        } else {
            best = Some(size);
            // Try a little beyond the safe estimate, since at small sizes much of the time is fixed overhead.
            next = largest_within(1.1 * size as f64 * (BUDGET / seconds).powf(0.25));
        }
        next = next.filter(|&next| Some(next) > best && next < too_slow);
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_memory_keeps_the_size_that_worked() {
        let full = || vkhip::Error::new(ErrorKind::OutOfMemory, "full", "").into();
        let seconds_at = |size| if size > 192 { Err(full()) } else { Ok(1e-4) };
        assert_eq!(search(&[128, 192, 256, 384], |size| too_slow_if_too_large(seconds_at(size))).unwrap(), Some(192));
    }

    #[test]
    fn every_card_gets_its_largest_size_from_a_few_timings() {
        let sizes = crate::scenes::VORTEX.sizes.offered_on_gpu;
        for slowness in (0..40).map(|power| 1.3f64.powi(power)) {
            let seconds = |size: usize| 1e-3 + slowness * 1e-4 * (size as f64 / 256.0).powf(3.7);
            let mut timed = 0;
            let found = search(sizes, |size| {
                timed += 1;
                Ok::<_, ()>(seconds(size))
            });
            assert_eq!(found, Ok(sizes.iter().copied().rfind(|&size| seconds(size) <= BUDGET)), "{slowness}");
            assert!(timed <= 5, "{timed} at {slowness}");
        }
    }
}
