//! Times the vortex scene's ink, late in the plumes: a step with its tracers, their drawing, and whole frames of one step.

use serde_json::json;
use vkhip::Context;
use vkhip::hip::Buffer;

use super::frames::{require_a_field, time_drawing, time_frames};
use super::request::{BenchRequest, asked_or};
use super::table::{Figures, Table};
use super::timing::time;
use crate::draw::Quality;
use crate::engine::{Job, Machine, Runner};
use crate::scenes::{Precision, Settings, VORTEX};
use crate::terminal::Failure;

/// The first frame outlasts every tracer that the flow began with. Later ones are too short to be cut into substeps.
const AT_FIRST: [&str; 2] = ["flow=plumes", "dt=9"];
const LATER: [&str; 2] = ["flow=plumes", "dt=5e-4"];

pub fn rows(table: &mut Table, request: &BenchRequest, context: &Context) -> Result<(), Failure> {
    let (sizes, precision): (&[_], _) =
        if context.computes_on_cpu() { (&[40], Precision::F32) } else { (&[96, 256], Precision::F16) };
    let (precision, resolution) = (request.job.precision.unwrap_or(precision), request.picture_size(context));
    // A large `--size` without `--scene` is meant for the 2-D scenes.
    let asked = request.job.size.filter(|size| request.scene.is_some() || Some(size) <= sizes.last());
    for size in asked_or(asked, sizes) {
        let settings = Settings::parse(VORTEX.parameters, AT_FIRST)?;
        let job = Job { size: Some(size), precision: Some(precision), settings, ..request.job.with_scene(VORTEX) };
        let row = json!({
            "part": "scenes", "scene": VORTEX.name, "flow": "plumes", "size": size, "precision": precision.to_string(),
            "loaded": false, "resolution": resolution,
        });
        let is_insisted_on = asked.is_some() && request.scene.is_some();
        table.add(format!("plumes {size} {precision}"), row, is_insisted_on, measure(job, context, resolution))?;
    }
    Ok(())
}

fn measure(job: Job, context: &Context, resolution: [u32; 2]) -> Result<Figures, Failure> {
    let mut runner = Runner::new(job, context, Quality::new(context.draws_on_cpu()))?;
    let (mut canvas, private) = (runner.canvas(resolution)?, Buffer::new(context.hip(), runner.sizing.slot_len)?);
    let work = &mut runner.work;
    work.simulation.compute((&private).into(), 1)?;
    work.simulation.tune(&Settings::parse(VORTEX.parameters, LATER)?)?;

    let mut time_the_stream = |frames| {
        time(2, |count| {
            (0..count).try_for_each(|_| work.simulation.compute((&private).into(), frames))?;
            work.stream.synchronize()
        })
    };
    let figures = vec![
        ("step_us", json!(time_the_stream(1)?)),
        ("fill_us", json!(time_the_stream(0)?)),
        ("draw_us", json!(time_drawing(&mut runner, &mut canvas, context)?)),
        ("frame_us", json!(time_frames(&mut runner, &mut canvas)?)),
        ("tracers", json!(runner.sizing.grid.points)),
        ("arrays_mib", json!(runner.sizing.bytes(&runner.job, 1).div_ceil(1 << 20))),
    ];
    require_a_field(&mut runner).map(|()| figures)
}
