//! Losing the display: every window closes, no more open, and the process goes on.

use std::cell::Cell;
use std::sync::{Arc, Mutex, Weak};

use super::mailbox::Mailbox;
use super::no_display;
use crate::display::Input;
use crate::util::lock;
use crate::{Error, Result};

/// The windows to tell, or `None` once they have been told.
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

/// Has a window told if the display goes. It is an error if it has gone already.
pub fn watch(mailbox: &Arc<Mailbox>) -> Result<()> {
    let mut watching = lock(&WATCHING);
    let mailboxes = watching.as_mut().ok_or_else(error)?;
    mailboxes.retain(|mailbox| mailbox.strong_count() > 0);
    mailboxes.push(Arc::downgrade(mailbox));
    Ok(())
}

/// Tells every window, those that are still opening too. Any thread may call it.
pub fn announce() {
    let mailboxes = lock(&WATCHING).take().unwrap_or_default();
    for mailbox in mailboxes.iter().filter_map(Weak::upgrade) {
        mailbox.update(|news| _ = news.opened.get_or_insert(Err(error())));
        mailbox.deliver(Input::Closed);
    }
}

/// Says that the calling thread runs the event loop and nothing else.
pub fn this_thread_is_ours() {
    IS_OURS.set(true);
}

pub fn is_our_thread() -> bool {
    IS_OURS.get()
}

/// For Xlib, which calls it from inside whichever function found the connection broken.
pub fn on_broken_connection() {
    announce();
    // A function that was about to send a request crashes when this returns. So our own thread stays here.
    while is_our_thread() {
        std::thread::park();
    }
}
