//! The keys with which a user changes how an array is shown.

use super::grid::{Content, Grid, Picks};
use super::overrides::StyleOverrides;
use super::shown::Shown;
use super::{Layout, Style};
use crate::display::Key;

impl StyleOverrides {
    /// Acts on a key. Returns a message for the user if the effect is not evident from the picture.
    pub fn press(&mut self, key: Key, shown: &Shown) -> Option<String> {
        let grid = shown.largest();
        match key {
            Key::Character('c') if shown.panes.iter().all(|pane| pane.grid.content != Content::Value) => {
                return Some("only an array of one channel has a colour map".into());
            }
            Key::Character('c') => {
                let next = self.cmap.unwrap_or(shown.style.colormap()).next();
                return Some(self.cmap.insert(next).to_string());
            }
            Key::Character('l') => self.flips_norm = !self.flips_norm,
            Key::Character('p') => self.flips_robust = !self.flips_robust,
            Key::Character('x') => {
                *self = Self { layout: self.next_layout(shown), picks: Picks::default(), axis: 0, ..*self }
            }
            Key::Left | Key::Right | Key::Up | Key::Down => return Some(self.step(key, grid)),
            _ => {}
        }
        None
    }

    /// Returns the next layout that fits the shape of one of the arrays.
    fn next_layout(&self, shown: &Shown) -> Option<Layout> {
        let now = self.layout.unwrap_or(shown.largest().layout);
        let fits = |&layout: &Layout| {
            shown
                .panes
                .iter()
                .any(|pane| Grid::new(&pane.part.shape, pane.part.is_complex, &Style::new().layout(layout)).is_ok())
        };
        let order = [Layout::Hwc, Layout::Chw, Layout::Hw].into_iter().cycle();
        order.skip_while(|&layout| layout != now).skip(1).take(3).find(fits)
    }
}
