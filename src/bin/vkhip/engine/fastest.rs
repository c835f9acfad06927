//! Whether f16 is worth having on this card. On one with no matrix units, such as a GTX 1660, it is several times slower than f32.

use std::time::{Duration, Instant};

use vkhip::half::f16;
use vkhip::hip::blas::{Element, Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Stream};
use vkhip::{Context, Result};

use super::Machine;

/// f32 is taken only if it is this many times as fast, so that noise does not decide.
const CLEARLY_FASTER: u32 = 2;

/// Times one product in f16 and in f32, and compares them.
pub fn f32_is_clearly_faster(context: &Context) -> Result<bool> {
    let stream = Stream::new(context.hip())?;
    let side = if context.draws_on_cpu() { 64 } else { 1024 };
    let short = product_time::<f16>(&stream, side)?;
    let full = product_time::<f32>(&stream, side)?;
    log::debug!("a product of side {side} takes {short:?} in f16, and {full:?} in f32");
    Ok(CLEARLY_FASTER * full <= short)
}

/// Returns the shortest time of a few runs of one product.
fn product_time<T: Element>(stream: &Stream, side: usize) -> Result<Duration> {
    let matmul = Matmul::<T>::new(stream, &MatmulDesc::new(side, side, side))?;
    let input = Buffer::new(stream.device(), side * side)?;
    let output = Buffer::new(stream.device(), side * side)?;
    stream.fill(&input, T::from_f32(0.5))?;
    let mut least = Duration::MAX;
    for _ in 0..5 {
        let start = Instant::now();
        matmul.run(stream, Operands::new(&input, &input, &output))?;
        stream.synchronize()?;
        least = least.min(start.elapsed());
    }
    Ok(least)
}
