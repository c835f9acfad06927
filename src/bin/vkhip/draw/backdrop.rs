//! The host's side of `shaders/backdrop.wgsl`: an image that is kept until the view changes, and the tiles to redraw each frame.

use vkhip::Result;
use vkhip::ash::vk;
use vkhip::display::Canvas;
use vkhip::vulkan::{self, Device, Image, Kept};

use super::view::View;

/// An empty list of tiles: no rows of 64 workgroups, and a count of 0.
const EMPTY_LIST: [u32; 4] = [64, 0, 1, 0];

pub struct Backdrop {
    pub image: Image,
    pub list: Kept<vulkan::Buffer>,
    /// The view that the backdrop was last drawn for.
    drawn_for: Option<View>,
}

impl Backdrop {
    pub fn new(device: &Device, resolution: [u32; 2]) -> Result<Self> {
        let tiles: u64 = resolution.map(|side| u64::from(side.div_ceil(8))).iter().product();
        let list = vulkan::Buffer::local(device, size_of_val(&EMPTY_LIST) as u64 + 4 * tiles)?;
        Ok(Self { image: Image::new(device, resolution, Canvas::FORMAT)?, list: device.keep(list), drawn_for: None })
    }

    /// Returns whether the backdrop's passes must run for `view`. If so, it records emptying the tile list, and the caller must
    /// record the passes next.
    ///
    /// # Safety
    /// `commands` is this device's and is recording, and a barrier has followed the list's last use.
    pub unsafe fn renew(&mut self, device: &Device, commands: vk::CommandBuffer, view: View) -> bool {
        let view = Some(view.without_parameter());
        let is_stale = std::mem::replace(&mut self.drawn_for, view) != view;
        if is_stale {
            // SAFETY: the caller's promise, and the list starts with that many bytes.
            unsafe { device.raw().cmd_update_buffer(commands, self.list.raw(), 0, bytemuck::bytes_of(&EMPTY_LIST)) };
        }
        is_stale
    }
}
