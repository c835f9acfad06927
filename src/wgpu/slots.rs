//! Wrapping a ring's slots for wgpu.

use super::api::hal::api::Vulkan;
use super::api::hal::{self, vulkan::TextureMemory};
use super::api::{self, Buffer, BufferUsages, Texture, TextureFormat, TextureUsages, TextureUses};
use ash::vk;
use bytemuck::Pod;

use super::Gpu;
use super::errors::{caught, not_vulkan};
use crate::interop::Slot;
use crate::{Error, ImageDesc, ImageRing, Result, Ring};

/// The wgpu state of a texture between turns. Its Vulkan layout is `GENERAL`, which is the slot's layout between turns.
pub(super) const BETWEEN_TURNS: TextureUses = TextureUses::STORAGE_READ_WRITE;

const USAGES: [(TextureUsages, vk::ImageUsageFlags); 5] = [
    (TextureUsages::COPY_SRC, vk::ImageUsageFlags::TRANSFER_SRC),
    (TextureUsages::COPY_DST, vk::ImageUsageFlags::TRANSFER_DST),
    (TextureUsages::TEXTURE_BINDING, vk::ImageUsageFlags::SAMPLED),
    (TextureUsages::STORAGE_BINDING, vk::ImageUsageFlags::STORAGE),
    (TextureUsages::RENDER_ATTACHMENT, vk::ImageUsageFlags::COLOR_ATTACHMENT),
];

macro_rules! formats {
    ($($theirs:ident = $ours:ident,)*) => {
        const FORMATS: &[(TextureFormat, vk::Format)] = &[$((TextureFormat::$theirs, vk::Format::$ours)),*];
    };
}

formats! {
    R8Unorm = R8_UNORM, R8Snorm = R8_SNORM, R8Uint = R8_UINT,
    R8Sint = R8_SINT,
    Rg8Unorm = R8G8_UNORM, Rg8Snorm = R8G8_SNORM, Rg8Uint = R8G8_UINT,
    Rg8Sint = R8G8_SINT,
    Rgba8Unorm = R8G8B8A8_UNORM, Rgba8UnormSrgb = R8G8B8A8_SRGB, Rgba8Snorm = R8G8B8A8_SNORM,
    Rgba8Uint = R8G8B8A8_UINT, Rgba8Sint = R8G8B8A8_SINT,
    Bgra8Unorm = B8G8R8A8_UNORM, Bgra8UnormSrgb = B8G8R8A8_SRGB,
    R16Unorm = R16_UNORM, R16Snorm = R16_SNORM, R16Uint = R16_UINT,
    R16Sint = R16_SINT, R16Float = R16_SFLOAT,
    Rg16Unorm = R16G16_UNORM, Rg16Snorm = R16G16_SNORM, Rg16Uint = R16G16_UINT,
    Rg16Sint = R16G16_SINT, Rg16Float = R16G16_SFLOAT,
    Rgba16Unorm = R16G16B16A16_UNORM, Rgba16Snorm = R16G16B16A16_SNORM, Rgba16Uint = R16G16B16A16_UINT,
    Rgba16Sint = R16G16B16A16_SINT, Rgba16Float = R16G16B16A16_SFLOAT,
    R32Uint = R32_UINT, R32Sint = R32_SINT, R32Float = R32_SFLOAT,
    Rg32Uint = R32G32_UINT, Rg32Sint = R32G32_SINT, Rg32Float = R32G32_SFLOAT,
    Rgba32Uint = R32G32B32A32_UINT, Rgba32Sint = R32G32B32A32_SINT, Rgba32Float = R32G32B32A32_SFLOAT,
}

/// Describes a ring's images in wgpu's terms.
pub fn image_desc(size: [u32; 2], format: TextureFormat, usage: TextureUsages) -> Result<ImageDesc> {
    let known = USAGES.iter().filter(|(theirs, _)| usage.contains(*theirs));
    match FORMATS.iter().find(|(theirs, _)| *theirs == format) {
        Some(&(_, ours)) if known.clone().count() == usage.iter().count() => {
            Ok(ImageDesc::new(size, ours).usage(known.fold(vk::ImageUsageFlags::empty(), |all, (_, one)| all | *one)))
        }
        _ => {
            let help = "use one, two or four channels of 8, 16 or 32 bits, for binding, storage, rendering or copies";
            Err(Error::unsupported(format!("{format:?} cannot be shared for {usage:?}"), help))
        }
    }
}

impl Gpu {
    /// A wgpu buffer for each slot of `ring`; a turn's `index` picks among them. They have every usage but mapping.
    /// Calling this again gives the same buffers.
    ///
    /// Their size is rounded up to a multiple of 4 bytes.
    pub fn buffers<T: Pod>(&self, ring: &Ring<T>) -> Result<Vec<Buffer>> {
        ring.slots.iter().map(|slot| self.wrap(slot, || self.buffer(slot))).collect()
    }

    /// A wgpu texture for each slot of `ring`. Describe its images with [`image_desc`], and keep the default
    /// [layout](ImageDesc::layout).
    pub fn textures<T: Pod>(&self, ring: &ImageRing<T>) -> Result<Vec<Texture>> {
        ring.slots.iter().map(|slot| self.wrap(slot, || self.texture(slot))).collect()
    }

    pub(super) fn require_own(&self, device: &crate::vulkan::Device) -> Result<()> {
        if device.raw().handle() == self.context.vulkan().raw().handle() {
            return Ok(());
        }
        Err(Error::invalid("the ring belongs to another Vulkan device", "make it with `Gpu::context`"))
    }

    /// Returns the slot's wgpu object, made on first use. A slot is wrapped only once, so that wgpu tracks one layout for it.
    fn wrap<T: Pod, H: Clone + Send + Sync + 'static>(
        &self,
        slot: &Slot<T>,
        make: impl Fn() -> Result<H>,
    ) -> Result<H> {
        self.require_own(&slot.device)?;
        let wrapped = match slot.wrapped.get() {
            Some(wrapped) => wrapped,
            None => caught(&self.device, make)?.map(|made| slot.wrapped.get_or_init(|| Box::new(made)))?,
        };
        wrapped
            .downcast_ref()
            .cloned()
            .ok_or_else(|| Error::invalid("the slot has been wrapped by another wgpu", "use one wgpu device"))
    }

    fn buffer<T: Pod>(&self, slot: &Slot<T>) -> Result<Buffer> {
        let (ours, most) = (slot.buffer().clone(), self.device.limits().max_buffer_size);
        let size = ours.bytes().next_multiple_of(api::COPY_BUFFER_ALIGNMENT);
        if size > most {
            let cause = format!("a slot has {size} bytes, and wgpu's limit is {most}");
            return Err(Error::invalid(cause, "raise `max_buffer_size` in the `DeviceDescriptor`"));
        }
        let drawing = BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::INDIRECT;
        let usage =
            drawing | BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let desc = api::BufferDescriptor { label: Some("a ring's slot"), size, usage, mapped_at_creation: false };
        // SAFETY: the buffer is this device's, with those usages. It started as zeros, with a word to spare after `size`. wgpu
        // keeps it alive through the callback, and does not free it.
        Ok(unsafe {
            let hal = hal::vulkan::Buffer::from_raw_externally_owned(ours.raw(), Box::new(move || drop(ours)));
            self.device.create_buffer_from_hal::<Vulkan>(hal, &desc)
        })
    }

    fn texture<T: Pod>(&self, slot: &Slot<T>) -> Result<Texture> {
        let image = &slot.image().image;
        let ImageDesc { size: [width, height], format, usage, layout, .. } = slot.image().desc;
        let refuse = |cause: String, help| Err(Error::invalid(format!("wgpu cannot have this image: {cause}"), help));
        let Some(&(format, _)) = FORMATS.iter().find(|(_, ours)| *ours == format) else {
            return refuse(format!("it has no {format:?}"), "describe it with `wgpu::image_desc`");
        };
        let missing = format.required_features() - self.device.features();
        let most = self.device.limits().max_texture_dimension_2d;
        if layout != vk::ImageLayout::GENERAL {
            return refuse(format!("its layout is {layout:?}"), "leave the layout to wgpu");
        } else if !missing.is_empty() {
            return refuse(format!("{format:?} needs {missing}"), "ask for that in the `DeviceDescriptor`");
        } else if width.max(height) > most {
            return refuse(format!("its limit is {most} pixels a side"), "raise that in the `DeviceDescriptor`");
        }
        let desc = texture_descriptor!(api::TextureDescriptor {
            label: Some("a ring's slot"),
            size: api::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: api::TextureDimension::D2,
            format,
            usage: USAGES.iter().filter(|(_, ours)| usage.contains(*ours)).map(|&(theirs, _)| theirs).collect(),
            view_formats: &[],
        });
        let hal_desc = texture_descriptor!(hal::TextureDescriptor {
            label: desc.label,
            size: desc.size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: desc.dimension,
            format,
            usage: BETWEEN_TURNS,
            memory_flags: hal::MemoryFlags::empty(),
            view_formats: Vec::new(),
        });
        let kept = image.clone();
        // SAFETY: the image is this device's, is as described, and is in the layout of `BETWEEN_TURNS`. wgpu keeps it alive
        // through the callback, and does not free it. It started as zeros, so wgpu is told that it need not clear it.
        unsafe {
            let device = self.device.as_hal::<Vulkan>().ok_or_else(not_vulkan)?;
            let hal = device.texture_from_raw(
                image.raw(),
                &hal_desc,
                Some(Box::new(move || drop(kept))),
                TextureMemory::External,
            );
            Ok(create_texture_from_hal!(self.device, hal, &desc, BETWEEN_TURNS))
        }
    }
}
