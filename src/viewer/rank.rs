//! Values as ranks: integers that sort as the values do. The kernels compare only those, and so need no f64 arithmetic.
//!
//! A rank is the bits of a float's size, negated if the float is negative. That float is an f32 if an f32 holds every
//! value of the array's type, and otherwise an f64.

use super::grid::Content;
use super::scale::Scale;
use super::{Norm, Number};

fn is_wide(number: Number) -> bool {
    number as u32 > Number::F32 as u32
}

pub(super) fn value_of(rank: i64, number: Number) -> f64 {
    let bits = rank.unsigned_abs();
    let size = if is_wide(number) { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
    if rank < 0 { -size } else { size }
}

/// For each of the 256 levels, the least rank that has it or a later one; then the rank of infinity.
pub(super) fn thresholds(scale: &Scale) -> Vec<i64> {
    let (Scale { range: [low, high], number, .. }, is_log) = (*scale, scale.norm == Norm::Log);
    // The ends may be further apart than the largest number.
    let shrink = if (high - low).is_finite() { 1.0 } else { 0.5 };
    let spread = |value: f64| if is_log { value.log10() } else { value * shrink };
    let (low, span) = (spread(low), spread(high) - spread(low));
    // An 8-bit level that was widened to 16 bits must not be rounded to the one below.
    let slack = if scale.content == Content::Value { 0.0 } else { 1e-4 };
    let place =
        |rank| if span > 0.0 { (spread(value_of(rank, number)) - low) / span * scale.levels() + slack } else { 0.0 };
    let infinity = if is_wide(number) { f64::INFINITY.to_bits() as i64 } else { f32::INFINITY.to_bits().into() };

    let least_that_reaches = |colour: u32| {
        let (mut below, mut reaches) = (-infinity, infinity);
        while below + 1 < reaches {
            let middle = below.midpoint(reaches);
            if place(middle) >= f64::from(colour) {
                reaches = middle;
            } else {
                below = middle;
            }
        }
        reaches
    };
    let lowest = if is_log { 1 } else { -infinity };
    [lowest].into_iter().chain((1..256).map(least_that_reaches)).chain([infinity]).collect()
}
