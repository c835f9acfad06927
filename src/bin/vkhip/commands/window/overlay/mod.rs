//! The overlay. One panel on the left has the `banner`, the `scenes`, their `controls` and the `speed`. The `timeline` opens
//! below the scene with the plumbing, and a scene that has a `chart` gets that too.

mod banner;
mod chart;
mod choices;
mod controls;
mod layout;
mod painter;
mod panels;
mod scenes;
mod speed;
mod style;
mod timeline;

pub use controls::Shown;
pub use painter::FRAMES_IN_FLIGHT;
pub use panels::Overlay;
