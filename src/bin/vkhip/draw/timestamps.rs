//! The queue's own clock: three readings for each frame in flight.

use ash::vk;
use vkhip::Result;
use vkhip::vulkan::Check;

use super::{Gpu, Owned};

pub struct Timestamps {
    gpu: Gpu,
    pool: Owned<vk::QueryPool>,
    seconds_a_tick: f64,
}

impl Timestamps {
    /// `None` if the queue has no clock.
    pub fn new(gpu: &Gpu, frames: usize) -> Result<Option<Self>> {
        let limits = gpu.limits();
        if limits.timestamp_compute_and_graphics == vk::FALSE {
            return Ok(None);
        }
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(3 * frames as u32);
        // SAFETY: the device has timestamps.
        let pool = gpu.own(unsafe { gpu.raw().create_query_pool(&info, None) }.check("vkCreateQueryPool")?);
        Ok(Some(Self { gpu: gpu.clone(), pool, seconds_a_tick: f64::from(limits.timestamp_period) * 1e-9 }))
    }

    /// Records reading number `which` of a frame.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, and the last frame with this index has finished.
    pub unsafe fn write(&self, commands: vk::CommandBuffer, index: usize, which: u32) {
        let (raw, first) = (self.gpu.raw(), 3 * index as u32);
        // SAFETY: the caller's promise, and each query is reset before it is written.
        unsafe {
            if which == 0 {
                raw.cmd_reset_query_pool(commands, *self.pool, first, 3);
            }
            raw.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, *self.pool, first + which);
        }
    }

    /// A finished frame's readings, in seconds. It does not wait.
    pub fn read(&self, index: usize) -> Result<Option<[f64; 3]>> {
        let mut ticks = [0u64; 3];
        // SAFETY: the queries are the pool's, and there is room for each.
        match unsafe {
            self.gpu.raw().get_query_pool_results(
                *self.pool,
                3 * index as u32,
                &mut ticks,
                vk::QueryResultFlags::TYPE_64,
            )
        } {
            Err(vk::Result::NOT_READY) => Ok(None),
            // Some clocks count nanoseconds since 1970, which is too many digits for an f64.
            result => result
                .check("vkGetQueryPoolResults")
                .map(|()| Some(ticks.map(|ticks| (ticks % (1 << 52)) as f64 * self.seconds_a_tick))),
        }
    }
}
