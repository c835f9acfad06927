//! The overlay: `controls` on the left, and on the right `timeline`, which shows what interop is doing.

mod controls;
mod painter;
mod panels;
mod timeline;

pub use controls::Shown;
pub use painter::FRAMES_IN_FLIGHT;
pub use panels::Overlay;
