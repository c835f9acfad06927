//! The settings for a new ring.

use std::marker::PhantomData;

use crate::{Error, ImageDesc, Memory, Result, SyncMode};

const MAX_SLOTS: usize = 64;

/// Marks a ring whose slots are buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffers {}

/// Marks a ring whose slots are images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Images {}

/// The settings for a new [`Ring`](super::Ring).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RingDesc<K = Buffers> {
    pub(super) shape: Shape,
    pub(super) slots: usize,
    pub(super) flow: Flow,
    pub(super) policy: Policy,
    pub(super) sync: Option<SyncMode>,
    pub(super) memory: Option<Memory>,
    kind: PhantomData<K>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Buffer(usize),
    Image(ImageDesc),
}

impl RingDesc {
    /// Three slots of `len` elements, which the stream writes and Vulkan reads, with the best sync mode and memory
    /// path that work.
    pub fn new(len: usize) -> Self {
        Self::of(Shape::Buffer(len))
    }
}

impl RingDesc<Images> {
    /// Describes an [`ImageRing`](super::ImageRing), with an image in each slot and the defaults of [`RingDesc::new`].
    pub fn images(image: ImageDesc) -> Self {
        Self::of(Shape::Image(image))
    }
}

impl<K> RingDesc<K> {
    fn of(shape: Shape) -> Self {
        Self {
            shape,
            slots: 3,
            flow: Flow::ToVulkan,
            policy: Policy::EveryFrame,
            sync: None,
            memory: None,
            kind: PhantomData,
        }
    }

    /// Sets the number of slots: 1 to 64.
    ///
    /// A GPU takes a few hundred microseconds to switch from one API to the other and back. A ring of k slots pays that
    /// once in k frames, and adds up to k frames of latency. Two or three suit a window.
    pub fn slots(self, slots: usize) -> Self {
        Self { slots, ..self }
    }

    /// Sets which way the data goes.
    pub fn flow(self, flow: Flow) -> Self {
        Self { flow, ..self }
    }

    /// Sets what happens when one side is faster than the other.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Requires this sync mode, with no fallback. With `None`, the best that works is taken.
    pub fn sync(self, sync: impl Into<Option<SyncMode>>) -> Self {
        Self { sync: sync.into(), ..self }
    }

    /// Requires this memory path, with no fallback. With `None`, the best that works is taken.
    pub fn memory(self, memory: impl Into<Option<Memory>>) -> Self {
        Self { memory: memory.into(), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { slots, flow, policy, .. } = *self;
        if !(1..=MAX_SLOTS).contains(&slots) {
            return Err(Error::invalid(
                format!("a ring cannot have {slots} slots"),
                format!("give it 1 to {MAX_SLOTS}"),
            ));
        }
        if policy == Policy::NewestFrame && (slots < 3 || !matches!(flow, Flow::ToVulkan | Flow::ToStream)) {
            let cause = format!("a ring of {slots} slots with the flow {flow:?} cannot keep the newest frame");
            return Err(Error::invalid(cause, "give it three slots or more, and `Flow::ToVulkan` or `Flow::ToStream`"));
        }
        Ok(())
    }
}

/// Which way a ring's data goes. It decides who has the slots at first, and which copies staged memory makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// The stream writes and Vulkan reads. The stream starts.
    ToVulkan,
    /// Vulkan writes and the stream reads. Vulkan starts.
    ToStream,
    /// Each side sees what the other wrote. The stream starts.
    Both,
    /// Vulkan writes, the stream changes that, and Vulkan reads the result in a [`return_turn`](crate::Ring::return_turn).
    /// The slot is then Vulkan's to write again.
    RoundTrip,
}

impl Flow {
    pub(super) fn reaches_vulkan(self) -> bool {
        self != Flow::ToStream
    }

    pub(super) fn reaches_stream(self) -> bool {
        self != Flow::ToVulkan
    }
}

/// What a ring does when one side is faster than the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// The slots go round in order, and nothing is skipped. When every slot is full, the producer waits.
    EveryFrame,
    /// Like a mailbox swapchain. The producer never waits for the consumer, which gets the newest frame that has
    /// finished on the device, or the last one again. It needs at least three slots, and [`Flow::ToVulkan`] or
    /// [`Flow::ToStream`].
    ///
    /// The producer gets the slots in no fixed order, so it must write all of each. The consumer only reads. If the
    /// producer queues frames faster than its device runs them, more slots give the consumer more and fresher frames.
    NewestFrame,
}
