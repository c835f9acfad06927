//! Sharing an image: Vulkan exports linear memory, which HIP maps as a buffer. The fallback shares a buffer, and Vulkan copies.

use std::fmt;
use std::sync::Arc;

use ash::vk::{self, Format, ImageLayout as Layout, ImageUsageFlags as Usage};
use bytemuck::Pod;

use super::fallback::{is_refusal, with_any_handle};
use super::ring::Slot;
use super::{Context, Flow, Memory};
use crate::hip::{self, Slice, Stream};
use crate::util::impl_debug;
use crate::vulkan::BareImage;
use crate::{Error, Result};

pub(super) const USE_A_COPY: &str = "have Vulkan copy it (`ImagePath::Copied`)";

/// Vulkan's image, and where its pixels lie in the compute side's buffer, in elements.
pub(crate) struct ImageRows {
    pub image: Arc<BareImage>,
    pub desc: ImageDesc,
    pub start: usize,
    pub row: usize,
    pub pitch: usize,
}

/// Exports a linear image, and maps its memory on the compute side.
pub(super) fn share_linear<T: Pod>(context: &Context, desc: &ImageDesc) -> Result<(hip::Buffer<T>, ImageRows)> {
    context.check_memory(Memory::Shared)?;
    let row = desc.row_of::<T>()?;
    with_any_handle(context.hip().info().memory_handles, |kind| {
        let export = || BareImage::export(context.vulkan(), desc.size, desc.format, desc.usage, kind);
        let (image, exported, rows) = context.hip().retry_on_oom(export)?;
        let [start, pitch] = [rows.offset, rows.row_pitch].map(|bytes| bytes as usize / size_of::<T>());
        if !((rows.offset | rows.row_pitch) as usize).is_multiple_of(size_of::<T>()) || pitch < row {
            return Err(Error::unsupported(format!("the driver's rows are not whole pixels: {rows:?}"), USE_A_COPY));
        }
        let image = Arc::new(image);
        let len = start + pitch * (desc.size[1] as usize - 1) + row;
        // SAFETY: `exported` describes the allocation just made, on a device that `check_memory` found to be the same. The
        // import holds the image, so the image is freed last.
        match unsafe { hip::Buffer::import_for(context.hip(), exported, len, context.owner(image.clone())) } {
            Ok(mapped) => Ok((mapped, ImageRows { image, desc: *desc, start, row, pitch })),
            Err(error) if is_refusal(&error) => Err(error.context("cannot map a linear image").with_help(USE_A_COPY)),
            Err(error) => Err(error.context("cannot map a linear image")),
        }
    })
}

/// An image that both APIs can use. `T` is a pixel or a channel, such as `[u8; 4]` or `f32`.
///
/// To a kernel it is rows of `T`, which start [`pitch`](Self::pitch) elements apart. It starts as zeros, owned by the
/// compute side. Like a [`SharedBuffer`](crate::SharedBuffer) it does no synchronisation, and dropping it does not wait
/// for Vulkan's queue. An [`ImageRing`](crate::ImageRing) does both.
pub struct SharedImage<T> {
    slot: Slot<T>,
    skipped: Vec<Error>,
}

impl<T: Pod> SharedImage<T> {
    /// Makes a shared image, and waits for Vulkan's queue.
    ///
    /// Drivers pad, tile and compress in ways of their own, so a linear image must first pass a pattern both ways.
    pub fn new(context: &Context, desc: &ImageDesc) -> Result<Self> {
        let mut skipped = Vec::new();
        let slot = Slot::best_image(context, desc, None, Flow::Both, &mut skipped)?;
        Ok(Self { slot, skipped })
    }

    /// The compute side's view, from the first pixel to the last. The padding between rows holds no pixels.
    pub fn slice(&self) -> Slice<'_, T> {
        self.slot.slice()
    }

    /// The row pitch: the distance from the start of one row to the start of the next, in elements.
    pub fn pitch(&self) -> usize {
        self.slot.image().pitch
    }

    /// The image's width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.slot.image().desc.size
    }

    /// Vulkan's image.
    pub fn vulkan(&self) -> vk::Image {
        self.slot.image().image.raw()
    }

    /// A view of the whole image, or null if the image is only for transfers.
    pub fn view(&self) -> vk::ImageView {
        self.slot.image().image.view()
    }

    /// The path in use.
    pub fn path(&self) -> ImagePath {
        self.slot.path()
    }

    /// Why better paths were passed over, if any were.
    pub fn skipped(&self) -> &[Error] {
        &self.skipped
    }

    /// Records the commands that take the image from the compute side, and put it in its [layout](ImageDesc::layout).
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, for the context's queue family, and runs after the stream's work.
    pub unsafe fn acquire(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.slot.vulkan_acquire(commands) }
    }

    /// Records the commands that give the image back to the compute side.
    ///
    /// # Safety
    /// As for [`acquire`](Self::acquire), which came before, and the image is in its layout.
    pub unsafe fn release(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.slot.vulkan_release(commands) }
    }

    /// Queues the copies that must come before the stream uses the image. Only a staged image needs any.
    ///
    /// # Safety
    /// The stream has waited for Vulkan's last use of the image.
    pub unsafe fn stream_acquire(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.slot.stream_acquire(stream) }
    }

    /// Queues the copies that must come after the stream has used the image. Only a staged image needs any.
    ///
    /// # Safety
    /// Vulkan's next use waits for what this queues.
    pub unsafe fn stream_release(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.slot.stream_release(stream) }
    }
}

impl_debug!([T: Pod] SharedImage<T>, |image| desc = image.slot.image().desc, path = image.path());

/// How an image's pixels get from one side to the other. A kernel sees a pointer and a row pitch on every path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImagePath {
    /// No copy: the image has linear tiling, and the compute side maps its memory.
    Linear,
    /// The compute side has a shared buffer, which Vulkan copies to and from an optimally tiled image.
    Copied,
    /// Like `Copied`, but the buffer is [staged](Memory::Staged) through the host.
    Staged,
}

impl ImagePath {
    /// Every path, the best first.
    pub const ALL: &[ImagePath] = &[ImagePath::Linear, ImagePath::Copied, ImagePath::Staged];

    /// Whether this path uses shared or staged memory.
    pub fn memory(self) -> Memory {
        if self == ImagePath::Staged { Memory::Staged } else { Memory::Shared }
    }
}

impl fmt::Display for ImagePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            ImagePath::Linear => "linear",
            ImagePath::Copied => "copied",
            ImagePath::Staged => "staged",
        })
    }
}

/// Describes a [`SharedImage`], or each slot of an [`ImageRing`](crate::ImageRing).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDesc {
    pub(crate) size: [u32; 2],
    pub(crate) format: Format,
    pub(crate) usage: Usage,
    pub(crate) layout: Layout,
    pub(super) path: Option<ImagePath>,
}

impl ImageDesc {
    /// An image of `[width, height]` that can be sampled and copied, on the best path that works.
    ///
    /// The format has one, two or four channels of 8, 16 or 32 bits, or is `B8G8R8A8`.
    pub fn new(size: [u32; 2], format: Format) -> Self {
        Self { size, format, usage: Usage::empty(), layout: Layout::GENERAL, path: None }.usage(Usage::SAMPLED)
    }

    /// Sets the image's usage, among `SAMPLED`, `STORAGE` and `COLOR_ATTACHMENT`. Both transfer usages are always added.
    pub fn usage(self, usage: Usage) -> Self {
        Self { usage: usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST, ..self }
    }

    /// Sets the layout that `acquire` leaves the image in and `release` must find it in. The default, `GENERAL`, suits every use.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Requires this path, with no fallback. With `None`, the best that works is taken.
    pub fn path(self, path: impl Into<Option<ImagePath>>) -> Self {
        Self { path: path.into(), ..self }
    }

    /// Returns how many `T`s make a row. Fails if the layout does not suit the usage, or the format cannot be shared as `T`s.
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

/// Returns the bytes in a pixel of a shareable format. Each range covers one bit layout in all its numeric types.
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
