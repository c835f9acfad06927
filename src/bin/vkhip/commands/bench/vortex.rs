//! Times the vortex scene in each view: a step, the drawing, and whole frames of one step.

use serde_json::json;
use vkhip::hip::Buffer;
use vkhip::{Context, Memory};

use super::frames::{require_a_field, require_its_oracle, time_drawing, time_frames, time_steps, used_since};
use super::request::{BenchRequest, asked_or};
use super::table::{Figures, Table};
use super::timing::time;
use crate::draw::Quality;
use crate::engine::{Job, Machine, Runner};
use crate::scenes::{Precision, Settings, VORTEX};
use crate::terminal::Failure;

/// Steps for each filling of a slot: enough that the filling's time is negligible.
const STEPS: usize = 25;

/// A flow to time. One long frame brings it to where it fills the box. Later frames are too short to be cut into substeps.
struct Workload {
    name: &'static str,
    flow: &'static str,
    view: &'static str,
    first_dt: f64,
    later_dt: f64,
    sizes_on_gpu: &'static [usize],
    sizes_on_cpu: &'static [usize],
}

const STORM: Workload = Workload {
    name: "vortex",
    flow: "storm",
    view: "vortices",
    first_dt: 5.0,
    later_dt: 1e-4,
    sizes_on_gpu: &[128, 192, 256],
    sizes_on_cpu: &[48],
};

/// The first frame outlasts every tracer that the flow began with.
const PLUMES: Workload = Workload {
    name: "plumes",
    flow: "plumes",
    view: "ink",
    first_dt: 9.0,
    later_dt: 5e-4,
    sizes_on_gpu: &[96, 256],
    sizes_on_cpu: &[36],
};

impl Workload {
    fn settings(&self, dt: f64) -> Result<Settings, Failure> {
        let pairs = [format!("flow={}", self.flow), format!("view={}", self.view), format!("dt={dt}")];
        Settings::parse(VORTEX.parameters, pairs)
    }
}

pub fn rows(table: &mut Table, request: &BenchRequest, context: &Context) -> Result<(), Failure> {
    let on_cpu = context.computes_on_cpu();
    let precision = request.job.precision.unwrap_or(if on_cpu { Precision::F32 } else { Precision::F16 });
    let resolution = request.picture_size(context);
    let job = Job { precision: Some(precision), ..request.job.with_scene(VORTEX) };
    require_its_oracle(&job, context)?;
    for workload in [STORM, PLUMES] {
        let sizes = if on_cpu { workload.sizes_on_cpu } else { workload.sizes_on_gpu };
        // A large `--size` without `--scene` is meant for the 2-D scenes.
        let asked = request.job.size.filter(|size| request.scene.is_some() || Some(size) <= sizes.last());
        let is_insisted_on = asked.is_some() && request.scene.is_some();
        for size in asked_or(asked, sizes) {
            let row = json!({
                "part": "scenes", "scene": VORTEX.name, "flow": workload.flow, "size": size,
                "precision": precision.to_string(), "loaded": false, "resolution": resolution,
            });
            let job = Job { size: Some(size), settings: workload.settings(workload.first_dt)?, ..job.clone() };
            let figures = measure(&workload, job, context, resolution);
            table.add(format!("{} {size} {precision}", workload.name), row, is_insisted_on, figures)?;
        }
    }
    Ok(())
}

fn measure(workload: &Workload, job: Job, context: &Context, resolution: [u32; 2]) -> Result<Figures, Failure> {
    let free = context.hip().free_memory()?;
    let mut runner = Runner::new(job.clone(), context, Quality::new(context.draws_on_cpu()))?;
    let used = used_since(free, context)?;
    let mut canvas = runner.canvas(resolution)?;
    let private = Buffer::new(context.hip(), runner.sizing.slot_len)?;
    runner.work.simulation.compute((&private).into(), 1)?;
    runner.work.simulation.tune(&workload.settings(workload.later_dt)?)?;

    let mut figures = match workload.view {
        "ink" => vec![
            ("step_us", json!(time_steps(&mut runner, &private, 1)?)),
            ("fill_us", json!(time_steps(&mut runner, &private, 0)?)),
            ("tracers", json!(runner.sizing.grid.points)),
        ],
        _ => time_the_solver(&mut runner, &private, context)?,
    };
    figures.extend([
        ("draw_us", json!(time_drawing(&mut runner, &mut canvas, context)?)),
        ("frame_us", json!(time_frames(&mut runner, &mut canvas)?)),
        ("used_mib", json!(used)),
        ("arrays_mib", json!(runner.sizing.bytes(&job, 1).div_ceil(1 << 20))),
    ]);
    if runner.ring().memory() == Memory::Shared {
        runner.rewire(Job { memory: Some(Memory::Staged), ..job }, context)?;
        figures.push(("staged_frame_us", json!(time_frames(&mut runner, &mut canvas)?)));
    }
    require_a_field(&mut runner)?;
    Ok(figures)
}

/// Times a step and one of its four right-hand sides, without the filling of a slot.
fn time_the_solver(runner: &mut Runner, private: &Buffer<f32>, context: &Context) -> Result<Figures, Failure> {
    let work = &mut runner.work;
    let operations_before = work.operations.get();
    let mut steps = 0;
    let step = time(if context.computes_on_cpu() { 2 } else { STEPS }, |count| {
        steps += count;
        work.simulation.compute(private.into(), count)?;
        work.stream.synchronize()
    })?;
    let operations = (work.operations.get() - operations_before) / steps as f64;
    Ok(vec![
        ("rate_us", json!(step.map(|step| step.divided_by(4.0)))),
        ("step_us", json!(step)),
        ("tflops", json!(step.map(|step| (operations / step.median / 1e3).round() / 1e3))),
    ])
}
