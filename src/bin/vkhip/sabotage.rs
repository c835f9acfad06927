//! Breaking the handoff on purpose, to show that the checks can fail. It uses only what the library offers anyone.

use clap::ValueEnum;
use vkhip::vulkan::Device;
use vkhip::{Result, Ring, SyncMode};

use crate::Error;
use crate::draw::Submission;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Sabotage {
    /// Vulkan's work does not wait for the stream's signal
    NoWait,
    /// Vulkan's work is not followed by the signal that releases its slot, so the stream does not wait for it
    NoRelease,
    /// Every product is doubled
    WrongMatmul,
}

impl Sabotage {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// What every product is to be multiplied by.
    pub fn gain(sabotage: Option<Self>) -> f32 {
        if sabotage == Some(Sabotage::WrongMatmul) { 2.0 } else { 1.0 }
    }

    /// Refuses a sabotage of the test card that would change nothing.
    pub fn check_has_effect(sabotage: Option<Self>, ring: &Ring<f32>) -> crate::Result<()> {
        if sabotage == Some(Sabotage::NoWait) && ring.sync() == SyncMode::Host {
            return Err(Error::usage(
                "with host sync the caller has waited before Vulkan submits",
                "use another --sync",
            ));
        }
        Ok(())
    }
}

/// Submits a frame with none of the ring's waits and signals. Its turn is submitted apart, and empty.
///
/// # Safety
/// The frame is recorded and has not been submitted, and its ring outlives it. It races with the stream, so what it
/// reads is unspecified; it must not use that as an address or an index.
pub unsafe fn submit_out_of_turn(device: &Device, frame: &Submission) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { device.submit(&frame.commands, frame.acquired.as_slice(), frame.signals()) }
}
