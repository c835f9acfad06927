//! What a user can ask of the window, by key, pointer or overlay.

use std::path::PathBuf;

use glam::{Vec2, Vec3};
use vkhip::{Memory, SyncMode};

use crate::draw::Ray;
use crate::engine::{Job, Sabotage};
use crate::scenes::{Parameter, Precision, Scene, TEST_CARD, Touch};

#[derive(Clone)]
pub enum Action {
    /// Leaves the full screen, or else quits.
    Escape,
    Pause,
    Step,
    Screenshot,
    FullScreen,
    Vsync,
    Overlay,
    /// Times the scene with shared memory and with staged.
    Compare,
    /// Turns the camera by these angles, in radians.
    Orbit(Vec2),
    /// Zooms by this many notches of a mouse wheel.
    Zoom(f32),
    Touch(Touch),
    Shoot(Ray),
    /// A drag between two points of the unit cube.
    Stir {
        from: Vec3,
        to: Vec3,
        is_first: bool,
    },
    Set(&'static Parameter, f64),
    /// Goes back to the initial condition that is chosen already.
    Replay,
    // The actions from here to `Break` restart the simulation.
    Reset,
    /// Restarts with these settings changed.
    Restart(&'static [(&'static Parameter, f64)]),
    Load(PathBuf),
    Scene(&'static Scene),
    Size(usize),
    Precision(Precision),
    /// Shows a sabotage on the test card, or goes back to the scene.
    Break(Option<Sabotage>),
    // The actions below change the handoff, and keep the simulation running.
    Sync(SyncMode),
    Memory(Memory),
    Slots(usize),
}

impl Action {
    /// Returns `job` as this action changes it. `Load` does not read its file here.
    pub fn applied_to(&self, job: &Job) -> Job {
        let mut job = job.clone();
        match *self {
            Action::Restart(changes) => {
                changes.iter().for_each(|&(parameter, value)| job.settings.set(parameter, value));
                job
            }
            // Only the test card can be sabotaged.
            Action::Scene(scene) => Job { sabotage: None, ..job.with_scene(scene) },
            Action::Break(sabotage) => Job { sabotage, ..job.with_scene(TEST_CARD) },
            // A picture suits any size, and a field only its own.
            Action::Size(size) => Job {
                size: Some(size),
                start: job.start.filter(|start| start.size().is_none_or(|own| own == size)),
                ..job
            }
            .fitted_to_its_grid(),
            Action::Precision(precision) => Job { precision: Some(precision), ..job },
            Action::Sync(sync) => Job { sync: Some(sync), ..job },
            Action::Memory(memory) => Job { memory: Some(memory), ..job },
            Action::Slots(slots) => Job { slots: Some(slots), ..job },
            _ => job,
        }
    }
}
