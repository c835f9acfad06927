//! What the user's keys have changed of the caller's style. It holds for later arrays too.

use super::grid::{Content, Grid, Picks};
use super::shown::Shown;
use super::{Colormap, Layout, Norm, Style};
use crate::display::Key;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct StyleOverrides {
    cmap: Option<Colormap>,
    flips_norm: bool,
    flips_robust: bool,
    layout: Option<Layout>,
    pub picks: Picks,
    /// Which of the leading axes that have more than one element the arrows step through.
    axis: usize,
}

impl StyleOverrides {
    pub fn applied_to(&self, mut style: Style) -> Style {
        if self.flips_robust {
            style = style.robust(!style.robust).vmin(None).vmax(None);
        }
        if self.flips_norm && style.norm == Norm::Log {
            style.norm = Norm::Linear;
        } else if self.flips_norm {
            let [vmin, vmax] = [style.vmin, style.vmax].map(|end| end.filter(|&end| end > 0.0));
            style = style.norm(Norm::Log).center(None).vmin(vmin).vmax(vmax);
        }
        Style { cmap: self.cmap.or(style.cmap), layout: self.layout.or(style.layout), ..style }
    }

    /// Acts on a key, and says what it did, if that does not show by itself.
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

    /// Left and right go round an axis's indices, and through all of them as tiles. Up and down choose the axis.
    fn step(&mut self, key: Key, grid: &Grid) -> String {
        let axes: Vec<_> = grid.leading().iter().copied().enumerate().filter(|&(_, size)| size > 1).collect();
        if axes.is_empty() {
            return "there is no axis to step through".into();
        }
        self.axis = match key {
            Key::Up => self.axis + axes.len() - 1,
            Key::Down => self.axis + 1,
            _ => self.axis,
        } % axes.len();
        let (axis, size) = axes[self.axis];
        let pick = &mut self.picks[axis];
        match key {
            Key::Right => *pick = Some(pick.map_or(0, |index| index + 1)).filter(|&index| index < size),
            Key::Left => *pick = pick.map_or(size, |index| index.min(size - 1)).checked_sub(1),
            _ => {}
        }
        pick.map_or(format!("axis {axis}: all {size}"), |index| format!("axis {axis}: index {index} of {size}"))
    }
}
