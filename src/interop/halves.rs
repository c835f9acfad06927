//! The two halves of a ring, for two threads.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use bytemuck::Pod;

use super::ring_core::Core;
use super::turns::{Lane, Side};
use super::{Buffers, StreamTurn, VulkanTurn};
use crate::Result;
use crate::hip::Stream;

/// The stream's half of a [split](super::Ring::split) ring.
///
/// Once the other half has been dropped, or its thread has panicked, this one still gets the frames that were sent to it.
/// After those, each turn is an [`ErrorKind::Disconnected`](crate::ErrorKind::Disconnected). The last half frees the ring.
pub struct StreamHalf<T: Pod, K = Buffers> {
    kind: PhantomData<K>,
    core: Arc<Core<T>>,
}

/// Vulkan's half of a [split](super::Ring::split) ring. It disconnects as a [`StreamHalf`] does.
pub struct VulkanHalf<T: Pod, K = Buffers> {
    kind: PhantomData<K>,
    core: Arc<Core<T>>,
}

impl<T: Pod, K> StreamHalf<T, K> {
    pub(super) fn new(core: Arc<Core<T>>) -> Self {
        Self { kind: PhantomData, core }
    }

    /// Waits for the stream's next slot, for at most the device's timeout.
    pub fn turn(&mut self) -> Result<StreamTurn<'_, T, K>> {
        self.core.take_or_fail(Lane::Stream).map(|turn| StreamTurn::new(&self.core, turn, true))
    }

    /// Waits for at most `timeout`, and gives `None` if there is no slot by then.
    pub fn turn_within(&mut self, timeout: Duration) -> Result<Option<StreamTurn<'_, T, K>>> {
        Ok(self.core.take(Lane::Stream, timeout)?.map(|turn| StreamTurn::new(&self.core, turn, true)))
    }

    /// Takes the next slot only if that needs no wait on the host.
    pub fn try_turn(&mut self) -> Result<Option<StreamTurn<'_, T, K>>> {
        self.turn_within(Duration::ZERO)
    }

    /// The stream that the ring was made with.
    pub fn stream(&self) -> &Stream {
        &self.core.stream
    }

    /// Waits until the stream has finished its turns so far, and the other half can see that.
    pub fn synchronize(&self) -> Result<()> {
        self.core.synchronize_stream()
    }
}

impl<T: Pod, K> VulkanHalf<T, K> {
    pub(super) fn new(core: Arc<Core<T>>) -> Self {
        Self { kind: PhantomData, core }
    }

    /// Waits for Vulkan's next slot, for at most the device's timeout.
    pub fn turn(&mut self) -> Result<VulkanTurn<'_, T, K>> {
        self.core.take_or_fail(Lane::Vulkan).map(|turn| VulkanTurn::new(&self.core, turn, true))
    }

    /// Waits for at most `timeout`, and gives `None` if there is no slot by then.
    pub fn turn_within(&mut self, timeout: Duration) -> Result<Option<VulkanTurn<'_, T, K>>> {
        Ok(self.core.take(Lane::Vulkan, timeout)?.map(|turn| VulkanTurn::new(&self.core, turn, true)))
    }

    /// Takes the next slot only if there is one now.
    pub fn try_turn(&mut self) -> Result<Option<VulkanTurn<'_, T, K>>> {
        self.turn_within(Duration::ZERO)
    }

    /// Waits for the next slot to come back in a [round trip](crate::Flow::RoundTrip), for at most the device's timeout.
    pub fn return_turn(&mut self) -> Result<VulkanTurn<'_, T, K>> {
        self.core.take_or_fail(Lane::Return).map(|turn| VulkanTurn::new(&self.core, turn, true))
    }

    /// Waits for at most `timeout`, which may be zero, and gives `None` if no slot has come back by then.
    pub fn return_turn_within(&mut self, timeout: Duration) -> Result<Option<VulkanTurn<'_, T, K>>> {
        Ok(self.core.take(Lane::Return, timeout)?.map(|turn| VulkanTurn::new(&self.core, turn, true)))
    }

    /// How many slots the ring has.
    pub fn slots(&self) -> usize {
        self.core.slots.len()
    }

    /// Waits until Vulkan has finished its turns so far.
    pub fn synchronize(&self) -> Result<()> {
        self.core.wait_for_vulkan("Vulkan to finish with a ring")
    }
}

impl<T: Pod, K> Drop for StreamHalf<T, K> {
    fn drop(&mut self) {
        self.core.board.leave(Side::Stream);
    }
}

impl<T: Pod, K> Drop for VulkanHalf<T, K> {
    fn drop(&mut self) {
        self.core.board.leave(Side::Vulkan);
    }
}

impl<T: Pod, K> std::fmt::Debug for StreamHalf<T, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("StreamHalf").field("slots", &self.core.slots.len()).finish_non_exhaustive()
    }
}

impl<T: Pod, K> std::fmt::Debug for VulkanHalf<T, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("VulkanHalf").field("slots", &self.core.slots.len()).finish_non_exhaustive()
    }
}
