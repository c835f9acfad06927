//! A few buffers that the stream and Vulkan take turns with. The turns themselves are in `turn.rs`.

use ash::vk;
use bytemuck::Pod;

use super::semaphore::wait_on_host;
use super::slot::Slot;
use super::{Context, Flow, Memory, SharedSemaphore, SyncMode};
use crate::hip::Stream;
use crate::{Error, ErrorKind, Result, SemaphoreKind, vulkan};

const MAX_SLOTS: usize = 64;

/// What a [`Ring`] is to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RingDesc {
    len: usize,
    slots: usize,
    flow: Flow,
    sync: Option<SyncMode>,
    memory: Option<Memory>,
}

impl RingDesc {
    /// Three slots of `len` elements, from the stream to Vulkan, in the best way that the devices have.
    pub fn new(len: usize) -> Self {
        Self { len, slots: 3, flow: Flow::ToVulkan, sync: None, memory: None }
    }

    /// How many slots: 1 to 64.
    ///
    /// A GPU takes a few hundred microseconds to switch from one API to the other and back. A ring of k slots pays that
    /// once in k frames, and can delay a frame by k. Two or three suit a window.
    pub fn slots(self, slots: usize) -> Self {
        Self { slots, ..self }
    }

    /// Which way the data goes.
    pub fn flow(self, flow: Flow) -> Self {
        Self { flow, ..self }
    }

    /// Insists on a sync mode. With `None`, the best that works is taken.
    pub fn sync(self, sync: impl Into<Option<SyncMode>>) -> Self {
        Self { sync: sync.into(), ..self }
    }

    /// Insists on a memory path. With `None`, the best that works is taken.
    pub fn memory(self, memory: impl Into<Option<Memory>>) -> Self {
        Self { memory: memory.into(), ..self }
    }
}

/// A few buffers, each owned by one side at a time, and the semaphores that order the turns.
///
/// The slots go round in order. [`stream_turn`](Self::stream_turn) takes the next one for the stream, and
/// [`vulkan_turn`](Self::vulkan_turn) the next one for Vulkan. A side waits only for signals that are already on their
/// way, so a turn that is dropped, or a submit that fails, cannot hang the other side.
///
/// Dropping a ring waits for both sides' work on it.
pub struct Ring<T: Pod> {
    pub(super) slots: Vec<Slot<T>>,
    /// For each slot, the signal that whoever takes it next must wait for.
    pub(super) pending: Vec<Option<(Side, u64)>>,
    pub(super) signals: Signals,
    /// How many turns each side has had. A turn signals its own number, counted from 1.
    pub(super) stream_turns: u64,
    pub(super) vulkan_turns: u64,
    /// The number of Vulkan's last turn that was submitted.
    pub(super) submitted: u64,
    pub(super) stream: Stream,
    pub(super) device: vulkan::Device,
    memory: Memory,
    skipped: Vec<Error>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Stream,
    Vulkan,
}

/// One timeline each way, or a pair of binary semaphores a slot.
pub(super) struct Signals {
    pub mode: SyncMode,
    pairs: Vec<[SharedSemaphore; 2]>,
    /// The host cannot see a binary semaphore, so in that mode Vulkan signals this plain timeline too.
    pub progress: Option<vulkan::Semaphore>,
}

impl Signals {
    fn new(context: &Context, mode: SyncMode, slots: usize) -> Result<Self> {
        let binary = mode == SyncMode::Binary;
        let pair = |_| Ok([SharedSemaphore::new(context, mode)?, SharedSemaphore::new(context, mode)?]);
        let pairs = (0..if binary { slots } else { 1 }).map(pair).collect::<Result<_>>()?;
        let progress = binary.then(|| vulkan::Semaphore::new(context.vulkan(), SemaphoreKind::Timeline)).transpose()?;
        Ok(Self { mode, pairs, progress })
    }

    /// The semaphore that `side` signals when it is done with `slot`.
    pub fn of(&self, side: Side, slot: usize) -> &SharedSemaphore {
        &self.pairs[slot % self.pairs.len()][side as usize]
    }

    /// A timeline that counts Vulkan's finished turns.
    fn vulkan_progress(&self) -> &vulkan::Semaphore {
        self.progress.as_ref().unwrap_or(self.of(Side::Vulkan, 0).vulkan())
    }
}

/// Makes what was insisted on, or else the first rung that no driver refuses, noting why the ones above were skipped.
fn walk_down<C: Copy + std::fmt::Display, T>(
    insisted: Option<C>,
    ladder: &[C],
    skipped: &mut Vec<Error>,
    make: impl Fn(C) -> Result<T>,
) -> Result<(C, T)> {
    let mut rung = 0;
    loop {
        let choice = insisted.unwrap_or(ladder[rung]);
        match make(choice) {
            Err(error) if insisted.is_none() && rung + 1 < ladder.len() && super::is_refusal(&error) => {
                skipped.push(error.context(choice))
            }
            result => return result.map(|made| (choice, made)),
        }
        rung += 1;
    }
}

impl<T: Pod> Ring<T> {
    /// Makes a ring between `stream` and the context's Vulkan queue. Its slots' contents are unspecified at first.
    pub fn new(context: &Context, stream: &Stream, desc: &RingDesc) -> Result<Self> {
        let RingDesc { len, slots: count, flow, sync, memory } = *desc;
        context.hip().require_own("the stream", stream.device())?;
        if !(1..=MAX_SLOTS).contains(&count) {
            return Err(Error::invalid(
                format!("a ring cannot have {count} slots"),
                format!("give it 1 to {MAX_SLOTS}"),
            ));
        }
        let mut skipped = Vec::new();
        let (_, signals) = walk_down(sync, SyncMode::ALL, &mut skipped, |mode| Signals::new(context, mode, count))?;
        let make_slots = |memory| (0..count).map(|_| Slot::new(context, len, memory, flow)).collect();
        let (memory, slots) = walk_down(memory, Memory::ALL, &mut skipped, make_slots)?;
        Ok(Self {
            slots,
            pending: vec![None; count],
            signals,
            // Where Vulkan starts, it is as if the stream had handed every slot over.
            stream_turns: if flow == Flow::ToStream { count as u64 } else { 0 },
            vulkan_turns: 0,
            submitted: 0,
            stream: stream.clone(),
            device: context.vulkan().clone(),
            memory,
            skipped,
        })
    }

    /// The sync mode in use.
    pub fn sync(&self) -> SyncMode {
        self.signals.mode
    }

    /// The memory path in use.
    pub fn memory(&self) -> Memory {
        self.memory
    }

    /// Why better modes and paths were passed over, if any were.
    pub fn skipped(&self) -> &[Error] {
        &self.skipped
    }

    /// Vulkan's buffer of each slot, for writing descriptor sets in advance. A turn's `index` picks among them.
    pub fn vulkan_buffers(&self) -> impl ExactSizeIterator<Item = vk::Buffer> {
        self.slots.iter().map(|slot| slot.vulkan().raw())
    }

    /// How many turns the stream can take before Vulkan has another.
    pub fn ready_for_stream(&self) -> usize {
        self.slots.len() - self.ready_for_vulkan()
    }

    /// How many turns Vulkan can take before the stream has another.
    pub fn ready_for_vulkan(&self) -> usize {
        (self.stream_turns - self.vulkan_turns) as usize
    }

    /// Waits until both sides have finished all that they were given.
    pub fn synchronize(&self) -> Result<()> {
        self.stream.synchronize()?;
        wait_on_host(self.signals.vulkan_progress(), &self.stream, self.submitted, "Vulkan to finish with a ring")
    }
}

impl<T: Pod> Drop for Ring<T> {
    fn drop(&mut self) {
        // What the stream's side owns waits by itself when dropped. If the stream has faulted or hung, though, Vulkan is
        // waiting for signals that will not come, so give them from here.
        let _ = self.stream.drain();
        if self.sync() != SyncMode::Binary && self.submitted > 0 {
            // SAFETY: the stream has stopped writing, and the bridge skips a value that has been reached already.
            let _ = unsafe { self.signals.of(Side::Stream, 0).vulkan().signal(self.submitted) };
        }
        match self.signals.vulkan_progress().wait(self.submitted, "Vulkan to finish with a ring") {
            Err(error) if error.kind() != ErrorKind::DeviceLost => {
                error.context("it may be in use, so it is leaked").log_in_drop("a ring");
                let signals = &mut self.signals;
                std::mem::forget((
                    std::mem::take(&mut self.slots),
                    std::mem::take(&mut signals.pairs),
                    signals.progress.take(),
                ));
            }
            _ => {}
        }
    }
}

impl<T: Pod> std::fmt::Debug for Ring<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (slots, sync) = (self.slots.len(), self.sync());
        f.debug_struct("Ring").field("slots", &slots).field("sync", &sync).field("memory", &self.memory).finish()
    }
}
