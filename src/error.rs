//! The crate's one error type.

use std::borrow::Cow;
use std::fmt::Display;
use std::time::Duration;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What was tried, what came back, and what to do about it.
///
/// It prints as two lines:
///
/// ```text
/// cannot share memory with "Radeon RX 6700 XT": hipImportExternalMemory returned hipErrorOutOfMemory (2)
/// help: use staged memory (`Memory::Staged`)
/// ```
#[derive(Clone, thiserror::Error)]
#[error("{cause}\nhelp: {help}")]
pub struct Error {
    kind: ErrorKind,
    cause: String,
    help: Cow<'static, str>,
    /// The hint, and the byte in `help` at which its wording starts. The wording runs to the end of `help`.
    hint: Option<(Hint, u16)>,
}

/// `main` and `unwrap` print errors with `Debug`, so this form is as easy to read as `Display`'s.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} ({:?})\nhelp: {}", self.cause, self.kind, self.help)
    }
}

/// The sort of an [`Error`], for code that reacts to some and reports the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A driver or vendor library is not installed, or is too old.
    MissingLibrary,
    /// The driver is there, but has no device that we may use.
    NoDevice,
    /// This device or library cannot do what was asked.
    Unsupported,
    /// The arguments are wrong. Nothing was done.
    InvalidArgument,
    /// An allocation failed.
    OutOfMemory,
    /// A wait on the host ran out of time.
    Timeout,
    /// Kernel source did not compile. The cause holds the compiler's log.
    Compile,
    /// A host function or host kernel panicked.
    Panicked,
    /// A matmul library gave a wrong product.
    WrongResult,
    /// The device faulted or was reset. Its queued work will never run.
    DeviceLost,
    /// The vendor's runtime has shut down, as it does while the process exits.
    ShutDown,
    /// Any other failed call.
    Call,
    /// There is no screen to open a window on.
    NoDisplay,
    /// A file or a pipe could not be written.
    Io,
    /// The other half of a ring has been dropped, or its thread has panicked.
    Disconnected,
}

/// A remedy that many errors share. The help text words it as a Rust call; a program may reword it as one of its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// Use the bridge in place of shared semaphores.
    UseBridge,
    /// Use staged memory in place of shared memory.
    UseStagedMemory,
    /// Use the built-in matmul kernel.
    UseBuiltinMatmul,
    /// Use the vendor's matmul library.
    UseMatmulLibrary,
    /// Present by copy.
    PresentByCopy,
    /// Draw with no window.
    DrawOffScreen,
    /// Make the image or window another size.
    ChangeImageSize,
    /// Allow waits to take longer.
    RaiseTimeout,
    /// Look at the list of devices.
    ListDevices,
    /// Install NVRTC and cuBLASLt.
    InstallNvidiaLibraries,
    /// Install Vulkan's loader.
    InstallVulkanLoader,
    /// Report a bug.
    Report,
}

impl Display for Hint {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Hint::UseBridge => "use the bridge (`SyncMode::Bridge`)",
            Hint::UseStagedMemory => "use staged memory (`Memory::Staged`)",
            Hint::UseBuiltinMatmul => "use the built-in kernel (`Engine::Builtin`)",
            Hint::UseMatmulLibrary => "use the library (`Engine::Library`)",
            Hint::PresentByCopy => "present by copy (`Present::Copy`)",
            Hint::DrawOffScreen => {
                "call `display::serve` first to show windows in a browser, and a `Canvas` needs none"
            }
            Hint::ChangeImageSize => "change the image's size",
            Hint::RaiseTimeout => "raise the timeout (`Context::set_timeout`)",
            Hint::ListDevices => "`Survey::pairs` has the details",
            Hint::InstallNvidiaLibraries => {
                "install NVIDIA's wheels with pip, or install the CUDA toolkit and set CUDA_PATH"
            }
            Hint::InstallVulkanLoader => "install the loader (libvulkan1 on Debian and Ubuntu)",
            Hint::Report => "report it with this message",
        })
    }
}

impl Error {
    /// Makes an error. `cause` says what happened and `help` what to do.
    pub fn new(kind: ErrorKind, cause: impl Into<String>, help: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, cause: cause.into(), help: help.into(), hint: None }
    }

    /// Makes an error whose help text is `lead`, which may be empty, followed by `hint`.
    pub(crate) fn hinting(kind: ErrorKind, cause: impl Into<String>, lead: &str, hint: Hint) -> Self {
        Self { kind, cause: cause.into(), help: format!("{lead}{hint}").into(), hint: Some((hint, lead.len() as u16)) }
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What was tried and what came back, without the advice.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// If the help text ends in a hint, returns the text before the hint, and the hint.
    pub fn hint(&self) -> Option<(&str, Hint)> {
        self.hint.map(|(hint, start)| (&self.help[..start.into()], hint))
    }

    /// Prefixes the cause with `doing`, the operation that failed.
    pub fn context(mut self, doing: impl Display) -> Self {
        self.cause = format!("{doing}: {}", self.cause);
        self
    }

    /// Replaces the advice, for a caller who knows better.
    pub fn with_help(self, help: impl Into<Cow<'static, str>>) -> Self {
        Self::new(self.kind, self.cause, help)
    }

    pub(crate) fn with_hint(self, hint: Hint) -> Self {
        Self::hinting(self.kind, self.cause, "", hint)
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// A failure to write `place`, which is a file or a pipe.
    pub(crate) fn writing(place: impl Display, error: std::io::Error) -> Self {
        use std::io::ErrorKind::{BrokenPipe, NotFound, QuotaExceeded, StorageFull};
        let help = match error.kind() {
            NotFound => "create its folder first",
            StorageFull | QuotaExceeded => "make room, or write somewhere else",
            BrokenPipe => "the program that was reading it has ended; see its messages",
            _ => "choose a file that you may write",
        };
        Self::new(ErrorKind::Io, format!("cannot write {place}: {error}"), help)
    }

    /// A failed call, with the vendor's own name for the code that it returned.
    pub(crate) fn call(kind: ErrorKind, call: &str, name: impl Display, code: impl Display) -> Self {
        let cause = format!("{call} returned {name} ({code})");
        let help = match kind {
            ErrorKind::OutOfMemory => "ask for less memory, or close other programs that use the device",
            ErrorKind::DeviceLost => "start again; if it recurs, look for a GPU fault in the system log",
            ErrorKind::MissingLibrary => "update the GPU driver, and restart if it was updated since the last boot",
            ErrorKind::Unsupported => "update the GPU driver, or use another device",
            _ => return Self::hinting(kind, cause, "update the GPU driver; if it recurs, ", Hint::Report),
        };
        Self::new(kind, cause, help)
    }

    pub(crate) fn invalid(cause: impl Into<String>, help: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::InvalidArgument, cause, help)
    }

    pub(crate) fn unsupported(cause: impl Into<String>, help: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Unsupported, cause, help)
    }

    /// Makes an `Unsupported` error for something that this device or display cannot do, with a hint at the alternative.
    pub(crate) fn refusal(cause: impl Into<String>, other_way: Hint) -> Self {
        Self::hinting(ErrorKind::Unsupported, cause, "", other_way)
    }

    pub(crate) fn timeout(waited_for: impl Display, after: Duration) -> Self {
        Self::hinting(
            ErrorKind::Timeout,
            format!("gave up after {after:.1?} waiting for {waited_for}"),
            "the device has hung or lacks a signal; if the work is just slow, ",
            Hint::RaiseTimeout,
        )
    }

    pub(crate) fn no_thread(error: impl Display) -> Self {
        Self::new(ErrorKind::OutOfMemory, format!("cannot start a thread: {error}"), "raise the limit on threads")
    }

    /// Logs an error that a `Drop` cannot return. A runtime that has shut down has freed everything already.
    pub(crate) fn log_in_drop(&self, what: &str) {
        if self.kind != ErrorKind::ShutDown {
            log::warn!("while dropping {what}: {}", self.cause);
        }
    }
}
