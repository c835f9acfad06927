//! What the event loop has heard of one window, for whichever thread draws in it.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use winit::event::WindowEvent;
use winit::raw_window_handle::{DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle};

use crate::Result;
use crate::util::lock;

/// A program that reads no events loses the oldest beyond this many.
const MOST_EVENTS: usize = 4096;

#[derive(Default)]
pub(super) struct Mailbox {
    news: Mutex<News>,
    changed: Condvar,
}

#[derive(Default)]
pub(super) struct News {
    /// The answer to the request to open it.
    pub opened: Option<Result<Native>>,
    pub events: VecDeque<WindowEvent>,
    pub size: [u32; 2],
    pub closed: bool,
    /// Set from a present until the compositor asks for the next. That request is not passed on as an event.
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

    pub fn deliver(&self, event: WindowEvent) {
        self.update(|news| {
            match event {
                WindowEvent::RedrawRequested if news.awaiting_compositor => return news.awaiting_compositor = false,
                WindowEvent::Resized(size) => news.size = size.into(),
                WindowEvent::CloseRequested | WindowEvent::Destroyed => news.closed = true,
                _ => {}
            }
            if news.events.len() == MOST_EVENTS {
                news.events.pop_front();
            }
            news.events.push_back(event);
        });
    }

    /// Sleeps until another thread has brought about `done`, for at most `timeout`.
    pub fn sleep_until(&self, timeout: Duration, done: impl Fn(&News) -> bool) {
        let waited = self.changed.wait_timeout_while(self.news(), timeout, |news| !done(news));
        drop(waited.unwrap_or_else(PoisonError::into_inner));
    }
}

/// winit's window, whose handles may be used away from the event loop's thread.
#[derive(Clone)]
pub(super) struct Native(pub Arc<winit::window::Window>);

impl HasDisplayHandle for Native {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.0.display_handle()
    }
}

impl HasWindowHandle for Native {
    #[cfg(not(windows))]
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        self.0.window_handle()
    }

    #[cfg(windows)]
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: it is used only to make a Vulkan surface and to draw through GDI, which any thread may do.
        unsafe { winit::platform::windows::WindowExtWindows::window_handle_any_thread(&*self.0) }
    }
}
