//! What a scene's shader is given: a descriptor set for each slot of the ring.

use vkhip::Result;
use vkhip::ash::vk::{self, DescriptorType as Type};
use vkhip::vulkan::{self, Check, Device, Image, Kept, Owned};

use super::backdrop::Backdrop;
use super::volume::Volume;
use super::{Drawing, Grid, ScratchSize};

#[derive(Clone, Copy)]
pub enum Binding {
    /// One of the slot's planes. An index past the last plane binds the points, or the last plane again if there are none.
    Plane(usize),
    Picture,
    MapToWrite,
    MapToSample,
    Sampler,
    Counts,
    Tally,
    BackdropToWrite,
    BackdropToRead,
    Tiles,
    VolumeToWrite(usize),
    VolumeToSample(usize),
}

/// The bindings of `shaders/view.wgsl` and `shaders/backdrop.wgsl`, in order. The counts and the tiles come twice, once as atomics.
#[rustfmt::skip]
const FOR_ANY_SCENE: [Binding; 15] = {
    use Binding::*;
    [
        Plane(0), Plane(1), Plane(2), Plane(3), Picture, MapToWrite, MapToSample, Sampler, Counts, Counts, Tally,
        BackdropToWrite, BackdropToRead, Tiles, Tiles,
    ]
};

impl Binding {
    /// Returns every binding in order, for a scene with this many volumes.
    pub fn all(volumes: usize) -> Vec<Self> {
        let volumes = (0..volumes).flat_map(|index| [Binding::VolumeToWrite(index), Binding::VolumeToSample(index)]);
        FOR_ANY_SCENE.into_iter().chain(volumes).collect()
    }

    pub fn kind(self) -> Type {
        match self {
            Binding::Plane(_) | Binding::Counts | Binding::Tally | Binding::Tiles => Type::STORAGE_BUFFER,
            Binding::Picture | Binding::MapToWrite | Binding::BackdropToWrite | Binding::VolumeToWrite(_) => {
                Type::STORAGE_IMAGE
            }
            Binding::MapToSample | Binding::BackdropToRead | Binding::VolumeToSample(_) => Type::SAMPLED_IMAGE,
            Binding::Sampler => Type::SAMPLER,
        }
    }
}

/// What the passes use, apart from the slot and the picture.
pub struct Scratch {
    map: Image,
    volumes: Vec<Volume>,
    sampler: Owned<vk::Sampler>,
    pub counts: Kept<vulkan::Buffer>,
    pub tally: Kept<vulkan::Buffer>,
}

impl Scratch {
    pub fn new(
        device: &Device,
        drawing: &Drawing,
        grid: Grid,
        ScratchSize { map_side, counts }: ScratchSize,
    ) -> Result<Self> {
        let format = vk::Format::R16G16B16A16_SFLOAT;
        let volume = |cells: &u32| Volume::new(device, grid.size as u32 / cells);
        let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let linear = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .address_mode_u(edge)
            .address_mode_v(edge)
            .address_mode_w(edge);
        Ok(Self {
            map: Image::new(device, [map_side; 2], format)?,
            volumes: drawing.volumes.iter().map(volume).collect::<Result<_>>()?,
            // SAFETY: the description is valid on every device, and the sampler is new.
            sampler: unsafe { device.own(device.raw().create_sampler(&linear, None).check("vkCreateSampler")?) },
            counts: device.keep(vulkan::Buffer::local(device, 4 * counts as u64)?),
            tally: device.keep(vulkan::Buffer::mapped(device, 8)?),
        })
    }
}

pub struct Bindings {
    pub sets: Vec<vk::DescriptorSet>,
    pub slots: Vec<vk::Buffer>,
    _pool: Owned<vk::DescriptorPool>,
}

impl Bindings {
    pub fn new(
        device: &Device,
        set_layout: vk::DescriptorSetLayout,
        bindings: &[Binding],
        slots: Vec<vk::Buffer>,
    ) -> Result<Self> {
        let count = slots.len() as u32;
        let layouts = vec![set_layout; slots.len()];
        let size = |binding: &Binding| vk::DescriptorPoolSize { ty: binding.kind(), descriptor_count: count };
        let sizes: Vec<_> = bindings.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        // SAFETY: the pool is new, and has room for these sets.
        unsafe {
            let pool = device.own(device.raw().create_descriptor_pool(&info, None).check("vkCreateDescriptorPool")?);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
            let sets = device.raw().allocate_descriptor_sets(&info).check("vkAllocateDescriptorSets")?;
            Ok(Self { sets, slots, _pool: pool })
        }
    }

    /// Points each set at its slot of the ring, and at what all slots share.
    ///
    /// # Safety
    /// No submitted work uses the sets, and each slot holds a `grid`.
    pub unsafe fn write(&self, device: &Device, grid: Grid, picture: &Image, scratch: &Scratch, backdrop: &Backdrop) {
        let image = |view: vk::ImageView| vk::DescriptorImageInfo {
            sampler: *scratch.sampler,
            image_view: view,
            image_layout: vk::ImageLayout::GENERAL,
        };
        let whole = |buffer: &vulkan::Buffer| vk::DescriptorBufferInfo {
            buffer: buffer.raw(),
            offset: 0,
            range: vk::WHOLE_SIZE,
        };
        for (&set, &slot) in self.sets.iter().zip(&self.slots) {
            let plane = |index: usize| {
                let (offset, range) = grid.place_of(index);
                vk::DescriptorBufferInfo { buffer: slot, offset, range }
            };
            for (number, binding) in (0..).zip(Binding::all(scratch.volumes.len())) {
                let write =
                    vk::WriteDescriptorSet::default().dst_set(set).dst_binding(number).descriptor_type(binding.kind());
                // SAFETY: the caller's promise.
                let update =
                    |write: vk::WriteDescriptorSet| unsafe { device.raw().update_descriptor_sets(&[write], &[]) };
                match binding {
                    Binding::Plane(index) => update(write.buffer_info(&[plane(index)])),
                    Binding::Counts => update(write.buffer_info(&[whole(&scratch.counts)])),
                    Binding::Tally => update(write.buffer_info(&[whole(&scratch.tally)])),
                    Binding::Tiles => update(write.buffer_info(&[whole(&backdrop.list)])),
                    Binding::BackdropToWrite | Binding::BackdropToRead => {
                        update(write.image_info(&[image(backdrop.image.view())]))
                    }
                    Binding::Picture => update(write.image_info(&[image(picture.view())])),
                    Binding::MapToWrite | Binding::MapToSample | Binding::Sampler => {
                        update(write.image_info(&[image(scratch.map.view())]))
                    }
                    Binding::VolumeToWrite(index) | Binding::VolumeToSample(index) => {
                        update(write.image_info(&[image(*scratch.volumes[index].view)]))
                    }
                }
            }
        }
    }
}
