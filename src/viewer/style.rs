//! How an array's values become colours, and which of its axes is which.

use std::str::FromStr;

use super::Colormap;
use crate::{Error, Result};

/// How to show an array. The names, meanings and defaults are those of matplotlib's `imshow`, and of xarray's.
///
/// An array with three or four channels is a colour image, to which every setting but the map applies. By default its values are
/// not rescaled: floats run from 0 to 1, and integers to 255. But if over a tenth of the values lie outside that range, or any
/// integer is above 255, the image is stretched to its own range. Alpha is composited over white.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub(super) cmap: Option<Colormap>,
    pub(super) vmin: Option<f64>,
    pub(super) vmax: Option<f64>,
    pub(super) norm: Norm,
    pub(super) robust: bool,
    pub(super) center: Option<f64>,
    pub(super) layout: Option<Layout>,
    pub(super) aspect: Aspect,
    pub(super) origin: Origin,
}

impl Style {
    /// The default style: viridis, from the least finite value to the greatest.
    pub fn new() -> Self {
        Self::default()
    }

    /// The colour map. By default it is viridis, or `RdBu_r` if there is a [`center`](Self::center).
    pub fn cmap(self, cmap: Colormap) -> Self {
        Self { cmap: Some(cmap), ..self }
    }

    /// The value at the bottom of the map. With `None` it is found on the device.
    pub fn vmin(self, vmin: impl Into<Option<f64>>) -> Self {
        Self { vmin: vmin.into(), ..self }
    }

    /// The value at the top of the map.
    pub fn vmax(self, vmax: impl Into<Option<f64>>) -> Self {
        Self { vmax: vmax.into(), ..self }
    }

    /// How values are spread over the map.
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    /// Whether an automatic end of the range is the 2nd or the 98th percentile, so that a few outliers do not set it.
    pub fn robust(self, robust: bool) -> Self {
        Self { robust, ..self }
    }

    /// The value in the middle of the map, which then reaches equally far each way, unless both ends are given.
    pub fn center(self, center: impl Into<Option<f64>>) -> Self {
        Self { center: center.into(), ..self }
    }

    /// Which axis is which. With `None`, the channels are the last axis if it has 1, 3 or 4 elements, or else the third from last
    /// if that has 1, 3 or 4. Otherwise there is no channel axis.
    pub fn layout(self, layout: impl Into<Option<Layout>>) -> Self {
        Self { layout: layout.into(), ..self }
    }

    /// The shape of an element.
    pub fn aspect(self, aspect: Aspect) -> Self {
        Self { aspect, ..self }
    }

    /// Where row 0 is.
    pub fn origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    pub(super) fn colormap(&self) -> Colormap {
        self.cmap.unwrap_or(if self.center.is_some() { Colormap::DIVERGING } else { Colormap::default() })
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { vmin, vmax, center, .. } = *self;
        let range = || {
            let [vmin, vmax] = [vmin, vmax].map(|end| end.map_or("automatic".into(), |end| end.to_string()));
            format!("from {vmin} to {vmax}")
        };
        let mut ends = [vmin, vmax].into_iter().flatten();
        let is_log = self.norm == Norm::Log;
        let (cause, help) = if !ends.clone().all(f64::is_finite) || vmin.zip(vmax).is_some_and(|(low, high)| low > high)
        {
            (format!("the range cannot be {}", range()), "give finite numbers, with vmin at most vmax")
        } else if is_log && ends.any(|end| end <= 0.0) {
            (format!("a log scale cannot run {}", range()), "give ends above 0")
        } else if let Some(center) = center.filter(|center| is_log || !center.is_finite()) {
            (format!("the center cannot be {center}"), "give a finite number, and a linear scale")
        } else if let Some(ratio) = self.aspect.ratio().filter(|ratio| !(1e-6..=1e6).contains(ratio)) {
            (format!("the aspect cannot be {ratio}"), "give a number from 1e-6 to 1e6")
        } else {
            return Ok(());
        };
        Err(Error::invalid(cause, help))
    }
}

/// How values are spread over a colour map. It parses from `linear` and `log`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Norm {
    /// Evenly.
    #[default]
    Linear,
    /// By their logarithms. A value of 0 or less has no colour.
    Log,
}

/// The shape of an element. It parses from `equal`, `auto` and a number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Aspect {
    /// Square.
    #[default]
    Equal,
    /// Whatever fills the window.
    Auto,
    /// This many times as high as wide.
    Ratio(f64),
}

/// Where row 0 is. It parses from `upper` and `lower`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// At the top.
    #[default]
    Upper,
    /// At the bottom.
    Lower,
}

impl Aspect {
    pub(super) fn ratio(self) -> Option<f64> {
        match self {
            Aspect::Equal => Some(1.0),
            Aspect::Auto => None,
            Aspect::Ratio(ratio) => Some(ratio),
        }
    }
}

fn unknown(what: &str, text: &str, help: &'static str) -> Error {
    Error::invalid(format!("there is no {what} {text:?}"), help)
}

impl FromStr for Norm {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "linear" => Ok(Norm::Linear),
            "log" => Ok(Norm::Log),
            _ => Err(unknown("norm", text, "use linear or log")),
        }
    }
}

impl FromStr for Aspect {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "equal" => Ok(Aspect::Equal),
            "auto" => Ok(Aspect::Auto),
            _ => text.parse().map(Aspect::Ratio).map_err(|_| unknown("aspect", text, "use equal, auto or a number")),
        }
    }
}

impl FromStr for Origin {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "upper" => Ok(Origin::Upper),
            "lower" => Ok(Origin::Lower),
            _ => Err(unknown("origin", text, "use upper or lower")),
        }
    }
}

/// The order of an image's axes. Any axes in front of these are shown as a grid of tiles.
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
            _ => Err(unknown("layout", text, "use hw, hwc or chw, or for a batch nhw, nhwc or nchw")),
        }
    }
}

impl std::fmt::Display for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
