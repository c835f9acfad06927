//! What a window needs from whatever shows it.

use std::path::PathBuf;
use std::time::Instant;

use super::{Canvas, Input, Picture, Present};
use crate::{Error, Result};

/// A desktop or browser window. Methods without a comment here are documented on [`Window`](super::Window).
pub(super) trait WindowBackend: Send {
    fn next_input(&mut self, deadline: Option<Instant>) -> Option<Input>;
    /// Waits until `deadline` or until the window closes. Returns whether it is still open.
    fn stays_open_until(&self, deadline: Instant) -> bool;
    /// Waits, until `deadline` at most, for the window to be ready for another frame. Returns whether it is.
    fn wants_a_frame_by(&self, deadline: Instant) -> bool;
    /// Submits the recorded frame, and returns whether it was shown.
    fn show(&mut self, canvas: &mut Canvas, vsync: bool) -> Result<bool>;
    fn save_screenshot(&mut self, picture: Picture, stem: &str) -> Result<Option<PathBuf>>;
    /// Whether, with vsync, the back end itself limits frames to the screen's refresh rate.
    fn keeps_time(&self) -> bool;

    fn size(&self) -> [u32; 2];
    fn scale(&self) -> f32;
    fn refresh_rate(&self) -> f64;
    fn is_hidden(&self) -> bool;
    /// Returns how frames are presented, and the reason if that is a fallback.
    fn present(&self) -> (Present, Option<&Error>);
    fn can_skip_vsync(&self) -> bool;
    fn is_full_screen(&self) -> bool;

    fn set_vsync(&mut self, vsync: bool);
    fn set_size(&mut self, size: [u32; 2]);
    fn set_title(&mut self, title: &str);
    fn set_full_screen(&mut self, full_screen: bool);
}
