//! A parallel reduction that finds an array's range, and counts its values that are not finite.

use super::Number;
use super::hip::{Count, Join};
use crate::Result;
use crate::hip::{Buffer, Slice, Stream};
use crate::kernels::Kernels;

/// The thread count of each round. The first reduces the numbers, each later one the previous round's results,
/// and the host finishes. Rounds are kept short, since a kernel that lingers on a few multiprocessors holds up
/// the caller's work on all of them.
const THREADS: [usize; 3] = [1 << 17, 4096, 128];

/// Mirrors `Stats` in `reduction.hip`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Stats {
    /// The extreme sort keys (see `sort_key.rs`) among finite values, excluding alpha. If there are no such values, `least > most`.
    pub least: i64,
    pub least_positive: i64,
    pub most: i64,
    /// How many values are NaN, +∞ and −∞.
    pub not_finite: [u32; 3],
    /// How many values are below 0, how many are above a colour's full level, and how many alphas are above 255.
    pub below: u32,
    pub above: u32,
    pub deep_alphas: u32,
}

/// An array's copy, as a flat sequence of numbers.
pub(super) struct Numbers<'a> {
    pub bytes: Slice<'a, u8>,
    pub number: Number,
    pub channels: i32,
    pub channel_stride: i32,
}

/// How the numbers are split among threads: thread x takes `each` numbers, `step` apart, starting at `x * start`.
pub(super) struct Shares {
    pub each: i32,
    pub start: i32,
    pub step: i32,
}

impl Numbers<'_> {
    pub fn len(&self) -> usize {
        self.bytes.len() / self.number.bytes()
    }

    /// Splits the numbers among threads: interleaved on a GPU, so that reads coalesce, and in contiguous chunks on a CPU.
    pub fn shares(&self, threads: usize, stream: &Stream) -> Shares {
        let each = self.len().div_ceil(threads) as i32;
        match stream.device().info().is_gpu() {
            true => Shares { each, start: 1, step: threads as i32 },
            false => Shares { each, start: each, step: 1 },
        }
    }
}

impl Stats {
    fn join(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            least_positive: self.least_positive.min(other.least_positive),
            most: self.most.max(other.most),
            not_finite: [0, 1, 2].map(|kind| self.not_finite[kind] + other.not_finite[kind]),
            below: self.below + other.below,
            above: self.above + other.above,
            deep_alphas: self.deep_alphas + other.deep_alphas,
        }
    }
}

pub(super) struct Reduction {
    stream: Stream,
    kernels: Kernels,
    partial_stats: Vec<Buffer<Stats>>,
}

impl Reduction {
    /// `kernels` must have been loaded for `stream`.
    pub fn new(stream: &Stream, kernels: &Kernels) -> Result<Self> {
        let partial_stats =
            THREADS.iter().map(|&threads| Buffer::new(stream.device(), threads)).collect::<Result<_>>()?;
        Ok(Self { stream: stream.clone(), kernels: kernels.clone(), partial_stats })
    }

    pub fn stats(&self, numbers: &Numbers) -> Result<Stats> {
        let stream = &self.stream;
        let threads = THREADS.map(|threads| threads.min(numbers.len()));
        let Shares { each, start, step } = numbers.shares(threads[0], stream);
        let count = Count {
            from: numbers.bytes.ptr_for(stream)?,
            partial_stats: Slice::from(&self.partial_stats[0]).ptr_for(stream)?,
            number: numbers.number as i32,
            channels: numbers.channels,
            channel_stride: numbers.channel_stride,
            full_level: numbers.number.full_level() as f32,
            len: numbers.len() as i32,
            each,
            start,
            step,
        };
        // SAFETY: the kernel reads only the numbers, and writes one `Stats` for each of its threads.
        unsafe { self.kernels.launch([threads[0], 1], count) }?;
        for round in 1..THREADS.len() {
            let [from, partial_stats] =
                [round - 1, round].map(|round| Slice::from(&self.partial_stats[round]).ptr_for(stream));
            let join = Join {
                from: from?,
                partial_stats: partial_stats?,
                len: threads[round - 1] as i32,
                step: threads[round] as i32,
            };
            // SAFETY: the kernel reads the previous round's `Stats`, and writes one for each of its threads.
            unsafe { self.kernels.launch([threads[round], 1], join) }?;
        }
        let partial_stats = stream.download(self.partial_stats[2].slice(..threads[2])?)?;
        Ok(partial_stats[1..].iter().copied().fold(partial_stats[0], Stats::join))
    }
}
