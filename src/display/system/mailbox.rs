//! One window's events and state, passed from the event loop to whichever thread draws in the window.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Native;
use crate::Result;
use crate::display::Input;
use crate::display::input::Backlog;
use crate::util::lock;

#[derive(Default)]
pub struct Mailbox {
    status: Mutex<WindowStatus>,
    changed: Condvar,
}

#[derive(Default)]
pub struct WindowStatus {
    /// The result of the request to open the window.
    pub opened: Option<Result<Native>>,
    pub events: Backlog,
    pub size: [u32; 2],
    pub closed: bool,
    /// Set from a present until the compositor asks for the next frame. That request is not passed on as an event.
    pub awaiting_compositor: bool,
}

impl Mailbox {
    pub fn status(&self) -> MutexGuard<'_, WindowStatus> {
        lock(&self.status)
    }

    pub fn update(&self, change: impl FnOnce(&mut WindowStatus)) {
        change(&mut self.status());
        self.changed.notify_all();
    }

    pub fn deliver(&self, event: Input) {
        self.update(|status| {
            match event {
                Input::Resized(size) => status.size = size,
                Input::Closed => status.closed = true,
                _ => {}
            }
            status.events.push(event);
        });
    }

    /// Sleeps until another thread has made `done` true, for at most `timeout`.
    pub fn sleep_until(&self, timeout: Duration, done: impl Fn(&WindowStatus) -> bool) {
        let waited = self.changed.wait_timeout_while(self.status(), timeout, |status| !done(status));
        drop(waited.unwrap_or_else(PoisonError::into_inner));
    }
}
