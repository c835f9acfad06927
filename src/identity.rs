//! How two APIs tell that they mean the same GPU.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// The identifiers that an API gives for a device. Device indices are no use: each API orders its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// Vulkan's `deviceUUID`, or a UUID known to equal it. CUDA's equals it; HIP's does not, so this is `None` for HIP.
    pub uuid: Option<[u8; 16]>,
    /// Windows' identifier of the adapter.
    pub luid: Option<[u8; 8]>,
    /// The card's address on the PCI bus.
    pub pci: Option<PciAddress>,
}

impl Identity {
    /// Whether both identities name the same device. The most exact identifier that both have decides, because partitions of one
    /// card share a PCI address but no memory.
    pub fn matches(&self, other: &Identity) -> bool {
        fn same<T: PartialEq>(a: Option<T>, b: Option<T>) -> Option<bool> {
            Some(a? == b?)
        }
        same(self.uuid, other.uuid).or(same(self.luid, other.luid)).or(same(self.pci, other.pci)).unwrap_or(false)
    }
}

/// A PCI address. It prints and parses as `lspci` has it: `0000:c1:00.0`, with or without the domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PciAddress {
    /// The domain, or segment.
    pub domain: u32,
    /// The bus.
    pub bus: u32,
    /// The device on the bus.
    pub device: u32,
    /// The device's function.
    pub function: u32,
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:04x}:{:02x}:{:02x}.{:x}", self.domain, self.bus, self.device, self.function)
    }
}

impl FromStr for PciAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let hex = |digits| u32::from_str_radix(digits, 16).ok();
        let parse = || {
            let (rest, function) = text.trim().split_once('.')?;
            let (rest, device) = rest.rsplit_once(':')?;
            let (domain, bus) = rest.split_once(':').unwrap_or(("0", rest));
            Some(Self { domain: hex(domain)?, bus: hex(bus)?, device: hex(device)?, function: hex(function)? })
        };
        parse().ok_or_else(|| Error::invalid(format!("{text:?} is no PCI address"), "write it as 0000:c1:00.0"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pci_addresses_parse_as_each_tool_spells_them() {
        for text in ["0000:c1:00.0", "c1:00.0", "00000000:C1:00.0"] {
            assert_eq!(text.parse::<PciAddress>().unwrap().to_string(), "0000:c1:00.0");
        }
        for text in ["", "1", "c1:00", "0:0:c1:00.0", "Radeon 6.1"] {
            assert!(text.parse::<PciAddress>().is_err(), "{text}");
        }
    }
}
