//! The process's one event loop. It makes and destroys windows on request, and puts each event in its window's mailbox.

use std::cell::RefCell;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::raw_window_handle::HasDisplayHandle;
use winit::window::{WindowAttributes, WindowId};

use super::mailbox::{Mailbox, WindowStatus};
use super::translate::translate;
use super::{Native, check_for_a_display, loss, no_display, window_error, without_source_location, x11};
use crate::util::lock;
use crate::{Error, Result};

/// How long a window may take to open.
const TIMEOUT: Duration = Duration::from_secs(20);

/// How often the loop wakes by itself to look for events. On X11 every thread that draws shares the loop's connection. A thread
/// that waits for a reply may read events off it, and the loop, asleep on the socket, then misses them. So our threads wake the
/// loop before they wait for events, and this timer covers the drivers' own threads.
const LOOK_AGAIN: Duration = Duration::from_millis(200);

const FOR_LONG: Duration = Duration::from_secs(3600);

/// The proxy that sends requests to the loop, or the error from starting the loop. winit allows no second try.
static PROXY: Mutex<Option<Result<EventLoopProxy<Request>>>> = Mutex::new(None);

thread_local! {
    /// The loop itself, on the thread that runs it.
    static HERE: RefCell<Option<(EventLoop<Request>, Windows)>> = const { RefCell::new(None) };
}

enum Request {
    Open(Box<WindowAttributes>, Arc<Mailbox>),
    Close(WindowId),
    /// Makes the loop look for events.
    Wake,
}

/// Connects to the display, and starts the event loop unless it is running already.
pub fn connect() -> Result<()> {
    proxy().map(drop)
}

/// Runs the event loop on the calling thread, instead of on a background thread. Call this before any window is opened.
///
/// Every window's events then arrive only while this thread is in a method of a [`Window`](crate::display::Window), and the windows
/// close when it ends. macOS needs this, on the main thread, and there it is the default. On X11, losing the server then
/// ends the process, as Xlib does by default.
pub fn use_this_thread() -> Result<()> {
    started(start_here)?;
    if HERE.with_borrow(Option::is_some) {
        return Ok(());
    }
    Err(Error::invalid(
        "the event loop is running on another thread already",
        "call `use_this_thread` before anything else of `display`",
    ))
}

fn proxy() -> Result<EventLoopProxy<Request>> {
    started(if cfg!(target_os = "macos") { start_here } else { start_on_a_thread })
}

fn started(start: fn() -> Result<EventLoopProxy<Request>>) -> Result<EventLoopProxy<Request>> {
    if loss::has_happened() {
        return Err(loss::error());
    }
    let mut proxy = lock(&PROXY);
    if proxy.is_none() {
        check_for_a_display()?;
    }
    proxy.get_or_insert_with(start).clone()
}

fn start_here() -> Result<EventLoopProxy<Request>> {
    let event_loop = build()?;
    let proxy = event_loop.create_proxy();
    HERE.set(Some((event_loop, Windows::default())));
    Ok(proxy)
}

fn start_on_a_thread() -> Result<EventLoopProxy<Request>> {
    let (sender, started) = mpsc::channel();
    let run = move || {
        loss::this_thread_is_ours();
        let _ = sender.send(start_here());
        while pump(FOR_LONG) {}
    };
    std::thread::Builder::new().name("vkhip windows".into()).spawn(run).map_err(Error::no_thread)?;
    started.recv_timeout(TIMEOUT).unwrap_or_else(|_| Err(no_display("it does not answer")))
}

fn build() -> Result<EventLoop<Request>> {
    let mut builder = EventLoop::with_user_event();
    // On Linux this setting serves Wayland too.
    #[cfg(target_os = "linux")]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    #[cfg(target_os = "linux")]
    let _connection = match super::is_wayland() {
        true => None,
        false => {
            winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
            super::x11_server::examine()?
        }
    };
    #[cfg(windows)]
    winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut builder, true);
    let earlier_error_handler = x11::EarlierErrorHandler::find();
    let built = builder.build().map_err(|error| match error {
        EventLoopError::RecreationAttempt => Error::invalid(
            "this program has made a winit event loop of its own, and a process can have only one",
            "draw in that loop's windows with a swapchain of your own, or on a `Canvas`, or call `display::serve` first",
        ),
        error => no_display(without_source_location(error)),
    });
    let event_loop = built?;
    let display = event_loop.display_handle().map_err(window_error)?.as_raw();
    earlier_error_handler.restore_beside(display);
    // On any thread but the loop's background one, Xlib would crash once the handler had returned, so it is left to exit.
    if loss::is_our_thread() {
        // SAFETY: the loop has just opened the display.
        unsafe { x11::survive_losing(display, loss::on_broken_connection) };
    }
    // Withhold the descriptor only on the background thread. That loop is never dropped, so its descriptor is never reused.
    #[cfg(target_os = "linux")]
    // SAFETY: the loop has just opened the display.
    if let Some(descriptor) = unsafe { x11::connection(display).or_else(|| super::wayland::connection(display)) }
        && loss::is_our_thread()
    {
        crate::display::fork::withhold(descriptor);
    }
    Ok(event_loop)
}

/// Waits until `done` is true of a window's `WindowStatus`, or until `deadline`. If this thread owns the loop, the loop
/// runs at least once.
fn wait(mailbox: &Mailbox, deadline: Option<Instant>, done: impl Fn(&WindowStatus) -> bool) {
    let time_left = || deadline.map_or(FOR_LONG, |deadline| deadline.saturating_duration_since(Instant::now()));
    let mut timeout = Duration::ZERO;
    loop {
        if !pump(timeout) {
            mailbox.sleep_until(timeout, &done);
        }
        timeout = time_left();
        if timeout.is_zero() || done(&mailbox.status()) {
            return;
        }
    }
}

/// Runs the loop for up to `timeout`. Returns false, at once, if this thread does not own the loop.
fn pump(timeout: Duration) -> bool {
    let run = |here: &RefCell<Option<(EventLoop<Request>, Windows)>>| {
        let mut here = here.borrow_mut();
        let Some((event_loop, windows)) = &mut *here else { return false };
        // winit panics at some requests to a server that has just gone.
        let mut turn = || catch_unwind(AssertUnwindSafe(|| event_loop.pump_app_events(Some(timeout), windows)));
        if loss::has_happened() || !matches!(turn(), Ok(PumpStatus::Continue)) {
            loss::announce();
            // Closing windows on a broken connection crashes Xlib, so they are leaked.
            std::mem::forget(here.take());
        }
        true
    };
    HERE.try_with(run).unwrap_or(false)
}

/// A window, which is destroyed when this is dropped.
pub(super) struct Opened {
    pub native: Native,
    pub mailbox: Arc<Mailbox>,
    /// Declared after `native` so that it is dropped later, which leaves the loop with the last reference to the window.
    closer: Closer,
}

impl Opened {
    /// Waits until `done` is true of the window's `WindowStatus`, or until `deadline`.
    pub fn wait(&self, deadline: Option<Instant>, done: impl Fn(&WindowStatus) -> bool) {
        if !done(&self.mailbox.status()) {
            // If the loop has ended, the mailbox says so.
            let _ = self.closer.1.send_event(Request::Wake);
        }
        wait(&self.mailbox, deadline, done);
    }
}

struct Closer(WindowId, EventLoopProxy<Request>);

pub(super) fn open(attributes: WindowAttributes) -> Result<Opened> {
    let (proxy, mailbox) = (proxy()?, Arc::<Mailbox>::default());
    loss::watch(&mailbox)?;
    proxy.send_event(Request::Open(Box::new(attributes), mailbox.clone())).map_err(|_| loss::error())?;
    wait(&mailbox, Some(Instant::now() + TIMEOUT), |status| status.opened.is_some());
    let late =
        || Error::timeout("the event loop to open a window", TIMEOUT).with_help("keep the loop's thread running");
    let native = mailbox.status().opened.take().ok_or_else(late)??;
    Ok(Opened { closer: Closer(native.0.id(), proxy), native, mailbox })
}

impl Drop for Closer {
    fn drop(&mut self) {
        // If the loop has ended, so has the window.
        let _ = self.1.send_event(Request::Close(self.0));
        // Pump once to destroy the window, and once more to send that request to the display.
        pump(Duration::ZERO);
        pump(Duration::ZERO);
    }
}

#[derive(Default)]
struct Windows(HashMap<WindowId, (Native, Arc<Mailbox>)>);

impl ApplicationHandler<Request> for Windows {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn user_event(&mut self, event_loop: &ActiveEventLoop, request: Request) {
        match request {
            // The thread that asked for this window has given up waiting.
            Request::Open(_, mailbox) if Arc::strong_count(&mailbox) == 1 => {}
            Request::Open(attributes, mailbox) => {
                let opened = event_loop.create_window(*attributes).map(|window| Native(Arc::new(window)));
                if let Ok(native) = &opened {
                    mailbox.status().size = native.0.inner_size().into();
                    self.0.insert(native.0.id(), (native.clone(), mailbox.clone()));
                }
                mailbox.update(|status| status.opened = Some(opened.map_err(window_error)));
            }
            Request::Close(id) => _ = self.0.remove(&id),
            Request::Wake => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        event_loop.set_control_flow(if self.0.is_empty() {
            ControlFlow::Wait
        } else {
            ControlFlow::wait_duration(LOOK_AGAIN)
        });
    }

    fn window_event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some((_, mailbox)) = self.0.get(&id) else { return };
        if event == WindowEvent::RedrawRequested && mailbox.status().awaiting_compositor {
            mailbox.update(|status| status.awaiting_compositor = false);
        } else {
            translate(event).into_iter().for_each(|input| mailbox.deliver(input));
        }
    }
}

impl Drop for Windows {
    /// The loop's thread has ended, so no window will get another event.
    fn drop(&mut self) {
        loss::announce();
    }
}
