//! What a shared image is to be.

use ash::vk::{Format, ImageLayout as Layout, ImageUsageFlags as Usage};

use crate::{Error, ImagePath, Result};

/// Describes a [`SharedImage`](crate::SharedImage), or each slot of an [`ImageRing`](crate::ImageRing).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDesc {
    pub(crate) size: [u32; 2],
    pub(crate) format: Format,
    pub(crate) usage: Usage,
    pub(crate) layout: Layout,
    pub(in crate::interop) path: Option<ImagePath>,
}

impl ImageDesc {
    /// An image of `[width, height]` that can be sampled and copied, on the best path that works.
    ///
    /// The format has one, two or four channels of 8, 16 or 32 bits, or is `B8G8R8A8`.
    pub fn new(size: [u32; 2], format: Format) -> Self {
        Self { size, format, usage: Usage::empty(), layout: Layout::GENERAL, path: None }.usage(Usage::SAMPLED)
    }

    /// Sets its uses, among `SAMPLED`, `STORAGE` and `COLOR_ATTACHMENT`. It can always be copied to and from.
    pub fn usage(self, usage: Usage) -> Self {
        Self { usage: usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST, ..self }
    }

    /// The layout that `acquire` leaves it in, and `release` must find it in. The default, `GENERAL`, suits every use.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Requires this path, with no fallback. With `None`, the best that works is taken.
    pub fn path(self, path: impl Into<Option<ImagePath>>) -> Self {
        Self { path: path.into(), ..self }
    }

    /// How many `T`s make a row, if it is an image that can be shared as those.
    pub(super) fn row_of<T>(&self) -> Result<usize> {
        let Self { format, usage, layout, .. } = *self;
        let has_layout = match layout {
            Layout::GENERAL | Layout::TRANSFER_SRC_OPTIMAL | Layout::TRANSFER_DST_OPTIMAL => true,
            Layout::SHADER_READ_ONLY_OPTIMAL => usage.contains(Usage::SAMPLED),
            Layout::COLOR_ATTACHMENT_OPTIMAL => usage.contains(Usage::COLOR_ATTACHMENT),
            _ => false,
        };
        if !has_layout {
            let cause = format!("an image for [{usage:?}] cannot be in the layout {layout:?}");
            return Err(Error::invalid(cause, "use `GENERAL`, or the optimal layout for one of its uses"));
        }
        let Some(bytes) = pixel_bytes(format) else {
            let help = "use one, two or four channels of 8, 16 or 32 bits, or B8G8R8A8";
            return Err(Error::unsupported(format!("{format:?} cannot be shared"), help));
        };
        if !bytes.is_multiple_of(size_of::<T>()) {
            let cause =
                format!("a pixel of {format:?} has {bytes} bytes, which are not elements of {}", size_of::<T>());
            return Err(Error::invalid(cause, "use the type of a pixel, or of a channel"));
        }
        Ok(self.size[0] as usize * (bytes / size_of::<T>()))
    }
}

/// Each range is one arrangement of bits, in all its kinds of number.
fn pixel_bytes(format: Format) -> Option<usize> {
    let sizes = [
        (Format::R8_UNORM..=Format::R8_SRGB, 1),
        (Format::R8G8_UNORM..=Format::R8G8_SRGB, 2),
        (Format::R8G8B8A8_UNORM..=Format::B8G8R8A8_SRGB, 4),
        (Format::R16_UNORM..=Format::R16_SFLOAT, 2),
        (Format::R16G16_UNORM..=Format::R16G16_SFLOAT, 4),
        (Format::R16G16B16A16_UNORM..=Format::R16G16B16A16_SFLOAT, 8),
        (Format::R32_UINT..=Format::R32_SFLOAT, 4),
        (Format::R32G32_UINT..=Format::R32G32_SFLOAT, 8),
        (Format::R32G32B32A32_UINT..=Format::R32G32B32A32_SFLOAT, 16),
    ];
    sizes.into_iter().find(|(formats, _)| formats.contains(&format)).map(|(_, bytes)| bytes)
}
