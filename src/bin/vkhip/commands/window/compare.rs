//! What sharing is worth, here and now: the running scene, uncapped, with shared memory and then with staged.

use std::time::Duration;

use vkhip::{Context, Memory};

use crate::engine::{Job, Runner};
use crate::terminal::Failure;

/// Each way is timed in this many sprints, between which the window shows how far the scene has got.
const SPRINTS: usize = 5;
const SPRINT: Duration = Duration::from_millis(120);

pub struct Way {
    pub memory: Memory,
    pub frames_a_second: f64,
    /// In each frame.
    pub bytes_copied: usize,
}

/// It leaves the runner with the handoff that it had.
pub fn compare(
    runner: &mut Runner,
    context: &Context,
    resolution: [u32; 2],
    mut show: impl FnMut(&mut Runner) -> vkhip::Result<()>,
) -> Result<Vec<Way>, Failure> {
    let job = runner.job.clone();
    let measure = |memory| {
        runner.rewire(Job { memory: Some(memory), ..job.clone() }, context)?;
        let (mut frames, mut time) = (0, Duration::ZERO);
        for _ in 0..SPRINTS {
            let (more_frames, more_time) = runner.sprint(resolution, SPRINT)?;
            frames += more_frames;
            time += more_time;
            show(runner)?;
        }
        let bytes_copied = if memory == Memory::Staged { runner.sizing.grid.len() * size_of::<f32>() } else { 0 };
        Ok(Way { memory, frames_a_second: frames as f64 / time.as_secs_f64(), bytes_copied })
    };
    let ways: Result<_, Failure> = [Memory::Shared, Memory::Staged].into_iter().map(measure).collect();
    runner.rewire(job, context).and(ways)
}

impl std::fmt::Display for Way {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let megabytes = self.bytes_copied as f64 / 1e6;
        let digits = usize::from(megabytes > 0.0 && megabytes < 10.0);
        write!(f, "{}: {:.0} frames/s, {megabytes:.digits$} MB copied each", self.memory, self.frames_a_second)
    }
}
