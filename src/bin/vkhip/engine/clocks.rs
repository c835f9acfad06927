//! The two clocks that time a frame: Vulkan's timestamps, and the stream's events, which are put on the same time line.

use std::rc::Rc;
use std::time::{Duration, Instant};

use vkhip::Result;
use vkhip::ash::ext::calibrated_timestamps;
use vkhip::ash::vk;
use vkhip::hip::{self, Event, Stream};
use vkhip::vulkan::{Check, Device, Owned};

/// How many frames' readings are kept. It is more than can be under way.
pub const FRAMES: u64 = 128;
const READINGS: u32 = 3;

/// The queue's own clock: three readings for each recent frame.
pub struct Timestamps {
    device: Device,
    pool: Owned<vk::QueryPool>,
    seconds_a_tick: f64,
    /// Reads the clock from the host, if the driver can.
    calibration: Option<calibrated_timestamps::Device>,
}

fn first_query(frame: u64) -> u32 {
    READINGS * (frame % FRAMES) as u32
}

impl Timestamps {
    /// Returns `None` if the queue has no timestamps.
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
        let calibration = device
            .has_enabled(calibrated_timestamps::NAME)
            .then(|| calibrated_timestamps::Device::new(device.instance().raw(), device.raw()));
        let seconds_a_tick = f64::from(limits.timestamp_period) * 1e-9;
        Ok(Some(Self { device: device.clone(), pool, seconds_a_tick, calibration }))
    }

    pub fn is_calibrated(&self) -> bool {
        self.calibration.is_some()
    }

    /// What the clock says at this moment, if it [is calibrated](Self::is_calibrated).
    pub fn now(&self) -> Result<Option<f64>> {
        let Some(calibration) = &self.calibration else { return Ok(None) };
        let clocks = [vk::CalibratedTimestampInfoEXT::default().time_domain(vk::TimeDomainEXT::DEVICE)];
        // SAFETY: the extension is enabled, and with it every device has this clock.
        let (ticks, _) =
            unsafe { calibration.get_calibrated_timestamps(&clocks) }.check("vkGetCalibratedTimestampsEXT")?;
        Ok(Some(self.seconds(ticks[0])))
    }

    fn seconds(&self, ticks: u64) -> f64 {
        // Some clocks count nanoseconds since 1970, which is too many digits for an f64.
        (ticks % (1 << 52)) as f64 * self.seconds_a_tick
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
        let mut ticks = [0u64; READINGS as usize];
        let wide = vk::QueryResultFlags::TYPE_64;
        // SAFETY: the queries are the pool's, and there is room for each.
        match unsafe { self.device.raw().get_query_pool_results(*self.pool, first_query(frame), &mut ticks, wide) } {
            Err(vk::Result::NOT_READY) => return Ok(None),
            result => result.check("vkGetQueryPoolResults")?,
        }
        Ok(Some(ticks.map(|ticks| self.seconds(ticks))))
    }
}

/// The time between events has the precision of an f32, and clocks drift, so an anchor is replaced after this long.
const LIFE: Duration = Duration::from_secs(1);
/// A sleep would be late by more than a handoff takes, so the event is polled without one for this long.
const SPIN: Duration = Duration::from_millis(20);

/// An event whose time on Vulkan's clock is known.
pub struct Anchor {
    event: Event,
    seconds: f64,
    made: Instant,
}

impl Anchor {
    /// When a later event happened.
    pub fn time_of(&self, event: &Event) -> Result<f64> {
        Ok(self.seconds + event.elapsed_since(&self.event)?.as_secs_f64())
    }
}

/// Puts the stream's events on Vulkan's clock.
///
/// An event can only be timed against another. So one is recorded on an idle stream, and Vulkan's clock is read until
/// it has happened. That event is then an anchor for the rest.
pub struct StreamClock {
    idle: Stream,
    started: Instant,
    latest: Option<Rc<Anchor>>,
}

impl StreamClock {
    pub fn new(device: &hip::Device) -> Result<Self> {
        Ok(Self { idle: Stream::new(device)?, started: Instant::now(), latest: None })
    }

    /// Returns a recent anchor. Without calibrated timestamps its time is on the host's clock, whose zero differs from Vulkan's.
    pub fn anchor(&mut self, timestamps: &Timestamps) -> Result<Rc<Anchor>> {
        if let Some(latest) = self.latest.as_ref().filter(|latest| latest.made.elapsed() < LIFE) {
            return Ok(latest.clone());
        }
        let (mut event, made) = (Event::new(), Instant::now());
        let now = || timestamps.now().map(|now| now.unwrap_or(self.started.elapsed().as_secs_f64()));
        // The latest time at which the event had not yet happened.
        let mut seconds = now()?;
        event.record(&self.idle)?;
        while made.elapsed() < SPIN {
            let before_looking = now()?;
            if event.query()? {
                break;
            }
            seconds = before_looking;
            std::thread::yield_now();
        }
        event.synchronize()?;
        Ok(self.latest.insert(Rc::new(Anchor { event, seconds, made })).clone())
    }
}
