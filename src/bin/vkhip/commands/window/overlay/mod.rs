//! The overlay: `controls` on the left, a `banner` that says what is going on above the scene, and the `timeline` below it.

mod banner;
mod choices;
mod controls;
mod layout;
mod painter;
mod panels;
mod style;
mod timeline;

pub use controls::Shown;
pub use painter::FRAMES_IN_FLIGHT;
pub use panels::Overlay;
