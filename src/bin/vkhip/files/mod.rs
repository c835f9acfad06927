//! Fields and pictures, in and out.

mod dump;
mod name;
mod npy;
mod output;
mod photo;
mod pipe;
mod recording;
mod start;

pub use dump::Dump;
pub use name::Name;
pub use npy::{ArrayKind, SIZES};
pub use output::Output;
pub use pipe::widened;
pub use recording::finish_recording;
pub use start::Start;
