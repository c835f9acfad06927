//! File formats, and the extensions that name them.

use std::path::Path;

use crate::{Error, Result};

/// A kind of picture or video file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.png`
    Png,
    /// `.jpg` or `.jpeg`
    Jpeg,
    /// `.y4m`: uncompressed video.
    Y4m,
    /// `.mp4`. This and the rest are written by ffmpeg.
    Mp4,
    /// `.mkv`
    Mkv,
    /// `.mov`
    Mov,
    /// `.webm`
    Webm,
}

impl Format {
    /// The format that a path's extension names, in any letter case. `None` if there is no extension, as in `/dev/stdout`.
    pub fn of(path: impl AsRef<Path>) -> Result<Option<Self>> {
        let path = path.as_ref();
        let Some(ending) = path.extension() else { return Ok(None) };
        match ending.to_string_lossy().to_lowercase().as_str() {
            "png" => Ok(Some(Self::Png)),
            "jpg" | "jpeg" => Ok(Some(Self::Jpeg)),
            "y4m" => Ok(Some(Self::Y4m)),
            "mp4" => Ok(Some(Self::Mp4)),
            "mkv" => Ok(Some(Self::Mkv)),
            "mov" => Ok(Some(Self::Mov)),
            "webm" => Ok(Some(Self::Webm)),
            _ => Err(Error::invalid(
                format!("{} is not a PNG's name, a JPEG's or a video's", path.display()),
                "end it in .png or .jpg for a picture, and in .mp4, .mkv, .mov, .webm or .y4m for a video",
            )),
        }
    }

    /// Like [`of`](Self::of), but the format must be a picture's. No extension means PNG.
    pub fn of_picture(path: impl AsRef<Path>) -> Result<Self> {
        match Self::of(&path) {
            Ok(None) => Ok(Self::Png),
            Ok(Some(format)) if !format.is_video() => Ok(format),
            _ => Err(Error::invalid(
                format!("{} is not a picture's name", path.as_ref().display()),
                "end it in .png or .jpg",
            )),
        }
    }

    /// Like [`of`](Self::of), but the format must be a video's. No extension means Y4M.
    pub fn of_video(path: impl AsRef<Path>) -> Result<Self> {
        match Self::of(&path) {
            Ok(None) => Ok(Self::Y4m),
            Ok(Some(format)) if format.is_video() => Ok(format),
            _ => Err(Error::invalid(
                format!("{} is not a video's name", path.as_ref().display()),
                "end it in .mp4, .mkv, .mov, .webm or .y4m",
            )),
        }
    }

    /// Whether this is a video format.
    pub(crate) fn is_video(self) -> bool {
        !matches!(self, Self::Png | Self::Jpeg)
    }

    /// ffmpeg's name for the format, if ffmpeg writes it.
    pub(super) fn muxer(self) -> Option<&'static str> {
        match self {
            Self::Png | Self::Jpeg | Self::Y4m => None,
            Self::Mp4 => Some("mp4"),
            Self::Mkv => Some("matroska"),
            Self::Mov => Some("mov"),
            Self::Webm => Some("webm"),
        }
    }

    /// Whether a truncated video still plays as far as it goes. MP4 and MOV do not, since their index is at the end.
    pub(super) fn plays_when_cut_off(self) -> bool {
        !matches!(self, Self::Mp4 | Self::Mov)
    }
}
