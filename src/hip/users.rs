//! Tracking which streams may have work that uses an object, so that dropping the object waits for no others.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// A set of a device's streams, as a 64-bit mask, so adding a stream allocates nothing. Streams whose numbers are equal
/// modulo 64 share a bit, which at worst costs a needless wait.
#[derive(Debug)]
pub(crate) struct Users {
    bits: AtomicU64,
    born: Moment,
}

/// A logical timestamp, which orders events such as an object's creation.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Moment(u64);

impl Moment {
    pub fn now() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, SeqCst))
    }
}

impl Default for Users {
    fn default() -> Self {
        Self { bits: 0.into(), born: Moment::now() }
    }
}

impl Users {
    /// Adds a stream, given by its number among its device's streams.
    pub(super) fn add(&self, stream: u64) {
        self.bits.fetch_or(1 << (stream % 64), SeqCst);
    }

    /// Adds every stream. This is for memory whose address has been given out, and so may be in any kernel's arguments.
    pub(super) fn add_every_stream(&self) {
        self.bits.store(u64::MAX, SeqCst);
    }

    pub(super) fn is_every_stream(&self) -> bool {
        self.bits.load(SeqCst) == u64::MAX
    }

    pub(super) fn has(&self, stream: u64) -> bool {
        self.bits.load(SeqCst) >> (stream % 64) & 1 == 1
    }

    /// Whether the object that these users belong to was created before `moment`.
    pub(super) fn existed_at(&self, moment: Moment) -> bool {
        self.born < moment
    }
}
