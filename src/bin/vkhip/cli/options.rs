//! The command line. Scripts rely on these names.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use vkhip::display::Present;
use vkhip::hip::Backend;
use vkhip::hip::blas::Engine;
use vkhip::{Memory, SyncMode};

use super::values::{auto_or, degrees, described, one_of, pose, presents, resolution, seconds, whole};
use crate::commands::bench::Part;
use crate::commands::check::Topic;
use crate::commands::render::DEFAULT_FILE;
use crate::draw::Pose;
use crate::engine::{MAX_SLOTS, Sabotage};
use crate::files::SIZES;
use crate::scenes::{self, Precision, Scene};

/// A choice that may be left to the program. It has a name so that clap does not take it for an optional argument.
type Auto<T> = Option<T>;

/// A demo and test of Vulkan-HIP interop: simulations are computed in memory that Vulkan shares, and drawn from there.
///
/// With no command it opens a window, which lists its own keys. Where there is no display it renders vkhip.png instead,
/// unless --serve sends the window to a browser.
/// An option set to auto takes the best choice that works; with any other value there is no fallback.
#[derive(Parser)]
#[command(version, args_override_self = true, args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    pub command: Option<Verb>,
    #[command(flatten)]
    pub run: RunOptions,
    /// How the picture gets to the window
    #[arg(long, help_heading = "Output", default_value = "auto", ignore_case = true, value_parser = presents())]
    pub present: Auto<Present>,
    /// Shows the window in a browser, from this port of 127.0.0.1, and prints the address; 0 takes a free port
    #[arg(
        long,
        help_heading = "Output",
        value_name = "PORT",
        allow_negative_numbers = true,
        conflicts_with = "present"
    )]
    pub serve: Option<u16>,
    /// Opens the window with its controls hidden; H shows them
    #[arg(long, help_heading = "Output")]
    pub no_overlay: bool,
}

// One run of a scene. (A doc comment on a group would replace its command's help.)
#[derive(Args)]
pub struct RunOptions {
    #[command(flatten)]
    pub job: JobOptions,
    #[command(flatten)]
    pub picture: PictureOptions,
    #[command(flatten)]
    pub frames: FrameOptions,
    /// Sets one of the scene's parameters; `vkhip help` lists them
    #[arg(long, help_heading = "Scene", value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Starts from a square NumPy array (.npy) indexed [y, x], whose shape sets the size, or from a PNG or JPEG. The vortex
    /// takes its velocity, indexed [component, z, y, x]
    #[arg(long, help_heading = "Scene", value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// Saves the scene's main field in the last frame, as the NumPy array that --load takes. Use - for standard output. With
    /// `render`, a pattern such as %04d in the name saves every frame
    #[arg(long, help_heading = "Output", value_name = "FILE.npy")]
    pub dump: Option<PathBuf>,
    /// Holds the camera still: two angles in degrees, and a distance in sides of the scene. A screenshot prints its own
    #[arg(long, help_heading = "Output", value_name = "YAW,PITCH,DISTANCE", allow_hyphen_values = true, value_parser = pose)]
    pub camera: Option<Pose>,
}

// What runs, and how.
#[derive(Args)]
pub struct JobOptions {
    #[command(flatten)]
    pub devices: DeviceOptions,
    /// What to simulate [default: vortex in a window, and ripple for `render`]
    #[arg(long, help_heading = "Scene", ignore_case = true, value_parser = one_of(scenes::ALL.iter().map(|&scene| (scene.name.into(), scene))))]
    pub scene: Option<&'static Scene>,
    /// What the matmuls' inputs are rounded to [auto: f16 with a GPU's matmul library, else f32]
    #[arg(long, help_heading = "Devices", default_value = "auto", ignore_case = true, value_parser = auto_or(Precision::ALL))]
    pub precision: Auto<Precision>,
    /// What multiplies matrices: the vendor's library (hipBLASLt or cuBLASLt), or vkhip's built-in kernel
    #[arg(long, help_heading = "Devices", default_value = "auto", ignore_case = true, value_parser = one_of([("auto".into(), None), ("library".into(), Some(Engine::Library)), ("builtin".into(), Some(Engine::Builtin))]))]
    pub matmul: Auto<Engine>,
    /// How the compute stream and Vulkan wait for each other
    ///
    /// With timeline or binary, the stream imports Vulkan semaphores of that kind. The fallback is bridge, where a host
    /// thread waits for the stream and signals Vulkan. With host, each side finishes before the other starts.
    #[arg(long, help_heading = "Handoff", default_value = "auto", ignore_case = true, value_parser = auto_or(SyncMode::ALL))]
    pub sync: Auto<SyncMode>,
    /// Whether both sides use one allocation (shared), or each frame is copied through the host (staged)
    #[arg(long, help_heading = "Handoff", default_value = "auto", ignore_case = true, value_parser = auto_or(Memory::ALL))]
    pub memory: Auto<Memory>,
    /// How many buffers the stream and Vulkan use in rotation, 1 to 64 [default: 3, or 2 without a GPU]
    ///
    /// With more slots the GPU switches between the two APIs less often, but frames are shown later.
    #[arg(long, help_heading = "Handoff", value_name = "N", allow_negative_numbers = true, value_parser = whole(1, MAX_SLOTS))]
    pub slots: Option<usize>,
}

// The sizes, and the seed.
#[derive(Args)]
pub struct PictureOptions {
    /// Cells on each side of the simulation's grid: 16 to 8192, or to 512 in the vortex
    ///
    /// The vortex's default is 192, or 48 without a GPU. A window on a GPU takes the largest that holds 60 frames a second.
    /// The other scenes' default is 1024, or 256 without a GPU.
    #[arg(long, help_heading = "Scene", value_name = "N", allow_negative_numbers = true, value_parser = whole(*SIZES.start(), *SIZES.end()))]
    pub size: Option<usize>,
    /// The random seed [default: 1]
    #[arg(long, help_heading = "Scene", value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<u64>,
    /// The picture's size in pixels, or the window's at first [default: 1280x800, or 880x550 if Vulkan runs on the CPU]
    #[arg(long, help_heading = "Output", value_name = "WxH", value_parser = resolution)]
    pub resolution: Option<[u32; 2]>,
}

// How many frames, and what is broken in them.
#[derive(Args)]
pub struct FrameOptions {
    /// Ends after this many frames [default: 240 for a sequence or video; for one picture it depends on the scene]
    #[arg(long, help_heading = "Scene", value_name = "N", allow_negative_numbers = true, value_parser = whole(1, u32::MAX as usize))]
    pub frames: Option<usize>,
    /// Breaks something on purpose, for `check` or the test card to catch
    #[arg(long, help_heading = "Handoff", ignore_case = true, value_parser = described(Sabotage::ALL.iter().map(|&kind| (kind.to_string(), Some(kind.about()), kind))))]
    pub sabotage: Option<Sabotage>,
}

// What it runs on.
#[derive(Args)]
pub struct DeviceOptions {
    /// What computes the simulation: HIP on AMD, CUDA on NVIDIA, or the CPU
    #[arg(long, help_heading = "Devices", default_value = "auto", ignore_case = true, value_parser = auto_or(Backend::ALL))]
    pub backend: Auto<Backend>,
    /// Which device to use: its index in `vkhip devices`, part of its name, or its PCI address
    #[arg(long, help_heading = "Devices", value_name = "INDEX|NAME|PCI")]
    pub device: Option<String>,
    /// Gives up on any one wait after this long [default: 20, or 300 without a GPU]
    #[arg(long, help_heading = "Handoff", value_name = "SECONDS", allow_negative_numbers = true, value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Turns on Vulkan validation; any message makes the exit status 1
    #[arg(long, help_heading = "Handoff")]
    pub validate: bool,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Draws frames without a window, and saves the last or all of them
    Render {
        /// The last frame as a .png or .jpg; every frame, if the name has a pattern such as %04d; or a video: .mp4
        /// (needs ffmpeg), .y4m, or - for Y4M on standard output
        #[arg(long, value_name = "FILE", default_value = DEFAULT_FILE)]
        out: PathBuf,
        /// Turns the camera round the scene by this many degrees, from the first frame to the last
        #[arg(long, help_heading = "Output", value_name = "DEGREES", allow_negative_numbers = true, value_parser = degrees)]
        orbit: Option<f32>,
        #[command(flatten)]
        run: RunOptions,
    },
    /// Lists each usable pair of a compute device and a Vulkan device, the best first
    Devices {
        /// Prints JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        devices: DeviceOptions,
    },
    /// Says whether each GPU shares memory, semaphores and images with Vulkan, and runs kernels and matmuls
    ///
    /// The exit status is 0 only if no case failed, and frames crossed shared memory in order. It needs only the driver.
    ///
    /// --backend, --device, --sync, --memory, --scene, --precision and --matmul select which cases run. --frames and
    /// --slots apply to each ordering case. --timeout is how long a case may go without progress [default: 30].
    Check {
        /// Prints JSON
        #[arg(long)]
        json: bool,
        /// Lists every case, and not only those that fail
        #[arg(long)]
        verbose: bool,
        /// Fails unless these answers are yes too, such as semaphores,kernels
        #[arg(long, value_name = "ANSWERS", value_delimiter = ',', action = clap::ArgAction::Append, ignore_case = true, value_parser = one_of(Topic::ALL.map(|topic| (topic.to_string(), topic))))]
        require: Vec<Topic>,
        /// Also writes a file for a bug report: HTML to attach, or Markdown to paste if the name ends in .md
        #[arg(long, value_name = "FILE.html|FILE.md")]
        report: Option<PathBuf>,
        /// Runs only the cases with this in their names, such as "ordering"
        #[arg(long, value_name = "TEXT")]
        only: Option<String>,
        #[command(flatten)]
        job: JobOptions,
        #[command(flatten)]
        frames: FrameOptions,
    },
    /// Times the handoff between the two APIs, the matmul, the scenes and shared images
    ///
    /// --sync, --memory, --slots, --scene, --size and --precision select what is timed.
    Bench {
        /// Prints JSON
        #[arg(long)]
        json: bool,
        /// Runs only this part of the benchmark; window, which opens windows, runs only when named
        #[arg(long, ignore_case = true, value_parser = one_of(Part::ALL.iter().map(|&part| (part.name().into(), part))))]
        only: Option<Part>,
        #[command(flatten)]
        job: JobOptions,
        #[command(flatten)]
        picture: PictureOptions,
    },
    /// Prints a script that completes vkhip's options in a shell
    Completions { shell: clap_complete::Shell },
    /// Runs the cases that it is sent. vkhip runs this as a child where a driver may crash
    #[command(hide = true)]
    Probe {
        /// Opens the window instead
        #[arg(long)]
        window: bool,
        #[command(flatten)]
        job: JobOptions,
        #[command(flatten)]
        frames: FrameOptions,
    },
}
