//! A 3-D image that Vulkan keeps to itself.

use ash::vk::{self, ImageUsageFlags as Usage};

use super::{BareImage, Device, Kept};
use crate::Result;

/// A cube of texels, for shaders to write and then to sample with filtering.
///
/// It starts as zeros, and always stays in the layout `GENERAL`. Dropping it waits for the device's queue.
#[derive(Debug)]
pub struct Volume(Kept<BareImage>);

impl Volume {
    /// Makes one with `side` texels each way, and waits for the queue.
    pub fn new(device: &Device, side: u32, format: vk::Format) -> Result<Self> {
        let usage = Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_DST;
        let image = device.keep(BareImage::local_with_depth(device, [side; 2], Some(side), format, usage)?);
        // SAFETY: nothing else has the image yet, and it is kept until the commands have run.
        unsafe { device.run(|commands| image.start_as_zeros(commands)) }?;
        Ok(Self(image))
    }

    /// A view of all of it.
    pub fn view(&self) -> vk::ImageView {
        self.0.view()
    }
}
