//! The rows and what the run was, as a table or as JSON.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::case::Case;
use super::details::Details;
use super::inventory::{Entry, Inventory};
use super::outcome::{Mishap, Outcome, Status};
use super::request::{CheckRequest, patience};
use super::surroundings::Surroundings;
use super::{advice, verdict};
use crate::engine::Hardware;

#[derive(Serialize)]
pub struct Row {
    /// A row of `vkhip devices`, unless this is about the whole machine.
    pub device: Option<usize>,
    pub case: String,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub seconds: f64,
    /// For a failure, a command that runs it again.
    pub repeat: Option<String>,
    /// The case whose outcome made it pointless to run this one.
    #[serde(skip)]
    pub ruled_out_by: Option<String>,
    #[serde(skip)]
    pub kind: Option<Case>,
    #[serde(skip)]
    pub mishap: Option<Mishap>,
    #[serde(skip)]
    pub pictures: Vec<String>,
}

impl Row {
    pub fn of_machine(case: String, mut outcome: Outcome) -> Self {
        let (pictures, mishap) = (std::mem::take(&mut outcome.pictures), outcome.mishap.take());
        Self {
            device: None,
            case,
            outcome,
            seconds: 0.0,
            repeat: None,
            ruled_out_by: None,
            kind: None,
            mishap,
            pictures,
        }
    }

    pub fn of_case(device: usize, case: Case, outcome: Outcome, time: Duration) -> Self {
        let row = Self::of_machine(case.to_string(), outcome);
        Self { device: Some(device), kind: Some(case), seconds: time.as_secs_f64(), ..row }
    }

    pub fn line(&self) -> String {
        format!("{:<12} {:<38} {}", self.outcome.status.word(), self.case, plain(&self.outcome.detail))
    }

    pub fn passed(&self) -> bool {
        self.outcome.status == Status::Pass
    }

    pub fn failed(&self) -> bool {
        self.outcome.status == Status::Fail
    }
}

#[derive(Serialize)]
pub struct Results {
    pub passed: bool,
    pub summary: String,
    pub advice: String,
    pub command: String,
    pub date: String,
    pub version: &'static str,
    pub commit: &'static str,
    pub system: String,
    pub validation: bool,
    pub sabotage: Option<String>,
    #[serde(flatten)]
    pub surroundings: Surroundings,
    pub devices: Vec<Entry>,
    pub cases: Vec<Row>,
}

pub struct Section<'a> {
    pub heading: String,
    pub facts: Vec<(String, String)>,
    rows: Vec<&'a Row>,
    /// One row for all those that only point to another.
    folded: Option<Row>,
}

impl<'a> Section<'a> {
    fn new(heading: String, facts: Vec<(String, String)>, all: impl Iterator<Item = &'a Row>) -> Self {
        let (pointing, rows): (Vec<_>, Vec<_>) = all.partition(|row| row.ruled_out_by.is_some());
        let targets = BTreeSet::from_iter(pointing.iter().flat_map(|row| &row.ruled_out_by));
        let targets: Vec<_> = targets.into_iter().map(|case| format!("\"{case}\"")).collect();
        let outcome = Outcome::unsupported(format!("see {}", targets.join(" and ")));
        let folded = (!pointing.is_empty()).then(|| Row::of_machine(format!("{} more cases", pointing.len()), outcome));
        Self { heading, facts, rows, folded }
    }

    pub fn shown(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().copied().chain(&self.folded)
    }
}

/// A driver's text must not be able to move the cursor or start a row.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Results {
    pub fn new(
        hardware: &Hardware,
        request: &CheckRequest,
        inventory: Inventory,
        surroundings: Surroundings,
        mut cases: Vec<Row>,
        time: Duration,
    ) -> Self {
        for index in 0..cases.len() {
            if cases[index].failed() {
                let help = advice::for_failure(&cases[index], &cases, patience(hardware));
                let row = &mut cases[index];
                row.outcome.help = Some(help);
                row.repeat = Some(row.device.map_or(request.as_typed(), |device| request.repeating(device, &row.case)));
            }
        }
        let count = |status| cases.iter().filter(|row| row.outcome.status == status).count();
        let [passes, fails, others] = [Status::Pass, Status::Fail, Status::Unsupported].map(count);
        let (passed, advice) = verdict::of(&cases, &inventory, hardware, request.job.sabotage);
        let system = sysinfo::System::long_os_version().unwrap_or(std::env::consts::OS.into());
        Self {
            passed,
            summary: format!("{passes} passed, {fails} failed, {others} unsupported, in {:.1} s", time.as_secs_f64()),
            advice,
            command: request.as_typed(),
            date: humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)).to_string(),
            version: env!("CARGO_PKG_VERSION"),
            commit: env!("VKHIP_COMMIT"),
            system: format!("{system}, {}, {}", sysinfo::System::kernel_long_version(), std::env::consts::ARCH),
            validation: hardware.validation.is_some(),
            sabotage: request.job.sabotage.map(|sabotage| sabotage.to_string()),
            surroundings,
            devices: inventory.devices,
            cases,
        }
    }

    /// What the run was: each fact, with its name.
    pub fn facts(&self) -> Vec<(String, String)> {
        let facts = [
            ("command", self.command.clone()),
            ("date", self.date.clone()),
            ("vkhip", format!("{}, commit {}", self.version, self.commit)),
            ("system", self.system.clone()),
            ("validation", if self.validation { "on" } else { "off" }.into()),
            ("sabotage", self.sabotage.clone().unwrap_or("none".into())),
        ];
        facts.into_iter().map(|(name, text)| (name.into(), text)).chain(self.surroundings.lines()).collect()
    }

    /// One for each device, and one for the machine if there is anything to say of it.
    pub fn sections(&self) -> Vec<Section<'_>> {
        let rows = |device| self.cases.iter().filter(move |row| row.device == device);
        let of_device = |Entry { index, backend, name, architecture, vulkan, vulkan_driver, details, .. }: &Entry| {
            let heading =
                format!("{index}  {backend}: {name} ({architecture}), with Vulkan on {vulkan} ({vulkan_driver})");
            Section::new(heading, details.iter().flat_map(Details::lines).collect(), rows(Some(*index)))
        };
        let of_machine = Section::new("The machine".into(), Vec::new(), rows(None));
        self.devices.iter().map(of_device).chain([of_machine]).filter(|section| !section.rows.is_empty()).collect()
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    pub fn table(&self) -> String {
        let mut table = String::new();
        for section in self.sections() {
            let _ = writeln!(table, "{}", plain(&section.heading));
            section.shown().for_each(|row| _ = writeln!(table, "   {}", row.line()));
        }
        for complaint in &self.surroundings.loader {
            let _ = writeln!(table, "The Vulkan loader says: {}", plain(complaint));
        }
        format!("{table}\n{}\n{}", self.summary, plain(&self.advice))
    }
}
