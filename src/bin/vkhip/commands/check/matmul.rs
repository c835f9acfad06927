//! A matmul in one precision against f64 on the host.

use vkhip::half::{bf16, f16};
use vkhip::hip::blas::{Element, Engine, Layout, Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Stream};
use vkhip::{Context, Result};

use super::outcome::Outcome;
use crate::engine::Sabotage;
use crate::scenes::{Precision, worst};

pub fn check(context: &Context, sabotage: Option<Sabotage>, engine: Engine, precision: Precision) -> Result<Outcome> {
    let (stream, mut errors) = (Stream::new(context.hip())?, Vec::new());
    // One shape that suits matrix units, and one that suits nothing.
    for (shape @ [m, n, k], transposed) in [([192, 256, 128], true), ([67, 45, 131], false)] {
        let b = if transposed { Layout::TRANSPOSED } else { Layout::PACKED };
        let desc = MatmulDesc::new(m, n, k).b(b).batch(2).engine(engine).tf32(precision == Precision::Tf32);
        let error = match precision {
            Precision::F32 | Precision::Tf32 => error::<f32>,
            Precision::F16 => error::<f16>,
            Precision::Bf16 => error::<bf16>,
        };
        errors.push(error(&stream, &desc, shape, transposed, Sabotage::gain(sabotage))?);
    }
    // The host multiplies the same rounded inputs, so only the sums differ; but tf32 is rounded on the way in.
    let error = worst(errors);
    let limit = if precision == Precision::Tf32 { 2e-3 } else { 1e-5 };
    Ok(Outcome::judge(error <= limit, format!("{error:.1e} from f64; the limit is {limit:.1e}")))
}

/// Returns the largest difference from the f64 product, divided by that product's peak.
fn error<T: Element>(
    stream: &Stream,
    desc: &MatmulDesc,
    [m, n, k]: [usize; 3],
    transposed: bool,
    gain: f32,
) -> Result<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    let [a, b] =
        [m * k, k * n].map(|len| (0..2 * len).map(|_| T::from_f32(2.0 * random.f32() - 1.0)).collect::<Vec<_>>());
    let on_device = [Buffer::from_slice(stream, &a)?, Buffer::from_slice(stream, &b)?];
    let c = Buffer::new(stream.device(), 2 * m * n)?;
    // Fresh memory may hold the last case's product.
    stream.fill(&c, f32::NAN)?;
    Matmul::<T>::new(stream, desc)?.run(stream, Operands::new(&on_device[0], &on_device[1], &c).alpha(gain))?;

    let exact = |cell: usize| {
        let row = &a[cell / n * k..][..k];
        let x = cell % n;
        let b = &b[cell / (m * n) * k * n..];
        let term = |(i, a): (usize, &T)| {
            f64::from(a.to_f32()) * f64::from(b[if transposed { x * k + i } else { i * n + x }].to_f32())
        };
        row.iter().enumerate().map(term).sum::<f64>()
    };
    let expected: Vec<_> = (0..2 * m * n).map(exact).collect();
    Ok(worst(stream.download(&c)?.into_iter().zip(&expected).map(|(got, exact)| f64::from(got) - exact))
        / worst(expected))
}
