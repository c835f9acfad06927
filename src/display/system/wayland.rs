//! Code that is specific to Wayland.

use std::ffi::{c_int, c_void};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use winit::raw_window_handle::RawDisplayHandle;

/// The file descriptor of the connection to the compositor.
///
/// # Safety
/// `display` is open.
pub unsafe fn connection(display: RawDisplayHandle) -> Option<c_int> {
    let RawDisplayHandle::Wayland(handle) = display else { return None };
    // SAFETY: winit has loaded this library, the type matches `wl_display_get_fd`, and the caller's display is open.
    unsafe {
        let library = libloading::Library::new("libwayland-client.so.0").ok()?;
        let get = library.get::<unsafe extern "C" fn(*mut c_void) -> c_int>(b"wl_display_get_fd").ok()?;
        Some(get(handle.display.as_ptr()))
    }
}

/// Whether a compositor answers, and its client library is installed.
pub fn is_there() -> bool {
    // A yes is remembered, since the client library removes `WAYLAND_SOCKET` from the environment when it connects.
    static HAS_BEEN: AtomicBool = AtomicBool::new(false);
    let answers = || {
        let folder = PathBuf::from(std::env::var_os("XDG_RUNTIME_DIR").unwrap_or_default());
        std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| UnixStream::connect(folder.join(name)).is_ok())
    };
    // SAFETY: it is a system library that winit is about to load anyway.
    let has_a_client = || unsafe { libloading::Library::new("libwayland-client.so.0") }.is_ok();
    let is_there = HAS_BEEN.load(Relaxed) || (super::is_set("WAYLAND_SOCKET") || answers()) && has_a_client();
    HAS_BEEN.fetch_or(is_there, Relaxed);
    is_there
}
