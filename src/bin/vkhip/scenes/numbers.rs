//! Arithmetic that the scenes share.

use vkhip::hip::blas::Element;

/// The largest of some errors. NaN counts as infinite.
pub fn worst(errors: impl IntoIterator<Item = f64>) -> f64 {
    errors.into_iter().map(|error| if error.is_nan() { f64::INFINITY } else { error.abs() }).fold(0.0, f64::max)
}

/// The power of two that brings `largest` closest to the top of f16's range. Unscaled, small values underflow.
pub fn scale_for(largest: f64) -> f32 {
    2f32.powi((60_000.0 / largest).log2().floor().clamp(-110.0, 110.0) as i32)
}

/// The alignment in bytes, up to 16, of an operand that starts `offset` elements into its buffer.
pub fn alignment_at<T>(offset: usize) -> usize {
    1 << (offset * size_of::<T>()).trailing_zeros().min(4)
}

/// The number by which `store` in `kernel.h` knows this type.
pub fn format_of<T: Element>() -> i32 {
    crate::draw::format_number(T::TYPE)
}
