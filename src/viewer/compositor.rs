//! A window's picture: the array, and the bar under it.

use super::bar::{Bar, StatusText};
use super::controls::Controls;
use super::painter::Painter;
use super::shown::Shown;
use super::view::View;
use crate::Result;
use crate::display::Picture;
use crate::hip::{Buffer, Slice, Stream};

/// Paints the pictures of one window, file or recording.
pub(super) struct Compositor {
    pub controls: Controls,
    /// The window's size in pixels, and whether its screen is high-DPI.
    pub size: [u32; 2],
    pub is_dense: bool,
    /// The bar's last line: a message, the value under the pointer, or the list of keys.
    pub status_text: StatusText,
    /// The array and the bar as last painted. They are cached separately, since moving the pointer changes only the bar.
    array: Option<(View, [u32; 2], Buffer<[u8; 4]>)>,
    array_is_stale: bool,
    bar: Option<(Bar, Buffer<[u8; 4]>)>,
}

impl Compositor {
    pub fn new(size: [u32; 2]) -> Self {
        Self {
            controls: Controls::default(),
            size,
            is_dense: false,
            status_text: StatusText::None,
            array: None,
            array_is_stale: true,
            bar: None,
        }
    }

    /// Marks the cached picture of the array as stale, for when a new snapshot has come.
    pub fn forget_the_array(&mut self) {
        self.array_is_stale = true;
    }

    /// The size of the part of a picture that shows the array. A very short picture has no bar, so the array gets all of it.
    pub fn above_the_bar(&self, [width, height]: [u32; 2]) -> [u32; 2] {
        let bar = Bar::height(self.is_dense);
        [width.max(1), if height > 2 * bar { height - bar } else { height.max(1) }]
    }

    /// The view for a picture of this size, which for a recording need not be the window's.
    pub fn view(&self, shown: &Shown, size: [u32; 2]) -> View {
        let area = self.above_the_bar(size);
        match self.controls.view {
            Some(view) => view.resized(shown.pane_size(self.above_the_bar(self.size)), shown.pane_size(area)),
            None => shown.fitting(area),
        }
    }

    /// Whether the middle of the view lies within the array. It may not, once a smaller array has come.
    pub fn looks_at(&self, shown: &Shown) -> bool {
        let middle = shown.pane_size(self.above_the_bar(self.size)).map(|side| f64::from(side) / 2.0);
        let place = self.view(shown, self.size).place_of(middle);
        let sides = shown.largest().size();
        (0..2).all(|axis| (0.0..f64::from(sides[axis])).contains(&place[axis]))
    }

    /// Paints a picture of this size, and downloads it.
    pub fn picture(&mut self, painter: &mut Painter, shown: &Shown, size: [u32; 2]) -> Result<Picture> {
        painter.download(size, |painter, pixels| self.paint(painter, shown, size, pixels))
    }

    /// Queues a picture of this size into the start of `to`.
    pub fn paint(&mut self, painter: &mut Painter, shown: &Shown, size: [u32; 2], to: Slice<[u8; 4]>) -> Result<()> {
        let area = self.above_the_bar(size);
        let pixels = |[width, height]: [u32; 2]| width as usize * height as usize;
        self.paint_array(painter, shown, self.view(shown, size), area, to.slice(..pixels(area))?)?;
        self.paint_bar(&painter.stream, shown, size[0], to.slice(pixels(area)..pixels(size))?)
    }

    fn paint_array(
        &mut self,
        painter: &mut Painter,
        shown: &Shown,
        view: View,
        area: [u32; 2],
        to: Slice<[u8; 4]>,
    ) -> Result<()> {
        let (is_current, pixels) = match self.array.take() {
            Some((last_view, last_area, pixels)) if last_area == area => {
                (last_view == view && !self.array_is_stale, pixels)
            }
            _ => (false, Buffer::new(painter.stream.device(), to.len())?),
        };
        if !is_current {
            painter.paint(shown, view, (&pixels).into(), area)?;
        }
        painter.stream.copy(to, &pixels)?;
        self.array = Some((view, area, pixels));
        self.array_is_stale = false;
        Ok(())
    }

    fn paint_bar(&mut self, stream: &Stream, shown: &Shown, width: u32, to: Slice<[u8; 4]>) -> Result<()> {
        let bar = Bar::new(shown, width, self.is_dense, self.controls.is_paused, self.status_text.clone());
        let strip = match self.bar.take() {
            Some((drawn, strip)) if drawn == bar => strip,
            Some((drawn, strip)) if (drawn.width, drawn.is_dense) == (bar.width, bar.is_dense) => {
                stream.upload(&strip, &bar.draw())?;
                strip
            }
            _ => Buffer::from_slice(stream, &bar.draw())?,
        };
        let (_, strip) = self.bar.insert((bar, strip));
        stream.copy(to, strip.slice(..to.len())?)
    }
}
