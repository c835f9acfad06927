//! The strip under the picture: a colour bar and two lines of text, drawn on the host.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::Colormap;

const PAPER: [u8; 4] = [38, 38, 44, 255];
const INK: [u8; 3] = [232, 232, 236];
const FAINT: [u8; 3] = [150, 150, 160];
const ALARM: [u8; 3] = [255, 110, 255];
const KEYS: &str = "wheel: zoom  drag: pan  R: reset  space: pause  S: screenshot";

/// All that it shows, so that it is drawn only when that changes.
#[derive(Clone, PartialEq)]
pub(super) struct Bar {
    pub width: u32,
    pub is_dense: bool,
    /// What the array is, and what is under the pointer or has just happened.
    pub about: String,
    pub news: Option<String>,
    /// How many of its elements are not finite, if any are.
    pub not_finite: Option<String>,
    pub scale: Option<(Colormap, [f64; 2])>,
}

struct Strip {
    pixels: Vec<[u8; 4]>,
    width: usize,
    font: RasterHeight,
}

fn font(is_dense: bool) -> RasterHeight {
    if is_dense { RasterHeight::Size32 } else { RasterHeight::Size20 }
}

impl Bar {
    pub fn height(is_dense: bool) -> u32 {
        font(is_dense).val() as u32 * 5 / 2
    }

    pub fn draw(&self) -> Vec<[u8; 4]> {
        let (width, font) = (self.width as usize, font(self.is_dense));
        let mut strip = Strip { pixels: vec![PAPER; width * Self::height(self.is_dense) as usize], width, font };
        let (line, letter) = (font.val(), get_raster_width(FontWeight::Regular, font));
        let (top, mut x) = (line / 4, letter);
        if let Some((cmap, [low, high])) = self.scale {
            // The labels have a fixed width, so that the bar keeps still while the range changes.
            x = strip.write(&format!("{:>9} ", label(low)), [x, top], INK);
            let (colours, length) = (cmap.colours(), (width / 4).clamp(2, 26 * letter));
            for (along, down) in
                (0..length).flat_map(|along| (line / 5..line - line / 5).map(move |down| (along, down)))
            {
                strip
                    .at([x + along, top + down])
                    .into_iter()
                    .for_each(|pixel| *pixel = colours[along * 255 / (length - 1)]);
            }
            x = strip.write(&format!(" {:<10}", label(high)), [x + length, top], INK);
        }
        strip.write(&self.about, [x, top], FAINT);
        x = letter;
        if let Some(counts) = &self.not_finite {
            x = strip.write(counts, [x, top + line], ALARM) + 2 * letter;
        }
        let (text, ink) = self.news.as_deref().map_or((KEYS, FAINT), |news| (news, INK));
        strip.write(text, [x, top + line], ink);
        strip.pixels
    }
}

impl Strip {
    fn at(&mut self, [x, y]: [usize; 2]) -> Option<&mut [u8; 4]> {
        self.pixels.get_mut(y * self.width + x).filter(|_| x < self.width)
    }

    /// Gives where it ended.
    fn write(&mut self, text: &str, [mut left, top]: [usize; 2], ink: [u8; 3]) -> usize {
        let font = self.font;
        let raster = |letter| get_raster(letter, FontWeight::Regular, font);
        for letter in text.chars().filter_map(|letter| raster(letter).or_else(|| raster('?'))) {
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

/// At most nine letters.
fn label(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e8 {
        format!("{value}")
    } else if (0.01..1e4).contains(&value.abs()) {
        format!("{value:.*}", if value.abs() < 10.0 { 4 } else { 2 })
    } else {
        format!("{value:.2e}")
    }
}
