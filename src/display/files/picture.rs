//! A frame on the host, and its encoding as a PNG or a JPEG.

use std::io::{self, Write};
use std::path::Path;

use super::Format;
use crate::util::impl_debug;
use crate::{Error, ErrorKind, Result};

const JPEG_QUALITY: u8 = 92;

/// Rows of pixels from the top, each red, green, blue and alpha. Files are opaque, and leave the alpha out.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Makes a picture of `[width, height]`. `pixels` must have exactly that many, and at least one.
    pub fn new(size: [u32; 2], pixels: Vec<[u8; 4]>) -> Result<Self> {
        let [width, height] = size;
        if pixels.is_empty() || pixels.len() as u64 != u64::from(width) * u64::from(height) {
            let cause = format!("{} pixels are no picture of {width} × {height}", pixels.len());
            return Err(Error::invalid(cause, "give whole rows, and at least one pixel"));
        }
        Ok(Self { size, pixels })
    }

    pub(in crate::display) fn copied(size: [u32; 2], pixels: &[[u8; 4]]) -> Result<Self> {
        Self::new(size, crate::util::duplicate(pixels)?)
    }

    /// The picture's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The RGBA pixels, top row first.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The pixels without their alpha.
    pub fn rgb(&self) -> Vec<[u8; 3]> {
        without_alpha(&self.pixels)
    }

    /// The bytes of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>> {
        let mut file = Encoded::default();
        let written = self.write_png(&mut file);
        let bytes = file.into_bytes()?;
        written.map_err(|error| Error::invalid(format!("cannot encode a PNG: {error}"), "use a smaller picture"))?;
        Ok(bytes)
    }

    /// Encodes the pixels in chunks, so that the encoder makes no copy of the whole picture.
    fn write_png(&self, file: &mut Encoded) -> std::result::Result<(), png::EncodingError> {
        const AT_A_TIME: usize = 1 << 16;
        let mut encoder = png::Encoder::new(file, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        let mut rows = writer.stream_writer_with_size(AT_A_TIME)?;
        for pixels in self.pixels.chunks(AT_A_TIME) {
            rows.write_all(without_alpha(pixels).as_flattened())?;
        }
        rows.finish()?;
        writer.finish()
    }

    /// The bytes of a JPEG file.
    pub fn jpeg(&self) -> Result<Vec<u8>> {
        self.jpeg_at(JPEG_QUALITY)
    }

    pub(in crate::display) fn jpeg_at(&self, quality: u8) -> Result<Vec<u8>> {
        let refusal = |cause: &str| Error::invalid(format!("cannot encode a JPEG: {cause}"), "use a PNG");
        let [Ok(width), Ok(height)] = self.size.map(u16::try_from) else {
            return Err(refusal("a side has over 65,535 pixels"));
        };
        let mut file = Encoded::default();
        let encoder = jpeg_encoder::Encoder::new(&mut file, quality);
        let encoded = encoder.encode(self.pixels.as_flattened(), width, height, jpeg_encoder::ColorType::Rgba);
        let bytes = file.into_bytes()?;
        encoded.map_err(|error| refusal(&error.to_string()))?;
        Ok(bytes)
    }

    /// Encodes the picture in the [format](Format::of_picture) that `name` implies.
    pub fn encode(&self, name: impl AsRef<Path>) -> Result<Vec<u8>> {
        if Format::of_picture(name)? == Format::Jpeg { self.jpeg() } else { self.png() }
    }

    /// Saves the picture as a PNG or a JPEG, by the path's extension. On failure, an older file of that name is left untouched.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.encode(&path)?;
        super::write_file(path, |out| out.write_all(&bytes))
    }
}

fn without_alpha(pixels: &[[u8; 4]]) -> Vec<[u8; 3]> {
    pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect()
}

/// An encoder's output. Where a plain `Vec` would abort the process for lack of memory, this ends in an error.
#[derive(Default)]
struct Encoded {
    bytes: Vec<u8>,
    is_out_of_memory: bool,
}

impl Encoded {
    fn into_bytes(self) -> Result<Vec<u8>> {
        if self.is_out_of_memory {
            let cause = "the host has no room for the picture's file";
            return Err(Error::new(ErrorKind::OutOfMemory, cause, "use a smaller picture"));
        }
        Ok(self.bytes)
    }
}

impl Write for Encoded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.is_out_of_memory |= self.bytes.try_reserve(bytes.len()).is_err();
        if !self.is_out_of_memory {
            self.bytes.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl_debug!(Picture, |picture| size = picture.size);
