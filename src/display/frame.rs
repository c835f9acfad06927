//! What a drawing callback is given.

use ash::vk;

use super::frames::Frames;
use crate::util::impl_debug;
use crate::vulkan::{BareImage, Image};
use crate::{Error, Result};

/// What a callback draws with: an image, and commands to record.
///
/// Whatever has been recorded when the callback returns is submitted for you, and the image is then shown or kept.
pub struct Frame<'a> {
    pub(super) frames: &'a mut Frames,
    pub(super) presented: bool,
}

impl Frame<'_> {
    /// The image to draw into, which is [`Canvas::FORMAT`](super::Canvas::FORMAT). It holds the last frame, and is the same
    /// image until the size changes. Its bytes are shown as they are, so encode colours as sRGB.
    pub fn target(&self) -> &Image {
        &self.frames.target
    }

    /// The frame's number on its canvas or window, from 0. Reading back a picture uses up a number too.
    pub fn number(&self) -> u64 {
        self.frames.number()
    }

    /// Every frame with a number below this has finished.
    pub fn finished(&self) -> u64 {
        self.frames.finished()
    }

    /// Whether the frame goes to a window. If so, call [`VulkanTurn::prepare_to_present`](crate::VulkanTurn::prepare_to_present)
    /// before your own submit.
    pub fn is_presented(&self) -> bool {
        self.presented
    }

    /// The command buffer that is recording. It starts with a barrier against all earlier work, and is not yours to end.
    pub fn commands(&mut self) -> Result<vk::CommandBuffer> {
        self.frames.commands()
    }

    /// Ends the [`commands`](Self::commands) so far, for you to submit to the device's queue: once, before the callback
    /// returns, and with whatever semaphores you need. Anything that you record afterwards comes after them.
    pub fn end(&mut self) -> Result<vk::CommandBuffer> {
        self.frames.end()
    }

    /// Fills the image with red, green, blue and alpha, each from 0 to 1.
    pub fn clear(&mut self, colour: [f32; 4]) -> Result<()> {
        let commands = self.commands()?;
        // SAFETY: the command buffer is recording, and the image waits for the queue before it is destroyed.
        unsafe {
            self.target().clear(commands, colour);
            self.frames.device.barrier(commands);
        }
        Ok(())
    }

    /// Returns an image to blit from, in the layout `GENERAL`. It is reused from frame to frame while the size
    /// and format stay the same.
    pub(crate) fn scratch_image(&mut self, size: [u32; 2], format: vk::Format) -> Result<&BareImage> {
        let Frames { device, scratch, .. } = self.frames;
        let image = match scratch.take() {
            Some(image) if image.size() == size && image.format() == format => image,
            _ if !device.can_draw() => {
                return Err(Error::unsupported(
                    "the slot must be stretched or converted, and this device's queue cannot blit",
                    "use a queue that can draw, or RGBA of 8 bits at the frame's own size",
                ));
            }
            _ => BareImage::zeros(device, size, format, vk::ImageUsageFlags::TRANSFER_SRC)?,
        };
        Ok(scratch.insert(image))
    }
}

impl_debug!(Frame<'_>, |frame| number = frame.number(), size = frame.target().size());
