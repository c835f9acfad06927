//! Drawing a scene from the shared buffer into a picture, with compute shaders. Data-centre GPUs have little else.

mod backdrop;
mod bindings;
mod camera;
mod drawing;
mod grid;
mod pipelines;
mod quality;
mod renderer;
mod view;
mod view_renderer;
mod volume;

pub use camera::{Camera, DISTANCES, Pose, Ray};
pub use drawing::{Coverage, Drawing, ScratchSize};
pub use grid::{Grid, format_number};
pub use quality::{MAX_RESOLUTION, Quality};
pub use renderer::{Look, Renderer};
