//! A scene's compute pipelines, and a descriptor set for each slot of the ring.

use ash::vk::{self, DescriptorType as Type};
use vkhip::Result;
use vkhip::vulkan::Check;

use super::memory::{Buffer, Image};
use super::{Drawing, Gpu, Grid, Owned, Threads, View};

/// The bindings of `shaders/view.wgsl`, in order.
const BINDINGS: [Type; 11] = {
    let (buffer, image) = (Type::STORAGE_BUFFER, Type::STORAGE_IMAGE);
    [buffer, buffer, buffer, buffer, image, image, Type::SAMPLED_IMAGE, Type::SAMPLER, buffer, buffer, buffer]
};

/// What the passes write, apart from the picture.
pub struct Scratch {
    pub map: Image,
    pub counts: Buffer,
    pub bad_frames: Buffer,
}

pub struct Pipelines {
    pub passes: Vec<(Owned<vk::Pipeline>, Threads)>,
    pub layout: Owned<vk::PipelineLayout>,
    pub sets: Vec<vk::DescriptorSet>,
    sampler: Owned<vk::Sampler>,
    _pool: Owned<vk::DescriptorPool>,
    _set_layout: Owned<vk::DescriptorSetLayout>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, drawing: &Drawing, slots: usize) -> Result<Self> {
        let (raw, compute) = (gpu.raw(), vk::ShaderStageFlags::COMPUTE);
        let binding = |(index, kind)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(compute)
        };
        let bindings: Vec<_> = (0..).zip(BINDINGS).map(binding).collect();
        let constants = [vk::PushConstantRange::default().stage_flags(compute).size(size_of::<View>() as u32)];
        let sizes = BINDINGS.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: slots as u32 });
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(drawing.spirv);
        let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let bilinear = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .address_mode_u(edge)
            .address_mode_v(edge);

        // SAFETY: each object is made from live ones, and the shader, which naga validated, has these bindings.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set_layout =
                gpu.own(raw.create_descriptor_set_layout(&info, None).check("vkCreateDescriptorSetLayout")?);
            let set_layouts = vec![*set_layout; slots];
            let info =
                vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts[..1]).push_constant_ranges(&constants);
            let layout = gpu.own(raw.create_pipeline_layout(&info, None).check("vkCreatePipelineLayout")?);

            let shader = gpu.own(
                raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
                    .check("vkCreateShaderModule")?,
            );
            let pass = |&(entry, threads)| {
                let stage = vk::PipelineShaderStageCreateInfo::default().stage(compute).module(*shader).name(entry);
                let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout);
                let made =
                    raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).map_err(|(_, code)| code);
                Ok((gpu.own(made.check("vkCreateComputePipelines")?[0]), threads))
            };
            let passes = drawing.passes.iter().map(pass).collect::<Result<_>>()?;

            let info = vk::DescriptorPoolCreateInfo::default().max_sets(slots as u32).pool_sizes(&sizes);
            let pool = gpu.own(raw.create_descriptor_pool(&info, None).check("vkCreateDescriptorPool")?);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&set_layouts);
            let sets = raw.allocate_descriptor_sets(&info).check("vkAllocateDescriptorSets")?;
            let sampler = gpu.own(raw.create_sampler(&bilinear, None).check("vkCreateSampler")?);
            Ok(Self { passes, layout, sets, sampler, _pool: pool, _set_layout: set_layout })
        }
    }

    /// Points each set at its slot of the ring, and at what all slots share.
    ///
    /// # Safety
    /// No submitted work uses the sets, and each of `slots` holds a `grid`.
    pub unsafe fn bind(&self, gpu: &Gpu, slots: &[vk::Buffer], grid: Grid, picture: &Image, scratch: &Scratch) {
        let image = |image: &Image| vk::DescriptorImageInfo {
            sampler: *self.sampler,
            image_view: *image.view,
            image_layout: vk::ImageLayout::GENERAL,
        };
        let whole =
            |buffer: &Buffer| vk::DescriptorBufferInfo { buffer: *buffer.raw, offset: 0, range: vk::WHOLE_SIZE };
        for (&set, &slot) in self.sets.iter().zip(slots) {
            for (binding, kind) in (0..).zip(BINDINGS) {
                let buffers = [match binding {
                    0..4 => vk::DescriptorBufferInfo {
                        buffer: slot,
                        offset: u64::from(binding).min(grid.planes as u64 - 1) * grid.plane_bytes(),
                        range: grid.plane_bytes(),
                    },
                    10 => whole(&scratch.bad_frames),
                    _ => whole(&scratch.counts),
                }];
                let images = [image(if binding == 4 { picture } else { &scratch.map })];
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding).descriptor_type(kind);
                let write =
                    if kind == Type::STORAGE_BUFFER { write.buffer_info(&buffers) } else { write.image_info(&images) };
                // SAFETY: the caller's promise.
                unsafe { gpu.raw().update_descriptor_sets(&[write], &[]) };
            }
        }
    }
}
