//! The fallback when memory cannot be shared: a buffer on each side, and copies through the host.
//!
//! Vulkan imports the compute side's pinned memory, so a frame takes two copies:
//!
//! ```text
//! device buffer  ⇄  pinned buffer  ⇄  Vulkan's buffer
//!              stream            Vulkan
//! ```
//!
//! If Vulkan refuses that import, it gets a mapped buffer of its own, and a host function copies between that and the pinned
//! buffer. The stream queues its copies like any other work, so every sync mode orders them.

use std::sync::Arc;

use bytemuck::Pod;

use crate::hip::{self, Place, Slice, Stream};
use crate::{Context, Error, ErrorKind, Result, vulkan};

/// The host memory that the data passes through between the two sides' buffers.
pub struct Staging {
    pinned: Arc<hip::Buffer<u8>>,
    /// The offset at which the used part of `pinned` starts. Its address is page-aligned.
    start: usize,
    /// Vulkan's import of the used part of `pinned`, or a separate mapped buffer if the import failed.
    pub mapped: Arc<vulkan::Buffer>,
    /// Why Vulkan did not import the pinned memory, if it did not.
    pub refusal: Option<Error>,
}

impl Staging {
    pub fn new(context: &Context, bytes: usize) -> Result<Self> {
        let device = context.vulkan();
        // Vulkan imports whole pages, and neither end of the pinned memory need be page-aligned.
        let page = vulkan::host_page(device) as usize;
        let pinned = Arc::new(hip::Buffer::new_in(context.hip(), bytes.saturating_add(3 * page), Place::Pinned)?);
        let start = pinned.address().next_multiple_of(page) - pinned.address();
        let (address, room) = (pinned.address() + start, pinned.len() - start);
        // SAFETY: at least `bytes` of host memory have just been allocated there, and nothing else uses them.
        unsafe { (address as *mut u8).write_bytes(0, bytes) };
        // SAFETY: `room` bytes of host memory live as long as `pinned`, which the Vulkan buffer keeps alive.
        let imported = unsafe { vulkan::Buffer::import_host(device, bytes as u64, address, room, pinned.clone()) };
        let (mapped, refusal) = match imported {
            Ok(imported) => (imported, None),
            Err(error) if error.kind() == ErrorKind::DeviceLost => return Err(error),
            Err(error) => {
                (vulkan::Buffer::mapped(device, bytes as u64)?, Some(error.context("one host buffer for both")))
            }
        };
        Ok(Self { pinned, start, mapped: Arc::new(mapped), refusal })
    }

    fn used(&self) -> Result<Slice<'_, u8>> {
        self.pinned.slice(self.start..self.start + self.mapped.bytes() as usize)
    }

    /// Queues the stream's copies towards Vulkan.
    ///
    /// # Safety
    /// Vulkan does not use the mapped buffer while the stream runs this.
    pub unsafe fn send<T: Pod>(&self, stream: &Stream, from: &hip::Buffer<T>) -> Result<()> {
        stream.copy(self.used()?.cast()?, from)?;
        if self.refusal.is_none() {
            return Ok(());
        }
        let pinned = self.pinned.address_for(stream) as usize + self.start;
        let mapped = self.mapped.clone();
        // SAFETY: both are host memory of this size. The closure holds `mapped`, and `pinned` is not freed under queued work.
        stream
            .host_fn(move || unsafe { mapped.address().copy_from_nonoverlapping(pinned as _, mapped.bytes() as usize) })
    }

    /// Queues the stream's copies from Vulkan.
    ///
    /// # Safety
    /// As for [`send`](Self::send).
    pub unsafe fn receive<T: Pod>(&self, stream: &Stream, to: &hip::Buffer<T>) -> Result<()> {
        if self.refusal.is_some() {
            let pinned = self.pinned.address_for(stream) as usize + self.start;
            let mapped = self.mapped.clone();
            // SAFETY: both are host memory of this size. The closure holds `mapped`, and `pinned` is not freed under queued work.
            stream.host_fn(move || unsafe {
                mapped.address().copy_to_nonoverlapping(pinned as _, mapped.bytes() as usize)
            })?;
        }
        stream.copy(to, self.used()?.cast()?)
    }
}
