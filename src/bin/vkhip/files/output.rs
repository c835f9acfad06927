//! `--out`: one picture, a numbered picture for each frame, or a video.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{Builder, JoinHandle};

use vkhip::Result;
use vkhip::application::write_error;
use vkhip::display::{Format, Picture, Video};

use super::Name;
use super::pipe::standard_output;
use super::recording::Recording;
use crate::terminal::{Failure, keep_standard_output_for_data};

/// The pictures that are being encoded at one time take no more than this many bytes, unless one alone does.
const MOST_BYTES: usize = 1 << 29;

/// Where frames are written. Dropping it unfinished means that the run failed, so a video then does not replace an older one.
pub struct Output {
    pub name: Name,
    is_video: bool,
    /// Declared before `recording`, so that the last frames are written before the recording is dropped.
    writers: Option<Writers>,
    recording: Option<Recording>,
    written: usize,
}

impl Output {
    /// Parses `--out`. Touches no file.
    pub fn new(given: &Path) -> Result<Self, Failure> {
        let name = Name::new(given);
        let format = Format::of(name.path(0)).map_err(|error| Failure::usage(error.cause(), error.help()))?;
        let is_video = format.map_or(given == Path::new("-"), vkhip::application::is_video);
        if is_video && name.is_numbered() {
            let cause = format!("--out {} would be a video for each frame", given.display());
            return Err(Failure::usage(cause, "end it in .png or .jpg, or leave the number out"));
        }
        if let Name::StandardOutput = name {
            if io::stdout().is_terminal() {
                return Err(Failure::usage(
                    format!("--out {} writes pictures, and this is a terminal", given.display()),
                    "pipe it, as in vkhip render --out - | ffplay -, or name a file",
                ));
            }
            keep_standard_output_for_data();
        }
        Ok(Self { name, is_video, recording: None, writers: None, written: 0 })
    }

    /// A video into a pipe, as with `--out -`.
    pub fn piped(pipe: std::fs::File) -> Self {
        let recording = Some(Recording::new(Video::new(pipe, "a pipe")));
        Self { name: Name::StandardOutput, is_video: true, recording, writers: None, written: 0 }
    }

    /// Fails now, before any work, if the output cannot be written. That includes a video that needs ffmpeg, when ffmpeg is
    /// missing.
    pub fn prepare(&mut self) -> Result<()> {
        self.name.prepare()?;
        self.recording = match &self.name {
            _ if !self.is_video => None,
            Name::StandardOutput => Some(Recording::new(Video::new(standard_output()?, "standard output"))),
            file => Some(Recording::create(&file.path(0))?),
        };
        Ok(())
    }

    pub fn takes_every_frame(&self) -> bool {
        self.is_video || self.name.is_numbered()
    }

    /// Hands a picture to other threads, which encode and write it while the next is drawn.
    pub fn write(&mut self, picture: Picture) -> Result<()> {
        let writers = match self.writers.take() {
            Some(writers) => writers,
            None => self.start_writers(size_of_val(picture.pixels()))?,
        };
        self.writers.insert(writers).write(self.written, picture)?;
        self.written += 1;
        Ok(())
    }

    fn start_writers(&self, bytes_each: usize) -> Result<Writers> {
        if let Some(recording) = &self.recording {
            // One thread keeps the frames in order.
            let write = recording.writer();
            return Writers::start(1, move |_, picture| write(picture));
        }
        let name = self.name.clone();
        let cores = if name.is_numbered() { std::thread::available_parallelism().map_or(1, usize::from) } else { 1 };
        Writers::start(cores.min(MOST_BYTES / bytes_each).max(1), move |frame, picture| {
            let bytes = picture.encode(name.path(frame))?;
            name.write(frame, |out| out.write_all(&bytes))
        })
    }

    /// Waits until all is written, and says where.
    pub fn finish(mut self) -> Result<String> {
        if let Some(writers) = &mut self.writers {
            writers.finish()?;
        }
        if let Some(recording) = &self.recording {
            recording.finish()?;
        }
        Ok(self.name.describe(self.written))
    }
}

/// A pool of writer threads. Dropping it waits for the pictures that it was given.
struct Writers {
    pictures: Option<SyncSender<(usize, Picture)>>,
    threads: Vec<JoinHandle<Result<()>>>,
}

impl Writers {
    fn start(threads: usize, write: impl Fn(usize, &Picture) -> Result<()> + Send + Sync + 'static) -> Result<Self> {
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
    fn write(&mut self, frame: usize, picture: Picture) -> Result<()> {
        // A thread ends early only by failing.
        let one_failed = self.threads.iter().any(JoinHandle::is_finished);
        if one_failed || self.pictures.as_ref().is_none_or(|pictures| pictures.send((frame, picture)).is_err()) {
            return self.finish();
        }
        Ok(())
    }

    /// Waits for every picture, and gives the first error.
    fn finish(&mut self) -> Result<()> {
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
