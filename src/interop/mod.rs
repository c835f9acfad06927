//! Where the two APIs meet. Each file is one step: pair the devices, share memory, share a semaphore, take turns.

mod board;
mod bridge;
mod buffer;
mod carrier;
mod context;
mod desc;
mod halves;
mod image;
mod modes;
mod pairing;
mod ring;
mod ring_core;
mod ring_desc;
mod semaphore;
mod signals;
mod slot;
mod staged;
mod stream_turn;
pub mod trial;
pub(crate) mod turns;
mod vulkan_turn;

pub use buffer::SharedBuffer;
pub use context::Context;
pub use desc::ContextDesc;
pub use halves::{StreamHalf, VulkanHalf};
pub use image::{ImageDesc, SharedImage};
pub use modes::{Flow, ImagePath, Memory, Policy, SyncMode};
pub use pairing::{Link, Pair, Survey};
pub use ring::{ImageRing, Ring};
pub use ring_desc::{Buffers, Images, RingDesc};
pub use semaphore::SharedSemaphore;
#[cfg(feature = "wgpu-31")]
pub(crate) use slot::Slot;
pub use stream_turn::StreamTurn;
pub use vulkan_turn::VulkanTurn;

use crate::{Error, ErrorKind, Result};

const USE_THE_BRIDGE: &str = "use the bridge (`SyncMode::Bridge`)";
const USE_STAGED_MEMORY: &str = "use staged memory (`Memory::Staged`)";

/// The first of `choices` that `attempt` succeeds with, or else the first one's error.
fn first_that_works<C: Copy, T>(choices: &[C], attempt: impl FnMut(C) -> Result<T>) -> Result<T> {
    let mut first_error = None;
    let found = choices
        .iter()
        .copied()
        .map(attempt)
        .find_map(|result| result.map_err(|error| _ = first_error.get_or_insert(error)).ok());
    found.ok_or_else(|| {
        first_error.unwrap_or_else(|| Error::unsupported("the device has no such handle", "use another mode"))
    })
}

/// Makes what was insisted on, or else the first rung that no driver refuses, noting why the ones above were skipped.
fn walk_down<C: Copy + std::fmt::Display, T>(
    insisted: Option<C>,
    ladder: &[C],
    skipped: &mut Vec<Error>,
    make: impl Fn(C) -> Result<T>,
) -> Result<(C, T)> {
    let mut rung = 0;
    loop {
        let choice = insisted.unwrap_or(ladder[rung]);
        match make(choice) {
            Err(error) if insisted.is_none() && rung + 1 < ladder.len() && is_refusal(&error) => {
                skipped.push(error.context(choice))
            }
            result => return result.map(|made| (choice, made)),
        }
        rung += 1;
    }
}

/// Whether a driver turned down one way of sharing, so that another is worth trying.
fn is_refusal(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Call)
}

/// Points to the other way, if the error is a refusal.
fn advise(error: Error, other_way: &'static str) -> Error {
    if is_refusal(&error) { error.with_help(other_way) } else { error }
}

/// What an import holds on to. Someone else's Vulkan device may be destroyed as soon as the import has been dropped.
fn owner(context: &Context, value: impl std::any::Any + Send + Sync) -> crate::hip::Owner {
    crate::hip::Owner { value: Box::new(value), may_linger: context.vulkan().is_kept_alive() }
}
