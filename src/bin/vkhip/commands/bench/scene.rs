//! Each scene's step alone, its drawing alone, and its whole frame.

use serde_json::json;
use vkhip::Context;
use vkhip::hip::Buffer;

use super::frames::{require_a_field, require_its_oracle, time_drawing, time_frames, time_steps, used_since};
use super::request::{BenchRequest, asked_or};
use super::table::{Figures, Table};
use crate::draw::Quality;
use crate::engine::{Job, Machine, Runner};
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

fn measure(job: Job, context: &Context, resolution: [u32; 2]) -> Result<Figures, Failure> {
    let device = context.hip();
    let free = device.free_memory()?;
    let mut runner = Runner::new(job, context, Quality::new(context.draws_on_cpu()))?;
    let mut canvas = runner.canvas(resolution)?;
    let frame = time_frames(&mut runner, &mut canvas)?;
    let used = used_since(free, context)?;

    let private = Buffer::new(device, runner.sizing.slot_len)?;
    let step = time_steps(&mut runner, &private, 1)?;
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
