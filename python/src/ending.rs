//! Keeping daemon threads out of the library while Python ends.
//!
//! Once its exit handlers have run, Python kills any other thread that asks for the GIL, by `pthread_exit`. Unwinding Rust's
//! frames that way crashes, and so may a thread that is still in a driver. So an exit handler waits for the calls that are
//! under way, and later ones raise `SystemExit`, which ends a thread in silence.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::ThreadId;
use std::time::Duration;

use pyo3::exceptions::PySystemExit;
use pyo3::prelude::*;

use crate::unforked::is_a_forked_child;

/// The thread that runs Python's exit handlers, set once it has begun to.
static LAST_THREAD: OnceLock<ThreadId> = OnceLock::new();
static CALLS_UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

/// A guard that counts a call which releases the GIL. It is made and dropped with the GIL held.
pub struct Call(());

/// A [`Call`] for Python's `with`, to put around a function whose arguments or result need converting.
///
/// A conversion may release the GIL too, before the function's own code can begin a `Call`. PyO3 does so when it first looks up a name,
/// and so does an argument's `__float__`.
#[pyclass]
pub struct Calling(Option<Call>);

#[pymethods]
impl Calling {
    #[new]
    fn new() -> Self {
        Self(None)
    }

    fn __enter__(&mut self, py: Python) -> PyResult<()> {
        self.0 = Some(Call::begin(py)?);
        Ok(())
    }

    fn __exit__(&mut self, _kind: &Bound<PyAny>, _error: &Bound<PyAny>, _traceback: &Bound<PyAny>) {
        self.0 = None;
    }
}

impl Call {
    pub fn begin(_: Python) -> PyResult<Self> {
        if LAST_THREAD.get().is_some_and(|&last| last != std::thread::current().id()) {
            return Err(PySystemExit::new_err(()));
        }
        CALLS_UNDER_WAY.fetch_add(1, SeqCst);
        Ok(Self(()))
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        CALLS_UNDER_WAY.fetch_sub(1, SeqCst);
    }
}

#[pyfunction]
pub fn end_other_threads_calls(py: Python) -> PyResult<()> {
    LAST_THREAD.get_or_init(|| std::thread::current().id());
    // A forked child has inherited the count, and none of the threads.
    while CALLS_UNDER_WAY.load(SeqCst) > 0 && !is_a_forked_child() {
        py.detach(|| std::thread::sleep(Duration::from_millis(1)));
        py.check_signals()?;
    }
    Ok(())
}
