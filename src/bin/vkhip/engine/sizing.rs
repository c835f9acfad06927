//! Settling what a job leaves open, and refusing one that will not fit.

use vkhip::ash::{ext, vk};
use vkhip::{Context, ErrorKind, Link, Memory};

use super::{Job, Machine};
use crate::draw::Grid;
use crate::scenes::{MOST_WORKSPACE, Precision};
use crate::terminal::Failure;

/// ROCm on Linux counts neither the desktop's memory nor Vulkan's as used, so on a card Vulkan is asked too.
fn free_memory(context: &Context) -> vkhip::Result<u64> {
    let (free, device) = (context.hip().free_memory()?, context.vulkan());
    let is_one_card = context.link() == Link::SameGpu && device.info().kind == vk::PhysicalDeviceType::DISCRETE_GPU;
    if !is_one_card || !device.info().has_extension(ext::memory_budget::NAME) {
        return Ok(free);
    }
    let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    let mut memory = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
    // SAFETY: the physical device is the instance's, and has the extension.
    unsafe { device.instance().raw().get_physical_device_memory_properties2(device.info().physical, &mut memory) };
    let is_local = |heap: &vk::MemoryHeap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
    let heaps = memory.memory_properties.memory_heaps;
    let local = (0..heaps.len()).filter(|&heap| is_local(&heaps[heap]));
    Ok(free.min(local.map(|heap| budget.heap_budget[heap].saturating_sub(budget.heap_usage[heap])).sum()))
}

#[derive(Clone, Copy)]
pub struct Sizing {
    /// The side of the simulation's grid. The grid in a slot may have another.
    pub size: usize,
    /// What a slot holds for the scene's first view.
    pub grid: Grid,
    /// The words in a slot, which is large enough for every view.
    pub slot_len: usize,
    pub precision: Precision,
    pub slots: usize,
}

impl Sizing {
    /// Chooses what the job leaves open, and checks that the job fits. Allocates nothing.
    pub fn new(job: &Job, context: &Context) -> Result<Self, Failure> {
        let on_cpu = context.computes_on_cpu();
        let largest = |precision: Precision| job.scene.largest[precision as usize];
        job.check_size()?;
        let usual = if context.lacks_a_gpu() { job.scene.sizes.on_cpu } else { job.scene.sizes.on_gpu };
        let size = job.size.unwrap_or(job.precision.map_or(usual, largest).min(usual));
        job.settings.check_on_grid(job.scene.parameters, size)?;
        let slots = job.slots.unwrap_or(if context.lacks_a_gpu() { 2 } else { 3 });
        let has_library = job.uses_a_gpus_matmul_library(context);
        let f16_holds = !(job.scene.needs_f32)(&job.settings, size) && size <= largest(Precision::F16);
        let precision = job.precision.unwrap_or(if has_library && f16_holds { Precision::F16 } else { Precision::F32 });
        if precision.data_type().size() == 2 && !on_cpu && !has_library {
            // Only the f32 version of the built-in kernel is precompiled.
            context.hip().compiler().map_err(|error| error.context(format!("the built-in matmul in {precision}")))?;
        }
        if size > largest(precision) {
            let cause = format!("{} is unstable in {precision} above size {}", job.scene.name, largest(precision));
            return Err(
                vkhip::Error::new(ErrorKind::Unsupported, cause, "use a smaller --size, or --precision f32").into()
            );
        }
        let views = job.scene.views(size, precision);
        for view in 0..views.len() {
            Grid::check_limits(context.vulkan(), size, |size| job.scene.views(size, precision)[view].1)?;
        }

        // A staged slot is up to four buffers. Two are the host's, so they count only where the host's memory is the device's.
        let staged = job.memory == Some(Memory::Staged) || context.check_memory(Memory::Shared).is_err();
        let copies = match (staged, on_cpu) {
            (false, _) => 1,
            (true, false) => 2,
            (true, true) => 4,
        };
        let sizing = Self { size, grid: views[0].1, slot_len: job.scene.slot_len(size, precision), precision, slots };
        let workspaces = if on_cpu { 0 } else { slots * MOST_WORKSPACE };
        let needed = sizing.bytes(job, copies) + workspaces as u64;
        let free = free_memory(context)?;
        if needed <= free {
            return Ok(sizing);
        }
        let [needed, free] = [needed, free].map(|bytes| bytes as f64 / f64::from(1 << 30));
        let name = &context.hip().info().name;
        let cause =
            format!("size {size} with {slots} slots needs {needed:.2} GiB, and {name:?} has {free:.2} GiB free");
        Err(Failure::new(cause, "use a smaller --size, or fewer --slots"))
    }

    /// What the scene's arrays need, with `copies` of each slot.
    pub fn bytes(&self, job: &Job, copies: usize) -> u64 {
        let ring = copies * self.slots * self.slot_len * size_of::<f32>();
        let simulation = (job.scene.bytes)(self.size, self.precision.data_type().size(), job.start.is_some());
        let drawings: usize =
            job.scene.views(self.size, self.precision).iter().map(|(drawing, grid)| drawing.bytes(*grid)).sum();
        (ring + simulation + drawings) as u64
    }
}
