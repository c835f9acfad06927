//! Pictures as a Y4M video, which most players read, or through ffmpeg as any other.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use rayon::prelude::*;

use super::Picture;
use super::ffmpeg::Ffmpeg;
use crate::{Error, Result};

/// A video of 60 frames a second. Dropping it [finishes](Self::finish) it, and logs any error.
pub struct Video {
    out: Box<dyn Write + Send>,
    ffmpeg: Option<Ffmpeg>,
    name: String,
    /// That of the first picture.
    size: Option<[u32; 2]>,
    /// The last frame's bytes, whose room is used again.
    planes: Vec<u8>,
}

impl Video {
    /// The endings of the files that ffmpeg is asked to write.
    pub const BY_FFMPEG: &[&str] = &["mp4", "mkv", "mov", "webm"];

    /// Starts one in a file, which it replaces.
    ///
    /// With an ending of [`BY_FFMPEG`](Self::BY_FFMPEG) it is compressed, and it is an error if ffmpeg is not installed.
    /// Otherwise it is uncompressed Y4M, which is whole after each frame.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display());
        let ending = path.extension().unwrap_or_default();
        if !Self::BY_FFMPEG.iter().any(|known| ending.eq_ignore_ascii_case(known)) {
            return File::create(path).map(|file| Self::new(file, &name)).map_err(|error| Error::writing(&name, error));
        }
        let (ffmpeg, input) = Ffmpeg::start(path)?;
        let mut video = Self::new(input, name);
        video.ffmpeg = Some(ffmpeg);
        Ok(video)
    }

    /// Starts a Y4M in anything that takes bytes, such as a pipe. `name` stands for that in errors.
    pub fn new(out: impl Write + Send + 'static, name: impl ToString) -> Self {
        Self { out: Box::new(out), ffmpeg: None, name: name.to_string(), size: None, planes: Vec::new() }
    }

    /// Adds a frame. Each must have the size of the first.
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
        self.planes.resize(3 * picture.pixels().len(), 0);
        to_ycbcr(picture.pixels(), &mut self.planes);
        let parts = [header.as_bytes(), b"FRAME\n", &self.planes];
        if let Err(error) = parts.iter().try_for_each(|part| self.out.write_all(part)).and_then(|()| self.out.flush()) {
            // If ffmpeg has ended, its own words say more.
            return self.close().and(Err(Error::writing(&self.name, error)));
        }
        self.size = Some(picture.size());
        Ok(())
    }

    /// The size of its frames, once it has one.
    pub fn size(&self) -> Option<[u32; 2]> {
        self.size
    }

    /// Ends it, and waits for ffmpeg if that is writing it.
    pub fn finish(mut self) -> Result<()> {
        self.close()
    }

    fn close(&mut self) -> Result<()> {
        let Some(ffmpeg) = self.ffmpeg.take() else { return Ok(()) };
        // An empty slice takes no more bytes.
        self.out = Box::new(<&mut [u8]>::default());
        ffmpeg.finish(self.size.is_some())
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        self.close().unwrap_or_else(|error| error.log_in_drop("a video"));
    }
}

impl std::fmt::Debug for Video {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Video").field("name", &self.name).field("size", &self.size).finish()
    }
}

/// BT.601, which is what readers assume of a Y4M.
fn to_ycbcr(pixels: &[[u8; 4]], planes: &mut [u8]) {
    const PART: usize = 1 << 16;
    let (luma, chroma) = planes.split_at_mut(pixels.len());
    let (blue, red) = chroma.split_at_mut(pixels.len());
    let parts =
        (pixels.par_chunks(PART), luma.par_chunks_mut(PART), blue.par_chunks_mut(PART), red.par_chunks_mut(PART));
    parts.into_par_iter().for_each(|(pixels, luma, blue, red)| {
        for (((pixel, luma), blue), red) in pixels.iter().zip(luma).zip(blue).zip(red) {
            let (r, g, b) = (i32::from(pixel[0]), i32::from(pixel[1]), i32::from(pixel[2]));
            // The weights are in 65,536ths, and each offset has a half added, to round.
            *luma = ((16_829 * r + 33_039 * g + 6_416 * b + 0x10_8000) >> 16) as u8;
            *blue = ((-9_714 * r - 19_070 * g + 28_784 * b + 0x80_8000) >> 16) as u8;
            *red = ((28_784 * r - 24_103 * g - 4_681 * b + 0x80_8000) >> 16) as u8;
        }
    });
}
