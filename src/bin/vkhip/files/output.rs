//! `--out`: one PNG, a numbered PNG for each frame, or a Y4M video on standard output.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use image::RgbImage;
use image::codecs::png::PngEncoder;

use crate::{Error, Result};

pub struct Output {
    kind: Kind,
    written: usize,
}

enum Kind {
    Picture(PathBuf),
    Sequence { before: String, digits: usize, after: String },
    Video,
}

impl Output {
    /// Reads `--out`, and makes sure that it can be written.
    pub fn new(out: &Path) -> Result<Self> {
        if out == Path::new("-") {
            if io::stdout().is_terminal() {
                return Err(Error::usage(
                    "--out - writes a video, and this is a terminal",
                    "pipe it: vkhip render --out - | ffmpeg -i - pool.mp4",
                ));
            }
            return Ok(Self { kind: Kind::Video, written: 0 });
        }
        if out.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("png")) {
            return Err(Error::usage(
                format!("--out {} is not a PNG's name", out.display()),
                "end it in .png, or use --out - for a video",
            ));
        }
        let output = Self { kind: out.to_str().and_then(sequence).unwrap_or(Kind::Picture(out.into())), written: 0 };
        let first = output.path(0);
        if let (Kind::Sequence { .. }, Some(folder)) = (&output.kind, first.parent()) {
            std::fs::create_dir_all(folder).map_err(|error| Error::writing(folder.display(), error))?;
        }
        super::check_writable(&first).map(|()| output)
    }

    pub fn takes_every_frame(&self) -> bool {
        !matches!(self.kind, Kind::Picture(_))
    }

    pub fn is_standard_output(&self) -> bool {
        matches!(self.kind, Kind::Video)
    }

    fn path(&self, frame: usize) -> PathBuf {
        match &self.kind {
            Kind::Picture(path) => path.clone(),
            Kind::Sequence { before, digits, after } => format!("{before}{frame:0digits$}{after}").into(),
            Kind::Video => "standard output".into(),
        }
    }

    /// Writes a frame of RGBA pixels.
    pub fn write(&mut self, pixels: &[[u8; 4]], [width, height]: [u32; 2]) -> Result<()> {
        if self.is_standard_output() {
            let header = format!("YUV4MPEG2 W{width} H{height} F60:1 Ip A1:1 C444 XCOLORRANGE=LIMITED\n");
            let frame =
                [if self.written == 0 { header.as_bytes() } else { b"" }, b"FRAME\n", &ycbcr_planes(pixels)].concat();
            let mut out = io::stdout().lock();
            out.write_all(&frame)
                .and_then(|()| out.flush())
                .map_err(|error| Error::writing("standard output", error))?;
        } else {
            super::save(&self.path(self.written), |out| out.write_all(&png(&rgb(pixels, [width, height]))))?;
        }
        self.written += 1;
        Ok(())
    }
}

pub fn rgb(pixels: &[[u8; 4]], [width, height]: [u32; 2]) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| {
        image::Rgb([0, 1, 2].map(|channel| pixels[(y * width + x) as usize][channel]))
    })
}

pub fn png(picture: &RgbImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Writing to memory fails only for a picture with no pixels, and every resolution is at least 1 × 1.
    let _ = picture.write_with_encoder(PngEncoder::new(&mut bytes));
    bytes
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            Kind::Sequence { .. } if self.written > 1 => {
                write!(f, "{} to {}", self.path(0).display(), self.path(self.written - 1).display())
            }
            _ => self.path(0).display().fmt(f),
        }
    }
}

/// A name with `%d` or `%04d` in it, as ffmpeg has them. Any other `%` is just a character.
fn sequence(name: &str) -> Option<Kind> {
    name.rmatch_indices('%').find_map(|(at, _)| {
        let (digits, after) = name[at + 1..].split_once('d')?;
        let digits = if digits.is_empty() { 0 } else { digits.parse().ok().filter(|&digits| digits <= 20)? };
        Some(Kind::Sequence { before: name[..at].into(), digits, after: after.into() })
    })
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
