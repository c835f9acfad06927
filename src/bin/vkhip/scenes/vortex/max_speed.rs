//! Bringing the flow's top speed to the host, which chooses the time step by it.
//!
//! It is read on a stream of its own, so the host waits for the kernel that measured and not for what was queued after that.

use vkhip::Result;
use vkhip::hip::{Buffer, DevicePtr, Event, Stream};

use super::hip;
use crate::kernels::Kernels;
use crate::scenes::Setup;

pub struct MaxSpeedReadback {
    reader: Stream,
    kernels: Kernels,
    /// One for every four cells, and the largest of those along z.
    speeds: Buffer<f32>,
    largest: Buffer<f32>,
    measured: Event,
}

impl MaxSpeedReadback {
    pub fn new(setup: &Setup, kernels: &Kernels, side: usize) -> Result<Self> {
        Ok(Self {
            reader: Stream::new(setup.stream.device())?,
            kernels: kernels.clone(),
            speeds: setup.zeros(side.pow(3) / 4)?,
            largest: setup.zeros(side.pow(2) / 4)?,
            measured: Event::new(),
        })
    }

    /// Where the kernel `Cross` leaves its speeds.
    pub fn speeds(&self) -> DevicePtr<f32> {
        self.speeds.ptr()
    }

    /// Call this when that kernel has been queued on `stream`. The speed must be read before it is queued again.
    pub fn note(&mut self, stream: &Stream) -> Result<()> {
        self.measured.record(stream)
    }

    pub fn read(&self) -> Result<f32> {
        let (width, height) = (self.largest.len(), self.speeds.len() / self.largest.len());
        let (rows, largest) = (self.speeds.ptr(), self.largest.ptr());
        self.reader.wait_event(&self.measured)?;
        let columns = hip::Largest { rows, largest, width: width as i32, height: height as i32 };
        // SAFETY: the buffers hold that many rows, and one row.
        unsafe { self.kernels.launch_on(&self.reader, [width, 1], columns) }?;
        Ok(self.reader.download(&self.largest)?.into_iter().fold(0.0, f32::max))
    }
}
