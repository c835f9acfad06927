//! The rows, the verdict that they add up to, and both as a table or as JSON.

use std::fmt::Write;
use std::time::Duration;

use serde::Serialize;

use super::inventory::{Entry, Inventory};
use super::outcome::{Outcome, Status};
use crate::engine::{Hardware, Sabotage};

#[derive(Serialize)]
pub struct Row {
    /// A row of `vkhip devices`, unless this is about the whole machine.
    pub device: Option<usize>,
    pub case: String,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub seconds: f64,
    #[serde(skip)]
    pub pictures: Vec<String>,
}

impl Row {
    pub fn new(device: Option<usize>, case: String, mut outcome: Outcome, time: Duration) -> Self {
        let pictures = std::mem::take(&mut outcome.pictures);
        Self { device, case, pictures, outcome: Outcome { spoils: false, ..outcome }, seconds: time.as_secs_f64() }
    }
}

#[derive(Serialize)]
pub struct Results {
    pub passed: bool,
    pub summary: String,
    pub advice: String,
    pub version: &'static str,
    pub system: String,
    pub sabotage: Option<String>,
    pub devices: Vec<Entry>,
    pub cases: Vec<Row>,
}

impl Results {
    pub fn new(
        hardware: &Hardware,
        sabotage: Option<Sabotage>,
        inventory: Inventory,
        cases: Vec<Row>,
        time: Duration,
    ) -> Self {
        let Inventory { devices, gpu, .. } = inventory;
        let with = |status| cases.iter().filter(move |row| row.outcome.status == status);
        let [passes, fails, others] =
            [Status::Pass, Status::Fail, Status::Unsupported].map(|status| with(status).count());
        let summary = format!("{passes} passed, {fails} failed, {others} unsupported, in {:.1} s", time.as_secs_f64());

        // Finding a library is not yet working with it.
        let worked = |device: &&Entry| with(Status::Pass).any(|row| row.device == Some(device.index));
        let stuck = |device: &&Entry| {
            cases.iter().any(|row| {
                row.device == Some(device.index)
                    && row.case == "library: compiler"
                    && row.outcome.status != Status::Pass
            })
        };
        let chose_the_cpu =
            (hardware.backend.is_some() || hardware.device.is_some()) && devices.iter().all(|device| !device.is_gpu);
        let on_a_gpu = devices.iter().filter(|device| !stuck(device)).filter(worked).any(|device| device.is_gpu);
        let (passed, advice) = match (with(Status::Fail).next(), gpu) {
            (Some(_), _) if sabotage.is_some() => (false, "the sabotage was caught, as it should be".into()),
            (Some(row), _) => {
                (false, format!("\"{}\" failed first: {}", row.case, row.outcome.help.as_deref().unwrap_or_default()))
            }
            _ if passes == 0 => (false, "NOTHING PASSED: see the reasons above, or narrow the run less".into()),
            (None, Some(gpu)) if !on_a_gpu && !chose_the_cpu => (
                false,
                format!(
                    "THERE IS A GPU ({gpu}), BUT ONLY THE CPU PASSED: see the \"library\" rows for what to install"
                ),
            ),
            _ if sabotage.is_some() => (false, "THE SABOTAGE WENT UNNOTICED: these cases cannot show it".into()),
            _ if on_a_gpu => (true, "interop works on this machine: run `vkhip`".into()),
            _ => (true, "interop works on the CPU; no GPU was tested".into()),
        };
        let system = sysinfo::System::long_os_version().unwrap_or(std::env::consts::OS.into());
        let system = format!("{system}, {}, {}", sysinfo::System::kernel_long_version(), std::env::consts::ARCH);
        let (version, sabotage) = (env!("CARGO_PKG_VERSION"), sabotage.map(|sabotage| sabotage.to_string()));
        Self { passed, summary, advice, version, system, sabotage, devices, cases }
    }

    /// Each heading, with the rows under it.
    pub fn sections(&self) -> Vec<(String, Vec<&Row>)> {
        let heading = |Entry { index, backend, name, architecture, vulkan, vulkan_driver, .. }: &Entry| {
            (
                format!("{index}  {backend}: {name} ({architecture}), with Vulkan on {vulkan} ({vulkan_driver})"),
                Some(*index),
            )
        };
        let headings = self.devices.iter().map(heading).chain([("The machine".into(), None)]);
        let sections = headings.map(|(heading, device)| {
            (heading, self.cases.iter().filter(|row| row.device == device).collect::<Vec<_>>())
        });
        sections.filter(|(_, rows)| !rows.is_empty()).collect()
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    pub fn table(&self) -> String {
        // A driver's text must not be able to move the cursor or start a row.
        let plain = |text: &str| text.replace(char::is_control, " ");
        let mut table = String::new();
        for (heading, rows) in self.sections() {
            let _ = writeln!(table, "{}", plain(&heading));
            for Row { case, outcome, .. } in rows {
                let _ = writeln!(table, "   {:<12} {case:<38} {}", outcome.status.word(), plain(&outcome.detail));
            }
        }
        format!("{table}\n{}\n{}", self.summary, plain(&self.advice))
    }
}
