//! `vkhip bench`: medians with their spread, of work whose results are checked.

mod frames;
pub mod handoff;
pub mod images;
pub mod matmul;
mod output;
mod request;
mod scene;
mod table;
mod timing;
mod vortex;
mod window;

use request::asked_or;
pub use request::{BenchRequest, Part};
use serde_json::json;
pub use table::Figures;
use table::Table;
use timing::RUNS;

use crate::engine::Hardware;
use crate::terminal::{Failure, print};

pub fn run(hardware: &Hardware, request: &BenchRequest, json: bool) -> Result<(), Failure> {
    if request.only == Some(Part::Window) && (request.scene.is_some() || request.job.size.is_some()) {
        let cause = "--only window times the windows of vortex and ripple, at the sizes that they choose";
        return Err(Failure::usage(cause, "leave out --scene and --size"));
    }
    let context = hardware.open(hardware.desc(), &request.job)?;
    let (hip, vulkan) = (context.hip().info(), context.vulkan().info());
    let mut table = Table { rows: Vec::new(), json };
    if !json {
        let name = &hip.name;
        let backend = hip.backend;
        let driver = &vulkan.driver;
        print(format_args!("{name} ({backend}), {driver}. Microseconds: the median of {RUNS} runs (least–most)."))?;
    }
    for part in asked_or(request.only.or(request.scene.map(|_| Part::Scenes)), Part::USUAL) {
        match part {
            Part::Handoff => handoff::rows(&mut table, &request.job, &context),
            Part::Images => images::rows(&mut table, request, &context),
            Part::Matmul => matmul::rows(&mut table, &request.job, &context),
            Part::Output => output::rows(&mut table, request, &context),
            Part::Scenes => scene::rows(&mut table, request, &context),
            Part::Window => window::rows(&mut table, request, hardware),
        }?;
    }
    let device =
        json!({"backend": hip.backend.to_string(), "name": hip.name, "vulkan": vulkan.name, "driver": vulkan.driver});
    if json { print(format_args!("{:#}", json!({"device": device, "results": table.rows}))) } else { Ok(()) }
}
