//! The `vkhip` application. It uses the public library and nothing else.
//!
//! Each folder imports only those below it:
//!
//! | Folder | Job |
//! |---|---|
//! | `cli` | Turns the command line into a command's request. |
//! | `commands` | `window` shows frames, `render` saves them, `check` judges them and `bench` times them. |
//! | `engine` | What to run and on what, and one frame of it. Start at `engine/frame.rs`. |
//! | `scenes` | The simulations, which compute into a ring's slot. |
//! | `draw` | Turns a slot into a picture. |
//! | `files` | Fields and pictures, in and out. |
//! | `terminal` | Printing, and errors as a user reads them. |

mod cli;
mod commands;
mod draw;
mod engine;
mod files;
mod scenes;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use terminal::Failure;

/// What a shell reports for a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("VKHIP_LOG", "vkhip=warn"))
        .format(|out, record| writeln!(out, "{}: {}", record.level().as_str().to_lowercase(), record.args()))
        .init();
    vkhip::trial::serve();
    ctrlc::set_handler(interrupt)
        .unwrap_or_else(|error| log::warn!("Ctrl-C may leave a draft of a file behind: {error}"));
    match cli::run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Reported) => ExitCode::FAILURE,
        Err(failure) => {
            terminal::tell(format_args!("error: {failure}"));
            ExitCode::from(failure.status())
        }
    }
}

/// Ends the process at once, wherever that is, but leaves no half-written file and no child behind.
fn interrupt() {
    vkhip::display::stop_writing_files();
    vkhip::trial::end_every_child();
    vkhip::trial::exit_now(INTERRUPTED)
}
