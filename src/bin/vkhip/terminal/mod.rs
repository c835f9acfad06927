//! Printing, errors as a user reads them, and Ctrl-C.

mod advice;
mod console;
mod delay;
mod failure;
mod print;
mod signals;

pub use advice::advice;
pub use console::{KeepOpenOnPanic, keep_the_console_open};
pub use delay::SlowStart;
pub use failure::Failure;
pub use print::{keep_standard_output_for_data, print, progress, tell};
pub use signals::{INTERRUPTED, end_cleanly_on_signals, is_interrupted, leave_the_ending_to_the_main_thread};
