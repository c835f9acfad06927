//! What the machine has, as a child finds it. Merely loading a driver can crash.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vkhip::hip::{self, Backend, Support};
use vkhip::{Link, Pair, Survey, SyncMode, vulkan};

use super::answers::{Answer, Answers};
use super::details::{self, Details};
use super::outcome::Outcome;
use super::topic::Topic;
use crate::engine::Hardware;
use crate::terminal::advice;

pub const QUESTION: &str = "devices";

#[derive(Default, Serialize, Deserialize)]
pub struct Inventory {
    /// The devices to test: the GPUs, or the CPU if there is no GPU or it was asked for.
    pub devices: Vec<Entry>,
    pub unusable_gpus: Vec<UnusableGpu>,
    /// Why each missing back end is missing.
    pub missing: Vec<(String, String)>,
    /// Why there are no devices, if the search failed, together with what each installed back end found.
    pub failure: Option<(Outcome, Vec<(String, String)>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// The device's row in `vkhip devices`.
    pub index: usize,
    pub backend: String,
    pub name: String,
    pub architecture: String,
    pub vulkan: String,
    pub vulkan_driver: String,
    pub is_gpu: bool,
    /// For each sync mode that the driver is not expected to support, the reason.
    pub doubts: BTreeMap<String, String>,
    /// The doubted sync modes that vkhip uses all the same, if their trial passes.
    pub used_after_a_trial: Vec<String>,
    /// The details are asked for last, and are `None` if the device would not open.
    pub details: Option<Details>,
    /// `answers` and `interop` are filled in once the device's cases have run.
    pub answers: Answers,
    pub interop: bool,
}

/// A GPU that is there, and that no back end can compute on.
#[derive(Serialize, Deserialize)]
pub struct UnusableGpu {
    pub name: String,
    pub answers: Answers,
}

impl UnusableGpu {
    fn new(name: String, vendor: u32, survey: &Survey) -> Self {
        let backend = Backend::ALL.iter().find(|backend| backend.pci_vendor() == Some(vendor));
        let missing = survey.missing.iter().find(|(missing, _)| Some(missing) == backend);
        let answer = match (backend, missing) {
            (_, Some((_, error))) => Answer::not_tested(error.cause(), Some(advice(error))),
            (Some(backend), None) => Answer::not_tested(
                format!("the {backend} back end does not list it"),
                Some("see whether its runtime supports this card, and whether a variable hides it".into()),
            ),
            (None, None) => Answer::not_tested("vkhip computes only on AMD and NVIDIA GPUs", None),
        };
        Self { name, answers: Topic::ALL.into_iter().map(|topic| (topic, answer.clone())).collect() }
    }

    /// Returns the GPUs that Vulkan sees and no back end does. If neither sees a GPU, it looks on the PCI bus for one without a
    /// driver.
    fn all(drawing: Vec<vulkan::DeviceInfo>, survey: &Survey) -> Vec<Self> {
        let gpus: Vec<_> = drawing.into_iter().filter(|device| !device.is_software()).collect();
        if gpus.is_empty() && !survey.pairs.iter().any(|pair| pair.hip.is_gpu()) {
            return Vec::from_iter(on_the_bus().map(|(name, vendor)| Self::new(name, vendor, survey)));
        }
        let computes = |gpu: &vulkan::DeviceInfo| {
            survey.pairs.iter().any(|pair| pair.link == Link::SameGpu && pair.vulkan.physical == gpu.physical)
        };
        gpus.into_iter().filter(|gpu| !computes(gpu)).map(|gpu| Self::new(gpu.name, gpu.vendor, survey)).collect()
    }
}

impl Inventory {
    pub fn take(hardware: &Hardware) -> Self {
        Self::of_pairs(hardware)
            .unwrap_or_else(|error| Self::of_back_ends(hardware, Outcome::failed_with(&error.into())))
    }

    /// Takes the inventory from the back ends alone, since HIP and CUDA can be described without Vulkan.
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
        let mut devices: Vec<_> =
            desc.choices(&survey)?.into_iter().map(|index| Entry::new(index, &survey.pairs[index])).collect();
        let mut unusable_gpus = Vec::new();
        if hardware.backend.is_none() && hardware.device.is_none() {
            unusable_gpus = UnusableGpu::all(instance.devices()?, &survey);
            let has_a_gpu = !unusable_gpus.is_empty() || devices.iter().any(|device| device.is_gpu);
            devices.retain(|device| device.is_gpu || !has_a_gpu);
        } else if let (None, Some(asked), [only]) = (hardware.backend, &hardware.device, &devices[..]) {
            // A GPU's name finds the CPU if that GPU only draws.
            let Pair { hip, vulkan, .. } = &survey.pairs[only.index];
            let names_the_cpu =
                *asked == only.index.to_string() || hip.name.to_lowercase().contains(&asked.to_lowercase());
            if !hip.is_gpu() && !vulkan.is_software() && !names_the_cpu {
                unusable_gpus.push(UnusableGpu::new(vulkan.name.clone(), vulkan.vendor, &survey));
                devices.clear();
            }
        }
        Ok(Self {
            devices,
            unusable_gpus,
            missing: survey.missing.iter().map(|(backend, error)| (backend.to_string(), reason(error))).collect(),
            failure: None,
        })
    }
}

fn reason(error: &vkhip::Error) -> String {
    format!("{}; {}", error.cause(), advice(error))
}

/// Returns a name and the vendor's ID for an AMD or NVIDIA card on Linux's PCI bus. The card may have no driver at all.
fn on_the_bus() -> Option<(String, u32)> {
    std::fs::read_dir("/sys/bus/pci/devices").ok()?.flatten().find_map(|device| {
        let read = |name| std::fs::read_to_string(device.path().join(name)).unwrap_or_default();
        let vendor = u32::from_str_radix(read("vendor").trim().strip_prefix("0x")?, 16).ok()?;
        let is_ours = Backend::ALL.iter().any(|backend| backend.pci_vendor() == Some(vendor));
        let name = format!("the GPU at PCI address {}", device.file_name().display());
        (is_ours && read("class").starts_with("0x03")).then_some((name, vendor))
    })
}

impl Entry {
    fn new(index: usize, Pair { hip, vulkan, .. }: &Pair) -> Self {
        let doubt = |sync: &SyncMode| match hip.semaphores(sync.imports()?) {
            Support::Likely(reason) | Support::Doubtful(reason) => Some((sync.to_string(), reason.into())),
            _ => None,
        };
        let is_likely =
            |sync: &&SyncMode| sync.imports().is_some_and(|kind| matches!(hip.semaphores(kind), Support::Likely(_)));
        Self {
            used_after_a_trial: SyncMode::ALL.iter().filter(is_likely).map(SyncMode::to_string).collect(),
            index,
            backend: hip.backend.to_string(),
            name: hip.name.clone(),
            architecture: hip.architecture.clone(),
            vulkan: vulkan.name.clone(),
            vulkan_driver: vulkan.driver.clone(),
            is_gpu: hip.is_gpu(),
            doubts: SyncMode::ALL.iter().filter_map(doubt).collect(),
            details: None,
            answers: Answers::new(),
            interop: false,
        }
    }

    pub fn heading(&self) -> String {
        let Self { index, backend, name, architecture, vulkan, vulkan_driver, .. } = self;
        format!("{index}  {backend}: {name} ({architecture}), with Vulkan on {vulkan} ({vulkan_driver})")
    }
}
