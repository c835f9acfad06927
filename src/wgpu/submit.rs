//! Submitting wgpu's command buffers in a ring's turn.
//!
//! wgpu attaches a semaphore to whichever submit comes next, and other threads, or wgpu itself, may get one in first. But
//! its submits run strictly in order. So the waits are attached before our work, where an earlier submit may as well take
//! them, and the signals only after it, with an empty submit to carry them if no other does.

use super::api::hal::api::Vulkan;
use super::api::{self, CommandBuffer, Texture};
use ash::vk;
use bytemuck::Pod;

use super::Gpu;
use super::errors::{caught, lost, not_vulkan};
use super::queue_owner::raw_commands;
use super::slots::BETWEEN_TURNS;
use crate::vulkan::{self, Point};
use crate::{Result, VulkanTurn};

type Submit<'a> = &'a mut dyn FnMut(&[Point], &[Point]) -> Result<()>;

/// A [`VulkanTurn`], or a pair of `VulkanTurns` for commands that use several rings: `(a, b)` or `(a, (b, c))`.
pub trait VulkanTurns {
    #[doc(hidden)]
    fn list(&self) -> List<'_>;
}

/// The turns to submit. This type cannot be named outside the crate, which seals [`VulkanTurns`].
pub struct List<'a>(Vec<&'a dyn AnyTurn>);

impl<T: Pod, K> VulkanTurns for VulkanTurn<'_, T, K> {
    fn list(&self) -> List<'_> {
        List(vec![self])
    }
}

impl<A: VulkanTurns, B: VulkanTurns> VulkanTurns for (A, B) {
    fn list(&self) -> List<'_> {
        List([self.0.list().0, self.1.list().0].concat())
    }
}

/// A `VulkanTurn` with its type parameters erased.
trait AnyTurn {
    fn device(&self) -> &vulkan::Device;
    fn texture(&self) -> Option<&Texture>;
    fn before(&self) -> Result<()>;
    /// # Safety
    /// As for [`VulkanTurn::acquire`] or `release`.
    unsafe fn record(&self, commands: vk::CommandBuffer, is_release: bool);
    fn submit(&self, submit: Submit) -> Result<()>;
    fn after(&self) -> Result<()>;
}

impl<T: Pod, K> AnyTurn for VulkanTurn<'_, T, K> {
    fn device(&self) -> &vulkan::Device {
        &self.slot.device
    }

    fn texture(&self) -> Option<&Texture> {
        self.slot.wrapped.get()?.downcast_ref()
    }

    /// Waits for the bridge, if any. wgpu orders its submits with binary semaphores, which, like a present, must not depend on a
    /// host signal that is still to come.
    fn before(&self) -> Result<()> {
        self.prepare_to_present()
    }

    unsafe fn record(&self, commands: vk::CommandBuffer, is_release: bool) {
        // SAFETY: the caller's promise.
        unsafe { if is_release { self.release(commands) } else { self.acquire(commands) } }
    }

    fn submit(&self, submit: Submit) -> Result<()> {
        self.queue(submit)
    }

    fn after(&self) -> Result<()> {
        self.wait_in_host_mode()
    }
}

impl Gpu {
    /// Submits `commands` with the turn's waits, barriers and signals, and so ends the turn.
    ///
    /// If wgpu refuses the commands, the error gives its reason, and the turn still ends. The slot is passed on with
    /// its old contents, which under [`Policy::NewestFrame`](crate::Policy::NewestFrame) count as a new frame.
    ///
    /// With the bridge, this first blocks until the stream has finished with the slot.
    pub fn submit(&self, turns: impl VulkanTurns, commands: impl IntoIterator<Item = CommandBuffer>) -> Result<()> {
        let (List(turns), theirs) = (turns.list(), Vec::from_iter(commands));
        turns.iter().try_for_each(|turn| self.require_own(turn.device()).and_then(|()| turn.before()))?;
        let textures: Vec<_> = turns.iter().filter_map(|turn| turn.texture()).collect();
        let raw = |is_release| {
            raw_commands(&self.device, |commands| {
                // SAFETY: `raw_commands` is recording for this device, and any texture is in the layout `GENERAL` by then.
                turns.iter().for_each(|turn| unsafe { turn.record(commands, is_release) })
            })
        };
        let mut work = caught(&self.device, || {
            let before = self.settle(&textures).into_iter().chain([raw(false)]);
            before.chain(theirs).chain(self.settle(&textures)).chain([raw(true)]).collect::<Vec<_>>()
        })?;

        let mut verdict = Ok(());
        with_all_points(&turns, &[], &[], &mut |waits, signals| {
            let submit = || verdict = caught(&self.device, || _ = self.queue.submit(work.drain(..)));
            // SAFETY: the ring keeps its semaphores until these signals have happened, and none is left attached.
            let Err(error) = (unsafe { self.submit_between(waits, signals, submit) }) else { return Ok(()) };
            // The work may be running with no signal behind it. Unless it is known to be over, the turn must count as
            // submitted, so that the ring never frees its slots or hands them on.
            if self.context.vulkan().wait_idle().is_ok() {
                return Err(error);
            }
            verdict = Err(error);
            Ok(())
        })?;
        turns.iter().try_for_each(|turn| turn.after()).and(verdict)
    }

    /// Records wgpu's transition of the textures to `BETWEEN_TURNS`. At the start of a turn this is needed only if a texture was
    /// used out of turn.
    fn settle(&self, textures: &[&Texture]) -> Option<CommandBuffer> {
        textures.first()?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let transitions =
            textures.iter().map(|&texture| api::TextureTransition { texture, selector: None, state: BETWEEN_TURNS });
        encoder.transition_resources(std::iter::empty(), transitions);
        Some(encoder.finish())
    }

    /// Attaches `waits` to wgpu's queue, calls `submit`, then attaches `signals`. Fails only if no submit took the signals.
    ///
    /// # Safety
    /// The points are valid for a submit, and their semaphores live until the signals have happened.
    unsafe fn submit_between(&self, waits: &[Point], signals: &[Point], submit: impl FnOnce()) -> Result<()> {
        // SAFETY: the queue is only given semaphores. A binary one ignores its value.
        let queue = unsafe { self.queue.as_hal::<Vulkan>() }.ok_or_else(not_vulkan)?;
        waits.iter().for_each(|wait| {
            queue.add_wait_semaphore(wait.semaphore, Some(wait.value), vk::PipelineStageFlags::ALL_COMMANDS)
        });
        submit();
        signals.iter().for_each(|signal| queue.add_signal_semaphore(signal.semaphore, Some(signal.value)));
        let carried = caught(&self.device, || self.queue.submit([]));

        waits.iter().for_each(|wait| _ = queue.remove_wait_semaphore(wait.semaphore));
        let left_behind = signals.iter().filter(|signal| queue.remove_signal_semaphore(signal.semaphore)).count();
        if left_behind == 0 { Ok(()) } else { Err(carried.err().unwrap_or_else(lost)) }
    }
}

/// Calls `submit` once with the points of every turn, and ends them all if it succeeds.
fn with_all_points(turns: &[&dyn AnyTurn], waits: &[Point], signals: &[Point], submit: Submit) -> Result<()> {
    let Some((turn, rest)) = turns.split_first() else { return submit(waits, signals) };
    turn.submit(&mut |its_waits, its_signals| {
        with_all_points(rest, &[waits, its_waits].concat(), &[signals, its_signals].concat(), submit)
    })
}
