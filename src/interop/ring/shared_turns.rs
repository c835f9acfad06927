//! A ring's turns, shared between two threads: a lock round them, and a way to wait for the other side.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::signals::Signals;
use super::turns::{Side, Taken, TurnKind, Turns};
use crate::util::lock;
use crate::{Error, ErrorKind, Result};

/// How often a wait polls for a frame to finish on the device, since nothing notifies the host of that.
const LOOK_AGAIN: Duration = Duration::from_micros(200);

pub(super) struct SharedTurns {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    turns: Turns,
    /// For each side whose half is gone, the reason: "has been dropped" or "has panicked".
    gone: [Option<&'static str>; 2],
    waiting: usize,
}

impl SharedTurns {
    pub fn new(turns: Turns) -> Self {
        Self { state: Mutex::new(State { turns, gone: [None; 2], waiting: 0 }), changed: Condvar::new() }
    }

    /// Calls `action` under the lock, and wakes no waiting thread. `action` must not block.
    pub fn with<R>(&self, action: impl FnOnce(&mut Turns) -> R) -> R {
        action(&mut lock(&self.state).turns)
    }

    /// Calls `change` under the lock, and wakes the other side, which may be waiting for that change.
    pub fn with_and_notify(&self, change: impl FnOnce(&mut Turns)) {
        self.announce(|state| change(&mut state.turns));
    }

    pub fn has_left(&self, side: Side) -> bool {
        lock(&self.state).gone[side as usize].is_some()
    }

    /// Notes that `side` will take no more turns.
    pub fn leave(&self, side: Side) {
        let how = if std::thread::panicking() { "has panicked" } else { "has been dropped" };
        self.announce(|state| _ = state.gone[side as usize].get_or_insert(how));
    }

    fn announce(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        if state.waiting > 0 {
            self.changed.notify_all();
        }
    }

    /// Starts a turn, if `turn_kind` has a slot within `timeout`.
    pub fn take(&self, turn_kind: TurnKind, timeout: Duration, signals: &Signals) -> Result<Option<Taken>> {
        let (start, mut state) = (Instant::now(), lock(&self.state));
        loop {
            // Report a disconnection only once the frames that the other side left behind have been taken.
            if let Some(how) =
                state.gone.into_iter().flatten().next().filter(|_| !state.turns.has_unread_for(turn_kind))
            {
                let half = if state.gone[Side::Stream as usize].is_some() { "stream" } else { "Vulkan" };
                let cause = format!("the ring's {half} half {how}");
                return Err(Error::new(ErrorKind::Disconnected, cause, "stop this side too, or make a new ring"));
            }
            let turn = state.turns.take(turn_kind, |signal| signals.has_arrived(signal))?;
            let left = timeout.saturating_sub(start.elapsed());
            if turn.is_some() || left.is_zero() {
                return Ok(turn);
            }
            let sleep = if state.turns.has_unread_for(turn_kind) { left.min(LOOK_AGAIN) } else { left };
            state.waiting += 1;
            (state, _) = self.changed.wait_timeout(state, sleep).unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
    }
}
