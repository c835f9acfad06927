//! Breaking the handoff on purpose, to show that the checks can fail. It uses only what the library offers anyone.

use std::fmt;
use std::time::Duration;

use vkhip::ash::vk;
use vkhip::display::Frame;
use vkhip::{Result, Ring, SyncMode, VulkanTurn};

use super::work::Work;
use crate::terminal::Failure;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sabotage {
    NoWait,
    NoRelease,
    WrongMatmul,
}

impl Sabotage {
    pub const ALL: &[Sabotage] = &[Sabotage::NoWait, Sabotage::NoRelease, Sabotage::WrongMatmul];

    pub fn about(self) -> &'static str {
        match self {
            Sabotage::NoWait => "Vulkan's work does not wait for the stream's signal",
            Sabotage::NoRelease => {
                "Vulkan's work is not followed by the signal that releases its slot, so the stream does not wait for it"
            }
            Sabotage::WrongMatmul => "Every product is doubled",
        }
    }

    /// What every product is to be multiplied by.
    pub fn gain(sabotage: Option<Self>) -> f32 {
        if sabotage == Some(Sabotage::WrongMatmul) { 2.0 } else { 1.0 }
    }

    /// Refuses a sabotage of the test card that would change nothing.
    pub fn check_has_effect(self, ring: &Ring<f32>) -> Result<(), Failure> {
        if self == Sabotage::NoWait && ring.sync() == SyncMode::Host {
            return Err(Failure::usage(
                "with host sync the caller has waited before Vulkan submits",
                "use another --sync",
            ));
        }
        Ok(())
    }

    /// Runs a sabotaged frame in place of [`frame::run`](super::frame::run). The drawing is submitted with none of the ring's waits
    /// and signals, and Vulkan's turn is submitted separately, with no commands.
    ///
    /// # Safety
    /// As for `frame::run`, and the ring waits for the whole queue before it is dropped. The drawing races with the stream, so it
    /// must use what it reads as neither an address nor an index.
    pub(super) unsafe fn frame(
        self,
        ring: &mut Ring<f32>,
        work: &mut Work,
        frames: usize,
        frame: &mut Frame,
    ) -> Result<()> {
        let device = work.renderer.device().clone();
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Sabotage::NoWait => {
                    // A race needs a slow side in order to show every time.
                    compute(ring, work, frames, Some(Duration::from_millis(30)))?;
                    let turn = ring.vulkan_turn()?;
                    device.submit(&[record(&turn, work, frame)?], [], [])?;
                    turn.prepare_to_present()?;
                    turn.submit(&[], &[], &[])
                }
                Sabotage::NoRelease => {
                    compute(ring, work, frames, None)?;
                    let turn = ring.vulkan_turn()?;
                    let drawing = record(&turn, work, frame)?;
                    turn.submit(&[], &[], &[])?;
                    lap(ring, work)?;
                    device.submit(&[drawing], [], [])?;
                    device.wait_idle()
                }
                Sabotage::WrongMatmul => super::frame::run(ring, work, frames, frame),
            }
        }
    }
}

fn compute(ring: &mut Ring<f32>, work: &mut Work, frames: usize, delay: Option<Duration>) -> Result<()> {
    let turn = ring.stream_turn()?;
    if let Some(delay) = delay {
        work.stream.host_fn(move || std::thread::sleep(delay))?;
    }
    work.compute(turn.slice(), frames)?;
    turn.hand_over()
}

/// # Safety
/// As for [`Work::draw`].
unsafe fn record(turn: &VulkanTurn<f32>, work: &mut Work, frame: &mut Frame) -> Result<vk::CommandBuffer> {
    // SAFETY: the caller's promise.
    unsafe {
        turn.acquire(frame.commands()?);
        work.draw(turn.index(), frame)?;
        turn.release(frame.commands()?);
    }
    frame.end()
}

/// Runs the stream once round the ring, as it would if a slow Vulkan had released its slot before reading it.
fn lap(ring: &mut Ring<f32>, work: &mut Work) -> Result<()> {
    for _ in 0..ring.slots() {
        compute(ring, work, 1, None)?;
        work.handed_over(ring.vulkan_turn()?.index())?;
    }
    ring.synchronize()
}

impl fmt::Display for Sabotage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Sabotage::NoWait => "no-wait",
            Sabotage::NoRelease => "no-release",
            Sabotage::WrongMatmul => "wrong-matmul",
        })
    }
}
