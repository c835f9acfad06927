//! Each scene's step alone, its drawing alone, and its whole frame.

use serde_json::json;
use vkhip::Context;
use vkhip::display::Canvas;
use vkhip::hip::Buffer;

use super::request::{BenchRequest, asked_or};
use super::table::{Figures, Table};
use super::timing::{Spread, time, wrong};
use crate::commands::check::{self, Status};
use crate::draw::Quality;
use crate::engine::{Job, Machine, Meter, Runner};
use crate::scenes::{self, Precision, Settings, VORTEX};
use crate::terminal::Failure;

pub fn rows(table: &mut Table, request: &BenchRequest, context: &Context) -> Result<(), Failure> {
    let (sizes, precisions): (&[_], _) = match context.computes_on_cpu() {
        true => (&[128, 256], &[Precision::F32][..]),
        false => (&[512, 1024, 2048], Precision::ALL),
    };
    let resolution = request.picture_size(context);
    let physical: Vec<_> = scenes::ALL.iter().copied().filter(|scene| scene.oracle.is_some()).collect();
    for scene in asked_or(request.scene, &physical) {
        if scene.name == VORTEX.name {
            super::vortex::rows(table, request, context)?;
            super::ink::rows(table, request, context)?;
            continue;
        }
        for precision in asked_or(request.job.precision, precisions) {
            let job = Job { precision: Some(precision), ..request.job.with_scene(scene) };
            require_its_oracle(&job, context)?;
            // A scene that keeps more for a loaded field, as ripple does, is timed both ways.
            let differs = (scene.bytes)(1024, 4, true) != (scene.bytes)(1024, 4, false);
            let load = scene.oracle.as_ref().and_then(|oracle| oracle.start).filter(|_| differs);
            for (size, load) in asked_or(request.job.size, sizes)
                .into_iter()
                .flat_map(|size| [None].into_iter().chain(load.map(Some)).map(move |load| (size, load)))
            {
                // With no viscosity no mode dies, so that every step is as slow as a loaded field's first.
                let settings = Settings::parse(scene.parameters, load.map(|_| "viscosity=0"))?;
                let job = Job { size: Some(size), start: load.map(|load| load(size).into()), settings, ..job.clone() };
                let name = format!("{} {size} {precision}{}", scene.name, if load.is_some() { " loaded" } else { "" });
                let row = json!({
                    "part": "scenes", "scene": scene.name, "size": size, "precision": precision.to_string(),
                    "loaded": load.is_some(), "resolution": resolution,
                });
                let is_insisted_on =
                    request.scene.is_some() && request.job.size.is_some() && request.job.precision.is_some();
                table.add(name, row, is_insisted_on, measure(job, context, resolution))?;
            }
        }
    }
    Ok(())
}

pub fn require_its_oracle(job: &Job, context: &Context) -> Result<(), Failure> {
    let outcome = check::oracle(Job { sync: None, ..job.clone() }, context)?;
    if outcome.status == Status::Fail {
        Err(wrong(format!("{} is {}", job.scene.name, outcome.detail)))
    } else {
        Ok(())
    }
}

pub fn time_frames(runner: &mut Runner, canvas: &mut Canvas) -> vkhip::Result<Option<Spread>> {
    time(runner.sizing.slots, |count| {
        (0..count).try_for_each(|_| canvas.draw(|frame| runner.frame(1, frame)))?;
        runner.finish()
    })
}

/// One frame at a time, so that the stream does not cut in on the drawing.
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

/// How many MiB fewer are free than before. The host's free memory is too noisy to tell anything.
pub fn used_since(free: u64, context: &Context) -> vkhip::Result<Option<u64>> {
    let used = free.saturating_sub(context.hip().free_memory()?).div_ceil(1 << 20);
    Ok((!context.computes_on_cpu()).then_some(used))
}

fn measure(job: Job, context: &Context, resolution: [u32; 2]) -> Result<Figures, Failure> {
    let device = context.hip();
    let free = device.free_memory()?;
    let mut runner = Runner::new(job, context, Quality::new(context.draws_on_cpu()))?;
    let mut canvas = runner.canvas(resolution)?;
    let frame = time_frames(&mut runner, &mut canvas)?;
    let used = used_since(free, context)?;

    let private = Buffer::new(device, runner.sizing.slot_len)?;
    let step = time(2, |count| {
        (0..count).try_for_each(|_| runner.work.simulation.compute((&private).into(), 1))?;
        runner.work.stream.synchronize()
    })?;

    let draw = time_drawing(&mut runner, &mut canvas, context)?;
    require_a_field(&mut runner)?;
    Ok(vec![
        ("step_us", json!(step)),
        ("draw_us", json!(draw)),
        ("frame_us", json!(frame)),
        ("used_mib", json!(used)),
        ("arrays_mib", json!(runner.sizing.bytes(&runner.job, 1).div_ceil(1 << 20))),
    ])
}
