//! What the machine has, as a child finds it. Merely loading a driver can crash.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vkhip::hip::{Backend, Support};
use vkhip::{Pair, SyncMode};

use super::{Outcome, Row};
use crate::child::Child;
use crate::options::Options;
use crate::{Result, machine};

pub const REQUEST: &str = "survey";

#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    pub devices: Vec<Device>,
    /// A GPU that is there, whether or not anything can compute on it.
    pub gpu: Option<String>,
    /// Why each missing back end is missing.
    missing: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct Device {
    /// Its row of `vkhip devices`.
    pub index: usize,
    pub backend: String,
    pub name: String,
    pub architecture: String,
    pub vulkan: String,
    pub vulkan_driver: String,
    pub is_gpu: bool,
    /// For each sync mode that its driver is not expected to have, why not.
    pub doubts: BTreeMap<String, String>,
}

impl Survey {
    /// The parent's side. With the survey come rows for what it could not find.
    pub fn take(options: &Options) -> (Self, Vec<Row>) {
        let device: Vec<_> = options.device.iter().map(|device| format!("--device={device}")).collect();
        let answer =
            Child::start(options, None, &device).and_then(|mut child| child.ask(REQUEST, super::patience(options)));
        let survey = answer.and_then(|answer| serde_json::from_str(&answer).map_err(|error| error.to_string()));
        let help = "find the driver at fault by trying each --backend, and reinstall it";
        let row = |name: &str, outcome| Row::new(None, name.into(), outcome, Duration::ZERO);
        match survey.unwrap_or_else(|how| Err(Outcome::fail(format!("the child process {how}"), help))) {
            Ok::<Survey, _>(survey) => {
                let missing = survey.missing.iter();
                let rows = missing
                    .map(|(name, reason)| row(&format!("library: {name}"), Outcome::unsupported(reason)))
                    .collect();
                (survey, rows)
            }
            Err(outcome) => (Survey::default(), vec![row("finding devices", outcome)]),
        }
    }

    /// The child's side.
    pub fn answer(options: &Options) -> Result<Self, Outcome> {
        let find = || {
            let instance = machine::instance(options, &[], None)?;
            let survey = vkhip::Survey::new(&instance, options.backends())?;
            let rows = machine::choose(&survey, options.device.as_deref())?;
            let drawing =
                instance.devices()?.into_iter().find(|device| !device.is_software()).map(|device| device.name);
            let computing =
                survey.pairs.iter().find(|pair| pair.hip.backend != Backend::Cpu).map(|pair| pair.hip.name.clone());
            let reason = |error: &vkhip::Error| format!("{}; {}", error.cause(), error.help());
            Result::<_>::Ok(Self {
                devices: rows.into_iter().map(|row| Device::new(row, &survey.pairs[row])).collect(),
                gpu: computing.or(drawing).or_else(on_the_bus),
                missing: survey.missing.iter().map(|(backend, error)| (backend.to_string(), reason(error))).collect(),
            })
        };
        find().map_err(|error| Outcome::fail(error.parts().0, error.parts().1))
    }
}

/// A card of AMD's or NVIDIA's that Linux sees, which may have no driver at all.
fn on_the_bus() -> Option<String> {
    std::fs::read_dir("/sys/bus/pci/devices").ok()?.flatten().find_map(|device| {
        let read = |name| std::fs::read_to_string(device.path().join(name)).unwrap_or_default();
        let is_card = read("class").starts_with("0x03") && ["0x1002", "0x10de"].contains(&read("vendor").trim());
        is_card.then(|| format!("at PCI address {}", device.file_name().display()))
    })
}

impl Device {
    fn new(index: usize, Pair { hip, vulkan, .. }: &Pair) -> Self {
        let doubt = |sync: &SyncMode| match hip.semaphores(sync.imports()?) {
            Support::Likely(reason) | Support::Doubtful(reason) => Some((sync.to_string(), reason.into())),
            _ => None,
        };
        Self {
            index,
            backend: hip.backend.to_string(),
            name: hip.name.clone(),
            architecture: hip.architecture.clone(),
            vulkan: vulkan.name.clone(),
            vulkan_driver: vulkan.driver.clone(),
            is_gpu: hip.backend != Backend::Cpu,
            doubts: SyncMode::ALL.iter().filter_map(doubt).collect(),
        }
    }
}
