//! Advice for each failure. The advice is drawn from the whole table, so that it never suggests an option that failed too.

use std::time::Duration;

use vkhip::display::Present;
use vkhip::hip::blas::Engine;
use vkhip::{Memory, SyncMode};

use super::case::Case;
use super::outcome::Abort;
use super::request::{CheckRequest, USUAL_TIMEOUT};
use super::row::Row;

const REPORT_IT: &str = "update the GPU driver; if it recurs, report it with the page that --report writes";

/// Gives each failure its advice, and a command that repeats it.
pub fn add(rows: &mut [Row], request: &CheckRequest, child_timeout: Duration) {
    for index in 0..rows.len() {
        if rows[index].failed() {
            let help = for_failure(&rows[index], rows, child_timeout);
            let row = &mut rows[index];
            row.outcome.help = Some(help);
            row.repeat = Some(row.device.map_or(request.as_typed(), |device| request.repeating(device, &row.case)));
        }
    }
}

fn for_failure(row: &Row, table: &[Row], child_timeout: Duration) -> String {
    if row.abort == Some(Abort::Timeout) && child_timeout < USUAL_TIMEOUT {
        return format!("--timeout {} may be too short: raise it, or leave it out", child_timeout.as_secs_f64());
    }
    let device: Vec<_> = table.iter().filter(|other| other.device == row.device).collect();
    let own = row.outcome.help.as_deref();
    let names = |flag| own.is_some_and(|help| help.contains(flag));
    match row.kind {
        None => own.unwrap_or("find the driver at fault by trying each --backend, and reinstall it").into(),
        Some(Case::ImportMemory | Case::ImportSemaphore(_) | Case::Ordering(..) | Case::Split(..))
            if !names("VKHIP_LOG") =>
        {
            another_handoff(&device)
        }
        Some(Case::Matmul(engine, _)) => another_matmul(&device, engine),
        Some(Case::MatmulLibrary) => another_matmul(&device, Engine::Library),
        Some(Case::Present(Present::Swapchain))
            if device.iter().any(|other| matches!(other.kind, Some(Case::Present(_))) && other.passed()) =>
        {
            "run with --present copy, which passed, and tell the driver's maker".into()
        }
        // A scene fails when the handoff or the matmul that it uses is broken.
        _ if names("--memory") || names("--sync") || every_handoff_failed(&device) => another_handoff(&device),
        _ if names("--matmul") => another_matmul(&device, Engine::Library),
        _ => own.unwrap_or(REPORT_IT).into(),
    }
}

/// Whether a handoff passed each time that it was tried, or `None` if it never was.
fn works(device: &[&Row], memory: Memory, sync: SyncMode) -> Option<bool> {
    let is_it = |row: &&&Row| matches!(row.kind, Some(Case::Ordering(m, s, _)) if (m, s) == (memory, sync));
    device.iter().filter(is_it).map(|row| row.passed()).reduce(|one, other| one && other)
}

/// Returns every handoff, the best first.
fn handoffs() -> impl Iterator<Item = (Memory, SyncMode)> {
    Memory::ALL.iter().flat_map(|&memory| SyncMode::ALL.iter().map(move |&sync| (memory, sync)))
}

fn every_handoff_failed(device: &[&Row]) -> bool {
    handoffs().all(|(memory, sync)| works(device, memory, sync) == Some(false))
}

fn another_handoff(device: &[&Row]) -> String {
    match handoffs().find(|&(memory, sync)| works(device, memory, sync) == Some(true)) {
        Some((memory, sync)) => {
            format!("run with --memory {memory} --sync {sync}, which passed, and tell the driver's maker")
        }
        None if every_handoff_failed(device) => {
            format!("no handoff works on this device, not even copies: {REPORT_IT}")
        }
        None => "`vkhip check --only ordering` shows whether another handoff works".into(),
    }
}

fn another_matmul(device: &[&Row], failed: Engine) -> String {
    let matmuls = || {
        device.iter().filter_map(|row| match row.kind {
            Some(Case::Matmul(engine, precision)) => Some((engine, precision, row.passed())),
            _ => None,
        })
    };
    let blame = match failed {
        Engine::Builtin => "the built-in matmul is at fault, so report it with the page that --report writes",
        _ => "the matmul library is at fault, so try another version of it",
    };
    let tried_both =
        [Engine::Library, Engine::Builtin].into_iter().all(|wanted| matmuls().any(|(engine, ..)| engine == wanted));
    match matmuls().find(|&(.., passed)| passed) {
        Some((Engine::Builtin, ..)) => format!("{blame}; meanwhile run with --matmul builtin, which passed"),
        Some((_, precision, _)) => {
            format!("{blame}; meanwhile run with --precision {precision} --matmul library, which passed")
        }
        None if tried_both => format!("no matmul works on this device: {REPORT_IT}"),
        None => "`vkhip check --only matmul` shows whether another precision or engine works".into(),
    }
}
