//! The parent's side: asking children for the devices and then for each case, and reporting what came back.

use std::path::Path;
use std::time::Instant;

use serde::de::DeserializeOwned;
use vkhip::display::check_writable;
use vkhip::trial::Child;

use super::case::Case;
use super::inventory::{self, Entry, Inventory};
use super::outcome::{Mishap, Outcome, Status};
use super::request::{CheckRequest, patience};
use super::results::{Results, Row};
use super::surroundings::{self, Surroundings};
use super::{details, report};
use crate::engine::Hardware;
use crate::terminal::{Failure, print, progress, tell};

pub fn run(hardware: &Hardware, request: &CheckRequest, json: bool, report: Option<&Path>) -> Result<(), Failure> {
    report.map_or(Ok(()), check_writable)?;
    let cases: Vec<_> = Case::all().into_iter().filter(|case| case.is_wanted(request)).collect();
    if cases.is_empty() {
        let help = "give part of a name, such as library, import, ordering, split, image, matmul, oracle, picture, present, speed or leaks";
        return Err(Failure::usage(
            format!("no case is named like {:?}", request.only.as_deref().unwrap_or_default()),
            help,
        ));
    }

    let (start, mut asker) = (Instant::now(), Asker { hardware, request, child: None });
    let (mut inventory, mut rows) = take_inventory(&mut asker);
    let surroundings = asker.ask(surroundings::QUESTION).unwrap_or_else(|_| Surroundings::from_the_variables());
    let progress = progress(inventory.devices.len() * cases.len());
    for device in &mut inventory.devices {
        // Each device has a child of its own.
        asker.child = None;
        for &case in &cases {
            progress.set_message(format!("{}: {case}", device.backend));
            if device.is_gpu || !case.needs_a_gpu() {
                let started = Instant::now();
                let ruled_out_by = ruled_out_by(case, device, &rows);
                let outcome = match &ruled_out_by {
                    Some(other) => Outcome::unsupported(format!("see \"{other}\"")),
                    None => run_case(case, device, &mut asker),
                };
                rows.push(Row { ruled_out_by, ..Row::of_case(device.index, case, outcome, started.elapsed()) });
            }
            progress.inc(1);
        }
        if json || report.is_some() {
            device.details = asker.ask(&format!("{} {}", device.index, details::QUESTION)).unwrap_or_default();
        }
    }
    drop((progress, asker));

    let results = Results::new(hardware, request, inventory, surroundings, rows, start.elapsed());
    print(if json { results.json() } else { results.table() })?;
    if let Some(path) = report {
        report::write(path, &results)?;
        tell(format_args!("wrote {}", path.display()));
    }
    if results.passed { Ok(()) } else { Err(Failure::Reported) }
}

struct Asker<'a> {
    hardware: &'a Hardware,
    request: &'a CheckRequest,
    /// The one that gave the last answer.
    child: Option<Child>,
}

impl Asker<'_> {
    /// If there is no answer, the error is a failure that says how the child ended.
    fn ask<T: DeserializeOwned>(&mut self, question: &str) -> Result<T, Outcome> {
        let mut attempt = || {
            let mut child = self.child.take().map_or_else(|| self.request.start_a_child(self.hardware), Ok)?;
            let answer = serde_json::from_str(&child.ask(question, patience(self.hardware))?);
            self.child = answer.is_ok().then_some(child);
            answer.map_err(|error| format!("gave an answer that cannot be read: {error}"))
        };
        attempt().map_err(|how| {
            let mishap = if how.starts_with("did not end") { Mishap::Timeout } else { Mishap::Error };
            Outcome::fail(format!("the child process {how}"), mishap)
        })
    }
}

/// With the inventory come rows for what it could not find.
fn take_inventory(asker: &mut Asker) -> (Inventory, Vec<Row>) {
    let no_answer = |failure| Inventory { failure: Some((failure, Vec::new())), ..Inventory::default() };
    let mut inventory = asker.ask(inventory::QUESTION).unwrap_or_else(no_answer);
    let library = |name: &str, outcome| Row::of_machine(format!("library: {name}"), outcome);
    let mut rows = Vec::new();
    if let Some((failure, found)) = inventory.failure.take() {
        rows.push(Row::of_machine("finding devices".into(), failure));
        rows.extend(found.iter().map(|(name, what)| library(name, Outcome::pass(what))));
    }
    rows.extend(inventory.missing.iter().map(|(name, reason)| library(name, Outcome::unsupported(reason))));
    (inventory, rows)
}

/// A mode whose import crashed or hung would only do so again, four times over.
fn ruled_out_by(case: Case, device: &Entry, earlier: &[Row]) -> Option<String> {
    let needed = case.needs()?.to_string();
    let import = earlier.iter().find(|row| row.device == Some(device.index) && row.case == needed)?;
    (import.outcome.status != Status::Pass).then_some(needed)
}

/// The question is the device's index and the case's name.
fn run_case(case: Case, device: &Entry, asker: &mut Asker) -> Outcome {
    let outcome: Outcome = asker.ask(&format!("{} {case}", device.index)).unwrap_or_else(|failure| failure);
    if outcome.mishap.is_some() {
        asker.child = None;
    }
    // Where a driver is not expected to have a mode, and so the mode is not used, finding it broken is no failure.
    match case.sync().and_then(|sync| device.doubts.get(&sync.to_string())) {
        Some(doubt) if outcome.status == Status::Fail => Outcome::unsupported(format!("{doubt}; {}", outcome.detail)),
        _ => outcome,
    }
}
