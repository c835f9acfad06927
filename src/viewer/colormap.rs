//! Colour maps, by matplotlib's names.

use std::str::FromStr;

use crate::{Error, Result};

const NAMES: [&str; 9] = ["viridis", "magma", "inferno", "plasma", "cividis", "turbo", "gray", "coolwarm", "RdBu"];

/// The maps that `colorous` lacks, or only approximates.
const TABLES: &str = include_str!("colormaps.txt");

/// The colours that follow a map's 256, in the kernels' order: magenta for NaN, red for +∞, cyan for −∞, then the background.
const SPECIAL: [[u8; 4]; 4] = [[255, 0, 255, 255], [255, 0, 0, 255], [0, 255, 255, 255], BACKGROUND];
pub(super) const BACKGROUND: [u8; 4] = [24, 24, 28, 255];

/// A colour map: `viridis`, `magma`, `inferno`, `plasma`, `cividis`, `turbo`, `gray`, `coolwarm` or `RdBu`. `_r` after a name reverses it.
///
/// ```
/// let cmap: vkhip::viewer::Colormap = "magma_r".parse()?;
/// # Ok::<(), vkhip::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colormap {
    name: &'static str,
    reversed: bool,
}

impl Default for Colormap {
    fn default() -> Self {
        Self { name: NAMES[0], reversed: false }
    }
}

impl FromStr for Colormap {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, reversed) = text.strip_suffix("_r").map_or((text, false), |name| (name, true));
        let name = if name == "grey" { "gray" } else { name };
        let unknown = || {
            Error::invalid(
                format!("there is no colour map {text:?}"),
                format!("use one of {}, with _r to reverse it", NAMES.join(", ")),
            )
        };
        NAMES.into_iter().find(|known| *known == name).map(|name| Self { name, reversed }).ok_or_else(unknown)
    }
}

impl Colormap {
    pub(super) const GRAY: Self = Self { name: "gray", reversed: false };
    pub(super) const DIVERGING: Self = Self { name: "RdBu", reversed: true };

    /// The next map in the list, wrapping round at the end.
    pub(super) fn next(self) -> Self {
        let after = NAMES.iter().skip_while(|name| **name != self.name).nth(1);
        Self { name: after.unwrap_or(&NAMES[0]), reversed: false }
    }

    /// The map's 256 colours, followed by `SPECIAL`.
    pub(super) fn colours(self) -> Vec<[u8; 4]> {
        let of = |gradient: colorous::Gradient| {
            (0..256).map(|index| gradient.eval_rational(index, 256).into_array()).collect()
        };
        let mut colours: Vec<[u8; 3]> = match self.name {
            "viridis" => of(colorous::VIRIDIS),
            "magma" => of(colorous::MAGMA),
            "inferno" => of(colorous::INFERNO),
            "plasma" => of(colorous::PLASMA),
            "gray" => (0..=255).map(|level| [level; 3]).collect(),
            name => {
                let words = TABLES.lines().skip_while(|line| *line != name).skip(1).flat_map(str::split_whitespace);
                let colours = words.filter_map(|word| u32::from_str_radix(word, 16).ok()).take(256);
                colours.map(u32::to_be_bytes).map(|[_, red, green, blue]| [red, green, blue]).collect()
            }
        };
        if self.reversed {
            colours.reverse();
        }
        colours.into_iter().map(|[red, green, blue]| [red, green, blue, 255]).chain(SPECIAL).collect()
    }
}

impl std::fmt::Display for Colormap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", self.name, if self.reversed { "_r" } else { "" })
    }
}
