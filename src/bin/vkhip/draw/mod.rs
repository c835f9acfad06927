//! Drawing a scene from the shared buffer into a picture, with compute shaders. Data-centre GPUs have little else.

mod canvas;
mod gpu;
mod memory;
mod pipelines;
mod renderer;
mod target;
mod timestamps;

use std::ffi::CStr;

pub use canvas::Canvas;
pub use gpu::{Gpu, Owned};
pub use memory::{Buffer, barrier};
pub use renderer::{Renderer, Submission};
pub use target::{Readback, Target};

/// How a scene is drawn: its shader, and the entry points to dispatch one after another. `shaders/view.wgsl` has what
/// they are given.
pub struct Drawing {
    pub spirv: &'static [u8],
    pub passes: &'static [(&'static CStr, Threads)],
}

impl Drawing {
    /// For a shader that includes `shaders/panel.wgsl`.
    pub const fn panel(spirv: &'static [u8]) -> Self {
        Self { spirv, passes: &[(c"glow", Threads::Square(40)), (c"draw", Threads::Pixels)] }
    }
}

/// How many threads a pass has. They come in groups of 8 × 8.
#[derive(Clone, Copy)]
pub enum Threads {
    /// This many times the scratch map's side, each way.
    Map(f32),
    /// This many each way.
    Square(u32),
    /// One for each cell of the grid.
    Cells,
    /// One for each pixel of the picture.
    Pixels,
}

/// How a slot holds a frame: up to four square planes of f32, the first of which is the scene's main field.
#[derive(Clone, Copy)]
pub struct Grid {
    pub size: usize,
    pub planes: usize,
    /// Elements from one plane to the next. Each starts on 256 bytes, which suits any device's descriptors.
    pub plane_stride: usize,
}

impl Grid {
    pub fn new(size: usize, planes: usize) -> Self {
        Self { size, planes, plane_stride: (size * size).next_multiple_of(64) }
    }

    /// The elements in a slot.
    pub fn len(self) -> usize {
        self.planes * self.plane_stride
    }

    fn plane_bytes(self) -> u64 {
        (self.plane_stride * size_of::<f32>()) as u64
    }
}

/// How much work goes into a picture.
#[derive(Clone, Copy)]
pub struct Quality {
    samples: u32,
    map_side: u32,
}

impl Quality {
    pub fn new(software: bool) -> Self {
        if software { Self { samples: 1, map_side: 192 } } else { Self { samples: 3, map_side: 896 } }
    }
}

/// The twin of `View` in `shaders/view.wgsl`, which travels as push constants.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct View {
    eye: glam::Vec3,
    size: u32,
    right: glam::Vec3,
    samples: u32,
    up: glam::Vec3,
    map_side: u32,
    forward: glam::Vec3,
    parameter: f32,
    resolution: [u32; 2],
    _padding: [u32; 2],
}
