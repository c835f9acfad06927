//! Stamped frames in one direction. One side fills each slot with the frame's number, and the other copies it to a log.
//!
//! Both run ahead of the host, as they would in a real program, and every word of the log is checked afterwards. A race
//! that is nearly always won shows only when its winner is made slow, so each side is slowed in turn.

use vkhip::{Context, Flow, Memory, Result, RingDesc, SyncMode, trial};

use super::leaks;
use super::outcome::Outcome;
use super::relay::{LAP, Relay, Slow, WORDS};
use super::request::CheckRequest;

const SLOW_FRAMES: usize = 6;

pub fn check(context: &Context, request: &CheckRequest, memory: Memory, sync: SyncMode, flow: Flow) -> Result<Outcome> {
    let (frames, slots) = (request.frames.unwrap_or(2 * LAP), request.job.slots.unwrap_or(8));
    let desc = RingDesc::new(WORDS).memory(memory).sync(sync).flow(flow);
    let mut grown = 0;
    let slowed =
        [3, 1].into_iter().flat_map(|slots| [Slow::Stream, Slow::Vulkan].map(|slow| (slots, slow, SLOW_FRAMES)));
    for (slots, slow, frames) in slowed.chain([(slots, Slow::Neither, frames)]) {
        let mut relay = Relay::new(context, desc.slots(slots), flow, slow, request.job.sabotage)?;
        let mut settled = None;
        for first in (0..frames).step_by(LAP) {
            if let Some(fault) = relay.lap(first, LAP.min(frames - first))? {
                return Ok(Outcome::judge(false, format!("{fault}, in a ring of {slots} with {} slow", slow.name())));
            }
            let now = leaks::memory_in_use(context)?;
            grown = now.saturating_sub(*settled.get_or_insert(now));
            trial::answer("");
        }
    }
    let mut detail = format!("{} frames, every word right", frames + 4 * SLOW_FRAMES);
    let is_long = frames > 16 * LAP && leaks::memory_in_use(context)? > 0;
    if is_long {
        detail += &format!("; memory grew by {:.1} MiB", grown as f64 / f64::from(1 << 20));
    }
    Ok(Outcome::judge(!is_long || grown < 64 << 20, detail))
}
