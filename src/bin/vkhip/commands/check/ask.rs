//! The parent's side: asking children for the devices and then for each case, and reporting what came back.

use std::path::PathBuf;
use std::time::Instant;

use indicatif::ProgressBar;
use vkhip::application::check_writable;

use super::case::Case;
use super::client::Client;
use super::environment::{self, Environment};
use super::inventory::{self, Entry, Inventory};
use super::outcome::Outcome;
use super::request::{CheckRequest, child_timeout};
use super::results::Results;
use super::row::{Row, plain};
use super::schedule::{Schedule, Stage};
use super::topic::Topic;
use super::{advice, answers, details, ordering, report, text};
use crate::engine::Hardware;
use crate::terminal::{Failure, print, progress, tell};

/// How the results are given.
pub struct Reporting {
    pub json: bool,
    /// Whether the text has every row, and not only the failures.
    pub verbose: bool,
    pub report: Option<PathBuf>,
}

pub fn run(hardware: &Hardware, request: &CheckRequest, output: &Reporting) -> Result<(), Failure> {
    if let Some(path) = &output.report {
        check_writable(path)?;
    }
    let cases = Case::wanted(request);
    if cases.is_empty() {
        let help = "give part of a name, such as library, import, ordering, split, image, kernel, matmul, oracle, picture, \
                    present, speed or leaks";
        let cause = format!("no case is named like {:?}", request.only.as_deref().unwrap_or_default());
        return Err(Failure::usage(cause, help));
    }

    let start = Instant::now();
    let progress = progress(cases.len()).with_message("finding the devices");
    progress.tick();
    let (mut inventory, environment) = look_around(hardware, request);
    let mut rows = rows_of_the_machine(&mut inventory, hardware, request);
    let checker = Checker { hardware, request, output, progress };
    for device in &mut inventory.devices {
        rows.extend(checker.check(device, &cases)?);
    }
    drop(checker);

    let results = Results::new(hardware, request, inventory, environment, rows, start.elapsed());
    print(if output.json { results.json() } else { text::ending(&results, output.verbose) })?;
    if let Some(path) = &output.report {
        report::write(path, &results)?;
        tell(format_args!("wrote {}", path.display()));
    }
    if results.passed { Ok(()) } else { Err(Failure::Reported) }
}

/// Finds the devices and the environment, in two child processes at once, since each loads the drivers, which is slow.
fn look_around(hardware: &Hardware, request: &CheckRequest) -> (Inventory, Environment) {
    let mut other_client = Client::new(hardware, request);
    std::thread::scope(|scope| {
        let environment = scope.spawn(move || other_client.ask(environment::QUESTION).ok());
        let no_answer = |failure| Inventory { failure: Some((failure, Vec::new())), ..Inventory::default() };
        let inventory = Client::new(hardware, request).ask(inventory::QUESTION).unwrap_or_else(no_answer);
        (inventory, environment.join().ok().flatten().unwrap_or_else(Environment::from_the_variables))
    })
}

/// Rows for what the inventory could not find.
fn rows_of_the_machine(inventory: &mut Inventory, hardware: &Hardware, request: &CheckRequest) -> Vec<Row> {
    let library = |name: &str, outcome| Row::of_machine(format!("library: {name}"), outcome);
    let mut rows = Vec::new();
    if let Some((failure, found)) = inventory.failure.take() {
        rows.push(Row::of_machine("finding devices".into(), failure));
        rows.extend(found.iter().map(|(name, what)| library(name, Outcome::pass(what))));
    }
    rows.extend(inventory.missing.iter().map(|(name, reason)| library(name, Outcome::unsupported(reason))));
    advice::add(&mut rows, request, child_timeout(hardware));
    rows
}

struct Checker<'a> {
    hardware: &'a Hardware,
    request: &'a CheckRequest,
    output: &'a Reporting,
    progress: ProgressBar,
}

impl Checker<'_> {
    /// Runs a device's cases, fills in its answers and details, and prints each answer as soon as it is known.
    fn check(&self, device: &mut Entry, cases: &[Case]) -> Result<Vec<Row>, Failure> {
        let cases: Vec<_> = cases.iter().copied().filter(|case| device.is_gpu || !case.needs_a_gpu()).collect();
        self.progress.reset();
        self.progress.set_length(cases.len() as u64);
        self.say(&plain(&device.heading()))?;

        let new_client = || Client::new(self.hardware, self.request);
        let watches_memory = ordering::watches_memory(self.request);
        let mut schedule = Schedule::new(device, cases, watches_memory, new_client, &self.progress);
        let mut unsaid = &Topic::ALL[..];
        for stage in Stage::ALL {
            schedule.run(stage);
            if stage == Stage::Memory && answers::shows_interop(&schedule.rows) {
                self.say(&text::answer(Topic::Memory, &answers::of(&schedule.rows)[&Topic::Memory], &mut Vec::new()))?;
                unsaid = &Topic::ALL[1..];
            }
        }
        let wants_details = self.output.json || self.output.report.is_some();
        let question = format!("{} {}", device.index, details::QUESTION);
        let details = if wants_details { schedule.client().ask(&question).unwrap_or_default() } else { None };

        let mut rows = schedule.rows;
        advice::add(&mut rows, self.request, child_timeout(self.hardware));
        device.details = details;
        device.interop = answers::shows_interop(&rows);
        device.answers = answers::of(&rows);
        // A later case may have overturned the early answer on memory.
        let unsaid = if device.interop { unsaid } else { &Topic::ALL };
        self.say(&text::answers(unsaid, &device.answers))?;
        for line in text::rows(&rows, self.output.verbose) {
            self.say(&line)?;
        }
        Ok(rows)
    }

    fn say(&self, lines: &str) -> Result<(), Failure> {
        if self.output.json { Ok(()) } else { self.progress.suspend(|| print(lines)) }
    }
}
