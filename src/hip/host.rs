//! Running a closure on a runtime's thread without letting it crash or deadlock the runtime.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, ErrorKind, Result};

thread_local! {
    static INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Runs a host function. A panic must not unwind into C, so it becomes an error.
pub(super) fn run(function: impl FnOnce()) -> Result<()> {
    INSIDE.set(true);
    let result = catch_unwind(AssertUnwindSafe(function));
    INSIDE.set(false);
    result.map_err(|panic| panic_error("a host function", &*panic))
}

/// HIP and CUDA both forbid calls from a host function, and deadlock on some.
pub(super) fn refuse_inside() -> Result<()> {
    if INSIDE.get() {
        return Err(Error::invalid("a host function called the compute device", "make the call from another thread"));
    }
    Ok(())
}

pub(super) fn panic_error(what: &str, panic: &(dyn Any + Send)) -> Error {
    let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    let cause = format!("{what} panicked: {}", message.unwrap_or("(no message)"));
    Error::new(ErrorKind::Panicked, cause, "fix the function; the stream went on with the work after it")
}
