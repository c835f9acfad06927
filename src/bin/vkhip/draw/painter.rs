//! Recording a scene's passes, from a slot to a frame's image.

use vkhip::Result;
use vkhip::ash::vk;
use vkhip::display::Canvas;
use vkhip::vulkan::{Device, Image, Owned};

use super::backdrop::Backdrop;
use super::bindings::{Bindings, Scratch};
use super::pipelines::Pipelines;
use super::view::View;
use super::{Camera, Coverage, Drawing, Grid};

/// The most pixels that are drawn along a side. A larger window has them scaled up.
pub const MAX_RESOLUTION: u32 = 8192;

/// How much work goes into a picture.
#[derive(Clone, Copy)]
pub struct Quality {
    samples: u32,
    map_side: u32,
    /// For a larger frame about this many pixels are drawn, and they are scaled up.
    pub most_pixels: Option<f64>,
}

impl Quality {
    pub fn new(software: bool) -> Self {
        let (samples, map_side) = if software { (1, 192) } else { (3, 896) };
        Self { samples, map_side, most_pixels: None }
    }

    /// The resolution to draw at for a frame of this size.
    pub fn resolution(&self, frame: [u32; 2]) -> [u32; 2] {
        let [width, height] = frame.map(f64::from);
        let scale = self.most_pixels.map_or(1.0, |most| (most / (width * height)).sqrt());
        let scale = scale.min(1.0).min(f64::from(MAX_RESOLUTION) / width.max(height));
        [width, height].map(|side| ((side * scale).round() as u32).max(1))
    }
}

pub struct Renderer {
    device: Device,
    pipelines: Pipelines,
    bindings: Bindings,
    scratch: Scratch,
    grid: Grid,
    clears_counts: bool,
    pub quality: Quality,
    aim: Option<Aim>,
    /// How many frames have been recorded.
    frames: u64,
}

/// The passes write `picture`. That is the frame's own image, or a smaller one that is scaled onto it.
struct Aim {
    picture: Image,
    target: Image,
    backdrop: Backdrop,
}

impl Renderer {
    /// `slots` are the ring's buffers, each of which holds a `grid`.
    pub fn new(
        device: &Device,
        drawing: &Drawing,
        grid: Grid,
        slots: Vec<vk::Buffer>,
        quality: Quality,
    ) -> Result<Self> {
        let pipelines = Pipelines::new(device, drawing)?;
        Ok(Self {
            device: device.clone(),
            bindings: Bindings::new(device, &pipelines, slots)?,
            pipelines,
            scratch: Scratch::new(device, drawing, grid, quality.map_side)?,
            grid,
            clears_counts: drawing.clears_counts,
            quality,
            aim: None,
            frames: 0,
        })
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn slot(&self, index: usize) -> vk::Buffer {
        self.bindings.slots[index]
    }

    /// Draws from now on from another ring. If that fails, nothing has changed.
    pub fn use_slots(&mut self, slots: Vec<vk::Buffer>) -> Result<()> {
        self.bindings = Bindings::new(&self.device, &self.pipelines, slots)?;
        self.aim = None;
        Ok(())
    }

    /// Draws from now on into `target`. Unless it did already, it waits for the queue.
    pub fn aim_at(&mut self, target: &Image) -> Result<()> {
        let resolution = self.quality.resolution(target.size());
        if self.aim.as_ref().is_some_and(|aim| aim.target == *target && aim.picture.size() == resolution) {
            return Ok(());
        }
        let picture = match resolution == target.size() {
            true => target.clone(),
            false => Image::new(&self.device, resolution, Canvas::FORMAT)?,
        };
        // The bindings must name one even if the scene has none.
        let backdrop =
            Backdrop::new(&self.device, if self.pipelines.backdrop.is_empty() { [1, 1] } else { resolution })?;
        self.device.wait_idle()?;
        // SAFETY: the queue is idle, and the slots were made for this grid.
        unsafe { self.bindings.write(&self.device, self.grid, &picture, &self.scratch, &backdrop) };
        self.aim = Some(Aim { picture, target: target.clone(), backdrop });
        Ok(())
    }

    /// How many frames the shader has seen to be right in every cell, and how many there were. It waits for them.
    pub fn right_frames(&self) -> Result<(u64, u64)> {
        self.device.wait_idle()?;
        // SAFETY: the queue is idle, and each frame ends with a barrier.
        let [right, _bad]: [u32; 2] = bytemuck::pod_read_unaligned(unsafe { self.scratch.tally.contents() });
        Ok((right.into(), self.frames))
    }

    /// Records drawing the slot with this index. `parameter` is the shader's `view.parameter`. A target that
    /// `is_painted_over` does not keep its picture from one frame to the next.
    ///
    /// # Safety
    /// It has been aimed since it was given its slots, whose ring lives until the commands have run. They are recording, and
    /// have acquired the slot.
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        slot: usize,
        camera: &Camera,
        parameter: f32,
        is_painted_over: bool,
    ) {
        let Some(Aim { picture, target, backdrop }) = &mut self.aim else { return };
        let (device, raw, Quality { samples, map_side, .. }) = (&self.device, self.device.raw(), self.quality);
        let view = View::new(camera, picture.size(), self.grid, samples, map_side, parameter);
        let (layout, compute, list) = (*self.pipelines.layout, vk::PipelineBindPoint::COMPUTE, backdrop.list.raw());
        // SAFETY: the caller's promise. Each pass is fenced off from the last, and the backdrop's have written the list.
        let dispatch = |(pipeline, coverage): &(Owned<vk::Pipeline>, Coverage)| unsafe {
            device.barrier(commands);
            raw.cmd_bind_pipeline(commands, compute, **pipeline);
            let [width, height] = match *coverage {
                Coverage::Map(factor) => [(map_side as f32 * factor) as u32; 2],
                Coverage::Square(side) => [side; 2],
                Coverage::Cells => [self.grid.size as u32; 2],
                Coverage::Volume(cells) => {
                    let side = self.grid.size as u32 / cells;
                    return raw.cmd_dispatch(commands, side.div_ceil(8), side.div_ceil(8), side);
                }
                Coverage::Pixels => picture.size(),
                Coverage::Tiles => picture.size().map(|side| side.div_ceil(8)),
                Coverage::ListedTiles => return raw.cmd_dispatch_indirect(commands, list, 0),
            };
            raw.cmd_dispatch(commands, width.div_ceil(8), height.div_ceil(8), 1);
        };
        // SAFETY: the caller's promise. A frame ends with a barrier, and all that the passes use waits for the queue.
        unsafe {
            raw.cmd_bind_descriptor_sets(commands, compute, layout, 0, &[self.bindings.sets[slot]], &[]);
            raw.cmd_push_constants(commands, layout, vk::ShaderStageFlags::COMPUTE, 0, bytemuck::bytes_of(&view));
            if let Some((restore, passes)) = self.pipelines.backdrop.split_last() {
                let is_new = backdrop.renew(device, commands, view);
                passes.iter().filter(|_| is_new).for_each(dispatch);
                if is_new || is_painted_over && picture == target {
                    dispatch(restore);
                }
            }
            if self.clears_counts {
                raw.cmd_fill_buffer(commands, self.scratch.counts.raw(), 0, vk::WHOLE_SIZE, 0);
            }
            self.pipelines.passes.iter().for_each(dispatch);
            if picture != target {
                picture.blit_to(commands, target);
            }
            device.barrier(commands);
        }
        self.frames += 1;
    }
}
