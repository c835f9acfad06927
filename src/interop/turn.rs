//! One side's turn with one slot: wait for the other side, work, signal.

use ash::vk;
use bytemuck::Pod;

use super::ring::Side;
use super::semaphore::wait_on_host;
use super::{Ring, SyncMode};
use crate::hip::Slice;
use crate::vulkan::{self, Point};
use crate::{Error, ErrorKind, Result};

impl<T: Pod> Ring<T> {
    /// Takes the next slot for the stream, which waits until Vulkan is done with it.
    ///
    /// In the bridge and host modes that wait is on the calling thread, as it is in the binary mode after a dropped
    /// Vulkan turn. It is an error if Vulkan has every slot.
    pub fn stream_turn(&mut self) -> Result<StreamTurn<'_, T>> {
        if self.ready_for_stream() == 0 {
            return Err(Error::invalid("every slot of the ring is with Vulkan", "take a `vulkan_turn` first"));
        }
        let index = (self.stream_turns % self.slots.len() as u64) as usize;
        if let Some((side, value)) = self.pending[index] {
            // SAFETY: `pending` holds only a signal that has been submitted, and forgets it once it is waited for.
            unsafe { self.signals.of(side, index).wait(&self.stream, value) }?;
            self.pending[index] = None;
            // After a dropped Vulkan turn, that was the stream's own signal. A binary one has to be used up before Vulkan
            // waits again: its queue could get there first, and take the signal from under the stream.
            if side == Side::Stream && self.sync() == SyncMode::Binary {
                self.stream.synchronize()?;
            }
        }
        // SAFETY: the stream has just waited for the slot.
        unsafe { self.slots[index].stream_acquire(&self.stream) }?;
        Ok(StreamTurn { ring: self, index })
    }

    /// Takes the next slot for Vulkan. It does not wait: the submit will. It is an error if the stream has every slot.
    pub fn vulkan_turn(&mut self) -> Result<VulkanTurn<'_, T>> {
        if self.ready_for_vulkan() == 0 {
            return Err(Error::invalid("every slot of the ring is with the stream", "take a `stream_turn` first"));
        }
        let index = (self.vulkan_turns % self.slots.len() as u64) as usize;
        // The turn counts from now, so dropping it, or even forgetting it, passes the slot on untouched.
        self.vulkan_turns += 1;
        Ok(VulkanTurn { ring: self, index })
    }
}

/// The stream's turn with a slot. Queue work on its [`slice`](Self::slice), then [`hand_over`](Self::hand_over).
///
/// Dropping it hands over too, and logs any error. The slot cannot be used afterwards:
///
/// ```compile_fail,E0505
/// # fn f(ring: &mut vkhip::Ring<u32>, stream: &vkhip::hip::Stream) -> vkhip::Result<()> {
/// let turn = ring.stream_turn()?;
/// let slot = turn.slice();
/// turn.hand_over()?;
/// stream.fill(slot, 0) // Vulkan has it now.
/// # }
/// ```
///
/// It cannot be handed over twice:
///
/// ```compile_fail,E0382
/// # fn f(ring: &mut vkhip::Ring<u32>) -> vkhip::Result<()> {
/// let turn = ring.stream_turn()?;
/// turn.hand_over()?;
/// turn.hand_over()
/// # }
/// ```
///
/// Vulkan cannot have a turn in the middle of it:
///
/// ```compile_fail,E0499
/// # fn f(ring: &mut vkhip::Ring<u32>) -> vkhip::Result<()> {
/// let turn = ring.stream_turn()?;
/// ring.vulkan_turn()?.read()?;
/// turn.hand_over()
/// # }
/// ```
///
/// And the ring cannot be freed under it:
///
/// ```compile_fail,E0505
/// # fn f(mut ring: vkhip::Ring<u32>) -> vkhip::Result<()> {
/// let turn = ring.stream_turn()?;
/// drop(ring);
/// turn.hand_over()
/// # }
/// ```
#[must_use = "dropping a turn hands the slot over at once"]
#[derive(Debug)]
pub struct StreamTurn<'a, T: Pod> {
    ring: &'a mut Ring<T>,
    index: usize,
}

impl<T: Pod> StreamTurn<'_, T> {
    /// Which slot this is.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The slot. Only the ring's own stream may use it. Its [`ptr`](Slice::ptr) is the same at every turn.
    pub fn slice(&self) -> Slice<'_, T> {
        self.ring.slots[self.index].hip().into()
    }

    /// Queues the signal that gives the slot to Vulkan. If that fails, the slot stays with the stream.
    pub fn hand_over(self) -> Result<()> {
        std::mem::ManuallyDrop::new(self).signal()
    }

    fn signal(&mut self) -> Result<()> {
        let (ring, index) = (&mut *self.ring, self.index);
        let number = ring.stream_turns + 1;
        // SAFETY: this turn acquired the slot, and Vulkan's next will wait for this signal. Turns are numbered upwards on
        // one stream, and a binary semaphore's last signal was used up by one side's wait or the other's.
        unsafe {
            ring.slots[index].stream_release(&ring.stream)?;
            ring.signals.of(Side::Stream, index).signal(&ring.stream, number)?;
        }
        (ring.stream_turns, ring.pending[index]) = (number, Some((Side::Stream, number)));
        Ok(())
    }
}

impl<T: Pod> Drop for StreamTurn<'_, T> {
    fn drop(&mut self) {
        self.signal().unwrap_or_else(|error| error.log_in_drop("a stream's turn"));
    }
}

/// Vulkan's turn with a slot.
///
/// Record [`acquire`](Self::acquire), your own commands and [`release`](Self::release), then [`submit`](Self::submit).
/// For tests and tools, [`read`](Self::read) and [`write`](Self::write) do all of that. Dropping it passes the slot on
/// untouched. It cannot be submitted twice:
///
/// ```compile_fail,E0382
/// # fn f(ring: &mut vkhip::Ring<u32>) -> vkhip::Result<()> {
/// let turn = ring.vulkan_turn()?;
/// turn.write(&[1])?;
/// turn.write(&[2])
/// # }
/// ```
#[must_use = "dropping a turn passes the slot on untouched"]
#[derive(Debug)]
pub struct VulkanTurn<'a, T: Pod> {
    ring: &'a mut Ring<T>,
    index: usize,
}

impl<T: Pod> VulkanTurn<'_, T> {
    /// Which slot this is.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The slot.
    pub fn buffer(&self) -> vk::Buffer {
        self.ring.slots[self.index].vulkan().raw()
    }

    /// Records what must come before your use of the slot: a barrier, or with staged memory a copy.
    ///
    /// What this and [`release`](Self::release) record depends on the slot alone, so it may be recorded once and reused.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, for the context's queue family.
    pub unsafe fn acquire(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.ring.slots[self.index].vulkan_acquire(commands) }
    }

    /// Records what must come after your use of the slot.
    ///
    /// # Safety
    /// As for [`acquire`](Self::acquire).
    pub unsafe fn release(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.ring.slots[self.index].vulkan_release(commands) }
    }

    /// Call this before a submit whose result you will present.
    ///
    /// All that a present waits for must have been submitted, and the bridge's signal is not until the stream gets to
    /// it. So in that mode this waits for the stream. In the others it does nothing.
    pub fn prepare_to_present(&self) -> Result<()> {
        match self.ring.pending[self.index] {
            Some((side, value)) if self.ring.sync() == SyncMode::Bridge => {
                let timeline = self.ring.signals.of(side, self.index).vulkan();
                wait_on_host(timeline, &self.ring.stream, value, "the stream's signal to Vulkan")
            }
            _ => Ok(()),
        }
    }

    /// Submits `commands` to the context's queue, with the ring's wait and signal and any of your own.
    ///
    /// # Safety
    /// As for [`vulkan::Device::submit`], and the commands use the slot only between `acquire` and `release`.
    pub unsafe fn submit(self, commands: &[vk::CommandBuffer], waits: &[Point], signals: &[Point]) -> Result<()> {
        let device = self.ring.device.clone();
        // SAFETY: the caller's promise, and all the ring's points are passed on.
        unsafe {
            self.submit_with(|ours, our_signals| {
                device.submit(commands, ours.iter().chain(waits), our_signals.iter().chain(signals))
            })
        }
    }

    /// Calls `submit` with the ring's waits and signals, to put in a submit of your own.
    ///
    /// # Safety
    /// If `submit` succeeds, it has submitted work that waits for all of the first list at every stage, signals all of
    /// the second, and uses the slot only between `acquire` and `release`. If it fails, it has submitted nothing. Every
    /// turn of a ring goes to the same queue.
    pub unsafe fn submit_with(self, submit: impl FnOnce(&[Point], &[Point]) -> Result<()>) -> Result<()> {
        let (ring, index) = (self.ring, self.index);
        let number = ring.vulkan_turns;
        let wait = ring.pending[index].map(|(side, value)| ring.signals.of(side, index).vulkan().at(value));
        let done = ring.signals.of(Side::Vulkan, index);
        match &ring.signals.progress {
            Some(progress) => submit(wait.as_slice(), &[done.vulkan().at(number), progress.at(number)]),
            None => submit(wait.as_slice(), &[done.vulkan().at(number)]),
        }?;
        (ring.submitted, ring.pending[index]) = (number, Some((Side::Vulkan, number)));
        match ring.sync() {
            SyncMode::Host => wait_on_host(done.vulkan(), &ring.stream, number, "Vulkan's submit"),
            _ => Ok(()),
        }
    }

    /// Has Vulkan copy the slot to the host, and waits for that.
    pub fn read(self) -> Result<Vec<T>> {
        let mut data = crate::util::zeros(self.ring.slots[self.index].hip().len())?;
        let host = self.host_buffer()?;
        let host = self.copy(host, true)?;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut data);
        // SAFETY: `host` is as large as `data`, and Vulkan has finished writing it.
        unsafe { host.address().copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        Ok(data)
    }

    /// Has Vulkan copy `data`, which is as long as the slot, into it, and waits for that.
    pub fn write(self, data: &[T]) -> Result<()> {
        let len = self.ring.slots[self.index].hip().len();
        if data.len() != len {
            return Err(Error::invalid(
                format!("cannot write {} elements to a slot of {len}", data.len()),
                "give a whole slot",
            ));
        }
        let host = self.host_buffer()?;
        // SAFETY: `host` is as large as `data`, and nothing else has it yet.
        unsafe { host.address().copy_from_nonoverlapping(data.as_ptr().cast(), size_of_val(data)) };
        self.copy(host, false).map(drop)
    }

    fn host_buffer(&self) -> Result<vulkan::Buffer> {
        vulkan::Buffer::mapped(&self.ring.device, self.ring.slots[self.index].vulkan().bytes())
    }

    fn copy(self, host: vulkan::Buffer, to_host: bool) -> Result<vulkan::Buffer> {
        let device = self.ring.device.clone();
        // A stream that has faulted shows here as its own error, rather than below as a timeout.
        self.prepare_to_present()?;
        // SAFETY: the commands use the slot between `acquire` and `release`. The ring keeps the slot until they have run,
        // and `host` is leaked if they may not have.
        let result = unsafe {
            let record = |commands| {
                let slot = self.ring.slots[self.index].vulkan();
                self.acquire(commands);
                if to_host {
                    host.copy_from(commands, slot)
                } else {
                    slot.copy_from(commands, &host)
                }
                self.release(commands);
                self
            };
            device.run_once(record, |commands, turn| turn.submit(&[commands], &[], &[]))
        };
        match result {
            Err(error) if error.kind() == ErrorKind::Timeout => {
                std::mem::forget(host);
                Err(error)
            }
            result => result.map(|()| host),
        }
    }
}
