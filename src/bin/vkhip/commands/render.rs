//! `vkhip render`: frames without a window.

use std::path::Path;
use std::time::Instant;

use super::run::{Run, conclude, dump_field};
use crate::draw::Quality;
use crate::engine::{Hardware, Machine, Runner, summary};
use crate::files::Output;
use crate::scenes::{Field, Parameter};
use crate::terminal::{Failure, print, progress, tell};

pub const DEFAULT_FILE: &str = "vkhip.png";

/// The camera turns by `orbit` degrees over the whole run.
pub fn run(hardware: &Hardware, run: Run, out: &Path, orbit: Option<f32>) -> Result<(), Failure> {
    let mut output = Output::new(out)?;
    run.check_names(Some(&output.name))?;
    output.prepare()?;
    let (job, mut dump) = (run.job, run.dump);
    let dumps_every_frame = dump.as_ref().is_some_and(|dump| dump.name.is_numbered());
    let saves_every_frame = output.takes_every_frame() || dumps_every_frame;
    let context = hardware.open(hardware.desc(), &job)?;
    let resolution = run.resolution.unwrap_or(context.default_resolution());
    // A user who loads, dumps or sets `steps` is counting frames, and expects a default of one.
    let counting = job.start.is_some() || dump.is_some() || job.settings.get(&Parameter::STEPS) > 1.0;
    let portrait = if counting { 1 } else { job.scene.portrait_frame };
    let frames = run.frames.unwrap_or(if saves_every_frame { 240 } else { portrait });
    // Frames that were asked for are all drawn, saved or not, so that the rate below is that of whole frames.
    let draw_all = run.frames.is_some() || saves_every_frame || job.scene.field == Field::Stamp;
    let (pictures, each) = if draw_all { (frames, 1) } else { (1, frames) };

    let mut runner = Runner::new(job, &context, Quality::new(context.draws_on_cpu()))?;
    if let Some(pose) = run.camera {
        runner.work.camera.hold_at(pose);
    }
    if let Some(degrees) = orbit {
        runner.work.camera.turn_in_each_frame(degrees / frames as f32);
    }
    let mut canvas = runner.canvas(resolution)?;
    let lowered = context.draws_on_cpu() && run.resolution.is_none();
    tell(summary(&runner, &context) + if lowered { "; resolution lowered for a software device" } else { "" });

    let (progress, start) = (progress(pictures), Instant::now());
    for picture in 0..pictures {
        canvas.draw(|frame| runner.frame(each, frame)).map_err(|error| runner.explain(error))?;
        let saves_the_picture = output.takes_every_frame() || picture + 1 == pictures;
        if saves_the_picture || dumps_every_frame {
            runner.settle()?;
        }
        if saves_the_picture {
            output.write(canvas.picture()?)?;
        }
        if let Some(dump) = dump.as_mut().filter(|_| dumps_every_frame) {
            dump_field(&mut runner, dump)?;
        }
        progress.inc(1);
    }
    // The rate counts writing where every frame is written, and is otherwise that of drawing alone.
    let drawn = start.elapsed();
    let written = output.finish()?;
    let elapsed = if saves_every_frame { start.elapsed() } else { drawn };
    drop(progress);

    let rate = format!(": {frames} frames, rendered at {:.1} a second", frames as f64 / elapsed.as_secs_f64());
    print(format!("wrote {written}, {} × {}{}", resolution[0], resolution[1], if pictures > 1 { &rate } else { "" }))?;
    conclude(&mut runner, dump)?.into_iter().try_for_each(print)
}
