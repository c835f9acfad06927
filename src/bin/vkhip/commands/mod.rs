//! The commands. Each takes a plain request, which `cli` makes.

pub mod bench;
pub mod check;
pub mod devices;
pub mod render;
mod run;
pub mod window;

pub use run::Run;
