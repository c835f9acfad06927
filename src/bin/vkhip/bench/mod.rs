//! `vkhip bench`: medians with their spread, of work whose results are checked.

mod handoff;
mod matmul;
mod scene;

use std::time::Instant;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Value, json};
use vkhip::ErrorKind;
use vkhip::vulkan::Validation;

use crate::draw::Gpu;
use crate::machine::{self, Machine};
use crate::options::Options;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Part {
    Handoff,
    Matmul,
    Scenes,
}

/// Runs after the warm-up.
const RUNS: usize = 5;

/// Microseconds.
#[derive(Clone, Copy, Serialize)]
struct Spread {
    median: f64,
    least: f64,
    most: f64,
}

impl Spread {
    fn of(seconds: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut times: Vec<_> = seconds.into_iter().map(|seconds| seconds * 1e6).collect();
        times.sort_by(f64::total_cmp);
        Some(Self { median: *times.get(times.len() / 2)?, least: times[0], most: times[times.len() - 1] })
    }
}

/// Times one of the repeats that `run` does and waits for. It warms up while finding how many take a twentieth of a second.
fn time(least: usize, mut run: impl FnMut(usize) -> Result<()>) -> Result<Option<Spread>> {
    let mut timed = |count: usize| {
        let start = Instant::now();
        run(count).map(|()| start.elapsed().as_secs_f64() / count as f64)
    };
    timed(least)?;
    let count = least * (0.05 / timed(least)? / least as f64).clamp(1.0, 1000.0) as usize;
    Ok(Spread::of((0..RUNS).map(|_| timed(count)).collect::<Result<Vec<_>>>()?))
}

fn wrong(what: impl std::fmt::Display) -> Error {
    Error::failed(format!("a result was wrong, so its time means nothing: {what}"), "run `vkhip check`")
}

/// Collects rows, and unless they are for JSON prints each as it comes.
struct Table {
    rows: Vec<Value>,
    json: bool,
}

impl Table {
    /// Adds a row of `what` with its figures. What this machine cannot do is a row too, unless it was asked for.
    fn add(&mut self, name: String, mut row: Value, insisted: bool, figures: Result<Vec<(&str, Value)>>) -> Result<()> {
        let figures = match figures {
            Err(Error::Library(error))
                if !insisted && matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::MissingLibrary) =>
            {
                vec![("unsupported", error.cause().into())]
            }
            figures => figures?,
        };
        let mut line = format!("{name:<38}");
        for (key, value) in figures.into_iter().filter(|(_, value)| !value.is_null()) {
            let spread = ["median", "least", "most"].map(|part| value[part].as_f64().unwrap_or_default());
            line += &match &value {
                Value::Object(_) => {
                    format!("  {} {:.1} ({:.1}–{:.1})", key.trim_end_matches("_us"), spread[0], spread[1], spread[2])
                }
                Value::String(text) => format!("  {key}: {text}"),
                number => format!("  {key} {number}"),
            };
            row[key] = value;
        }
        self.rows.push(row);
        if self.json { Ok(()) } else { crate::print(line) }
    }
}

/// What was asked for, or else all the usual values.
fn asked_or<T: Copy>(asked: Option<T>, usual: &[T]) -> Vec<T> {
    asked.map_or(usual.into(), |asked| vec![asked])
}

pub fn run(options: &Options, json: bool, only: Option<Part>, validation: Option<&Validation>) -> Result<()> {
    options.refuse_a_run("bench")?;
    if options.sabotage.is_some() {
        return Err(Error::usage("--sabotage does not apply to `vkhip bench`", "use `vkhip check`"));
    }
    let machine = Machine::open(options, &machine::instance(options, &[], validation)?, &[])?;
    let (gpu, hip, vulkan) =
        (Gpu::new(machine.context.vulkan())?, machine.context.hip().info(), machine.context.vulkan().info());
    let mut table = Table { rows: Vec::new(), json };
    if !json {
        let (name, backend, driver) = (&hip.name, hip.backend, &vulkan.driver);
        crate::print(format_args!(
            "{name} ({backend}), {driver}. Microseconds: the median of {RUNS} runs (least–most)."
        ))?;
    }
    for part in asked_or(only.or(options.scene.map(|_| Part::Scenes)), Part::value_variants()) {
        match part {
            Part::Handoff => handoff::rows(&mut table, options, &machine, &gpu),
            Part::Matmul => matmul::rows(&mut table, options, &machine),
            Part::Scenes => scene::rows(&mut table, options, &machine, &gpu),
        }?;
    }
    let device =
        json!({"backend": hip.backend.to_string(), "name": hip.name, "vulkan": vulkan.name, "driver": vulkan.driver});
    if json { crate::print(format_args!("{:#}", json!({"device": device, "results": table.rows}))) } else { Ok(()) }
}
