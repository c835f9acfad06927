//! A few buffers or images that the stream and Vulkan take turns with. `turns` has the rules for that.

use std::marker::PhantomData;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::ring_core::Core;
use super::turns::{Lane, Taken, Turns};
use super::{
    Buffers, Context, Flow, ImagePath, Images, Memory, RingDesc, StreamHalf, StreamTurn, SyncMode, VulkanHalf,
    VulkanTurn,
};
use crate::hip::Stream;
use crate::{Error, Result};

/// A few buffers that the stream and Vulkan use in rotation, and the semaphores that order them.
///
/// Each buffer is a *slot*, and one side's exclusive use of a slot is a *turn*.
/// [`stream_turn`](Self::stream_turn) takes the next slot for the stream, and [`vulkan_turn`](Self::vulkan_turn) the next
/// one for Vulkan. A side waits only for signals that have already been queued, so a turn that is dropped, or a submit
/// that fails, cannot hang the other side. To give each side a thread of its own, [`split`](Self::split) it.
///
/// Dropping a ring waits for both sides' work on it. If that fails it is leaked, with a warning in the log.
pub struct Ring<T: Pod, K = Buffers> {
    kind: PhantomData<K>,
    core: Core<T>,
    skipped: Vec<Error>,
}

/// A ring of [images](crate::SharedImage). `T` is a pixel or a channel.
///
/// ```
/// use vkhip::{Context, ImageDesc, ImageRing, RingDesc, ash::vk, hip::Stream};
///
/// let context = Context::new()?;
/// let stream = Stream::new(context.hip())?;
/// let image = ImageDesc::new([3, 2], vk::Format::R8G8B8A8_UNORM);
/// let mut ring = ImageRing::<[u8; 4]>::new(&context, &stream, &RingDesc::images(image))?;
///
/// let turn = ring.stream_turn()?;
/// let second_row = turn.slice().slice(turn.pitch()..)?;
/// stream.fill(second_row, [255; 4])?;
/// turn.hand_over()?;
/// assert_eq!(ring.vulkan_turn()?.read()?, [[[0; 4]; 3], [[255; 4]; 3]].concat());
/// # Ok::<(), vkhip::Error>(())
/// ```
pub type ImageRing<T> = Ring<T, Images>;

impl<T: Pod> Ring<T> {
    /// Vulkan's buffer of each slot, for writing descriptor sets in advance. A turn's `index` picks among them.
    pub fn vulkan_buffers(&self) -> impl ExactSizeIterator<Item = vk::Buffer> {
        self.core.slots.iter().map(|slot| slot.buffer().raw())
    }
}

impl<T: Pod> ImageRing<T> {
    /// Vulkan's image and view of each slot, for making descriptor sets and framebuffers in advance.
    pub fn vulkan_images(&self) -> impl ExactSizeIterator<Item = (vk::Image, vk::ImageView)> {
        self.core.slots.iter().map(|slot| (slot.image().vulkan(), slot.image().view()))
    }

    /// How the pixels get from one side to the other.
    pub fn path(&self) -> ImagePath {
        self.core.slots[0].image().path()
    }
}

impl<T: Pod, K> Ring<T, K> {
    /// Makes a ring between `stream` and the context's Vulkan queue. Its slots' contents are unspecified at first.
    pub fn new(context: &Context, stream: &Stream, desc: &RingDesc<K>) -> Result<Self> {
        let mut skipped = Vec::new();
        let core = Core::new(context, stream, desc, &mut skipped)?;
        Ok(Self { kind: PhantomData, core, skipped })
    }

    /// Takes the next slot for the stream, which waits until Vulkan is done with it.
    ///
    /// In the bridge and host modes that wait is on the calling thread, as it is in the binary mode after a dropped
    /// Vulkan turn. It is an error if every slot is waiting for a Vulkan turn.
    pub fn stream_turn(&mut self) -> Result<StreamTurn<'_, T, K>> {
        self.take(Lane::Stream).map(|turn| StreamTurn::new(&self.core, turn, false))
    }

    /// Takes the next slot for Vulkan. It is an error if no slot is ready for Vulkan.
    ///
    /// It does not block: the turn's submit waits on the device. The exception is under
    /// [`Policy::NewestFrame`](crate::Policy::NewestFrame), where it blocks until the very first frame has finished.
    pub fn vulkan_turn(&mut self) -> Result<VulkanTurn<'_, T, K>> {
        self.take(Lane::Vulkan).map(|turn| VulkanTurn::new(&self.core, turn, false))
    }

    /// Takes the next slot that has come back from the stream, in a [`Flow::RoundTrip`]. It is an error if none has.
    pub fn return_turn(&mut self) -> Result<VulkanTurn<'_, T, K>> {
        self.take(Lane::Return).map(|turn| VulkanTurn::new(&self.core, turn, false))
    }

    /// With no other thread to pass it a slot, a lane that has none would wait in vain.
    fn take(&self, lane: Lane) -> Result<Taken> {
        if self.ready_for(lane) > 0 {
            return self.core.take_or_fail(lane);
        }
        let (cause, help) = match (lane, self.core.flow) {
            (Lane::Stream, _) => ("every slot of the ring is with Vulkan", "take a `vulkan_turn` first"),
            (Lane::Vulkan, Flow::RoundTrip) => {
                ("every slot of the ring is on its way round", "take a `return_turn` first")
            }
            (Lane::Vulkan, _) => ("every slot of the ring is with the stream", "take a `stream_turn` first"),
            (Lane::Return, Flow::RoundTrip) => ("no slot has come back from the stream", "take a `stream_turn` first"),
            (Lane::Return, _) => return self.core.take_or_fail(lane),
        };
        Err(Error::invalid(cause, help))
    }

    /// Makes a half for each side. They may go to different threads, and hold turns at the same time.
    ///
    /// ```
    /// # use vkhip::{Context, ErrorKind, Ring, RingDesc, hip::Stream};
    /// # let context = Context::new()?;
    /// # let stream = Stream::new(context.hip())?;
    /// let (mut producer, mut consumer) = Ring::<u32>::new(&context, &stream, &RingDesc::new(1))?.split();
    /// std::thread::spawn(move || {
    ///     (0..10).try_for_each(|frame| {
    ///         let turn = producer.turn()?;
    ///         stream.fill(turn.slice(), frame)?;
    ///         turn.hand_over()
    ///     })
    /// });
    /// for frame in 0..10 {
    ///     assert_eq!(consumer.turn()?.read()?, [frame]);
    /// }
    /// assert_eq!(consumer.turn().unwrap_err().kind(), ErrorKind::Disconnected);
    /// # Ok::<(), vkhip::Error>(())
    /// ```
    pub fn split(self) -> (StreamHalf<T, K>, VulkanHalf<T, K>) {
        self.core.board.look(Turns::skip_vulkans);
        let core = Arc::new(self.core);
        (StreamHalf::new(core.clone()), VulkanHalf::new(core))
    }

    #[cfg(feature = "wgpu-31")]
    pub(crate) fn all_slots(&self) -> &[super::Slot<T>] {
        &self.core.slots
    }

    /// How many slots it has.
    pub fn slots(&self) -> usize {
        self.core.slots.len()
    }

    /// The sync mode in use.
    pub fn sync(&self) -> SyncMode {
        self.core.signals.mode
    }

    /// The memory path in use.
    pub fn memory(&self) -> Memory {
        self.core.slots[0].memory()
    }

    /// Why better modes and paths were passed over, if any were.
    pub fn skipped(&self) -> &[Error] {
        &self.skipped
    }

    /// Records what [`VulkanTurn::acquire`] would for the slot with this index, for commands that are recorded in advance.
    ///
    /// # Safety
    /// As for that, `index` is a slot's, and the commands are submitted only in Vulkan's turns with that slot.
    pub unsafe fn acquire(&self, index: usize, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.core.slots[index].vulkan_acquire(commands) }
    }

    /// The same for [`VulkanTurn::release`].
    ///
    /// # Safety
    /// As for [`acquire`](Self::acquire).
    pub unsafe fn release(&self, index: usize, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.core.slots[index].vulkan_release(commands) }
    }

    /// How many turns the stream can take before Vulkan has another.
    pub fn ready_for_stream(&self) -> usize {
        self.ready_for(Lane::Stream)
    }

    /// How many turns Vulkan can take before the stream has another. Return turns are not counted.
    pub fn ready_for_vulkan(&self) -> usize {
        self.ready_for(Lane::Vulkan)
    }

    fn ready_for(&self, lane: Lane) -> usize {
        // The ring is not borrowed, so Vulkan's last turn is over even if it has not been dropped yet.
        self.core.board.look(Turns::skip_vulkans);
        self.core.board.look(|turns| turns.ready_for(lane))
    }

    /// Waits until both sides have finished all that they were given.
    pub fn synchronize(&self) -> Result<()> {
        self.core.synchronize_stream()?;
        self.core.wait_for_vulkan("Vulkan to finish with a ring")
    }
}

impl<T: Pod, K> std::fmt::Debug for Ring<T, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (slots, sync) = (self.slots(), self.sync());
        f.debug_struct("Ring").field("slots", &slots).field("sync", &sync).field("memory", &self.memory()).finish()
    }
}
