//! One frame, from the stream's turn to Vulkan's. The window, `render`, `check` and `bench` all run this.

use std::time::Duration;

use vkhip::hip::Stream;
use vkhip::hip::blas::Engine as MatmulEngine;
use vkhip::{Link, Ring, RingDesc};

use crate::camera::Camera;
use crate::draw::{Canvas, Gpu, Quality, Readback, Renderer, Target};
use crate::job::Job;
use crate::machine::Machine;
use crate::meter::Meter;
use crate::plan::Plan;
use crate::sabotage::{self, Sabotage};
use crate::scenes::{Field, Setup, Simulation};
use crate::{Error, Result, files};

pub struct Engine {
    // The ring goes first: if the stream has failed, dropping it frees Vulkan's queue, which the others wait for.
    pub ring: Ring<f32>,
    pub renderer: Renderer,
    pub simulation: Box<dyn Simulation>,
    pub stream: Stream,
    pub camera: Camera,
    /// Set it to have frames timed.
    pub meter: Option<Meter>,
    pub job: Job,
    pub plan: Plan,
    matmul_fallback: Option<vkhip::Error>,
    /// That of the latest `picture`. It is kept here so that after a failure it too goes after the ring.
    readback: Option<Readback>,
    gpu: Gpu,
}

fn ring(job: &Job, plan: &Plan, machine: &Machine, stream: &Stream) -> Result<Ring<f32>> {
    let desc = RingDesc::new(plan.grid.len()).slots(plan.slots).sync(job.sync).memory(job.memory);
    let ring = Ring::new(&machine.context, stream, &desc)?;
    Sabotage::check_has_effect(job.sabotage, &ring).map(|()| ring)
}

impl Engine {
    pub fn new(job: Job, machine: &Machine, gpu: &Gpu, resolution: [u32; 2], quality: Quality) -> Result<Self> {
        let (plan, stream) = (Plan::new(&job, machine, gpu)?, Stream::new(machine.context.hip())?);
        // Before the scene, so that a mode which cannot be had is refused at once.
        let ring = ring(&job, &plan, machine, &stream)?;
        let setup = Setup {
            stream: &stream,
            size: plan.grid.size,
            plane_stride: plan.grid.plane_stride,
            precision: plan.precision,
            engine: job.matmul,
            settings: &job.settings,
            seed: job.seed,
            start: job.start.as_deref(),
            gain: Sabotage::gain(job.sabotage),
            fallback: Default::default(),
        };
        let simulation = (job.scene.start)(&setup)?;
        let matmul_fallback = setup.fallback.into_inner().map(|error| error.context("the matmul library"));
        let renderer = Renderer::new(gpu, &job.scene.drawing, plan.grid, ring.vulkan_buffers(), resolution, quality)?;
        let (camera, gpu) = (job.scene.camera, gpu.clone());
        Ok(Self {
            ring,
            renderer,
            simulation,
            stream,
            camera,
            meter: None,
            job,
            plan,
            matmul_fallback,
            readback: None,
            gpu,
        })
    }

    /// Goes on with the same simulation through the handoff of `job`. If that fails, nothing has changed.
    pub fn rewire(&mut self, job: Job, machine: &Machine) -> Result<()> {
        let plan = Plan::new(&job, machine, &self.gpu)?;
        let (ring, old) = (ring(&job, &plan, machine, &self.stream)?, &self.renderer);
        let renderer = Renderer::new(
            &self.gpu,
            &job.scene.drawing,
            plan.grid,
            ring.vulkan_buffers(),
            old.resolution(),
            old.quality,
        )?;
        (self.ring, self.renderer, self.meter, self.job, self.plan) = (ring, renderer, None, job, plan);
        Ok(())
    }

    /// Queues `frames` frames of the simulation and a picture of the last, and returns without waiting for them.
    pub fn frame(&mut self, frames: usize, canvas: Option<&mut Canvas>, target: Target) -> Result<()> {
        if let Some(meter) = &mut self.meter {
            meter.begin_frame(&self.renderer)?;
        }
        self.compute(frames)?;

        // Vulkan waits for the stream's signal, draws from the same memory, and signals.
        let (turn, view) =
            (self.ring.vulkan_turn()?, self.renderer.view(&self.camera, self.simulation.view_parameter()));
        let frame = self.renderer.record(&turn, &view, canvas, target)?;
        // SAFETY: the frame has just been recorded for this turn. Out of turn it is the test card's, which only compares
        // what it reads, and the queue is waited for before the ring can be dropped.
        unsafe {
            match self.job.sabotage {
                Some(Sabotage::NoWait) => {
                    sabotage::submit_out_of_turn(self.gpu.device(), &frame)?;
                    turn.prepare_to_present()?;
                    turn.submit(&[], &[], &[])?;
                }
                Some(Sabotage::NoRelease) => {
                    turn.submit(&[], &[], &[])?;
                    self.lap_the_ring()?;
                    sabotage::submit_out_of_turn(self.gpu.device(), &frame)?;
                    self.gpu.device().wait_idle()?;
                }
                _ => {
                    if frame.acquired.is_some() {
                        turn.prepare_to_present()?;
                    }
                    turn.submit(&frame.commands, frame.acquired.as_slice(), frame.signals())?;
                }
            }
        }
        self.renderer.count_frame();
        Ok(())
    }

    /// The stream waits for a slot, computes into it, and signals.
    fn compute(&mut self, frames: usize) -> Result<()> {
        let stream = &self.stream;
        let mut mark = |slot| self.meter.as_mut().map_or(Ok(()), |meter| meter.mark(stream, slot));
        mark(None)?;
        let turn = self.ring.stream_turn()?;
        mark(Some(turn.index()))?;
        if self.job.sabotage == Some(Sabotage::NoWait) {
            // A race needs a slow side in order to show every time.
            stream.host_fn(|| std::thread::sleep(Duration::from_millis(30)))?;
        }
        self.simulation.compute(turn.slice(), frames)?;
        mark(None)?;
        turn.hand_over()?;
        Ok(mark(None)?)
    }

    /// What the stream does while a slow Vulkan, which has let go of its slot, has yet to read it.
    fn lap_the_ring(&mut self) -> Result<()> {
        for _ in 0..self.plan.slots {
            self.compute(1)?;
            drop(self.ring.vulkan_turn()?);
        }
        self.finish()
    }

    /// Waits for every frame so far.
    pub fn finish(&self) -> Result<()> {
        Ok(self.ring.synchronize()?)
    }

    /// The picture after `frames` more frames.
    pub fn picture(&mut self, frames: usize) -> Result<image::RgbImage> {
        let resolution = self.renderer.resolution();
        let readback = Readback::for_file(&self.gpu, resolution)?;
        let drawn = self.frame(frames, None, Target::Host(&readback)).and_then(|()| self.finish());
        let readback = self.readback.insert(readback);
        drawn.map(|()| files::rgb(readback.pixels(), resolution))
    }

    /// The main field after `frames` more frames, read by Vulkan from the shared buffer: one plane, or two if complex.
    pub fn field(&mut self, frames: usize) -> Result<Vec<f32>> {
        self.meter = None;
        self.compute(frames)?;
        let (slot, grid) = (self.ring.vulkan_turn()?.read()?, self.plan.grid);
        let planes =
            slot.chunks(grid.plane_stride).take(if matches!(self.job.scene.field, Field::Complex(_)) { 2 } else { 1 });
        Ok(planes.flat_map(|plane| &plane[..grid.size * grid.size]).copied().collect())
    }

    /// What is left to do after the last frame: `--dump`, and the test card's verdict. It gives lines to print.
    pub fn conclude(&mut self, dump: Option<&std::path::Path>) -> Result<Vec<String>> {
        self.finish()?;
        let mut lines = Vec::new();
        if let Some(path) = dump {
            files::save_field(path, &self.field(0)?, self.plan.grid.size)?;
            lines.push(format!("wrote {}", path.display()));
        }
        if self.job.scene.field == Field::Stamp {
            let (bad, all) = (self.renderer.bad_frames()?, self.renderer.next_frame());
            lines.push(format!("the test card had {bad} bad frames of {all}"));
            if bad > 0 {
                return Err(Error::failed(lines.join("; "), "`vkhip check` says which step is at fault"));
            }
        }
        Ok(lines)
    }

    /// One line of what is running on what, and what was passed over.
    pub fn summary(&self, machine: &Machine) -> String {
        let (context, Plan { grid, precision, .. }) = (&machine.context, self.plan);
        let builtin = self.job.matmul == Some(MatmulEngine::Builtin) || self.matmul_fallback.is_some();
        let library = if builtin { None } else { context.hip().matmul_library().ok() };
        let matmul = library.map_or("the built-in matmul".into(), |library| library.to_string());
        let (hip, vulkan) = (context.hip().info(), context.vulkan().info());
        let drawn_by =
            if context.link() == Link::SameGpu { String::new() } else { format!(", drawn by {}", vulkan.name) };
        let (name, size, memory, sync) = (self.job.scene.name, grid.size, self.ring.memory(), self.ring.sync());
        let lowered = match self.job.size {
            None if machine.draws_on_cpu() => "; grid lowered for a software device",
            None if machine.computes_on_cpu() => "; grid lowered for the CPU",
            _ => "",
        };
        let skipped = machine.skipped.iter().chain(self.ring.skipped()).chain(&self.matmul_fallback);
        format!(
            "{name} {size} × {size} in {precision} on {} ({}){drawn_by}: {matmul}, {memory} memory, {sync} sync{lowered}{}",
            hip.name,
            hip.backend,
            skipped_note(skipped.map(vkhip::Error::cause))
        )
    }
}

/// Joins reasons of the form `what: why` into the end of a line, with neighbours that share a reason named together.
fn skipped_note<'a>(reasons: impl Iterator<Item = &'a str>) -> String {
    let mut groups: Vec<(String, &str)> = Vec::new();
    for reason in reasons {
        let (what, why) = reason.split_once(": ").unwrap_or(("", reason));
        match groups.last_mut() {
            Some((names, same)) if *same == why => *names += &format!(" and {what}"),
            _ => groups.push((what.to_owned(), why)),
        }
    }
    groups.iter().map(|(what, why)| format!("; skipped {what} ({why})")).collect()
}
