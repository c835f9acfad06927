//! Tracking a back end's stream for as long as it may have work, and waiting for that work with a timeout.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::Duration;

use super::backend::{Handle, Runtime};
use super::host;
use super::users::{Moment, Users};
use crate::freeing::Drain;
use crate::util::{lock, lock_within, poll, try_lock};
use crate::{Error, Result};

/// The part of a stream that outlives the `Stream`, until its work is known to have run.
pub(super) struct Queue {
    /// The stream's number among its device's streams.
    pub number: u64,
    /// Locked by whoever queues work or asks the driver about the stream.
    state: Mutex<State>,
    /// Whether `state` is `Open`. An event query holds this lock instead of `state`'s, so it does not hold up new work.
    is_open: RwLock<bool>,
    drain: Drain,
}

pub(super) enum State {
    /// The handle is valid.
    Open(Arc<dyn Runtime>, Handle),
    /// A borrowed stream that went back to its owner while busy. A host function sets the flag once the work has run.
    Returned(Arc<AtomicBool>),
    /// A borrowed stream that went back to its owner at the given moment, with no way to tell when its work has run.
    Abandoned(Moment),
    /// The stream's work has run, and its handle has been given up.
    Closed,
}

impl Queue {
    /// # Safety
    /// `handle` is a stream of `runtime`'s device until [`close`](Self::close) or [`give_back`](Self::give_back).
    pub unsafe fn new(runtime: &Arc<dyn Runtime>, handle: Handle, number: u64) -> Self {
        let state = Mutex::new(State::Open(runtime.clone(), handle));
        Self { number, state, is_open: RwLock::new(true), drain: Drain::default() }
    }

    /// Keeps other threads from queueing work.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Like [`lock`](Self::lock), but gives up after `timeout`. The lock's holder may be blocked in the driver on a full stream.
    pub fn lock_within(&self, timeout: Duration) -> Option<MutexGuard<'_, State>> {
        lock_within(&self.state, timeout)
    }

    /// Waits for the work queued so far, and returns whether it ran in time. Work that is queued meanwhile is not waited for.
    pub fn wait(&self, timeout: Duration) -> Result<bool> {
        let Some(state) = self.lock_within(timeout) else { return Ok(false) };
        let mark = state.mark()?;
        drop(state);
        match &mark {
            Mark::Passed => Ok(true),
            Mark::Flag(done) => poll(timeout, || Ok(done.load(SeqCst))),
            // SAFETY: the event lives as long as the mark, and was recorded on this stream.
            Mark::Event(runtime, event) => unsafe { self.wait_for_event(&**runtime, *event, timeout) },
        }
    }

    /// Waits for an event, and returns whether it completed in time. The stream may be destroyed before or during the wait.
    ///
    /// # Safety
    /// The event is live, and was last recorded on this stream.
    pub unsafe fn wait_for_event(&self, runtime: &dyn Runtime, event: Handle, timeout: Duration) -> Result<bool> {
        if runtime.events_outlive_streams() {
            // SAFETY: the caller's promise.
            return unsafe { runtime.event_wait(event, timeout) };
        }
        poll(timeout, || {
            // SAFETY: the caller's promise, and the stream is still there.
            if let Some(answer) = self.while_open(|| unsafe { runtime.event_query(event) }) {
                return answer;
            }
            match &*self.lock() {
                State::Abandoned(_) => Err(abandoned()),
                state => state.is_busy().map(|busy| !busy),
            }
        })
    }

    /// Runs `call` if the stream is still open, and keeps it open meanwhile.
    pub fn while_open<T>(&self, call: impl FnOnce() -> T) -> Option<T> {
        let is_open = self.is_open.read().unwrap_or_else(PoisonError::into_inner);
        is_open.then(call)
    }

    /// Waits for the queued work for at most `timeout`, and remembers if the wait timed out.
    pub fn finish(&self, timeout: Duration) -> Result<()> {
        self.drain.note(self.wait_or_fail(timeout))
    }

    /// Succeeds once none of the work queued so far can touch memory again.
    pub fn drain(&self, timeout: Duration) -> Result<()> {
        self.drain.run(timeout, |timeout| self.wait_or_fail(timeout))
    }

    fn wait_or_fail(&self, timeout: Duration) -> Result<()> {
        if self.wait(timeout)? { Ok(()) } else { Err(Error::timeout("the stream", timeout)) }
    }

    /// Whether this stream's work may use the object that `users` belongs to.
    pub fn may_use(&self, users: &Users) -> bool {
        let gone_before = |state: MutexGuard<State>| matches!(*state, State::Abandoned(at) if !users.existed_at(at));
        users.has(self.number) && !try_lock(&self.state).is_some_and(gone_before)
    }

    /// Whether there will never again be anything to wait for.
    pub fn is_over(&self) -> bool {
        try_lock(&self.state).is_some_and(|state| match &*state {
            State::Returned(done) => done.load(SeqCst),
            State::Closed => true,
            State::Open(..) | State::Abandoned(_) => false,
        })
    }

    /// Gives up the handle of a stream whose work has run.
    pub fn close(&self) {
        self.leave(self.lock(), State::Closed);
    }

    fn leave(&self, mut state: MutexGuard<State>, next: State) {
        *self.is_open.write().unwrap_or_else(PoisonError::into_inner) = false;
        *state = next;
    }

    /// Gives up the handle of a borrowed stream that may be busy. Its owner may destroy the stream as soon as this returns.
    ///
    /// A host function marks the end of the work. An event would not do, since HIP reads an event's stream when it is queried.
    pub fn give_back(&self) {
        let (state, done) = (self.lock(), Arc::new(AtomicBool::new(false)));
        let State::Open(runtime, handle) = &*state else { return };
        let flag = done.clone();
        // SAFETY: the handle is valid while the state is open, and the function only sets a flag.
        let marked = host::refuse_inside()
            .and_then(|()| unsafe { runtime.launch_host_fn(*handle, Box::new(move || flag.store(true, SeqCst))) });
        self.leave(state, if marked.is_ok() { State::Returned(done) } else { State::Abandoned(Moment::now()) });
    }
}

impl State {
    /// Whether the stream is known to have work left.
    pub fn is_busy(&self) -> Result<bool> {
        match self {
            // SAFETY: the handle is valid while the state is open.
            State::Open(runtime, handle) => unsafe { runtime.stream_query(*handle) }.map(|idle| !idle),
            State::Returned(done) => Ok(!done.load(SeqCst)),
            State::Abandoned(_) | State::Closed => Ok(false),
        }
    }

    /// Marks the end of the work queued so far.
    fn mark(&self) -> Result<Mark> {
        match self {
            State::Abandoned(_) => Err(abandoned()),
            State::Returned(done) => Ok(Mark::Flag(done.clone())),
            State::Open(runtime, handle) if self.is_busy()? => {
                let event = runtime.event_create(false)?;
                let mark = Mark::Event(runtime.clone(), event);
                // SAFETY: the handle is valid while the state is open, and the event is new.
                unsafe { runtime.event_record(event, *handle) }?;
                Ok(mark)
            }
            State::Open(..) | State::Closed => Ok(Mark::Passed),
        }
    }
}

fn abandoned() -> Error {
    Error::invalid(
        "a borrowed stream was dropped where the end of its work could not be marked",
        "drop it outside host functions",
    )
}

enum Mark {
    Passed,
    Flag(Arc<AtomicBool>),
    Event(Arc<dyn Runtime>, Handle),
}

impl Drop for Mark {
    fn drop(&mut self) {
        if let Mark::Event(runtime, event) = self {
            // SAFETY: the event is not used again, and may be destroyed before its stream reaches it.
            unsafe { runtime.event_destroy(*event) }.unwrap_or_else(|error| error.log_in_drop("an event"));
        }
    }
}
