//! Going over a snapshot once, for its range and for the values that are not finite.

use super::hip::{Count, Join};
use super::inbox::Snapshot;
use super::rank::value_of;
use crate::Result;
use crate::hip::{Buffer, Slice, Stream};
use crate::kernels::Kernels;

/// The elements are tallied by this many threads, those tallies by this many, and theirs by the host.
const THREADS: [usize; 2] = [1 << 17, 512];

/// The twin of the kernels' own.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Tally {
    least: i64,
    most: i64,
    counts: [u32; 4],
}

/// A snapshot, and what a census found.
pub(super) struct Counted {
    pub snapshot: Snapshot,
    /// The values at the two ends of its colour map. An image in colour has none.
    pub range: Option<[f64; 2]>,
    /// How many of its elements are NaN, +∞ and −∞.
    counts: [u32; 3],
}

impl Counted {
    /// Such as `3 NaN, 1 +inf`, unless every element is finite.
    pub fn not_finite(&self) -> Option<String> {
        let found = self.counts.iter().zip(["NaN", "+inf", "-inf"]).filter(|&(&count, _)| count > 0);
        let parts: Vec<_> = found.map(|(count, name)| format!("{count} {name}")).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

pub(super) struct Census {
    stream: Stream,
    kernels: Kernels,
    tallies: [Buffer<Tally>; 2],
}

impl Census {
    /// `kernels` were loaded for `stream`.
    pub fn new(stream: &Stream, kernels: &Kernels) -> Result<Self> {
        let tallies = [Buffer::new(stream.device(), THREADS[0])?, Buffer::new(stream.device(), THREADS[1])?];
        Ok(Self { stream: stream.clone(), kernels: kernels.clone(), tallies })
    }

    pub fn count(&self, snapshot: Snapshot) -> Result<Counted> {
        let tallies = self.tally(&snapshot)?;
        let counts = [0, 1, 2].map(|kind| tallies.iter().map(|tally| tally.counts[kind]).sum());
        let least = tallies.iter().fold(i64::MAX, |least, tally| least.min(tally.least));
        let most = tallies.iter().fold(i64::MIN, |most, tally| most.max(tally.most));
        let has_finite_values = least <= most;
        let [least, most] =
            [least, most].map(|rank| if has_finite_values { value_of(rank, snapshot.number) } else { 0.0 });

        // An end that was given holds, even if all the values lie beyond it.
        let (vmin, vmax) = (snapshot.style.vmin, snapshot.style.vmax);
        let low = vmin.unwrap_or(least.min(vmax.unwrap_or(least)));
        let high = vmax.unwrap_or(most.max(low));
        let range = (snapshot.grid.sizes()[3] == 1).then_some([low, high]);
        Ok(Counted { snapshot, range, counts })
    }

    fn tally(&self, snapshot: &Snapshot) -> Result<Vec<Tally>> {
        let (stream, len): (_, usize) = (&self.stream, snapshot.grid.shape.iter().product());
        let [many, few] = THREADS.map(|threads| threads.min(len));
        let each = len.div_ceil(many);
        // A GPU's threads should read side by side, and a CPU's each its own run.
        let (start, step) = if stream.device().info().is_gpu() { (1, many) } else { (each, 1) };
        let count = Count {
            from: Slice::from(&*snapshot.buffer).ptr_for(stream)?,
            tallies: Slice::from(&self.tallies[0]).ptr_for(stream)?,
            number: snapshot.number as i32,
            len: len as i32,
            each: each as i32,
            start: start as i32,
            step: step as i32,
        };
        let tallies = Slice::from(&self.tallies[1]).ptr_for(stream)?;
        let join = Join { from: count.tallies, tallies, len: many as i32, step: few as i32 };
        // SAFETY: each reads as many elements as its source has, and writes a tally for each of its threads.
        unsafe {
            self.kernels.launch([many, 1], count)?;
            self.kernels.launch([few, 1], join)?;
        }
        stream.download(self.tallies[1].slice(..few)?)
    }
}
