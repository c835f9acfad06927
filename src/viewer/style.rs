//! How an array's values become colours, and which of its axes is which.

use std::str::FromStr;

use super::Colormap;
use crate::{Error, Result};

/// How to show an array. The names, meanings and defaults are those of matplotlib's `imshow`.
///
/// As there, an array with three or four channels is shown as it is, and the map and the range do not apply: floats run
/// from 0 to 1, and integers to 255. Alpha is laid over white.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub(super) cmap: Colormap,
    pub(super) vmin: Option<f64>,
    pub(super) vmax: Option<f64>,
    pub(super) layout: Option<Layout>,
}

impl Style {
    /// Viridis, from the least finite value to the greatest.
    pub fn new() -> Self {
        Self::default()
    }

    /// The colour map.
    pub fn cmap(self, cmap: Colormap) -> Self {
        Self { cmap, ..self }
    }

    /// The value at the bottom of the map. With `None` it is found on the device.
    pub fn vmin(self, vmin: impl Into<Option<f64>>) -> Self {
        Self { vmin: vmin.into(), ..self }
    }

    /// The value at the top of the map.
    pub fn vmax(self, vmax: impl Into<Option<f64>>) -> Self {
        Self { vmax: vmax.into(), ..self }
    }

    /// Which axis is which. With `None`, the channels are the last axis if that has 1, 3 or 4 elements, or else the third
    /// from last if that has. Three axes with no such one are a batch.
    pub fn layout(self, layout: impl Into<Option<Layout>>) -> Self {
        Self { layout: layout.into(), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_finite = [self.vmin, self.vmax].into_iter().flatten().all(f64::is_finite);
        if is_finite && self.vmin.zip(self.vmax).is_none_or(|(vmin, vmax)| vmin <= vmax) {
            return Ok(());
        }
        let [vmin, vmax] = [self.vmin, self.vmax].map(|end| end.map_or("automatic".into(), |end| end.to_string()));
        Err(Error::invalid(
            format!("the range cannot be from {vmin} to {vmax}"),
            "give finite numbers, with vmin at most vmax",
        ))
    }
}

/// An image's axes. One more in front of them makes a batch, which is shown as a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// Height and width.
    Hw,
    /// Height, width and channels.
    Hwc,
    /// Channels, height and width.
    Chw,
}

impl FromStr for Layout {
    type Err = Error;

    /// Takes `hw`, `hwc` or `chw` in any letter case, with or without an `n` in front.
    fn from_str(text: &str) -> Result<Self> {
        let lower = text.to_lowercase();
        match lower.strip_prefix('n').unwrap_or(&lower) {
            "hw" => Ok(Layout::Hw),
            "hwc" => Ok(Layout::Hwc),
            "chw" => Ok(Layout::Chw),
            _ => Err(Error::invalid(
                format!("there is no layout {text:?}"),
                "use hw, hwc or chw, or for a batch nhw, nhwc or nchw",
            )),
        }
    }
}
