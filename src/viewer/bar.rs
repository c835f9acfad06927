//! The strip under the picture: a colour bar and three lines of text, drawn on the host.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::grid::{Content, spell};
use super::shown::{Pane, Shown};
use super::{Colormap, Norm};

const PAPER: [u8; 4] = [38, 38, 44, 255];
const INK: [u8; 3] = [232, 232, 236];
const FAINT: [u8; 3] = [150, 150, 160];
const ALARM: [u8; 3] = [255, 110, 255];
const KEYS: &str = "C: map  L: log  P: robust  X: layout  arrows: step  R: fit  S: save  space: pause  Q: quit";
/// Ends a text that has been cut off.
const ELLIPSIS: &str = "...";

/// Everything that the bar shows. The bar is redrawn only when this changes.
#[derive(Clone, PartialEq)]
pub(super) struct Bar {
    pub width: u32,
    pub is_dense: bool,
    scale: (Colormap, [f64; 2]),
    /// Notes on how the scale was chosen, such as "log, robust".
    notes: String,
    not_finite: Option<String>,
    title: Option<String>,
    /// Each array's shape, type and layout.
    about: String,
    status_text: StatusText,
}

/// The bar's last line.
#[derive(Clone, PartialEq)]
pub(super) enum StatusText {
    None,
    Keys,
    Text(String),
}

struct Strip {
    pixels: Vec<[u8; 4]>,
    width: usize,
    font: RasterHeight,
}

fn font(is_dense: bool) -> RasterHeight {
    if is_dense { RasterHeight::Size32 } else { RasterHeight::Size16 }
}

/// Describes a pane's array, such as `[8, 64, 64] f32 hw [3, :, :]`.
fn describe(Pane { part, grid, .. }: &Pane) -> String {
    let complex = if part.is_complex { "complex " } else { "" };
    let mut words = vec![format!("{:?} {complex}{}", grid.shape(), part.number.name())];
    words.extend((grid.shape().len() > 2).then(|| grid.layout.to_string()));
    words.extend(grid.picked().iter().any(Option::is_some).then(|| spell(&grid.picked())));
    words.join(" ")
}

impl Bar {
    pub fn new(shown: &Shown, width: u32, is_dense: bool, is_paused: bool, status_text: StatusText) -> Self {
        // If a colour image stands beside a colour-mapped array, the bar shows the colour map's scale.
        let scales = || shown.panes.iter().map(|pane| &pane.scale);
        let scale = scales().min_by_key(|scale| scale.content).unwrap_or(&shown.panes[0].scale);
        let cmap = if scale.content == Content::Value { shown.style.colormap() } else { Colormap::GRAY };
        let notes = [
            (scale.norm == Norm::Log, "log"),
            (shown.style.robust, "robust"),
            (scales().any(|scale| scale.is_stretched), "stretched"),
            (scales().any(|scale| scale.is_clamped && scale.is_identity()), "clamped"),
            (scales().any(|scale| scale.content == Content::Complex), "hue is phase"),
            (is_paused, "paused"),
        ];
        let notes = Vec::from_iter(notes.into_iter().filter_map(|(holds, note)| holds.then_some(note))).join(", ");
        let mut about = Vec::from_iter(shown.panes.iter().map(describe));
        about.dedup();
        let not_finite = shown.not_finite();
        let title = shown.snapshot.title.clone();
        let about = about.join(" | ");
        Self { width, is_dense, scale: (cmap, scale.range), notes, not_finite, title, about, status_text }
    }

    pub fn height(is_dense: bool) -> u32 {
        font(is_dense).val() as u32 * 25 / 8
    }

    pub fn draw(&self) -> Vec<[u8; 4]> {
        let (width, font) = (self.width as usize, font(self.is_dense));
        let mut strip = Strip { pixels: vec![PAPER; width * Self::height(self.is_dense) as usize], width, font };
        let line = font.val();
        let letter = get_raster_width(FontWeight::Regular, font);
        let [first, second, third] = [0, 1, 2].map(|number| line / 8 + number * line);

        // Short labels are padded, so that the bar keeps still while the range changes.
        let (cmap, range) = self.scale;
        let [low, high] = range.map(|end| label(end, range));
        let x = strip.write(&format!("{low:>9} "), [letter, first], INK);
        let colours = cmap.colours();
        let length = (width / 4).clamp(2, 36 * letter);
        for (along, down) in (0..length).flat_map(|along| (line / 8..line - line / 8).map(move |down| (along, down))) {
            if let Some(pixel) = strip.at([x + along, first + down]) {
                *pixel = colours[along * 255 / (length - 1)];
            }
        }
        let x = strip.write(&format!(" {high:<9} {}  ", self.notes), [x + length, first], INK);
        strip.write(self.not_finite.as_deref().unwrap_or_default(), [x, first], ALARM);

        let x = self.title.as_ref().map_or(letter, |title| strip.write(title, [letter, second], INK) + 2 * letter);
        strip.write(&self.about, [x, second], FAINT);
        match &self.status_text {
            StatusText::None => 0,
            StatusText::Keys => strip.write(KEYS, [letter, third], FAINT),
            StatusText::Text(text) => strip.write(text, [letter, third], INK),
        };
        strip.pixels
    }
}

impl Strip {
    fn at(&mut self, [x, y]: [usize; 2]) -> Option<&mut [u8; 4]> {
        self.pixels.get_mut(y * self.width + x).filter(|_| x < self.width)
    }

    /// Draws `text`, and returns the x at which it ends.
    fn write(&mut self, text: &str, [mut left, top]: [usize; 2], ink: [u8; 3]) -> usize {
        let font = self.font;
        let raster = |letter| get_raster(letter, FontWeight::Regular, font);
        let room = self.width.saturating_sub(left) / get_raster_width(FontWeight::Regular, font);
        for letter in cut_to(text, room).chars().filter_map(|letter| raster(letter).or_else(|| raster('?'))) {
            for (y, row) in letter.rows().enumerate() {
                for (x, &cover) in row.iter().enumerate() {
                    let mix = |under: u8, over: u8| {
                        ((u32::from(under) * u32::from(255 - cover) + u32::from(over) * u32::from(cover)) / 255) as u8
                    };
                    if let Some(pixel) = self.at([left + x, top + y]) {
                        (0..3).for_each(|channel| pixel[channel] = mix(pixel[channel], ink[channel]));
                    }
                }
            }
            left += letter.width();
        }
        left
    }
}

/// Cuts `text` to at most `letters`. An ellipsis marks the cut, since part of a number would look like a whole one.
fn cut_to(text: &str, letters: usize) -> String {
    if text.trim_end().chars().count() <= letters {
        return text.into();
    }
    text.chars().take(letters.saturating_sub(ELLIPSIS.len())).chain(ELLIPSIS.chars()).collect()
}

/// Formats one end of a range, with enough digits to be within a hundredth of the range's width.
fn label(value: f64, [low, high]: [f64; 2]) -> String {
    if value.fract() == 0.0 && value.abs() < 1e8 {
        return format!("{value}");
    }
    let is_plain = (0.01..1e4).contains(&value.abs());
    let with_decimals = |decimals: usize| match is_plain {
        true => format!("{value:.decimals$}"),
        false => format!("{value:.decimals$e}"),
    };
    let tolerance = if low < high { (high - low) / 100.0 } else { f64::INFINITY };
    let is_close = |text: &String| text.parse().is_ok_and(|read: f64| (read - value).abs() <= tolerance);
    let least_decimals = if is_plain && value.abs() < 10.0 { 4 } else { 2 };
    (least_decimals..20).map(with_decimals).find(is_close).unwrap_or_else(|| value.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_of_a_narrow_range_can_be_told_apart() {
        for (range, labels) in [
            ([101_325.2, 101_340.7], ["1.013252e5", "1.013407e5"]),
            ([1.000_001, 1.000_003], ["1.000001", "1.000003"]),
            ([2f64.powi(40), 2f64.powi(40) + 63.0], ["1.099511627776e12", "1.099511627839e12"]),
            ([-0.123_456, 54_321.5], ["-0.1235", "5.43e4"]),
        ] {
            assert_eq!(range.map(|end| label(end, range)), labels);
        }
    }

    #[test]
    fn a_text_that_is_cut_says_so_and_the_keys_fit_the_narrowest_window() {
        assert_eq!([7, 6].map(|letters| cut_to("0.12345", letters)), ["0.12345", "0.1..."]);
        assert!((KEYS.len() + 1) * get_raster_width(FontWeight::Regular, font(false)) <= 640);
    }
}
