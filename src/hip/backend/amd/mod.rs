//! HIP, hipBLASLt and hipRTC. This file loads the runtime and describes its devices.

mod blas;
mod captures;
mod compiler;
mod external;
mod loading;
mod no_device;
#[cfg(all(test, feature = "demo"))]
mod rocm_tests;
mod runtime;
mod session;

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use super::{Handle, out_param};
use crate::freeing::has_stopped;
use crate::hip::{Backend, DeviceInfo, Library, Support};
use crate::sys::hip::*;
use crate::sys::{self, Role, Search, Status, Vendor, call, call_unchecked};
use crate::{Error, ErrorKind, HandleKind, Identity, Result};

const INSTALL: &str =
    "install ROCm 6.1 or later (on Windows, the HIP SDK), and set ROCM_PATH if it is somewhere unusual";

pub(super) struct Amd {
    hip: &'static Hip,
    index: i32,
    architecture: String,
    /// The hipBLASLt session once it has been opened, or why hipBLASLt does not support this card.
    blas: Mutex<Option<Result<Arc<session::Session>>>>,
    /// Every session that was opened, usable or not. Closing one waits for the GPU, so they stay open until the device closes.
    sessions: Mutex<Vec<Arc<session::Session>>>,
    /// Each loaded module's code.
    code: Mutex<Vec<(Handle, loading::Loadable)>>,
}

pub(super) struct Hip {
    api: Api,
    library: Library,
    path: PathBuf,
    /// The major and minor version. `None` without a device, since HIP then does not report it.
    version: Option<(i32, i32)>,
}

impl Amd {
    pub fn open(info: &DeviceInfo) -> Result<Self> {
        let architecture = info.architecture.clone();
        let device = Self {
            hip: load()?,
            index: info.index as i32,
            architecture,
            blas: Mutex::default(),
            sessions: Mutex::default(),
            code: Mutex::default(),
        };
        device.current()?;
        Ok(device)
    }

    /// Makes this the calling thread's current device until the guard is dropped. Every HIP call acts on the current device.
    fn current(&self) -> Result<Current> {
        Current::select(&self.hip.api, self.index)
    }
}

/// A guard that gives access to the runtime with our device selected. Dropping it restores the thread's previous device.
struct Current {
    api: &'static Api,
    /// The thread's previous device, or `None` if ours was selected already.
    theirs: Option<i32>,
}

impl Current {
    fn select(api: &'static Api, ours: i32) -> Result<Self> {
        // SAFETY: it writes one int.
        let theirs = out_param(|device| unsafe { call!(api, hipGetDevice(device)) })?;
        if theirs == ours {
            return Ok(Self { api, theirs: None });
        }
        // SAFETY: HIP checks the index.
        unsafe { call!(api, hipSetDevice(ours)) }?;
        Ok(Self { api, theirs: Some(theirs) })
    }
}

impl Deref for Current {
    type Target = Api;

    fn deref(&self) -> &Api {
        self.api
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        if let Some(theirs) = self.theirs {
            // SAFETY: HIP checks the index.
            let restored = unsafe { call!(self.api, hipSetDevice(theirs)) };
            has_stopped(restored).unwrap_or_else(|error| error.log_in_drop("our hold on the thread's HIP device"));
        }
    }
}

/// Loads the HIP runtime once. It is never unloaded, because its threads outlive any one device.
pub(super) fn load() -> Result<&'static Hip> {
    static HIP: OnceLock<Result<Hip>> = OnceLock::new();
    let open = || {
        // The pattern finds any version in a folder, if only to report it as too old. The system's loader needs exact names.
        let names = match cfg!(windows) {
            true => ["amdhip64_*.dll", "amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"],
            false => ["libamdhip64.so.*", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so"],
        };
        let names = names.map(String::from);
        let search = Search {
            vendor: Vendor::Amd,
            title: "the HIP runtime",
            names: &names,
            role: Role::Runtime,
            help: (INSTALL, None),
        };
        let found = search.open("hipInit")?;
        // SAFETY: it is the HIP runtime, so its symbols have the types that its header gave the bindings.
        let api = unsafe { Api::from_library(found.library) }.map_err(|_| sys::missing_symbol("symbol table"))?;
        // SAFETY: it writes one int.
        let number = out_param(|version| unsafe { call!(&api, hipRuntimeGetVersion(version)) });
        let version = number.as_ref().ok().map(|number| (number / 10_000_000, number / 100_000 % 100));
        // Without a device the version call fails, but HIP 5 can still be recognised by its lack of this symbol.
        if api.hipGetDevicePropertiesR0600.is_err() || version.is_some_and(|version| version < (6, 1)) {
            let cause = format!("the HIP runtime at {} is too old", found.path.display());
            std::mem::forget(api); // It may have started threads.
            return Err(Error::new(ErrorKind::MissingLibrary, cause, INSTALL));
        }
        let text = version.map(|(major, minor)| format!("{major}.{minor}"));
        let path = found.path;
        Ok(Hip { api, library: Library { name: "HIP", version: text, path: Some(path.clone()) }, path, version })
    };
    HIP.get_or_init(open).as_ref().map_err(Error::clone)
}

pub(super) fn devices() -> Result<Vec<DeviceInfo>> {
    let hip = load()?;
    // SAFETY: both calls take plain values, and the second writes one int.
    let count = unsafe {
        call!(&hip.api, hipInit(0)).and_then(|()| out_param(|count| call!(&hip.api, hipGetDeviceCount(count))))
    };
    match count {
        Ok(0) => Err(no_device::error("hipGetDeviceCount found none", &hip.path)),
        Ok(count) => (0..count).map(|index| describe(hip, index)).collect(),
        Err(error) => Err(no_device::error(error.cause(), &hip.path)),
    }
}

pub(super) fn device_of(address: u64) -> Result<i32> {
    let api = &load()?.api;
    let attribute = HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
    // SAFETY: it only looks the address up, and writes one int.
    out_param(|index: *mut i32| unsafe { call!(api, hipPointerGetAttribute(index.cast(), attribute, address as _)) })
}

fn describe(hip: &Hip, index: i32) -> Result<DeviceInfo> {
    // SAFETY: the call fills the R0600 version of the struct, which is the one that it is given.
    let properties =
        out_param(|properties| unsafe { call!(&hip.api, hipGetDevicePropertiesR0600(properties, index)) })?;
    let mut pci = [0; 64];
    // SAFETY: it writes no more than the length given.
    unsafe { call!(&hip.api, hipDeviceGetPCIBusId(pci.as_mut_ptr(), pci.len() as i32, index)) }?;
    let luid: [u8; 8] = bytemuck::cast(properties.luid);

    let (timeline, binary, handles): (_, _, &[_]) = if cfg!(windows) {
        (
            Support::No("HIP refuses to import timeline semaphores"),
            Support::Likely("HIP on Windows imports binary semaphores, but its signals may never arrive"),
            // KMT handles come first because AMD's own sample shares memory with them.
            &[HandleKind::OpaqueWin32Kmt, HandleKind::OpaqueWin32],
        )
    } else {
        // Some versions of ROCm crash when they import a semaphore.
        let none = Support::Doubtful("ROCm on Linux has no external semaphores");
        (none, none, &[HandleKind::OpaqueFd])
    };
    let architecture = sys::text(&properties.gcnArchName);
    let is_rdna_3 = architecture.starts_with("gfx11");
    let is_rdna_4 = architecture.starts_with("gfx12");
    Ok(DeviceInfo {
        backend: Backend::Amd,
        index: index as u32,
        name: sys::text(&properties.name),
        architecture,
        // HIP's UUID is not Vulkan's, so it must take no part in pairing.
        identity: Identity {
            uuid: None,
            luid: (cfg!(windows) && luid != [0; 8]).then_some(luid),
            pci: sys::text(&pci).parse().ok(),
        },
        memory_bytes: properties.totalGlobalMem as u64,
        runtime: hip.library.clone(),
        memory_handles: handles,
        semaphore_handles: if cfg!(windows) { &[HandleKind::OpaqueWin32, HandleKind::OpaqueWin32Kmt] } else { handles },
        timeline_semaphores: timeline,
        binary_semaphores: binary,
        managed_memory: properties.managedMemory != 0,
        prefetch: properties.managedMemory != 0 && properties.concurrentManagedAccess != 0,
        cheap_graphs: false,
        cooperative_launch: properties.cooperativeLaunch != 0,
        compiles_kernels: true,
        has_shipped_code: false,
        has_slow_f32_library: is_rdna_3 || is_rdna_4,
        // From ROCm 7.2, hipBLASLt's kernels for 16-bit inputs load whole tiles on RDNA 4, past the end of an operand.
        // Overruns of 10 KB have been reported.
        margin_bytes: if is_rdna_4 { 64 << 10 } else { 0 },
    })
}

impl Status for Api {
    #[allow(non_upper_case_globals)]
    fn check(&self, call: &'static str, code: u32) -> Result<()> {
        let kind = match code {
            hipSuccess => return Ok(()),
            hipErrorOutOfMemory => ErrorKind::OutOfMemory,
            hipErrorNoDevice => ErrorKind::NoDevice,
            hipErrorNotSupported => ErrorKind::Unsupported,
            hipErrorInsufficientDriver => ErrorKind::MissingLibrary,
            hipErrorDeinitialized => ErrorKind::ShutDown,
            hipErrorIllegalAddress | hipErrorLaunchFailure | hipErrorLaunchTimeOut | hipErrorAssert => {
                ErrorKind::DeviceLost
            }
            _ => ErrorKind::Call,
        };
        // SAFETY: it takes any code, and returns a static string.
        Err(Error::call(kind, call, unsafe { sys::code_name(call_unchecked!(self, hipGetErrorName(code))) }, code))
    }
}
