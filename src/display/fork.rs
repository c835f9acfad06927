//! Keeping our files, pipes and connections from a child that `fork` makes, as a data loader does.
//!
//! Such a child runs no new program, so close-on-exec does nothing. If it held ffmpeg's input, a video would
//! never end. If it held the display connection, a killed parent's windows would stay on the screen. If it held
//! a port, the next run could not bind that port.

#[cfg(not(unix))]
use Send as Descriptor;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Deref;
#[cfg(unix)]
use std::os::fd::AsRawFd as Descriptor;

/// A file or a socket that a forked child does not inherit.
pub(super) struct Uninherited<T: Descriptor = File>(T);

impl<T: Descriptor> Uninherited<T> {
    pub fn new(value: T) -> Self {
        #[cfg(unix)]
        unix::withhold(value.as_raw_fd());
        Self(value)
    }
}

impl<T: Descriptor> Deref for Uninherited<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Uninherited {
    /// Makes a pipe whose write end is not inherited.
    pub fn pipe() -> io::Result<(io::PipeReader, Self)> {
        let (reader, writer) = io::pipe()?;
        #[cfg(unix)]
        let writer = std::os::fd::OwnedFd::from(writer);
        #[cfg(windows)]
        let writer = std::os::windows::io::OwnedHandle::from(writer);
        Ok((reader, Self::new(writer.into())))
    }
}

impl Write for Uninherited {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(unix)]
impl<T: Descriptor> Drop for Uninherited<T> {
    fn drop(&mut self) {
        unix::forget(self.0.as_raw_fd());
    }
}

#[cfg(target_os = "linux")]
pub(super) use unix::withhold;

#[cfg(unix)]
mod unix {
    use std::cell::Cell;
    use std::os::fd::RawFd;
    use std::sync::{Mutex, MutexGuard, Once};

    use crate::util::lock;

    static WITHHELD: Mutex<Vec<RawFd>> = Mutex::new(Vec::new());

    thread_local! {
        /// The forking thread holds the lock across the fork, so that the child finds the list in a consistent state.
        static HELD: Cell<Option<MutexGuard<'static, Vec<RawFd>>>> = const { Cell::new(None) };
    }

    /// Keeps a descriptor from every forked child, until `forget` is called for it.
    pub fn withhold(descriptor: RawFd) {
        static INSTALLED: Once = Once::new();
        // SAFETY: the handlers are plain functions, and the child's makes only calls that are allowed after a fork.
        INSTALLED.call_once(|| _ = unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) });
        lock(&WITHHELD).push(descriptor);
    }

    pub fn forget(descriptor: RawFd) {
        lock(&WITHHELD).retain(|&other| other != descriptor);
    }

    extern "C" fn before() {
        HELD.set(Some(lock(&WITHHELD)));
    }

    extern "C" fn in_parent() {
        HELD.set(None);
    }

    /// Points each withheld descriptor at a read-only `/dev/null`. The descriptors cannot just be closed, since the child still
    /// has the values that own them.
    extern "C" fn in_child() {
        let Some(mut withheld) = HELD.take() else { return };
        // SAFETY: the path is a C string, and the descriptors are ours. No other thread exists in the child.
        unsafe {
            let nothing = libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY);
            for descriptor in withheld.drain(..) {
                libc::dup2(nothing, descriptor);
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            libc::close(nothing);
        }
    }
}
