//! What takes the place of shared memory when there is none: a buffer on each side, and copies through the host.
//!
//! Vulkan imports the compute side's pinned memory, so a frame takes two copies:
//!
//! ```text
//! device buffer  ⇄  pinned buffer  ⇄  Vulkan's buffer
//!              stream            Vulkan
//! ```
//!
//! Where it refuses, it has a mapped buffer of its own, and a host function copies between that and the pinned one. The
//! stream queues its copies like any other work, so every sync mode orders them.

use std::sync::Arc;

use bytemuck::Pod;

use crate::hip::{self, Place, Slice, Stream};
use crate::{Context, Error, ErrorKind, Result, vulkan};

/// The host memory in the middle.
pub struct Staging {
    pinned: Arc<hip::Buffer<u8>>,
    /// The part of the pinned buffer that is used starts here, on a page.
    start: usize,
    /// That part as Vulkan has imported it, or else a second buffer.
    pub mapped: Arc<vulkan::Buffer>,
    /// Why Vulkan did not import it.
    pub refusal: Option<Error>,
}

impl Staging {
    pub fn new(context: &Context, bytes: usize) -> Result<Self> {
        let device = context.vulkan();
        // Vulkan imports whole pages, and neither end of the pinned memory need be on one.
        let page = vulkan::host_page(device) as usize;
        let pinned = Arc::new(hip::Buffer::new_in(context.hip(), bytes.saturating_add(3 * page), Place::Pinned)?);
        let start = pinned.address().next_multiple_of(page) - pinned.address();
        let (address, room) = (pinned.address() + start, pinned.len() - start);
        // SAFETY: that much host memory has just been allocated, and nothing else has it.
        unsafe { (address as *mut u8).write_bytes(0, bytes) };
        // SAFETY: that much host memory is there for as long as `pinned`, which the Vulkan buffer keeps.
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
        let (pinned, mapped) = (self.pinned.address_for(stream) as usize + self.start, self.mapped.clone());
        // SAFETY: both are host memory of this size. The closure holds one, and the other is not freed under queued work.
        stream
            .host_fn(move || unsafe { mapped.address().copy_from_nonoverlapping(pinned as _, mapped.bytes() as usize) })
    }

    /// Queues the stream's copies from Vulkan.
    ///
    /// # Safety
    /// As for [`send`](Self::send).
    pub unsafe fn receive<T: Pod>(&self, stream: &Stream, to: &hip::Buffer<T>) -> Result<()> {
        if self.refusal.is_some() {
            let (pinned, mapped) = (self.pinned.address_for(stream) as usize + self.start, self.mapped.clone());
            // SAFETY: both are host memory of this size. The closure holds one, and the other is not freed under queued work.
            stream.host_fn(move || unsafe {
                mapped.address().copy_to_nonoverlapping(pinned as _, mapped.bytes() as usize)
            })?;
        }
        stream.copy(to, self.used()?.cast()?)
    }
}
