//! The back end for machines without a GPU. Its streams are as asynchronous as a GPU's, so ordering bugs show here too.

mod blas;
#[cfg(target_os = "linux")]
mod cxx;
mod handles;
#[cfg_attr(not(target_os = "linux"), path = "no_modules.rs")]
mod modules;
mod runtime;
mod worker;

use std::sync::{Arc, Mutex};

use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

#[cfg(target_os = "linux")]
use crate::hip::demangle;
use crate::hip::{Backend, DeviceInfo, Library, Support};
use crate::{Error, HandleKind, Identity, Result};

pub(super) struct Cpu {
    cores: Cores,
}

/// The thread pool that runs the work. It is not rayon's global pool, so a caller's rayon tasks may wait for a stream.
///
/// One stream holds the pool at a time. Two streams that race on a buffer then give a jumbled result, as on a GPU,
/// rather than undefined behaviour.
type Cores = Arc<Mutex<rayon::ThreadPool>>;

impl Cpu {
    pub fn open() -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().thread_name(|index| format!("vkhip core {index}")).build();
        Ok(Self { cores: Arc::new(Mutex::new(pool.map_err(Error::no_thread)?)) })
    }
}

pub(super) fn device() -> DeviceInfo {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
    let none = Support::No("the CPU imports no semaphores");
    DeviceInfo {
        backend: Backend::Cpu,
        index: 0,
        name: brand.unwrap_or("CPU").to_owned(),
        architecture: std::env::consts::ARCH.to_owned(),
        identity: Identity::default(),
        memory_bytes: memory().0,
        runtime: Library { name: "threads", version: None, path: None },
        memory_handles: &[HandleKind::HostPointer],
        semaphore_handles: &[],
        timeline_semaphores: none,
        binary_semaphores: none,
        managed_memory: true,
        prefetch: true,
        cheap_graphs: true,
        cooperative_launch: false,
        compiles_kernels: false,
        has_shipped_code: false,
        has_slow_f32_library: false,
        margin_bytes: 0,
    }
}

/// Total and available bytes, within a container's limit.
fn memory() -> (u64, u64) {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    match system.cgroup_limits() {
        Some(limits) => {
            (limits.total_memory, limits.total_memory.saturating_sub(limits.rss).min(system.available_memory()))
        }
        None => (system.total_memory(), system.available_memory()),
    }
}
