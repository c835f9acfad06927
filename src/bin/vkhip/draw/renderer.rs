//! Drawing a scene in any of its views.

use vkhip::Result;
use vkhip::ash::vk;
use vkhip::vulkan::{Device, Image};

use super::view_renderer::ViewRenderer;
use super::{Camera, Drawing, Grid, Quality};

/// What a simulation says of the slot that it has just filled.
#[derive(Clone, Copy)]
pub struct Look {
    /// Which of the scene's views the slot was filled for.
    pub view: usize,
    /// The shader's `view.parameter`.
    pub parameter: f32,
}

pub struct Renderer {
    device: Device,
    /// One for each view.
    views: Vec<ViewRenderer>,
    pub quality: Quality,
    /// How many frames have been recorded.
    frames: u64,
}

impl Renderer {
    /// `slots` are the ring's buffers, each of which has room for the grid of any view.
    pub fn new(device: &Device, views: &[(&Drawing, Grid)], slots: Vec<vk::Buffer>, quality: Quality) -> Result<Self> {
        let view = |&(drawing, grid)| ViewRenderer::new(device, drawing, grid, &slots, quality);
        let views = views.iter().map(view).collect::<Result<_>>()?;
        Ok(Self { device: device.clone(), views, quality, frames: 0 })
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn slot(&self, index: usize) -> vk::Buffer {
        self.views[0].slot(index)
    }

    /// Switches to drawing from another ring's slots. On failure, nothing has changed.
    pub fn use_slots(&mut self, slots: Vec<vk::Buffer>) -> Result<()> {
        let bindings: Vec<_> = self.views.iter().map(|view| view.bind(&slots)).collect::<Result<_>>()?;
        self.views.iter_mut().zip(bindings).for_each(|(view, bindings)| view.use_bindings(bindings));
        Ok(())
    }

    /// Draws from now on into `target`. If the target or the resolution has changed, this waits for the queue.
    pub fn aim_at(&mut self, target: &Image) -> Result<()> {
        let resolution = self.quality.resolution(target.size());
        self.views.iter_mut().try_for_each(|view| view.aim_at(target, resolution))
    }

    /// Waits for the queue, and returns how many frames the shader found right in every cell, and how many there were.
    pub fn right_frames(&self) -> Result<(u64, u64)> {
        Ok((self.views[0].right_frames()?, self.frames))
    }

    /// Records drawing the slot with this index. A target that `is_painted_over` does not keep its picture from one frame to the
    /// next.
    ///
    /// # Safety
    /// [`aim_at`](Self::aim_at) has been called since the renderer was given its slots, whose ring lives until the commands have
    /// run. `commands` is recording, and has acquired the slot.
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        slot: usize,
        camera: &Camera,
        look: Look,
        is_painted_over: bool,
    ) {
        // SAFETY: the caller's promise.
        unsafe { self.views[look.view].record(commands, slot, camera, look.parameter, is_painted_over) };
        self.frames += 1;
    }
}
