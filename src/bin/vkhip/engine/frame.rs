//! One frame, from the stream's turn to Vulkan's, as `docs/interop.md` has it. Every command runs this.

use vkhip::display::Frame;
use vkhip::{Result, Ring};

use super::work::Work;

/// Queues `frames` frames of the simulation and a picture of the last. It does not wait for them.
///
/// # Safety
/// `work`'s renderer has been given `ring`'s slots, and has been aimed at `frame`.
pub unsafe fn run(ring: &mut Ring<f32>, work: &mut Work, frames: usize, frame: &mut Frame) -> Result<()> {
    // The stream waits for a slot, computes in it, and signals.
    let turn = ring.stream_turn()?;
    work.compute(turn.slice(), frames)?;
    turn.hand_over()?;

    // Vulkan waits for that signal, draws from the same memory, and signals back.
    let turn = ring.vulkan_turn()?;
    // SAFETY: the slot is read between `acquire` and `release`, and all that the commands use waits for the queue.
    unsafe {
        turn.acquire(frame.commands()?);
        work.draw(turn.index(), frame)?;
        turn.release(frame.commands()?);
        if frame.is_presented() {
            turn.prepare_to_present()?;
        }
        turn.submit(&[frame.end()?], &[], &[])
    }
}
