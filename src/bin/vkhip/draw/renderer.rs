//! Vulkan's turn: record the passes, and submit them behind the stream's signal.

use ash::vk;
use gpu_allocator::MemoryLocation;
use vkhip::vulkan::{Check, Semaphore};
use vkhip::{Result, SemaphoreKind, VulkanTurn};

use super::memory::{Buffer, Image, barrier, transition};
use super::pipelines::Pipelines;
use super::{Drawing, Gpu, Grid, Owned, Quality, Target, Threads, View};
use crate::camera::{Camera, Rays};

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    picture: Image,
    counts: Buffer,
    map: Image,
    slots: Vec<vk::Buffer>,
    grid: Grid,
    quality: Quality,
    /// One for each frame that the host may be ahead of the queue.
    commands: Vec<vk::CommandBuffer>,
    _pool: Owned<vk::CommandPool>,
    /// How many frames have been submitted, and a timeline of those that have finished.
    submitted: u64,
    finished: std::mem::ManuallyDrop<Semaphore>,
}

fn picture(gpu: &Gpu, resolution: [u32; 2]) -> Result<Image> {
    Image::new(gpu, resolution, vk::Format::R8G8B8A8_UNORM, vk::ImageUsageFlags::STORAGE)
}

impl Renderer {
    /// `slots` are the ring's buffers. Only turns of that ring may be drawn.
    pub fn new(
        gpu: &Gpu,
        drawing: &Drawing,
        grid: Grid,
        slots: impl Iterator<Item = vk::Buffer>,
        resolution: [u32; 2],
        quality: Quality,
    ) -> Result<Self> {
        let (slots, side): (Vec<_>, _) = (slots.collect(), quality.map_side);
        // SAFETY: the pool is for the device's own queue family, and frees its buffers with itself.
        let (pool, commands) = unsafe {
            let info = vk::CommandPoolCreateInfo::default()
                .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
                .queue_family_index(gpu.device().queue_family());
            let pool = gpu.own(gpu.raw().create_command_pool(&info, None).check("vkCreateCommandPool")?);
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(*pool)
                .command_buffer_count(slots.len() as u32 + 1);
            let commands = gpu.raw().allocate_command_buffers(&info).check("vkAllocateCommandBuffers")?;
            (pool, commands)
        };
        let renderer = Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu, drawing, slots.len())?,
            picture: picture(gpu, resolution)?,
            counts: Buffer::new(gpu, u64::from(side * side) * 4, MemoryLocation::GpuOnly)?,
            map: Image::new(gpu, [side; 2], vk::Format::R16G16B16A16_SFLOAT, vk::ImageUsageFlags::STORAGE)?,
            slots,
            grid,
            quality,
            commands,
            _pool: pool,
            submitted: 0,
            finished: std::mem::ManuallyDrop::new(Semaphore::new(gpu.device(), SemaphoreKind::Timeline)?),
        };
        renderer.bind().map(|()| renderer)
    }

    /// Draws from now on at another resolution.
    pub fn resize(&mut self, resolution: [u32; 2]) -> Result<()> {
        if resolution == self.picture.size {
            return Ok(());
        }
        self.picture = picture(&self.gpu, resolution)?;
        self.bind()
    }

    fn bind(&self) -> Result<()> {
        self.wait_for(self.submitted)?;
        // SAFETY: every frame has finished, and the ring was made for this grid.
        unsafe { self.pipelines.bind(&self.gpu, &self.slots, self.grid, &self.picture, &self.counts, &self.map) };
        Ok(())
    }

    fn wait_for(&self, frame: u64) -> Result<()> {
        self.finished.wait(frame, "Vulkan to draw a frame")
    }

    /// How many frames can be under way at once.
    pub fn frames_in_flight(&self) -> usize {
        self.commands.len()
    }

    /// Waits until the oldest of those frames has finished, so that what it used is free for the next.
    pub fn wait_for_room(&self) -> Result<usize> {
        let count = self.commands.len() as u64;
        self.wait_for((self.submitted + 1).saturating_sub(count)).map(|()| (self.submitted % count) as usize)
    }

    pub fn view(&self, camera: &Camera, parameter: f32) -> View {
        let (resolution, Quality { samples, map_side }) = (self.picture.size, self.quality);
        let Rays { eye, right, up, forward } = camera.rays(resolution);
        View {
            eye,
            size: self.grid.size as u32,
            right,
            samples,
            up,
            map_side,
            forward,
            parameter,
            resolution,
            _padding: [0; 2],
        }
    }

    pub fn draw(&mut self, turn: VulkanTurn<f32>, view: &View, target: Target) -> Result<()> {
        let (gpu, raw, commands) = (&self.gpu, self.gpu.raw(), self.commands[self.wait_for_room()?]);
        let (layout, compute) = (*self.pipelines.layout, vk::PipelineBindPoint::COMPUTE);
        let done = self.finished.at(self.submitted + 1);
        // SAFETY: the command buffer's last frame has finished. The slot is used between `acquire` and `release`, each
        // pass is fenced off from the next, and all that the frame uses waits for the queue before it is freed.
        unsafe {
            let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            raw.begin_command_buffer(commands, &once).check("vkBeginCommandBuffer")?;
            turn.acquire(commands);
            for image in [&self.picture, &self.map] {
                transition(gpu, commands, *image.raw, vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
            }
            barrier(gpu, commands);
            raw.cmd_fill_buffer(commands, *self.counts.raw, 0, vk::WHOLE_SIZE, 0);
            raw.cmd_bind_descriptor_sets(commands, compute, layout, 0, &[self.pipelines.sets[turn.index()]], &[]);
            raw.cmd_push_constants(commands, layout, vk::ShaderStageFlags::COMPUTE, 0, bytemuck::bytes_of(view));
            for (pipeline, threads) in &self.pipelines.passes {
                let [width, height] = match threads {
                    Threads::Map(factor) => [(self.quality.map_side as f32 * factor) as u32; 2],
                    Threads::Pixels => self.picture.size,
                };
                barrier(gpu, commands);
                raw.cmd_bind_pipeline(commands, compute, **pipeline);
                raw.cmd_dispatch(commands, width.div_ceil(8), height.div_ceil(8), 1);
            }
            turn.release(commands);
            target.record(gpu, commands, &self.picture);
            raw.end_command_buffer(commands).check("vkEndCommandBuffer")?;

            if let Target::Swapchain { acquired, drawn, .. } = target {
                turn.prepare_to_present()?;
                turn.submit(&[commands], &[acquired], &[done, drawn])?;
            } else {
                turn.submit(&[commands], &[], &[done])?;
            }
        }
        self.submitted += 1;
        Ok(())
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        if self.gpu.may_free() {
            // SAFETY: it is not used again.
            unsafe { std::mem::ManuallyDrop::drop(&mut self.finished) };
        }
    }
}
