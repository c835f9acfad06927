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

use crate::hip::{self, Place, Stream};
use crate::{Context, Result, vulkan};

/// The two buffers in the middle.
pub struct Staging<T> {
    pinned: hip::Buffer<T>,
    pub mapped: Arc<vulkan::Buffer>,
}

impl<T: Pod> Staging<T> {
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        let mapped = vulkan::Buffer::mapped(context.vulkan(), crate::util::bytes_of::<T>(len)? as u64)?;
        Ok(Self { mapped: Arc::new(mapped), pinned: hip::Buffer::new_in(context.hip(), len, Place::Pinned)? })
    }

    /// Queues the stream's hops towards Vulkan.
    ///
    /// # Safety
    /// Vulkan does not use the mapped buffer while the stream runs this.
    pub unsafe fn send(&self, stream: &Stream, from: &hip::Buffer<T>) -> Result<()> {
        stream.copy(&self.pinned, from)?;
        let (pinned, mapped) = (self.pinned.address_for(stream), self.mapped.clone());
        // SAFETY: both are host memory of this size. The closure holds one, and the other is not freed under queued work.
        stream
            .host_fn(move || unsafe { mapped.address().copy_from_nonoverlapping(pinned as _, mapped.bytes() as usize) })
    }

    /// Queues the stream's hops from Vulkan.
    ///
    /// # Safety
    /// As for [`send`](Self::send).
    pub unsafe fn receive(&self, stream: &Stream, to: &hip::Buffer<T>) -> Result<()> {
        let (pinned, mapped) = (self.pinned.address_for(stream), self.mapped.clone());
        // SAFETY: both are host memory of this size. The closure holds one, and the other is not freed under queued work.
        stream.host_fn(move || unsafe {
            mapped.address().copy_to_nonoverlapping(pinned as _, mapped.bytes() as usize)
        })?;
        stream.copy(to, &self.pinned)
    }
}
