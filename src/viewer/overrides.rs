//! The changes that the user's keys have made to the caller's style. They apply to later arrays too.

use super::grid::{Grid, Picks};
use super::{Colormap, Layout, Norm, Style};
use crate::display::Key;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct StyleOverrides {
    pub cmap: Option<Colormap>,
    pub flips_norm: bool,
    pub flips_robust: bool,
    pub layout: Option<Layout>,
    pub picks: Picks,
    /// The axis that the arrow keys step through, counted among the leading axes that have more than one element.
    pub axis: usize,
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

    /// Handles an arrow key. Left and right cycle through an axis's indices and the view of them all as tiles.
    /// Up and down choose the axis.
    pub fn step(&mut self, key: Key, grid: &Grid) -> String {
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
