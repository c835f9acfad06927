//! Fields and pictures, in and out.

mod npy;
mod output;
mod start;

pub use npy::{SIZES, save_field};
pub use output::Output;
pub use start::Start;
