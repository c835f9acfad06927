//! A video that three threads share: one writes its frames, the main one ends it, and Ctrl-C's may end it first.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use vkhip::Result;
use vkhip::display::{Picture, Video};

use crate::terminal::tell;

/// The video, or `None` once it has ended.
type SharedVideo = Arc<Mutex<Option<Video>>>;

/// The video that is going to a file. A run has one at most.
static IN_A_FILE: OnceLock<SharedVideo> = OnceLock::new();
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn lock(video: &SharedVideo) -> MutexGuard<'_, Option<Video>> {
    video.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A video being recorded. Dropping an unfinished recording abandons its video.
pub struct Recording(SharedVideo);

impl Recording {
    pub fn new(video: Video) -> Self {
        Self(Arc::new(Mutex::new(Some(video))))
    }

    pub fn create(path: &Path) -> Result<Self> {
        // The reader of a named pipe may never read again, so Ctrl-C does not wait for one.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Ok(Self::new(Video::create(path)?));
        }
        let video = IN_A_FILE.get_or_init(Arc::default);
        let mut place = lock(video);
        *place = Some(Video::create(path)?);
        Ok(Self(video.clone()))
    }

    /// Returns a function that adds a frame, for another thread to call.
    pub fn writer(&self) -> impl Fn(&Picture) -> Result<()> + use<> {
        let video = self.0.clone();
        move |picture| {
            // The mutex is not fair, so after Ctrl-C the writer must stop taking it, or Ctrl-C's thread might never get it.
            if IS_INTERRUPTED.load(SeqCst) {
                return Ok(());
            }
            match lock(&video).as_mut() {
                Some(video) => video.write(picture),
                None => Ok(()),
            }
        }
    }

    pub fn finish(&self) -> Result<()> {
        match lock(&self.0).take() {
            Some(video) => video.finish(),
            None => Ok(()),
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if let Some(path) = lock(&self.0).take().and_then(vkhip::application::abandon) {
            tell(format_args!("the frames so far are in {}", path.display()));
        }
    }
}

/// Finishes the video with the frames so far. It is for a signal's handler, just before the process exits.
pub fn finish_recording() {
    IS_INTERRUPTED.store(true, SeqCst);
    let Some(video) = IN_A_FILE.get() else { return };
    let mut video = lock(video);
    if let Some(Err(error)) = video.take().map(Video::finish) {
        tell(format_args!("error: {error}"));
    }
    // Keep the lock for good, so that the main thread cannot go on to say that it wrote every frame.
    std::mem::forget(video);
}
