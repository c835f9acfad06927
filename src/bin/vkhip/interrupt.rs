//! Ctrl-C. It ends the process at once, wherever that is, but leaves no half-written file and no child behind.

use std::sync::{Mutex, PoisonError};

/// What a shell reports for a process that Ctrl-C ended.
const STATUS: i32 = 130;

static DELICATE: Mutex<()> = Mutex::new(());

pub fn install() {
    let installed = ctrlc::set_handler(|| {
        let _for_good = DELICATE.lock();
        crate::child::end_all();
        exit_now(STATUS)
    });
    installed.unwrap_or_else(|error| log::warn!("Ctrl-C may leave a draft of a file behind: {error}"));
}

/// Runs something brief that must not be cut short.
pub fn held_off<R>(work: impl FnOnce() -> R) -> R {
    let _meanwhile = DELICATE.lock().unwrap_or_else(PoisonError::into_inner);
    work()
}

/// Exits without the drivers' exit handlers, which may crash or hang while another thread is calling them.
pub fn exit_now(status: i32) -> ! {
    #[cfg(unix)]
    // SAFETY: it takes any status, and touches nothing of the process's.
    unsafe {
        libc::_exit(status)
    }
    #[cfg(not(unix))]
    std::process::exit(status)
}
