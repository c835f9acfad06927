//! Ctrl-C, a hang-up and a request to end.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// What a shell reports for a process that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;
/// `timeout` and a closing terminal send their signal twice. A second signal later than this is from an impatient user.
const ECHO: Duration = Duration::from_secs(1);

static MAIN_THREAD_ENDS_ITSELF: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on the first signal only sets [`is_interrupted`]. It is for a run that has something to save before it ends.
pub fn leave_the_ending_to_the_main_thread() {
    MAIN_THREAD_ENDS_ITSELF.store(true, SeqCst);
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(SeqCst)
}

/// On a signal, runs `finish` and exits. A second signal does not wait for `finish`.
///
/// A signal that the process was started ignoring, as by `nohup`, stays ignored.
pub fn end_cleanly_on_signals(finish: fn()) {
    let mut first_signal: Option<Instant> = None;
    let handler = move || match first_signal {
        Some(first) if first.elapsed() < ECHO => {}
        Some(_) => end(),
        None => {
            first_signal = Some(Instant::now());
            IS_INTERRUPTED.store(true, SeqCst);
            if MAIN_THREAD_ENDS_ITSELF.load(SeqCst) {
                return;
            }
            std::thread::spawn(move || {
                finish();
                end();
            });
        }
    };
    #[cfg(unix)]
    let ignored: Vec<_> = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM].into_iter().filter(is_ignored).collect();
    ctrlc::set_handler(handler).unwrap_or_else(|error| log::warn!("Ctrl-C may leave a temporary file behind: {error}"));
    #[cfg(unix)]
    for signal in ignored {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

#[cfg(unix)]
fn is_ignored(signal: &libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(*signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Ends the process at once, whatever it is doing, but leaves no half-written file and no child behind.
fn end() {
    vkhip::application::stop_writing_files();
    vkhip::application::end_every_child();
    vkhip::application::exit_now(INTERRUPTED.into())
}
