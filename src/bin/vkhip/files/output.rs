//! `--out`: one picture, a numbered picture for each frame, or a video.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use vkhip::display::{Picture, Video};

use super::Name;
use super::pipe::standard_output;
use super::writers::Writers;
use crate::terminal::{Failure, keep_standard_output_for_data};

/// The endings of the pictures that can be written. A name with no ending is a PNG's.
pub(super) const PICTURES: &[&str] = &["png", "jpg", "jpeg"];
const JPEG_QUALITY: u8 = 92;
/// The pictures that are being encoded at one time take no more than this many bytes, unless one alone does.
const MOST_BYTES: usize = 1 << 29;

pub struct Output {
    pub name: Name,
    is_video: bool,
    video: Arc<Mutex<Option<Video>>>,
    writers: Option<Writers>,
    written: usize,
}

impl Output {
    /// Reads `--out`. It touches no file.
    pub fn new(given: &Path) -> Result<Self, Failure> {
        let name = Name::new(given);
        let is_video = match name.ending().as_deref() {
            None => given == Path::new("-"),
            Some(ending) if PICTURES.contains(&ending) => false,
            Some(ending) if !name.is_numbered() && (ending == "y4m" || Video::BY_FFMPEG.contains(&ending)) => true,
            Some(_) => {
                return Err(Failure::usage(
                    format!("--out {} is not a PNG's name, a JPEG's or one video's", given.display()),
                    "end it in .png, .jpg, .mp4 or .y4m",
                ));
            }
        };
        if let Name::StandardOutput = name {
            if io::stdout().is_terminal() {
                return Err(Failure::usage(
                    format!("--out {} writes pictures, and this is a terminal", given.display()),
                    "pipe it, as in vkhip render --out - | ffplay -, or name a file",
                ));
            }
            keep_standard_output_for_data();
        }
        Ok(Self { name, is_video, video: Arc::default(), writers: None, written: 0 })
    }

    /// A video into a pipe, as with `--out -`.
    pub fn piped(pipe: std::fs::File) -> Self {
        let video = Arc::new(Mutex::new(Some(Video::new(pipe, "a pipe"))));
        Self { name: Name::StandardOutput, is_video: true, video, writers: None, written: 0 }
    }

    /// Fails now, before any work, if it could not be written. That includes a video that needs ffmpeg and lacks it.
    pub fn prepare(&mut self) -> vkhip::Result<()> {
        self.name.prepare()?;
        // ffmpeg leaves the file alone until it has a frame. A Y4M file is begun with its first.
        if self.is_video && self.name.ending().is_some_and(|ending| ending != "y4m") {
            self.video = Arc::new(Mutex::new(Some(start_video(&self.name)?)));
        }
        Ok(())
    }

    pub fn takes_every_frame(&self) -> bool {
        self.is_video || self.name.is_numbered()
    }

    /// Hands a picture to other threads, which encode and write it while the next is drawn.
    pub fn write(&mut self, picture: Picture) -> vkhip::Result<()> {
        let writers = match self.writers.take() {
            Some(writers) => writers,
            None => self.start_writers(size_of_val(picture.pixels()))?,
        };
        self.writers.insert(writers).write(self.written, picture)?;
        self.written += 1;
        Ok(())
    }

    fn start_writers(&self, bytes_each: usize) -> vkhip::Result<Writers> {
        let (name, video) = (self.name.clone(), self.video.clone());
        if self.is_video {
            // One thread keeps the frames in order.
            return Writers::start(1, move |_, picture| {
                let mut video = video.lock().unwrap_or_else(PoisonError::into_inner);
                let started = video.take().map_or_else(|| start_video(&name), Ok)?;
                video.insert(started).write(picture)
            });
        }
        let cores = if name.is_numbered() { std::thread::available_parallelism().map_or(1, usize::from) } else { 1 };
        Writers::start(cores.min(MOST_BYTES / bytes_each).max(1), move |frame, picture| {
            match name.ending().as_deref() {
                Some("jpg" | "jpeg") => name.write(frame, |out| write_jpeg(out, picture)),
                _ => picture.png().and_then(|png| name.write(frame, |out| out.write_all(&png))),
            }
        })
    }

    /// Waits until all is written, and says where.
    pub fn finish(self) -> vkhip::Result<String> {
        self.writers.map_or(Ok(()), |mut writers| writers.finish())?;
        self.video.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Video::finish)?;
        Ok(self.name.describe(self.written))
    }
}

fn start_video(name: &Name) -> vkhip::Result<Video> {
    match name {
        Name::StandardOutput => Ok(Video::new(standard_output()?, "standard output")),
        _ => Video::create(name.path(0)),
    }
}

fn write_jpeg(out: &mut dyn Write, picture: &Picture) -> io::Result<()> {
    let [width, height] = picture.size();
    let mut encoder = JpegEncoder::new_with_quality(out, JPEG_QUALITY);
    encoder.encode(picture.rgb().as_flattened(), width, height, ExtendedColorType::Rgb8).map_err(io::Error::other)
}
