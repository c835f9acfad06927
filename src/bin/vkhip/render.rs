//! `vkhip render`: frames without a window.

use std::path::Path;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use vkhip::vulkan::Validation;

use crate::Result;
use crate::draw::{Gpu, Quality, Readback, Target};
use crate::engine::Engine;
use crate::files::Output;
use crate::job::Job;
use crate::machine::{self, Machine};
use crate::options::Options;
use crate::scenes::Field;
use crate::settings::Parameter;

pub const DEFAULT_FILE: &str = "vkhip.png";

/// A bar on standard error, which shows only on a terminal.
pub fn progress(len: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {wide_msg}");
    ProgressBar::new(len as u64)
        .with_style(style.unwrap_or(ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

pub fn run(options: &Options, out: &Path, validation: Option<&Validation>) -> Result<()> {
    let job = Job::new(options)?;
    let mut output = Output::new(out)?;
    let machine = Machine::open(options, &machine::instance(options, &[], validation)?, &[])?;
    let resolution = options.resolution.unwrap_or(machine.default_resolution());
    // Whoever loads, dumps or sets the steps is counting frames, and expects one.
    let counting = job.start.is_some() || options.dump.is_some() || job.settings.get(&Parameter::STEPS) > 1.0;
    let portrait = if counting { 1 } else { job.scene.portrait_frame };
    let frames = options.frames.unwrap_or(if output.takes_every_frame() { 240 } else { portrait });
    // Frames that were asked for are all drawn, saved or not, so that the rate below is that of whole frames.
    let draw_all = options.frames.is_some() || output.takes_every_frame() || job.scene.field == Field::Stamp;
    let (pictures, each) = if draw_all { (frames, 1) } else { (1, frames) };

    let gpu = Gpu::new(machine.context.vulkan())?;
    let readback = Readback::for_file(&gpu, resolution)?;
    let mut engine = Engine::new(job, &machine, &gpu, resolution, Quality::new(machine.draws_on_cpu()))?;
    let lowered = machine.draws_on_cpu() && options.resolution.is_none();
    crate::tell(engine.summary(&machine) + if lowered { "; resolution lowered for a software device" } else { "" });

    let (progress, start) = (progress(pictures), Instant::now());
    let mut elapsed = start.elapsed();
    for picture in 0..pictures {
        let saved = output.takes_every_frame() || picture + 1 == pictures;
        engine.frame(each, None, if saved { Target::Host(&readback) } else { Target::Nowhere })?;
        if saved {
            engine.finish()?;
            elapsed = start.elapsed();
            output.write(readback.pixels(), resolution)?;
        }
        progress.inc(1);
    }
    drop(progress);

    let say = |line: String| {
        if output.is_standard_output() {
            crate::tell(line);
            return Ok(());
        }
        crate::print(line)
    };
    let rate = format!(": {frames} frames at {:.1} a second", frames as f64 / elapsed.as_secs_f64());
    say(format!("wrote {output}, {} × {}{}", resolution[0], resolution[1], if pictures > 1 { &rate } else { "" }))?;
    engine.conclude(options.dump.as_deref())?.into_iter().try_for_each(say)
}
