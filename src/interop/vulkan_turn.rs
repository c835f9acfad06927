//! Vulkan's turn with one slot: a submit that waits for the stream, works, and signals.

use ash::vk;
use bytemuck::Pod;

use super::SyncMode;
use super::semaphore::wait_on_host;
use super::signals::Signals;
use super::slot::Slot;
use super::turns::Turns;
use crate::hip::Stream;
use crate::vulkan::{self, Point};
use crate::{Error, ErrorKind, Result};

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
pub struct VulkanTurn<'a, T: Pod> {
    turns: &'a mut Turns,
    slot: &'a Slot<T>,
    index: usize,
    signals: &'a Signals,
    stream: &'a Stream,
}

impl<'a, T: Pod> VulkanTurn<'a, T> {
    pub(super) fn take(
        turns: &'a mut Turns,
        slots: &'a [Slot<T>],
        signals: &'a Signals,
        stream: &'a Stream,
    ) -> Result<Self> {
        let index = turns.take_for_vulkan()?;
        Ok(Self { turns, slot: &slots[index], index, signals, stream })
    }

    /// Which slot this is.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The slot.
    pub fn buffer(&self) -> vk::Buffer {
        self.slot.vulkan().raw()
    }

    /// Records what must come before your use of the slot: a barrier, or with staged memory a copy.
    ///
    /// What this and [`release`](Self::release) record depends on the slot alone, so it may be recorded once and reused.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, for the context's queue family.
    pub unsafe fn acquire(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.slot.vulkan_acquire(commands) }
    }

    /// Records what must come after your use of the slot.
    ///
    /// # Safety
    /// As for [`acquire`](Self::acquire).
    pub unsafe fn release(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.slot.vulkan_release(commands) }
    }

    /// Call this before a submit whose result you will present.
    ///
    /// All that a present waits for must have been submitted, and the bridge's signal is not until the stream gets to
    /// it. So in that mode this waits for the stream. In the others it does nothing.
    pub fn prepare_to_present(&self) -> Result<()> {
        match self.turns.vulkan_waits_for() {
            Some(signal) if self.signals.mode == SyncMode::Bridge => {
                let timeline = self.signals.carrying(signal).vulkan();
                wait_on_host(timeline, self.stream, signal.value, "the stream's signal to Vulkan")
            }
            _ => Ok(()),
        }
    }

    /// Submits `commands` to the context's queue, with the ring's wait and signal and any of your own.
    ///
    /// # Safety
    /// As for [`vulkan::Device::submit`], and the commands use the slot only between `acquire` and `release`.
    pub unsafe fn submit(self, commands: &[vk::CommandBuffer], waits: &[Point], signals: &[Point]) -> Result<()> {
        let device = self.device();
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
        self.turns.submit(|wait, done| self.signals.submit(wait, done, submit))?;
        if self.signals.mode == SyncMode::Host { self.wait_for_submit() } else { Ok(()) }
    }

    /// Has Vulkan copy the slot to the host, and waits for that.
    pub fn read(self) -> Result<Vec<T>> {
        let mut data = crate::util::zeros(self.slot.hip().len())?;
        let host = self.host_buffer()?;
        let host = self.copy(host, true)?;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut data);
        // SAFETY: `host` is as large as `data`, and Vulkan has finished writing it.
        unsafe { host.address().copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        Ok(data)
    }

    /// Has Vulkan copy `data`, which is as long as the slot, into it, and waits for that.
    pub fn write(self, data: &[T]) -> Result<()> {
        let len = self.slot.hip().len();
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

    fn device(&self) -> &'a vulkan::Device {
        self.slot.vulkan().device()
    }

    /// If the stream has faulted, this gives its error and not a timeout.
    fn wait_for_submit(&self) -> Result<()> {
        wait_on_host(self.signals.finished(), self.stream, self.turns.submitted(), "Vulkan's submit")
    }

    fn host_buffer(&self) -> Result<vulkan::Buffer> {
        vulkan::Buffer::mapped(self.device(), self.slot.vulkan().bytes())
    }

    fn copy(self, host: vulkan::Buffer, to_host: bool) -> Result<vulkan::Buffer> {
        // In the bridge's mode, a stream that has faulted or stalled shows here, before anything has been submitted.
        self.prepare_to_present()?;
        let (device, slot) = (self.device(), self.slot.vulkan());
        let (to, from) = if to_host { (&host, slot) } else { (slot, &host) };
        // SAFETY: the commands use the slot between `acquire` and `release`. The ring keeps the slot until they have run,
        // and `host` is kept if they may not have.
        let result = unsafe {
            let record = |commands| {
                self.acquire(commands);
                to.copy_from(commands, from);
                self.release(commands);
                self
            };
            device.run_once(record, |commands, turn| {
                let submit = |waits: &[Point], signals: &[Point]| device.submit(&[commands], waits, signals);
                turn.turns.submit(|wait, done| turn.signals.submit(wait, done, submit))?;
                turn.wait_for_submit()
            })
        };
        match result {
            Err(error) if error.kind() == ErrorKind::Timeout => {
                drop(device.keep(host));
                Err(error)
            }
            result => result.map(|()| host),
        }
    }
}

impl<T: Pod> std::fmt::Debug for VulkanTurn<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("VulkanTurn").field("index", &self.index).finish_non_exhaustive()
    }
}
