//! The simulations. A scene is one module here, one folder in `shaders/`, and one entry in `ALL`.

mod fluid;
mod graphs;
mod matmuls;
mod numbers;
mod quantum;
mod ripple;
mod scene;
mod settings;
mod setup;
mod testcard;
#[cfg(test)]
mod tests;
mod vortex;

use graphs::Graphs;
pub use matmuls::{MOST_WORKSPACE, Matmuls, Operations, Precision, Product};
pub use numbers::worst;
use numbers::{alignment_at, format_of, scale_for};
use scene::{ANY_SIZE, in_any_precision};
pub use scene::{Chart, Field, Gesture, Oracle, Reference, Scene, SecondView, Simulation, Sizes, Touch};
pub use settings::{Parameter, Role, Settings};
pub use setup::Setup;

/// Every scene, in the order of the overlay's thumbnails and of the keys 1 to 5.
pub const ALL: &[&Scene] = &[&vortex::SCENE, &ripple::SCENE, &fluid::SCENE, &quantum::SCENE, &testcard::SCENE];
/// What `render` draws if no scene is named.
pub const POOL: &Scene = &ripple::SCENE;
/// What a window shows if no scene is named.
pub const VORTEX: &Scene = &vortex::SCENE;
/// The scene that notices a broken handoff.
pub const TEST_CARD: &Scene = &testcard::SCENE;
