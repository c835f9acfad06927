//! One frame, from the stream's turn to Vulkan's. The window and `render` both run this.

use vkhip::hip::Stream;
use vkhip::hip::blas::Engine as MatmulEngine;
use vkhip::{Context, Memory, Ring, RingDesc};

use crate::camera::Camera;
use crate::draw::{Gpu, Grid, Quality, Renderer, Target};
use crate::job::Job;
use crate::machine::Machine;
use crate::scenes::{Precision, Setup, Simulation};
use crate::{Error, Result, files};

pub struct Engine {
    // The ring goes first: if the stream has failed, dropping it frees Vulkan's queue, which the others wait for.
    ring: Ring<f32>,
    pub renderer: Renderer,
    pub simulation: Box<dyn Simulation>,
    pub camera: Camera,
    /// What is running on what, and what was passed over.
    pub summary: String,
    size: usize,
}

impl Engine {
    pub fn new(job: &Job, machine: &Machine, gpu: &Gpu, resolution: [u32; 2], quality: Quality) -> Result<Self> {
        let (options, context) = (job.options, &machine.context);
        let without_gpu = machine.computes_on_cpu() || machine.draws_on_cpu();
        let grid = Grid::new(job.size().unwrap_or(if without_gpu { 256 } else { 1024 }));
        let slots = options.slots.unwrap_or(if without_gpu { 2 } else { 3 });
        // Short inputs are for matrix units, which only a GPU's library uses.
        let library = || context.hip().matmul_library();
        let fast = !machine.computes_on_cpu() && options.matmul != Some(MatmulEngine::Builtin) && library().is_ok();
        let precision = options.precision.unwrap_or(if fast { Precision::F16 } else { Precision::F32 });

        gpu.check_limits(grid)?;
        let staged = options.memory == Some(Memory::Staged) || context.check_memory(Memory::Shared).is_err();
        check_memory(context, grid, (options.scene.bytes_per_cell)(precision.bytes()), slots, staged)?;

        let stream = Stream::new(context.hip())?;
        // Before the scene, so that a mode which cannot be had is refused at once.
        let ring = Ring::new(
            context,
            &stream,
            &RingDesc::new(grid.len()).slots(slots).sync(options.sync).memory(options.memory),
        )?;
        let field = job.start.as_ref().map(|start| start.field(grid.size));
        let simulation = (options.scene.start)(&Setup {
            stream: &stream,
            size: grid.size,
            plane_stride: grid.plane_stride,
            precision,
            engine: options.matmul,
            settings: &job.settings,
            seed: options.seed,
            field: field.as_deref(),
        })?;
        let renderer = Renderer::new(gpu, &options.scene.drawing, grid, ring.vulkan_buffers(), resolution, quality)?;

        let matmul = match (options.matmul, simulation.matmul_fallback()) {
            (Some(MatmulEngine::Builtin), _) | (_, Some(_)) => "the built-in matmul".into(),
            _ => library()?.to_string(),
        };
        let (hip, vulkan) = (context.hip().info(), context.vulkan().info());
        let drawn_by =
            if context.link() == vkhip::Link::SameGpu { String::new() } else { format!(", drawn by {}", vulkan.name) };
        let (name, size, memory, sync) = (options.scene.name, grid.size, ring.memory(), ring.sync());
        let mut summary = format!(
            "{name} {size} × {size} in {precision} on {} ({}){drawn_by}: {matmul}, {memory} memory, {sync} sync",
            hip.name, hip.backend
        );
        if without_gpu && job.size().is_none() {
            summary += if machine.draws_on_cpu() {
                "; grid lowered for a software device"
            } else {
                "; grid lowered for the CPU"
            };
        }
        let fallback = simulation.matmul_fallback().map(|error| error.clone().context("the matmul library"));
        let skipped = machine.skipped.iter().chain(ring.skipped()).chain(&fallback);
        summary += &skipped_note(skipped.map(vkhip::Error::cause));
        Ok(Self { ring, renderer, simulation, camera: Camera::default(), summary, size })
    }

    /// Queues a frame on both sides, and returns without waiting for it.
    pub fn frame(&mut self, advance: bool, target: Target) -> Result<()> {
        // The stream waits for a slot, computes into it, and signals.
        let turn = self.ring.stream_turn()?;
        self.simulation.compute(turn.slice(), advance)?;
        turn.hand_over()?;

        // Vulkan waits for that, draws from the same memory, and signals.
        let view = self.renderer.view(&self.camera, self.simulation.view_parameter());
        Ok(self.renderer.draw(self.ring.vulkan_turn()?, &view, target)?)
    }

    /// Waits for every frame so far.
    pub fn finish(&self) -> Result<()> {
        Ok(self.ring.synchronize()?)
    }

    /// Saves the main field as it is now, read by Vulkan from the shared buffer.
    pub fn dump(&mut self, path: &std::path::Path) -> Result<()> {
        let turn = self.ring.stream_turn()?;
        self.simulation.compute(turn.slice(), false)?;
        turn.hand_over()?;
        let planes = self.ring.vulkan_turn()?.read()?;
        files::save_field(path, &planes[..self.size * self.size], self.size)
    }
}

/// Refuses a size that will not fit, before anything is allocated.
fn check_memory(context: &Context, grid: Grid, bytes_per_cell: usize, slots: usize, staged: bool) -> Result<()> {
    let on_cpu = context.hip().info().backend == vkhip::hip::Backend::Cpu;
    // A staged slot is four buffers. Two are the host's, so they count only where the host's memory is the device's.
    let copies = match (staged, on_cpu) {
        (false, _) => 1,
        (true, false) => 2,
        (true, true) => 4,
    };
    let ring = (copies * slots * grid.len() * size_of::<f32>()) as u64;
    let needed = ring + (bytes_per_cell * grid.size * grid.size) as u64;
    let free = context.hip().free_memory()?;
    if needed <= free {
        return Ok(());
    }
    let [needed, free] = [needed, free].map(|bytes| bytes as f64 / f64::from(1 << 30));
    let cause = format!(
        "size {} with {slots} slots needs {needed:.2} GiB, and {:?} has {free:.2} GiB free",
        grid.size,
        context.hip().info().name
    );
    Err(Error::failed(cause, "use a smaller --size, or fewer --slots"))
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
