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
    news: Mutex<News>,
    changed: Condvar,
}

#[derive(Default)]
pub struct News {
    /// The result of the request to open the window.
    pub opened: Option<Result<Native>>,
    pub events: Backlog,
    pub size: [u32; 2],
    pub closed: bool,
    /// Set from a present until the compositor asks for the next frame. That request is not passed on as an event.
    pub awaiting_compositor: bool,
}

impl Mailbox {
    pub fn news(&self) -> MutexGuard<'_, News> {
        lock(&self.news)
    }

    pub fn update(&self, change: impl FnOnce(&mut News)) {
        change(&mut self.news());
        self.changed.notify_all();
    }

    pub fn deliver(&self, event: Input) {
        self.update(|news| {
            match event {
                Input::Resized(size) => news.size = size,
                Input::Closed => news.closed = true,
                _ => {}
            }
            news.events.push(event);
        });
    }

    /// Sleeps until another thread has made `done` true, for at most `timeout`.
    pub fn sleep_until(&self, timeout: Duration, done: impl Fn(&News) -> bool) {
        let waited = self.changed.wait_timeout_while(self.news(), timeout, |news| !done(news));
        drop(waited.unwrap_or_else(PoisonError::into_inner));
    }
}
