//! Whether the run passed, and one line that claims no more than its rows showed.

use vkhip::Memory;

use super::answers::Reply;
use super::case::Case;
use super::inventory::{Entry, Inventory};
use super::request::CheckRequest;
use super::row::Row;
use super::topic::Topic;
use crate::engine::Sabotage;

pub struct Verdict {
    pub passed: bool,
    /// Whether frames crossed shared memory in order on a device that was tested.
    pub interop: bool,
    pub words: String,
}

pub fn of(rows: &[Row], inventory: &Inventory, request: &CheckRequest) -> Verdict {
    let interop = inventory.devices.iter().any(|device| device.interop);
    // Only options that leave these cases out excuse a run from showing interop.
    let must_show_interop =
        Case::wanted(request).iter().any(|case| matches!(case.handoff(), Some((Memory::Shared, _))));
    let finding = finding(rows, inventory, interop, must_show_interop);

    let objection = if let Some(first) = rows.iter().find(|row| row.failed()) {
        let help = first.outcome.help.as_deref().unwrap_or_default();
        let of_the_failure = match interop {
            true => format!("{finding}, but \"{}\" failed: {help}", first.case),
            false => format!("{finding}; \"{}\" failed first: {help}", first.case),
        };
        Some(request.job.sabotage.map_or(of_the_failure, |sabotage| of_sabotage(rows, sabotage)))
    } else if let (true, Some(gpu)) = (inventory.devices.is_empty(), inventory.unusable_gpus.first()) {
        Some(format!("INTEROP WAS NOT TESTED: nothing can compute on {}; `--backend cpu` tests the CPU", gpu.name))
    } else if !rows.iter().any(Row::passed) {
        Some("NOTHING PASSED: the lines above say why no case could run, and what to try".into())
    } else if request.job.sabotage.is_some() {
        Some("THE SABOTAGE WENT UNNOTICED: these cases cannot show it".into())
    } else if must_show_interop && !interop {
        Some(finding.clone())
    } else {
        let candidates = inventory.devices.iter().filter(|device| device.interop || !must_show_interop);
        let lacking =
            candidates.map(|device| unmet(device, &request.required)).min_by_key(Vec::len).unwrap_or_default();
        (!lacking.is_empty()).then(|| format!("{finding}; --require is not met: {}", lacking.join(", ")))
    };
    Verdict { passed: objection.is_none(), interop, words: objection.unwrap_or(finding) }
}

/// What the rows show of interop, whatever else failed.
fn finding(rows: &[Row], inventory: &Inventory, interop: bool, was_tried: bool) -> String {
    let mut devices = inventory.devices.iter();
    let Some(device) = devices.clone().find(|device| device.interop).or(devices.next()) else {
        return "interop was not tested".into();
    };
    let passed = |is_wanted: fn(Case) -> bool| rows.iter().any(|row| row.passed() && row.is(is_wanted));
    let name = if device.is_gpu { &device.name } else { "the CPU" };
    let words = if interop {
        format!("interop works on {name}")
    } else if was_tried && device.answers[&Topic::Memory].answer == Reply::No {
        format!("INTEROP DOES NOT WORK on {name}: no frames crossed shared memory in order")
    } else if was_tried {
        format!("INTEROP WAS NOT SHOWN on {name}: the sync mode that was asked for does not work")
    } else if passed(|case| matches!(case, Case::ImportMemory)) {
        format!("memory was shared with {name}, but the order of frames in it was not tested")
    } else if passed(|case| case.sync().is_some()) {
        format!("frames from {name} arrived by copies through the host, and no memory was shared")
    } else {
        format!("these cases ran on {name}, but none of them tests sharing")
    };
    if device.is_gpu { words } else { format!("no GPU was tested; {words}") }
}

/// Lists each required topic whose answer is not yes, as in `kernels (not tested)`.
fn unmet(device: &Entry, required: &[Topic]) -> Vec<String> {
    let replies = required.iter().map(|topic| (topic, device.answers[topic].answer));
    replies.filter(|&(_, reply)| reply != Reply::Yes).map(|(topic, reply)| format!("{topic} ({reply})")).collect()
}

/// Returns the verdict on a sabotage. It counts as caught only if every case that it breaks saw a wrong result, and nothing else
/// failed.
fn of_sabotage(rows: &[Row], sabotage: Sabotage) -> String {
    let is_target = |row: &Row| row.is(|case| case.is_broken_by(sabotage));
    if let Some(row) = rows.iter().find(|row| row.failed() && (row.abort.is_some() || !is_target(row))) {
        return format!("\"{}\" failed, and not by the sabotage: run without it first", row.case);
    }
    match rows.iter().find(|row| row.passed() && is_target(row)) {
        Some(row) => format!("THE SABOTAGE WENT UNNOTICED by \"{}\"", row.case),
        None => "the sabotage was caught, as it should be".into(),
    }
}
