//! The cases.

use std::fmt;

use vkhip::display::Present;
use vkhip::hip::blas::Engine;
use vkhip::{Flow, ImagePath, Memory, SyncMode};

use super::request::CheckRequest;
use super::speed::Speed;
use super::split::Pattern;
use crate::engine::Sabotage;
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
    Split(Memory, SyncMode, Pattern),
    Image(ImagePath),
    Kernel,
    Matmul(Engine, Precision),
    Oracle(&'static Scene),
    Picture(&'static Scene),
    Present(Present),
    Speed(Speed),
    Leaks,
}

impl Case {
    pub fn all() -> Vec<Case> {
        let mut cases = vec![Case::Runtime, Case::MatmulLibrary, Case::Compiler, Case::Pairing, Case::ImportMemory];
        cases.extend(
            SyncMode::ALL.iter().filter(|sync| sync.imports().is_some()).map(|&sync| Case::ImportSemaphore(sync)),
        );
        let handoffs = || Memory::ALL.iter().flat_map(|&memory| SyncMode::ALL.iter().map(move |&sync| (memory, sync)));
        for (memory, sync) in handoffs() {
            cases.extend([Flow::ToVulkan, Flow::ToStream].map(|flow| Case::Ordering(memory, sync, flow)));
        }
        for (memory, sync) in handoffs() {
            cases.extend(Pattern::ALL.map(|pattern| Case::Split(memory, sync, pattern)));
        }
        cases.extend(ImagePath::ALL.iter().map(|&path| Case::Image(path)));
        cases.push(Case::Kernel);
        cases.extend(Precision::ALL.iter().map(|&precision| Case::Matmul(Engine::Library, precision)));
        cases.push(Case::Matmul(Engine::Builtin, Precision::F32));
        cases.extend(scenes::ALL.iter().filter(|scene| scene.oracle.is_some()).map(|&scene| Case::Oracle(scene)));
        cases.extend(scenes::ALL.iter().map(|&scene| Case::Picture(scene)));
        cases.extend([Present::Swapchain, Present::Copy].map(Case::Present));
        cases.extend(Speed::ALL.map(Case::Speed));
        cases.push(Case::Leaks);
        cases
    }

    pub fn sync(self) -> Option<SyncMode> {
        match self {
            Case::ImportSemaphore(sync) | Case::Ordering(_, sync, _) | Case::Split(_, sync, _) => Some(sync),
            _ => None,
        }
    }

    /// The memory path and the sync mode that this case passes frames through.
    pub fn handoff(self) -> Option<(Memory, SyncMode)> {
        match self {
            Case::Ordering(memory, sync, _) | Case::Split(memory, sync, _) => Some((memory, sync)),
            _ => None,
        }
    }

    /// The cases that must have passed for this one to be worth running.
    pub fn needs(self) -> Vec<Case> {
        let shares_memory = match self {
            Case::Image(path) => path.memory() == Memory::Shared,
            Case::Speed(Speed::Frame(memory)) => memory == Memory::Shared,
            _ => matches!(self.handoff(), Some((Memory::Shared, _))),
        };
        let imported = self.handoff().map(|(_, sync)| sync).filter(|sync| sync.imports().is_some());
        imported.map(Case::ImportSemaphore).into_iter().chain(shares_memory.then_some(Case::ImportMemory)).collect()
    }

    /// Whether this case spends most of its time in the kernel compiler.
    pub fn compiles(self) -> bool {
        matches!(self, Case::Kernel | Case::Matmul(Engine::Builtin, _) | Case::Oracle(_))
    }

    /// Returns the cases that the request selects.
    pub fn wanted(request: &CheckRequest) -> Vec<Case> {
        Self::all().into_iter().filter(|case| case.is_wanted(request)).collect()
    }

    fn is_wanted(self, request: &CheckRequest) -> bool {
        let job = &request.job;
        let within = match self {
            Case::ImportMemory => job.memory != Some(Memory::Staged),
            Case::Ordering(memory, ..) | Case::Split(memory, ..) => job.memory.is_none_or(|asked| asked == memory),
            Case::Speed(Speed::Frame(memory)) => job.memory.is_none_or(|asked| asked == memory),
            Case::Speed(Speed::Matmul) => job.precision.is_none_or(|asked| asked == Precision::F16),
            Case::Image(path) => job.memory.is_none_or(|asked| asked == path.memory()),
            Case::Matmul(engine, precision) => {
                job.matmul.is_none_or(|asked| asked == engine) && job.precision.is_none_or(|asked| asked == precision)
            }
            Case::Oracle(scene) | Case::Picture(scene) => request.scene.is_none_or(|asked| asked.name == scene.name),
            _ => true,
        };
        let is_named = |text: &String| self.to_string().to_lowercase().contains(&text.to_lowercase());
        within
            && request.only.as_ref().is_none_or(is_named)
            && job.sync.zip(self.sync()).is_none_or(|(asked, sync)| asked == sync)
    }

    pub fn needs_a_gpu(self) -> bool {
        matches!(self, Case::Compiler | Case::Matmul(Engine::Builtin, _))
    }

    /// Whether `sabotage` must make this case fail.
    pub fn is_broken_by(self, sabotage: Sabotage) -> bool {
        match sabotage {
            Sabotage::WrongMatmul => matches!(self, Case::Matmul(..) | Case::Oracle(_) | Case::Picture(_)),
            Sabotage::NoWait => matches!(self, Case::Ordering(..)),
            Sabotage::NoRelease => matches!(self, Case::Ordering(..) | Case::Split(..)),
        }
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
            Case::Split(memory, sync, pattern) => write!(f, "split: {memory}, {sync}, {}", pattern.name()),
            Case::Image(path) => write!(f, "image: {path}"),
            Case::Kernel => write!(f, "kernel"),
            Case::Matmul(Engine::Builtin, precision) => write!(f, "matmul: {precision}, built in"),
            Case::Matmul(_, precision) => write!(f, "matmul: {precision}"),
            Case::Oracle(scene) => write!(f, "oracle: {}", scene.name),
            Case::Picture(scene) => write!(f, "picture: {}", scene.name),
            Case::Present(Present::Swapchain) => write!(f, "present: swapchain"),
            Case::Present(_) => write!(f, "present: copy"),
            Case::Speed(Speed::Handoff) => write!(f, "speed: handoff"),
            Case::Speed(Speed::Frame(memory)) => write!(f, "speed: 4K frame, {memory}"),
            Case::Speed(Speed::Matmul) => write!(f, "speed: f16 product"),
            Case::Leaks => write!(f, "leaks"),
        }
    }
}
