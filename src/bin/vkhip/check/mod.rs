//! `vkhip check`: whether interop works on this machine, and where it stops.
//!
//! This side calls no driver. It sends each [`Case`] to a child, in which `serve` runs it, and starts a new child after an
//! error. So a driver that crashes or hangs is one row of the table.

mod case;
mod leaks;
mod matmul;
mod ordering;
mod page;
mod picture;
mod results;
mod serve;
mod survey;

use std::path::Path;
use std::time::{Duration, Instant};

use crate::child::Child;
use crate::options::Options;
use crate::sabotage::Sabotage;
use crate::{Error, Result, files, render};
pub use case::{Case, Outcome, Status};
use results::{Results, Row};
pub use serve::{oracle, serve};
use survey::{Device, Survey};

/// How long a case may show no sign of life.
fn patience(options: &Options) -> Duration {
    options.timeout.unwrap_or(Duration::from_secs(30))
}

pub fn run(options: &Options, json: bool, report: Option<&Path>, only: Option<&str>) -> Result<()> {
    options.refuse_a_run("check")?;
    report.map_or(Ok(()), files::check_writable)?;
    let named = |case: &Case| only.is_none_or(|text| case.to_string().to_lowercase().contains(&text.to_lowercase()));
    let cases: Vec<_> = Case::all().into_iter().filter(|case| case.is_wanted(options) && named(case)).collect();
    if cases.is_empty() {
        let help = "give part of a name, such as library, import, ordering, matmul, oracle, picture or leaks";
        return Err(Error::usage(format!("no case is named like {:?}", only.unwrap_or_default()), help));
    }

    let start = Instant::now();
    let (survey, mut rows) = Survey::take(options);
    let progress = render::progress(survey.devices.len() * cases.len());
    for device in &survey.devices {
        let mut child = None;
        for &case in &cases {
            progress.set_message(format!("{}: {case}", device.backend));
            if case.applies_to(device) {
                let started = Instant::now();
                let outcome = run_case(options, device, case, &rows, &mut child);
                rows.push(Row::new(Some(device.index), case.to_string(), outcome, started.elapsed()));
            }
            progress.inc(1);
        }
    }
    drop(progress);

    let results = Results::new(options, survey, rows, start.elapsed());
    crate::print(if json { results.json() } else { results.table() })?;
    if let Some(path) = report {
        files::save(path, |out| out.write_all(page::html(&results).as_bytes()))?;
        crate::tell(format_args!("wrote {}", path.display()));
    }
    if results.passed { Ok(()) } else { Err(Error::Reported) }
}

fn run_case(options: &Options, device: &Device, case: Case, earlier: &[Row], child: &mut Option<Child>) -> Outcome {
    // A mode whose import crashed or hung would only do so again, four times over.
    let needed = case.needs().map(|needed| needed.to_string());
    let import = earlier.iter().find(|row| row.device == Some(device.index) && Some(&row.case) == needed.as_ref());
    if let Some(import) = import.filter(|row| row.outcome.status != Status::Pass) {
        return Outcome::unsupported(format!("see \"{}\"", import.case));
    }

    let start = || Child::start(options, Some(device.index), &arguments(options));
    let answer = child.take().map_or_else(start, Ok).and_then(|mut running| {
        let outcome = case.ask(&mut running, patience(options))?;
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

/// The options that a child needs in order to run cases.
fn arguments(options: &Options) -> Vec<String> {
    let arguments = [
        options.sabotage.map(Sabotage::name).map(|name| format!("--sabotage={name}")),
        options.frames.map(|frames| format!("--frames={frames}")),
        options.slots.map(|slots| format!("--slots={slots}")),
        options.precision.map(|precision| format!("--precision={precision}")),
        options.matmul.map(|engine| format!("--matmul={engine:?}")),
        options.validate.then(|| "--validate".into()),
        // A little less than ours, so that the error names what the child was waiting for.
        Some(format!("--timeout={}", (0.8 * patience(options).as_secs_f64()).max(0.001))),
    ];
    arguments.into_iter().flatten().collect()
}
