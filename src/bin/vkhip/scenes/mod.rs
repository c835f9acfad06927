//! The simulations. A scene is one file here, one folder in `shaders/`, and one entry in `ALL`.

mod fluid;
mod graphs;
mod numbers;
mod quantum;
mod ripple;
mod scene;
mod settings;
mod setup;
mod testcard;
#[cfg(test)]
mod tests;

use graphs::Graphs;
pub use numbers::worst;
use numbers::{alignment_at, format_of, scale_for};
use scene::{ANY_SIZE, in_any_precision};
pub use scene::{Field, Oracle, Scene, Simulation, Touch};
pub use settings::{Parameter, Settings};
pub use setup::{MOST_WORKSPACE, Precision, Product, Setup};

pub const ALL: &[&Scene] = &[&ripple::SCENE, &fluid::SCENE, &quantum::SCENE, &testcard::SCENE];
/// The scene that notices a broken handoff.
pub const TEST_CARD: &Scene = &testcard::SCENE;
