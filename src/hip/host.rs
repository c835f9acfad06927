//! Running a closure on a runtime's thread without letting it crash or deadlock the runtime.

use std::any::Any;
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::util::{lock, poll};
use crate::{Error, ErrorKind, Result};

thread_local! {
    /// Set while this thread is in a host function.
    static INSIDE: RefCell<Option<Helpers>> = const { RefCell::new(None) };
}

/// The threads that are freeing what one stream's host functions dropped.
#[derive(Clone, Default)]
pub(super) struct Helpers(Arc<Mutex<Vec<JoinHandle<()>>>>);

impl Helpers {
    /// Waits for the helper threads, so that none is left calling a driver while the process exits.
    pub fn wait(&self, timeout: Duration) {
        let is_done = |helper: &JoinHandle<()>| helper.is_finished() || helper.thread().id() == thread::current().id();
        // A helper that takes longer reports its own timeout.
        let _ = refuse_inside().and_then(|()| poll(timeout, || Ok(lock(&self.0).iter().all(is_done))));
    }

    fn add(&self, helper: JoinHandle<()>) {
        let mut helpers = lock(&self.0);
        helpers.retain(|helper| !helper.is_finished());
        helpers.push(helper);
    }
}

/// Returns the stream's helpers if this thread is in a host function. A `Drop` may call this while thread-locals are
/// being destroyed, which never happens inside a host function.
fn inside() -> Option<Helpers> {
    INSIDE.try_with(|inside| inside.borrow().clone()).ok().flatten()
}

/// Runs a host function or host kernel, which `what` names. A panic must not unwind into C, so it becomes an error.
pub(super) fn run(what: &str, helpers: Helpers, function: impl FnOnce()) -> Result<()> {
    let before = INSIDE.replace(Some(helpers));
    let result = catch_unwind(AssertUnwindSafe(function)).map_err(|payload| {
        let error = panic_error(what, &*payload);
        // The payload may hold a buffer, so it is dropped while `INSIDE` is still set. Dropping it may panic again.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(payload))).map_err(std::mem::forget);
        error
    });
    INSIDE.set(before);
    result
}

/// Fails inside a host function. HIP and CUDA both forbid calls from one, and deadlock on some.
pub(crate) fn refuse_inside() -> Result<()> {
    if inside().is_some() {
        return Err(Error::invalid("a host function called the compute device", "make the call from another thread"));
    }
    Ok(())
}

/// Runs `release`, the `Drop` of `what`, on this thread, or on a new thread if called from a host function. A host
/// function can neither call the runtime nor wait for the stream that it is holding up.
pub(crate) fn outside(what: &'static str, release: impl FnOnce() + Send + 'static) {
    let Some(helpers) = inside() else { return release() };
    // Should the thread not start, dropping its closure must free nothing.
    let release = ManuallyDrop::new(release);
    match thread::Builder::new().spawn(move || ManuallyDrop::into_inner(release)()) {
        Ok(helper) => helpers.add(helper),
        Err(error) => log::warn!("{what}, dropped in a host function, is leaked: {error}"),
    }
}

fn panic_error(what: &str, panic: &(dyn Any + Send)) -> Error {
    let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    let cause = format!("{what} panicked: {}", message.unwrap_or("(no message)"));
    Error::new(ErrorKind::Panicked, cause, "fix the function; the stream went on with the work after it")
}
