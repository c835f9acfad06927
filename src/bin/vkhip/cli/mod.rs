//! The command line. Its options become plain structs here, and nothing below names them.

mod options;
mod relevance;
mod requests;
mod values;

use clap::CommandFactory;
use options::{Options, Verb};
use vkhip::vulkan::Validation;

use crate::commands::{bench, check, devices, render, window};
use crate::terminal::{Failure, print};

/// Does what the command line asks.
pub fn run() -> Result<(), Failure> {
    let options = Options::from_command_line()?;
    let hardware = options.hardware();
    if !options.unused.is_empty() {
        log::warn!("this command has no use for {}; its --help lists what it takes", options.unused.join(", "));
    }
    match &options.command {
        None => window::run(&hardware, options.window()?),
        Some(Verb::Render { out }) => render::run(&hardware, options.run()?, out),
        Some(Verb::Devices { json }) => devices::run(&hardware, *json),
        Some(Verb::Check { json, report, only }) => {
            check::run(&hardware, &options.check(only.clone()), *json, report.as_deref())
        }
        Some(Verb::Bench { json, only }) => bench::run(&hardware, &options.bench(*only), *json),
        Some(Verb::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Options::command(), "vkhip", &mut script);
            print(String::from_utf8_lossy(&script))
        }
        Some(Verb::Probe { window: false }) => check::serve(&hardware, &options.check(None)),
        Some(Verb::Probe { window: true }) => window::serve(&hardware),
    }?;
    // Everything has been destroyed by now, so leaks have been counted too.
    match hardware.validation.as_ref().map_or(0, Validation::messages) {
        0 => Ok(()),
        count => {
            Err(Failure::new(format!("Vulkan validation gave {count} messages"), "they are above; please report them"))
        }
    }
}
