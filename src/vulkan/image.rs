//! An image that Vulkan keeps to itself.

use std::sync::Arc;

use ash::vk;

use super::allocation::Allocation;
use super::{Check, Device, Kept};
use crate::{Error, Result};

pub(super) const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

/// A 2-D colour image and its view, for shaders to write or sample, to draw to, and to copy.
///
/// It starts as zeros, and always stays in the layout `GENERAL`. Clones are the same image, and dropping the last waits for
/// the device's queue.
#[derive(Clone, Debug)]
pub struct Image(Arc<Kept<Parts>>);

#[derive(Debug)]
struct Parts {
    raw: vk::Image,
    view: vk::ImageView,
    size: [u32; 2],
    memory: Allocation,
}

impl Image {
    /// Its one layer, for copies.
    pub const LAYER: vk::ImageSubresourceLayers = vk::ImageSubresourceLayers {
        aspect_mask: vk::ImageAspectFlags::COLOR,
        mip_level: 0,
        base_array_layer: 0,
        layer_count: 1,
    };

    /// Makes an image of `[width, height]`, and waits for the queue. Every device has all of its uses for `R8G8B8A8_UNORM`
    /// and `R16G16B16A16_SFLOAT`.
    pub fn new(device: &Device, size: [u32; 2], format: vk::Format) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let usage =
            Usage::STORAGE | Usage::SAMPLED | Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let (name, [width, height]) = (&device.info().name, size);
        let most = largest_side(device, format, usage)?;
        if size.contains(&0) || width.max(height) > most {
            let cause = format!("an image on {name:?} has 1 to {most} pixels a side, not {width} × {height}");
            return Err(Error::unsupported(cause, "change the image's size"));
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        let raw = device.raw();
        // SAFETY: the device has the format and the size, and the memory meets the image's needs and lives as long. The
        // commands clear an image that nothing else has yet, and it is kept until they have run.
        unsafe {
            let image = raw.create_image(&info, None).check("vkCreateImage")?;
            let mut parts =
                device.keep(Parts { raw: image, view: Default::default(), size, memory: Allocation::empty(device) });
            parts.memory = Allocation::local(device, raw.get_image_memory_requirements(image), Default::default())?;
            raw.bind_image_memory(image, parts.memory.raw, 0).check("vkBindImageMemory")?;
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(WHOLE);
            parts.view = raw.create_image_view(&info, None).check("vkCreateImageView")?;

            let clear = |commands| {
                device.transition(commands, image, vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
                raw.cmd_clear_color_image(commands, image, vk::ImageLayout::GENERAL, &Default::default(), &[WHOLE]);
                device.barrier(commands);
            };
            device.run_once(clear, |commands, ()| device.submit(&[commands], [], []))?;
            Ok(Self(Arc::new(parts)))
        }
    }

    /// The image itself.
    pub fn raw(&self) -> vk::Image {
        self.0.raw
    }

    /// A view of all of it.
    pub fn view(&self) -> vk::ImageView {
        self.0.view
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.0.size
    }

    /// Records filling it with red, green, blue and alpha, after all earlier commands.
    ///
    /// # Safety
    /// `commands` is its device's, and is recording outside a render pass. The image lives until they have run.
    pub unsafe fn clear(&self, commands: vk::CommandBuffer, colour: [f32; 4]) {
        let (device, colour) = (self.0.memory.device(), vk::ClearColorValue { float32: colour });
        // SAFETY: the caller's promise.
        unsafe {
            device.barrier(commands);
            device.raw().cmd_clear_color_image(commands, self.raw(), vk::ImageLayout::GENERAL, &colour, &[WHOLE]);
        }
    }

    /// Records scaling it over all of `target`, after all earlier commands.
    ///
    /// # Safety
    /// As for [`clear`](Self::clear), of both images. They differ, and the device can blit and filter their formats.
    pub unsafe fn blit_to(&self, commands: vk::CommandBuffer, target: &Image) {
        // SAFETY: the caller's promise.
        unsafe { self.blit_to_raw(commands, target.raw(), target.size(), vk::ImageLayout::GENERAL) }
    }

    /// # Safety
    /// As for [`blit_to`](Self::blit_to), and `target` has this size and layout.
    pub(crate) unsafe fn blit_to_raw(
        &self,
        commands: vk::CommandBuffer,
        target: vk::Image,
        size: [u32; 2],
        layout: vk::ImageLayout,
    ) {
        let corners = |[x, y]: [u32; 2]| [vk::Offset3D::default(), vk::Offset3D { x: x as i32, y: y as i32, z: 1 }];
        let region = vk::ImageBlit {
            src_subresource: Self::LAYER,
            src_offsets: corners(self.size()),
            dst_subresource: Self::LAYER,
            dst_offsets: corners(size),
        };
        let (device, filter) =
            (self.0.memory.device(), if size == self.size() { vk::Filter::NEAREST } else { vk::Filter::LINEAR });
        // SAFETY: the caller's promise.
        unsafe {
            device.barrier(commands);
            device.raw().cmd_blit_image(
                commands,
                self.raw(),
                vk::ImageLayout::GENERAL,
                target,
                layout,
                &[region],
                filter,
            );
        }
    }
}

fn largest_side(device: &Device, format: vk::Format, usage: vk::ImageUsageFlags) -> Result<u32> {
    // Later formats need extensions or features, and some have several planes.
    let plain = vk::Format::R4G4_UNORM_PACK8.as_raw()..=vk::Format::E5B9G9R9_UFLOAT_PACK32.as_raw();
    let (instance, physical, tiling) = (device.instance().raw(), device.info().physical, vk::ImageTiling::OPTIMAL);
    // SAFETY: the physical device is the instance's, and it is asked only of Vulkan 1.0's formats.
    let limits = plain.contains(&format.as_raw()).then(|| unsafe {
        instance.get_physical_device_image_format_properties(
            physical,
            format,
            vk::ImageType::TYPE_2D,
            tiling,
            usage,
            Default::default(),
        )
    });
    match limits {
        None | Some(Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED)) => Err(Error::unsupported(
            format!("{:?} cannot write, sample and draw to {format:?}", device.info().name),
            "use another format",
        )),
        Some(limits) => limits
            .check("vkGetPhysicalDeviceImageFormatProperties")
            .map(|limits| limits.max_extent.width.min(limits.max_extent.height)),
    }
}

impl PartialEq for Image {
    /// Whether they are clones of one image.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Drop for Parts {
    fn drop(&mut self) {
        let raw = self.memory.device().raw();
        // SAFETY: `Kept` has waited for the queue. A null view may be destroyed.
        unsafe {
            raw.destroy_image_view(self.view, None);
            raw.destroy_image(self.raw, None);
        }
    }
}
