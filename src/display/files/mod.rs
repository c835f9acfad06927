//! Pictures and video, as files.

mod draft;
mod ffmpeg;
mod format;
mod picture;
mod video;
mod whole;

pub use format::Format;
pub use picture::Picture;
pub use video::Video;
pub use whole::{check_writable, destination, stop_writing_files, unused_name, write_file};
