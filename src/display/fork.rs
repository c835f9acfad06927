//! Keeping our files, pipes and connections from a child that `fork` makes, as a data loader does.
//!
//! Such a child runs no new program, so close-on-exec does nothing. While it held ffmpeg's input, a video would never end.
//! While it held the display, the windows of a parent that had been killed would stay on the screen.

use std::fs::File;
use std::io::{self, Write};

/// A file that a forked child does not have.
pub(super) struct Uninherited(File);

impl Uninherited {
    pub fn new(file: File) -> Self {
        #[cfg(unix)]
        unix::withhold(std::os::fd::AsRawFd::as_raw_fd(&file));
        Self(file)
    }

    pub fn file(&self) -> &File {
        &self.0
    }

    /// A pipe, of which this is the end to write to.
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
impl Drop for Uninherited {
    fn drop(&mut self) {
        unix::forget(std::os::fd::AsRawFd::as_raw_fd(&self.0));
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
        /// The forking thread holds the lock across the fork, so that the child finds the list whole.
        static HELD: Cell<Option<MutexGuard<'static, Vec<RawFd>>>> = const { Cell::new(None) };
    }

    /// Keeps a descriptor from every child that is forked until it is forgotten.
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

    /// Each descriptor stays taken, by one that refuses to be written, since the child still has the values that own them.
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
