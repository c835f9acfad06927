//! All that a run found, and what the run was.

use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::answers::{Answer, Answers};
use super::details::Details;
use super::environment::Environment;
use super::inventory::{Entry, Inventory, UnusableGpu};
use super::outcome::Status;
use super::request::CheckRequest;
use super::row::Row;
use super::verdict::{self, Verdict};
use crate::engine::Hardware;

#[derive(Serialize)]
pub struct Results {
    pub passed: bool,
    pub interop: bool,
    pub summary: String,
    /// The verdict.
    pub advice: String,
    pub command: String,
    pub date: String,
    pub version: &'static str,
    pub commit: &'static str,
    pub system: String,
    pub validation: bool,
    pub sabotage: Option<String>,
    #[serde(flatten)]
    pub environment: Environment,
    pub devices: Vec<Entry>,
    pub unusable_gpus: Vec<UnusableGpu>,
    pub cases: Vec<Row>,
}

/// A part of a report.
pub struct Section<'a> {
    pub heading: String,
    pub facts: Vec<(String, String)>,
    pub rows: Vec<&'a Row>,
}

impl Results {
    pub fn new(
        hardware: &Hardware,
        request: &CheckRequest,
        inventory: Inventory,
        environment: Environment,
        cases: Vec<Row>,
        time: Duration,
    ) -> Self {
        let count = |status| cases.iter().filter(|row| row.outcome.status == status).count();
        let [passes, fails, others] = [Status::Pass, Status::Fail, Status::Unsupported].map(count);
        let Verdict { passed, interop, words } = verdict::of(&cases, &inventory, request);
        let system = sysinfo::System::long_os_version().unwrap_or(std::env::consts::OS.into());
        Self {
            passed,
            interop,
            summary: format!("{passes} passed, {fails} failed, {others} unsupported, in {:.1} s", time.as_secs_f64()),
            advice: words,
            command: request.as_typed(),
            date: humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)).to_string(),
            version: env!("CARGO_PKG_VERSION"),
            commit: env!("VKHIP_COMMIT"),
            system: format!("{system}, {}, {}", sysinfo::System::kernel_long_version(), std::env::consts::ARCH),
            validation: hardware.validation.is_some(),
            sabotage: request.job.sabotage.map(|sabotage| sabotage.to_string()),
            environment,
            devices: inventory.devices,
            unusable_gpus: inventory.unusable_gpus,
            cases,
        }
    }

    /// Describes the run, as (name, value) pairs.
    pub fn facts(&self) -> Vec<(String, String)> {
        let facts = [
            ("command", self.command.clone()),
            ("date", self.date.clone()),
            ("vkhip", format!("{}, commit {}", self.version, self.commit)),
            ("system", self.system.clone()),
            ("validation", if self.validation { "on" } else { "off" }.into()),
            ("sabotage", self.sabotage.clone().unwrap_or("none".into())),
        ];
        facts.into_iter().map(|(name, text)| (name.into(), text)).chain(self.environment.lines()).collect()
    }

    /// Returns a section for each device or unusable GPU, and one for the machine if it has any rows.
    pub fn sections(&self) -> Vec<Section<'_>> {
        let rows = |device| self.cases.iter().filter(move |row| row.device == device).collect::<Vec<_>>();
        let mut sections = Vec::new();
        for device in &self.devices {
            let mut facts = as_facts(&device.answers);
            facts.extend(device.details.iter().flat_map(Details::lines));
            sections.push(Section { heading: device.heading(), facts, rows: rows(Some(device.index)) });
        }
        for gpu in &self.unusable_gpus {
            sections.push(Section {
                heading: format!("-  {}", gpu.name),
                facts: as_facts(&gpu.answers),
                rows: Vec::new(),
            });
        }
        if !rows(None).is_empty() {
            sections.push(Section { heading: "The machine".into(), facts: Vec::new(), rows: rows(None) });
        }
        sections
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }
}

fn as_facts(answers: &Answers) -> Vec<(String, String)> {
    let in_words = |Answer { answer, cause, help }: &Answer| match help {
        Some(help) => format!("{answer}: {cause}; help: {help}"),
        None => format!("{answer}: {cause}"),
    };
    answers.iter().map(|(topic, answer)| (format!("{topic}?"), in_words(answer))).collect()
}
