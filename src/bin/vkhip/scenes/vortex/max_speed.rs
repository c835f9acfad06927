//! Reads the flow's top speed back to the host, which chooses the time step from it.
//!
//! The readback has its own stream, so the host waits only for the kernel that measured the speed, and not for later work.

use vkhip::Result;
use vkhip::hip::{Buffer, DevicePtr, Event, Stream};

use super::hip;
use crate::kernels::Kernels;
use crate::scenes::Setup;

pub struct MaxSpeedReadback {
    reader: Stream,
    kernels: Kernels,
    /// `speeds` has one speed for every four cells, and `largest` has their maxima along z.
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

    /// Call this just after queueing `Cross` on `stream`. Read the speed before `Cross` is queued to measure again.
    pub fn note(&mut self, stream: &Stream) -> Result<()> {
        self.measured.record(stream)
    }

    pub fn read(&self) -> Result<f32> {
        let (width, height) = (self.largest.len(), self.speeds.len() / self.largest.len());
        let (rows, largest) = (self.speeds.ptr(), self.largest.ptr());
        self.reader.wait_event(&self.measured)?;
        let columns = hip::Largest { rows, largest, width: width as i32, height: height as i32 };
        // SAFETY: `speeds` holds `height` rows of `width`, and `largest` holds one row.
        unsafe { self.kernels.launch_on(&self.reader, [width, 1], columns) }?;
        Ok(self.reader.download(&self.largest)?.into_iter().fold(0.0, f32::max))
    }
}
