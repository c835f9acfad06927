//! Sharing an image: as linear memory that a kernel addresses, or else as a buffer that Vulkan copies.

mod desc;
mod proof;

use std::sync::Arc;

use ash::vk::{self, ImageLayout, QUEUE_FAMILY_EXTERNAL};
use bytemuck::Pod;
pub use desc::ImageDesc;

use super::carrier::Carrier;
use super::{Context, Flow, ImagePath, Memory, first_that_works, walk_down};
use crate::hip::{self, Slice, Stream};
use crate::vulkan::{self, BareImage};
use crate::{Error, Result};

/// An image that both APIs can use. `T` is a pixel or a channel, such as `[u8; 4]` or `f32`.
///
/// To a kernel it is rows of `T`, which start [`pitch`](Self::pitch) elements apart. It starts as zeros, owned by the
/// compute side. Like a [`SharedBuffer`](crate::SharedBuffer) it does no synchronisation, and dropping it does not wait
/// for Vulkan's queue. An [`ImageRing`](crate::ImageRing) does both.
pub struct SharedImage<T> {
    pixels: Pixels<T>,
    image: Arc<BareImage>,
    desc: ImageDesc,
    /// In elements.
    row: usize,
    pitch: usize,
    flow: Flow,
    skipped: Vec<Error>,
}

/// What the compute side has.
enum Pixels<T> {
    /// The image's own memory, in which the first row starts at this element.
    Linear(hip::Buffer<T>, usize),
    Carried(Carrier<T>),
}

impl<T: Pod> SharedImage<T> {
    /// Makes one, and waits for Vulkan's queue.
    ///
    /// Drivers pad, tile and compress in ways of their own, so a linear image must first pass a pattern both ways.
    pub fn new(context: &Context, desc: &ImageDesc) -> Result<Self> {
        let mut skipped = Vec::new();
        let image = Self::first(context, desc, None, Flow::Both, &mut skipped)?;
        Ok(Self { skipped, ..image })
    }

    /// Walks down the paths that `memory` allows.
    pub(super) fn first(
        context: &Context,
        desc: &ImageDesc,
        memory: Option<Memory>,
        flow: Flow,
        skipped: &mut Vec<Error>,
    ) -> Result<Self> {
        desc.row_of::<T>()?;
        let is_allowed = |path: &ImagePath| {
            desc.path.is_none_or(|insisted| insisted == *path) && memory.is_none_or(|memory| memory == path.memory())
        };
        let paths: Vec<_> = ImagePath::ALL.iter().copied().filter(is_allowed).collect();
        if paths.is_empty() {
            return Err(Error::invalid(
                "the image's path and the ring's memory disagree",
                "insist on only one of them",
            ));
        }
        let make = |path| {
            let image = Self::on_path(context, desc, path, flow)?;
            if path == ImagePath::Linear { proof::prove(context, image) } else { Ok(image) }
        };
        walk_down(None, &paths, skipped, make).map(|(_, image)| image)
    }

    /// Another like it. What held for this one's layout holds for that too.
    pub(super) fn another(&self, context: &Context) -> Result<Self> {
        Self::on_path(context, &self.desc, self.path(), self.flow)
    }

    fn on_path(context: &Context, desc: &ImageDesc, path: ImagePath, flow: Flow) -> Result<Self> {
        let (device, row) = (context.vulkan(), desc.row_of::<T>()?);
        let (pixels, image, pitch) = if path == ImagePath::Linear {
            map_linear(context, desc)?
        } else {
            let image = context.hip().making_room(|| BareImage::local(device, desc.size, desc.format, desc.usage))?;
            let carrier = Carrier::new(context, row * desc.size[1] as usize, path.memory(), flow)?;
            carrier.start_as_zeros(context)?;
            (Pixels::Carried(carrier), Arc::new(image), row)
        };
        let kept = device.keep(image.clone());
        // SAFETY: nothing else has the image yet, and it is kept until the commands have run.
        unsafe {
            device.run(|commands| {
                kept.start_as_zeros(commands);
                if path == ImagePath::Linear {
                    kept.change_owner(commands, device.queue_family(), QUEUE_FAMILY_EXTERNAL);
                }
            })?;
        }
        Ok(Self { pixels, image, desc: *desc, row, pitch, flow, skipped: Vec::new() })
    }

    /// The compute side's view, from the first pixel to the last. The padding between rows holds no pixels.
    pub fn slice(&self) -> Slice<'_, T> {
        match &self.pixels {
            Pixels::Linear(buffer, start) => Slice::from(buffer).skip(*start),
            Pixels::Carried(carrier) => carrier.hip().into(),
        }
    }

    /// From the start of one row to the start of the next, in elements.
    pub fn pitch(&self) -> usize {
        self.pitch
    }

    /// Its width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.desc.size
    }

    /// Vulkan's image.
    pub fn vulkan(&self) -> vk::Image {
        self.image.raw()
    }

    /// A view of all of that, or null if it is only for transfers.
    pub fn view(&self) -> vk::ImageView {
        self.image.view()
    }

    /// The path in use.
    pub fn path(&self) -> ImagePath {
        match self.pixels {
            Pixels::Linear(..) => ImagePath::Linear,
            Pixels::Carried(Carrier::Shared(_)) => ImagePath::Copied,
            Pixels::Carried(Carrier::Staged(..)) => ImagePath::Staged,
        }
    }

    /// Why better paths were passed over, if any were.
    pub fn skipped(&self) -> &[Error] {
        &self.skipped
    }

    /// Records what takes the image from the compute side, and puts it in its [layout](ImageDesc::layout).
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, for the context's queue family. They run after the stream's work.
    pub unsafe fn acquire(&self, commands: vk::CommandBuffer) {
        let device = self.image.device();
        // SAFETY: the caller's promise. Between turns the image is in the layout `GENERAL`.
        unsafe {
            match &self.pixels {
                Pixels::Linear(..) => self.image.change_owner(commands, QUEUE_FAMILY_EXTERNAL, device.queue_family()),
                Pixels::Carried(carrier) => {
                    carrier.vulkan_acquire(commands);
                    if self.flow.reaches_vulkan() {
                        self.image.copy(commands, carrier.vulkan(), false);
                    }
                }
            }
            device.transition(commands, self.vulkan(), ImageLayout::GENERAL, self.desc.layout);
        }
    }

    /// Records what gives it back.
    ///
    /// # Safety
    /// As for [`acquire`](Self::acquire), which came before, and the image is in its layout.
    pub unsafe fn release(&self, commands: vk::CommandBuffer) {
        let device = self.image.device();
        // SAFETY: the caller's promise.
        unsafe {
            device.transition(commands, self.vulkan(), self.desc.layout, ImageLayout::GENERAL);
            match &self.pixels {
                Pixels::Linear(..) => self.image.change_owner(commands, device.queue_family(), QUEUE_FAMILY_EXTERNAL),
                Pixels::Carried(carrier) => {
                    if self.flow.reaches_stream() {
                        self.image.copy(commands, carrier.vulkan(), true);
                    }
                    carrier.vulkan_release(commands);
                }
            }
        }
    }

    /// Queues what must come before the stream's use of it. That is nothing, unless it is staged.
    ///
    /// # Safety
    /// The stream has waited for Vulkan's last use of it.
    pub unsafe fn stream_acquire(&self, stream: &Stream) -> Result<()> {
        match &self.pixels {
            Pixels::Linear(..) => Ok(()),
            // SAFETY: the caller's promise.
            Pixels::Carried(carrier) => unsafe { carrier.stream_acquire(stream) },
        }
    }

    /// Queues what must come after the stream's use of it.
    ///
    /// # Safety
    /// Vulkan's next use waits for what this queues.
    pub unsafe fn stream_release(&self, stream: &Stream) -> Result<()> {
        match &self.pixels {
            Pixels::Linear(..) => Ok(()),
            // SAFETY: the caller's promise.
            Pixels::Carried(carrier) => unsafe { carrier.stream_release(stream) },
        }
    }

    pub(super) fn hip(&self) -> &hip::Buffer<T> {
        match &self.pixels {
            Pixels::Linear(buffer, _) => buffer,
            Pixels::Carried(carrier) => carrier.hip(),
        }
    }

    pub(crate) fn parts(&self) -> (&Arc<BareImage>, &ImageDesc) {
        (&self.image, &self.desc)
    }

    /// How many elements it has without the gaps.
    pub(super) fn len(&self) -> usize {
        self.row * self.size()[1] as usize
    }

    /// # Safety
    /// As for [`BareImage::copy`], except that it has been acquired and is in its own layout.
    pub(super) unsafe fn copy(&self, commands: vk::CommandBuffer, buffer: &vulkan::Buffer, to_buffer: bool) {
        // SAFETY: the caller's promise.
        unsafe {
            self.image.device().transition(commands, self.vulkan(), self.desc.layout, ImageLayout::GENERAL);
            self.image.copy(commands, buffer, to_buffer);
            self.image.device().transition(commands, self.vulkan(), ImageLayout::GENERAL, self.desc.layout);
        }
    }
}

/// Exports a linear image and maps it as a buffer. It also gives the pitch.
fn map_linear<T: Pod>(context: &Context, desc: &ImageDesc) -> Result<(Pixels<T>, Arc<BareImage>, usize)> {
    context.check_memory(Memory::Shared)?;
    first_that_works(context.hip().info().memory_handles, |kind| {
        let export = || BareImage::export(context.vulkan(), desc.size, desc.format, desc.usage, kind);
        let (image, memory, rows) = context.hip().making_room(export)?;
        let [start, pitch] = [rows.offset, rows.row_pitch].map(|bytes| bytes as usize / size_of::<T>());
        if !((rows.offset | rows.row_pitch) as usize).is_multiple_of(size_of::<T>()) || pitch < desc.row_of::<T>()? {
            return Err(Error::unsupported(format!("the driver's rows are not whole pixels: {rows:?}"), USE_A_COPY));
        }
        let (image, len) = (Arc::new(image), start + pitch * (desc.size[1] as usize - 1) + desc.row_of::<T>()?);
        // SAFETY: `memory` describes the allocation just made, on a device that `check_memory` found to be the same. The
        // import holds the image, so that is freed last.
        let mapped =
            unsafe { hip::Buffer::import_for(context.hip(), memory, len, super::owner(context, image.clone())) };
        let buffer = mapped.map_err(|error| super::advise(error.context("cannot map a linear image"), USE_A_COPY))?;
        Ok((Pixels::Linear(buffer, start), image, pitch))
    })
}

const USE_A_COPY: &str = "have Vulkan copy it (`ImagePath::Copied`)";

impl<T: Pod> std::fmt::Debug for SharedImage<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("SharedImage")
            .field("desc", &self.desc)
            .field("path", &self.path())
            .field("pitch", &self.pitch)
            .finish()
    }
}
