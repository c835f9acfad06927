//! Which options each command uses. All of them parse anywhere on the line, so the rest are hidden and warned of.

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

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

/// The options that were given in vain, such as `--size`.
pub fn unused(program: &Command, given: &ArgMatches) -> Vec<String> {
    let Some(command) = given.subcommand_name() else { return Vec::new() };
    let shared = program.get_arguments().filter(|option| option.is_global_set());
    shared
        .filter(|option| !uses(command, option.get_id().as_str()))
        .filter(|option| given.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine))
        .filter_map(|option| Some(format!("--{}", option.get_long()?)))
        .collect()
}
