//! The `vkhip` application. It uses the public library and nothing else.
//!
//! `machine` chooses the devices, and a `job` says what to run. `engine` runs frames: a scene from `scenes` computes into a
//! ring, and `draw` turns that into a picture, which `window` shows, `render` saves, `check` judges and `bench` times.

mod bench;
mod camera;
mod check;
mod child;
mod devices;
mod draw;
mod engine;
mod error;
mod files;
mod interrupt;
mod job;
mod kernels;
mod machine;
mod meter;
mod options;
mod plan;
mod probe;
mod render;
mod sabotage;
mod scenes;
mod settings;
mod window;

use std::io::Write;
use std::process::ExitCode;

use error::{Error, Result};
use options::{Command, Options};
use vkhip::vulkan::Validation;

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("VKHIP_LOG", "vkhip=warn"))
        .format(|out, record| writeln!(out, "{}: {}", record.level().as_str().to_lowercase(), record.args()))
        .init();
    interrupt::install();
    match Options::from_command_line().and_then(|options| run(&options)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Reported) => ExitCode::FAILURE,
        Err(error) => {
            tell(format_args!("error: {error}"));
            ExitCode::from(error.status())
        }
    }
}

fn run(options: &Options) -> Result<()> {
    let validation = options.validate.then(Validation::default);
    let counter = validation.as_ref();
    match &options.command {
        None => window::run(options, counter),
        Some(Command::Render { out }) => render::run(options, out, counter),
        Some(Command::Devices { json }) => devices::run(options, *json, counter),
        Some(Command::Check { json, report, only }) => check::run(options, *json, report.as_deref(), only.as_deref()),
        Some(Command::Bench { json, only }) => bench::run(options, *json, *only, counter),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut <Options as clap::CommandFactory>::command(), "vkhip", &mut script);
            print(String::from_utf8_lossy(&script))
        }
        Some(Command::Probe { window: false }) => check::serve(options, counter),
        Some(Command::Probe { window: true }) => {
            let _until_the_parent_goes = child::requests();
            window::run(options, counter).map(|()| child::answer("shown"))
        }
    }?;
    // Everything has been destroyed by now, so leaks have been counted too.
    match counter.map_or(0, Validation::messages) {
        0 => Ok(()),
        count => {
            Err(Error::failed(format!("Vulkan validation gave {count} messages"), "they are above; please report them"))
        }
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if nobody is listening.
fn tell(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Writes a result to standard output. A reader that has left, as `head` does, has had all that it wanted.
fn print(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(Error::writing("standard output", error)),
        _ => Ok(()),
    }
}
