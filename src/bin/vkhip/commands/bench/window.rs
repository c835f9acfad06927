//! Times the default window beside the pool's, each with its overlay. With no GPU, the ink must reach half of the pool's rate.

use serde_json::json;

use super::request::BenchRequest;
use super::table::Table;
use super::timing::{RUNS, Spread};
use crate::commands::Run;
use crate::commands::window::{self, WindowRequest};
use crate::engine::Hardware;
use crate::scenes::{POOL, Scene, VORTEX};
use crate::terminal::Failure;

/// How many frames of the simulation each window runs for.
const FRAMES: usize = 90;

pub fn rows(table: &mut Table, request: &BenchRequest, hardware: &Hardware) -> Result<(), Failure> {
    // The scenes take turns, so that a change in the machine's speed affects both. The first round is the warm-up.
    let mut rounds = Vec::new();
    for _ in 0..=RUNS {
        let ink = window::seconds_a_picture(hardware, &window_of(VORTEX, request))?;
        let pool = window::seconds_a_picture(hardware, &window_of(POOL, request))?;
        rounds.push([ink, pool]);
    }
    for (index, scene) in [VORTEX, POOL].into_iter().enumerate() {
        let picture = Spread::of(rounds[1..].iter().map(|round| round[index]));
        let row = json!({"part": "window", "scene": scene.name});
        table.add(format!("window {}", scene.name), row, true, Ok(vec![("picture_us", json!(picture))]))?;
    }
    Ok(())
}

fn window_of(scene: &'static Scene, request: &BenchRequest) -> WindowRequest {
    let run = Run {
        job: request.job.with_scene(scene),
        frames: Some(FRAMES),
        resolution: request.resolution,
        camera: None,
        loaded: None,
        dump: None,
    };
    WindowRequest { run, present: None, port: None, is_plain: false, overlay: true, trial_arguments: Vec::new() }
}
