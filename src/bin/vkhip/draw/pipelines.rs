//! A scene's compute pipelines.

use vkhip::Result;
use vkhip::ash::vk;
use vkhip::vulkan::{Check, Device, Owned};

use super::bindings::Binding;
use super::view::View;
use super::{Coverage, Drawing};

pub struct Pipelines {
    pub passes: Vec<(Owned<vk::Pipeline>, Coverage)>,
    pub backdrop: Vec<(Owned<vk::Pipeline>, Coverage)>,
    pub bindings: Vec<Binding>,
    pub layout: Owned<vk::PipelineLayout>,
    pub set_layout: Owned<vk::DescriptorSetLayout>,
}

impl Pipelines {
    pub fn new(device: &Device, drawing: &Drawing) -> Result<Self> {
        let (raw, compute) = (device.raw(), vk::ShaderStageFlags::COMPUTE);
        let describe = |(number, binding): (u32, &Binding)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(binding.kind())
                .descriptor_count(1)
                .stage_flags(compute)
        };
        let bindings = Binding::all(drawing.volumes.len());
        let described: Vec<_> = (0..).zip(&bindings).map(describe).collect();
        let constants = [vk::PushConstantRange::default().stage_flags(compute).size(size_of::<View>() as u32)];
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(drawing.spirv);

        // SAFETY: each object is new and made from live ones, and the shader, which naga validated, has these bindings.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&described);
            let set_layout =
                device.own(raw.create_descriptor_set_layout(&info, None).check("vkCreateDescriptorSetLayout")?);
            let set_layouts = [*set_layout];
            let info =
                vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&constants);
            let layout = device.own(raw.create_pipeline_layout(&info, None).check("vkCreatePipelineLayout")?);

            let info = vk::ShaderModuleCreateInfo::default().code(&words);
            let shader = device.own(raw.create_shader_module(&info, None).check("vkCreateShaderModule")?);
            let pass = |&(entry, coverage)| {
                let stage = vk::PipelineShaderStageCreateInfo::default().stage(compute).module(*shader).name(entry);
                let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout);
                let made =
                    raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).map_err(|(_, code)| code);
                Ok((device.own(made.check("vkCreateComputePipelines")?[0]), coverage))
            };
            let passes = drawing.passes.iter().map(pass).collect::<Result<_>>()?;
            let backdrop = drawing.backdrop.iter().map(pass).collect::<Result<_>>()?;
            Ok(Self { passes, backdrop, bindings, layout, set_layout })
        }
    }
}
