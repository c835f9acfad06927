//! What a viewer is to be.

use std::path::PathBuf;

use super::bar::Bar;
use super::grid::Grid;
use super::{Array, Style};
use crate::Result;

/// File systems take names of 255 bytes.
const LONGEST_STEM: usize = 200;

/// The settings for a new [`Viewer`](super::Viewer). A plain title converts to one.
#[derive(Clone, Debug)]
pub struct ViewerDesc {
    pub(super) title: String,
    pub(super) size: [u32; 2],
    pub(super) record: Option<PathBuf>,
}

impl ViewerDesc {
    /// A window of 800 × 650 points.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), size: [800, 650], record: None }
    }

    /// The window's width and height at first, in points.
    pub fn size(self, size: [u32; 2]) -> Self {
        Self { size, ..self }
    }

    /// A size that suits this array. It is an error if that cannot be shown in this style.
    pub fn fitting(self, array: &Array, style: &Style) -> Result<Self> {
        style.check()?;
        let [width, height] = Grid::new(&array.shape, style.layout)?.size().map(f64::from);
        let zoom = (1280.0 / width).min(768.0 / height);
        // At a whole number, every element is as large as the next.
        let zoom = if zoom >= 1.0 { zoom.floor() } else { zoom };
        Ok(self.size([((width * zoom) as u32).max(640), ((height * zoom) as u32).max(120) + Bar::height(false)]))
    }

    /// Records each frame that it draws to a [`Video`](crate::display::Video). That goes on until the viewer is closed, even if
    /// its window is hidden or has gone.
    pub fn record(self, path: impl Into<PathBuf>) -> Self {
        Self { record: Some(path.into()), ..self }
    }

    /// What the names of its files start with. Whatever the title is, they are plain names in the current folder, and no other title's.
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

impl From<&str> for ViewerDesc {
    fn from(title: &str) -> Self {
        Self::new(title)
    }
}
