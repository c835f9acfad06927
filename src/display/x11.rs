//! What is peculiar to X11. Elsewhere these do nothing.

use winit::raw_window_handle::RawDisplayHandle;

/// Whether the X server is one that no GPU drives.
#[cfg(target_os = "linux")]
pub fn is_virtual_server() -> bool {
    use x11rb::connection::RequestConnection;
    x11rb::connect(None).is_ok_and(|(server, _)| {
        ["DRI3", "NV-GLX"].into_iter().all(|name| matches!(server.extension_information(name), Ok(None)))
    })
}

#[cfg(not(target_os = "linux"))]
pub fn is_virtual_server() -> bool {
    false
}

/// Has `lost` called if the connection to `display` breaks. Left alone, Xlib exits the process, and before version 1.7 it
/// still does. Other connections keep the handler that they had.
///
/// # Safety
/// `display` is open.
pub unsafe fn survive_losing(display: RawDisplayHandle, lost: fn()) {
    use std::ffi::{c_int, c_void};
    use std::sync::OnceLock;

    type Display = *mut c_void;
    type Handler = unsafe extern "C" fn(Display) -> c_int;
    type ExitHandler = extern "C" fn(Display, *mut c_void);
    type Unlock = unsafe extern "C" fn(Display);
    struct Watched {
        display: usize,
        lost: fn(),
        unlock: Unlock,
        handler_before: Option<Handler>,
    }
    static WATCHED: OnceLock<Watched> = OnceLock::new();

    unsafe extern "C" fn on_error(display: Display) -> c_int {
        match WATCHED.get() {
            Some(watched) if watched.display == display as usize => {
                // SAFETY: Xlib has locked the display for this thread, expecting it to exit. Others would hang on that lock.
                unsafe { (watched.unlock)(display) };
                (watched.lost)();
            }
            // SAFETY: Xlib would have called it so.
            Some(Watched { handler_before: Some(handler), .. }) => return unsafe { handler(display) },
            _ => {}
        }
        0
    }
    extern "C" fn do_not_exit(_: Display, _: *mut c_void) {}

    let RawDisplayHandle::Xlib(xlib) = display else { return };
    let Some(display) = xlib.display.map(|display| display.as_ptr()) else { return };
    // SAFETY: winit has loaded Xlib for good, these are its functions' types, and the caller's display is open.
    unsafe {
        let Ok(xlib) = libloading::Library::new("libX11.so.6") else { return };
        let set_handler = xlib.get::<unsafe extern "C" fn(Handler) -> Option<Handler>>(b"XSetIOErrorHandler");
        let set_exit = xlib.get::<unsafe extern "C" fn(Display, ExitHandler, *mut c_void)>(b"XSetIOErrorExitHandler");
        let unlock = xlib.get::<Unlock>(b"XUnlockDisplay");
        let (Ok(set_handler), Ok(set_exit), Ok(unlock)) = (set_handler, set_exit, unlock) else { return };
        set_exit(display, do_not_exit, std::ptr::null_mut());
        WATCHED.get_or_init(|| Watched {
            display: display as usize,
            lost,
            unlock: *unlock,
            handler_before: set_handler(on_error),
        });
    }
}
