//! Each scene's step alone, its drawing alone, and its whole frame.

use serde_json::{Value, json};
use vkhip::hip::Buffer;

use super::{Spread, Table, asked_or, time, wrong};
use crate::Result;
use crate::check::{self, Status};
use crate::draw::{Gpu, Quality, Target};
use crate::engine::Engine;
use crate::job::Job;
use crate::machine::Machine;
use crate::meter::Meter;
use crate::options::Options;
use crate::scenes::{self, Precision};

pub fn rows(table: &mut Table, options: &Options, machine: &Machine, gpu: &Gpu) -> Result<()> {
    let (sizes, precisions): (&[_], _) = match machine.computes_on_cpu() {
        true => (&[128, 256], &[Precision::F32][..]),
        false => (&[512, 1024, 2048], Precision::ALL),
    };
    let resolution = options.resolution.unwrap_or(if machine.draws_on_cpu() { [640, 400] } else { [1920, 1080] });
    let physical: Vec<_> = scenes::ALL.iter().copied().filter(|scene| scene.oracle.is_some()).collect();
    for scene in asked_or(options.scene, &physical) {
        for precision in asked_or(options.precision, precisions) {
            let job = Job { precision: Some(precision), ..Job::of(scene, options) };
            let outcome = check::oracle(Job { sync: None, ..job.clone() }, machine, gpu)?;
            if outcome.status == Status::Fail {
                return Err(wrong(format!("{} is {}", scene.name, outcome.detail)));
            }
            // A scene that keeps more for a loaded field, as ripple does, is timed both ways.
            let differs = (scene.bytes)(1024, 4, true) != (scene.bytes)(1024, 4, false);
            let load = scene.oracle.as_ref().and_then(|oracle| oracle.start).filter(|_| differs);
            for (size, load) in asked_or(options.size, sizes)
                .into_iter()
                .flat_map(|size| [None].into_iter().chain(load.map(Some)).map(move |load| (size, load)))
            {
                let job = Job { size: Some(size), start: load.map(|load| load(size).into()), ..job.clone() };
                let name = format!("{} {size} {precision}{}", scene.name, if load.is_some() { " loaded" } else { "" });
                let row = json!({
                    "part": "scenes", "scene": scene.name, "size": size, "precision": precision.to_string(),
                    "loaded": load.is_some(), "resolution": resolution,
                });
                table.add(
                    name,
                    row,
                    options.size.is_some() && options.scene.is_some(),
                    measure(job, machine, gpu, resolution),
                )?;
            }
        }
    }
    Ok(())
}

fn measure(job: Job, machine: &Machine, gpu: &Gpu, resolution: [u32; 2]) -> Result<Vec<(&'static str, Value)>> {
    let (device, mebibytes) = (machine.context.hip(), |bytes: u64| bytes.div_ceil(1 << 20));
    let free = device.free_memory()?;
    let mut engine = Engine::new(job, machine, gpu, resolution, Quality::new(machine.draws_on_cpu()))?;
    let frame = time(engine.plan.slots, |count| {
        (0..count).try_for_each(|_| engine.frame(1, None, Target::Nowhere))?;
        engine.finish()
    })?;
    // The host's free memory is too noisy to tell anything.
    let used = (!machine.computes_on_cpu())
        .then(|| device.free_memory())
        .transpose()?
        .map(|now| mebibytes(free.saturating_sub(now)));

    let private = Buffer::new(device, engine.plan.grid.len())?;
    let step = time(2, |count| {
        (0..count).try_for_each(|_| engine.simulation.compute((&private).into(), 1))?;
        Ok(engine.stream.synchronize()?)
    })?;

    // One frame at a time, so that the stream does not cut in on the drawing.
    engine.meter = Some(Meter::default());
    (0..8).try_for_each(|_| engine.frame(0, None, Target::Nowhere).and_then(|()| engine.finish()))?;
    let draw =
        Spread::of(engine.meter.iter().flat_map(Meter::timings).map(|timing| timing.vulkan[3] - timing.vulkan[2]));

    let field = engine.field(0)?;
    if !field.iter().all(|value| value.is_finite()) || field.iter().all(|&value| value == 0.0) {
        return Err(wrong(format!("{}'s field is blank or not finite", engine.job.scene.name)));
    }
    Ok(vec![
        ("step_us", json!(step)),
        ("draw_us", json!(draw)),
        ("frame_us", json!(frame)),
        ("used_mib", json!(used)),
        ("arrays_mib", json!(mebibytes(engine.plan.bytes(&engine.job, 1)))),
    ])
}
