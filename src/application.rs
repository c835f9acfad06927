//! What the `vkhip` program takes from this library beyond its API. None of it is for other programs, and any of it may change.

#[cfg(feature = "display")]
use crate::display::{Format, Video, Window};
#[cfg(feature = "display")]
pub use crate::display::{
    files::{check_writable, destination, stop_writing_files, write_file},
    system::system,
};
use crate::hip::blas::MatmulDesc;
pub use crate::interop::trial::child::{Child, answer, end_every_child, exit_now, requests};
use crate::{ContextDesc, Error};

pub mod kernels {
    pub use crate::kernels::{Arguments, Kernels, Source};
}

pub fn needing_the_demos_kernels(desc: ContextDesc) -> ContextDesc {
    desc.needs_the_demos_kernels()
}

pub fn operations(desc: &MatmulDesc) -> f64 {
    desc.operations()
}

pub fn write_error(place: impl std::fmt::Display, error: std::io::Error) -> Error {
    Error::writing(place, error)
}

#[cfg(feature = "display")]
pub fn is_video(format: Format) -> bool {
    format.is_video()
}

#[cfg(feature = "display")]
pub fn abandon(video: Video) -> Option<std::path::PathBuf> {
    video.abandon()
}

#[cfg(feature = "display")]
pub fn frames_shown(window: &Window) -> u64 {
    window.frames_shown()
}
