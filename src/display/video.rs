//! Pictures as a Y4M video, which ffmpeg and most players read.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::Picture;
use crate::{Error, Result};

/// An uncompressed video of 60 frames a second, in the Y4M format. It is whole after each frame, so there is nothing to close.
pub struct Video {
    out: Box<dyn Write + Send>,
    name: String,
    /// That of the first picture.
    size: Option<[u32; 2]>,
}

impl Video {
    /// Starts one in a file, which it replaces.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display();
        File::create(&path).map(|file| Self::new(file, &name)).map_err(|error| Error::writing(&name, error))
    }

    /// Starts one in anything that takes bytes, such as a pipe. `name` stands for that in errors.
    pub fn new(out: impl Write + Send + 'static, name: impl ToString) -> Self {
        Self { out: Box::new(out), name: name.to_string(), size: None }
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
        let frame = [header.as_bytes(), b"FRAME\n", &ycbcr_planes(picture.pixels())].concat();
        self.out
            .write_all(&frame)
            .and_then(|()| self.out.flush())
            .map_err(|error| Error::writing(&self.name, error))?;
        self.size = Some(picture.size());
        Ok(())
    }
}

impl std::fmt::Debug for Video {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Video").field("name", &self.name).field("size", &self.size).finish()
    }
}

/// BT.601, which is what readers assume of a Y4M.
fn ycbcr_planes(pixels: &[[u8; 4]]) -> Vec<u8> {
    let planes =
        [(16.0, [65.481, 128.553, 24.966]), (128.0, [-37.797, -74.203, 112.0]), (128.0, [112.0, -93.786, -18.214])];
    let plane = |(offset, weights): (f32, [f32; 3])| {
        pixels.iter().map(move |pixel| {
            (offset + 0.5 + (0..3).map(|i| weights[i] * f32::from(pixel[i])).sum::<f32>() / 255.0) as u8
        })
    };
    planes.into_iter().flat_map(plane).collect()
}
