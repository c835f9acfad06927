use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Whether this run is to use a GPU. If so, having none is a failure.
pub fn on_gpu() -> bool {
    std::env::var_os("VKHIP_TEST_GPU").is_some()
}

/// `VKHIP_BIN` is for running these tests on a machine that they were not built on.
pub fn program() -> PathBuf {
    std::env::var_os("VKHIP_BIN").map_or(env!("CARGO_BIN_EXE_vkhip").into(), PathBuf::from)
}

/// The back end under test. Naming it on every command keeps a GPU test from passing on the CPU.
pub fn backend() -> &'static str {
    static BACKEND: OnceLock<String> = OnceLock::new();
    let find = || {
        let report = Command::new(program()).args(["devices", "--json"]).output().unwrap().stdout;
        let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
        let best = report["devices"][0]["backend"].as_str().unwrap();
        assert_ne!(best, "cpu", "there is no GPU: {:#}", report["missing"]);
        best.to_owned()
    };
    if on_gpu() { BACKEND.get_or_init(find) } else { "cpu" }
}

/// A folder to run the program in.
pub struct Folder(TempDir);

pub struct Running {
    child: Child,
    output: TempDir,
}

#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The program with no display, and with `arguments`, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(program());
        command.current_dir(self.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("VKHIP_LOG");
        if !arguments.contains("--backend") {
            command.args(["--backend", backend()]);
        }
        command.args(arguments.split_whitespace());
        command
    }

    /// Runs the program with validation, and requires success.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> Ended {
        start(self.command(arguments).arg("--validate")).end().succeeded()
    }

    /// Renders a small picture, and gives the field that was dumped.
    #[track_caller]
    pub fn dump(&self, arguments: &str) -> Vec<f32> {
        self.run(&format!("render --resolution 16x10 --dump dump.npy {arguments}"));
        self.field("dump.npy")
    }

    /// Reads a dump by the format's own rules, with none of the program's code. A complex number is two values.
    pub fn field(&self, name: &str) -> Vec<f32> {
        let bytes = std::fs::read(self.path(name)).unwrap();
        let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
        let values: Vec<_> = bytes[start..].as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect();
        let header = String::from_utf8_lossy(&bytes[10..start]);
        let (descr, parts) = if header.contains("'<c8'") { ("'<c8'", 2) } else { ("'<f4'", 1) };
        let (square, cube) = ((values.len() / parts).isqrt(), (values.len() as f64 / 3.0).cbrt().round());
        let shapes = [format!("({square}, {square}"), format!("(3, {cube}, {cube}, {cube}")];
        let has_its_shape = shapes.iter().any(|shape| header.contains(shape));
        assert!(header.contains(descr) && header.contains("False") && has_its_shape, "{header}");
        values
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Writes `height(x, y)` at the cells' centres, as `numpy.save` would.
    pub fn write_field(&self, name: &str, size: usize, height: impl Fn(f64, f64) -> f64) {
        let values = (0..size * size)
            .flat_map(|cell| height(centre(cell % size, size), centre(cell / size, size)).to_le_bytes());
        self.write(name, npy("<f8", false, &format!("{size}, {size}"), values));
    }

    pub fn picture(&self, name: &str) -> image::RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    pub fn names(&self) -> Vec<String> {
        names_in(self.0.path())
    }
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

pub fn centre(cell: usize, size: usize) -> f64 {
    (cell as f64 + 0.5) / size as f64
}

pub fn npy(descr: &str, fortran: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!(
        "{{'descr': '{descr}', 'fortran_order': {}, 'shape': ({shape}), }}",
        if fortran { "True" } else { "False" }
    );
    let header = format!("{header:<117}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()]
        .concat()
        .into_iter()
        .chain(data)
        .collect()
}

/// The largest difference over the peak of what was expected. NaN counts as infinite.
pub fn error(got: &[f32], expected: &[f64]) -> f64 {
    assert_eq!(got.len(), expected.len());
    let differences = got.iter().zip(expected).map(|(&got, expected)| (f64::from(got) - expected).abs());
    let worst =
        differences.map(|difference| if difference.is_nan() { f64::INFINITY } else { difference }).fold(0.0, f64::max);
    worst / expected.iter().map(|value| value.abs()).fold(0.0, f64::max)
}

pub fn start(command: &mut Command) -> Running {
    let output = TempDir::new().unwrap();
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| std::fs::File::create(output.path().join(name)).unwrap());
    // A shell's background job ignores Ctrl-C, and the program would inherit that.
    #[cfg(unix)]
    // SAFETY: `signal` may be called between fork and exec.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        });
    }
    let child = command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn();
    Running {
        child: child.unwrap_or_else(|error| panic!("{command:?} does not start; scripts/test installs it: {error}")),
        output,
    }
}

/// Asks until there is an answer. The limit is there to end a hang, not to measure speed.
#[track_caller]
pub fn eventually<T>(what: &str, mut answer: impl FnMut() -> Option<T>) -> T {
    let (start, limit) = (Instant::now(), Duration::from_secs(120));
    loop {
        if let Some(answer) = answer() {
            return answer;
        }
        assert!(start.elapsed() < limit, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Running {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn said(&self) -> String {
        String::from_utf8_lossy(&self.so_far("stderr")).into()
    }

    /// What it has written so far to `stdout` or `stderr`.
    pub fn so_far(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.output.path().join(name)).unwrap()
    }

    #[track_caller]
    pub fn end(mut self) -> Ended {
        let status = eventually("the program to end", || self.child.try_wait().unwrap()).code();
        Ended { status, stdout: self.so_far("stdout"), stderr: String::from_utf8_lossy(&self.so_far("stderr")).into() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", String::from_utf8_lossy(&self.so_far("stderr")));
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Ended {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert!(self.status == Some(0) && !self.stderr.contains("warn:"), "{:?}: {}", self.status, self.stderr);
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into()
    }

    /// Requires this status, and nothing but a line of cause and a line of cure, which hold these words.
    #[track_caller]
    pub fn refused(&self, status: i32, cause: &str, cure: &str) {
        // NVIDIA's driver has Xlib complain of a display without GLX, and a window that is slow to start says so.
        let others = ["Xlib:", "stand-in: failing", "still starting:"];
        let is_of_the_refusal = |line: &&str| !others.iter().any(|start| line.starts_with(start));
        let lines: Vec<_> = self.stderr.lines().filter(is_of_the_refusal).collect();
        let right = matches!(lines[..], [first, second] if first.starts_with("error: ") && first.contains(cause) && second.starts_with("help: ") && second.contains(cure));
        assert!(
            right && self.status == Some(status) && self.stdout.is_empty(),
            "expected {cause:?} and {cure:?}: {self:#?}"
        );
    }
}
