//! Memory that is not shared, from `gpu-allocator`.

use std::sync::{Arc, Mutex, Weak};

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use super::Device;
use crate::util::lock;
use crate::{Error, ErrorKind, Hint, Result};

/// A device's allocator, and whether its memory has device addresses. Only its allocations keep the allocator alive, so its
/// blocks never outlive a device borrowed from the caller.
#[derive(Default)]
pub(super) struct Pool(Mutex<(Weak<Mutex<Allocator>>, bool)>);

#[derive(Debug)]
pub(super) struct PrivateMemory {
    pub allocation: Allocation,
    allocator: Arc<Mutex<Allocator>>,
}

fn failed(error: AllocationError) -> Error {
    let cause = format!("gpu-allocator returned an error: {error}");
    match error {
        AllocationError::OutOfMemory => Error::new(
            ErrorKind::OutOfMemory,
            cause,
            "ask for less memory, or close other programs that use the device",
        ),
        _ => Error::hinting(ErrorKind::Call, cause, "update the GPU driver; if it recurs, ", Hint::Report),
    }
}

impl Pool {
    fn allocator(&self, device: &Device) -> Result<Arc<Mutex<Allocator>>> {
        let buffer_device_address = device.buffer_usage().contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS);
        let mut current = lock(&self.0);
        if let Some(allocator) = current.0.upgrade().filter(|_| current.1 == buffer_device_address) {
            return Ok(allocator);
        }
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: device.instance().raw().clone(),
            device: device.raw().clone(),
            physical_device: device.info().physical,
            debug_settings: Default::default(),
            buffer_device_address,
            // Use small blocks: the default is 256 MiB, and the GPU's memory is mostly for the compute side.
            allocation_sizes: AllocationSizes::new(16 << 20, 4 << 20),
        });
        let allocator = Arc::new(Mutex::new(allocator.map_err(failed)?));
        *current = (Arc::downgrade(&allocator), buffer_device_address);
        Ok(allocator)
    }
}

impl PrivateMemory {
    /// `linear` is true for a buffer, and false for an optimally tiled image.
    pub fn new(
        device: &Device,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        let allocator = device.pool().allocator(device)?;
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name: "vkhip", requirements, location, linear, allocation_scheme };
        let allocation = lock(&allocator).allocate(&desc).map_err(failed)?;
        Ok(Self { allocation, allocator })
    }
}

impl Drop for PrivateMemory {
    fn drop(&mut self) {
        if let Err(error) = lock(&self.allocator).free(std::mem::take(&mut self.allocation)) {
            failed(error).log_in_drop("Vulkan memory");
        }
    }
}
