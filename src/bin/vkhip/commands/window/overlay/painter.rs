//! Painting egui's shapes over a frame.

use std::sync::{Arc, Mutex};

use egui_ash_renderer::RenderMode;
use egui_ash_renderer::allocator::GpuAllocator;
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use vkhip::ash::vk;
use vkhip::display::{Canvas, Frame};
use vkhip::vulkan::{Check, Commands, Device, Image, Kept, Owned};
use vkhip::{Error, ErrorKind, Result};

/// egui has vertex buffers for this many frames, so no more may be under way.
pub const FRAMES_IN_FLIGHT: usize = 9;

pub struct Painter {
    device: Device,
    egui: Kept<egui_ash_renderer::Renderer<GpuAllocator>>,
    /// The framebuffer of the image that was painted last, and that image.
    framebuffer: Option<(Owned<vk::Framebuffer>, Image)>,
    pass: Owned<vk::RenderPass>,
    uploads: Commands,
    shapes: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
}

fn egui_error(error: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Call, format!("cannot draw the overlay: {error}"), "run with --no-overlay")
}

impl Painter {
    pub fn new(device: &Device) -> Result<Self> {
        let layout = vk::ImageLayout::GENERAL;
        let attachments = [vk::AttachmentDescription::default()
            .format(Canvas::FORMAT)
            .samples(vk::SampleCountFlags::TYPE_1)
            .load_op(vk::AttachmentLoadOp::LOAD)
            .initial_layout(layout)
            .final_layout(layout)];
        let colour = [vk::AttachmentReference { attachment: 0, layout }];
        let subpasses = [vk::SubpassDescription::default().color_attachments(&colour)];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        // SAFETY: every device can draw to this format, and the pass is new.
        let pass = unsafe { device.own(device.raw().create_render_pass(&info, None).check("vkCreateRenderPass")?) };

        let options = egui_ash_renderer::Options { in_flight_frames: FRAMES_IN_FLIGHT, ..Default::default() };
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: device.instance().raw().clone(),
            device: device.raw().clone(),
            physical_device: device.info().physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(4 << 20, 4 << 20),
        });
        let allocator = Arc::new(Mutex::new(allocator.map_err(egui_error)?));
        let mode = RenderMode::RenderPass(*pass);
        let egui = egui_ash_renderer::Renderer::with_gpu_allocator(allocator, device.raw().clone(), mode, options);
        Ok(Self {
            device: device.clone(),
            egui: device.keep(egui.map_err(egui_error)?),
            framebuffer: None,
            pass,
            uploads: Commands::new(device, 1)?,
            shapes: Vec::new(),
            pixels_per_point: 1.0,
        })
    }

    /// Takes egui's output, to paint on the following frames.
    pub fn prepare(&mut self, context: &egui::Context, mut output: egui::FullOutput) -> Result<()> {
        let set = std::mem::take(&mut output.textures_delta.set);
        let free = std::mem::take(&mut output.textures_delta.free);
        // This happens only when a letter is used for the first time.
        if !set.is_empty() || !free.is_empty() {
            self.device.wait_idle()?;
        }
        for (id, delta) in set.iter().flat_map(|(id, deltas)| deltas.iter().map(move |delta| (*id, delta))) {
            self.egui.set_texture(*self.device.try_queue()?, self.uploads.pool(), id, delta).map_err(egui_error)?;
        }
        free.into_iter().try_for_each(|id| self.egui.free_texture(id)).map_err(egui_error)?;
        self.shapes = context.tessellate(output.shapes, output.pixels_per_point);
        self.pixels_per_point = output.pixels_per_point;
        Ok(())
    }

    /// # Safety
    /// The frame is this device's, and with it no more than [`FRAMES_IN_FLIGHT`] are under way.
    pub unsafe fn paint(&mut self, frame: &mut Frame) -> Result<()> {
        let (commands, [width, height]) = (frame.commands()?, frame.target().size());
        let extent = vk::Extent2D { width, height };
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(*self.pass)
            .framebuffer(self.framebuffer_of(frame.target())?)
            .render_area(extent.into());
        // SAFETY: the caller's promise, and the framebuffer is this image's.
        unsafe {
            self.device.raw().cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            let painted = self.egui.cmd_draw(commands, extent, self.pixels_per_point, &self.shapes);
            self.device.raw().cmd_end_render_pass(commands);
            painted.map_err(egui_error)
        }
    }

    fn framebuffer_of(&mut self, image: &Image) -> Result<vk::Framebuffer> {
        if let Some((framebuffer, _)) = self.framebuffer.as_ref().filter(|(_, painted)| painted == image) {
            return Ok(**framebuffer);
        }
        let (views, [width, height]) = ([image.view()], image.size());
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(*self.pass)
            .attachments(&views)
            .width(width)
            .height(height)
            .layers(1);
        // SAFETY: the image has the pass's format and this size, and is kept with the framebuffer, which is new.
        let framebuffer =
            unsafe { self.device.own(self.device.raw().create_framebuffer(&info, None).check("vkCreateFramebuffer")?) };
        Ok(*self.framebuffer.insert((framebuffer, image.clone())).0)
    }
}
