//! Buffers and images that Vulkan keeps to itself.

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use vkhip::vulkan::Check;
use vkhip::{Error, ErrorKind, Result};

use super::gpu::allocation_error;
use super::{Gpu, Owned};

struct Memory {
    gpu: Gpu,
    allocation: Allocation,
}

impl Memory {
    fn new(gpu: &Gpu, requirements: vk::MemoryRequirements, location: MemoryLocation, linear: bool) -> Result<Self> {
        let desc = AllocationCreateDesc {
            name: "",
            requirements,
            location,
            linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        Ok(Self { gpu: gpu.clone(), allocation: gpu.allocator().allocate(&desc).map_err(allocation_error)? })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.gpu.may_free() {
            // It fails only for another allocator's memory.
            let _ = self.gpu.allocator().free(std::mem::take(&mut self.allocation));
        }
    }
}

pub struct Buffer {
    pub raw: Owned<vk::Buffer>,
    memory: Memory,
}

impl Buffer {
    pub fn new(gpu: &Gpu, bytes: u64, location: MemoryLocation) -> Result<Self> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
        // SAFETY: the memory meets the buffer's requirements, and lives as long.
        unsafe {
            let raw = gpu.own(
                gpu.raw()
                    .create_buffer(&vk::BufferCreateInfo::default().size(bytes).usage(usage), None)
                    .check("vkCreateBuffer")?,
            );
            let memory = Memory::new(gpu, gpu.raw().get_buffer_memory_requirements(*raw), location, true)?;
            gpu.raw()
                .bind_buffer_memory(*raw, memory.allocation.memory(), memory.allocation.offset())
                .check("vkBindBufferMemory")?;
            Ok(Self { raw, memory })
        }
    }

    /// A buffer of zeros that the host can read.
    pub fn readable(gpu: &Gpu, bytes: u64) -> Result<Self> {
        let mut buffer = Self::new(gpu, bytes, MemoryLocation::GpuToCpu)?;
        buffer.memory.allocation.mapped_slice_mut().unwrap_or_default().fill(0);
        Ok(buffer)
    }

    /// Its contents, if the host can see them.
    pub fn bytes(&self) -> &[u8] {
        self.memory.allocation.mapped_slice().unwrap_or_default()
    }
}

pub const COLOUR: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

pub struct Image {
    pub view: Owned<vk::ImageView>,
    pub raw: Owned<vk::Image>,
    pub size: [u32; 2],
    pub format: vk::Format,
    _memory: Memory,
}

impl Image {
    /// An image that can be copied and sampled, and also used as `usage`.
    pub fn new(gpu: &Gpu, size: [u32; 2], format: vk::Format, usage: vk::ImageUsageFlags) -> Result<Self> {
        let ([width, height], most) = (size, gpu.limits().max_image_dimension2_d);
        if width.max(height) > most {
            let cause = format!("{:?} draws pictures of up to {most} pixels a side", gpu.device().info().name);
            return Err(Error::new(ErrorKind::Unsupported, cause, "use a smaller --resolution"));
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::SAMPLED);
        // SAFETY: every device has the formats that we use, the size is within its limit, and the memory meets the
        // image's requirements and lives as long.
        unsafe {
            let raw = gpu.own(gpu.raw().create_image(&info, None).check("vkCreateImage")?);
            let memory =
                Memory::new(gpu, gpu.raw().get_image_memory_requirements(*raw), MemoryLocation::GpuOnly, false)?;
            gpu.raw()
                .bind_image_memory(*raw, memory.allocation.memory(), memory.allocation.offset())
                .check("vkBindImageMemory")?;
            let info = vk::ImageViewCreateInfo::default()
                .image(*raw)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(COLOUR);
            let view = gpu.own(gpu.raw().create_image_view(&info, None).check("vkCreateImageView")?);
            Ok(Self { view, raw, size, format, _memory: memory })
        }
    }
}

/// Records a barrier after which all earlier writes can be seen, by the host too.
///
/// # Safety
/// `commands` is recording.
pub unsafe fn barrier(gpu: &Gpu, commands: vk::CommandBuffer) {
    use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
    let barrier =
        vk::MemoryBarrier::default().src_access_mask(Access::SHADER_WRITE | Access::TRANSFER_WRITE).dst_access_mask(
            Access::SHADER_READ
                | Access::SHADER_WRITE
                | Access::TRANSFER_READ
                | Access::TRANSFER_WRITE
                | Access::HOST_READ,
        );
    let work = Stage::COMPUTE_SHADER | Stage::TRANSFER;
    // SAFETY: the caller's promise.
    unsafe {
        gpu.raw().cmd_pipeline_barrier(commands, work, work | Stage::HOST, Default::default(), &[barrier], &[], &[])
    };
}

/// Records a change of layout, between all that uses the image before and after.
///
/// # Safety
/// `commands` is recording, and the image is in layout `from`, or that is `UNDEFINED`.
pub unsafe fn transition(
    gpu: &Gpu,
    commands: vk::CommandBuffer,
    image: vk::Image,
    from: vk::ImageLayout,
    to: vk::ImageLayout,
) {
    let barrier = vk::ImageMemoryBarrier::default()
        .image(image)
        .subresource_range(COLOUR)
        .old_layout(from)
        .new_layout(to)
        .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
        .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
    let all = vk::PipelineStageFlags::ALL_COMMANDS;
    // SAFETY: the caller's promise.
    unsafe { gpu.raw().cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier]) };
}
