//! A few buffers or images that the stream and Vulkan take turns with.
//!
//! | File | Job |
//! |---|---|
//! | `stream_turn.rs` | The stream waits, works and signals. |
//! | `vulkan_turn.rs` | A Vulkan submit waits, works and signals. |
//! | `slot.rs` | The memory, and the barriers at each end of a turn. `allocate.rs` makes it. |
//! | `signals.rs` | Which semaphore carries which signal |
//! | `turns/` | The state machine that says whose turn it is. `shared_turns.rs` puts a lock round it. |

mod allocate;
mod desc;
mod halves;
mod readback;
mod shared_turns;
mod signals;
mod slot;
mod stream_turn;
mod turns;
mod vulkan_turn;

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use bytemuck::Pod;
pub use desc::{Buffers, Flow, Images, Policy, RingDesc};
pub use halves::{StreamHalf, VulkanHalf};
use shared_turns::SharedTurns;
use signals::Signals;
pub(crate) use slot::Slot;
pub use stream_turn::StreamTurn;
use turns::{TurnKind, Turns};
pub use vulkan_turn::VulkanTurn;

use super::fallback::{best_of, wait_on_host};
use crate::freeing::unless_in_use;
use crate::hip::{Stream, host};
use crate::util::impl_debug;
use crate::{Context, Error, ImagePath, Memory, Result, SyncMode};

/// A few buffers that the stream and Vulkan use in rotation, and the semaphores that order them.
///
/// Each buffer is a *slot*, and one side's exclusive use of a slot is a *turn*.
/// [`stream_turn`](Self::stream_turn) takes the next slot for the stream, and [`vulkan_turn`](Self::vulkan_turn) the next
/// one for Vulkan. A side waits only for signals that have already been queued, so a turn that is dropped, or a submit
/// that fails, cannot hang the other side. To give each side a thread of its own, [`split`](Self::split) it.
///
/// Dropping a ring waits for both sides' work on it. If that fails it is leaked, with a warning in the log.
pub struct Ring<T: Pod, K = Buffers> {
    pub(crate) slots: Vec<Slot<T>>,
    turns: Arc<SharedTurns>,
    signals: Arc<Signals>,
    stream: Stream,
    flow: Flow,
    kind: PhantomData<K>,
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
        self.slots.iter().map(|slot| slot.buffer().raw())
    }
}

impl<T: Pod> ImageRing<T> {
    /// Vulkan's image and view of each slot, for making descriptor sets and framebuffers in advance.
    pub fn vulkan_images(&self) -> impl ExactSizeIterator<Item = (vk::Image, vk::ImageView)> {
        self.slots.iter().map(|slot| (slot.image().image.raw(), slot.image().image.view()))
    }

    /// The distance from the start of one row to the start of the next, in elements. It is the same in every slot.
    pub fn pitch(&self) -> usize {
        self.slots[0].image().pitch
    }

    /// How the pixels get from one side to the other.
    pub fn path(&self) -> ImagePath {
        self.slots[0].path()
    }
}

impl<T: Pod, K> Ring<T, K> {
    /// Makes a ring between `stream` and the context's Vulkan queue. Its slots' contents are unspecified at first.
    pub fn new(context: &Context, stream: &Stream, desc: &RingDesc<K>) -> Result<Self> {
        context.hip().require_own("the stream", stream.device())?;
        desc.check()?;
        let mut skipped = Vec::new();
        let modes = if desc.sync.is_some() { desc.sync.as_slice() } else { SyncMode::ALL };
        let signals = best_of(modes, &mut skipped, |mode| Signals::new(context, stream, mode, desc))?;
        let slots = allocate::new_slots(context, desc, &mut skipped)?;
        for slot in &slots {
            slot.hip.keep_from_streams();
        }
        let turns = Turns::new(desc.slots, desc.flow, desc.policy, signals.mode == SyncMode::Binary);
        let turns = Arc::new(SharedTurns::new(turns));
        Ok(Self { slots, turns, signals, stream: stream.clone(), flow: desc.flow, kind: PhantomData, skipped })
    }

    /// Takes the next slot for the stream, which waits until Vulkan is done with it.
    ///
    /// In the bridge and host modes the calling thread does that waiting. It also blocks in the binary mode, after a dropped
    /// Vulkan turn. Fails if every slot is waiting for a Vulkan turn.
    pub fn stream_turn(&mut self) -> Result<StreamTurn<'_, T, K>> {
        self.require_a_slot(TurnKind::Stream)?;
        StreamTurn::begin(self, self.timeout(), false)?.ok_or_else(|| self.timed_out(TurnKind::Stream))
    }

    /// Takes the next slot for Vulkan. It is an error if no slot is ready for Vulkan.
    ///
    /// This call does not block: the turn's submit waits on the device. The exception is under
    /// [`Policy::NewestFrame`](crate::Policy::NewestFrame), where it blocks until the very first frame has finished.
    pub fn vulkan_turn(&mut self) -> Result<VulkanTurn<'_, T, K>> {
        self.require_a_slot(TurnKind::Vulkan)?;
        VulkanTurn::begin(self, TurnKind::Vulkan, self.timeout(), false)?
            .ok_or_else(|| self.timed_out(TurnKind::Vulkan))
    }

    /// Takes the next slot that has come back from the stream, in a [`Flow::RoundTrip`]. It is an error if none has.
    pub fn return_turn(&mut self) -> Result<VulkanTurn<'_, T, K>> {
        self.require_a_slot(TurnKind::Return)?;
        VulkanTurn::begin(self, TurnKind::Return, self.timeout(), false)?
            .ok_or_else(|| self.timed_out(TurnKind::Return))
    }

    /// Fails at once if no slot is ready for `turn_kind`. In an unsplit ring, no other thread could supply one.
    fn require_a_slot(&self, turn_kind: TurnKind) -> Result<()> {
        if self.ready_for(turn_kind) > 0 {
            return Ok(());
        }
        let (cause, help) = match (turn_kind, self.flow) {
            (TurnKind::Stream, _) => ("every slot of the ring is with Vulkan", "take a `vulkan_turn` first"),
            (TurnKind::Vulkan, Flow::RoundTrip) => {
                ("every slot of the ring is on its way round", "take a `return_turn` first")
            }
            (TurnKind::Vulkan, _) => ("every slot of the ring is with the stream", "take a `stream_turn` first"),
            (TurnKind::Return, Flow::RoundTrip) => {
                ("no slot has come back from the stream", "take a `stream_turn` first")
            }
            (TurnKind::Return, _) => return Ok(()), // The turn itself refuses that.
        };
        Err(Error::invalid(cause, help))
    }

    fn timeout(&self) -> Duration {
        self.stream.device().timeout()
    }

    /// Makes the error for a turn that timed out. If the stream has faulted, returns that error instead, since it says more.
    fn timed_out(&self, turn_kind: TurnKind) -> Error {
        let what = match turn_kind {
            TurnKind::Stream => "Vulkan's signal to the stream, or the stream to use it up",
            TurnKind::Vulkan | TurnKind::Return => "the stream to hand a slot over",
        };
        self.stream.check_alive().err().unwrap_or_else(|| Error::timeout(what, self.timeout()))
    }

    /// Splits the ring into a half for each side. The halves may go to different threads, and hold turns at the same time.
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
        self.turns.with(Turns::skip_vulkan_turn);
        let ring = Arc::new(self);
        (StreamHalf(ring.clone()), VulkanHalf(ring))
    }

    /// How many slots the ring has.
    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    /// The sync mode in use.
    pub fn sync(&self) -> SyncMode {
        self.signals.mode
    }

    /// The memory path in use.
    pub fn memory(&self) -> Memory {
        self.slots[0].path().memory()
    }

    /// Why better modes and paths were passed over, if any were.
    pub fn skipped(&self) -> &[Error] {
        &self.skipped
    }

    /// Records what [`VulkanTurn::acquire`] would for the slot with this index, for commands that are recorded in advance.
    ///
    /// # Safety
    /// As for [`VulkanTurn::acquire`]. Also, `index` is a slot's index, and the commands are submitted only in Vulkan's turns
    /// with that slot.
    pub unsafe fn acquire(&self, index: usize, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.slots[index].vulkan_acquire(commands) }
    }

    /// Records what [`VulkanTurn::release`] would for the slot with this index, for commands that are recorded in advance.
    ///
    /// # Safety
    /// As for [`acquire`](Self::acquire).
    pub unsafe fn release(&self, index: usize, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.slots[index].vulkan_release(commands) }
    }

    /// How many turns the stream can take before Vulkan has another.
    pub fn ready_for_stream(&self) -> usize {
        self.ready_for(TurnKind::Stream)
    }

    /// How many turns Vulkan can take before the stream has another. Return turns are not counted.
    pub fn ready_for_vulkan(&self) -> usize {
        self.ready_for(TurnKind::Vulkan)
    }

    fn ready_for(&self, turn_kind: TurnKind) -> usize {
        // No turn borrows the ring now, so Vulkan's last turn is over even if it has not been dropped yet.
        self.turns.with(Turns::skip_vulkan_turn);
        self.turns.with(|turns| turns.ready_for(turn_kind))
    }

    /// Waits until both sides have finished all their queued work.
    pub fn synchronize(&self) -> Result<()> {
        self.wait_for_stream()?;
        self.wait_for_vulkan("Vulkan to finish with a ring")
    }

    /// Waits for the stream's work and also for its last signal, which a bridge gives a moment later.
    fn wait_for_stream(&self) -> Result<()> {
        let last = self.turns.with(|turns| turns.last_from_stream());
        self.stream.synchronize()?;
        self.signals.wait_for_bridge(last, &self.stream)
    }

    /// Waits for Vulkan's submitted turns. If the stream has faulted, returns the stream's error and not a timeout.
    fn wait_for_vulkan(&self, what: &str) -> Result<()> {
        let last = self.turns.with(|turns| turns.submitted());
        wait_on_host(self.signals.finished(), &self.stream, last, what)
    }
}

impl<T: Pod, K> Drop for Ring<T, K> {
    fn drop(&mut self) {
        let slots = std::mem::take(&mut self.slots);
        let signals = self.signals.clone();
        let submitted = self.turns.with(|turns| turns.submitted());
        host::outside("a ring", move || drop(unless_in_use(signals.drain(submitted), "a ring", (slots, signals))));
    }
}

impl_debug!([T: Pod, K] Ring<T, K>, |ring| slots = ring.slots(), sync = ring.sync(), memory = ring.memory());
