//! Plain Vulkan, with nothing of interop in it: draws a triangle into an image, and copies that to a buffer.

use vkhip::ash::vk;
use vkhip::vulkan::Device;

pub const WIDTH: u32 = 48;
pub const HEIGHT: u32 = 24;
const EXTENT: vk::Extent2D = vk::Extent2D { width: WIDTH, height: HEIGHT };
const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

const SHADER: &str = "
@vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    var pixels = array(vec2f(24.5, 2.0), vec2f(44.5, 22.0), vec2f(4.5, 22.0));
    return vec4f(pixels[index] / vec2f(24.0, 12.0) - 1.0, 0.0, 1.0);
}
@fragment fn white() -> @location(0) vec4f { return vec4f(1.0); }";

/// A handle that has not been made yet is null, so `Drop` also cleans up after a failure half way.
pub struct Triangle {
    device: Device,
    image: vk::Image,
    memory: vk::DeviceMemory,
    view: vk::ImageView,
    pass: vk::RenderPass,
    framebuffer: vk::Framebuffer,
    shader: vk::ShaderModule,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

fn spirv() -> Result<Vec<u32>, Box<dyn std::error::Error>> {
    let module = naga::front::wgsl::parse_str(SHADER)?;
    let info = naga::valid::Validator::new(Default::default(), Default::default()).validate(&module)?;
    // Without the default flags, y points down as Vulkan has it.
    let options = naga::back::spv::Options { flags: naga::back::spv::WriterFlags::empty(), ..Default::default() };
    Ok(naga::back::spv::write_vec(&module, &info, &options, None)?)
}

impl Triangle {
    pub fn new(device: &Device) -> Result<Self, Box<dyn std::error::Error>> {
        let mut it = Self {
            device: device.clone(),
            image: Default::default(),
            memory: Default::default(),
            view: Default::default(),
            pass: Default::default(),
            framebuffer: Default::default(),
            shader: Default::default(),
            layout: Default::default(),
            pipeline: Default::default(),
        };
        it.make_target()?;
        it.make_pipeline(&spirv()?)?;
        Ok(it)
    }

    fn make_target(&mut self) -> Result<(), vk::Result> {
        let (raw, one) = (self.device.raw(), vk::SampleCountFlags::TYPE_1);
        let image = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(EXTENT.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(one)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        let whole =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
        let attachments = [vk::AttachmentDescription::default()
            .format(FORMAT)
            .samples(one)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .final_layout(vk::ImageLayout::TRANSFER_SRC_OPTIMAL)];
        let colour = [vk::AttachmentReference::default().layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)];
        let subpasses = [vk::SubpassDescription::default().color_attachments(&colour)];
        let before_the_copy = [vk::SubpassDependency::default()
            .dst_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT)
            .src_access_mask(vk::AccessFlags::COLOR_ATTACHMENT_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags::TRANSFER)
            .dst_access_mask(vk::AccessFlags::TRANSFER_READ)];
        let pass = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);

        // SAFETY: each object is made from live ones, and the memory is of a type and size that the image allows.
        unsafe {
            self.image = raw.create_image(&image, None)?;
            let needs = raw.get_image_memory_requirements(self.image);
            let memory = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            self.memory =
                raw.allocate_memory(&memory.memory_type_index(needs.memory_type_bits.trailing_zeros()), None)?;
            raw.bind_image_memory(self.image, self.memory, 0)?;
            let view = vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D).format(FORMAT);
            self.view = raw.create_image_view(&view.image(self.image).subresource_range(whole), None)?;
            self.pass = raw.create_render_pass(&pass.dependencies(&before_the_copy), None)?;
            let framebuffer = vk::FramebufferCreateInfo::default().width(WIDTH).height(HEIGHT).layers(1);
            self.framebuffer =
                raw.create_framebuffer(&framebuffer.render_pass(self.pass).attachments(&[self.view]), None)?;
        }
        Ok(())
    }

    fn make_pipeline(&mut self, spirv: &[u32]) -> Result<(), vk::Result> {
        let raw = self.device.raw();
        // SAFETY: naga has validated the shader, which uses no descriptors.
        unsafe {
            self.shader = raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv), None)?;
            self.layout = raw.create_pipeline_layout(&Default::default(), None)?;
        }
        let stages = [(vk::ShaderStageFlags::VERTEX, c"corner"), (vk::ShaderStageFlags::FRAGMENT, c"white")].map(
            |(stage, name)| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(self.shader).name(name),
        );
        let no_vertices = Default::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let (viewports, scissors) =
            ([vk::Viewport::default().width(WIDTH as f32).height(HEIGHT as f32)], [EXTENT.into()]);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let write = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&write);
        let pipeline = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&no_vertices)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .layout(self.layout)
            .render_pass(self.pass);
        // SAFETY: all that it points to is alive.
        let made = unsafe { raw.create_graphics_pipelines(vk::PipelineCache::null(), &[pipeline], None) };
        self.pipeline = made.map_err(|(_, code)| code)?[0];
        Ok(())
    }

    /// # Safety
    /// `commands` is recording for a graphics queue, and `pixels` holds `WIDTH × HEIGHT` words.
    pub unsafe fn draw(&self, commands: vk::CommandBuffer, pixels: vk::Buffer) {
        let (raw, black) = (self.device.raw(), [vk::ClearValue::default()]);
        let begin = vk::RenderPassBeginInfo::default().render_pass(self.pass).framebuffer(self.framebuffer);
        let begin = begin.render_area(EXTENT.into()).clear_values(&black);
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layer).image_extent(EXTENT.into());
        // SAFETY: the caller's promise. The pass leaves the image in the layout that the copy names.
        unsafe {
            raw.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            raw.cmd_draw(commands, 3, 1, 0, 0);
            raw.cmd_end_render_pass(commands);
            raw.cmd_copy_image_to_buffer(
                commands,
                self.image,
                vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
                pixels,
                &[region],
            );
        }
    }
}

impl Drop for Triangle {
    fn drop(&mut self) {
        let raw = self.device.raw();
        if self.device.wait_idle().is_ok() {
            // SAFETY: the queue is idle, and null handles may be destroyed.
            unsafe {
                raw.destroy_pipeline(self.pipeline, None);
                raw.destroy_pipeline_layout(self.layout, None);
                raw.destroy_shader_module(self.shader, None);
                raw.destroy_framebuffer(self.framebuffer, None);
                raw.destroy_render_pass(self.pass, None);
                raw.destroy_image_view(self.view, None);
                raw.destroy_image(self.image, None);
                raw.free_memory(self.memory, None);
            }
        }
    }
}
