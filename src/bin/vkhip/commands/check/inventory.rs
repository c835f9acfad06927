//! What the machine has, as a child finds it. Merely loading a driver can crash.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vkhip::hip::{self, Backend, Support};
use vkhip::{Pair, SyncMode};

use super::details::{self, Details};
use super::outcome::Outcome;
use crate::engine::Hardware;
use crate::terminal::advice;

pub const QUESTION: &str = "devices";

#[derive(Default, Serialize, Deserialize)]
pub struct Inventory {
    pub devices: Vec<Entry>,
    /// A GPU that is there, whether or not anything can compute on it.
    pub gpu: Option<String>,
    /// Why each missing back end is missing.
    pub missing: Vec<(String, String)>,
    /// Why there are no devices, if the search failed. With that comes what each back end that is installed has found.
    pub failure: Option<(Outcome, Vec<(String, String)>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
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
    /// They are asked for last, and are missing if the device would not open.
    pub details: Option<Details>,
}

impl Inventory {
    pub fn take(hardware: &Hardware) -> Self {
        Self::of_pairs(hardware)
            .unwrap_or_else(|error| Self::of_back_ends(hardware, Outcome::failed_with(&error.into())))
    }

    /// HIP and CUDA can be described without Vulkan.
    fn of_back_ends(hardware: &Hardware, failure: Outcome) -> Self {
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        let is_wanted =
            |backend: &&Backend| **backend != Backend::Cpu && hardware.backend.is_none_or(|asked| asked == **backend);
        for backend in Backend::ALL.iter().filter(is_wanted) {
            let describe = |device: &hip::DeviceInfo| {
                let runtime = details::describe(&device.runtime);
                (backend.to_string(), format!("{runtime} sees {} ({})", device.name, device.architecture))
            };
            match backend.devices() {
                Ok(devices) => found.extend(devices.iter().map(describe)),
                Err(error) => missing.push((backend.to_string(), reason(&error))),
            }
        }
        Self { missing, failure: Some((failure, found)), ..Self::default() }
    }

    fn of_pairs(hardware: &Hardware) -> vkhip::Result<Self> {
        let desc = hardware.desc().validation(None);
        let (instance, survey) = desc.survey()?;
        let drawing = instance.devices()?.into_iter().find(|device| !device.is_software()).map(|device| device.name);
        let computing = survey.pairs.iter().find(|pair| pair.hip.is_gpu()).map(|pair| pair.hip.name.clone());
        Ok(Self {
            devices: desc.choices(&survey)?.into_iter().map(|index| Entry::new(index, &survey.pairs[index])).collect(),
            gpu: computing.or(drawing).or_else(on_the_bus),
            missing: survey.missing.iter().map(|(backend, error)| (backend.to_string(), reason(error))).collect(),
            failure: None,
        })
    }
}

fn reason(error: &vkhip::Error) -> String {
    format!("{}; {}", error.cause(), advice(error))
}

/// A card of AMD's or NVIDIA's that Linux sees, which may have no driver at all.
fn on_the_bus() -> Option<String> {
    std::fs::read_dir("/sys/bus/pci/devices").ok()?.flatten().find_map(|device| {
        let read = |name| std::fs::read_to_string(device.path().join(name)).unwrap_or_default();
        let is_card = read("class").starts_with("0x03") && ["0x1002", "0x10de"].contains(&read("vendor").trim());
        is_card.then(|| format!("at PCI address {}", device.file_name().display()))
    })
}

impl Entry {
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
            is_gpu: hip.is_gpu(),
            doubts: SyncMode::ALL.iter().filter_map(doubt).collect(),
            details: None,
        }
    }
}
