//! The timings and checks that every scene's rows share.

use vkhip::Context;
use vkhip::display::Canvas;
use vkhip::hip::Buffer;

use super::timing::{Spread, time, wrong};
use crate::commands::check::{self, Status};
use crate::engine::{Job, Machine, Meter, Runner};
use crate::terminal::Failure;

pub fn require_its_oracle(job: &Job, context: &Context) -> Result<(), Failure> {
    let outcome = check::oracle(Job { sync: None, ..job.clone() }, context)?;
    if outcome.status == Status::Fail {
        Err(wrong(format!("{} is {}", job.scene.name, outcome.detail)))
    } else {
        Ok(())
    }
}

/// Times the stream alone, as it runs `frames` frames and fills a buffer that Vulkan does not share.
pub fn time_steps(runner: &mut Runner, private: &Buffer<f32>, frames: usize) -> vkhip::Result<Option<Spread>> {
    time(2, |count| {
        (0..count).try_for_each(|_| runner.work.simulation.compute(private.into(), frames))?;
        runner.work.stream.synchronize()
    })
}

pub fn time_frames(runner: &mut Runner, canvas: &mut Canvas) -> vkhip::Result<Option<Spread>> {
    time(runner.sizing.slots, |count| {
        (0..count).try_for_each(|_| canvas.draw(|frame| runner.frame(1, frame)))?;
        runner.finish()
    })
}

/// Times the drawing one frame at a time, so that the stream's work does not overlap it.
pub fn time_drawing(runner: &mut Runner, canvas: &mut Canvas, context: &Context) -> vkhip::Result<Option<Spread>> {
    runner.work.meter = Some(Meter::new(context)?);
    (0..8).try_for_each(|_| canvas.draw(|frame| runner.frame(0, frame)).and_then(|()| runner.finish()))?;
    let timings = runner.work.meter.take().map_or(Vec::new(), |meter| meter.timings());
    Ok(Spread::of(timings.iter().map(|timing| timing.vulkan[3] - timing.vulkan[2])))
}

pub fn require_a_field(runner: &mut Runner) -> Result<(), Failure> {
    let field = runner.field(0)?;
    if !field.iter().all(|value| value.is_finite()) || field.iter().all(|&value| value == 0.0) {
        return Err(wrong(format!("{}'s field is blank or not finite", runner.job.scene.name)));
    }
    Ok(())
}

/// Returns the MiB used since `free` was measured. On the CPU it returns `None`, since the host's free memory is too noisy.
pub fn used_since(free: u64, context: &Context) -> vkhip::Result<Option<u64>> {
    let used = free.saturating_sub(context.hip().free_memory()?).div_ceil(1 << 20);
    Ok((!context.computes_on_cpu()).then_some(used))
}
