//! Choosing the values at the two ends of the colour scale, from a style and the array's `Stats`.

use super::grid::Content;
use super::reduction::{Numbers, Stats};
use super::{Norm, Number, Style};

/// Maps values to the 256 levels of a colour map, of brightness, or of a colour's channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scale {
    pub range: [f64; 2],
    pub norm: Norm,
    center: Option<f64>,
    pub content: Content,
    pub number: Number,
    /// Whether this is a colour image whose automatic range is not the usual 0 to 1, or 0 to 255.
    pub is_stretched: bool,
    /// Whether this is a colour image whose automatic range is the usual one, though a few values lie outside it.
    pub is_clamped: bool,
    /// Whether the caller gave one value for both ends. As in matplotlib, everything then has the lowest level.
    is_flat: bool,
    /// The value of alpha that means opaque.
    pub full_alpha: f64,
}

impl Scale {
    /// `own` is the array's own range: its extremes, or its percentiles.
    pub fn new(style: &Style, content: Content, numbers: &Numbers, stats: &Stats, own: Option<[f64; 2]>) -> Self {
        let (number, is_log) = (numbers.number, style.norm == Norm::Log);
        let [least, most] = own.unwrap_or([if is_log { 1.0 } else { 0.0 }; 2]);
        let has_percentiles = style.robust && least < most;
        let is_plain_colour = content == Content::Colour && !is_log && !has_percentiles && style.center.is_none();
        let natural = match content {
            Content::Complex if !is_log => [0.0, most],
            _ if is_plain_colour => of_colour(style, numbers, stats, [least, most]),
            _ => [least, most],
        };
        let range = match (style.center, style.vmin, style.vmax) {
            (_, Some(low), Some(high)) => [low, high],
            (Some(center), vmin, vmax) => around(center, vmin.or(vmax), [least, most]),
            // An end that was given holds, even if all the values lie beyond it.
            (None, Some(low), None) => [low, natural[1].max(low)],
            (None, None, Some(high)) => [natural[0].min(high), high],
            (None, None, None) => natural,
        };

        let is_left_to_us = is_plain_colour && style.vmin.or(style.vmax).is_none();
        let is_stretched = is_left_to_us && natural != [0.0, number.full_level()];
        let is_clamped = is_left_to_us && !is_stretched && stats.below + stats.above > 0;
        let full_alpha = if number.is_integer() && stats.deep_alphas > 0 { 65535.0 } else { number.full_level() };
        let is_flat = style.vmin.is_some() && style.vmin == style.vmax;
        Self {
            range,
            norm: style.norm,
            center: style.center,
            content,
            number,
            is_stretched,
            is_clamped,
            is_flat,
            full_alpha,
        }
    }

    /// Whether this is a colour image with the usual range: 0 to 1, or 0 to 255.
    pub fn is_identity(&self) -> bool {
        self.content == Content::Colour && self.range == [0.0, self.number.full_level()]
    }

    /// The number of steps across the range. A colour map has 256 equal bins, but a channel reaches level 255
    /// only at its very top.
    pub fn levels(&self) -> f64 {
        if self.content == Content::Value { 256.0 } else { 255.0 }
    }

    /// A value's level, before rounding down and clamping.
    pub fn level_of(&self, value: f64) -> f64 {
        let [low, high] = self.range;
        if low == high {
            return self.level_beside(high, value);
        }
        // Halve the values if `high - low` overflows.
        let shrink = if (high - low).is_finite() { 1.0 } else { 0.5 };
        let spread = |value: f64| if self.norm == Norm::Log { value.log10() } else { value * shrink };
        // An 8-bit level that was widened to 16 bits must not be rounded to the one below.
        let slack = if self.content == Content::Value { 0.0 } else { 1e-4 };
        (spread(value) - spread(low)) / (spread(high) - spread(low)) * self.levels() + slack
    }

    /// A value's level when both ends of the range are `only`.
    fn level_beside(&self, only: f64, value: f64) -> f64 {
        match self.content {
            _ if self.is_flat || value < only => 0.0,
            _ if value > only => 256.0,
            _ if self.center.is_some() => 128.0,
            Content::Complex | Content::Colour if only > 0.0 => 256.0,
            _ => 0.0,
        }
    }

    /// Widens the range to include that of an array shown beside this one, if the two are comparable.
    pub fn share(&mut self, other: &Self) {
        let is_in_other_units =
            self.content == Content::Colour && self.number.full_level() != other.number.full_level();
        if self.content == other.content && !is_in_other_units {
            self.range = [self.range[0].min(other.range[0]), self.range[1].max(other.range[1])];
            self.is_stretched |= other.is_stretched;
        }
    }
}

/// A range that is symmetric about `center`. It reaches to `end` if that is given, and otherwise to the furthest value.
fn around(center: f64, end: Option<f64>, [least, most]: [f64; 2]) -> [f64; 2] {
    let reach =
        end.filter(|&end| end != center).map_or((most - center).max(center - least), |end| (end - center).abs());
    [center - reach, center + reach].map(|end| end.clamp(f64::MIN, f64::MAX))
}

/// A colour image's range: the usual one, but an end moves to the array's extreme if over a tenth of the values lie beyond it. If
/// the style gives neither end, the values beyond both are counted together, and both ends move.
fn of_colour(style: &Style, numbers: &Numbers, stats: &Stats, [least, most]: [f64; 2]) -> [f64; 2] {
    let values = numbers.len() / numbers.channels as usize * 3;
    let is_many = |count: u32| 10 * count as usize > values && least < most;
    // An integer above 255 is no overshoot: the picture has more than 8 bits, however dark most of it is.
    let is_deep = numbers.number.is_integer() && stats.above > 0 && least < most;
    let strays = match style.vmin.or(style.vmax) {
        None => [is_deep || is_many(stats.below + stats.above); 2],
        Some(_) => [is_many(stats.below), is_deep || is_many(stats.above)],
    };
    [if strays[0] { least } else { 0.0 }, if strays[1] { most } else { numbers.number.full_level() }]
}
