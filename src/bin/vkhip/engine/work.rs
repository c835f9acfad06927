//! What each side does in its turn, and the timing of that.

use vkhip::Result;
use vkhip::display::Frame;
use vkhip::hip::{Slice, Stream};

use super::meter::{Mark, Meter, Stamp};
use crate::draw::{Camera, Look, Renderer};
use crate::scenes::{Operations, Simulation};

pub struct Work {
    pub simulation: Box<dyn Simulation>,
    /// The operation count of the simulation's matmuls.
    pub operations: Operations,
    pub stream: Stream,
    pub renderer: Renderer,
    pub camera: Camera,
    /// Frames are timed while this is `Some`.
    pub meter: Option<Meter>,
}

impl Work {
    /// Call this before the stream's turn.
    pub fn begin(&mut self, frame: &mut Frame) -> Result<()> {
        self.renderer.aim_at(frame.target())?;
        self.time(|meter, _| meter.begin_frame(frame))
    }

    /// Queues `frames` frames of the simulation into `slot`. The slot's last word is reserved for the meter.
    pub fn compute(&mut self, slot: Slice<f32>, frames: usize) -> Result<()> {
        self.time(|meter, stream| meter.mark(stream, Mark::HasSlot))?;
        let before = self.operations.get();
        self.simulation.compute(slot.slice(..slot.len() - 1)?, frames)?;
        self.camera.drift(frames);
        let operations = self.operations.get() - before;
        self.time(|meter, stream| meter.sign(stream, slot))?;
        self.time(|meter, stream| meter.mark(stream, Mark::Computed { operations }))
    }

    /// Ends the timing of the stream's turn. [`draw`](Self::draw) does so too.
    pub fn handed_over(&mut self, slot: usize) -> Result<()> {
        self.time(|meter, stream| meter.mark(stream, Mark::HandedOver { slot }))
    }

    /// # Safety
    /// As for [`Renderer::record`], and [`begin`](Self::begin) has been called for this frame.
    pub unsafe fn draw(&mut self, slot: usize, frame: &mut Frame) -> Result<()> {
        let commands = frame.commands()?;
        let buffer = self.renderer.slot(slot);
        let look = Look { view: self.simulation.view(), parameter: self.simulation.view_parameter() };
        self.handed_over(slot)?;
        // SAFETY: the caller's promise.
        unsafe {
            self.meter.iter().for_each(|meter| meter.stamp(commands, buffer, Stamp::HasData));
            // A presented frame is painted over by the window's overlay.
            self.renderer.record(commands, slot, &self.camera, look, frame.is_presented());
            self.meter.iter().for_each(|meter| meter.stamp(commands, buffer, Stamp::Drawn));
        }
        Ok(())
    }

    fn time(&mut self, note: impl FnOnce(&mut Meter, &Stream) -> Result<()>) -> Result<()> {
        match self.meter.as_mut() {
            Some(meter) => note(meter, &self.stream),
            None => Ok(()),
        }
    }
}
