//! How the library's own Vulkan work reaches a queue that is wgpu's.

use std::panic::{AssertUnwindSafe, RefUnwindSafe, UnwindSafe, catch_unwind};
use std::sync::Weak;
use std::time::Duration;

use super::api::hal::api::Vulkan;
use super::api::{self, CommandBuffer, Device, PollType, Queue};
use ash::vk;

use super::errors::caught;
use crate::vulkan::QueueOwner;
use crate::{Error, ErrorKind, Result};

pub(super) struct Wgpu {
    pub device: Device,
    pub queue: Weak<Queue>,
}

/// Records raw Vulkan commands in an encoder of their own, since one encoder cannot hold both raw commands and wgpu's.
pub(super) fn raw_commands(device: &Device, record: impl FnOnce(vk::CommandBuffer)) -> CommandBuffer {
    let mut encoder = device.create_command_encoder(&api::CommandEncoderDescriptor { label: Some("vkhip") });
    // SAFETY: `record` leaves the command buffer recording. If there is none, wgpu reports why when it is submitted.
    unsafe { encoder.as_hal_mut::<Vulkan, _, _>(|hal| hal.map(|hal| record(hal.raw_handle()))) };
    encoder.finish()
}

// `Wgpu` has no state of its own for a panic to leave half changed.
impl UnwindSafe for Wgpu {}
impl RefUnwindSafe for Wgpu {}

impl QueueOwner for Wgpu {
    fn name(&self) -> &'static str {
        "wgpu"
    }

    fn submit(&self, record: &mut dyn FnMut(vk::CommandBuffer)) -> Result<()> {
        let gone = || Error::invalid("the `Gpu` that this context came from has been dropped", "keep it for longer");
        let queue = self.queue.upgrade().ok_or_else(gone)?;
        caught(&self.device, || _ = queue.submit([raw_commands(&self.device, record)]))
    }

    fn wait_idle(&self, timeout: Duration) -> Result<()> {
        // `poll` also runs the program's callbacks. A panic may come from one, so it does not show that work has stopped.
        let wait = || self.device.poll(PollType::Wait { submission_index: None, timeout: Some(timeout) });
        match catch_unwind(AssertUnwindSafe(wait)) {
            Ok(polled) => polled.map(drop).map_err(|_| Error::timeout("wgpu's queue", timeout)),
            Err(_) => Err(Error::new(ErrorKind::Panicked, "wgpu panicked in a wait for its queue", "see its message")),
        }
    }
}
