//! Keeping a Python object until the device has copied its memory, and letting go of it from any thread.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use pyo3::prelude::*;

static IS_PENDING: AtomicBool = AtomicBool::new(false);

pub struct Owner(Option<Py<PyAny>>);

impl Owner {
    pub fn new(object: &Bound<PyAny>) -> Self {
        Self(Some(object.clone().unbind()))
    }
}

impl Drop for Owner {
    /// The viewer's thread must not wait for the GIL. Without the GIL, PyO3 defers the release until a thread next attaches,
    /// which may be never, and a tensor may be large. So a pending call asks the interpreter to attach as soon as it can.
    fn drop(&mut self) {
        extern "C" fn attach(_: *mut c_void) -> c_int {
            IS_PENDING.store(false, SeqCst);
            Python::try_attach(|_| ());
            0
        }
        self.0 = None;
        // SAFETY: this function may be called at any time. A viewer outlives the interpreter if Ctrl-C ended the wait for it.
        let is_running = unsafe { pyo3::ffi::Py_IsInitialized() } != 0;
        if is_running && !IS_PENDING.swap(true, SeqCst) {
            // SAFETY: any thread may call this function without the GIL, while there is an interpreter.
            let has_no_room = unsafe { pyo3::ffi::Py_AddPendingCall(Some(attach), std::ptr::null_mut()) } != 0;
            IS_PENDING.fetch_and(!has_no_room, SeqCst);
        }
    }
}
