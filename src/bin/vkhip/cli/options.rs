//! The command line. Scripts rely on these names.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::{ContextKind, ErrorKind as Complaint};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use vkhip::display::Present;
use vkhip::hip::Backend;
use vkhip::hip::blas::Engine;
use vkhip::{Memory, SyncMode};

use super::relevance;
use super::values::{auto_or, described, one_of, presents, resolution, seconds, whole};
use crate::commands::bench::Part;
use crate::commands::render::DEFAULT_FILE;
use crate::engine::{MAX_SLOTS, Sabotage};
use crate::files::SIZES;
use crate::scenes::{self, Parameter, Precision, Scene};
use crate::terminal::Failure;

/// A choice that may be left to the program. It has a name so that clap does not take it for an optional argument.
type Auto<T> = Option<T>;

/// A demo and test of Vulkan-HIP interop: simulations are computed in memory that Vulkan shares, and drawn from there.
///
/// With no command it opens a window, which lists its own keys. Where there is no display it renders vkhip.png instead.
/// An option set to auto takes the best choice that works; with any other value there is no fallback.
#[derive(Parser)]
#[command(version, args_override_self = true)]
pub struct Options {
    #[command(subcommand)]
    pub command: Option<Verb>,
    /// The options that were given, and that the command has no use for.
    #[arg(skip)]
    pub unused: Vec<String>,

    /// What to simulate [default: ripple]
    #[arg(long, global = true, help_heading = "Scene", ignore_case = true, value_parser = one_of(scenes::ALL.iter().map(|&scene| (scene.name.into(), scene))))]
    pub scene: Option<&'static Scene>,
    /// Cells on each side of the simulation's grid, 16 to 8192 [default: 1024, or 256 without a GPU]
    #[arg(long, global = true, help_heading = "Scene", value_name = "N", allow_negative_numbers = true, value_parser = whole(*SIZES.start(), *SIZES.end()))]
    pub size: Option<usize>,
    /// Sets one of the scene's parameters; --help lists them
    #[arg(long, global = true, help_heading = "Scene", value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Starts from a square NumPy array (.npy) indexed [y, x], whose shape sets the size, or from a PNG or JPEG
    #[arg(long, global = true, help_heading = "Scene", value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// The random seed
    #[arg(
        long,
        global = true,
        help_heading = "Scene",
        value_name = "N",
        allow_negative_numbers = true,
        default_value_t = 1
    )]
    pub seed: u64,
    /// Ends after this many frames [default: 240 for a sequence or video; for one picture it depends on the scene]
    #[arg(long, global = true, help_heading = "Scene", value_name = "N", allow_negative_numbers = true, value_parser = whole(1, u32::MAX as usize))]
    pub frames: Option<usize>,

    /// The picture's size in pixels, or the window's at first [default: 1280x800, or 880x550 if Vulkan runs on the CPU]
    #[arg(long, global = true, help_heading = "Output", value_name = "WxH", value_parser = resolution)]
    pub resolution: Option<[u32; 2]>,
    /// Saves the scene's main field in the last frame, as a NumPy array indexed [y, x]. Use - for standard output. With
    /// `render`, a pattern such as %04d in the name saves every frame
    #[arg(long, global = true, help_heading = "Output", value_name = "FILE.npy")]
    pub dump: Option<PathBuf>,
    /// How the picture gets to the window
    #[arg(long, global = true, help_heading = "Output", default_value = "auto", ignore_case = true, value_parser = presents())]
    pub present: Auto<Present>,
    /// Opens the window with its controls hidden; H shows them
    #[arg(long, global = true, help_heading = "Output")]
    pub no_overlay: bool,

    /// What computes the simulation: HIP on AMD, CUDA on NVIDIA, or the CPU
    #[arg(long, global = true, help_heading = "Devices", default_value = "auto", ignore_case = true, value_parser = auto_or(Backend::ALL))]
    pub backend: Auto<Backend>,
    /// Which device to use: its index in `vkhip devices`, part of its name, or its PCI address
    #[arg(long, global = true, help_heading = "Devices", value_name = "INDEX|NAME|PCI")]
    pub device: Option<String>,
    /// What the matmuls' inputs are rounded to [auto: f16 with a GPU's matmul library, else f32]
    #[arg(long, global = true, help_heading = "Devices", default_value = "auto", ignore_case = true, value_parser = auto_or(Precision::ALL))]
    pub precision: Auto<Precision>,
    /// What multiplies matrices: the vendor's library (hipBLASLt or cuBLASLt), or vkhip's built-in kernel
    #[arg(long, global = true, help_heading = "Devices", default_value = "auto", ignore_case = true, value_parser = one_of([("auto".into(), None), ("library".into(), Some(Engine::Library)), ("builtin".into(), Some(Engine::Builtin))]))]
    pub matmul: Auto<Engine>,

    /// How the compute stream and Vulkan wait for each other
    ///
    /// With timeline or binary, the stream imports Vulkan semaphores of that kind. The fallback is bridge, where a host
    /// thread waits for the stream and signals Vulkan. With host, each side finishes before the other starts.
    #[arg(long, global = true, help_heading = "Handoff", default_value = "auto", ignore_case = true, value_parser = auto_or(SyncMode::ALL))]
    pub sync: Auto<SyncMode>,
    /// Whether both sides use one allocation (shared), or each frame is copied through the host (staged)
    #[arg(long, global = true, help_heading = "Handoff", default_value = "auto", ignore_case = true, value_parser = auto_or(Memory::ALL))]
    pub memory: Auto<Memory>,
    /// How many buffers the stream and Vulkan use in rotation, 1 to 64 [default: 3, or 2 without a GPU]
    ///
    /// With more slots the GPU switches between the two APIs less often, but frames are shown later.
    #[arg(long, global = true, help_heading = "Handoff", value_name = "N", allow_negative_numbers = true, value_parser = whole(1, MAX_SLOTS))]
    pub slots: Option<usize>,
    /// Gives up on any one wait after this long [default: 20, or 300 without a GPU]
    #[arg(long, global = true, help_heading = "Handoff", value_name = "SECONDS", allow_negative_numbers = true, value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Turns on Vulkan validation; any message makes the exit status 1
    #[arg(long, global = true, help_heading = "Handoff")]
    pub validate: bool,
    /// Breaks something on purpose, for `check` or the test card to catch
    #[arg(long, global = true, help_heading = "Handoff", ignore_case = true, value_parser = described(Sabotage::ALL.iter().map(|&kind| (kind.to_string(), Some(kind.about()), kind))))]
    pub sabotage: Option<Sabotage>,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Draws frames without a window, and saves the last or all of them
    Render {
        /// The last frame as a .png or .jpg; every frame, if the name has a pattern such as %04d; or a video: .mp4
        /// (needs ffmpeg), .y4m, or - for Y4M on standard output
        #[arg(long, value_name = "FILE", default_value = DEFAULT_FILE)]
        out: PathBuf,
    },
    /// Lists each usable pair of a compute device and a Vulkan device, the best first
    Devices {
        /// Prints JSON
        #[arg(long)]
        json: bool,
    },
    /// Tests every device, memory path and sync mode, and says what fails and why
    ///
    /// --backend, --device, --sync, --memory, --scene, --precision and --matmul select which cases run. --frames and
    /// --slots apply to each ordering case. --timeout is how long a case may go without progress [default: 30].
    Check {
        /// Prints JSON
        #[arg(long)]
        json: bool,
        /// Also writes a file for a bug report: HTML to attach, or Markdown to paste if the name ends in .md
        #[arg(long, value_name = "FILE.html|FILE.md")]
        report: Option<PathBuf>,
        /// Runs only the cases with this in their names, such as "ordering"
        #[arg(long, value_name = "TEXT")]
        only: Option<String>,
    },
    /// Times the handoff between the two APIs, the matmul, the scenes and shared images
    ///
    /// --sync, --memory, --slots, --scene, --size and --precision select what is timed.
    Bench {
        /// Prints JSON
        #[arg(long)]
        json: bool,
        /// Runs only this part of the benchmark
        #[arg(long, ignore_case = true, value_parser = one_of(Part::ALL.iter().map(|&part| (part.name().into(), part))))]
        only: Option<Part>,
    },
    /// Prints a script that completes vkhip's options in a shell
    Completions { shell: clap_complete::Shell },
    /// Runs the cases that it is sent. vkhip runs this as a child where a driver may crash
    #[command(hide = true)]
    Probe {
        /// Opens the window instead
        #[arg(long)]
        window: bool,
    },
}

impl Options {
    /// Parses the command line. For `--help` and `--version` it prints, and exits.
    pub fn from_command_line() -> Result<Self, Failure> {
        let with_keys = |command: clap::Command| command.after_long_help(parameter_help());
        let mut program = relevance::hide_unused(with_keys(Self::command()).mut_subcommand("render", with_keys));
        let parsed = program.try_get_matches_from_mut(std::env::args_os());
        let parsed = parsed.and_then(|given| Ok((Self::from_arg_matches(&given)?, given)));
        let (mut options, given) = parsed.map_err(|error| match error.kind() {
            Complaint::DisplayHelp | Complaint::DisplayVersion => error.exit(),
            _ => two_lines(&error),
        })?;
        options.set = every_set();
        options.unused = relevance::unused(&program, &given)?;
        Ok(options)
    }
}

/// The `--set` keys of every scene, for `--help`.
fn parameter_help() -> String {
    let mut help = String::new();
    for scene in scenes::ALL.iter().filter(|scene| !scene.parameters.is_empty()) {
        let _ = writeln!(help, "Keys for --set in {}:", scene.name);
        for parameter in scene.parameters {
            let (Parameter { key, about, .. }, default) = (parameter, parameter.spell(parameter.default));
            let _ = writeln!(help, "  {key:<11} {about}; {} [default: {default}]", parameter.limits());
        }
    }
    help
}

/// Of a global option given both before and after the command, clap keeps only the later. Every `--set` should count.
fn every_set() -> Vec<String> {
    let words: Vec<_> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let value = |pair: &[String]| {
        if pair[0] == "--set" { Some(pair[1].clone()) } else { pair[1].strip_prefix("--set=").map(str::to_owned) }
    };
    words.windows(2).filter_map(value).collect()
}

/// clap's complaint as a cause and a cure, without its usage block.
fn two_lines(error: &clap::Error) -> Failure {
    let text = error.render().to_string();
    let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
    let found = |kind| error.get(kind).map(ToString::to_string).filter(|text| !text.is_empty());
    let guess = found(ContextKind::SuggestedArg).or(found(ContextKind::SuggestedSubcommand));
    let help = match (found(ContextKind::ValidValue), guess) {
        (Some(values), _) => format!("use one of {values}"),
        (None, Some(guess)) => format!("did you mean {guess}?"),
        (None, None) => "`vkhip --help` lists the options and their limits".into(),
    };
    Failure::usage(cause, help)
}
