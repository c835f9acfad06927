//! Surviving `os.fork`.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// The ID of the process that first used the library, or 0.
static FIRST_USER: AtomicU32 = AtomicU32::new(0);

/// Whether this process was forked from one that had used the library.
#[pyfunction]
pub fn is_a_forked_child() -> bool {
    ![0, std::process::id()].contains(&FIRST_USER.load(SeqCst))
}

/// Call this before any use of the library. Its threads and drivers do not survive a fork, and a child would hang on them.
#[pyfunction]
pub fn refuse_a_forked_child() -> PyResult<()> {
    if is_a_forked_child() {
        return Err(PyRuntimeError::new_err(
            "vkhip cannot be used in a process that was forked from one that had used it\n\
             help: start the process with spawn, as in multiprocessing.get_context(\"spawn\")",
        ));
    }
    FIRST_USER.store(std::process::id(), SeqCst);
    Ok(())
}

/// Makes this process skip the exit handlers that it inherited, once Python has finished.
///
/// A driver's handler waits for the driver's threads and locks, which do not work in a forked child.
#[pyfunction]
pub fn skip_the_drivers_at_exit() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::{c_int, c_void};
        unsafe extern "C" {
            fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
            fn fflush(stream: *mut c_void) -> c_int;
            safe fn _exit(status: c_int) -> !;
        }
        extern "C" fn end_now(status: c_int, _: *mut c_void) {
            // SAFETY: null means every stream.
            unsafe { fflush(std::ptr::null_mut()) };
            _exit(status)
        }
        // SAFETY: the handler has the right type, and stays loaded. Handlers run in reverse, so it comes before the drivers'.
        unsafe { on_exit(end_now, std::ptr::null_mut()) };
    }
}

/// A value that only the process which made it drops. A forked child has none of the threads that dropping would join.
pub struct Unforked<T> {
    value: ManuallyDrop<T>,
    process: u32,
}

impl<T> From<T> for Unforked<T> {
    fn from(value: T) -> Self {
        Self { value: ManuallyDrop::new(value), process: std::process::id() }
    }
}

impl<T> std::ops::Deref for Unforked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Drop for Unforked<T> {
    fn drop(&mut self) {
        if self.process == std::process::id() {
            // SAFETY: the value is not used again.
            unsafe { ManuallyDrop::drop(&mut self.value) };
        }
    }
}
