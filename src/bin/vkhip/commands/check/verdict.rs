//! Whether the run passed, and one line that claims no more than its rows showed.

use vkhip::Memory;

use super::case::Case;
use super::inventory::{Entry, Inventory};
use super::results::Row;
use crate::engine::{Hardware, Sabotage};

pub fn of(rows: &[Row], inventory: &Inventory, hardware: &Hardware, sabotage: Option<Sabotage>) -> (bool, String) {
    if let Some(first) = rows.iter().find(|row| row.failed()) {
        let plain =
            || format!("\"{}\" failed first: {}", first.case, first.outcome.help.as_deref().unwrap_or_default());
        return (false, sabotage.map_or_else(plain, |sabotage| of_sabotage(rows, sabotage)));
    }
    if !rows.iter().any(Row::passed) {
        return (false, "NOTHING PASSED: see the reasons above, or narrow the run less".into());
    }

    let rows_of = |device: &Entry| rows.iter().filter(|row| row.device == Some(device.index)).collect::<Vec<_>>();
    // A GPU that cannot compile a kernel runs no scene.
    let is_of_use = |rows: &Vec<&Row>| {
        let compiles = !rows.iter().any(|row| matches!(row.kind, Some(Case::Compiler)) && !row.passed());
        compiles && rows.iter().any(|row| row.passed())
    };
    let best = |on_a_gpu| {
        let devices = inventory.devices.iter().filter(|device| device.is_gpu == on_a_gpu);
        devices.map(rows_of).filter(is_of_use).map(|rows| Evidence::by(&rows)).max()
    };
    let chose_the_cpu = (hardware.backend.is_some() || hardware.device.is_some())
        && inventory.devices.iter().all(|device| !device.is_gpu);
    match (best(true), &inventory.gpu) {
        (None, Some(gpu)) if !chose_the_cpu => (
            false,
            format!("THERE IS A GPU ({gpu}), BUT ONLY THE CPU PASSED: see the \"library\" rows for what to install"),
        ),
        _ if sabotage.is_some() => (false, "THE SABOTAGE WENT UNNOTICED: these cases cannot show it".into()),
        (Some(Evidence::Interop), _) => (true, "interop works on this machine: run `vkhip`".into()),
        (Some(shown), _) => (true, shown.in_words("the GPU")),
        (None, _) => (true, best(false).unwrap_or(Evidence::Nothing).in_words("the CPU") + "; no GPU was tested"),
    }
}

/// How much of interop one device's rows show, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Nothing,
    /// Frames arrived in order, through the host.
    Copies,
    /// Vulkan read what the stream wrote in the same memory.
    Sharing,
    /// Frames arrived in order in the same memory.
    Interop,
}

impl Evidence {
    fn by(rows: &[&Row]) -> Self {
        let shown = |row: &&Row| match row.kind.filter(|_| row.passed()) {
            Some(Case::Ordering(Memory::Shared, ..) | Case::Split(Memory::Shared, ..)) => Evidence::Interop,
            Some(Case::ImportMemory) => Evidence::Sharing,
            Some(Case::Ordering(..) | Case::Split(..) | Case::ImportSemaphore(_)) => Evidence::Copies,
            _ => Evidence::Nothing,
        };
        rows.iter().map(shown).max().unwrap_or(Evidence::Nothing)
    }

    fn in_words(self, device: &str) -> String {
        match self {
            Evidence::Nothing => {
                format!("these cases passed on {device}, but none of them tests sharing: `vkhip check` alone does")
            }
            Evidence::Copies => {
                format!("frames from {device} arrived by copies through the host, and no memory was shared")
            }
            Evidence::Sharing => {
                format!("memory was shared with {device}, but the order of frames in it was not tested")
            }
            Evidence::Interop => format!("interop works on {device}"),
        }
    }
}

/// A sabotage is caught only if it was seen: by each case that it breaks, as a wrong result, and with no other failure.
fn of_sabotage(rows: &[Row], sabotage: Sabotage) -> String {
    let is_target = |row: &Row| row.kind.is_some_and(|case| case.is_broken_by(sabotage));
    if let Some(row) = rows.iter().find(|row| row.failed() && (row.mishap.is_some() || !is_target(row))) {
        return format!("\"{}\" failed, and not by the sabotage: run without it first", row.case);
    }
    match rows.iter().find(|row| row.passed() && is_target(row)) {
        Some(row) => format!("THE SABOTAGE WENT UNNOTICED by \"{}\"", row.case),
        None => "the sabotage was caught, as it should be".into(),
    }
}
