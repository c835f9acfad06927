//! A stream as a thread that runs tasks in order, and an event as a mark that such a thread sets.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::hip::backend::HostFn;
use crate::hip::host;
use crate::util::lock;
use crate::{Error, Result};

/// Work that a graph can replay.
pub(super) type Work = Arc<dyn Fn() + Send + Sync>;

pub(super) struct Worker {
    tasks: mpsc::Sender<HostFn>,
    thread: JoinHandle<()>,
    state: Arc<State>,
    /// While a graph is being captured, work goes here instead of to the thread.
    pub capture: Mutex<Option<Vec<Work>>>,
}

#[derive(Default)]
struct State {
    unfinished: AtomicUsize,
    panic: Mutex<Option<Error>>,
}

impl Worker {
    pub fn start() -> Result<Self> {
        let (tasks, inbox) = mpsc::channel::<HostFn>();
        let run = move || inbox.into_iter().for_each(|task| task());
        let thread = std::thread::Builder::new().name("vkhip stream".into()).spawn(run).map_err(Error::no_thread)?;
        Ok(Self { tasks, thread, state: Arc::default(), capture: Mutex::new(None) })
    }

    pub fn stop(self) {
        drop(self.tasks);
        // Every task catches its own panic, so there is nothing to report.
        let _ = self.thread.join();
    }

    /// Queues work, or adds it to the graph that is being captured.
    pub fn queue(&self, work: Work) {
        match &mut *lock(&self.capture) {
            Some(graph) => graph.push(work),
            None => self.queue_once(move || work()),
        }
    }

    pub fn queue_once(&self, task: impl FnOnce() + Send + 'static) {
        let state = self.state.clone();
        state.unfinished.fetch_add(1, Ordering::SeqCst);
        self.send(move || {
            if let Err(panic) = host::run("a kernel", Default::default(), task) {
                lock(&state.panic).get_or_insert(panic);
            }
            state.unfinished.fetch_sub(1, Ordering::SeqCst);
        });
    }

    /// Sets `mark` after all the queued work. A mark does not count as work, so a thread that it wakes finds the stream idle.
    pub fn queue_mark(&self, mark: Arc<Mark>) {
        self.send(move || {
            *lock(&mark.time) = Some(Instant::now());
            mark.set.notify_all();
        });
    }

    fn send(&self, task: impl FnOnce() + Send + 'static) {
        // The thread runs until `stop`, so this cannot fail.
        let _ = self.tasks.send(Box::new(task));
    }

    pub fn is_idle(&self) -> bool {
        self.state.unfinished.load(Ordering::SeqCst) == 0
    }

    pub fn take_panic(&self) -> Option<Error> {
        lock(&self.state.panic).take()
    }
}

/// One recording of an event.
#[derive(Default)]
pub(super) struct Mark {
    time: Mutex<Option<Instant>>,
    set: Condvar,
}

impl Mark {
    /// Waits for the stream to pass the mark and returns when it did, or `None` after `timeout`.
    pub fn wait(&self, timeout: Duration) -> Option<Instant> {
        let waited = self.set.wait_timeout_while(lock(&self.time), timeout, |time| time.is_none());
        *waited.unwrap_or_else(PoisonError::into_inner).0
    }
}
