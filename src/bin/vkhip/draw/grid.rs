//! How a slot holds a frame.

use vkhip::hip::blas::DataType;
use vkhip::vulkan::Device;
use vkhip::{Error, ErrorKind, Result};

/// Up to four planes, each a square or a cube of cells. A list of points may follow them.
#[derive(Clone, Copy, PartialEq)]
pub struct Grid {
    /// Cells along a side.
    pub size: usize,
    pub planes: usize,
    /// Words of 4 bytes from one plane to the next. Each starts on 256 bytes, which suits any device's descriptors.
    pub plane_stride: usize,
    pub data_type: DataType,
    /// How many points follow the planes. Each takes two words.
    pub points: usize,
}

impl Grid {
    pub fn square(size: usize, planes: usize) -> Self {
        Self { size, planes, plane_stride: (size * size).next_multiple_of(64), data_type: DataType::F32, points: 0 }
    }

    /// With a `size` that is a multiple of 8, the planes have no gaps.
    pub fn cube(size: usize, planes: usize, data_type: DataType) -> Self {
        Self {
            size,
            planes,
            plane_stride: (size.pow(3) * data_type.size() / 4).next_multiple_of(64),
            data_type,
            points: 0,
        }
    }

    pub fn with_points(self, points: usize) -> Self {
        Self { points, ..self }
    }

    /// The words in a slot.
    pub fn len(self) -> usize {
        self.planes * self.plane_stride + 2 * self.points
    }

    /// Returns the offset and the size, in bytes, of the part of a slot that is bound as the shader's plane `index`.
    pub(super) fn place_of(self, index: usize) -> (u64, u64) {
        if index >= self.planes && self.points > 0 {
            return (self.planes as u64 * self.plane_bytes(), 8 * self.points as u64);
        }
        (index.min(self.planes - 1) as u64 * self.plane_bytes(), self.plane_bytes())
    }

    fn plane_bytes(self) -> u64 {
        (self.plane_stride * size_of::<f32>()) as u64
    }

    /// Refuses the grid of this `size` if the device's shaders could not read it.
    pub fn check_limits(device: &Device, size: usize, of_size: impl Fn(usize) -> Self) -> Result<()> {
        let (info, grid) = (device.info(), of_size(size));
        let most =
            u64::from(device.limits().max_storage_buffer_range).min(info.max_allocation_bytes / grid.planes as u64);
        let largest = (1..=size).rfind(|&size| of_size(size).plane_bytes() <= most).unwrap_or(0);
        if largest == size {
            return Ok(());
        }
        let needed = grid.plane_bytes() >> 20;
        let most = most >> 20;
        let name = &info.name;
        let cause = format!("size {size} needs planes of {needed} MiB, and {name:?} binds {most} MiB at most");
        Err(Error::new(ErrorKind::Unsupported, cause, format!("use a --size of {largest} or less")))
    }
}

/// The number by which kernels and shaders know a type.
pub fn format_number(data_type: DataType) -> i32 {
    match data_type {
        DataType::F16 => 1,
        DataType::Bf16 => 2,
        _ => 0,
    }
}
