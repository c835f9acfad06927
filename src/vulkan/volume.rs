//! A 3-D image that is not shared with the compute side.

use ash::vk::{self, ImageUsageFlags as Usage};

use super::{BareImage, Device, Kept};
use crate::Result;

/// A cube of texels, for shaders to write and then to sample with filtering.
///
/// It starts as zeros, and always stays in the layout `GENERAL`. Dropping it waits for the device's queue.
#[derive(Debug)]
pub struct Volume(Kept<BareImage>);

impl Volume {
    /// Makes a volume with `side` texels along each axis, and waits for the queue.
    pub fn new(device: &Device, side: u32, format: vk::Format) -> Result<Self> {
        BareImage::zeros(device, [side; 2], Some(side), format, Usage::STORAGE | Usage::SAMPLED).map(Self)
    }

    /// A view of the whole volume.
    pub fn view(&self) -> vk::ImageView {
        self.0.view()
    }
}
