//! An image with its memory, which may be exported.

use ash::vk::{self, FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use super::image::WHOLE;
use super::private_memory::PrivateMemory;
use super::shared_memory::SharedMemory;
use super::{Check, Device, Kept, export};
use crate::{Error, ExternalMemory, HandleKind, Result};

/// Each image usage, and the format feature that it needs.
const USES: [(Usage, Feature); 5] = [
    (Usage::TRANSFER_SRC, Feature::TRANSFER_SRC),
    (Usage::TRANSFER_DST, Feature::TRANSFER_DST),
    (Usage::SAMPLED, Feature::SAMPLED_IMAGE),
    (Usage::STORAGE, Feature::STORAGE_IMAGE),
    (Usage::COLOR_ATTACHMENT, Feature::COLOR_ATTACHMENT),
];

/// A 2-D colour image and its view, in the layout `UNDEFINED` at first. Most code wants a
/// [`SharedImage`](crate::SharedImage), or an [`Image`](super::Image).
///
/// Whoever submits work that uses it must keep it until that work has run, as [`Device::keep`] does.
#[derive(Debug)]
pub struct BareImage {
    raw: vk::Image,
    view: vk::ImageView,
    size: [u32; 2],
    format: vk::Format,
    /// Exactly one of `shared` and `private` holds the image's memory.
    shared: Option<SharedMemory>,
    private: Option<PrivateMemory>,
    device: Device,
}

impl BareImage {
    /// Makes a linear image of `[width, height]` and exports its memory as `kind`. Also returns the rows' layout in that memory.
    pub fn export(
        device: &Device,
        size: [u32; 2],
        format: vk::Format,
        usage: Usage,
        kind: HandleKind,
    ) -> Result<(Self, ExternalMemory, vk::SubresourceLayout)> {
        let (mut image, needs) = Self::create(device, size, format, usage, Some(kind))?;
        let dedicated = vk::MemoryDedicatedAllocateInfo::default().image(image.raw);
        let (memory, exported) = SharedMemory::export(device, needs, kind, dedicated)?;
        let memory = image.shared.insert(memory).raw;
        let only_level = vk::ImageSubresource::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        // SAFETY: the memory was allocated for this image, which is linear.
        let rows = unsafe {
            image.bind(memory, 0, usage)?;
            device.raw().get_image_subresource_layout(image.raw, only_level)
        };
        Ok((image, exported, rows))
    }

    /// Makes an unshared image of zeros in the layout `GENERAL`. Waits for the queue.
    pub(crate) fn zeros(device: &Device, size: [u32; 2], format: vk::Format, usage: Usage) -> Result<Kept<Self>> {
        let image = device.keep(Self::local(device, size, format, usage | Usage::TRANSFER_DST)?);
        // SAFETY: nothing else has the image yet, and it is kept until the commands have run.
        unsafe { device.run(|commands| image.start_as_zeros(commands)) }?;
        Ok(image)
    }

    /// Makes an optimally tiled image that is not shared.
    pub fn local(device: &Device, size: [u32; 2], format: vk::Format, usage: Usage) -> Result<Self> {
        let (mut image, needs) = Self::create(device, size, format, usage, None)?;
        let allocation =
            &image.private.insert(PrivateMemory::new(device, needs, MemoryLocation::GpuOnly, false)?).allocation;
        // SAFETY: the memory was allocated for this image.
        unsafe {
            let (memory, offset) = (allocation.memory(), allocation.offset());
            image.bind(memory, offset, usage)?;
        }
        Ok(image)
    }

    /// Creates an image with no memory bound, and returns it with its memory requirements.
    fn create(
        device: &Device,
        size: [u32; 2],
        format: vk::Format,
        usage: Usage,
        shared_as: Option<HandleKind>,
    ) -> Result<(Self, vk::MemoryRequirements)> {
        let handle = shared_as.map(|kind| export::memory_type(device, kind)).transpose()?.unwrap_or_default();
        let tiling = if shared_as.is_some() { vk::ImageTiling::LINEAR } else { vk::ImageTiling::OPTIMAL };
        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(handle);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: size[0], height: size[1], depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .tiling(tiling)
            .usage(usage);
        check_format(device, &info)?;
        check_size_and_handle(device, &info, handle)?;
        let info = if shared_as.is_some() { info.push_next(&mut external) } else { info };

        // SAFETY: the device has this format, use, size and handle.
        let raw = unsafe { device.raw().create_image(&info, None) }.check("vkCreateImage")?;
        // SAFETY: the image has just been created.
        let needs = unsafe { device.raw().get_image_memory_requirements(raw) };
        let view = vk::ImageView::null();
        Ok((Self { raw, view, size, format, shared: None, private: None, device: device.clone() }, needs))
    }

    /// Binds the image's memory, and then creates its view if `usage` allows one.
    ///
    /// # Safety
    /// The image was created with `usage` and owns `memory`, which meets its requirements.
    unsafe fn bind(&mut self, memory: vk::DeviceMemory, offset: u64, usage: Usage) -> Result<()> {
        let view = vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D).subresource_range(WHOLE);
        let device = self.device.raw();
        // SAFETY: the caller's promise.
        unsafe {
            device.bind_image_memory(self.raw, memory, offset).check("vkBindImageMemory")?;
            if usage.intersects(Usage::SAMPLED | Usage::STORAGE | Usage::COLOR_ATTACHMENT) {
                self.view = device
                    .create_image_view(&view.image(self.raw).format(self.format), None)
                    .check("vkCreateImageView")?;
            }
        }
        Ok(())
    }

    /// The image itself.
    pub fn raw(&self) -> vk::Image {
        self.raw
    }

    /// A view of the whole image, or null if the image is only for transfers.
    pub fn view(&self) -> vk::ImageView {
        self.view
    }

    /// The image's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub(crate) fn format(&self) -> vk::Format {
        self.format
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }
}

/// Returns an error that names the format or the usage, if the device does not support it.
fn check_format(device: &Device, info: &vk::ImageCreateInfo) -> Result<()> {
    let vk::ImageCreateInfo { format, tiling, usage, .. } = *info;
    // Later formats need extensions or features, and some have several planes.
    let plain = vk::Format::R4G4_UNORM_PACK8..=vk::Format::E5B9G9R9_UFLOAT_PACK32;
    let known = USES.iter().fold(Usage::empty(), |all, (usage, _)| all | *usage);
    if !plain.contains(&format) || usage.is_empty() || !known.contains(usage) {
        let help = "use a plain colour format, as a texture, storage, a colour attachment or for transfers";
        return Err(Error::unsupported(format!("an image cannot have {format:?} with the uses [{usage:?}]"), help));
    }
    // SAFETY: the physical device is the instance's, and it is asked only of Vulkan 1.0's formats.
    let has = unsafe { device.instance().raw().get_physical_device_format_properties(device.info().physical, format) };
    let mut needs: Vec<_> = USES.iter().filter(|(one, _)| usage.contains(*one)).map(|&(_, feature)| feature).collect();
    // Code that uses the image assumes these features whenever the format has them with optimal tiling, so require them.
    let extras = [
        (Usage::SAMPLED, Feature::SAMPLED_IMAGE_FILTER_LINEAR),
        (Usage::COLOR_ATTACHMENT, Feature::COLOR_ATTACHMENT_BLEND),
    ];
    needs.extend(
        extras.iter().filter(|(one, _)| usage.contains(*one)).map(|&(_, extra)| extra & has.optimal_tiling_features),
    );
    let offered =
        if tiling == vk::ImageTiling::LINEAR { has.linear_tiling_features } else { has.optimal_tiling_features };
    match needs.into_iter().find(|&feature| !offered.contains(feature)) {
        None => Ok(()),
        Some(missing) => {
            let cause = format!("{:?} lacks {missing:?} for {format:?} with {tiling:?} tiling", device.info().name);
            Err(Error::unsupported(cause, "use another format, or do without that use"))
        }
    }
}

fn check_size_and_handle(
    device: &Device,
    info: &vk::ImageCreateInfo,
    handle: vk::ExternalMemoryHandleTypeFlags,
) -> Result<()> {
    let vk::ImageCreateInfo { format, tiling, usage, extent: vk::Extent3D { width, height, .. }, .. } = *info;
    let mut external = vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(handle);
    let query =
        vk::PhysicalDeviceImageFormatInfo2::default().ty(info.image_type).format(format).tiling(tiling).usage(usage);
    // NVIDIA refuses every format if `external` is chained with an empty handle type.
    let query = if handle.is_empty() { query } else { query.push_next(&mut external) };
    let mut sharing = vk::ExternalImageFormatProperties::default();
    let mut answer = vk::ImageFormatProperties2::default().push_next(&mut sharing);
    let instance = device.instance().raw();
    let physical = device.info().physical;
    let name = &device.info().name;
    // SAFETY: the physical device is the instance's, and has the handle's extension if there is a handle.
    let asked = unsafe { instance.get_physical_device_image_format_properties2(physical, &query, &mut answer) };
    let most = answer.image_format_properties.max_extent;
    let can_share = handle.is_empty() || export::is_shareable(handle, sharing.external_memory_properties);
    if asked == Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) || asked.is_ok() && !can_share {
        let verb = if handle.is_empty() { "make" } else { "share" };
        let cause = format!("{name:?} cannot {verb} {format:?} with {tiling:?} tiling for [{usage:?}]");
        return Err(Error::unsupported(cause, "use another format, or do without a use"));
    }
    asked.check("vkGetPhysicalDeviceImageFormatProperties2")?;
    let most = most.width.min(most.height);
    if width.min(height) == 0 || width.max(height) > most {
        let cause = format!("an image on {name:?} has 1 to {most} pixels a side, not {width} × {height}");
        return Err(Error::refusal(cause, crate::Hint::ChangeImageSize));
    }
    Ok(())
}

impl Drop for BareImage {
    fn drop(&mut self) {
        let raw = self.device().raw();
        // SAFETY: whoever submitted work on the image has waited for that work. A null view may be destroyed.
        unsafe {
            raw.destroy_image_view(self.view, None);
            raw.destroy_image(self.raw, None);
        }
    }
}
