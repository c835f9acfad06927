//! The methods of Python's `Device`.

use std::sync::Arc;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};
use vkhip::Error;
use vkhip::display::Picture;
use vkhip::hip::{Backend, Event};
use vkhip::viewer::Renderer;

use crate::arrays::Export;
use crate::opened::{Device, Opened};
use crate::style::Style;
use crate::waiting::{detached, on_a_thread};
use crate::{bytes_of, lock};

/// Returns the back end and the index of the GPU that owns this address. CUDA's array interface does not name the device, and
/// ROCm's libraries use that interface too.
#[pyfunction]
pub fn device_of(py: Python, address: u64) -> PyResult<(String, u32)> {
    use_the_interpreters_wheels(py)?;
    detached(py, || {
        let on = |backend: Backend| Ok((backend.to_string(), backend.device_of(address)?));
        on(Backend::Nvidia)
            .or_else(|error: Error| on(Backend::Amd).map_err(|_| error.context("cannot find the array's GPU")))
    })
}

/// Has the back ends look for wheels in `sys.path`. No variable points to an environment that was never
/// activated, as under Jupyter.
fn use_the_interpreters_wheels(py: Python) -> PyResult<()> {
    let sites = py.import("sys")?.getattr("path")?;
    Backend::use_wheels_in(sites.try_iter()?.filter_map(|site| site.ok()?.extract().ok()).collect());
    Ok(())
}

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python, backend: String, index: u32) -> PyResult<Self> {
        use_the_interpreters_wheels(py)?;
        let opened = on_a_thread(py, move || Opened::new(&backend, index))?;
        Ok(Self(Arc::new(opened).into()))
    }

    /// Our own stream, for a framework that has no current one.
    #[getter]
    fn stream(&self) -> usize {
        self.0.stream.raw() as usize
    }

    /// Makes our own stream wait for a framework's. Fails if the framework's stream is being captured.
    fn wait_for(&self, py: Python, stream: usize) -> PyResult<()> {
        detached(py, || self.0.refuse_capture(Some(stream)))
    }

    /// Makes a framework's stream wait for the copies queued so far.
    fn hold_back(&self, py: Python, stream: usize) -> PyResult<()> {
        detached(py, || {
            let mut copied = Event::new();
            copied.record(&self.0.stream)?;
            self.0.on_stream(Some(stream), |theirs| theirs.wait_event(&copied))
        })
    }

    /// Renders the arrays, and returns the picture's width, height and RGB bytes.
    fn render<'py>(&self, export: Export<'py>, style: &Style) -> PyResult<(u32, u32, Bound<'py, PyByteArray>)> {
        let picture = self.picture(&export, style, Renderer::finish)?;
        let [width, height] = picture.size();
        let rgb = PyByteArray::new_with(export.device.py(), 3 * picture.pixels().len(), |bytes| {
            for (to, &[red, green, blue, _]) in bytes.as_chunks_mut().0.iter_mut().zip(picture.pixels()) {
                *to = [red, green, blue];
            }
            Ok(())
        })?;
        Ok((width, height, rgb))
    }

    /// Renders the arrays as a PNG whose size suits a notebook.
    fn preview<'py>(&self, export: Export<'py>, style: &Style) -> PyResult<Bound<'py, PyBytes>> {
        let py = export.device.py();
        let picture = self.picture(&export, style, Renderer::finish_readable)?;
        bytes_of(py, &detached(py, || picture.png())?)
    }
}

impl Device {
    fn picture(
        &self,
        export: &Export,
        style: &Style,
        finish: fn(&mut Renderer) -> vkhip::Result<Picture>,
    ) -> PyResult<Picture> {
        let py = export.device.py();
        let arrays = export.arrays(None)?;
        let stream = export.stream;
        let device = self.0.clone();
        // The renderer is taken out of its mutex while in use, so a render that Ctrl-C has left running blocks no other.
        let renderer = lock(&device.renderer).take();
        let mut renderer = match renderer {
            Some(renderer) => renderer,
            None => {
                detached(py, || device.refuse_capture(stream))?;
                let hip = device.hip().clone();
                on_a_thread(py, move || Renderer::new(&hip))?
            }
        };
        let started = detached(py, || device.on_stream(stream, |stream| renderer.start(stream, arrays, &style.0)));
        if let Err(error) = started {
            *lock(&device.renderer) = Some(renderer);
            return Err(error);
        }
        on_a_thread(py, move || {
            // There is no timeout, since the caller's own queued work may take any time.
            while !renderer.is_ready()? {
                std::thread::sleep(Duration::from_micros(200));
            }
            let picture = finish(&mut renderer);
            *lock(&device.renderer) = Some(renderer);
            picture
        })
    }
}
