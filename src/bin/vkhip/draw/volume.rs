//! A 3-D texture, for one pass to write and later ones to sample with filtering.

use vkhip::ash::vk::{self, ImageUsageFlags as Usage};
use vkhip::vulkan::{Check, Device, Owned};
use vkhip::{Error, ErrorKind, Result};

const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

/// A cube of texels in the layout `GENERAL`. It starts as zeros.
pub struct Volume {
    pub view: Owned<vk::ImageView>,
    _image: Owned<vk::Image>,
    _memory: Owned<vk::DeviceMemory>,
}

impl Volume {
    /// Makes a volume of RGBA in f16, with `side` texels along each axis. It waits for the queue.
    pub fn new(device: &Device, side: u32) -> Result<Self> {
        let raw = device.raw();
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_3D)
            .format(vk::Format::R16G16B16A16_SFLOAT)
            .extent(vk::Extent3D { width: side, height: side, depth: side })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_DST);
        if side > device.limits().max_image_dimension3_d {
            let cause = format!("{:?} has no 3-D textures of side {side}", device.info().name);
            return Err(Error::new(ErrorKind::Unsupported, cause, "use a smaller --size"));
        }
        // SAFETY: every device has this format with these uses, and the side is within its limit. Each object is new, and is
        // destroyed only once the queue has finished with it.
        unsafe {
            let image = device.own(raw.create_image(&info, None).check("vkCreateImage")?);
            let memory = allocate(device, raw.get_image_memory_requirements(*image))?;
            raw.bind_image_memory(*image, *memory, 0).check("vkBindImageMemory")?;

            let info = vk::ImageViewCreateInfo::default()
                .image(*image)
                .view_type(vk::ImageViewType::TYPE_3D)
                .format(info.format)
                .subresource_range(WHOLE);
            let view = device.own(raw.create_image_view(&info, None).check("vkCreateImageView")?);

            device.run_once(
                |commands| start_as_zeros(device, commands, *image),
                |commands, ()| device.submit(&[commands], &[], []),
            )?;
            Ok(Self { view, _image: image, _memory: memory })
        }
    }
}

/// # Safety
/// `commands` is recording outside a render pass. The image is new, and lives until the commands have run.
unsafe fn start_as_zeros(device: &Device, commands: vk::CommandBuffer, image: vk::Image) {
    let general = vk::ImageLayout::GENERAL;
    let to_general = vk::ImageMemoryBarrier::default()
        .image(image)
        .subresource_range(WHOLE)
        .new_layout(general)
        .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE);
    let all = vk::PipelineStageFlags::ALL_COMMANDS;
    // SAFETY: the caller's promise.
    unsafe {
        device.raw().cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[to_general]);
        device.raw().cmd_clear_color_image(commands, image, general, &Default::default(), &[WHOLE]);
        device.barrier(commands);
    }
}

fn allocate(device: &Device, needs: vk::MemoryRequirements) -> Result<Owned<vk::DeviceMemory>> {
    // SAFETY: the physical device is the instance's.
    let memory = unsafe { device.instance().raw().get_physical_device_memory_properties(device.info().physical) };
    let suits = |&index: &u32| {
        let is_allowed = needs.memory_type_bits >> index & 1 == 1;
        is_allowed && memory.memory_types[index as usize].property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
    };
    let index = (0..memory.memory_type_count).find(suits).expect("Vulkan gives every image a device-local type");
    let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
    // SAFETY: the device has that type, and the memory is new.
    unsafe { Ok(device.own(device.raw().allocate_memory(&info, None).check("vkAllocateMemory")?)) }
}
