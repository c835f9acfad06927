//! Each scene's step alone, its drawing alone, and its whole frame.

use serde_json::json;
use vkhip::Context;
use vkhip::hip::Buffer;

use super::request::{BenchRequest, asked_or};
use super::table::{Figures, Table};
use super::timing::{Spread, time, wrong};
use crate::commands::check::{self, Status};
use crate::draw::Quality;
use crate::engine::{Job, Machine, Meter, Runner};
use crate::scenes::{self, Precision, Settings};
use crate::terminal::Failure;

pub fn rows(table: &mut Table, request: &BenchRequest, context: &Context) -> Result<(), Failure> {
    let (sizes, precisions): (&[_], _) = match context.computes_on_cpu() {
        true => (&[128, 256], &[Precision::F32][..]),
        false => (&[512, 1024, 2048], Precision::ALL),
    };
    let resolution = request.picture_size(context);
    let physical: Vec<_> = scenes::ALL.iter().copied().filter(|scene| scene.oracle.is_some()).collect();
    for scene in asked_or(request.scene, &physical) {
        for precision in asked_or(request.job.precision, precisions) {
            let job = Job { precision: Some(precision), ..request.job.with_scene(scene) };
            let outcome = check::oracle(Job { sync: None, ..job.clone() }, context)?;
            if outcome.status == Status::Fail {
                return Err(wrong(format!("{} is {}", scene.name, outcome.detail)));
            }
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
                table.add(
                    name,
                    row,
                    request.job.size.is_some() && request.scene.is_some(),
                    measure(job, context, resolution),
                )?;
            }
        }
    }
    Ok(())
}

fn measure(job: Job, context: &Context, resolution: [u32; 2]) -> Result<Figures, Failure> {
    let (device, mebibytes) = (context.hip(), |bytes: u64| bytes.div_ceil(1 << 20));
    let free = device.free_memory()?;
    let mut runner = Runner::new(job, context, Quality::new(context.draws_on_cpu()))?;
    let mut canvas = runner.canvas(resolution)?;
    let frame = time(runner.sizing.slots, |count| {
        (0..count).try_for_each(|_| canvas.draw(|frame| runner.frame(1, frame)))?;
        runner.finish()
    })?;
    // The host's free memory is too noisy to tell anything.
    let used = (!context.computes_on_cpu())
        .then(|| device.free_memory())
        .transpose()?
        .map(|now| mebibytes(free.saturating_sub(now)));

    let private = Buffer::new(device, runner.sizing.grid.len())?;
    let step = time(2, |count| {
        (0..count).try_for_each(|_| runner.work.simulation.compute((&private).into(), 1))?;
        runner.work.stream.synchronize()
    })?;

    // One frame at a time, so that the stream does not cut in on the drawing.
    runner.work.meter = Some(Meter::new(context)?);
    (0..8).try_for_each(|_| canvas.draw(|frame| runner.frame(0, frame)).and_then(|()| runner.finish()))?;
    let draw =
        Spread::of(runner.work.meter.iter().flat_map(Meter::timings).map(|timing| timing.vulkan[3] - timing.vulkan[2]));

    let field = runner.field(0)?;
    if !field.iter().all(|value| value.is_finite()) || field.iter().all(|&value| value == 0.0) {
        return Err(wrong(format!("{}'s field is blank or not finite", runner.job.scene.name)));
    }
    Ok(vec![
        ("step_us", json!(step)),
        ("draw_us", json!(draw)),
        ("frame_us", json!(frame)),
        ("used_mib", json!(used)),
        ("arrays_mib", json!(mebibytes(runner.sizing.bytes(&runner.job, 1)))),
    ])
}
