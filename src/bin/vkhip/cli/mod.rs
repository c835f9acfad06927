//! The command line. Its options become plain structs here, and nothing below names them.

mod options;
mod parse;
mod requests;
mod values;

use clap::CommandFactory;
use options::{Options, Verb};
use vkhip::vulkan::Validation;

use crate::commands::{bench, check, devices, render, window};
use crate::scenes::POOL;
use crate::terminal::{Failure, print};

/// Does what the command line asks.
pub fn run() -> Result<(), Failure> {
    let options = Options::from_command_line()?;
    let hardware = match &options.command {
        None | Some(Verb::Completions { .. }) => options.run.job.devices.hardware(),
        Some(Verb::Render { run, .. }) => run.job.devices.hardware(),
        Some(Verb::Devices { devices, .. }) => devices.hardware(),
        Some(Verb::Check { job, .. } | Verb::Bench { job, .. } | Verb::Probe { job, .. }) => job.devices.hardware(),
    };
    match &options.command {
        None => window::run(&hardware, options.window()?),
        Some(Verb::Render { out, orbit, run }) => render::run(&hardware, run.run(POOL)?, out, *orbit),
        Some(Verb::Devices { json, .. }) => devices::run(&hardware, *json),
        Some(Verb::Check { json, verbose, require, report, only, job, frames }) => {
            let request = check::CheckRequest { required: require.clone(), ..job.check(frames, only.clone()) };
            check::run(
                &hardware,
                &request,
                &check::Reporting { json: *json, verbose: *verbose, report: report.clone() },
            )
        }
        Some(Verb::Bench { json, only, job, picture }) => bench::run(&hardware, &job.bench(picture, *only), *json),
        Some(Verb::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Options::command(), "vkhip", &mut script);
            print(String::from_utf8_lossy(&script))
        }
        Some(Verb::Probe { window: false, job, frames }) => check::serve(&hardware, &job.check(frames, None)),
        Some(Verb::Probe { window: true, .. }) => window::serve(&hardware),
    }?;
    // Everything has been destroyed by now, so leaks have been counted too.
    match hardware.validation.as_ref().map_or(0, Validation::messages) {
        0 => Ok(()),
        count => {
            Err(Failure::new(format!("Vulkan validation gave {count} messages"), "they are above; please report them"))
        }
    }
}
