//! The twin of `View` in `shaders/view.wgsl`, which travels as push constants.

use glam::Vec3;

use super::camera::{Camera, Rays};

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
    _padding: [u32; 2],
}

impl View {
    pub fn new(camera: &Camera, resolution: [u32; 2], size: u32, samples: u32, map_side: u32, parameter: f32) -> Self {
        let Rays { eye, right, up, forward } = camera.rays(resolution);
        Self { eye, size, right, samples, up, map_side, forward, parameter, resolution, _padding: [0; 2] }
    }

    /// All of it that a backdrop may depend on.
    pub fn without_parameter(self) -> Self {
        Self { parameter: 0.0, ..self }
    }
}
