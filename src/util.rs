//! Small helpers that `hip` and `vulkan` both use.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};

use crate::{Error, ErrorKind, Result};

/// Locks `mutex`, poisoned or not. No lock in this crate guards state that a panic could leave inconsistent.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Locks `mutex`, poisoned or not. Returns `None` if it is locked already.
pub(crate) fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

/// Locks `mutex`, poisoned or not. Returns `None` if that takes longer than `timeout`.
pub(crate) fn lock_within<T>(mutex: &Mutex<T>, timeout: Duration) -> Option<MutexGuard<'_, T>> {
    let mut held = None;
    let _ = poll(timeout, || {
        held = try_lock(mutex);
        Ok(held.is_some())
    });
    held
}

/// Polls `done` until it returns true or `timeout` passes. Spins at first, since most waits are short, then backs off.
pub(crate) fn poll(timeout: Duration, done: impl FnMut() -> Result<bool>) -> Result<bool> {
    poll_eagerly_for(Duration::from_millis(2), timeout, done)
}

/// Like `poll`, but always sleeps between tries. Use it for a wait in every frame, where spinning would keep a core busy.
pub(crate) fn poll_gently(timeout: Duration, done: impl FnMut() -> Result<bool>) -> Result<bool> {
    poll_eagerly_for(Duration::ZERO, timeout, done)
}

fn poll_eagerly_for(eager: Duration, timeout: Duration, mut done: impl FnMut() -> Result<bool>) -> Result<bool> {
    let start = Instant::now();
    while !done()? {
        match start.elapsed() {
            waited if waited >= timeout => return Ok(false),
            waited if waited < eager => std::thread::yield_now(),
            waited => std::thread::sleep((waited / 32).clamp(Duration::from_micros(20), Duration::from_millis(2))),
        }
    }
    Ok(true)
}

/// How long a device's waits on the host may take.
pub(crate) struct Timeout(AtomicU64);

impl Timeout {
    /// Makes the default timeout, which is longer on a CPU: that can take a minute over a GPU's milliseconds of work.
    pub fn new(on_cpu: bool) -> Self {
        Self(AtomicU64::new(nanoseconds(Duration::from_secs(if on_cpu { 300 } else { 20 }))))
    }

    pub fn get(&self) -> Duration {
        Duration::from_nanos(self.0.load(Ordering::Relaxed))
    }

    pub fn set(&self, timeout: Duration) {
        self.0.store(nanoseconds(timeout), Ordering::Relaxed);
    }
}

pub(crate) fn nanoseconds(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}

/// Returns the size in bytes of `len` elements of `T`, or an error if no allocation could be that large.
pub(crate) fn bytes_of<T>(len: usize) -> Result<usize> {
    len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize / 2).ok_or_else(|| {
        Error::invalid(
            format!("{len} elements of {} bytes are more than any memory holds", size_of::<T>()),
            "ask for fewer",
        )
    })
}

/// Allocates `len` zeros. Returns an error where `vec!` would abort.
pub(crate) fn zeros<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| no_room(len))
}

/// Copies `data` into a vector. Returns an error where `to_vec` would abort.
pub(crate) fn duplicate<T: bytemuck::Pod>(data: &[T]) -> Result<Vec<T>> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(data.len()).map_err(|_| no_room(data.len()))?;
    copy.extend_from_slice(data);
    Ok(copy)
}

fn no_room(len: usize) -> Error {
    Error::new(ErrorKind::OutOfMemory, format!("the host has no room for {len} elements"), "copy less at a time")
}

/// Implements `Debug` for a type whose own fields would tell a user little, by listing what to show in their place.
///
/// Generic parameters go first, in square brackets: `impl_debug!([T: Pod] Buffer<T>, |buffer| len = buffer.len)`.
macro_rules! impl_debug {
    ($([$($generics:tt)+])? $name:ident $(<$($argument:tt),+>)?, |$this:ident| $($field:ident = $value:expr),+) => {
        impl $(<$($generics)+>)? std::fmt::Debug for $name $(<$($argument),+>)? {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let $this = self;
                formatter.debug_struct(stringify!($name))$(.field(stringify!($field), &$value))+.finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use impl_debug;
