//! The memory behind a buffer: which stream may use it, which streams have used it, and how it is freed.

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};

use super::backend::{Address, Import};
use super::{Device, Owner, Place, Stream, Users};
use crate::{Error, Result};

pub(super) struct Allocation {
    pub device: Device,
    pub address: Address,
    pub bytes: usize,
    pub users: Users,
    /// Where the memory came from. `None` if the allocation is empty or has been freed.
    origin: Option<Origin>,
    /// The number of the one stream that may use the memory, or `ANY_STREAM` or `NO_STREAM`. A ring changes it with each turn.
    holder: AtomicU64,
}

const ANY_STREAM: u64 = u64::MAX;
const NO_STREAM: u64 = u64::MAX - 1;

pub(super) enum Origin {
    Malloc(Place),
    Import(Import, Owner),
    /// Another library's memory, and what keeps it allocated.
    Foreign(Box<dyn Any + Send + Sync>),
}

impl Allocation {
    pub fn new(device: &Device, address: Address, bytes: usize, origin: Option<Origin>) -> Self {
        Self { device: device.clone(), address, bytes, users: Users::default(), origin, holder: ANY_STREAM.into() }
    }

    pub fn set_holder(&self, stream: Option<&Stream>) {
        self.holder.store(stream.map_or(NO_STREAM, Stream::number), Ordering::SeqCst);
    }

    /// Records `stream` as a user of the memory, or fails if that stream may not use it.
    ///
    /// Rust's borrows keep a ring's slot from being used outside its turn. This check also refuses the wrong stream, and a graph.
    pub fn admit(&self, stream: &Stream) -> Result<()> {
        // An external stream shares its parent's number, but has not waited for the slot as its parent has.
        let is_this_stream = |holder| holder == stream.number() && stream.parent().is_none();
        match self.holder.load(Ordering::SeqCst) {
            holder if holder == ANY_STREAM || is_this_stream(holder) => {
                stream.join(&self.users);
                Ok(())
            }
            NO_STREAM => Err(Error::invalid(
                "this work uses a slot that the stream does not hold",
                "queue it during that slot's `StreamTurn`",
            )),
            _ => Err(Error::invalid(
                "this work uses a slot of another stream's ring",
                "queue it on the stream that the ring was made with",
            )),
        }
    }

    pub fn is_managed(&self) -> bool {
        matches!(self.origin, Some(Origin::Malloc(Place::Managed)))
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        const WHAT: &str = "a buffer";
        let (Some(origin), address, bytes) = (self.origin.take(), self.address, self.bytes) else { return };
        // Once the address has been given out, another library may have queued work that only the driver knows of.
        let all_users_are_known = !self.users.is_every_stream();
        // SAFETY: this was the last reference, and `release` runs this after the work of every stream that used it.
        self.device.release(WHAT, &self.users, move |device| unsafe {
            let freed_at_once = || device.runtime().is_ok_and(|runtime| runtime.free_at_once(address));
            match origin {
                Origin::Malloc(Place::Device) if all_users_are_known && freed_at_once() => {}
                Origin::Malloc(place) => {
                    device.destroy_when_idle(WHAT, bytes, None, move |runtime| runtime.free(address, bytes, place))
                }
                Origin::Foreign(owner) => drop(owner),
                Origin::Import(import, owner) => {
                    device.destroy_when_idle(WHAT, bytes, Some(owner), move |runtime| runtime.destroy_memory(&import))
                }
            }
        });
    }
}
