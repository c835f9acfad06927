//! Making a snapshot ready to show, by measuring each array's range on the device.

use super::grid::Grid;
use super::overrides::StyleOverrides;
use super::painter::Painter;
use super::reduction::Numbers;
use super::scale::Scale;
use super::shown::{Pane, Shown};
use super::sort_key::value_of;
use super::triple_buffer::{Part, Snapshot};
use super::{Norm, Style};
use crate::Result;

impl Pane {
    fn new(
        painter: &mut Painter,
        snapshot: &Snapshot,
        part: &Part,
        style: &Style,
        overrides: &StyleOverrides,
    ) -> Result<Self> {
        // The layout chosen with the keys may not fit this array. The caller's layout always does.
        let grid_in = |style| Grid::new(&part.shape, part.is_complex, style);
        let grid = grid_in(style).or_else(|_| grid_in(&snapshot.style))?.picking(overrides.picks);
        let channels = grid.sizes()[2] as i32;
        let channel_stride = grid.walk(&part.strides).strides[2];
        let numbers = Numbers { bytes: snapshot.bytes_of(part)?, number: part.number, channels, channel_stride };

        let stats = painter.reduction.stats(&numbers)?;
        let keys = [if style.norm == Norm::Log { stats.least_positive } else { stats.least }, stats.most];
        let has_values = keys[0] <= keys[1];
        let own = match style.robust && style.vmin.and(style.vmax).is_none() {
            _ if !has_values => None,
            true => Some(painter.percentiles()?.find(&numbers, keys)?),
            false => Some(keys.map(|key| value_of(key, part.number))),
        };
        let scale = Scale::new(style, grid.content, &numbers, &stats, own);
        Ok(Self { part: part.clone(), grid, scale, has_values, not_finite: stats.not_finite })
    }
}

impl Shown {
    pub fn new(painter: &mut Painter, snapshot: Snapshot, overrides: &StyleOverrides) -> Result<Self> {
        let style = overrides.applied_to(snapshot.style);
        let pane = |part| Pane::new(painter, &snapshot, part, &style, overrides);
        let mut panes = snapshot.parts.iter().map(pane).collect::<Result<Vec<_>>>()?;
        // Panes share their range, so that a value has the same colour in each.
        let scales: Vec<_> = panes.iter().filter(|pane| pane.has_values).map(|pane| pane.scale).collect();
        for pane in &mut panes {
            scales.iter().for_each(|scale| pane.scale.share(scale));
        }
        Ok(Self { snapshot, style, panes })
    }
}
