//! The `vkhip` application. It uses the public library and nothing else.
//!
//! `machine` chooses the devices. `engine` runs frames: a scene from `scenes` computes into a ring, and `draw` turns
//! that into a picture, which `window` shows or `render` saves.

mod camera;
mod devices;
mod draw;
mod engine;
mod error;
mod files;
mod job;
mod kernels;
mod machine;
mod options;
mod probe;
mod render;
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
    match Options::from_command_line().and_then(|options| run(&options)) {
        Ok(()) => ExitCode::SUCCESS,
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
        None | Some(Command::Probe { window: true }) => window::run(options, counter),
        Some(Command::Render { out }) => render::run(options, out, counter),
        Some(Command::Devices { json }) => devices::run(options, *json, counter),
        Some(Command::Probe { window: false }) => probe::run(options),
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
