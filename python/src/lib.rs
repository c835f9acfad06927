//! `vkhip._vkhip`: the viewer's types, for the package's Python to call.

mod arrays;
mod device;
mod ending;
mod opened;
mod owner;
mod style;
mod unforked;
mod viewer;
mod waiting;

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyTimeoutError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use vkhip::{Error, ErrorKind};

fn raise(error: Error) -> PyErr {
    let text = error.to_string();
    match error.kind() {
        ErrorKind::InvalidArgument => PyValueError::new_err(text),
        ErrorKind::OutOfMemory => PyMemoryError::new_err(text),
        ErrorKind::Timeout => PyTimeoutError::new_err(text),
        ErrorKind::Io => PyOSError::new_err(text),
        _ => PyRuntimeError::new_err(text),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Copies `bytes` to Python. Unlike `PyBytes::new`, which would panic, this raises `MemoryError` if memory runs out.
fn bytes_of<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })
}

/// Starts serving windows to a browser. Returns the URL, and the instructions to print for the user.
#[pyfunction]
fn serve(py: Python, port: u16) -> PyResult<(String, String)> {
    let address = waiting::detached(py, || vkhip::display::serve(port))?;
    Ok((address.url(), address.to_string()))
}

#[pymodule]
mod _vkhip {
    #[pymodule_export]
    use super::{
        device::device_of, ending::Calling, ending::end_other_threads_calls, opened::Device, serve, style::Style,
        unforked::is_a_forked_child, unforked::refuse_a_forked_child, unforked::skip_the_drivers_at_exit,
        viewer::Viewer,
    };
}
