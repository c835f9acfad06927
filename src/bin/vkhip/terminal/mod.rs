//! Printing, and errors as a user reads them.

mod advice;
mod failure;
mod print;

pub use advice::advice;
pub use failure::Failure;
pub use print::{print, progress, tell};
