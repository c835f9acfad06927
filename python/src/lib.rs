//! `vkhip._vkhip`: the viewer's types, for the package's Python to call.

mod arrays;
mod device;
mod owner;
mod unforked;
mod viewer;
mod waiting;

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyTimeoutError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use vkhip::display::Picture;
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

#[pyclass(frozen)]
struct Style(vkhip::viewer::Style);

#[pymethods]
impl Style {
    #[new]
    fn new(cmap: &str, vmin: Option<f64>, vmax: Option<f64>, layout: Option<&str>) -> PyResult<Self> {
        let (cmap, layout) = (cmap.parse().map_err(raise)?, layout.map(str::parse).transpose().map_err(raise)?);
        Ok(Self(vkhip::viewer::Style::new().cmap(cmap).vmin(vmin).vmax(vmax).layout(layout)))
    }
}

#[pyfunction]
fn png<'py>(py: Python<'py>, width: u32, height: u32, rgb: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    let pixels = rgb.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]).collect();
    let bytes = py.detach(|| Picture::new([width, height], pixels)?.png()).map_err(raise)?;
    Ok(PyBytes::new(py, &bytes))
}

#[pymodule]
mod _vkhip {
    #[pymodule_export]
    use super::{
        Style, device::Device, png, unforked::is_a_forked_child, unforked::refuse_a_forked_child,
        unforked::skip_the_drivers_at_exit, viewer::Viewer,
    };
}
