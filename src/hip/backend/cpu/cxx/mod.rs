//! HIP kernels on the CPU, by way of the system's C++ compiler.
//!
//! | File | Its job |
//! |---|---|
//! | `device.h`, `math.h` | what a GPU's compiler has built in |
//! | `compile.rs` | source to a shared library, with a table of its kernels |
//! | `library.rs` | loading that library |
//! | `grid.rs`, `threads.h` | a launch: blocks on cores, and a block's threads on fibers |
//!
//! The tests' stand-in for a GPU includes this folder too, so it may use nothing from the crate but its parent's `demangle`.

mod compile;
mod grid;
mod library;

pub use compile::{Failure, Unit, compiler, compiler_command};
pub use grid::{Grid, MOST_SHARED_BYTES};
pub use library::{Kernel, Library};
