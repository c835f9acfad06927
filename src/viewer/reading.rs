//! Finding the element under the pointer, and reading its value.

use super::compositor::Compositor;
use super::grid::{Content, spell};
use super::shown::{Pane, Shown};
use crate::Result;
use crate::display::Button;
use crate::hip::Stream;

/// Where the pointer is over an array, and which buttons are held.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pointer {
    /// The column of the element under the pointer, within its tile.
    pub x: usize,
    /// The row of the element under the pointer, within its tile.
    pub y: usize,
    /// The buttons that are down.
    pub buttons: Vec<Button>,
}

/// Finds the element of `pane` at the position that the pointer has within its own pane. `None` means the pane under the pointer.
fn index_in<'a>(
    compositor: &Compositor,
    shown: &'a Shown,
    pane: Option<&'a Pane>,
) -> Option<(&'a Pane, Vec<Option<usize>>)> {
    let area = compositor.above_the_bar(compositor.size);
    let pointer = compositor.controls.pointer.filter(|&[_, y]| y < f64::from(area[1]))?;
    let (under, pixel) = shown.locate(pointer, area);
    let pane = pane.unwrap_or(&shown.panes[under]);
    let place = shown.view_in(pane, compositor.view(shown, compositor.size), area).place_of(pixel);
    Some((pane, pane.grid.index_at(place)?))
}

pub(super) fn pointer(compositor: &Compositor, shown: &Shown) -> Option<Pointer> {
    let (pane, index) = index_in(compositor, shown, None)?;
    let [x, y] = pane.grid.column_and_row(&index);
    Some(Pointer { x, y, buttons: compositor.controls.buttons.clone() })
}

/// Formats each pane's value at the pointer, such as `[10, 31] = 0.25`. The pane under the pointer comes first,
/// since the line may be cut off.
pub(super) fn read_out(compositor: &Compositor, shown: &Shown, stream: &Stream) -> Result<Option<String>> {
    let Some(pointer) = compositor.controls.pointer else { return Ok(None) };
    let (under, _) = shown.locate(pointer, compositor.above_the_bar(compositor.size));
    let mut panes = Vec::from_iter(&shown.panes);
    panes[..=under].rotate_right(1);

    let (mut readings, mut last_index) = (Vec::new(), None);
    for (pane, index) in panes.into_iter().filter_map(|pane| index_in(compositor, shown, Some(pane))) {
        let value = value_at(shown, pane, &index, stream)?;
        let is_the_same_place = last_index.as_ref() == Some(&index);
        readings.push(if is_the_same_place { value } else { format!("{} = {value}", spell(&index)) });
        last_index = Some(index);
    }
    Ok((!readings.is_empty()).then(|| readings.join(" | ")))
}

fn value_at(shown: &Shown, Pane { part, grid, .. }: &Pane, index: &[Option<usize>], stream: &Stream) -> Result<String> {
    let first: usize = index.iter().zip(&part.strides).map(|(at, stride)| at.unwrap_or(0) * stride).sum();
    let bytes = part.number.bytes();
    let channel_stride = grid.walk(&part.strides).strides[2] as usize;
    let channel = |channel: usize| {
        let start = (first + channel * channel_stride) * bytes;
        Ok(part.number.exact(&stream.download(shown.snapshot.bytes_of(part)?.slice(start..start + bytes)?)?))
    };
    let values = (0..grid.sizes()[2]).map(channel).collect::<Result<Vec<_>>>()?;
    Ok(match grid.content {
        Content::Complex => format!("{}+{}j", values[0], values[1]).replace("+-", "-"),
        _ => values.join(", "),
    })
}
