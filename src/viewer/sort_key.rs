//! Sort keys: integers that order as the values do. The kernels compare only keys, and so need no f64 arithmetic.
//!
//! A key is the bits of a float's absolute value, negated if the float is negative. The float is an f32 if an f32 holds every
//! value of the array's type, and otherwise an f64.

use super::scale::Scale;
use super::{Norm, Number};

fn is_wide(number: Number) -> bool {
    number as u32 > Number::F32 as u32
}

pub(super) fn value_of(key: i64, number: Number) -> f64 {
    let bits = key.unsigned_abs();
    let size = if is_wide(number) { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
    if key < 0 { -size } else { size }
}

/// Returns the least sort key that reaches each of the 256 levels, followed by the key of infinity.
pub(super) fn thresholds(scale: &Scale) -> Vec<i64> {
    let number = scale.number;
    let infinity = if is_wide(number) { f64::INFINITY.to_bits() as i64 } else { f32::INFINITY.to_bits().into() };

    let least_that_reaches = |colour: u32| {
        let (mut below, mut reaches) = (-infinity, infinity);
        while below + 1 < reaches {
            let middle = below.midpoint(reaches);
            if scale.level_of(value_of(middle, number)) >= f64::from(colour) {
                reaches = middle;
            } else {
                below = middle;
            }
        }
        reaches
    };
    let lowest = if scale.norm == Norm::Log { 1 } else { -infinity };
    [lowest].into_iter().chain((1..256).map(least_that_reaches)).chain([infinity]).collect()
}
