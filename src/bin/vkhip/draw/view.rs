//! The twin of `View` in `shaders/view.wgsl`, which travels as push constants.

use glam::Vec3;

use super::camera::{Camera, Rays};
use super::{Grid, format_number};

#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct View {
    eye: Vec3,
    size: u32,
    right: Vec3,
    samples: u32,
    up: Vec3,
    map_side: u32,
    forward: Vec3,
    parameter: f32,
    resolution: [u32; 2],
    format: i32,
    _padding: u32,
    cube: [[f32; 4]; 3],
}

impl View {
    pub fn new(camera: &Camera, resolution: [u32; 2], grid: Grid, samples: u32, map_side: u32, parameter: f32) -> Self {
        let Rays { eye, right, up, forward } = camera.rays(resolution);
        let size = grid.size as u32;
        let format = format_number(grid.data_type);
        let cube = camera.rays(resolution).projection_of_the_cube().map(|row| row.to_array());
        Self { eye, size, right, samples, up, map_side, forward, parameter, resolution, format, _padding: 0, cube }
    }

    /// Returns the view with `parameter` zeroed. A backdrop may depend only on the rest.
    pub fn without_parameter(self) -> Self {
        Self { parameter: 0.0, ..self }
    }
}
