//! Which Vulkan device goes with which compute device. Never by index: on most laptops, Vulkan's first is the other GPU.

use ash::vk;

use crate::hip::{self, Backend};
use crate::{Error, ErrorKind, Identity, PciAddress, Result, vulkan};

/// What a compute device and a Vulkan device can have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link {
    /// Both devices are the same GPU, so they can share its memory.
    SameGpu,
    /// The CPU computes, and Vulkan can import host memory.
    HostMemory,
    /// The devices share no memory, so data has to be staged.
    Copies,
}

impl Link {
    /// Returns what the two devices have in common.
    pub fn between(vulkan: &vulkan::DeviceInfo, hip: &hip::DeviceInfo) -> Self {
        match hip.backend {
            Backend::Cpu if vulkan.has_extension(ash::ext::external_memory_host::NAME) => Link::HostMemory,
            _ if hip.identity.matches(&vulkan.identity) => Link::SameGpu,
            _ => Link::Copies,
        }
    }
}

/// A compute device, and a Vulkan device to go with it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pair {
    /// The device that draws.
    pub vulkan: vulkan::DeviceInfo,
    /// The device that computes.
    pub hip: hip::DeviceInfo,
    /// What the two devices have in common.
    pub link: Link,
}

/// The pairs of devices on a machine, and the back ends that it lacks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey {
    /// The usable pairs, the best first: GPUs that both APIs see, GPUs that Vulkan does not see, then the CPU.
    pub pairs: Vec<Pair>,
    /// The back ends that found no device, and why.
    pub missing: Vec<(Backend, Error)>,
    vendors: Vec<u32>,
}

impl Survey {
    /// Loads `backends`, and pairs their devices with `instance`'s.
    pub fn new(instance: &vulkan::Instance, backends: &[Backend]) -> Result<Self> {
        Ok(Self::among(&instance.devices()?, backends))
    }

    pub(super) fn among(vulkan: &[vulkan::DeviceInfo], backends: &[Backend]) -> Self {
        let (mut devices, mut missing) = (Vec::new(), Vec::new());
        for &backend in backends {
            match backend.devices() {
                Ok(found) => devices.extend(found),
                Err(error) => missing.push((backend, error)),
            }
        }
        Self { pairs: pairs(vulkan, &devices), missing, vendors: vulkan.iter().map(|device| device.vendor).collect() }
    }

    /// Returns the index in [`pairs`](Self::pairs) of the best pair that `device` names. `device` is that index, part of either
    /// device's name in any letter case, or a PCI address.
    pub fn find(&self, device: &str) -> Result<usize> {
        let (pairs, device) = (&self.pairs, device.trim());
        let (address, part) = (device.parse::<PciAddress>().ok(), device.to_lowercase());
        let matches = |name: &str, identity: &Identity| match address {
            Some(address) => identity.pci == Some(address),
            None => !part.is_empty() && name.to_lowercase().contains(&part),
        };
        let by_compute = || pairs.iter().position(|pair| matches(&pair.hip.name, &pair.hip.identity));
        let by_vulkan = || pairs.iter().position(|pair| matches(&pair.vulkan.name, &pair.vulkan.identity));
        // A small number is an index. A large one is part of a name, as 4090 is.
        let found = match device.parse::<usize>() {
            Ok(index) if index < 100 => (index < pairs.len()).then_some(index),
            _ => by_compute().or_else(by_vulkan),
        };
        found.ok_or_else(|| {
            let all: Vec<_> =
                pairs.iter().enumerate().map(|(index, pair)| format!("{index} ({})", pair.hip.name)).collect();
            let lead = format!("use {}; ", all.join(" or "));
            Error::hinting(
                ErrorKind::NoDevice,
                format!("there is no device {device:?}"),
                &lead,
                crate::Hint::ListDevices,
            )
        })
    }

    /// Returns the errors in [`missing`](Self::missing) that are worth telling the user: those where the back end is installed,
    /// or Vulkan sees one of its vendor's GPUs.
    pub fn surprises(&self) -> impl Iterator<Item = Error> {
        let surprising = |(backend, error): &&(Backend, Error)| {
            error.kind() != ErrorKind::MissingLibrary
                || backend.pci_vendor().is_some_and(|vendor| self.vendors.contains(&vendor))
        };
        self.missing.iter().filter(surprising).map(|(backend, error)| error.clone().context(backend))
    }
}

/// Returns every sensible pairing, the best first. It calls no driver, so tests can describe any machine.
fn pairs(vulkan: &[vulkan::DeviceInfo], hip: &[hip::DeviceInfo]) -> Vec<Pair> {
    let speed = |device: &vulkan::DeviceInfo| match device.kind {
        vk::PhysicalDeviceType::DISCRETE_GPU => 0,
        vk::PhysicalDeviceType::CPU => 2,
        _ => 1,
    };
    let mut pairs = Vec::new();
    for hip in hip {
        let all = vulkan.iter().map(|vulkan| Pair {
            vulkan: vulkan.clone(),
            hip: hip.clone(),
            link: Link::between(vulkan, hip),
        });
        if hip.backend == Backend::Cpu {
            pairs.extend(all);
        } else if all.clone().any(|pair| pair.link == Link::SameGpu) {
            // A card with two Vulkan drivers gives two pairs.
            pairs.extend(all.filter(|pair| pair.link == Link::SameGpu));
        } else {
            pairs.extend(all.min_by_key(|pair| speed(&pair.vulkan)));
        }
    }
    pairs.sort_by_key(|pair| (pair.hip.backend == Backend::Cpu, pair.link != Link::SameGpu, speed(&pair.vulkan)));
    pairs
}

#[cfg(test)]
mod tests {
    use vk::PhysicalDeviceType as Kind;

    use super::*;

    fn identity(uuid: Option<u8>, luid: Option<u8>, bus: Option<u8>) -> Identity {
        let pci = bus.map(|bus| format!("{bus:x}:00.0").parse().unwrap());
        Identity { uuid: uuid.map(|byte| [byte; 16]), luid: luid.map(|byte| [byte; 8]), pci }
    }

    fn draws(name: &str, kind: Kind, identity: Identity) -> vulkan::DeviceInfo {
        let extensions = vec![ash::ext::external_memory_host::NAME.into()];
        vulkan::DeviceInfo { name: name.into(), kind, identity, extensions, ..Default::default() }
    }

    /// A card on Linux, whose UUID is made from its bus number.
    fn card(name: &str, bus: u8) -> vulkan::DeviceInfo {
        draws(name, Kind::DISCRETE_GPU, identity(Some(bus), None, Some(bus)))
    }

    fn computes(name: &str, backend: Backend, identity: Identity) -> hip::DeviceInfo {
        hip::DeviceInfo { name: name.into(), backend, identity, ..Backend::Cpu.devices().unwrap().remove(0) }
    }

    fn hip(name: &str, bus: u8) -> hip::DeviceInfo {
        computes(name, Backend::Amd, identity(None, None, Some(bus)))
    }

    fn cuda(name: &str, uuid: u8, bus: u8) -> hip::DeviceInfo {
        computes(name, Backend::Nvidia, identity(Some(uuid), None, Some(bus)))
    }

    #[test]
    fn machines_pair_by_identity_and_never_by_order() {
        let cpu = || computes("cpu", Backend::Cpu, Identity::default());
        let igpu = || draws("igpu", Kind::INTEGRATED_GPU, identity(Some(9), None, Some(0)));
        let lavapipe = || draws("lavapipe", Kind::CPU, identity(Some(0), None, None));
        let windows = |name, luid| draws(name, Kind::DISCRETE_GPU, identity(Some(luid), Some(luid), None));
        let machines: [(&str, Vec<_>, Vec<_>, &str); 12] = [
            ("no GPU", vec![lavapipe()], vec![cpu()], "cpu~lavapipe"),
            ("a laptop", vec![igpu(), card("rtx", 1)], vec![cuda("cuda0", 1, 1), cpu()], "cuda0=rtx cpu~rtx cpu~igpu"),
            (
                "an AMD laptop whose ROCm sees both",
                vec![igpu(), card("rx", 3)],
                vec![hip("apu", 0), hip("hip1", 3)],
                "hip1=rx apu=igpu",
            ),
            (
                "an AMD APU with an NVIDIA card",
                vec![igpu(), card("rtx", 1)],
                vec![hip("apu", 0), cuda("cuda0", 1, 1)],
                "cuda0=rtx apu=igpu",
            ),
            (
                "twins in opposite orders",
                vec![card("a", 1), card("b", 2)],
                vec![hip("hip0", 2), hip("hip1", 1)],
                "hip0=b hip1=a",
            ),
            ("twins, the first hidden from HIP", vec![card("a", 1), card("b", 2)], vec![hip("hip0", 2)], "hip0=b"),
            (
                "twins, the first hidden from CUDA",
                vec![card("a", 1), card("b", 2)],
                vec![cuda("cuda0", 2, 2)],
                "cuda0=b",
            ),
            ("all hidden, or no ROCm", vec![lavapipe(), card("rx", 3)], vec![cpu()], "cpu~rx cpu~lavapipe"),
            (
                "a card with no Vulkan driver",
                vec![lavapipe(), igpu()],
                vec![hip("mi300", 5), cpu()],
                "mi300/igpu cpu~igpu cpu~lavapipe",
            ),
            ("a partition of a card", vec![card("h100", 1)], vec![cuda("mig", 7, 1)], "mig/h100"),
            (
                "two drivers for one card",
                vec![card("radv", 3), card("amdvlk", 3)],
                vec![hip("hip0", 3)],
                "hip0=radv hip0=amdvlk",
            ),
            (
                "twins on Windows",
                vec![windows("a", 1), windows("b", 2)],
                vec![computes("hip0", Backend::Amd, identity(None, Some(2), Some(4)))],
                "hip0=b",
            ),
        ];
        for (machine, vulkan, hip, expected) in machines {
            let sign = |link| match link {
                Link::SameGpu => '=',
                Link::HostMemory => '~',
                Link::Copies => '/',
            };
            let found: Vec<_> = pairs(&vulkan, &hip)
                .iter()
                .map(|p| format!("{}{}{}", p.hip.name, sign(p.link), p.vulkan.name))
                .collect();
            assert_eq!(found.join(" "), expected, "{machine}");
        }
    }

    #[test]
    fn a_missing_back_end_is_reported_only_if_it_is_installed_or_has_a_card() {
        let reported = |kind, vendor| {
            let missing = vec![(Backend::Amd, Error::new(kind, "", ""))];
            Survey { pairs: vec![], missing, vendors: vec![vendor] }.surprises().count()
        };
        assert_eq!(reported(ErrorKind::MissingLibrary, 0x8086), 0);
        assert_eq!(reported(ErrorKind::MissingLibrary, 0x1002), 1);
        assert_eq!(reported(ErrorKind::NoDevice, 0x8086), 1);
    }
}
