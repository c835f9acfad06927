//! Calling the library without the GIL, in ways that Ctrl-C can interrupt.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, TryLockError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::ending::Call;
use crate::raise;
use crate::unforked::refuse_a_forked_child;

/// How often a long wait checks for Ctrl-C.
pub const A_MOMENT: Duration = Duration::from_millis(50);

fn panicked() -> PyErr {
    PyRuntimeError::new_err("vkhip panicked; please report it with the message above")
}

/// Runs brief work with the GIL released. A panic becomes an ordinary exception.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> vkhip::Result<T> + Send) -> PyResult<T> {
    refuse_a_forked_child()?;
    let _call = Call::begin(py)?;
    let result = py.detach(|| catch_unwind(AssertUnwindSafe(work)));
    result.map_err(|_| panicked())?.map_err(raise)
}

/// Repeats a brief attempt until it returns `Some`, checking for Ctrl-C in between.
pub fn until<T: Send>(py: Python, mut attempt: impl FnMut() -> vkhip::Result<Option<T>> + Send) -> PyResult<T> {
    loop {
        if let Some(answer) = detached(py, &mut attempt)? {
            return Ok(answer);
        }
        py.check_signals()?;
    }
}

/// Runs brief work on a mutex's value. Long work may hold the lock, so Ctrl-C can interrupt the wait for it.
pub fn with_locked<V: Send, T: Send>(
    py: Python,
    mutex: &Mutex<V>,
    work: impl FnOnce(&mut V) -> vkhip::Result<T> + Send,
) -> PyResult<T> {
    let mut work = Some(work);
    until(py, || {
        let mut value = match mutex.try_lock() {
            Ok(value) => value,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => {
                std::thread::sleep(Duration::from_micros(200));
                return Ok(None);
            }
        };
        work.take().map(|work| work(&mut value)).transpose()
    })
}

/// Runs work that may be long on a new thread, and waits for it. Ctrl-C ends the wait, but the work goes on.
pub fn on_a_thread<T: Send + 'static>(
    py: Python,
    work: impl FnOnce() -> vkhip::Result<T> + Send + 'static,
) -> PyResult<T> {
    refuse_a_forked_child()?;
    let _call = Call::begin(py)?;
    let (sender, mut receiver) = channel();
    std::thread::Builder::new().spawn(move || sender.send(work()).is_ok())?;
    loop {
        // `Receiver` is not `Sync`, so only a `&mut` to it can be passed into `detach`.
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(A_MOMENT)) {
            Ok(result) => return result.map_err(raise),
            Err(RecvTimeoutError::Disconnected) => return Err(panicked()),
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
        }
    }
}
