//! A job that has been set up on a machine, and runs frames.

use std::time::{Duration, Instant};

use vkhip::display::{Canvas, Frame, Picture};
use vkhip::hip::Stream;
use vkhip::vulkan::Kept;
use vkhip::{Context, ErrorKind, Result, Ring, RingDesc};

use super::start::{self, Started};
use super::work::Work;
use super::{Job, Sizing, frame};
use crate::draw::{Camera, Quality, Renderer};
use crate::scenes::{Field, Precision};
use crate::terminal::Failure;

pub struct Runner {
    /// A ring's `Drop` waits only for its own turns. `Kept` waits for the whole queue, since a sabotage submits out of turn.
    ring: Kept<Ring<f32>>,
    pub work: Work,
    pub job: Job,
    pub sizing: Sizing,
    /// Why the matmul library, or a short precision in it, was passed over.
    pub(super) skipped: Option<vkhip::Error>,
    /// Whether the built-in kernel multiplies.
    builtin: bool,
}

fn new_ring(job: &Job, sizing: &Sizing, context: &Context, stream: &Stream) -> Result<Kept<Ring<f32>>, Failure> {
    // Each slot has one extra word, for the meter's race detector.
    let desc = RingDesc::new(sizing.slot_len + 1).slots(sizing.slots).sync(job.sync).memory(job.memory);
    let ring = Ring::new(context, stream, &desc)?;
    if let Some(sabotage) = job.sabotage {
        sabotage.check_has_effect(&ring)?;
    }
    Ok(context.vulkan().keep(ring))
}

impl Runner {
    pub fn new(job: Job, context: &Context, quality: Quality) -> Result<Self, Failure> {
        let mut sizing = Sizing::new(&job, context)?;
        let stream = Stream::new(context.hip())?;
        // Make the ring before the scene, so that an unavailable mode is refused at once.
        let mut ring = new_ring(&job, &sizing, context, &stream)?;
        let slot_len = sizing.slot_len;
        let Started { simulation, operations, skipped, builtin } =
            start::simulation(&job, &mut sizing, context, &stream)?;
        if sizing.slot_len != slot_len {
            // The precision has changed, and with it what a slot holds.
            drop(ring);
            ring = new_ring(&job, &sizing, context, &stream)?;
        }
        if sizing.precision != Precision::F32 && (job.scene.needs_f32)(&job.settings, sizing.size) {
            log::warn!("with these settings {} may be far off in {}; f32 holds", job.scene.name, sizing.precision);
        }
        let slots = ring.vulkan_buffers().collect();
        let renderer =
            Renderer::new(context.vulkan(), &job.scene.views(sizing.size, sizing.precision), slots, quality)?;
        let work = Work { simulation, operations, stream, renderer, camera: job.scene.camera, meter: None };
        Ok(Self { ring, work, job, sizing, skipped, builtin })
    }

    /// What multiplies: the library's name and version, or our own kernel.
    pub fn matmul_name(&self, context: &Context) -> String {
        if !self.work.simulation.multiplies() {
            return "fills".into();
        }
        let library = if self.builtin { None } else { context.hip().matmul_library().ok() };
        library.map_or("the built-in matmul".into(), |library| library.to_string())
    }

    pub fn ring(&self) -> &Ring<f32> {
        &self.ring
    }

    /// Switches to the handoff of `job`, and keeps the simulation running. On failure, nothing has changed.
    pub fn rewire(&mut self, job: Job, context: &Context) -> Result<(), Failure> {
        let sizing = Sizing::new(&Job { precision: Some(self.sizing.precision), ..job.clone() }, context)?;
        let ring = new_ring(&job, &sizing, context, &self.work.stream)?;
        self.work.renderer.use_slots(ring.vulkan_buffers().collect())?;
        self.work.simulation.forget_slots();
        self.ring = ring;
        self.work.meter = None;
        self.job = job;
        self.sizing = sizing;
        Ok(())
    }

    /// How many frames the host must be able to queue, for every slot to be in use.
    pub fn frames_in_flight(&self) -> usize {
        self.sizing.slots + 1
    }

    /// Somewhere to draw with no window.
    pub fn canvas(&self, size: [u32; 2]) -> Result<Canvas> {
        let mut canvas = Canvas::new(self.work.renderer.device(), size)?;
        canvas.set_frames_in_flight(self.frames_in_flight());
        Ok(canvas)
    }

    /// Queues `frames` frames of the simulation and a picture of the last, and returns without waiting for them.
    pub fn frame(&mut self, frames: usize, frame: &mut Frame) -> Result<()> {
        self.work.begin(frame)?;
        // SAFETY: the renderer has this ring's slots, and has just been aimed. Only the test card is sabotaged, and it only
        // compares what it reads.
        unsafe {
            match self.job.sabotage {
                None => frame::run(&mut self.ring, &mut self.work, frames, frame),
                Some(sabotage) => sabotage.frame(&mut self.ring, &mut self.work, frames, frame),
            }
        }
    }

    /// Replaces a timeout with the stream's error, if the stream has faulted. Vulkan knows only that it waited in vain.
    pub fn explain(&self, error: vkhip::Error) -> vkhip::Error {
        let fault = || self.work.stream.query().err();
        if error.kind() == ErrorKind::Timeout { fault().unwrap_or(error) } else { error }
    }

    /// Waits for every frame so far.
    pub fn finish(&self) -> Result<()> {
        self.ring.synchronize()
    }

    /// Waits for every frame so far, and fails if the simulation has diverged. Call this before saving anything.
    pub fn settle(&self) -> Result<()> {
        self.finish().and_then(|()| self.work.simulation.verify())
    }

    /// The picture after `frames` more frames, with every pixel drawn, and untimed.
    pub fn picture(&mut self, frames: usize, size: [u32; 2]) -> Result<Picture> {
        let mut canvas = self.canvas(size)?;
        let meter = self.work.meter.take();
        let most_pixels = self.work.renderer.quality.most_pixels.take();
        let stage = std::mem::replace(&mut self.work.camera.stage, Camera::WHOLE_PICTURE);
        let drawn = canvas.draw(|frame| self.frame(frames, frame));
        self.work.camera.stage = stage;
        self.work.meter = meter;
        self.work.renderer.quality.most_pixels = most_pixels;
        drawn.and_then(|()| self.finish()).and_then(|()| canvas.picture())
    }

    /// Runs frames with no window and no cap for about `time`, and says how many it finished in how long.
    pub fn run_uncapped(&mut self, resolution: [u32; 2], time: Duration) -> Result<(usize, Duration)> {
        let mut canvas = self.canvas(resolution)?;
        let meter = self.work.meter.take();
        let mut run = |least_time: Duration| {
            let (start, mut frames) = (Instant::now(), 0);
            while frames == 0 || start.elapsed() < least_time {
                canvas.draw(|frame| self.frame(1, frame))?;
                frames += 1;
            }
            self.finish()?;
            Ok((frames, start.elapsed()))
        };
        // The first frame on a canvas sets things up.
        let result = run(Duration::ZERO).and_then(|_| run(time));
        self.work.meter = meter;
        result
    }

    /// Returns the main field after `frames` more frames. If a slot holds the field, Vulkan reads it there: one plane, or two if
    /// complex.
    pub fn field(&mut self, frames: usize) -> Result<Vec<f32>> {
        let turn = self.ring.stream_turn()?;
        self.work.simulation.compute(turn.slice().slice(..self.sizing.slot_len)?, frames)?;
        turn.hand_over()?;
        let turn = self.ring.vulkan_turn()?;
        if let Some(field) = self.work.simulation.field()? {
            return Ok(field);
        }
        let (slot, grid) = (turn.read()?, self.sizing.grid);
        let planes = if matches!(self.job.scene.field, Field::Complex(_)) { 2 } else { 1 };
        Ok(slot
            .chunks(grid.plane_stride)
            .take(planes)
            .flat_map(|plane| &plane[..grid.size * grid.size])
            .copied()
            .collect())
    }
}
