//! An image with the window's own pixels: the scene's picture is scaled onto it, and egui paints over that.

use std::mem::ManuallyDrop;

use ash::vk;
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{Options, RenderMode, Renderer};
use vkhip::vulkan::Check;
use vkhip::{Error, ErrorKind, Result};

use super::memory::{Image, transition};
use super::target::{SOURCE, blit};
use super::{Gpu, Owned};

const FORMAT: vk::Format = vk::Format::B8G8R8A8_UNORM;
const ATTACHED: vk::ImageLayout = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;

pub struct Canvas {
    gpu: Gpu,
    egui: ManuallyDrop<Renderer<DefaultAllocator>>,
    surface: (Owned<vk::Framebuffer>, Image),
    pass: Owned<vk::RenderPass>,
    uploads: Owned<vk::CommandPool>,
    shapes: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
}

fn egui_error(error: egui_ash_renderer::RendererError) -> Error {
    Error::new(ErrorKind::Call, format!("cannot draw the overlay: {error}"), "run with --no-overlay")
}

fn surface(gpu: &Gpu, pass: vk::RenderPass, size: [u32; 2]) -> Result<(Owned<vk::Framebuffer>, Image)> {
    let image =
        Image::new(gpu, size, FORMAT, vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_DST)?;
    let views = [*image.view];
    let info = vk::FramebufferCreateInfo::default()
        .render_pass(pass)
        .attachments(&views)
        .width(size[0])
        .height(size[1])
        .layers(1);
    // SAFETY: the image has the pass's format and this size.
    Ok((gpu.own(unsafe { gpu.raw().create_framebuffer(&info, None) }.check("vkCreateFramebuffer")?), image))
}

impl Canvas {
    /// egui has vertex buffers for this many frames, so no more may be under way.
    pub const FRAMES_IN_FLIGHT: usize = 9;

    pub fn new(gpu: &Gpu) -> Result<Self> {
        let attachments = [vk::AttachmentDescription::default()
            .format(FORMAT)
            .samples(vk::SampleCountFlags::TYPE_1)
            .load_op(vk::AttachmentLoadOp::LOAD)
            .initial_layout(ATTACHED)
            .final_layout(ATTACHED)];
        let colour = [vk::AttachmentReference { attachment: 0, layout: ATTACHED }];
        let subpasses = [vk::SubpassDescription::default().color_attachments(&colour)];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        // SAFETY: every device can draw to this format.
        let pass = gpu.own(unsafe { gpu.raw().create_render_pass(&info, None) }.check("vkCreateRenderPass")?);

        let (device, options) =
            (gpu.device(), Options { in_flight_frames: Self::FRAMES_IN_FLIGHT, ..Default::default() });
        let mode = RenderMode::RenderPass(*pass);
        let egui = Renderer::with_default_allocator(
            device.instance().raw(),
            device.info().physical,
            gpu.raw().clone(),
            mode,
            options,
        );
        Ok(Self {
            gpu: gpu.clone(),
            surface: surface(gpu, *pass, [1, 1])?,
            uploads: gpu.commands(1)?.0,
            egui: ManuallyDrop::new(egui.map_err(egui_error)?),
            pass,
            shapes: Vec::new(),
            pixels_per_point: 1.0,
        })
    }

    /// Takes what is to be painted on the next frames, in a window of `size`.
    pub fn prepare(&mut self, context: &egui::Context, mut output: egui::FullOutput, size: [u32; 2]) -> Result<()> {
        let (set, free) =
            (std::mem::take(&mut output.textures_delta.set), std::mem::take(&mut output.textures_delta.free));
        if size != self.surface.1.size {
            self.surface = surface(&self.gpu, *self.pass, size)?;
        }
        // This happens only when a letter is used for the first time.
        if !set.is_empty() || !free.is_empty() {
            self.gpu.device().wait_idle()?;
        }
        for (id, delta) in set.iter().flat_map(|(id, deltas)| deltas.iter().map(move |delta| (*id, delta))) {
            self.egui.set_texture(*self.gpu.device().queue(), *self.uploads, id, delta).map_err(egui_error)?;
        }
        free.into_iter().try_for_each(|id| self.egui.free_texture(id)).map_err(egui_error)?;
        (self.shapes, self.pixels_per_point) =
            (context.tessellate(output.shapes, output.pixels_per_point), output.pixels_per_point);
        Ok(())
    }

    /// Records the painting, and gives the result, laid out as a transfer's source.
    ///
    /// # Safety
    /// `commands` is recording, `picture` is laid out as a transfer's source, and fewer than
    /// [`FRAMES_IN_FLIGHT`](Self::FRAMES_IN_FLIGHT) frames are under way.
    pub(super) unsafe fn record(&mut self, commands: vk::CommandBuffer, picture: &Image) -> Result<&Image> {
        let (gpu, (framebuffer, image)) = (&self.gpu, &self.surface);
        let extent = vk::Extent2D { width: image.size[0], height: image.size[1] };
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(*self.pass)
            .framebuffer(**framebuffer)
            .render_area(extent.into());
        // SAFETY: the caller's promise, and the framebuffer is this image's.
        unsafe {
            blit(gpu, commands, picture, *image.raw, image.size, ATTACHED);
            gpu.raw().cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            self.egui.cmd_draw(commands, extent, self.pixels_per_point, &self.shapes).map_err(egui_error)?;
            gpu.raw().cmd_end_render_pass(commands);
            transition(gpu, commands, *image.raw, ATTACHED, SOURCE);
        }
        Ok(image)
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        if self.gpu.may_free() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.egui) };
        }
    }
}
