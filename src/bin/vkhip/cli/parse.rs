//! Parses the command line, and words the help and the errors that clap gives.

use std::ffi::OsString;
use std::fmt::Write;

use clap::error::{ContextKind, ErrorKind as Complaint};
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches};

use super::options::Options;
use crate::scenes::{self, Parameter};
use crate::terminal::Failure;

const EXAMPLES: &str = "\
Examples:
  vkhip                                        Opens the window, which lists its own keys
  vkhip check                                  Says whether interop works on this machine
  vkhip --serve 8765                           Shows the window in a browser, also over SSH
  vkhip render --scene vortex --out ink.mp4    Writes a video";

/// The options that `vkhip --help` has room for. `vkhip help` lists them all.
const COMMON_OPTIONS: [&str; 8] = ["scene", "size", "set", "backend", "device", "resolution", "serve", "help"];

impl Options {
    /// Parses the command line. For `--help` and `--version` it prints, and exits.
    pub fn from_command_line() -> Result<Self, Failure> {
        let with_keys = |command: clap::Command| command.after_long_help(parameter_help());
        let mut program =
            with_own_defaults(with_short_help(with_keys(Self::command())).mut_subcommand("render", with_keys));
        let words = with_the_command_first(&program, std::env::args_os().collect());
        let command =
            words.get(1).and_then(|word| program.find_subcommand(word)).map(|command| command.get_name().to_owned());
        let parsed = program.try_get_matches_from_mut(words).and_then(|given| Self::from_arg_matches(&given));
        parsed.map_err(|error| match error.kind() {
            Complaint::DisplayHelp | Complaint::DisplayVersion => error.exit(),
            _ => two_lines(&error, &program, command),
        })
    }
}

/// Makes `vkhip --help` one page. A command's `--help` stays long.
fn with_short_help(program: clap::Command) -> clap::Command {
    let flag =
        |action| Arg::new("help").short('h').long("help").action(action).help("Prints help").help_heading("Options");
    program
        .before_help(EXAMPLES)
        .after_help(
            "`vkhip help` lists every option and each scene's keys, and `vkhip COMMAND --help` those of a command.",
        )
        .disable_help_flag(true)
        .arg(flag(ArgAction::HelpShort))
        .mut_args(|option| {
            let is_common = COMMON_OPTIONS.contains(&option.get_id().as_str());
            option.hide_short_help(!is_common)
        })
        .mut_subcommands(|command| command.arg(flag(ArgAction::Help)))
}

/// `check` and `bench` share these options with the window, but not their defaults.
fn with_own_defaults(program: clap::Command) -> clap::Command {
    let helps = [
        ("check", "scene", "Checks only this scene [default: all]"),
        ("check", "frames", "How many frames each ordering case passes [default: 2048]"),
        ("bench", "scene", "Times only this scene [default: all]"),
        ("bench", "size", "Times only this size [default: several]"),
        (
            "bench",
            "resolution",
            "The picture's size in pixels [default: 1920x1080, or 640x400 if Vulkan runs on the CPU]",
        ),
    ];
    helps.into_iter().fold(program, |program, (command, option, help)| {
        program.mut_subcommand(command, |command| command.mut_arg(option, |option| option.help(help).long_help(None)))
    })
}

/// A command's options may come before it, as in `vkhip --backend cpu check`. clap wants them after.
fn with_the_command_first(program: &clap::Command, mut words: Vec<OsString>) -> Vec<OsString> {
    let takes_a_value = |word: &OsString| {
        let name = word.to_str().and_then(|word| word.strip_prefix("--"));
        let mut options =
            program.get_arguments().chain(program.get_subcommands().flat_map(clap::Command::get_arguments));
        name.is_some() && options.any(|option| option.get_long() == name && option.get_action().takes_values())
    };
    let mut index = 1;
    while index < words.len() && words[index].as_encoded_bytes().starts_with(b"-") {
        index += if takes_a_value(&words[index]) { 2 } else { 1 };
    }
    if words.get(index).is_some_and(|word| program.find_subcommand(word).is_some()) {
        words[1..=index].rotate_right(1);
    }
    words
}

/// The `--set` keys of every scene, for `--help`.
fn parameter_help() -> String {
    let mut help = String::new();
    for scene in scenes::ALL.iter().filter(|scene| !scene.parameters.is_empty()) {
        let _ = writeln!(help, "Keys for --set in {}:", scene.name);
        for parameter in scene.parameters {
            let Parameter { key, about, .. } = parameter;
            let default = parameter.spell(parameter.default);
            let _ = writeln!(help, "  {key:<11} {about}; {} [default: {default}]", parameter.limits());
        }
    }
    help
}

/// Returns the commands that were probably meant, when the window is given `option`: those that have it, or the one of that name.
fn commands_for(option: &str, program: &clap::Command) -> Vec<String> {
    let Some(name) = option.strip_prefix("--") else { return Vec::new() };
    let spell = |command: &clap::Command| {
        if command.get_name() == name {
            return Some(format!("`vkhip {name}`"));
        }
        let has_it = command.get_arguments().any(|argument| argument.get_long() == Some(name));
        has_it.then(|| format!("`vkhip {} {option}`", command.get_name()))
    };
    program.get_subcommands().filter(|command| !command.is_hide_set()).filter_map(spell).collect()
}

/// clap's complaint as a cause and a cure, without its usage block.
fn two_lines(error: &clap::Error, program: &clap::Command, command: Option<String>) -> Failure {
    let text = error.render().to_string();
    let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
    let found = |kind| error.get(kind).map(ToString::to_string).filter(|text| !text.is_empty());
    let mut guess = found(ContextKind::SuggestedArg).or(found(ContextKind::SuggestedSubcommand));
    if command.is_none() && error.kind() == Complaint::UnknownArgument {
        let commands = commands_for(&found(ContextKind::InvalidArg).unwrap_or_default(), program);
        if !commands.is_empty() {
            guess = Some(commands.join(" or "));
        }
    }
    let help = match (found(ContextKind::ValidValue), guess) {
        (Some(values), _) => format!("use one of {values}"),
        (None, Some(guess)) => format!("did you mean {guess}?"),
        (None, None) => format!(
            "`vkhip {}` lists the options and their limits",
            command.map_or("help".into(), |name| format!("{name} --help"))
        ),
    };
    Failure::usage(cause, help)
}
