//! The five answers for a device, each drawn from that device's rows.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use vkhip::hip::blas::Engine;
use vkhip::{Memory, SyncMode};

use super::case::Case;
use super::row::Row;
use super::topic::Topic;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    #[serde(rename = "yes")]
    Yes,
    #[serde(rename = "no")]
    No,
    #[serde(rename = "not tested")]
    NotTested,
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["yes", "no", "not tested"][*self as usize])
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub answer: Reply,
    /// What was seen, or why nothing was.
    pub cause: String,
    /// What to try.
    pub help: Option<String>,
}

pub type Answers = BTreeMap<Topic, Answer>;

impl Answer {
    fn yes(cause: impl Into<String>) -> Self {
        Self { answer: Reply::Yes, cause: cause.into(), help: None }
    }

    pub fn not_tested(cause: impl Into<String>, help: Option<String>) -> Self {
        Self { answer: Reply::NotTested, cause: cause.into(), help }
    }

    /// Returns the answer when some of `rows` did not pass, or there are none.
    ///
    /// The cause comes from the first failure, or else from the first row that did not pass.
    fn against(rows: &[&Row]) -> Self {
        let cause = rows.iter().find(|row| row.failed()).or_else(|| rows.iter().find(|row| !row.passed()));
        let Some(row) = cause else { return Self::not_tested("the options leave its cases out", None) };
        let answer = if row.lacks_a_library { Reply::NotTested } else { Reply::No };
        Self { answer, cause: row.outcome.detail.clone(), help: row.outcome.help.clone() }
    }

    /// Adds what works instead, if anything does.
    fn with_fallback(mut self, works: bool, words: &str) -> Self {
        if works && self.answer != Reply::Yes {
            self.cause += &format!("; {words}");
        }
        self
    }
}

/// Returns the five answers, given one device's rows.
pub fn of(rows: &[Row]) -> Answers {
    let answers = [memory(rows), semaphores(rows), images(rows), kernels(rows), matmul(rows)];
    Topic::ALL.into_iter().zip(answers).collect()
}

fn select(rows: &[Row], is_wanted: impl Fn(Case) -> bool) -> Vec<&Row> {
    rows.iter().filter(|row| row.is(&is_wanted)).collect()
}

fn all_passed(rows: &[&Row]) -> bool {
    !rows.is_empty() && rows.iter().all(|row| row.passed())
}

/// Whether frames passed through this handoff in order, each time that it was tried.
fn carries_frames(rows: &[Row], memory: Memory, sync: SyncMode) -> bool {
    all_passed(&select(rows, |case| case.handoff() == Some((memory, sync))))
}

/// Whether frames crossed shared memory in order.
pub fn shows_interop(rows: &[Row]) -> bool {
    SyncMode::ALL.iter().any(|&sync| carries_frames(rows, Memory::Shared, sync))
}

fn memory(rows: &[Row]) -> Answer {
    if shows_interop(rows) {
        return Answer::yes("frames crossed shared memory in order");
    }
    // A handoff whose semaphores do not import says nothing of the memory.
    let imports = |sync: SyncMode| sync.imports().is_none() || semaphores_work(rows, sync);
    let tells = |case: Case| match case.handoff() {
        Some((memory, sync)) => memory == Memory::Shared && imports(sync),
        None => matches!(case, Case::ImportMemory),
    };
    let telling = select(rows, tells);
    if all_passed(&telling) {
        return Answer::yes("Vulkan read what the stream wrote; the order of frames was not tested");
    }
    let copies_work = SyncMode::ALL.iter().any(|&sync| carries_frames(rows, Memory::Staged, sync));
    Answer::against(&telling).with_fallback(copies_work, "copies through the host work")
}

/// Returns the rows that tell whether a sync mode works. Shared-memory rows are left out if sharing fails even without semaphores.
fn rows_of_sync(rows: &[Row], sync: SyncMode) -> Vec<&Row> {
    let needs_no_semaphores = |case: Case| match case.handoff() {
        Some((memory, sync)) => memory == Memory::Shared && sync.imports().is_none(),
        None => matches!(case, Case::ImportMemory),
    };
    let sharing_works = select(rows, needs_no_semaphores).iter().all(|row| row.passed());
    let is_shared = |case: Case| matches!(case.handoff(), Some((Memory::Shared, _)));
    select(rows, |case| case.sync() == Some(sync) && (sharing_works || !is_shared(case)))
}

fn semaphores_work(rows: &[Row], sync: SyncMode) -> bool {
    all_passed(&rows_of_sync(rows, sync))
}

fn semaphores(rows: &[Row]) -> Answer {
    let importing = || SyncMode::ALL.iter().copied().filter(|sync| sync.imports().is_some());
    let working: Vec<_> =
        importing().filter(|&sync| semaphores_work(rows, sync)).map(|sync| sync.to_string()).collect();
    if !working.is_empty() {
        return Answer::yes(format!("{} semaphores are shared", working.join(" and ")));
    }
    let mut answer = Answer::against(&Vec::from_iter(importing().flat_map(|sync| rows_of_sync(rows, sync))));
    if answer.answer == Reply::No && semaphores_work(rows, SyncMode::Bridge) {
        // A failure's own advice is more specific, so it is kept.
        answer.help.get_or_insert_with(|| "nothing to mend: the bridge works, and vkhip uses it by itself".into());
    }
    answer
}

fn images(rows: &[Row]) -> Answer {
    let shared_paths = select(rows, |case| matches!(case, Case::Image(path) if path.memory() == Memory::Shared));
    let working = shared_paths.iter().filter(|row| row.passed()).filter_map(|row| row.case.strip_prefix("image: "));
    let working: Vec<_> = working.collect();
    if !working.is_empty() {
        return Answer::yes(format!("every pixel was right in {} images", working.join(" and ")));
    }
    let import = select(rows, |case| matches!(case, Case::ImportMemory));
    if !shared_paths.is_empty() && import.iter().any(|row| !row.passed()) {
        return Answer { answer: Reply::No, cause: "they need shared memory".into(), help: None };
    }
    Answer::against(&shared_paths)
}

fn kernels(rows: &[Row]) -> Answer {
    let kernel = select(rows, |case| matches!(case, Case::Kernel));
    if all_passed(&kernel) {
        return Answer::yes(&kernel[0].outcome.detail);
    }
    let scenes_run = all_passed(&select(rows, |case| matches!(case, Case::Oracle(_))));
    Answer::against(&kernel).with_fallback(scenes_run, "the scenes' own kernels run")
}

/// The answer is for the vendor's library, unless only the built-in kernel was asked for.
fn matmul(rows: &[Row]) -> Answer {
    let by = |engine| select(rows, |case| matches!(case, Case::Matmul(used, _) if used == engine));
    let library = by(Engine::Library);
    let builtin = by(Engine::Builtin);
    let judged = if library.is_empty() { &builtin } else { &library };
    let right: Vec<_> =
        judged.iter().filter(|row| row.passed()).filter_map(|row| row.case.strip_prefix("matmul: ")).collect();
    if !right.is_empty() && !judged.iter().any(|row| row.failed()) {
        return Answer::yes(format!("products were right in {}", right.join(", ")));
    }
    Answer::against(judged).with_fallback(all_passed(&builtin), "the built-in matmul works")
}
