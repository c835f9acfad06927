//! A triple buffer that carries copies of the caller's arrays to whoever draws them.
//!
//! One slot is being drawn from, and up to two hold newer copies. So the caller never waits, and the last copy is never lost.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::array::Owner;
use super::grid::Grid;
use super::hip::Gather;
use super::{Array, Number, Style};
use crate::freeing::{has_stopped, unless_in_use};
use crate::hip::{Buffer, Device, Event, Slice, Stream};
use crate::kernels::Kernels;
use crate::util::lock;
use crate::{Error, Result};

const MOST_SIDE_BY_SIDE: usize = 8;

/// A copy of the arrays that were given to one call of `put`.
#[derive(Clone)]
pub(super) struct Snapshot {
    buffer: Arc<Buffer<u8>>,
    pub parts: Vec<Part>,
    pub style: Style,
    pub title: Option<String>,
}

/// One array of a snapshot.
#[derive(Clone)]
pub(super) struct Part {
    /// Where the array lies in the snapshot's buffer.
    bytes: Range<usize>,
    pub number: Number,
    pub shape: Vec<usize>,
    /// The strides, counted in numbers, not bytes.
    pub strides: Vec<usize>,
    pub is_complex: bool,
}

impl Snapshot {
    pub fn bytes_of(&self, part: &Part) -> Result<Slice<'_, u8>> {
        self.buffer.slice(part.bytes.clone())
    }
}

/// Returns each array's grid, or an error if the arrays cannot be shown.
pub(super) fn grids_of(arrays: &[Array], style: &Style) -> Result<Vec<Grid>> {
    style.check()?;
    if !(1..=MOST_SIDE_BY_SIDE).contains(&arrays.len()) {
        let cause = format!("cannot show {} arrays side by side", arrays.len());
        return Err(Error::invalid(cause, format!("give 1 to {MOST_SIDE_BY_SIDE}, or stack them into one")));
    }
    arrays.iter().map(|array| Grid::new(&array.shape, array.is_complex, style)).collect()
}

pub(super) struct TripleBuffer {
    device: Device,
    kernels: Kernels,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    shown: Option<Slot>,
    /// The copies that are newer than `shown`, oldest first.
    newer: VecDeque<Slot>,
    spare: Vec<Slot>,
    /// The owners of arrays that will never be shown. Each is kept until its copy has run.
    skipped: VecDeque<(Event, Vec<Owner>)>,
    /// Buffers that became too small. Dropping one waits for the caller's stream, so that is left to `tidy`.
    outgrown: Vec<Arc<Buffer<u8>>>,
}

struct Slot {
    snapshot: Snapshot,
    /// Recorded after the copy, on the stream whose handle is `stream`.
    copied: Event,
    stream: usize,
    owners: Vec<Owner>,
}

/// Owners to drop after the lock has been released.
type Released = Vec<Owner>;

impl State {
    /// Gives up the owners of the arrays that have been copied.
    fn release_copied(&mut self) -> Result<Released> {
        let mut released = Released::new();
        for slot in self.newer.iter_mut().chain(&mut self.spare).chain(&mut self.shown) {
            if !slot.owners.is_empty() && slot.copied.query()? {
                released.append(&mut slot.owners);
            }
        }
        while self.skipped.front().map_or(Ok(false), |(copied, _)| copied.query())? {
            released.extend(self.skipped.pop_front().into_iter().flat_map(|(_, owners)| owners));
        }
        Ok(released)
    }

    /// Picks a slot to reuse for the next copy. `None` means that a new slot is needed.
    fn slot_to_write(&mut self) -> Result<Option<Slot>> {
        if self.newer.len() < 2 {
            return Ok(self.spare.pop());
        }
        // The older copy is kept until the newer has finished. Otherwise a host that is always ahead would never see one shown.
        Ok(if self.newer[1].copied.query()? { self.newer.pop_front() } else { self.newer.pop_back() })
    }
}

impl TripleBuffer {
    pub fn new(stream: &Stream, kernels: &Kernels) -> Self {
        Self { device: stream.device().clone(), kernels: kernels.clone(), state: Mutex::default() }
    }

    /// Queues a copy of each array on `stream`. Only one thread may call this at a time.
    pub fn put(&self, stream: &Stream, arrays: Vec<Array>, style: &Style) -> Result<()> {
        stream.require_uncaptured("showing an array")?;
        self.device.require_own("the stream", stream.device())?;
        // Validate the arrays first, so that an error does not cost the previous arrays their slot.
        grids_of(&arrays, style)?;
        let mut parts = Vec::new();
        let mut gathers = Vec::new();
        let mut end = 0usize;
        for array in &arrays {
            let (gather, threads, strides) = array.gather(stream)?;
            let start = end.next_multiple_of(16);
            end = start + array.len() * array.number.bytes();
            let number = array.number;
            let shape = array.shape.clone();
            let is_complex = array.is_complex;
            parts.push(Part { bytes: start..end, number, shape, strides, is_complex });
            gathers.push((gather, threads));
        }
        let title =
            arrays.iter().filter_map(|array| array.title.clone()).reduce(|all, title| format!("{all} | {title}"));

        let (buffer, mut copied) = self.make_room(stream, end)?;
        let snapshot = Snapshot { buffer, parts, style: *style, title };
        let queued = snapshot.parts.iter().zip(gathers).try_for_each(|(part, (gather, threads))| {
            let to = snapshot.bytes_of(part)?.ptr_for(stream)?;
            // SAFETY: the array's elements were checked or vouched for, and its part has room for them all.
            unsafe { self.kernels.launch_on(stream, [threads, 1], Gather { to, ..gather }) }
        });
        let owners: Vec<_> = arrays.into_iter().filter_map(Array::into_owner).collect();
        if let Err(error) = queued.and_then(|()| copied.record(stream)) {
            // With no event to tell when the queued copies have run, the owners must be leaked.
            std::mem::forget(owners);
            return Err(error);
        }
        lock(&self.state).newer.push_back(Slot { snapshot, copied, stream: stream.raw().addr(), owners });
        Ok(())
    }

    /// Returns a buffer that `stream` may now write, and an event to record after the write.
    fn make_room(&self, stream: &Stream, bytes: usize) -> Result<(Arc<Buffer<u8>>, Event)> {
        // Allocate an eighth extra, so that an array which grows a little at each call does not reallocate every time.
        let allocate = || Buffer::new(&self.device, bytes + bytes / 8).map(Arc::new);
        let mut state = lock(&self.state);
        let released = state.release_copied()?;
        let slot = state.slot_to_write()?;
        drop((state, released));
        let Some(Slot { snapshot, mut copied, stream: last_stream, owners }) = slot else {
            return Ok((allocate()?, Event::untimed()));
        };

        let ordered = if last_stream == stream.raw().addr() { Ok(()) } else { stream.wait_event(&copied) };
        if owners.iter().any(|owner| !owner.is_pooled) {
            lock(&self.state).skipped.push_back((std::mem::replace(&mut copied, Event::untimed()), owners));
        }
        ordered?;
        if snapshot.buffer.len() >= bytes {
            return Ok((snapshot.buffer, copied));
        }
        lock(&self.state).outgrown.push(snapshot.buffer);
        Ok((allocate()?, copied))
    }

    /// Takes the newest snapshot whose copy has finished, unless it was taken before. Once a snapshot is returned, the previous
    /// one may be overwritten.
    pub fn take(&self) -> Result<Option<Snapshot>> {
        self.tidy()?;
        let state = &mut *lock(&self.state);
        for index in (0..state.newer.len()).rev() {
            if state.newer[index].copied.query()? {
                state.spare.extend(state.newer.drain(..index).chain(state.shown.take()));
                state.shown = state.newer.pop_front();
                return Ok(state.shown.as_ref().map(|slot| slot.snapshot.clone()));
            }
        }
        Ok(None)
    }

    /// The last snapshot that was put, if its copy has finished. The next `put` may overwrite it.
    pub fn latest(&self) -> Result<Option<Snapshot>> {
        let state = lock(&self.state);
        let Some(slot) = state.newer.back().or(state.shown.as_ref()) else { return Ok(None) };
        Ok(slot.copied.query()?.then(|| slot.snapshot.clone()))
    }

    /// Drops the owners of arrays that have been copied, and the outgrown buffers.
    pub fn tidy(&self) -> Result<()> {
        let mut state = lock(&self.state);
        let released = state.release_copied()?;
        let outgrown = std::mem::take(&mut state.outgrown);
        drop((state, released, outgrown));
        Ok(())
    }

    /// Whether the last copy has finished.
    pub fn is_settled(&self) -> Result<bool> {
        lock(&self.state).newer.back().map_or(Ok(true), |slot| slot.copied.query())
    }
}

impl Drop for State {
    fn drop(&mut self) {
        let mut held = std::mem::take(&mut self.skipped);
        for slot in self.newer.drain(..).chain(self.spare.drain(..)) {
            held.extend((!slot.owners.is_empty()).then_some((slot.copied, slot.owners)));
        }
        let finished = held.iter().try_for_each(|(copied, _)| copied.synchronize());
        unless_in_use(has_stopped(finished), "an array that was being shown", held);
    }
}
