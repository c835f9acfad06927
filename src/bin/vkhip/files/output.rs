//! `--out`: one PNG, a numbered PNG for each frame, or a Y4M video on standard output.

use std::fmt;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use vkhip::display::{Picture, Video, check_writable};

use crate::terminal::Failure;

pub struct Output {
    kind: Kind,
    written: usize,
}

enum Kind {
    Picture(PathBuf),
    Sequence { before: String, digits: usize, after: String },
    Video(Video),
}

impl Output {
    /// Reads `--out`, and makes sure that it can be written.
    pub fn new(out: &Path) -> Result<Self, Failure> {
        if out == Path::new("-") {
            if io::stdout().is_terminal() {
                return Err(Failure::usage(
                    "--out - writes a video, and this is a terminal",
                    "pipe it: vkhip render --out - | ffmpeg -i - pool.mp4",
                ));
            }
            return Ok(Self { kind: Kind::Video(Video::new(io::stdout(), "standard output")), written: 0 });
        }
        if out.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("png")) {
            return Err(Failure::usage(
                format!("--out {} is not a PNG's name", out.display()),
                "end it in .png, or use --out - for a video",
            ));
        }
        let output = Self { kind: out.to_str().and_then(sequence).unwrap_or(Kind::Picture(out.into())), written: 0 };
        let first = output.path(0);
        if let (Kind::Sequence { .. }, Some(folder)) = (&output.kind, first.parent()) {
            std::fs::create_dir_all(folder).map_err(|error| vkhip::Error::writing(folder.display(), error))?;
        }
        check_writable(&first)?;
        Ok(output)
    }

    pub fn takes_every_frame(&self) -> bool {
        !matches!(self.kind, Kind::Picture(_))
    }

    pub fn is_standard_output(&self) -> bool {
        matches!(self.kind, Kind::Video(_))
    }

    fn path(&self, frame: usize) -> PathBuf {
        match &self.kind {
            Kind::Picture(path) => path.clone(),
            Kind::Sequence { before, digits, after } => format!("{before}{frame:0digits$}{after}").into(),
            Kind::Video(_) => "standard output".into(),
        }
    }

    pub fn write(&mut self, picture: &Picture) -> vkhip::Result<()> {
        match &mut self.kind {
            Kind::Video(video) => video.write(picture),
            _ => picture.save(self.path(self.written)),
        }?;
        self.written += 1;
        Ok(())
    }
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
