//! Recording Vulkan's turn: a scene's passes, and the way from its picture to a target.

use ash::vk;
use gpu_allocator::MemoryLocation;
use vkhip::vulkan::{Check, Point, Semaphore};
use vkhip::{Result, SemaphoreKind, VulkanTurn};

use super::memory::{Buffer, Image, barrier, transition};
use super::pipelines::{Pipelines, Scratch};
use super::target::SOURCE;
use super::timestamps::Timestamps;
use super::{Canvas, Drawing, Gpu, Grid, Owned, Quality, Target, Threads, View};
use crate::camera::{Camera, Rays};

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    picture: Image,
    scratch: Scratch,
    slots: Vec<vk::Buffer>,
    grid: Grid,
    pub quality: Quality,
    /// One for each frame that the host may be ahead of the queue.
    commands: Vec<vk::CommandBuffer>,
    _pool: Owned<vk::CommandPool>,
    timestamps: Option<Timestamps>,
    /// How many frames have been submitted, and a timeline of those that have finished.
    submitted: u64,
    finished: std::mem::ManuallyDrop<Semaphore>,
}

/// A recorded frame, with the waits and signals that it needs beside the ring's.
pub struct Submission {
    pub commands: [vk::CommandBuffer; 1],
    /// Set if the frame is to be presented.
    pub acquired: Option<Point>,
    signals: [Point; 2],
}

impl Submission {
    pub fn signals(&self) -> &[Point] {
        &self.signals[..1 + usize::from(self.acquired.is_some())]
    }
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
        let (pool, commands) = gpu.commands(slots.len() + 1)?;
        let renderer = Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu, drawing, slots.len())?,
            picture: picture(gpu, resolution)?,
            scratch: Scratch {
                map: Image::new(gpu, [side; 2], vk::Format::R16G16B16A16_SFLOAT, vk::ImageUsageFlags::STORAGE)?,
                counts: Buffer::new(gpu, u64::from(side * side) * 4, MemoryLocation::GpuOnly)?,
                bad_frames: Buffer::readable(gpu, 4)?,
            },
            slots,
            grid,
            quality,
            timestamps: Timestamps::new(gpu, commands.len())?,
            commands,
            _pool: pool,
            submitted: 0,
            finished: std::mem::ManuallyDrop::new(Semaphore::new(gpu.device(), SemaphoreKind::Timeline)?),
        };
        renderer.bind().map(|()| renderer)
    }

    pub fn resolution(&self) -> [u32; 2] {
        self.picture.size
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
        self.catch_up(0)?;
        // SAFETY: every frame has finished, and the ring was made for this grid.
        unsafe { self.pipelines.bind(&self.gpu, &self.slots, self.grid, &self.picture, &self.scratch) };
        Ok(())
    }

    /// Waits until no more than `frames` are under way.
    pub fn catch_up(&self, frames: usize) -> Result<()> {
        self.finished.wait(self.submitted.saturating_sub(frames as u64), "Vulkan to draw a frame")
    }

    /// How many frames can be under way at once.
    pub fn frames_in_flight(&self) -> usize {
        self.commands.len()
    }

    /// Waits until the oldest of those frames has finished, so that what it used is free for the next.
    pub fn wait_for_room(&self) -> Result<usize> {
        self.catch_up(self.commands.len() - 1).map(|()| self.submitted as usize % self.commands.len())
    }

    /// The next frame's number, from 0.
    pub fn next_frame(&self) -> u64 {
        self.submitted
    }

    /// The seconds at which a recent frame began, had its slot, and ended; if it has, and the queue has a clock.
    pub fn times_of(&self, frame: u64) -> Result<Option<[f64; 3]>> {
        let is_there = frame + self.commands.len() as u64 >= self.submitted && self.finished.value()? > frame;
        let timestamps = self.timestamps.as_ref().filter(|_| is_there);
        timestamps.map_or(Ok(None), |timestamps| timestamps.read(frame as usize % self.commands.len()))
    }

    /// How many frames the shader has found wrong, once all have finished.
    pub fn bad_frames(&self) -> Result<u32> {
        self.catch_up(0).map(|()| bytemuck::pod_read_unaligned(&self.scratch.bad_frames.bytes()[..4]))
    }

    pub fn view(&self, camera: &Camera, parameter: f32) -> View {
        let (resolution, Quality { samples, map_side }) = (self.picture.size, self.quality);
        let (Rays { eye, right, up, forward }, size) = (camera.rays(resolution), self.grid.size as u32);
        View { eye, size, right, samples, up, map_side, forward, parameter, resolution, _padding: [0; 2] }
    }

    /// Records a frame. Submit it with `turn`, then call [`count_frame`](Self::count_frame).
    pub fn record(
        &self,
        turn: &VulkanTurn<f32>,
        view: &View,
        canvas: Option<&mut Canvas>,
        target: Target,
    ) -> Result<Submission> {
        let (gpu, raw, index) = (&self.gpu, self.gpu.raw(), self.wait_for_room()?);
        let (commands, layout, compute) =
            (self.commands[index], *self.pipelines.layout, vk::PipelineBindPoint::COMPUTE);
        // SAFETY: the command buffer's last frame has finished. The slot is used between `acquire` and `release`, each
        // pass is fenced off from the next, and all that the frame uses waits for the queue before it is freed.
        unsafe {
            let stamp = |which| self.timestamps.iter().for_each(|timestamps| timestamps.write(commands, index, which));
            let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            raw.begin_command_buffer(commands, &once).check("vkBeginCommandBuffer")?;
            stamp(0);
            turn.acquire(commands);
            stamp(1);
            for image in [&self.picture, &self.scratch.map] {
                transition(gpu, commands, *image.raw, vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
            }
            barrier(gpu, commands);
            raw.cmd_fill_buffer(commands, *self.scratch.counts.raw, 0, vk::WHOLE_SIZE, 0);
            raw.cmd_bind_descriptor_sets(commands, compute, layout, 0, &[self.pipelines.sets[turn.index()]], &[]);
            raw.cmd_push_constants(commands, layout, vk::ShaderStageFlags::COMPUTE, 0, bytemuck::bytes_of(view));
            for (pipeline, threads) in &self.pipelines.passes {
                let [width, height] = match *threads {
                    Threads::Map(factor) => [(self.quality.map_side as f32 * factor) as u32; 2],
                    Threads::Square(side) => [side; 2],
                    Threads::Cells => [self.grid.size as u32; 2],
                    Threads::Pixels => self.picture.size,
                };
                barrier(gpu, commands);
                raw.cmd_bind_pipeline(commands, compute, **pipeline);
                raw.cmd_dispatch(commands, width.div_ceil(8), height.div_ceil(8), 1);
            }
            barrier(gpu, commands);
            turn.release(commands);

            transition(gpu, commands, *self.picture.raw, vk::ImageLayout::GENERAL, SOURCE);
            let shown = canvas.map_or(Ok(&self.picture), |canvas| canvas.record(commands, &self.picture))?;
            target.record(gpu, commands, shown);
            stamp(2);
            raw.end_command_buffer(commands).check("vkEndCommandBuffer")?;
        }
        let (acquired, drawn) = match target {
            Target::Swapchain { acquired, drawn, .. } => (Some(acquired), drawn),
            _ => (None, Point::default()),
        };
        Ok(Submission { commands: [commands], acquired, signals: [self.finished.at(self.submitted + 1), drawn] })
    }

    pub fn count_frame(&mut self) {
        self.submitted += 1;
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
