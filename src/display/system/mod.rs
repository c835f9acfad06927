//! The desktop's window system: the event loop, and what is peculiar to X11 and Wayland.

mod desktop;
mod event_loop;
mod loss;
mod mailbox;
mod translate;
#[cfg(target_os = "linux")]
mod wayland;
pub mod x11;
#[cfg(target_os = "linux")]
pub mod x11_server;

pub(super) use desktop::{Desktop, Native};
pub(super) use event_loop::connect;
pub use event_loop::use_this_thread;

use crate::{Error, ErrorKind, Hint, Result};

/// Whether windows will open on Wayland. A `WAYLAND_DISPLAY` left over from an old login does not hide a working X server.
pub(super) fn is_wayland() -> bool {
    #[cfg(target_os = "linux")]
    return wayland::is_there() || is_set("WAYLAND_DISPLAY") && !is_set("DISPLAY");
    #[cfg(not(target_os = "linux"))]
    false
}

/// Connects to the window system that windows open on, and returns its name, such as "X11" or "Wayland".
pub fn system() -> Result<&'static str> {
    connect()?;
    Ok(match std::env::consts::OS {
        "linux" if is_wayland() => "Wayland",
        "linux" => "X11",
        other => other,
    })
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

pub(super) fn check_for_a_display() -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    if !is_wayland() && !is_set("DISPLAY") {
        return Err(no_display("DISPLAY and WAYLAND_DISPLAY are not set"));
    }
    // winit panics without these libraries.
    let needed: &[_] =
        if is_wayland() { &["libxkbcommon.so.0"] } else { &["libxkbcommon.so.0", "libxkbcommon-x11.so.0"] };
    for name in needed {
        // SAFETY: it is a system library that winit is about to load anyway.
        if unsafe { libloading::Library::new(name) }.is_err() {
            return Err(no_display(format_args!("{name} is not installed"))
                .with_help("install it (libxkbcommon-x11-0 on Debian and Ubuntu)"));
        }
    }
    Ok(())
}

pub(super) fn no_display(reason: impl std::fmt::Display) -> Error {
    Error::hinting(ErrorKind::NoDisplay, format!("there is no display ({reason})"), "", Hint::DrawOffScreen)
}

pub(super) fn window_error(error: impl ToString) -> Error {
    Error::hinting(
        ErrorKind::Call,
        format!("the window failed: {}", without_source_location(error)),
        "",
        Hint::DrawOffScreen,
    )
}

/// Strips the location in winit's source with which winit's messages begin.
pub(super) fn without_source_location(error: impl ToString) -> String {
    let text = error.to_string();
    text.strip_prefix("os error at ")
        .and_then(|rest| rest.split_once(": "))
        .map_or(&*text, |(_, cause)| cause)
        .to_owned()
}
