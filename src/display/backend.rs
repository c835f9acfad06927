//! What a window needs from whatever shows it.

use std::path::PathBuf;
use std::time::Instant;

use super::{Canvas, Input, Picture, Present};
use crate::{Error, Result};

/// [`Window`](super::Window) describes the methods that it passes on.
pub(super) trait WindowBackend: Send {
    fn next_input(&mut self, deadline: Option<Instant>) -> Option<Input>;
    /// Waits until then, unless it closes first.
    fn stays_open_until(&self, deadline: Instant) -> bool;
    /// Waits until it is ready for another frame.
    fn wants_a_frame_by(&self, deadline: Instant) -> bool;
    /// Submits the frame that has been recorded, and says whether it was shown.
    fn show(&mut self, canvas: &mut Canvas, vsync: bool) -> Result<bool>;
    fn save_screenshot(&mut self, picture: Picture, stem: &str) -> Result<Option<PathBuf>>;
    /// Whether, with vsync, it wants frames no faster than its screen shows them.
    fn keeps_time(&self) -> bool;

    fn size(&self) -> [u32; 2];
    fn scale(&self) -> f32;
    fn refresh_rate(&self) -> f64;
    fn is_hidden(&self) -> bool;
    /// With the reason, if that is a fallback.
    fn present(&self) -> (Present, Option<&Error>);
    fn can_skip_vsync(&self) -> bool;
    fn is_full_screen(&self) -> bool;

    fn set_vsync(&mut self, vsync: bool);
    fn set_size(&mut self, size: [u32; 2]);
    fn set_title(&mut self, title: &str);
    fn set_full_screen(&mut self, full_screen: bool);
}
