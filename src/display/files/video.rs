//! Writing pictures as a Y4M video, which most players read, or through ffmpeg in another format.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::draft::Draft;
use super::ffmpeg::Ffmpeg;
use super::{Format, Picture};
use crate::display::fork::Uninherited;
use crate::util::impl_debug;
use crate::{Error, Result};

/// A video of 60 frames a second. Dropping it [finishes](Self::finish) it, and logs any error.
pub struct Video {
    /// Where the Y4M stream goes, or the error to return once the video has ended.
    out: Result<Box<dyn Write + Send>>,
    ffmpeg: Option<Ffmpeg>,
    draft: Option<Draft>,
    format: Format,
    name: String,
    /// The size of the first picture.
    size: Option<[u32; 2]>,
    /// The last frame's Y, Cb and Cr planes, kept to reuse the allocation.
    planes: Vec<u8>,
}

impl Video {
    /// Starts a video file, in the [`Format`] that its extension names. All but Y4M need ffmpeg.
    ///
    /// An older `run.mp4` is replaced only when the new one has been finished. Until then the frames go to
    /// `run.partial.mp4`, where they stay if the program is killed or a write fails.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let failed = |error| Error::writing(path.display(), error);
        let mut video = Self::new(std::io::sink(), path.display());
        video.format = Format::of_video(path)?;
        // If a later step fails, dropping the video removes the draft.
        video.draft = Draft::create(path).map_err(failed)?;
        let file = video.draft.as_ref().map_or(path, |draft| &draft.path);
        let out = match video.format.muxer() {
            None => Uninherited::new(File::create(file).map_err(failed)?),
            Some(muxer) => {
                let (ffmpeg, input) = Ffmpeg::start(file, muxer, &video.name)?;
                video.ffmpeg = Some(ffmpeg);
                input
            }
        };
        video.out = Ok(Box::new(out));
        Ok(video)
    }

    /// Starts a Y4M video in any writer, such as a pipe. `name` stands for the writer in errors.
    pub fn new(out: impl Write + Send + 'static, name: impl ToString) -> Self {
        Self {
            out: Ok(Box::new(out)),
            ffmpeg: None,
            draft: None,
            format: Format::Y4m,
            name: name.to_string(),
            size: None,
            planes: Vec::new(),
        }
    }

    /// Adds a frame. Each must have the size of the first. If it cannot be written, the video ends, and an older file of
    /// its name stays untouched.
    pub fn write(&mut self, picture: &Picture) -> Result<()> {
        let [width, height] = picture.size();
        let header = match self.size {
            None => format!("YUV4MPEG2 W{width} H{height} F60:1 Ip A1:1 C444 XCOLORRANGE=LIMITED\n"),
            Some(size) if size == picture.size() => String::new(),
            Some([first_width, first_height]) => {
                let cause =
                    format!("{} is {first_width} × {first_height}, and this picture {width} × {height}", self.name);
                return Err(Error::invalid(cause, "start another video for another size"));
            }
        };
        if self.planes.len() != 3 * picture.pixels().len() {
            self.planes = crate::util::zeros(3 * picture.pixels().len())?;
        }
        to_ycbcr(picture.pixels(), &mut self.planes);
        let out = self.out.as_mut().map_err(|error| error.clone())?;
        let parts = [header.as_bytes(), b"FRAME\n", &self.planes];
        if let Err(error) = parts.iter().try_for_each(|part| out.write_all(part)).and_then(|()| out.flush()) {
            return Err(self.fail(Error::writing(&self.name, error)));
        }
        self.size = Some(picture.size());
        Ok(())
    }

    /// The size of the video's frames, once the first has been written.
    pub fn size(&self) -> Option<[u32; 2]> {
        self.size
    }

    /// Ends the video, waits for ffmpeg if it is in use, and gives the file its final name. With no frames there is no file.
    pub fn finish(mut self) -> Result<()> {
        self.commit()
    }

    /// Ends the video after a failure, and leaves any older file of its name untouched. Returns the file with
    /// the frames so far, if it is playable.
    pub(crate) fn abandon(mut self) -> Option<PathBuf> {
        let closed = self.close();
        self.salvage(closed.is_ok())
    }

    /// Abandons the video because of `error`, and adds the path of the frames so far to the error's help.
    #[cfg(feature = "viewer")]
    pub(crate) fn abandon_for(self, error: Error) -> Error {
        pointing_to(self.abandon(), error)
    }

    fn commit(&mut self) -> Result<()> {
        if let Err(earlier) = &self.out {
            return Err(earlier.clone());
        }
        if self.size.is_none() {
            // ffmpeg complains of having no frames.
            drop(self.close());
            self.salvage(false);
            return Ok(());
        }
        if let Err(error) = self.close() {
            let frames = self.salvage(false);
            return Err(pointing_to(frames, error));
        }
        let Some(draft) = self.draft.take() else { return Ok(()) };
        draft.commit().map_err(|error| pointing_to(Some(draft.path), Error::writing(&self.name, error)))
    }

    fn fail(&mut self, error: Error) -> Error {
        let closed = self.close();
        let frames = self.salvage(closed.is_ok());
        // If ffmpeg has failed, its message says more than the write's error.
        let error = pointing_to(frames, closed.err().unwrap_or(error));
        self.out = Err(error.clone());
        error
    }

    fn close(&mut self) -> Result<()> {
        self.out = Err(Error::invalid(format!("{} has ended", self.name), "start another video"));
        match self.ffmpeg.take() {
            Some(ffmpeg) => ffmpeg.finish(&self.name),
            None => Ok(()),
        }
    }

    /// Keeps the draft and returns its path if it is playable, and otherwise removes it.
    fn salvage(&mut self, has_its_end: bool) -> Option<PathBuf> {
        let draft = self.draft.take()?;
        let has_frames = self.size.is_some() && draft.path.metadata().is_ok_and(|file| file.len() > 0);
        if has_frames && (has_its_end || self.format.plays_when_cut_off()) {
            return Some(draft.path);
        }
        draft.remove();
        None
    }
}

fn pointing_to(frames: Option<PathBuf>, error: Error) -> Error {
    let Some(path) = frames else { return error };
    let help = format!("{}; the frames so far are in {}", error.help(), path.display());
    error.with_help(help)
}

impl Drop for Video {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let closed = self.close();
            self.salvage(closed.is_ok());
        } else if self.out.is_ok() {
            self.commit().unwrap_or_else(|error| error.log_in_drop("a video"));
        }
    }
}

impl_debug!(Video, |video| name = video.name, size = video.size);

/// Converts to BT.601, which ffmpeg assumes. A Y4M cannot name its colour matrix, and mpv takes a large video for BT.709.
fn to_ycbcr(pixels: &[[u8; 4]], planes: &mut [u8]) {
    const PART: usize = 1 << 16;
    let (luma, chroma) = planes.split_at_mut(pixels.len());
    let (blue, red) = chroma.split_at_mut(pixels.len());
    let parts =
        (pixels.par_chunks(PART), luma.par_chunks_mut(PART), blue.par_chunks_mut(PART), red.par_chunks_mut(PART));
    parts.into_par_iter().for_each(|(pixels, luma, blue, red)| {
        for (((pixel, luma), blue), red) in pixels.iter().zip(luma).zip(blue).zip(red) {
            let r = i32::from(pixel[0]);
            let g = i32::from(pixel[1]);
            let b = i32::from(pixel[2]);
            // The weights are in 65,536ths, and each offset has a half added, to round.
            *luma = ((16_829 * r + 33_039 * g + 6_416 * b + 0x10_8000) >> 16) as u8;
            *blue = ((-9_714 * r - 19_070 * g + 28_784 * b + 0x80_8000) >> 16) as u8;
            *red = ((28_784 * r - 24_103 * g - 4_681 * b + 0x80_8000) >> 16) as u8;
        }
    });
}
