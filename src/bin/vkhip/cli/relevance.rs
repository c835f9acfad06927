//! Which options each command uses. All of them parse anywhere on the line, so the rest are hidden and warned of.

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use crate::terminal::Failure;

/// Whether a command has a use for one of the options that they all share. The window uses every one.
fn uses(command: &str, option: &str) -> bool {
    let is_any_of = |options: &str| options.split(' ').any(|listed| listed == option);
    match command {
        "render" => !is_any_of("present no_overlay"),
        "check" => !is_any_of("present no_overlay size set load seed resolution dump"),
        "bench" => !is_any_of("present no_overlay set load frames dump sabotage"),
        "devices" => is_any_of("backend device timeout validate"),
        "completions" => false,
        _ => true,
    }
}

/// Leaves each command's help with only its own options.
pub fn hide_unused(mut program: Command) -> Command {
    // This copies the shared options into each command.
    program.build();
    program.mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        command.mut_args(|option| {
            let is_unused = option.is_global_set() && !uses(&name, option.get_id().as_str());
            if is_unused { option.hide(true) } else { option }
        })
    })
}

/// The options that were given in vain, such as `--size`. Some would leave a result that only seems to be what was asked
/// for, and are refused.
pub fn unused(program: &Command, given: &ArgMatches) -> Result<Vec<String>, Failure> {
    let Some(command) = given.subcommand_name() else { return Ok(Vec::new()) };
    let shared = program.get_arguments().filter(|option| option.is_global_set());
    let unused: Vec<_> = shared
        .filter(|option| !uses(command, option.get_id().as_str()))
        .filter(|option| given.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine))
        .filter_map(|option| Some(format!("--{}", option.get_long()?)))
        .collect();
    let misleads = |option: &&String| ["--set", "--load", "--dump", "--sabotage"].contains(&option.as_str());
    let Some(option) = unused.iter().find(misleads).filter(|_| matches!(command, "check" | "bench")) else {
        return Ok(unused);
    };
    let help = if option == "--sabotage" { "use `vkhip check`" } else { "leave it out" };
    Err(Failure::usage(format!("{option} does not apply to `vkhip {command}`"), help))
}
