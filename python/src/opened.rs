//! A compute device that Python has opened, with its context and renderer, which are made on first use.

use std::sync::{Arc, Mutex, OnceLock};

use pyo3::prelude::*;
use vkhip::hip::{self, Backend, Stream};
use vkhip::viewer::Renderer;
use vkhip::{Context, ContextDesc, Error, ErrorKind, Survey};

use crate::unforked::Unforked;

#[pyclass(frozen)]
pub struct Device(pub Unforked<Arc<Opened>>);

pub struct Opened {
    pub stream: Stream,
    context: OnceLock<Context>,
    pub renderer: Mutex<Option<Renderer>>,
}

impl Opened {
    pub fn new(backend: &str, index: u32) -> vkhip::Result<Self> {
        let backend = Backend::ALL.iter().find(|known| known.to_string() == backend).unwrap_or(&Backend::Cpu);
        let Some(info) = backend.devices()?.into_iter().find(|info| info.index == index) else {
            let cause = format!("{backend} has no device {index}");
            return Err(Error::new(ErrorKind::NoDevice, cause, "check which devices are visible"));
        };
        let stream = Stream::new(&hip::Device::open(&info)?)?;
        Ok(Self { stream, context: OnceLock::new(), renderer: Mutex::default() })
    }

    pub fn hip(&self) -> &hip::Device {
        self.stream.device()
    }

    pub fn context(&self) -> vkhip::Result<&Context> {
        if let Some(context) = self.context.get() {
            return Ok(context);
        }
        let hip = self.hip();
        let desc = ContextDesc::new().backends(&[hip.info().backend]).presenting();
        let (instance, Survey { pairs, .. }) = desc.survey()?;
        let cause = "no Vulkan device can show this device's arrays";
        let mut failure = Error::new(ErrorKind::NoDevice, cause, "install a Vulkan driver");
        for pair in pairs.iter().filter(|pair| pair.hip.index == hip.info().index) {
            match Context::of_pair(&instance, pair, &desc) {
                Ok(opened) => {
                    let context = Context::from_devices(opened.vulkan().clone(), hip.clone());
                    return Ok(self.context.get_or_init(|| context));
                }
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    /// Calls `queue` with the framework's stream, or else with ours. Host memory has no stream to order its later use, so on the
    /// CPU this also waits for the work.
    pub fn on_stream(
        &self,
        stream: Option<usize>,
        queue: impl FnOnce(&Stream) -> vkhip::Result<()>,
    ) -> vkhip::Result<()> {
        if !self.hip().info().is_gpu() {
            queue(&self.stream)?;
            return self.stream.synchronize();
        }
        match stream {
            // SAFETY: the package passes the framework's stream for this device, and the viewer keeps what it uses there.
            Some(raw) => unsafe { self.stream.with_external_stream(raw as *mut _, queue) },
            None => queue(&self.stream),
        }
    }

    /// Fails if the framework's stream is being captured. Call this before any setup, since an allocation on any thread would
    /// invalidate the capture.
    pub fn refuse_capture(&self, stream: Option<usize>) -> vkhip::Result<()> {
        self.on_stream(stream, |_| Ok(()))
    }
}
