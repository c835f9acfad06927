//! Drawing a scene from the shared buffer into a picture, with compute shaders. Data-centre GPUs have little else.

mod backdrop;
mod bindings;
mod camera;
mod drawing;
mod grid;
mod pipelines;
mod renderer;
mod view;

pub use camera::{Camera, Ray};
pub use drawing::{Coverage, Drawing};
pub use grid::{Grid, format_number};
pub use renderer::{MAX_RESOLUTION, Quality, Renderer};
