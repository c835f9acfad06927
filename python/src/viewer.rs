//! A viewer that opens at its first array, since only an array tells which device to use.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use vkhip::ErrorKind;
use vkhip::display::{self, Format, Key, Picture};
use vkhip::hip;
use vkhip::viewer::{self, Target, ViewerDesc};

use crate::arrays::Export;
use crate::opened::Opened;
use crate::style::Style;
use crate::unforked::{Unforked, refuse_a_forked_child};
use crate::waiting::{A_MOMENT, detached, on_a_thread, with_locked};
use crate::{bytes_of, lock, raise};

#[derive(Default)]
struct State {
    opened: Option<(viewer::Viewer, hip::Device)>,
    /// One thread may close the viewer while another is about to show an array, which must not open it again.
    is_closed: bool,
}

impl State {
    fn viewer(&mut self) -> Option<&mut viewer::Viewer> {
        self.opened.as_mut().map(|(viewer, _)| viewer)
    }
}

#[pyclass(frozen)]
pub struct Viewer {
    desc: ViewerDesc,
    has_size: bool,
    is_in_a_notebook: bool,
    /// The last picture that went to the notebook.
    picture: Mutex<Option<Picture>>,
    state: Unforked<Arc<Mutex<State>>>,
}

/// Whether the viewer must be opened, or moved, before it can show an array of this device.
fn needs_opening(state: &State, device: &hip::Device) -> bool {
    match &state.opened {
        Some((viewer, its_device)) => its_device != device && (viewer.is_open() || viewer.is_recording()),
        None => !state.is_closed,
    }
}

/// Chooses where the pictures go. Only a window needs a Vulkan context.
fn target(device: &Opened, is_in_a_notebook: bool) -> vkhip::Result<Target<'_>> {
    Ok(match is_in_a_notebook {
        true => Target::Memory(device.hip()),
        false if display::connect().is_err_and(|error| error.kind() == ErrorKind::NoDisplay) => {
            Target::File(device.hip())
        }
        false => Target::Window(device.context()?),
    })
}

/// Opens the viewer on `device`, or moves it there. Returns its fallback notices, or none if there was nothing to do.
fn open(state: &mut State, device: &Opened, desc: ViewerDesc, is_in_a_notebook: bool) -> vkhip::Result<Vec<String>> {
    // Another thread may have opened the viewer first.
    if !needs_opening(state, device.hip()) {
        return Ok(Vec::new());
    }
    let target = target(device, is_in_a_notebook)?;
    let viewer = match state.opened.take() {
        Some((mut viewer, its_device)) => {
            if let Err(error) = viewer.move_to(target) {
                state.opened = Some((viewer, its_device));
                return Err(error);
            }
            viewer
        }
        None => viewer::Viewer::open(target, desc)?,
    };
    let (viewer, _) = state.opened.insert((viewer, device.hip().clone()));
    Ok(viewer.notices().into())
}

impl Viewer {
    fn ask(&self, py: Python, question: impl Fn(&viewer::Viewer) -> bool + Send + Sync) -> PyResult<bool> {
        with_locked(py, &self.state, |state| Ok(state.viewer().is_some_and(|viewer| question(viewer))))
    }

    /// Queries the viewer without waiting. `None` before it has opened, and while another thread holds its lock.
    fn poll<T>(&self, question: impl FnOnce(&viewer::Viewer) -> T) -> PyResult<Option<T>> {
        refuse_a_forked_child()?;
        Ok(self.state.try_lock().ok().and_then(|mut state| state.viewer().map(|viewer| question(viewer))))
    }
}

/// A key's name, as matplotlib spells it.
fn name_of(key: Key) -> String {
    match key {
        Key::Character(character) => character.into(),
        named => format!("{named:?}").to_lowercase(),
    }
}

#[pymethods]
impl Viewer {
    #[new]
    fn new(title: String, size: Option<[u32; 2]>, record: Option<PathBuf>, is_in_a_notebook: bool) -> PyResult<Self> {
        let mut desc = ViewerDesc::new(title);
        if let Some(size) = size {
            desc = desc.size(size);
        }
        if let Some(path) = record {
            Format::of_video(&path).map_err(raise)?;
            desc = desc.record(path);
        }
        Ok(Self {
            desc,
            has_size: size.is_some(),
            is_in_a_notebook,
            picture: Mutex::default(),
            state: Arc::<Mutex<State>>::default().into(),
        })
    }

    /// Shows the arrays. If that opens or moves the viewer, returns its fallback notices.
    fn show(&self, export: Export, style: &Style, title: Option<String>) -> PyResult<Vec<String>> {
        let py = export.device.py();
        let arrays = export.arrays(title)?;
        let stream = export.stream;
        let (device, mut notices): (&Arc<Opened>, _) = (&export.device.get().0, Vec::new());
        if with_locked(py, &self.state, |state| Ok(needs_opening(state, device.hip())))? {
            detached(py, || device.refuse_capture(stream))?;
            let desc = self.desc.clone();
            let fitting = self.desc.clone().fitting(&arrays, &style.0).map_err(raise)?;
            // A notebook's pictures each take their own size.
            let desc = if self.has_size || self.is_in_a_notebook { desc } else { fitting };
            let state = self.state.clone();
            let device = device.clone();
            let is_in_a_notebook = self.is_in_a_notebook;
            notices = on_a_thread(py, move || open(&mut lock(&state), &device, desc, is_in_a_notebook))?;
        }
        // Wait for the recorder in short steps, so that Ctrl-C can interrupt.
        let mut arrays = Some(arrays);
        let mut try_to_show = |state: &mut State| {
            let Some(viewer) = state.viewer() else { return Ok(true) };
            if !viewer.wait_for_recorder(A_MOMENT) {
                return Ok(false);
            }
            device.on_stream(stream, |stream| viewer.show(stream, arrays.take().unwrap_or_default(), &style.0))?;
            Ok(true)
        };
        while !with_locked(py, &self.state, &mut try_to_show)? {
            py.check_signals()?;
        }
        Ok(notices)
    }

    /// Whether the viewer was opened, and has since been closed by the user or by an error.
    fn has_ended(&self, py: Python) -> PyResult<bool> {
        self.ask(py, |viewer| !viewer.is_open())
    }

    fn is_recording(&self, py: Python) -> PyResult<bool> {
        self.ask(py, viewer::Viewer::is_recording)
    }

    fn has_open_window(&self, py: Python) -> PyResult<bool> {
        self.ask(py, |viewer| viewer.is_open() && viewer.has_window())
    }

    /// The column and the row under the pointer, and the buttons that are held.
    fn pointer(&self) -> PyResult<Option<(usize, usize, Vec<String>)>> {
        let name = |button| format!("{button:?}").to_lowercase();
        let pointer = self.poll(viewer::Viewer::pointer)?.flatten();
        Ok(pointer.map(|pointer| (pointer.x, pointer.y, pointer.buttons.into_iter().map(name).collect())))
    }

    fn keys(&self) -> PyResult<Vec<String>> {
        Ok(self.poll(viewer::Viewer::keys)?.into_iter().flatten().map(name_of).collect())
    }

    /// Returns a JPEG of the new picture, if there is one. With `is_the_end`, returns a PNG of the last picture.
    fn picture<'py>(&self, py: Python<'py>, is_the_end: bool) -> PyResult<Option<Bound<'py, PyBytes>>> {
        let new = with_locked(py, &self.state, |state| Ok(state.viewer().and_then(|viewer| viewer.take_picture())))?;
        let bytes = detached(py, || {
            let mut last = lock(&self.picture);
            match is_the_end {
                true => new.or(last.take()).map(|picture| picture.png()).transpose(),
                false => new.map(|picture| last.insert(picture).jpeg()).transpose(),
            }
        })?;
        bytes.map(|bytes| bytes_of(py, &bytes)).transpose()
    }

    fn flush(&self, py: Python) -> PyResult<()> {
        let flush = |state: &mut State| state.viewer().map_or(Ok(true), |viewer| viewer.flush(A_MOMENT));
        while !with_locked(py, &self.state, flush)? {
            py.check_signals()?;
        }
        Ok(())
    }

    /// Closes the viewer. With `has_failed`, a recording does not replace an older file, and the path of its frames is returned.
    fn close(&self, py: Python, has_failed: bool) -> PyResult<Option<PathBuf>> {
        let state = self.state.clone();
        on_a_thread(py, move || {
            let last = std::mem::replace(&mut *lock(&state), State { opened: None, is_closed: true });
            let Some((mut viewer, _)) = last.opened else { return Ok(None) };
            // There is no timeout, since the caller's own queued work may take any time.
            while !viewer.flush(A_MOMENT)? {}
            if has_failed {
                return viewer.abandon();
            }
            viewer.close()?;
            Ok(None)
        })
    }
}
