//! Plain Vulkan, with nothing of interop in it: a graphics pipeline from WGSL, for the examples that draw.

use vkhip::ash::vk;
use vkhip::vulkan::{Device, Owned};

pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// It draws over a whole image of one size, which is in the layout `GENERAL`.
pub struct Pipeline {
    device: Device,
    extent: vk::Extent2D,
    pipeline: Owned<vk::Pipeline>,
    pass: Owned<vk::RenderPass>,
    _layout: Owned<vk::PipelineLayout>,
}

impl Pipeline {
    /// The shader's entry points are `vertex` and `fragment`. With `points`, each vertex is a `vec4f` from a buffer, and
    /// is drawn as a point. Otherwise it draws triangles, with no input.
    pub fn new(
        device: &Device,
        wgsl: &str,
        [width, height]: [u32; 2],
        points: bool,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let module = naga::front::wgsl::parse_str(wgsl)?;
        let info = naga::valid::Validator::new(Default::default(), Default::default()).validate(&module)?;
        // Without the default flags, y points down as Vulkan has it.
        let options =
            naga::back::spv::Options { flags: naga::back::spv::WriterFlags::FORCE_POINT_SIZE, ..Default::default() };
        let spirv = naga::back::spv::write_vec(&module, &info, &options, None)?;

        let one = vk::SampleCountFlags::TYPE_1;
        let general = vk::ImageLayout::GENERAL;
        let extent = vk::Extent2D { width, height };
        let attachment =
            vk::AttachmentDescription::default().format(FORMAT).samples(one).load_op(vk::AttachmentLoadOp::CLEAR);
        let attachments = [attachment.initial_layout(general).final_layout(general)];
        let colour = [vk::AttachmentReference::default().layout(general)];
        let subpasses = [vk::SubpassDescription::default().color_attachments(&colour)];
        let pass = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);

        let bindings = [vk::VertexInputBindingDescription::default().stride(16)];
        let attributes = [vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32B32A32_SFLOAT)];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let (input, topology) = match points {
            true => (
                input.vertex_binding_descriptions(&bindings).vertex_attribute_descriptions(&attributes),
                vk::PrimitiveTopology::POINT_LIST,
            ),
            false => (input, vk::PrimitiveTopology::TRIANGLE_LIST),
        };
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let viewports = [vk::Viewport::default().width(width as f32).height(height as f32)];
        let scissors = [extent.into()];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(one);
        let write = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&write);

        let raw = device.raw();
        // SAFETY: naga has validated the shader, which uses no descriptors. Each object is new, and made from live ones.
        unsafe {
            let pass = device.own(raw.create_render_pass(&pass, None)?);
            let layout = device.own(raw.create_pipeline_layout(&Default::default(), None)?);
            let shader =
                device.own(raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&spirv), None)?);
            let stage =
                |stage, name| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(*shader).name(name);
            let stages =
                [stage(vk::ShaderStageFlags::VERTEX, c"vertex"), stage(vk::ShaderStageFlags::FRAGMENT, c"fragment")];
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&raster)
                .multisample_state(&samples)
                .color_blend_state(&blend)
                .layout(*layout)
                .render_pass(*pass);
            let made = raw.create_graphics_pipelines(Default::default(), &[info], None).map_err(|(_, code)| code)?;
            Ok(Self { device: device.clone(), extent, pipeline: device.own(made[0]), pass, _layout: layout })
        }
    }

    /// # Safety
    /// `view` is a colour attachment of the pipeline's device, format and size.
    pub unsafe fn target(&self, view: vk::ImageView) -> Result<Owned<vk::Framebuffer>, vk::Result> {
        let info = vk::FramebufferCreateInfo::default().width(self.extent.width).height(self.extent.height).layers(1);
        // SAFETY: the caller's promise, and the framebuffer is new.
        unsafe {
            Ok(self
                .device
                .own(self.device.raw().create_framebuffer(&info.render_pass(*self.pass).attachments(&[view]), None)?))
        }
    }

    /// Records clearing `target` and drawing `count` vertices on it.
    ///
    /// # Safety
    /// `commands` is recording, the target's image is live, and points have their vertex buffer bound.
    pub unsafe fn draw(&self, commands: vk::CommandBuffer, target: vk::Framebuffer, count: u32) {
        let (raw, black) = (self.device.raw(), [vk::ClearValue::default()]);
        let begin = vk::RenderPassBeginInfo::default().render_pass(*self.pass).framebuffer(target);
        // SAFETY: the caller's promise.
        unsafe {
            raw.cmd_begin_render_pass(
                commands,
                &begin.render_area(self.extent.into()).clear_values(&black),
                vk::SubpassContents::INLINE,
            );
            raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, *self.pipeline);
            raw.cmd_draw(commands, count, 1, 0, 0);
            raw.cmd_end_render_pass(commands);
            self.device.barrier(commands);
        }
    }
}
