//! What a compute device is and what it can do, as plain data. Each vendor's quirks arrive here as values.

use std::fmt;
use std::path::PathBuf;

use crate::{HandleKind, Identity, Result, SemaphoreKind};

/// A family of compute devices, and the libraries that drive them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// HIP, hipBLASLt and hipRTC.
    Amd,
    /// CUDA's driver API, cuBLASLt and NVRTC.
    Nvidia,
    /// One thread for each stream, and the `gemm` crate. This back end is always available.
    Cpu,
}

impl Backend {
    /// Every back end, in order of preference.
    pub const ALL: &[Backend] = &[Backend::Amd, Backend::Nvidia, Backend::Cpu];

    /// Loads this back end's runtime and lists its devices. Where there are none, the error says why.
    pub fn devices(self) -> Result<Vec<DeviceInfo>> {
        super::host::refuse_inside()?;
        super::backend::devices(self)
    }

    /// Returns the index of this back end's device whose memory holds `address`, or an error if there is none.
    pub fn device_of(self, address: u64) -> Result<u32> {
        self.devices()?;
        super::backend::device_of(self, address)
    }

    /// Loads these back ends' runtimes now. Call it before creating a Vulkan instance.
    ///
    /// A process gets one `libstdc++`, the first that is asked for. ROCm from conda or pip brings a newer one than the
    /// system's Vulkan driver uses, and does not load after it.
    pub fn preload(backends: &[Backend]) {
        // A back end that fails to load keeps its error, and reports it when its devices are listed.
        backends.iter().copied().for_each(super::backend::load);
    }

    /// Names the folders that the running Python interpreter imports from, so that the vendors' wheels there are found.
    /// This has no effect on a library that has been searched for already.
    pub fn use_wheels_in(folders: Vec<std::path::PathBuf>) {
        *crate::util::lock(&crate::sys::INTERPRETERS_SITES) = folders;
    }

    /// The PCI vendor ID of the GPUs that this back end drives.
    pub fn pci_vendor(self) -> Option<u32> {
        match self {
            Backend::Amd => Some(0x1002),
            Backend::Nvidia => Some(0x10de),
            Backend::Cpu => None,
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Backend::Amd => "amd",
            Backend::Nvidia => "nvidia",
            Backend::Cpu => "cpu",
        })
    }
}

/// A compute device that has not been opened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The back end that drives the device.
    pub backend: Backend,
    /// The device's index in its back end, which says nothing about its index in Vulkan.
    pub index: u32,
    /// The vendor's name for the device.
    pub name: String,
    /// The architecture that kernels are compiled for: `gfx1100`, `sm_90`, `x86_64`.
    pub architecture: String,
    /// The identifiers that pair the device with a Vulkan device.
    pub identity: Identity,
    /// The device's total memory.
    pub memory_bytes: u64,
    /// The runtime that reported the device.
    pub runtime: Library,
    /// The kinds of handle by which the device imports memory, the best first.
    pub memory_handles: &'static [HandleKind],
    /// The kinds of handle by which the device imports semaphores, the best first.
    pub semaphore_handles: &'static [HandleKind],
    /// Whether the device imports timeline semaphores.
    pub timeline_semaphores: Support,
    /// Whether the device imports binary semaphores.
    pub binary_semaphores: Support,
    /// Whether the device has [`Place::Managed`](super::Place::Managed).
    pub managed_memory: bool,
    /// Whether the device can prefetch managed memory.
    pub prefetch: bool,
    /// Whether the device has cooperative launches.
    pub cooperative_launch: bool,
    /// Whether a [`Graph`](super::Graph) of matmuls costs little to keep. On AMD each takes a hipBLASLt handle, with its memory.
    pub cheap_graphs: bool,
    /// Whether the vendor's libraries compile HIP source. False for the CPU, which takes [host
    /// functions](super::Module::from_host), and compiles source only where the system has a C++ compiler.
    pub compiles_kernels: bool,
    /// Whether this build includes the demo's kernels compiled for this device, so that they need no compiler.
    pub(crate) has_shipped_code: bool,
    /// Whether the device's matmul library is slow in f32, for which it has only tiny tiles.
    pub(crate) has_slow_f32_library: bool,
    /// Padding added to each allocation, for a matmul library that reads past the end of an operand.
    pub(crate) margin_bytes: usize,
}

impl DeviceInfo {
    /// Whether the device is a GPU, and not the CPU back end.
    pub fn is_gpu(&self) -> bool {
        self.backend != Backend::Cpu
    }

    /// Whether the device imports semaphores of this kind.
    pub fn semaphores(&self, kind: SemaphoreKind) -> Support {
        match kind {
            SemaphoreKind::Timeline => self.timeline_semaphores,
            SemaphoreKind::Binary => self.binary_semaphores,
        }
    }
}

/// Whether a driver can do something. Asking is not always safe, so there are answers between yes and no.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Support {
    /// The feature works.
    Yes,
    /// The feature probably works, but may crash or hang, for the reason given. It is worth a trial in a child process.
    Likely(&'static str),
    /// The feature probably fails, and may crash or hang, for the reason given.
    Doubtful(&'static str),
    /// The feature does not work, for the reason given.
    No(&'static str),
}

impl Support {
    /// Returns the reason why the feature may not work, or `None` for [`Support::Yes`].
    pub fn objection(self) -> Option<&'static str> {
        match self {
            Support::Yes => None,
            Support::Likely(reason) | Support::Doubtful(reason) | Support::No(reason) => Some(reason),
        }
    }
}

/// A library that has been loaded. It prints as its name and version.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Library {
    /// The vendor's name for the library.
    pub name: &'static str,
    /// The library's version, if it reports one.
    pub version: Option<String>,
    /// The library's file, unless it is part of this crate.
    pub path: Option<PathBuf>,
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)?;
        self.version.iter().try_for_each(|version| write!(f, " {version}"))
    }
}
