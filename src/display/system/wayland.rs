//! What is peculiar to Wayland.

use std::ffi::{c_int, c_void};

use winit::raw_window_handle::RawDisplayHandle;

/// The descriptor of the connection.
///
/// # Safety
/// `display` is open.
pub unsafe fn connection(display: RawDisplayHandle) -> Option<c_int> {
    let RawDisplayHandle::Wayland(handle) = display else { return None };
    // SAFETY: winit has loaded this library, that is the function's type, and the caller's display is open.
    unsafe {
        let library = libloading::Library::new("libwayland-client.so.0").ok()?;
        let get = library.get::<unsafe extern "C" fn(*mut c_void) -> c_int>(b"wl_display_get_fd").ok()?;
        Some(get(handle.display.as_ptr()))
    }
}
