//! Times the vortex scene once it is turbulent: one right-hand side, the drawing, and whole frames of one step, shared and staged.

use serde_json::json;
use vkhip::hip::Buffer;
use vkhip::{Context, Memory};

use super::frames::{require_a_field, require_its_oracle, time_drawing, time_frames, used_since};
use super::request::{BenchRequest, asked_or};
use super::table::{Figures, Table};
use super::timing::time;
use crate::draw::Quality;
use crate::engine::{Job, Machine, Runner};
use crate::scenes::{Precision, Settings, VORTEX};
use crate::terminal::Failure;

/// The first frame brings the flow to where it fills the box. Later ones are too short to be cut into substeps.
const AT_FIRST: [&str; 3] = ["flow=storm", "view=vortices", "dt=5"];
const LATER: [&str; 3] = ["flow=storm", "view=vortices", "dt=1e-4"];
/// Steps for each filling of a slot: enough that the filling's time is negligible.
const STEPS: usize = 25;

pub fn rows(table: &mut Table, request: &BenchRequest, context: &Context) -> Result<(), Failure> {
    let (sizes, precision): (&[_], _) =
        if context.computes_on_cpu() { (&[48], Precision::F32) } else { (&[128, 192, 256], Precision::F16) };
    let (precision, resolution) = (request.job.precision.unwrap_or(precision), request.picture_size(context));
    let settings = Settings::parse(VORTEX.parameters, AT_FIRST)?;
    let job = Job { precision: Some(precision), settings, ..request.job.with_scene(VORTEX) };
    require_its_oracle(&job, context)?;
    // A large `--size` without `--scene` is meant for the 2-D scenes.
    let asked = request.job.size.filter(|size| request.scene.is_some() || Some(size) <= sizes.last());
    for size in asked_or(asked, sizes) {
        let row = json!({
            "part": "scenes", "scene": VORTEX.name, "size": size, "precision": precision.to_string(),
            "loaded": false, "resolution": resolution,
        });
        let figures = measure(Job { size: Some(size), ..job.clone() }, context, resolution);
        table.add(format!("vortex {size} {precision}"), row, asked.is_some() && request.scene.is_some(), figures)?;
    }
    Ok(())
}

fn measure(job: Job, context: &Context, resolution: [u32; 2]) -> Result<Figures, Failure> {
    let free = context.hip().free_memory()?;
    let mut runner = Runner::new(job.clone(), context, Quality::new(context.draws_on_cpu()))?;
    let used = used_since(free, context)?;
    let (mut canvas, private) = (runner.canvas(resolution)?, Buffer::new(context.hip(), runner.sizing.slot_len)?);
    let work = &mut runner.work;
    work.simulation.compute((&private).into(), 1)?;
    work.simulation.tune(&Settings::parse(VORTEX.parameters, LATER)?)?;

    let (before, mut steps) = (work.operations.get(), 0);
    let step = time(if context.computes_on_cpu() { 2 } else { STEPS }, |count| {
        steps += count;
        work.simulation.compute((&private).into(), count)?;
        work.stream.synchronize()
    })?;
    let operations = (work.operations.get() - before) / steps as f64;
    let mut figures = vec![
        ("rate_us", json!(step.map(|step| step.divided_by(4.0)))),
        ("step_us", json!(step)),
        ("tflops", json!(step.map(|step| (operations / step.median / 1e3).round() / 1e3))),
        ("draw_us", json!(time_drawing(&mut runner, &mut canvas, context)?)),
        ("frame_us", json!(time_frames(&mut runner, &mut canvas)?)),
        ("used_mib", json!(used)),
        ("arrays_mib", json!(runner.sizing.bytes(&job, 1).div_ceil(1 << 20))),
    ];
    if runner.ring().memory() == Memory::Shared {
        runner.rewire(Job { memory: Some(Memory::Staged), ..job }, context)?;
        figures.push(("staged_frame_us", json!(time_frames(&mut runner, &mut canvas)?)));
    }
    require_a_field(&mut runner).map(|()| figures)
}
