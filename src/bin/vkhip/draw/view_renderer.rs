//! Recording the passes of one view, from a slot to a frame's image.

use vkhip::Result;
use vkhip::ash::vk;
use vkhip::display::Canvas;
use vkhip::vulkan::{Device, Image, Owned};

use super::backdrop::Backdrop;
use super::bindings::{Bindings, Scratch};
use super::pipelines::Pipelines;
use super::view::View;
use super::{Camera, Coverage, Drawing, Grid, Quality};

pub struct ViewRenderer {
    device: Device,
    pipelines: Pipelines,
    bindings: Bindings,
    scratch: Scratch,
    grid: Grid,
    clears_counts: bool,
    samples: u32,
    map_side: u32,
    aim: Option<Aim>,
}

/// The passes write `picture`. That is the frame's own image, or a smaller one that is scaled onto it.
struct Aim {
    picture: Image,
    target: Image,
    backdrop: Backdrop,
}

impl ViewRenderer {
    /// `slots` are the ring's buffers, each of which holds a `grid`.
    pub fn new(device: &Device, drawing: &Drawing, grid: Grid, slots: &[vk::Buffer], quality: Quality) -> Result<Self> {
        let pipelines = Pipelines::new(device, drawing)?;
        let size = drawing.scratch_size(grid, quality.map_side);
        Ok(Self {
            device: device.clone(),
            bindings: Bindings::new(device, *pipelines.set_layout, &pipelines.bindings, slots.to_vec())?,
            pipelines,
            scratch: Scratch::new(device, drawing, grid, size)?,
            grid,
            clears_counts: drawing.clears_counts,
            samples: quality.samples,
            map_side: size.map_side,
            aim: None,
        })
    }

    pub fn slot(&self, index: usize) -> vk::Buffer {
        self.bindings.slots[index]
    }

    /// Makes bindings for another ring's slots.
    pub fn bind(&self, slots: &[vk::Buffer]) -> Result<Bindings> {
        Bindings::new(&self.device, *self.pipelines.set_layout, &self.pipelines.bindings, slots.to_vec())
    }

    pub fn use_bindings(&mut self, bindings: Bindings) {
        self.bindings = bindings;
        self.aim = None;
    }

    /// Draws from now on at `resolution`, into `target`. If either has changed, this waits for the queue.
    pub fn aim_at(&mut self, target: &Image, resolution: [u32; 2]) -> Result<()> {
        if self.aim.as_ref().is_some_and(|aim| aim.target == *target && aim.picture.size() == resolution) {
            return Ok(());
        }
        let picture = match resolution == target.size() {
            true => target.clone(),
            false => Image::new(&self.device, resolution, Canvas::FORMAT)?,
        };
        // The bindings need a backdrop even if the scene has none.
        let backdrop =
            Backdrop::new(&self.device, if self.pipelines.backdrop.is_empty() { [1, 1] } else { resolution })?;
        self.device.wait_idle()?;
        // SAFETY: the queue is idle, and the slots were made for this grid.
        unsafe { self.bindings.write(&self.device, self.grid, &picture, &self.scratch, &backdrop) };
        self.aim = Some(Aim { picture, target: target.clone(), backdrop });
        Ok(())
    }

    /// Waits for the queue, and returns how many frames the shader found right in every cell.
    pub fn right_frames(&self) -> Result<u64> {
        self.device.wait_idle()?;
        // SAFETY: the queue is idle, and each frame ends with a barrier.
        let [right, _bad]: [u32; 2] = bytemuck::pod_read_unaligned(unsafe { self.scratch.tally.contents() });
        Ok(right.into())
    }

    /// # Safety
    /// As for [`Renderer::record`](super::Renderer::record).
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        slot: usize,
        camera: &Camera,
        parameter: f32,
        is_painted_over: bool,
    ) {
        let Some(Aim { picture, target, backdrop }) = &mut self.aim else { return };
        let device = &self.device;
        let raw = self.device.raw();
        let samples = self.samples;
        let map_side = self.map_side;
        let view = View::new(camera, picture.size(), self.grid, samples, map_side, parameter);
        let layout = *self.pipelines.layout;
        let compute = vk::PipelineBindPoint::COMPUTE;
        let list = backdrop.list.raw();
        // SAFETY: the caller's promise. A barrier precedes each pass, and the backdrop's passes have written the tile list.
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
                Coverage::Points(each) => {
                    return raw.cmd_dispatch(commands, self.grid.points.div_ceil(256 * each) as u32, 1, 1);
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
    }
}
