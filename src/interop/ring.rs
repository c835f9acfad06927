//! A few buffers that the stream and Vulkan take turns with. `turns` has the rules for that.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::semaphore::wait_on_host;
use super::signals::Signals;
use super::slot::Slot;
use super::turns::{Side, Turns};
use super::{Context, Flow, Memory, StreamTurn, SyncMode, VulkanTurn};
use crate::freeing::unless_in_use;
use crate::hip::{Stream, host};
use crate::{Error, Result};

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
/// Dropping a ring waits for both sides' work on it. If that fails it is leaked, with a warning in the log.
pub struct Ring<T: Pod> {
    slots: Vec<Slot<T>>,
    turns: Turns,
    signals: Arc<Signals>,
    stream: Stream,
    memory: Memory,
    skipped: Vec<Error>,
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
        let (mode, signals) =
            walk_down(sync, SyncMode::ALL, &mut skipped, |mode| Signals::new(context, stream, mode, count))?;
        let make_slots = |memory| (0..count).map(|_| Slot::new(context, len, memory, flow)).collect();
        let (memory, slots) = walk_down(memory, Memory::ALL, &mut skipped, make_slots)?;
        let first = if flow == Flow::ToStream { Side::Vulkan } else { Side::Stream };
        let turns = Turns::new(count, first, mode == SyncMode::Binary);
        Ok(Self { slots, turns, signals, stream: stream.clone(), memory, skipped })
    }

    /// Takes the next slot for the stream, which waits until Vulkan is done with it.
    ///
    /// In the bridge and host modes that wait is on the calling thread, as it is in the binary mode after a dropped
    /// Vulkan turn. It is an error if Vulkan has every slot.
    pub fn stream_turn(&mut self) -> Result<StreamTurn<'_, T>> {
        StreamTurn::take(&mut self.turns, &self.slots, &self.signals, &self.stream)
    }

    /// Takes the next slot for Vulkan. It does not wait: the submit will. It is an error if the stream has every slot.
    pub fn vulkan_turn(&mut self) -> Result<VulkanTurn<'_, T>> {
        VulkanTurn::take(&mut self.turns, &self.slots, &self.signals, &self.stream)
    }

    /// How many slots it has.
    pub fn slots(&self) -> usize {
        self.slots.len()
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

    /// Records what [`VulkanTurn::acquire`] would for the slot with this index, for commands that are recorded in advance.
    ///
    /// # Safety
    /// As for that, `index` is a slot's, and the commands are submitted only in Vulkan's turns with that slot.
    pub unsafe fn acquire(&self, index: usize, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.slots[index].vulkan_acquire(commands) }
    }

    /// The same for [`VulkanTurn::release`].
    ///
    /// # Safety
    /// As for [`acquire`](Self::acquire).
    pub unsafe fn release(&self, index: usize, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.slots[index].vulkan_release(commands) }
    }

    /// How many turns the stream can take before Vulkan has another.
    pub fn ready_for_stream(&self) -> usize {
        self.turns.ready_for(Side::Stream)
    }

    /// How many turns Vulkan can take before the stream has another.
    pub fn ready_for_vulkan(&self) -> usize {
        self.turns.ready_for(Side::Vulkan)
    }

    /// Waits until both sides have finished all that they were given.
    pub fn synchronize(&self) -> Result<()> {
        self.stream.synchronize()?;
        wait_on_host(self.signals.finished(), &self.stream, self.turns.submitted(), "Vulkan to finish with a ring")
    }
}

impl<T: Pod> Drop for Ring<T> {
    fn drop(&mut self) {
        let (slots, signals, submitted) =
            (std::mem::take(&mut self.slots), self.signals.clone(), self.turns.submitted());
        host::outside("a ring", move || drop(unless_in_use(signals.drain(submitted), "a ring", (slots, signals))));
    }
}

impl<T: Pod> std::fmt::Debug for Ring<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (slots, sync) = (self.slots.len(), self.sync());
        f.debug_struct("Ring").field("slots", &slots).field("sync", &sync).field("memory", &self.memory).finish()
    }
}
