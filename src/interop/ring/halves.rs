//! The two halves of a ring, for two threads.

use std::sync::Arc;
use std::time::Duration;

use bytemuck::Pod;

use super::turns::{Side, TurnKind};
use super::{Buffers, Ring, StreamTurn, VulkanTurn};
use crate::Result;
use crate::hip::Stream;
use crate::util::impl_debug;

/// The stream's half of a [split](Ring::split) ring.
///
/// Once the other half has been dropped, or its thread has panicked, this one still gets the frames that were sent to it.
/// After those, each turn fails with [`ErrorKind::Disconnected`](crate::ErrorKind::Disconnected). Dropping the last half frees
/// the ring.
pub struct StreamHalf<T: Pod, K = Buffers>(pub(super) Arc<Ring<T, K>>);

/// Vulkan's half of a [split](Ring::split) ring. It disconnects as a [`StreamHalf`] does.
pub struct VulkanHalf<T: Pod, K = Buffers>(pub(super) Arc<Ring<T, K>>);

impl<T: Pod, K> StreamHalf<T, K> {
    /// Waits for the stream's next slot, for at most the device's timeout.
    pub fn turn(&mut self) -> Result<StreamTurn<'_, T, K>> {
        StreamTurn::begin(&self.0, self.0.timeout(), true)?.ok_or_else(|| self.0.timed_out(TurnKind::Stream))
    }

    /// Waits for the stream's next slot for at most `timeout`. Returns `None` if there is none by then.
    pub fn turn_within(&mut self, timeout: Duration) -> Result<Option<StreamTurn<'_, T, K>>> {
        StreamTurn::begin(&self.0, timeout, true)
    }

    /// Takes the next slot only if that needs no wait on the host.
    pub fn try_turn(&mut self) -> Result<Option<StreamTurn<'_, T, K>>> {
        self.turn_within(Duration::ZERO)
    }

    /// The stream that the ring was made with.
    pub fn stream(&self) -> &Stream {
        &self.0.stream
    }

    /// Waits until the stream has finished its turns so far, and the other half can see that.
    pub fn synchronize(&self) -> Result<()> {
        self.0.wait_for_stream()
    }
}

impl<T: Pod, K> VulkanHalf<T, K> {
    /// Waits for Vulkan's next slot, for at most the device's timeout.
    pub fn turn(&mut self) -> Result<VulkanTurn<'_, T, K>> {
        VulkanTurn::begin(&self.0, TurnKind::Vulkan, self.0.timeout(), true)?
            .ok_or_else(|| self.0.timed_out(TurnKind::Vulkan))
    }

    /// Waits for Vulkan's next slot for at most `timeout`. Returns `None` if there is none by then.
    pub fn turn_within(&mut self, timeout: Duration) -> Result<Option<VulkanTurn<'_, T, K>>> {
        VulkanTurn::begin(&self.0, TurnKind::Vulkan, timeout, true)
    }

    /// Takes the next slot only if there is one now.
    pub fn try_turn(&mut self) -> Result<Option<VulkanTurn<'_, T, K>>> {
        self.turn_within(Duration::ZERO)
    }

    /// Waits for the next slot to come back in a [round trip](crate::Flow::RoundTrip), for at most the device's timeout.
    pub fn return_turn(&mut self) -> Result<VulkanTurn<'_, T, K>> {
        VulkanTurn::begin(&self.0, TurnKind::Return, self.0.timeout(), true)?
            .ok_or_else(|| self.0.timed_out(TurnKind::Return))
    }

    /// Waits for a slot to come back for at most `timeout`, which may be zero. Returns `None` if none has by then.
    pub fn return_turn_within(&mut self, timeout: Duration) -> Result<Option<VulkanTurn<'_, T, K>>> {
        VulkanTurn::begin(&self.0, TurnKind::Return, timeout, true)
    }

    /// How many slots the ring has.
    pub fn slots(&self) -> usize {
        self.0.slots.len()
    }

    /// Waits until Vulkan has finished its turns so far.
    pub fn synchronize(&self) -> Result<()> {
        self.0.wait_for_vulkan("Vulkan to finish with a ring")
    }
}

impl<T: Pod, K> Drop for StreamHalf<T, K> {
    fn drop(&mut self) {
        self.0.turns.leave(Side::Stream);
    }
}

impl<T: Pod, K> Drop for VulkanHalf<T, K> {
    fn drop(&mut self) {
        self.0.turns.leave(Side::Vulkan);
    }
}

impl_debug!([T: Pod, K] StreamHalf<T, K>, |half| slots = half.0.slots.len());

impl_debug!([T: Pod, K] VulkanHalf<T, K>, |half| slots = half.0.slots.len());
