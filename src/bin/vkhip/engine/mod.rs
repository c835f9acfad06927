//! What to run and on what, and one frame of it.
//!
//! A [`Job`] says what to run, and a context on what. A [`Runner`] makes the ring, the simulation and the renderer for
//! them. `frame.rs` is the frame itself.

mod clocks;
mod fastest;
mod fit;
mod frame;
mod job;
mod machine;
mod meter;
mod race_detector;
mod runner;
mod sabotage;
mod sizing;
mod start;
mod summary;
mod work;

pub use fastest::f32_is_clearly_faster;
pub use job::{Job, MAX_SLOTS};
pub use machine::{Hardware, Machine, ourselves};
pub use meter::Meter;
pub use meter::Timing;
pub use runner::Runner;
pub use sabotage::Sabotage;
pub use sizing::Sizing;
pub use summary::summary;
