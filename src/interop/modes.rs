//! The choices that a handoff is made of.

use std::fmt;

use crate::SemaphoreKind;

/// How the stream and Vulkan's queue wait for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyncMode {
    /// An imported timeline semaphore. The host takes no part.
    Timeline,
    /// An imported binary semaphore. The host takes no part.
    Binary,
    /// The fallback that works everywhere: a Vulkan timeline semaphore that is not imported. To signal it, the stream
    /// records an event, which a background thread waits for. Where the stream would wait for it, the calling thread
    /// blocks instead, though in a ring of several slots Vulkan has often finished already.
    Bridge,
    /// The calling thread waits for each side to finish before it starts the other.
    Host,
}

impl SyncMode {
    /// Every mode, the best first.
    pub const ALL: &[SyncMode] = &[SyncMode::Timeline, SyncMode::Binary, SyncMode::Bridge, SyncMode::Host];

    /// The kind of semaphore that the compute side imports in this mode, if any.
    pub fn imports(self) -> Option<SemaphoreKind> {
        match self {
            SyncMode::Timeline => Some(SemaphoreKind::Timeline),
            SyncMode::Binary => Some(SemaphoreKind::Binary),
            SyncMode::Bridge | SyncMode::Host => None,
        }
    }
}

impl fmt::Display for SyncMode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            SyncMode::Timeline => "timeline",
            SyncMode::Binary => "binary",
            SyncMode::Bridge => "bridge",
            SyncMode::Host => "host",
        })
    }
}

/// How the data gets from one side to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Memory {
    /// It does not move: both sides use one allocation.
    Shared,
    /// Each side has its own, and it is copied through the host. This works between any two devices.
    Staged,
}

impl Memory {
    /// Every path, the best first.
    pub const ALL: &[Memory] = &[Memory::Shared, Memory::Staged];
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Memory::Shared => "shared",
            Memory::Staged => "staged",
        })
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

/// How an image's pixels get from one side to the other. A kernel sees a pointer and a row pitch on every path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImagePath {
    /// They do not move: the image has linear tiling, and the compute side maps its memory.
    Linear,
    /// The compute side has a shared buffer, which Vulkan copies to and from an optimally tiled image.
    Copied,
    /// The same, with a buffer that is [staged](Memory::Staged) through the host.
    Staged,
}

impl ImagePath {
    /// Every path, the best first.
    pub const ALL: &[ImagePath] = &[ImagePath::Linear, ImagePath::Copied, ImagePath::Staged];

    /// Whether it shares memory.
    pub fn memory(self) -> Memory {
        if self == ImagePath::Staged { Memory::Staged } else { Memory::Shared }
    }
}

impl fmt::Display for ImagePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            ImagePath::Linear => "linear",
            ImagePath::Copied => "copied",
            ImagePath::Staged => "staged",
        })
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
