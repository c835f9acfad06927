//! Losing the display: every window closes, no more open, and the process goes on.

use std::cell::Cell;
use std::sync::{Arc, Mutex, Weak};

use super::mailbox::Mailbox;
use super::no_display;
use crate::display::Input;
use crate::util::lock;
use crate::{Error, Result};

/// The mailboxes to notify when the display is lost, or `None` once that has happened.
static WATCHING: Mutex<Option<Vec<Weak<Mailbox>>>> = Mutex::new(Some(Vec::new()));

thread_local! {
    static IS_OURS: Cell<bool> = const { Cell::new(false) };
}

pub fn has_happened() -> bool {
    lock(&WATCHING).is_none()
}

pub fn error() -> Error {
    no_display("it has gone")
}

/// Registers a window to be told if the display is lost. Fails if it has been lost already.
pub fn watch(mailbox: &Arc<Mailbox>) -> Result<()> {
    let mut watching = lock(&WATCHING);
    let mailboxes = watching.as_mut().ok_or_else(error)?;
    mailboxes.retain(|mailbox| mailbox.strong_count() > 0);
    mailboxes.push(Arc::downgrade(mailbox));
    Ok(())
}

/// Tells every window that the display is lost, including those that are still opening. Any thread may call this.
pub fn announce() {
    let mailboxes = lock(&WATCHING).take().unwrap_or_default();
    for mailbox in mailboxes.iter().filter_map(Weak::upgrade) {
        mailbox.update(|status| _ = status.opened.get_or_insert(Err(error())));
        mailbox.deliver(Input::Closed);
    }
}

/// Marks the calling thread as the background thread, which runs the event loop and nothing else.
pub fn this_thread_is_ours() {
    IS_OURS.set(true);
}

pub fn is_our_thread() -> bool {
    IS_OURS.get()
}

/// Called by Xlib, from inside whichever function found the connection broken.
pub fn on_broken_connection() {
    announce();
    // An Xlib function that was about to send a request crashes if this returns. So the background thread parks here for good.
    while is_our_thread() {
        std::thread::park();
    }
}
