//! Threads that write numbered pictures, while the caller draws the next.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{Builder, JoinHandle};

use vkhip::application::write_error;
use vkhip::display::Picture;
use vkhip::{Error, Result};

/// A pool of writer threads. Dropping it waits for the pictures that it was given.
pub struct Writers {
    pictures: Option<SyncSender<(usize, Picture)>>,
    threads: Vec<JoinHandle<Result<()>>>,
}

impl Writers {
    pub fn start(
        threads: usize,
        write: impl Fn(usize, &Picture) -> Result<()> + Send + Sync + 'static,
    ) -> Result<Self> {
        let (sender, receiver) = sync_channel(1);
        let shared = Arc::new((Mutex::new(receiver), write));
        let spawn = |_| {
            let shared = shared.clone();
            Builder::new().name("writer".into()).spawn(move || {
                let (receiver, write) = &*shared;
                let next = || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
                std::iter::from_fn(next).try_for_each(|(frame, picture)| write(frame, &picture))
            })
        };
        let threads = (0..threads).map(spawn).collect::<std::io::Result<_>>();
        Ok(Self { pictures: Some(sender), threads: threads.map_err(|error| write_error("the pictures", error))? })
    }

    /// Queues a picture, and waits while every thread is busy. An error comes from an earlier picture.
    pub fn write(&mut self, frame: usize, picture: Picture) -> Result<()> {
        // A thread ends early only by failing.
        let one_failed = self.threads.iter().any(JoinHandle::is_finished);
        if one_failed || self.pictures.as_ref().is_none_or(|pictures| pictures.send((frame, picture)).is_err()) {
            return self.finish();
        }
        Ok(())
    }

    /// Waits for every picture, and gives the first error.
    pub fn finish(&mut self) -> Result<()> {
        self.pictures = None;
        let join = |thread: JoinHandle<_>| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let results: Vec<Result<()>> = self.threads.drain(..).map(join).collect();
        results.into_iter().collect()
    }
}

impl Drop for Writers {
    fn drop(&mut self) {
        self.finish().unwrap_or_else(|error| log::warn!("{}", error.cause()));
    }
}
