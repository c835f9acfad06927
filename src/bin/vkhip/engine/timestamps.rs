//! The queue's own clock: three readings for each recent frame.

use vkhip::Result;
use vkhip::ash::vk;
use vkhip::vulkan::{Check, Device, Owned};

/// How many frames' readings are kept. It is more than can be under way.
pub const FRAMES: u64 = 128;
const READINGS: u32 = 3;

pub struct Timestamps {
    device: Device,
    pool: Owned<vk::QueryPool>,
    seconds_a_tick: f64,
}

fn first_query(frame: u64) -> u32 {
    READINGS * (frame % FRAMES) as u32
}

impl Timestamps {
    /// `None` if the queue has no clock.
    pub fn new(device: &Device) -> Result<Option<Self>> {
        let limits = device.limits();
        if limits.timestamp_compute_and_graphics == vk::FALSE {
            return Ok(None);
        }
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(READINGS * FRAMES as u32);
        // SAFETY: the device has timestamps, and the pool is new.
        let pool = unsafe { device.own(device.raw().create_query_pool(&info, None).check("vkCreateQueryPool")?) };
        Ok(Some(Self { device: device.clone(), pool, seconds_a_tick: f64::from(limits.timestamp_period) * 1e-9 }))
    }

    /// Records reading number `which` of a frame.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass. The frame's readings are written in order, once each.
    pub unsafe fn write(&self, commands: vk::CommandBuffer, frame: u64, which: u32) {
        let (raw, first) = (self.device.raw(), first_query(frame));
        // SAFETY: the caller's promise, and each query is reset before it is written.
        unsafe {
            if which == 0 {
                raw.cmd_reset_query_pool(commands, *self.pool, first, READINGS);
            }
            raw.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, *self.pool, first + which);
        }
    }

    /// A finished frame's readings, in seconds. It does not wait.
    pub fn read(&self, frame: u64) -> Result<Option<[f64; 3]>> {
        let (mut ticks, wide) = ([0u64; READINGS as usize], vk::QueryResultFlags::TYPE_64);
        // SAFETY: the queries are the pool's, and there is room for each.
        match unsafe { self.device.raw().get_query_pool_results(*self.pool, first_query(frame), &mut ticks, wide) } {
            Err(vk::Result::NOT_READY) => return Ok(None),
            result => result.check("vkGetQueryPoolResults")?,
        }
        // Some clocks count nanoseconds since 1970, which is too many digits for an f64.
        Ok(Some(ticks.map(|ticks| (ticks % (1 << 52)) as f64 * self.seconds_a_tick)))
    }
}
