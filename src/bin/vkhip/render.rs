//! `vkhip render`: frames without a window.

use std::path::Path;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use vkhip::vulkan::Validation;

use crate::Result;
use crate::draw::{Gpu, Quality, Readback, Target};
use crate::engine::Engine;
use crate::files::Output;
use crate::job::Job;
use crate::machine::{self, Machine};
use crate::options::Options;

pub const DEFAULT_FILE: &str = "vkhip.png";

pub fn run(options: &Options, out: &Path, validation: Option<&Validation>) -> Result<()> {
    let job = Job::new(options)?;
    let mut output = Output::new(out)?;
    let machine = Machine::open(options, &machine::instance(options, &[], validation)?, &[])?;
    let resolution = options.resolution.unwrap_or(machine.default_resolution());
    let frames = options.frames.unwrap_or(if output.takes_every_frame() { 240 } else { 1 });

    let gpu = Gpu::new(machine.context.vulkan())?;
    let readback = Readback::for_file(&gpu, resolution)?;
    let quality = Quality::new(machine.draws_on_cpu());
    let mut engine = Engine::new(&job, &machine, &gpu, resolution, quality)?;
    let lowered = machine.draws_on_cpu() && options.resolution.is_none();
    crate::tell(format_args!(
        "{}{}",
        engine.summary,
        if lowered { "; resolution lowered for a software device" } else { "" }
    ));

    // It shows only on a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")
        .unwrap_or(ProgressStyle::default_bar());
    let progress = ProgressBar::new(frames as u64).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
    let start = Instant::now();
    let mut elapsed = start.elapsed();
    for frame in 0..frames {
        // Every frame is drawn, saved or not, so the rate below is that of whole frames.
        let saved = output.takes_every_frame() || frame + 1 == frames;
        engine.frame(true, if saved { Target::Host(&readback) } else { Target::Nowhere })?;
        if saved {
            engine.finish()?;
            elapsed = start.elapsed();
            output.write(readback.pixels(), resolution)?;
        }
        progress.inc(1);
    }
    drop(progress);

    let [width, height] = resolution;
    let rate = if frames > 1 {
        format!(": {frames} frames at {:.1} a second", frames as f64 / elapsed.as_secs_f64())
    } else {
        String::new()
    };
    let mut lines = format!("wrote {output}, {width} × {height}{rate}");
    if let Some(path) = &options.dump {
        engine.dump(path)?;
        lines += &format!("\nwrote {}", path.display());
    }
    if output.is_standard_output() {
        crate::tell(lines);
        return Ok(());
    }
    crate::print(lines)
}
