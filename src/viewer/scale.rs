//! Choosing the values at the two ends of the colours, from a style and from what a census found.

use super::census::{Numbers, Tally};
use super::grid::Content;
use super::{Norm, Number, Style};

/// From values to the 256 levels of a map, of brightness, or of a colour's channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scale {
    pub range: [f64; 2],
    pub norm: Norm,
    pub content: Content,
    pub number: Number,
    /// Whether it is a colour's whose range was left to us, and is not the usual one.
    pub is_stretched: bool,
    /// The value of alpha where it is opaque.
    pub full_alpha: f64,
}

impl Scale {
    /// `own` is the array's own range: its extremes, or its percentiles.
    pub fn new(style: &Style, content: Content, numbers: &Numbers, tally: &Tally, own: Option<[f64; 2]>) -> Self {
        let (number, is_log) = (numbers.number, style.norm == Norm::Log);
        let [least, most] = own.unwrap_or([if is_log { 1.0 } else { 0.0 }; 2]);
        let is_plain_colour = content == Content::Colour && !is_log && !style.robust && style.center.is_none();
        let natural = match (style.center, content) {
            (Some(center), _) => around(center, style, [least, most]),
            (None, Content::Complex) if !is_log => [0.0, most],
            _ if is_plain_colour => of_colour(style, numbers, tally, [least, most]),
            _ => [least, most],
        };
        // An end that was given holds, even if all the values lie beyond it.
        let low = style.vmin.unwrap_or(natural[0].min(style.vmax.unwrap_or(natural[0])));
        let high = style.vmax.unwrap_or(natural[1].max(low));

        let is_stretched =
            is_plain_colour && style.vmin.or(style.vmax).is_none() && natural != [0.0, number.full_level()];
        let full_alpha = if number == Number::U16 && tally.deep_alphas > 0 { 65535.0 } else { number.full_level() };
        Self { range: [low, high], norm: style.norm, content, number, is_stretched, full_alpha }
    }

    /// Whether it is a colour's that runs from 0 to 1, or to 255.
    pub fn is_as_it_is(&self) -> bool {
        self.content == Content::Colour && self.range == [0.0, self.number.full_level()]
    }

    /// A map has 256 equal parts, and only the very top of a channel is level 255.
    pub fn levels(&self) -> f64 {
        if self.content == Content::Value { 256.0 } else { 255.0 }
    }

    /// Widens it to take in that of an array beside it, if the two can be compared.
    pub fn share(&mut self, other: &Self) {
        let is_in_other_units =
            self.content == Content::Colour && self.number.full_level() != other.number.full_level();
        if self.content == other.content && !is_in_other_units {
            self.range = [self.range[0].min(other.range[0]), self.range[1].max(other.range[1])];
            self.is_stretched |= other.is_stretched;
        }
    }
}

/// As far each way as an end that was given, or else as the values reach.
fn around(center: f64, style: &Style, [least, most]: [f64; 2]) -> [f64; 2] {
    let reach = style.vmin.or(style.vmax).map_or((most - center).max(center - least), |end| (end - center).abs());
    // Values that all are the center get the middle of the map.
    let reach = if reach > 0.0 { reach } else { center.abs().max(1.0) };
    [center - reach, center + reach].map(|end| end.clamp(f64::MIN, f64::MAX))
}

/// The usual range, but for an end that over a tenth of the values lie beyond. With neither end given, that takes both.
fn of_colour(style: &Style, numbers: &Numbers, tally: &Tally, [least, most]: [f64; 2]) -> [f64; 2] {
    let values = numbers.len() / numbers.channels as usize * 3;
    let is_many = |count: u32| 10 * count as usize > values && least < most;
    let strays = match style.vmin.or(style.vmax) {
        None => [is_many(tally.below + tally.above); 2],
        Some(_) => [tally.below, tally.above].map(is_many),
    };
    [if strays[0] { least } else { 0.0 }, if strays[1] { most } else { numbers.number.full_level() }]
}
