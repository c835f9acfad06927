//! Keeps the host's waits and signals apart while the validation layer is loaded.
//!
//! The layer (1.3.239, at least) records a finished wait under a lock that it also needs to record a host's signal. If the queue
//! runs between a signal and its recording, the two calls deadlock for ten seconds, and the layer reports its own bug. So with
//! the layer a wait is a series of polls, none of which overlaps a signal. Without it, this lock does nothing.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::vk;

use super::validation::LAYER;
use super::{DeviceInfo, Instance};
use crate::util::{lock, nanoseconds};

pub(super) struct ValidationLock(Option<Mutex<()>>);

impl ValidationLock {
    pub fn new(instance: &Instance, info: &DeviceInfo) -> Self {
        // SAFETY: the physical device is the instance's. The list is of the layers in use, however they were turned on.
        let layers = unsafe { instance.raw().enumerate_device_layer_properties(info.physical) }.unwrap_or_default();
        Self(layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(LAYER)).then(Mutex::default))
    }

    pub fn has_layer(&self) -> bool {
        self.0.is_some()
    }

    /// Hold this while signalling a timeline or reading its value.
    pub fn enter(&self) -> Option<MutexGuard<'_, ()>> {
        self.0.as_ref().map(lock)
    }

    /// Runs `wait`, which takes a timeout in nanoseconds.
    pub fn wait(&self, timeout: Duration, wait: impl Fn(u64) -> VkResult<()>) -> VkResult<()> {
        if self.0.is_none() {
            return wait(nanoseconds(timeout));
        }
        let start = Instant::now();
        loop {
            let entered = self.enter();
            match wait(0) {
                Err(vk::Result::TIMEOUT) if start.elapsed() < timeout => drop(entered),
                result => return result,
            }
            std::thread::sleep(Duration::from_micros(50).max(start.elapsed() / 64));
        }
    }
}
