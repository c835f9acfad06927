//! What takes the place of shared memory when there is none: a buffer on each side, and copies through the host.
//!
//! ```text
//! device buffer  ⇄  pinned buffer  ⇄  mapped Vulkan buffer  ⇄  Vulkan's buffer
//!              stream         host function            Vulkan
//! ```
//!
//! The stream queues its two hops like any other work, so every sync mode orders them.

use std::sync::Arc;

use bytemuck::Pod;

use super::Context;
use crate::hip::{self, Place, Stream};
use crate::{Result, vulkan};

pub(super) struct StagedBuffer<T> {
    pub hip: hip::Buffer<T>,
    pinned: hip::Buffer<T>,
    pub mapped: Arc<vulkan::Buffer>,
    pub vulkan: Arc<vulkan::Buffer>,
}

impl<T: Pod> StagedBuffer<T> {
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        let bytes = crate::util::bytes_of::<T>(len)? as u64;
        Ok(Self {
            vulkan: Arc::new(context.hip().making_room(|| vulkan::Buffer::local(context.vulkan(), bytes))?),
            mapped: Arc::new(vulkan::Buffer::mapped(context.vulkan(), bytes)?),
            hip: hip::Buffer::new(context.hip(), len)?,
            pinned: hip::Buffer::new_in(context.hip(), len, Place::Pinned)?,
        })
    }

    /// Queues the stream's hops towards Vulkan.
    ///
    /// # Safety
    /// Vulkan does not use the mapped buffer while the stream runs this.
    pub unsafe fn send(&self, stream: &Stream) -> Result<()> {
        stream.copy(&self.pinned, &self.hip)?;
        let (pinned, mapped) = (self.pinned.address_for(stream), self.mapped.clone());
        // SAFETY: both are host memory of this size. The closure holds one, and the other is not freed under queued work.
        stream
            .host_fn(move || unsafe { mapped.address().copy_from_nonoverlapping(pinned as _, mapped.bytes() as usize) })
    }

    /// Queues the stream's hops from Vulkan.
    ///
    /// # Safety
    /// As for [`send`](Self::send).
    pub unsafe fn receive(&self, stream: &Stream) -> Result<()> {
        let (pinned, mapped) = (self.pinned.address_for(stream), self.mapped.clone());
        // SAFETY: both are host memory of this size. The closure holds one, and the other is not freed under queued work.
        stream.host_fn(move || unsafe {
            mapped.address().copy_to_nonoverlapping(pinned as _, mapped.bytes() as usize)
        })?;
        stream.copy(&self.hip, &self.pinned)
    }
}
