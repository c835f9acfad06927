//! Results go to standard output, and all else to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Failure;

static STANDARD_OUTPUT_HAS_DATA: AtomicBool = AtomicBool::new(false);

/// From now on [`print`] writes to standard error, so that no text gets into a video or an array.
pub fn keep_standard_output_for_data() {
    STANDARD_OUTPUT_HAS_DATA.store(true, Ordering::Relaxed);
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if nobody is listening.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Writes a result to standard output. A reader that has left, as `head` does, has had all that it wanted.
pub fn print(text: impl Display) -> Result<(), Failure> {
    if STANDARD_OUTPUT_HAS_DATA.load(Ordering::Relaxed) {
        tell(text);
        return Ok(());
    }
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(vkhip::application::write_error("standard output", error).into())
        }
        _ => Ok(()),
    }
}

/// A bar on standard error, which shows only on a terminal.
pub fn progress(len: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {wide_msg}");
    ProgressBar::new(len as u64)
        .with_style(style.unwrap_or(ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}
