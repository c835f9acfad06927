//! How a slot holds a frame.

use vkhip::vulkan::Device;
use vkhip::{Error, ErrorKind, Result};

/// Up to four square planes of f32, the first of which is the scene's main field.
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

    pub(super) fn plane_bytes(self) -> u64 {
        (self.plane_stride * size_of::<f32>()) as u64
    }

    /// Refuses a grid that this device's shaders could not read.
    pub fn check_limits(self, device: &Device) -> Result<()> {
        let info = device.info();
        let most =
            u64::from(device.limits().max_storage_buffer_range).min(info.max_allocation_bytes / self.planes as u64);
        if self.plane_bytes() <= most {
            return Ok(());
        }
        let cause = format!(
            "size {} needs planes of {} MiB, and {:?} binds {} MiB at most",
            self.size,
            self.plane_bytes() >> 20,
            info.name,
            most >> 20
        );
        Err(Error::new(ErrorKind::Unsupported, cause, format!("use a --size of {} or less", (most / 4 - 63).isqrt())))
    }
}
