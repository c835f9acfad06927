//! `vkhip._vkhip`: the viewer's types, for the package's Python to call. Whatever may wait lets go of the GIL.

mod arrays;
mod owner;
mod unforked;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyTimeoutError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};
use unforked::Unforked;
use vkhip::display::Picture;
use vkhip::hip::{self, Backend, Stream};
use vkhip::viewer::{self, Array, Renderer, ViewerDesc};
use vkhip::{Context, ContextDesc, Error, ErrorKind, Survey};

/// How often a long wait looks for Ctrl-C.
const A_MOMENT: Duration = Duration::from_millis(50);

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

/// Runs `work` without the GIL. A panic becomes an ordinary exception.
fn detached<T: Send>(py: Python, work: impl FnOnce() -> vkhip::Result<T> + Send) -> PyResult<T> {
    let result = py.detach(|| std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)));
    result
        .map_err(|_| PyRuntimeError::new_err("vkhip panicked; please report it with the message above"))?
        .map_err(raise)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pyclass(frozen)]
struct Style(viewer::Style);

#[pymethods]
impl Style {
    #[new]
    fn new(cmap: &str, vmin: Option<f64>, vmax: Option<f64>, layout: Option<&str>) -> PyResult<Self> {
        let (cmap, layout) = (cmap.parse().map_err(raise)?, layout.map(str::parse).transpose().map_err(raise)?);
        Ok(Self(viewer::Style::new().cmap(cmap).vmin(vmin).vmax(vmax).layout(layout)))
    }
}

/// A compute device, with what is made for it when it is first needed.
#[pyclass(frozen)]
struct Device {
    stream: Unforked<Stream>,
    context: Unforked<OnceLock<Context>>,
    renderer: Unforked<Mutex<Option<Renderer>>>,
}

impl Device {
    fn is_host(&self) -> bool {
        self.stream.device().info().backend == Backend::Cpu
    }

    fn context(&self) -> vkhip::Result<&Context> {
        if let Some(context) = self.context.get() {
            return Ok(context);
        }
        let (hip, desc) =
            (self.stream.device(), ContextDesc::new().backends(&[self.stream.device().info().backend]).presenting());
        let (instance, Survey { pairs, .. }) = desc.survey()?;
        let mut failure = Error::new(
            ErrorKind::NoDevice,
            "no Vulkan device can show this device's arrays",
            "install a Vulkan driver",
        );
        for pair in pairs.iter().filter(|pair| pair.hip.index == hip.info().index) {
            match Context::of_pair(&instance, pair, &desc) {
                Ok(opened) => {
                    return Ok(self
                        .context
                        .get_or_init(|| Context::from_devices(opened.vulkan().clone(), hip.clone())));
                }
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    /// Has `queue` queue its copy on the framework's stream, or else on ours. Host memory has no stream, so that is waited for.
    fn on_stream(&self, stream: Option<usize>, queue: impl FnOnce(&Stream) -> vkhip::Result<()>) -> vkhip::Result<()> {
        match stream {
            _ if self.is_host() => queue(&self.stream).and_then(|()| self.stream.synchronize()),
            // SAFETY: the package passes the framework's stream for this device, and the viewer keeps what it uses there.
            Some(raw) => unsafe { self.stream.visit(raw as *mut _, queue) },
            None => queue(&self.stream),
        }
    }
}

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python, backend: &str, index: u32) -> PyResult<Self> {
        detached(py, || {
            let backend = Backend::ALL.iter().find(|known| known.to_string() == backend).unwrap_or(&Backend::Cpu);
            let missing = || {
                Error::new(
                    ErrorKind::NoDevice,
                    format!("{backend} has no device {index}"),
                    "check which devices are visible",
                )
            };
            let info = backend.devices()?.into_iter().find(|info| info.index == index).ok_or_else(missing)?;
            Ok(Self {
                stream: Stream::new(&hip::Device::open(&info)?)?.into(),
                context: OnceLock::new().into(),
                renderer: Mutex::default().into(),
            })
        })
    }

    /// Our own stream, for a framework that has no current one.
    #[getter]
    fn stream(&self) -> usize {
        self.stream.raw() as usize
    }

    fn refuse_capture(&self, py: Python, stream: usize) -> PyResult<()> {
        detached(py, || self.on_stream(Some(stream), |_| Ok(())))
    }

    /// The width, the height and the RGB bytes. The package lets one thread call it at a time.
    fn render<'py>(
        &self,
        source: &Bound<'py, PyAny>,
        stream: Option<usize>,
        style: &Style,
    ) -> PyResult<(u32, u32, Bound<'py, PyByteArray>)> {
        let (py, array) = (source.py(), arrays::read(source, self.stream.device().info())?);
        let with_renderer = |work: &mut (dyn FnMut(&mut Renderer) -> vkhip::Result<()> + Send)| {
            detached(py, || {
                let mut renderer = lock(&self.renderer);
                let made = renderer.take().map_or_else(|| Renderer::new(self.stream.device()), Ok)?;
                work(renderer.insert(made))
            })
        };
        let (mut array, mut picture) = (Some(array), None);
        with_renderer(&mut |renderer| {
            self.on_stream(stream, |stream| {
                array.take().map_or(Ok(()), |array| renderer.start(stream, array, &style.0))
            })
        })?;
        loop {
            with_renderer(&mut |renderer| {
                match renderer.is_ready()? {
                    true => picture = Some(renderer.finish()?),
                    false => std::thread::sleep(Duration::from_micros(200)),
                }
                Ok(())
            })?;
            if let Some(picture) = &picture {
                let rgb = picture.rgb();
                return Ok((picture.size()[0], picture.size()[1], PyByteArray::new(py, rgb.as_flattened())));
            }
            py.check_signals()?;
        }
    }
}

/// A viewer that opens at its first array, since only that says which device it is for.
#[pyclass(frozen)]
struct Viewer {
    desc: ViewerDesc,
    has_size: bool,
    opened: Unforked<Mutex<Option<(viewer::Viewer, hip::Device)>>>,
}

impl Viewer {
    /// Gives the notices of a window that it opened.
    fn queue(
        &self,
        device: &Device,
        array: Array,
        stream: Option<usize>,
        style: &viewer::Style,
    ) -> vkhip::Result<Vec<String>> {
        let (mut opened, hip, mut notices) = (lock(&self.opened), device.stream.device(), Vec::new());
        let (viewer, its_device) = match &mut *opened {
            Some(opened) => opened,
            None => {
                let fitting = self.desc.clone().fitting(&array, style)?;
                let viewer =
                    viewer::Viewer::open(device.context()?, if self.has_size { self.desc.clone() } else { fitting })?;
                notices = viewer.notices().into();
                opened.insert((viewer, hip.clone()))
            }
        };
        if its_device != hip && viewer.is_open() {
            viewer.move_to(device.context()?)?;
            (*its_device, notices) = (hip.clone(), viewer.notices().into());
        }
        device.on_stream(stream, |stream| viewer.show(stream, array, style)).map(|()| notices)
    }

    fn ask(&self, py: Python, question: impl Fn(&viewer::Viewer) -> bool + Send + Sync) -> PyResult<Option<bool>> {
        detached(py, || Ok(lock(&self.opened).as_ref().map(|(viewer, _)| question(viewer))))
    }
}

#[pymethods]
impl Viewer {
    #[new]
    fn new(title: String, size: Option<[u32; 2]>, record: Option<std::path::PathBuf>) -> Self {
        let desc = size.into_iter().fold(ViewerDesc::new(title), ViewerDesc::size);
        Self {
            desc: record.into_iter().fold(desc, ViewerDesc::record),
            has_size: size.is_some(),
            opened: Mutex::default().into(),
        }
    }

    fn show(
        &self,
        device: &Device,
        source: &Bound<PyAny>,
        stream: Option<usize>,
        style: &Style,
    ) -> PyResult<Vec<String>> {
        let array = arrays::read(source, device.stream.device().info())?;
        detached(source.py(), || self.queue(device, array, stream, &style.0))
    }

    /// Whether it was opened, and has been closed since by the user or an error.
    fn has_ended(&self, py: Python) -> PyResult<bool> {
        Ok(self.ask(py, viewer::Viewer::is_open)? == Some(false))
    }

    fn has_open_window(&self, py: Python) -> PyResult<bool> {
        Ok(self.ask(py, |viewer| viewer.is_open() && viewer.has_window())? == Some(true))
    }

    fn flush(&self, py: Python) -> PyResult<()> {
        while !detached(py, || lock(&self.opened).as_mut().map_or(Ok(true), |(viewer, _)| viewer.flush(A_MOMENT)))? {
            py.check_signals()?;
        }
        Ok(())
    }

    fn close(&self, py: Python) -> PyResult<()> {
        detached(py, || lock(&self.opened).take().map_or(Ok(()), |(viewer, _)| viewer.close()))
    }
}

#[pyfunction]
fn png<'py>(py: Python<'py>, width: u32, height: u32, rgb: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    let pixels = rgb.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]).collect();
    detached(py, || Picture::new([width, height], pixels)?.png()).map(|bytes| PyBytes::new(py, &bytes))
}

#[pymodule]
mod _vkhip {
    #[pymodule_export]
    use super::{Device, Style, Viewer, png};
}
