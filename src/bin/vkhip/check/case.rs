//! The cases, and what can come of one.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vkhip::hip::blas::Engine;
use vkhip::{ErrorKind, Flow, Memory, SyncMode};

use super::survey::Device;
use crate::Error;
use crate::child::Child;
use crate::options::Options;
use crate::scenes::{self, Precision, Scene};

#[derive(Clone, Copy)]
pub enum Case {
    Runtime,
    MatmulLibrary,
    Compiler,
    Pairing,
    ImportMemory,
    ImportSemaphore(SyncMode),
    Ordering(Memory, SyncMode, Flow),
    Matmul(Engine, Precision),
    Oracle(&'static Scene),
    Picture(&'static Scene),
    Leaks,
}

impl Case {
    pub fn all() -> Vec<Case> {
        let mut cases = vec![Case::Runtime, Case::MatmulLibrary, Case::Compiler, Case::Pairing, Case::ImportMemory];
        cases.extend(
            SyncMode::ALL.iter().filter(|sync| sync.imports().is_some()).map(|&sync| Case::ImportSemaphore(sync)),
        );
        for (&memory, &sync) in
            Memory::ALL.iter().flat_map(|memory| SyncMode::ALL.iter().map(move |sync| (memory, sync)))
        {
            cases.extend([Flow::ToVulkan, Flow::ToStream].map(|flow| Case::Ordering(memory, sync, flow)));
        }
        cases.extend(Precision::ALL.iter().map(|&precision| Case::Matmul(Engine::Library, precision)));
        cases.push(Case::Matmul(Engine::Builtin, Precision::F32));
        cases.extend(scenes::ALL.iter().filter(|scene| scene.oracle.is_some()).map(|&scene| Case::Oracle(scene)));
        cases.extend(scenes::ALL.iter().map(|&scene| Case::Picture(scene)));
        cases.push(Case::Leaks);
        cases
    }

    pub fn both_ways(sync: SyncMode) -> [Case; 2] {
        // Staged memory, so that only the semaphores are on trial.
        [Flow::ToVulkan, Flow::ToStream].map(|flow| Case::Ordering(Memory::Staged, sync, flow))
    }

    pub fn sync(self) -> Option<SyncMode> {
        if let Case::ImportSemaphore(sync) | Case::Ordering(_, sync, _) = self { Some(sync) } else { None }
    }

    /// The case that must have passed for this one to be worth running.
    pub fn needs(self) -> Option<Case> {
        if let Case::Ordering(_, sync, _) = self { sync.imports().map(|_| Case::ImportSemaphore(sync)) } else { None }
    }

    /// Whether it is within what the options narrow the run to.
    pub fn is_wanted(self, options: &Options) -> bool {
        let within = match self {
            Case::ImportMemory => options.memory != Some(Memory::Staged),
            Case::Ordering(memory, ..) => options.memory.is_none_or(|asked| asked == memory),
            Case::Matmul(engine, precision) => {
                options.matmul.is_none_or(|asked| asked == engine)
                    && options.precision.is_none_or(|asked| asked == precision)
            }
            Case::Oracle(scene) | Case::Picture(scene) => options.scene.is_none_or(|asked| asked.name == scene.name),
            _ => true,
        };
        within && options.sync.zip(self.sync()).is_none_or(|(asked, sync)| asked == sync)
    }

    pub(super) fn applies_to(self, device: &Device) -> bool {
        device.is_gpu || !matches!(self, Case::Compiler | Case::Matmul(Engine::Builtin, _))
    }

    /// What to do if it fails, and the error has no better idea.
    pub fn advice(self) -> &'static str {
        match self {
            Case::ImportMemory => "run with --memory staged",
            Case::ImportSemaphore(_) => "run with --sync bridge",
            Case::Ordering(..) => "run with a --sync and a --memory that passed, and tell the driver's maker",
            Case::Matmul(Engine::Library, _) => {
                "run with another --precision or --matmul builtin, and tell the library's maker"
            }
            _ => "update the GPU driver; if it recurs, report it with the page that --report writes",
        }
    }

    /// Has a child run it. Its name is the request.
    pub fn ask(self, child: &mut Child, patience: Duration) -> Result<Outcome, String> {
        let answer = child.ask(&self.to_string(), patience)?;
        serde_json::from_str(&answer).map_err(|error| format!("gave an answer that cannot be read: {error}"))
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Case::Runtime => write!(f, "library: runtime"),
            Case::MatmulLibrary => write!(f, "library: BLAS"),
            Case::Compiler => write!(f, "library: compiler"),
            Case::Pairing => write!(f, "pairing"),
            Case::ImportMemory => write!(f, "import: memory"),
            Case::ImportSemaphore(sync) => write!(f, "import: {sync} semaphore"),
            Case::Ordering(memory, sync, Flow::ToVulkan) => write!(f, "ordering: {memory}, {sync}, to Vulkan"),
            Case::Ordering(memory, sync, _) => write!(f, "ordering: {memory}, {sync}, to stream"),
            Case::Matmul(Engine::Builtin, precision) => write!(f, "matmul: {precision}, built in"),
            Case::Matmul(_, precision) => write!(f, "matmul: {precision}"),
            Case::Oracle(scene) => write!(f, "oracle: {}", scene.name),
            Case::Picture(scene) => write!(f, "picture: {}", scene.name),
            Case::Leaks => write!(f, "leaks"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    Unsupported,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// What was measured, or the reason.
    pub detail: String,
    /// For a failure, what to do.
    pub help: Option<String>,
    /// Whether it came of an error, which may have left the driver in any state. It is not among the results.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spoils: bool,
    /// The expected, actual and difference pictures, as PNGs in base 64.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<String>,
}

impl Outcome {
    pub fn pass(detail: impl ToString) -> Self {
        Self { status: Status::Pass, detail: detail.to_string(), help: None, spoils: false, pictures: Vec::new() }
    }

    pub fn unsupported(reason: impl ToString) -> Self {
        Self { status: Status::Unsupported, ..Self::pass(reason) }
    }

    pub fn fail(reason: impl ToString, help: &str) -> Self {
        Self { status: Status::Fail, help: Some(help.into()), spoils: true, ..Self::pass(reason) }
    }

    /// A pass or a failure, with the same figures either way.
    pub fn judge(passed: bool, detail: String) -> Self {
        Self { status: if passed { Status::Pass } else { Status::Fail }, ..Self::pass(detail) }
    }

    pub fn of_error(error: &Error) -> Self {
        let (cause, help) = error.parts();
        match error {
            Error::Library(error) if error.kind() == ErrorKind::Unsupported => Self::unsupported(cause),
            Error::Library(error) if error.kind() == ErrorKind::MissingLibrary => {
                Self::unsupported(format!("{cause}; {help}"))
            }
            _ => Self::fail(cause, help),
        }
    }
}
