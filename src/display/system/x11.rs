//! Code that is specific to X11. On other window systems these functions do nothing.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use winit::raw_window_handle::RawDisplayHandle;

type Display = *mut c_void;
type ErrorHandler = unsafe extern "C" fn(Display, *mut c_void) -> c_int;

/// Loads Xlib, if this system has it. The library is never unloaded, since it holds our handlers.
fn xlib() -> Option<&'static libloading::Library> {
    static XLIB: OnceLock<Option<libloading::Library>> = OnceLock::new();
    // SAFETY: Xlib is a system library that winit loads too.
    XLIB.get_or_init(|| unsafe { libloading::Library::new("libX11.so.6") }.ok()).as_ref()
}

fn xlib_display(display: RawDisplayHandle) -> Option<Display> {
    let RawDisplayHandle::Xlib(handle) = display else { return None };
    Some(handle.display?.as_ptr())
}

/// Sets the process-wide X error handler, or Xlib's default for `None`, and returns the previous one.
fn swap_error_handler(handler: Option<ErrorHandler>) -> Option<ErrorHandler> {
    type Set = unsafe extern "C" fn(Option<ErrorHandler>) -> Option<ErrorHandler>;
    // SAFETY: `Set` is the function's type, and the function may be called at any time.
    unsafe { xlib()?.get::<Set>(b"XSetErrorHandler").ok()?(handler) }
}

/// The X error handler that was installed before winit's.
///
/// winit replaces that handler, and then panics at errors that are not its own. Tk, for one, causes some on
/// purpose whenever it closes a window.
pub struct EarlierErrorHandler(Option<ErrorHandler>);

impl EarlierErrorHandler {
    pub fn find() -> Self {
        let handler = swap_error_handler(None);
        swap_error_handler(handler);
        Self(handler)
    }

    /// Routes the errors of every connection but winit's, which is `display`, back to the earlier handler.
    pub fn restore_beside(self, display: RawDisplayHandle) {
        struct Routes {
            our_display: usize,
            winits: Option<ErrorHandler>,
            earlier: Option<ErrorHandler>,
        }
        static ROUTES: OnceLock<Routes> = OnceLock::new();

        unsafe extern "C" fn route(display: Display, event: *mut c_void) -> c_int {
            let routes = ROUTES.wait();
            let handler = if display as usize == routes.our_display { routes.winits } else { routes.earlier };
            // SAFETY: the handler gets the arguments that Xlib would have passed it.
            handler.map_or(0, |handler| unsafe { handler(display, event) })
        }

        let Some(display) = xlib_display(display) else { return };
        ROUTES.get_or_init(|| Routes {
            our_display: display as usize,
            winits: swap_error_handler(Some(route)),
            earlier: self.0,
        });
    }
}

/// The file descriptor of the connection to the X server.
///
/// # Safety
/// `display` is open.
#[cfg(target_os = "linux")]
pub unsafe fn connection(display: RawDisplayHandle) -> Option<c_int> {
    let display = xlib_display(display)?;
    // SAFETY: the type matches `XConnectionNumber`, and the caller's display is open.
    unsafe { Some(xlib()?.get::<unsafe extern "C" fn(Display) -> c_int>(b"XConnectionNumber").ok()?(display)) }
}

/// Arranges for `lost` to be called if the connection to `display` breaks. By default Xlib exits the process, and before version
/// 1.7 that cannot be prevented. Other connections keep the handler that they had.
///
/// # Safety
/// `display` is open.
pub unsafe fn survive_losing(display: RawDisplayHandle, lost: fn()) {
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
            // SAFETY: the handler gets the argument that Xlib would have passed it.
            Some(Watched { handler_before: Some(handler), .. }) => return unsafe { handler(display) },
            _ => {}
        }
        0
    }
    extern "C" fn do_not_exit(_: Display, _: *mut c_void) {}

    let Some(display) = xlib_display(display) else { return };
    let Some(xlib) = xlib() else { return };
    // SAFETY: the types match Xlib's functions, and the caller's display is open.
    unsafe {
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
