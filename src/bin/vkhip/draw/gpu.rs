//! The application's hold on the Vulkan device: an allocator, and objects that free themselves.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use ash::vk;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use vkhip::vulkan::Check;
use vkhip::{Error, ErrorKind, Result, vulkan};

use super::Grid;

#[derive(Clone)]
pub struct Gpu(Rc<Inner>);

struct Inner {
    allocator: RefCell<Allocator>,
    /// Set once the queue has failed to go idle. From then on everything is leaked, without more waiting.
    stuck: Cell<bool>,
    /// Last, so that it outlives the allocator.
    device: vulkan::Device,
}

impl Gpu {
    pub fn new(device: &vulkan::Device) -> Result<Self> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: device.instance().raw().clone(),
            device: device.raw().clone(),
            physical_device: device.info().physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: gpu_allocator::AllocationSizes::new(32 << 20, 16 << 20),
        });
        let allocator = RefCell::new(allocator.map_err(allocation_error)?);
        Ok(Self(Rc::new(Inner { allocator, stuck: Cell::new(false), device: device.clone() })))
    }

    pub fn device(&self) -> &vulkan::Device {
        &self.0.device
    }

    pub fn raw(&self) -> &ash::Device {
        self.0.device.raw()
    }

    pub(super) fn allocator(&self) -> std::cell::RefMut<'_, Allocator> {
        self.0.allocator.borrow_mut()
    }

    /// Waits for the queue, and says whether what it was using may now be freed.
    pub fn may_free(&self) -> bool {
        let stuck =
            self.0.stuck.get() || self.0.device.wait_idle().is_err_and(|error| error.kind() == ErrorKind::Timeout);
        self.0.stuck.set(stuck);
        if stuck {
            std::mem::forget(self.clone());
        }
        !stuck
    }

    pub fn limits(&self) -> vk::PhysicalDeviceLimits {
        // SAFETY: the physical device is the instance's.
        unsafe { self.device().instance().raw().get_physical_device_properties(self.device().info().physical) }.limits
    }

    /// Refuses a grid that this device's shaders could not read.
    pub fn check_limits(&self, grid: Grid) -> Result<()> {
        let info = self.device().info();
        let most =
            u64::from(self.limits().max_storage_buffer_range).min(info.max_allocation_bytes / grid.planes as u64);
        if grid.plane_bytes() <= most {
            return Ok(());
        }
        let cause = format!(
            "size {} needs planes of {} MiB, and {:?} binds {} MiB at most",
            grid.size,
            grid.plane_bytes() >> 20,
            info.name,
            most >> 20
        );
        Err(Error::new(ErrorKind::Unsupported, cause, format!("use a --size of {} or less", (most / 4 - 63).isqrt())))
    }

    /// A pool for the device's queue, and `count` of its command buffers, each of which can be recorded again.
    pub fn commands(&self, count: usize) -> Result<(Owned<vk::CommandPool>, Vec<vk::CommandBuffer>)> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(self.device().queue_family());
        // SAFETY: the family is the device's own, and the pool frees its buffers with itself.
        unsafe {
            let pool = self.own(self.raw().create_command_pool(&info, None).check("vkCreateCommandPool")?);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(count as u32);
            let commands = self.raw().allocate_command_buffers(&info).check("vkAllocateCommandBuffers")?;
            Ok((pool, commands))
        }
    }

    /// Records `commands` afresh with `record`. They may then be pending several times over.
    ///
    /// # Safety
    /// They are from [`commands`](Self::commands), and are not pending.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, record: impl FnOnce()) -> Result<()> {
        let reusable = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE);
        // SAFETY: the caller's promise.
        unsafe {
            self.raw().begin_command_buffer(commands, &reusable).check("vkBeginCommandBuffer")?;
            record();
            self.raw().end_command_buffer(commands).check("vkEndCommandBuffer")
        }
    }

    /// Takes charge of an object of this device.
    pub fn own<H: Destroy>(&self, handle: H) -> Owned<H> {
        Owned { gpu: self.clone(), handle }
    }
}

pub(super) fn allocation_error(error: gpu_allocator::AllocationError) -> Error {
    Error::new(ErrorKind::OutOfMemory, format!("cannot allocate Vulkan memory: {error}"), "use a smaller --resolution")
}

/// A Vulkan object that is destroyed when dropped, after waiting for the queue. Nothing is dropped in a frame.
pub struct Owned<H: Destroy> {
    gpu: Gpu,
    handle: H,
}

pub trait Destroy: Copy {
    /// # Safety
    /// It is `device`'s, and is no longer in use.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroy {
    ($($type:ident: $function:ident),*) => {$(
        impl Destroy for vk::$type {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$function(self, None) }
            }
        }
    )*};
}
destroy!(
    Buffer: destroy_buffer, CommandPool: destroy_command_pool, DescriptorPool: destroy_descriptor_pool,
    DescriptorSetLayout: destroy_descriptor_set_layout, Image: destroy_image, ImageView: destroy_image_view,
    Framebuffer: destroy_framebuffer, QueryPool: destroy_query_pool, RenderPass: destroy_render_pass,
    Pipeline: destroy_pipeline, PipelineLayout: destroy_pipeline_layout, Sampler: destroy_sampler,
    Semaphore: destroy_semaphore, ShaderModule: destroy_shader_module
);

impl<H: Destroy> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        if self.gpu.may_free() {
            // SAFETY: it is this device's, and the queue is idle.
            unsafe { self.handle.destroy(self.gpu.raw()) };
        }
    }
}
