//! A viewer's video, which has one frame for every array.

use super::compositor::Compositor;
use super::painter::Painter;
use super::shown::Shown;
use crate::Result;
use crate::display::Video;

pub(super) struct Recorder {
    pub video: Video,
    /// The video has a compositor of its own, since it goes on while the window is paused, and keeps its first size.
    compositor: Compositor,
}

impl Recorder {
    pub fn new(video: Video) -> Self {
        Self { video, compositor: Compositor::new([1, 1]) }
    }

    /// Adds a frame. If the viewer has or had a `window`, the frame has the window's zoom, and a bar.
    pub fn record(&mut self, painter: &mut Painter, shown: &Shown, window: Option<&Compositor>) -> Result<()> {
        let picture = match (window, self.video.size()) {
            (Some(window), size) => {
                self.compositor.size = window.size;
                self.compositor.is_dense = window.is_dense;
                self.compositor.controls.view = window.controls.view.filter(|_| window.looks_at(shown));
                self.compositor.forget_the_array();
                self.compositor.picture(painter, shown, size.unwrap_or(window.size.map(|side| side.max(1))))?
            }
            (None, Some(size)) if size != shown.exact_size() => painter.fitted_picture(shown, size)?,
            (None, _) => painter.exact_picture(shown)?,
        };
        self.video.write(&picture)
    }
}
