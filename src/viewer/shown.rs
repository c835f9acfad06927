//! A snapshot that is ready to paint: each of its arrays in a pane, with its grid and its scale.

use super::Style;
use super::grid::Grid;
use super::scale::Scale;
use super::triple_buffer::{Part, Snapshot};
use super::view::View;

/// The gap between two panes, in pixels.
pub(super) const GUTTER: u32 = 8;

pub(super) struct Shown {
    pub snapshot: Snapshot,
    /// The caller's style, with the user's overrides applied.
    pub style: Style,
    /// Never empty.
    pub panes: Vec<Pane>,
}

pub(super) struct Pane {
    pub part: Part,
    pub grid: Grid,
    pub scale: Scale,
    /// Whether the array has any value that a range can be taken from.
    pub has_values: bool,
    /// How many of the array's numbers are NaN, +∞ and −∞.
    pub not_finite: [u32; 3],
}

impl Shown {
    /// Summarises the numbers that are not finite, such as `3 NaN, 1 +inf`. `None` if there are none.
    pub fn not_finite(&self) -> Option<String> {
        let counts = [0, 1, 2].map(|kind| self.panes.iter().map(|pane| pane.not_finite[kind]).sum::<u32>());
        let found = counts.into_iter().zip(["NaN", "+inf", "-inf"]).filter(|&(count, _)| count > 0);
        let parts: Vec<_> = found.map(|(count, name)| format!("{count} {name}")).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    /// The largest pane's grid. A `View` refers to this grid, and the other panes follow it.
    pub fn largest(&self) -> &Grid {
        largest(self.panes.iter().map(|pane| &pane.grid)).unwrap_or(&self.panes[0].grid)
    }

    /// The size of a picture with one pixel for each element, and no gaps.
    pub fn exact_size(&self) -> [u32; 2] {
        let sizes = self.panes.iter().map(|pane| pane.grid.without_gaps().size());
        sizes.fold([0, 0], |[width, height], size| [width + size[0], height.max(size[1])])
    }

    /// The size of each pane, when together they have `area`.
    pub fn pane_size(&self, [width, height]: [u32; 2]) -> [u32; 2] {
        [((width + GUTTER) / self.panes.len() as u32).saturating_sub(GUTTER).max(1), height]
    }

    /// The view that shows everything within `area`.
    pub fn fitting(&self, area: [u32; 2]) -> View {
        View::fitting(self.largest().size(), self.pane_size(area), self.style.aspect)
    }

    pub fn view_in(&self, pane: &Pane, view: View, area: [u32; 2]) -> View {
        view.moved_to(&self.fitting(area), &View::fitting(pane.grid.size(), self.pane_size(area), self.style.aspect))
    }

    /// Returns the pane that a pixel of `area` is in, and the pixel's position within that pane.
    pub fn locate(&self, [x, y]: [f64; 2], area: [u32; 2]) -> (usize, [f64; 2]) {
        let pitch = f64::from(self.pane_size(area)[0] + GUTTER);
        let pane = ((x / pitch) as usize).min(self.panes.len() - 1);
        (pane, [x - pane as f64 * pitch, y])
    }
}

pub(super) fn largest<'a>(grids: impl Iterator<Item = &'a Grid>) -> Option<&'a Grid> {
    grids.max_by_key(|grid| grid.size().map(u64::from).iter().product::<u64>())
}
