//! The parent's side: asking children for the devices and then for each case, and reporting what came back.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use vkhip::display::{check_writable, write_file};
use vkhip::trial::Child;

use super::case::Case;
use super::inventory::{self, Entry, Inventory};
use super::outcome::{Outcome, Status};
use super::page;
use super::request::{CheckRequest, patience};
use super::results::{Results, Row};
use crate::engine::Hardware;
use crate::terminal::{Failure, print, progress, tell};

pub fn run(hardware: &Hardware, request: &CheckRequest, json: bool, report: Option<&Path>) -> Result<(), Failure> {
    report.map_or(Ok(()), check_writable)?;
    let cases: Vec<_> = Case::all().into_iter().filter(|case| case.is_wanted(request)).collect();
    if cases.is_empty() {
        let help = "give part of a name, such as library, import, ordering, matmul, oracle, picture or leaks";
        return Err(Failure::usage(
            format!("no case is named like {:?}", request.only.as_deref().unwrap_or_default()),
            help,
        ));
    }

    let (start, patience) = (Instant::now(), patience(hardware));
    let (inventory, mut rows) = take_inventory(request, patience);
    let progress = progress(inventory.devices.len() * cases.len());
    for device in &inventory.devices {
        let mut child = None;
        for &case in &cases {
            progress.set_message(format!("{}: {case}", device.backend));
            if device.is_gpu || !case.needs_a_gpu() {
                let started = Instant::now();
                let outcome = ruled_out(case, device, &rows)
                    .unwrap_or_else(|| run_case(case, device, request, patience, &mut child));
                rows.push(Row::new(Some(device.index), case.to_string(), outcome, started.elapsed()));
            }
            progress.inc(1);
        }
    }
    drop(progress);

    let results = Results::new(hardware, request.job.sabotage, inventory, rows, start.elapsed());
    print(if json { results.json() } else { results.table() })?;
    if let Some(path) = report {
        write_file(path, |out| out.write_all(page::html(&results).as_bytes()))?;
        tell(format_args!("wrote {}", path.display()));
    }
    if results.passed { Ok(()) } else { Err(Failure::Reported) }
}

fn ask<T: DeserializeOwned>(child: &mut Child, question: &str, patience: Duration) -> Result<T, String> {
    serde_json::from_str(&child.ask(question, patience)?)
        .map_err(|error| format!("gave an answer that cannot be read: {error}"))
}

/// With the inventory come rows for what it could not find.
fn take_inventory(request: &CheckRequest, patience: Duration) -> (Inventory, Vec<Row>) {
    let answer = request.start_a_child().and_then(|mut child| ask(&mut child, inventory::QUESTION, patience));
    let help = "find the driver at fault by trying each --backend, and reinstall it";
    let row = |name: &str, outcome| Row::new(None, name.into(), outcome, Duration::ZERO);
    match answer.unwrap_or_else(|how| Err(Outcome::fail(format!("the child process {how}"), help))) {
        Ok::<Inventory, _>(inventory) => {
            let missing =
                |(name, reason): &(String, String)| row(&format!("library: {name}"), Outcome::unsupported(reason));
            let rows = inventory.missing.iter().map(missing).collect();
            (inventory, rows)
        }
        Err(outcome) => (Inventory::default(), vec![row("finding devices", outcome)]),
    }
}

/// A mode whose import crashed or hung would only do so again, four times over.
fn ruled_out(case: Case, device: &Entry, earlier: &[Row]) -> Option<Outcome> {
    let needed = case.needs()?.to_string();
    let import = earlier.iter().find(|row| row.device == Some(device.index) && row.case == needed)?;
    (import.outcome.status != Status::Pass).then(|| Outcome::unsupported(format!("see \"{needed}\"")))
}

/// The question is the device's index and the case's name. `child` is kept for the next case, unless this one spoils it.
fn run_case(
    case: Case,
    device: &Entry,
    request: &CheckRequest,
    patience: Duration,
    child: &mut Option<Child>,
) -> Outcome {
    let answer = child.take().map_or_else(|| request.start_a_child(), Ok).and_then(|mut running| {
        let outcome: Outcome = ask(&mut running, &format!("{} {case}", device.index), patience)?;
        *child = (!outcome.spoils).then_some(running);
        Ok(outcome)
    });
    let outcome = answer.unwrap_or_else(|how| Outcome::fail(format!("the child process {how}"), case.advice()));
    // Where a driver is not expected to have a mode, and so the mode is not used, finding it broken is no failure.
    match case.sync().and_then(|sync| device.doubts.get(&sync.to_string())) {
        Some(doubt) if outcome.status == Status::Fail => Outcome::unsupported(format!("{doubt}; {}", outcome.detail)),
        _ => outcome,
    }
}
