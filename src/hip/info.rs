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
    /// A thread a stream, and the `gemm` crate. It is always there.
    Cpu,
}

impl Backend {
    /// Every back end, the most wanted first.
    pub const ALL: &[Backend] = &[Backend::Amd, Backend::Nvidia, Backend::Cpu];

    /// Loads this back end's runtime and lists its devices. Where there are none, the error says why.
    pub fn devices(self) -> Result<Vec<DeviceInfo>> {
        super::host::refuse_inside()?;
        super::backend::devices(self)
    }

    /// The index of this back end's device that `address` is in the memory of. It is an error if there is none.
    pub fn device_of(self, address: u64) -> Result<u32> {
        self.devices()?;
        super::backend::device_of(self, address)
    }

    /// Loads these back ends' runtimes now. Call it before creating a Vulkan instance.
    ///
    /// A process gets one `libstdc++`, the first that is asked for. ROCm from conda or pip brings a newer one than the
    /// system's Vulkan driver uses, and does not load after it.
    pub fn preload(backends: &[Backend]) {
        // Each keeps its error for whoever asks for its devices.
        backends.iter().copied().for_each(super::backend::load);
    }

    /// Names the folders that the running Python interpreter imports from, so that the vendors' wheels there are found. It
    /// comes too late for a library that has been looked for already.
    pub fn use_wheels_in(folders: Vec<std::path::PathBuf>) {
        *crate::util::lock(&crate::sys::INTERPRETERS_SITES) = folders;
    }

    /// The PCI vendor number of the GPUs that it drives.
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
    /// The back end that drives it.
    pub backend: Backend,
    /// Its number in that back end, which says nothing about its number in Vulkan.
    pub index: u32,
    /// What its maker calls it.
    pub name: String,
    /// What kernels are compiled for: `gfx1100`, `sm_90`, `x86_64`.
    pub architecture: String,
    /// What pairs it with a Vulkan device.
    pub identity: Identity,
    /// All of its memory.
    pub memory_bytes: u64,
    /// The runtime that reported it.
    pub runtime: Library,
    /// The handles by which it imports memory, the best first.
    pub memory_handles: &'static [HandleKind],
    /// The handles by which it imports semaphores, the best first.
    pub semaphore_handles: &'static [HandleKind],
    /// Whether it imports timeline semaphores.
    pub timeline_semaphores: Support,
    /// Whether it imports binary semaphores.
    pub binary_semaphores: Support,
    /// Whether it has [`Place::Managed`](super::Place::Managed).
    pub managed_memory: bool,
    /// Whether it can prefetch managed memory.
    pub prefetch: bool,
    /// Whether it has cooperative launches.
    pub cooperative_launch: bool,
    /// Whether a [`Graph`](super::Graph) of matmuls costs little to keep. On AMD each takes a hipBLASLt handle, with its memory.
    pub cheap_graphs: bool,
    /// Whether its own libraries compile HIP source. If not it is the CPU, which takes [host functions](super::Module::from_host),
    /// and compiles source only where the system has a C++ compiler.
    pub compiles_kernels: bool,
    /// Whether this build has compiled code for the demo's kernels on it, so that they need no compiler.
    pub(crate) has_shipped_code: bool,
    /// Whether its matmul library has only tiny tiles for f32.
    pub(crate) has_slow_f32_library: bool,
    /// What is added to each allocation, since its matmul library reads past the end of an operand.
    pub(crate) margin_bytes: usize,
}

impl DeviceInfo {
    /// Whether it is a GPU, and not the CPU back end.
    pub fn is_gpu(&self) -> bool {
        self.backend != Backend::Cpu
    }

    /// Whether it imports semaphores of this kind.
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
    /// It works.
    Yes,
    /// It probably works, but may crash or hang, for this reason. It is worth a trial in a child process.
    Likely(&'static str),
    /// It probably fails, and may crash or hang, for this reason.
    Doubtful(&'static str),
    /// It does not work, for this reason.
    No(&'static str),
}

impl Support {
    /// What stands against it, unless it simply works.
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
    /// What its maker calls it.
    pub name: &'static str,
    /// Its version, if it tells.
    pub version: Option<String>,
    /// Its file, unless it is part of this crate.
    pub path: Option<PathBuf>,
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)?;
        self.version.iter().try_for_each(|version| write!(f, " {version}"))
    }
}
