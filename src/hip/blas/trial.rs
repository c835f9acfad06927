//! Scratch operands with known contents, on which a library's algorithm is checked and timed.

use half::{bf16, f16};

use super::operands::Untyped;
use super::{DataType, Matrix, Problem};
use crate::hip::{Buffer, Slice, Stream};
use crate::{Error, ErrorKind, Result};

/// Each operand's values repeat after this many elements. The period is prime, so rows do not line up with it.
const PERIOD: usize = 4099;
const SAMPLES: usize = 12;
const BETA: f32 = 0.5;

pub(super) struct Trial<'a> {
    stream: &'a Stream,
    problem: &'a Problem,
    /// A, B, C and the bias.
    buffers: [Buffer<u8>; 4],
}

/// Returns an operand's element at `position`: a multiple of ⅛ within ±1. Every precision holds these values exactly,
/// and f32 holds their sums.
fn value(operand: usize, position: usize) -> f32 {
    let mixed = ((position % PERIOD + operand * PERIOD + 1) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 60) as f32 / 8.0 - 1.0
}

impl<'a> Trial<'a> {
    pub fn new(stream: &'a Stream, problem: &'a Problem) -> Result<Self> {
        let make = |operand, matrix: Option<Matrix>| {
            let buffer =
                Buffer::new(stream.device(), matrix.map_or(0, |matrix| matrix.reach * matrix.data_type.size()))?;
            if let Some(matrix) = matrix {
                write(stream, &buffer, operand, matrix.data_type)?;
            }
            Result::Ok(buffer)
        };
        let buffers = [
            make(0, Some(problem.a))?,
            make(1, Some(problem.b))?,
            make(2, Some(problem.c))?,
            make(3, problem.bias_matrix())?,
        ];
        Ok(Self { stream, problem, buffers })
    }

    pub fn operands(&self) -> Untyped<'_> {
        let [a, b, c, bias] = self.buffers.each_ref().map(|buffer| Slice::from(buffer).span());
        // alpha is a power of two that keeps the result near 1, and so within f16's range.
        let alpha = 1.0 / (self.problem.k.isqrt().next_power_of_two() as f32);
        Untyped { a, b, c, bias: self.problem.bias.map(|data_type| (bias, data_type)), alpha, beta: BETA }
    }

    /// Runs the matmul, and compares two corners and a scattering of elements with dot products on the host.
    pub fn check(&self, run: impl Fn(&Untyped) -> Result<()>) -> Result<()> {
        let Problem { m, n, k, batch, a, b, c, .. } = *self.problem;
        write(self.stream, &self.buffers[2], 2, c.data_type)?;
        let operands = self.operands();
        run(&operands)?;

        let places: [_; SAMPLES] = std::array::from_fn(|sample| {
            let pick = |size: usize, turn: usize| (size - 1) * (sample * turn % SAMPLES) / (SAMPLES - 1);
            if sample == 1 { [batch - 1, m - 1, n - 1] } else { [pick(batch, 7), pick(m, 1), pick(n, 5)] }
        });
        let size = c.data_type.size();
        let gathered = Buffer::new(self.stream.device(), SAMPLES * size)?;
        for (sample, &[index, y, x]) in places.iter().enumerate() {
            let from = self.buffers[2].slice(c.position(index, y, x) * size..)?.slice(..size)?;
            self.stream.copy(gathered.slice(sample * size..)?.slice(..size)?, from)?;
        }

        for ([index, y, x], bytes) in places.into_iter().zip(self.stream.download(&gathered)?.chunks(size)) {
            let terms =
                (0..k).map(|i| f64::from(value(0, a.position(index, y, i)) * value(1, b.position(index, i, x))));
            let position = c.position(index, y, x);
            let bias = self.problem.bias.map_or(0.0, |_| value(3, x));
            let expected = self
                .problem
                .activation
                .apply(operands.alpha * terms.sum::<f64>() as f32 + BETA * value(2, position) + bias);

            let got = decode(bytes, c.data_type);
            // The tolerance allows for rounding the result to bf16 and for a fast GELU. NaN fails.
            let right = (got - expected).abs() <= 0.004 + expected.abs() / 64.0;
            if !right {
                let library = self.stream.device().matmul_library()?;
                let cause = format!(
                    "{library} gave a wrong {m} × {n} × {k} product: {got} for {expected} in row {y}, column {x}"
                );
                return Err(Error::hinting(
                    ErrorKind::WrongResult,
                    cause,
                    "tell the vendor, and ",
                    crate::Hint::UseBuiltinMatmul,
                ));
            }
        }
        Ok(())
    }
}

/// Fills `buffer` with an operand's values: one period from the host, then copies that keep doubling it.
fn write(stream: &Stream, buffer: &Buffer<u8>, operand: usize, data_type: DataType) -> Result<()> {
    let mut bytes = Vec::new();
    for value in (0..PERIOD.min(buffer.len() / data_type.size())).map(|position| value(operand, position)) {
        match data_type {
            DataType::F32 => bytes.extend(value.to_ne_bytes()),
            DataType::F16 => bytes.extend(f16::from_f32(value).to_ne_bytes()),
            DataType::Bf16 => bytes.extend(bf16::from_f32(value).to_ne_bytes()),
        }
    }
    let mut done = bytes.len();
    stream.upload(buffer.slice(..done)?, &bytes)?;
    while done < buffer.len() {
        let more = done.min(buffer.len() - done);
        stream.copy(buffer.slice(done..done + more)?, buffer.slice(..more)?)?;
        done += more;
    }
    Ok(())
}

fn decode(bytes: &[u8], data_type: DataType) -> f32 {
    match data_type {
        DataType::F32 => bytemuck::pod_read_unaligned(bytes),
        DataType::F16 => bytemuck::pod_read_unaligned::<f16>(bytes).into(),
        DataType::Bf16 => bytemuck::pod_read_unaligned::<bf16>(bytes).into(),
    }
}
