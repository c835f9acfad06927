//! A viewer that opens at its first array, since only that says which device it is for.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use vkhip::display::Format;
use vkhip::hip;
use vkhip::viewer::{self, ViewerDesc};

use crate::arrays::Export;
use crate::device::Opened;
use crate::unforked::Unforked;
use crate::waiting::{A_MOMENT, detached, on_a_thread, with_locked};
use crate::{Style, lock, raise};

type State = Option<(viewer::Viewer, hip::Device)>;

#[pyclass(frozen)]
pub struct Viewer {
    desc: ViewerDesc,
    has_size: bool,
    state: Unforked<Arc<Mutex<State>>>,
}

/// Whether it must be opened, or moved, before it can show an array of this device.
fn needs_opening(state: &State, device: &hip::Device) -> bool {
    state
        .as_ref()
        .is_none_or(|(viewer, its_device)| its_device != device && (viewer.is_open() || viewer.is_recording()))
}

/// Gives the notices of a window that it opened.
fn open(state: &mut State, device: &Opened, desc: ViewerDesc) -> vkhip::Result<Vec<String>> {
    // Another thread may have come first.
    if !needs_opening(state, device.hip()) {
        return Ok(Vec::new());
    }
    let viewer = match state.take() {
        Some((mut viewer, its_device)) => {
            let moved = device.context().and_then(|context| viewer.move_to(context));
            if let Err(error) = moved {
                *state = Some((viewer, its_device));
                return Err(error);
            }
            viewer
        }
        None => viewer::Viewer::open(device.context()?, desc)?,
    };
    let (viewer, _) = state.insert((viewer, device.hip().clone()));
    Ok(viewer.notices().into())
}

impl Viewer {
    fn ask(&self, py: Python, question: impl Fn(&viewer::Viewer) -> bool + Send + Sync) -> PyResult<bool> {
        with_locked(py, &self.state, |state| Ok(state.as_ref().is_some_and(|(viewer, _)| question(viewer))))
    }
}

#[pymethods]
impl Viewer {
    #[new]
    fn new(title: String, size: Option<[u32; 2]>, record: Option<PathBuf>) -> PyResult<Self> {
        let mut desc = ViewerDesc::new(title);
        if let Some(size) = size {
            desc = desc.size(size);
        }
        if let Some(path) = record {
            Format::of_video(&path).map_err(raise)?;
            desc = desc.record(path);
        }
        Ok(Self { desc, has_size: size.is_some(), state: Arc::<Mutex<State>>::default().into() })
    }

    /// Gives the notices of a window that it opened.
    fn show(&self, export: Export, style: &Style) -> PyResult<Vec<String>> {
        let (py, array, stream) = (export.source.py(), export.array()?, export.stream);
        let (device, mut notices): (&Arc<Opened>, _) = (&export.device.get().0, Vec::new());
        if with_locked(py, &self.state, |state| Ok(needs_opening(state, device.hip())))? {
            detached(py, || device.refuse_capture(stream))?;
            let fitting = self.desc.clone().fitting(&array, &style.0).map_err(raise)?;
            let desc = if self.has_size { self.desc.clone() } else { fitting };
            let (state, device) = (self.state.clone(), device.clone());
            notices = on_a_thread(py, move || open(&mut lock(&state), &device, desc))?;
        }
        with_locked(py, &self.state, |state| match state {
            Some((viewer, _)) => device.on_stream(stream, |stream| viewer.show(stream, array, &style.0)),
            None => Ok(()),
        })?;
        Ok(notices)
    }

    /// Whether it was opened, and has been closed since by the user or an error.
    fn has_ended(&self, py: Python) -> PyResult<bool> {
        self.ask(py, |viewer| !viewer.is_open())
    }

    fn is_recording(&self, py: Python) -> PyResult<bool> {
        self.ask(py, viewer::Viewer::is_recording)
    }

    fn has_open_window(&self, py: Python) -> PyResult<bool> {
        self.ask(py, |viewer| viewer.is_open() && viewer.has_window())
    }

    fn flush(&self, py: Python) -> PyResult<()> {
        let flush = |state: &mut State| state.as_mut().map_or(Ok(true), |(viewer, _)| viewer.flush(A_MOMENT));
        while !with_locked(py, &self.state, flush)? {
            py.check_signals()?;
        }
        Ok(())
    }

    fn close(&self, py: Python) -> PyResult<()> {
        let state = self.state.clone();
        on_a_thread(py, move || {
            let Some((mut viewer, _)) = lock(&state).take() else { return Ok(()) };
            // However long the caller's own work takes.
            while !viewer.flush(A_MOMENT)? {}
            viewer.close()
        })
    }
}
