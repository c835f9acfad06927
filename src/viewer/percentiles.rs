//! The 2nd and 98th percentiles, exactly as NumPy has them, with no sorting.
//!
//! Each percentile lies between two neighbouring values, so four values are sought. A histogram of sort keys tells which of 256 bins
//! holds each value. That bin is then split into 256 more, and so on until a bin is one key wide.

use super::hip::{Histogram, Sum};
use super::reduction::{Numbers, Shares};
use super::sort_key::value_of;
use crate::Result;
use crate::hip::{Buffer, Slice, Stream};
use crate::kernels::Kernels;

const FRACTIONS: [f64; 2] = [0.02, 0.98];
/// The number of bins in one thread's four histograms.
const BINS: usize = 4 * 256;

pub(super) struct Percentiles {
    stream: Stream,
    kernels: Kernels,
    bins: Buffer<u32>,
    sums: Buffer<u32>,
}

impl Percentiles {
    /// `kernels` must have been loaded for `stream`.
    pub fn new(stream: &Stream, kernels: &Kernels) -> Result<Self> {
        let device = stream.device();
        let threads = if device.info().is_gpu() { 8192 } else { 256 };
        let bins = Buffer::new(device, threads * BINS)?;
        let sums = Buffer::new(device, BINS)?;
        Ok(Self { stream: stream.clone(), kernels: kernels.clone(), bins, sums })
    }

    /// Returns the two percentiles of the values whose keys run from `least` to `most`. There must be at least one such value.
    pub fn find(&self, numbers: &Numbers, [least, most]: [i64; 2]) -> Result<[f64; 2]> {
        let mut shift = (u64::BITS - most.abs_diff(least).leading_zeros()).saturating_sub(8);
        let mut lowest = [least; 4];
        let mut histograms = self.histograms(numbers, lowest, shift)?;

        let last = histograms[..256].iter().sum::<u32>() - 1;
        let places = FRACTIONS.map(|fraction| fraction * f64::from(last));
        // For each value sought, how many values from its `lowest` up come before it.
        let mut before =
            [places[0].floor(), places[0].ceil(), places[1].floor(), places[1].ceil()].map(|place| place as u32);
        loop {
            for (sought, histogram) in histograms.chunks(256).enumerate() {
                for &count in histogram {
                    let Some(rest) = before[sought].checked_sub(count) else { break };
                    before[sought] = rest;
                    lowest[sought] += 1 << shift;
                }
            }
            if shift == 0 {
                break;
            }
            shift = shift.saturating_sub(8);
            histograms = self.histograms(numbers, lowest, shift)?;
        }

        let values = lowest.map(|key| value_of(key, numbers.number));
        Ok([0, 1].map(|end| {
            let below = values[2 * end];
            let above = values[2 * end + 1];
            let part = places[end].fract();
            (below * (1.0 - part) + above * part).clamp(below, above)
        }))
    }

    fn histograms(&self, numbers: &Numbers, lowest: [i64; 4], shift: u32) -> Result<Vec<u32>> {
        let stream = &self.stream;
        let threads = numbers.len().div_ceil(256).min(self.bins.len() / BINS);
        let Shares { each, start, step } = numbers.shares(threads, stream);
        let bins = self.bins.slice(..threads * BINS)?;
        stream.fill(bins, 0)?;
        let histogram = Histogram {
            from: numbers.bytes.ptr_for(stream)?,
            bins: bins.ptr_for(stream)?,
            lowest,
            shift: shift as i32,
            number: numbers.number as i32,
            channels: numbers.channels,
            channel_stride: numbers.channel_stride,
            len: numbers.len() as i32,
            each,
            start,
            step,
        };
        let sum = Sum { bins: histogram.bins, sums: Slice::from(&self.sums).ptr_for(stream)?, cells: threads as i32 };
        // SAFETY: `Histogram` reads only the numbers, and each thread has its own bins. `Sum` has one thread for each sum.
        unsafe {
            self.kernels.launch([threads, 1], histogram)?;
            self.kernels.launch([BINS, 1], sum)?;
        }
        stream.download(&self.sums)
    }
}
