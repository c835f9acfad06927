//! Pipes that are fit for video.

use std::fs::File;
use std::io;
#[cfg(unix)]
use std::os::fd::{AsFd, OwnedFd as Handle};
#[cfg(windows)]
use std::os::windows::io::{AsHandle, OwnedHandle as Handle};

/// Returns standard output as a plain file. Rust's `Stdout` scans all its data for line ends, which is wasted on a video.
pub(super) fn standard_output() -> vkhip::Result<File> {
    #[cfg(unix)]
    let handle = io::stdout().as_fd().try_clone_to_owned();
    #[cfg(windows)]
    let handle = io::stdout().as_handle().try_clone_to_owned();
    handle.map(widened).map_err(|error| vkhip::application::write_error("standard output", error))
}

/// Enlarges a pipe's buffer on Linux. With the default 64 KiB, the two ends would wake each other a hundred times a frame.
pub fn widened(pipe: impl Into<Handle>) -> File {
    let pipe = File::from(pipe.into());
    #[cfg(target_os = "linux")]
    // SAFETY: the descriptor is open. If it is no pipe, or may not grow, the call only fails.
    unsafe {
        libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(&pipe), libc::F_SETPIPE_SZ, 1 << 20)
    };
    pipe
}
