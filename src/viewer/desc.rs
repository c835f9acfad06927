//! A viewer's settings, and where its pictures go.

use std::path::PathBuf;

use super::bar::Bar;
use super::shown::{GUTTER, largest};
use super::triple_buffer::grids_of;
use super::view::size_within;
use super::{Array, Aspect, Style};
use crate::hip::Device;
use crate::{Context, Result};

/// File systems take names of 255 bytes.
const LONGEST_STEM: usize = 200;

/// Where a [`Viewer`](super::Viewer) shows the arrays of a device. A plain context converts to `Window`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Target<'a> {
    /// In a window, or in a file if there is no display.
    Window(&'a Context),
    /// In a PNG in the current folder, which is kept up to date. It needs no Vulkan.
    File(&'a Device),
    /// In memory, as pictures that include the bar, for [`take_picture`](super::Viewer::take_picture). It needs no Vulkan.
    Memory(&'a Device),
}

impl<'a> From<&'a Context> for Target<'a> {
    fn from(context: &'a Context) -> Self {
        Self::Window(context)
    }
}

/// The settings for a new [`Viewer`](super::Viewer). A plain title converts to one.
#[derive(Clone, Debug)]
pub struct ViewerDesc {
    pub(super) title: String,
    pub(super) size: Option<[u32; 2]>,
    pub(super) record: Option<PathBuf>,
}

impl ViewerDesc {
    /// A window of 800 × 650 points, or pictures that suit each array.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), size: None, record: None }
    }

    /// Sets the window's initial width and height, in points.
    pub fn size(self, size: [u32; 2]) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Sets a window size that suits an array, or several side by side. Fails if they cannot be shown in this style.
    pub fn fitting<'a>(self, arrays: &(impl AsRef<[Array<'a>]> + ?Sized), style: &Style) -> Result<Self> {
        let grids = grids_of(arrays.as_ref(), style)?;
        let grid = largest(grids.iter()).unwrap_or(&grids[0]).size();
        Ok(self.size(size_with_bar(grid, grids.len(), [1280, 768], style.aspect)))
    }

    /// Records every array as one frame of a [`Video`](crate::display::Video). Recording goes on until the viewer is closed, even
    /// if its window is paused, hidden or gone.
    pub fn record(self, path: impl Into<PathBuf>) -> Self {
        Self { record: Some(path.into()), ..self }
    }

    /// The prefix of the viewer's file names. The title is escaped, so that any title gives a plain name in the current folder,
    /// and different titles give different names.
    pub(super) fn stem(&self) -> String {
        let mut stem = String::from("vkhip-");
        for letter in self.title.chars() {
            match letter {
                ' ' => stem.push('-'),
                _ if letter.is_alphanumeric() || letter == '_' => stem.push(letter),
                _ if letter.is_ascii() => stem += &format!("+{:02x}", u32::from(letter)),
                _ => stem += &format!("+u{:06x}", u32::from(letter)),
            }
        }
        if stem.len() > LONGEST_STEM {
            stem.truncate(stem.floor_char_boundary(LONGEST_STEM));
            stem += &format!("+{:08x}", crc32fast::hash(self.title.as_bytes()));
        }
        stem
    }
}

/// The size of a picture whose `panes` each show `grid` and together fit `room`, above a bar that is wide enough to read.
pub(super) fn size_with_bar(grid: [u32; 2], panes: usize, room: [u32; 2], aspect: Aspect) -> [u32; 2] {
    let (panes, gutters) = (panes as u32, (panes as u32 - 1) * GUTTER);
    let [width, height] = size_within(grid, [(room[0] - gutters) / panes, room[1]], aspect);
    [(panes * width + gutters).max(640), height.max(120) + Bar::height(false)]
}

impl From<&str> for ViewerDesc {
    fn from(title: &str) -> Self {
        Self::new(title)
    }
}
