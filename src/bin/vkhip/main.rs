//! The `vkhip` application. It uses the library's API, and the few items of `vkhip::application`.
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
//! | `terminal` | Printing, errors as a user reads them, and Ctrl-C. |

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
use vkhip::application::kernels;

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("VKHIP_LOG", "vkhip=warn"))
        .format(|out, record| writeln!(out, "{}: {}", record.level().as_str().to_lowercase(), record.args()))
        .init();
    vkhip::trial::serve();
    terminal::end_cleanly_on_signals(files::finish_recording);
    let _console = terminal::KeepOpenOnPanic;
    let status = match cli::run() {
        Ok(()) if terminal::is_interrupted() => ExitCode::from(terminal::INTERRUPTED),
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Reported) => ExitCode::FAILURE,
        Err(failure) => {
            terminal::tell(format_args!("error: {failure}"));
            ExitCode::from(failure.status())
        }
    };
    if status != ExitCode::SUCCESS && !terminal::is_interrupted() {
        terminal::keep_the_console_open();
    }
    status
}
