//! Running one device's cases: in stages, and within most stages in several children at once.
//!
//! A handoff case spends its time waiting, and a scene's case compiling. So they overlap well.

use std::sync::{Mutex, mpsc};
use std::time::Instant;

use indicatif::ProgressBar;
use vkhip::Memory;

use super::case::Case;
use super::client::Client;
use super::inventory::Entry;
use super::outcome::{Abort, Outcome, Status};
use super::row::Row;

/// Each child opens the GPU, which takes some hundreds of MiB of its memory.
const MOST_CHILDREN: usize = 6;
/// A child has a thread for each side of a handoff.
const CORES_FOR_A_CHILD: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// The cases that the other stages depend on.
    Basics,
    /// Frames in shared memory with no imported semaphore. These cases decide the answer on memory, which is printed early.
    Memory,
    /// Importing a semaphore may crash or hang the driver, so these cases run alone.
    SemaphoreImports,
    Bulk,
    /// Cases that watch a window, a clock or the GPU's free memory, and so run alone.
    Measurements,
}

impl Stage {
    pub const ALL: [Stage; 5] =
        [Stage::Basics, Stage::Memory, Stage::SemaphoreImports, Stage::Bulk, Stage::Measurements];

    fn of(case: Case) -> Self {
        match case {
            Case::Runtime | Case::MatmulLibrary | Case::Compiler | Case::Pairing | Case::ImportMemory => Stage::Basics,
            Case::Ordering(Memory::Shared, sync, _) if sync.imports().is_none() => Stage::Memory,
            Case::ImportSemaphore(_) => Stage::SemaphoreImports,
            Case::Present(_) | Case::Speed(_) | Case::Leaks => Stage::Measurements,
            _ => Stage::Bulk,
        }
    }
}

pub struct Schedule<'a> {
    device: &'a Entry,
    cases: Vec<Case>,
    clients: Vec<Client>,
    progress: &'a ProgressBar,
    /// The results so far, in the order of the cases.
    pub rows: Vec<Row>,
}

impl<'a> Schedule<'a> {
    /// `watches_memory` says that the ordering cases run long enough to look for leaks, which needs an otherwise idle GPU.
    pub fn new(
        device: &'a Entry,
        cases: Vec<Case>,
        watches_memory: bool,
        new_client: impl Fn() -> Client,
        progress: &'a ProgressBar,
    ) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // The CPU back end uses every core by itself.
        let most = if device.is_gpu && !watches_memory { MOST_CHILDREN } else { 1 };
        let clients = (0..(cores / CORES_FOR_A_CHILD).clamp(1, most)).map(|_| new_client()).collect();
        Self { device, cases, clients, progress, rows: Vec::new() }
    }

    pub fn run(&mut self, stage: Stage) {
        if stage == Stage::Measurements {
            // A driver takes a while to close, so the spare children end together.
            std::thread::scope(|scope| self.clients.drain(1..).for_each(|client| _ = scope.spawn(|| drop(client))));
        }
        let children = if stage == Stage::SemaphoreImports { 1 } else { self.clients.len() };
        let mut waiting: Vec<_> = self.cases.iter().copied().filter(|&case| Stage::of(case) == stage).collect();
        // Cases are popped from the end. The slow ones, which compile, go there so that none is left running alone at the finish.
        waiting.reverse();
        waiting.sort_by_key(|case| case.compiles());
        let waiting = Mutex::new(waiting);
        let (finished, rows) = mpsc::channel();

        let work = |client: &mut Client| {
            while let Some(case) = waiting.lock().ok().and_then(|mut waiting| waiting.pop()) {
                self.progress.set_message(case.to_string());
                let started = Instant::now();
                let outcome = ruled_out(case, &self.rows).unwrap_or_else(|| run_case(case, self.device, client));
                let _ = finished.send(Row::of_case(self.device.index, case, outcome, started.elapsed()));
                self.progress.inc(1);
            }
        };
        std::thread::scope(|scope| {
            for client in &mut self.clients[..children] {
                scope.spawn(|| work(client));
            }
        });

        self.rows.extend(rows.try_iter());
        self.rows.sort_by_cached_key(|row| self.cases.iter().position(|case| case.to_string() == row.case));
    }

    /// A client whose child has the device open, unless that has died.
    pub fn client(&mut self) -> &mut Client {
        &mut self.clients[0]
    }
}

/// Returns an "unsupported" outcome if `case` needs one that did not pass. Running it would only repeat that result or crash.
fn ruled_out(case: Case, earlier: &[Row]) -> Option<Outcome> {
    let needed = Vec::from_iter(case.needs().iter().map(Case::to_string));
    let lacking = earlier.iter().find(|row| needed.contains(&row.case) && !row.passed())?;
    Some(Outcome::unsupported(format!("see \"{}\"", lacking.case)))
}

/// Runs a case in the client's child process. The question sent is the device's index and the case's name.
fn run_case(case: Case, device: &Entry, client: &mut Client) -> Outcome {
    let outcome: Outcome = client.ask(&format!("{} {case}", device.index)).unwrap_or_else(|failure| failure);
    if outcome.abort.is_some() {
        client.end_the_child();
    }
    // Where a driver is not expected to have a mode, and so the mode is not used, finding it broken is no failure.
    let is_trial = matches!(case, Case::ImportSemaphore(_));
    let unused_mode =
        case.sync().map(|sync| sync.to_string()).filter(|sync| is_trial || !device.used_after_a_trial.contains(sync));
    match unused_mode.and_then(|sync| device.doubts.get(&sync)) {
        Some(doubt) if outcome.status == Status::Fail => {
            log::debug!("{case}: {}", outcome.detail);
            Outcome::unsupported(format!("{doubt}; in a trial, {}", calmly(&outcome)))
        }
        _ => outcome,
    }
}

/// Describes, in mild words, the end of a trial that was not expected to pass.
fn calmly(trial: &Outcome) -> &str {
    match trial.abort {
        Some(Abort::Timeout) => "the driver gave no answer",
        Some(Abort::Error) => "the driver did not take one",
        None => &trial.detail,
    }
}
