//! HIP, hipBLASLt and hipRTC. This file loads the runtime and describes its devices.

mod blas;
mod captures;
mod compiler;
mod external;
#[cfg(all(test, feature = "demo"))]
mod rocm_tests;
mod runtime;

use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock};

use super::{Handle, made};
use crate::freeing::has_stopped;
use crate::hip::{Backend, DeviceInfo, Library, Support};
use crate::sys::hip::*;
use crate::sys::{self, Search, Status, Vendor, call, call_unchecked};
use crate::{Error, ErrorKind, HandleKind, Identity, Result};

const INSTALL: &str =
    "install ROCm 6.1 or later (on Windows, the HIP SDK), and set ROCM_PATH if it is somewhere unusual";

pub(super) struct Amd {
    hip: &'static Hip,
    index: i32,
    architecture: String,
    blas: Mutex<Option<Arc<blas::Session>>>,
    /// Each loaded module's code object. HIP points into it rather than copying it.
    code: Mutex<Vec<(Handle, Vec<u8>)>>,
}

pub(super) struct Hip {
    api: Api,
    library: Library,
}

impl Hip {
    /// The sonames of a companion library, whose major version is the runtime's less `behind`. One of another ROCm
    /// would load a second runtime, which knows nothing of our streams.
    fn matching_names(&self, stem: &str, behind: u32) -> Vec<String> {
        let major = self.library.version.as_deref().and_then(|version| version.split('.').next()?.parse::<u32>().ok());
        let majors = major.map_or(vec![7, 6], |major| vec![major]);
        majors.into_iter().map(|major| format!("{stem}.{}", major - behind)).chain([stem.to_owned()]).collect()
    }
}

impl Amd {
    pub fn open(info: &DeviceInfo) -> Result<Self> {
        let architecture = info.architecture.clone();
        let device = Self {
            hip: load()?,
            index: info.index as i32,
            architecture,
            blas: Mutex::default(),
            code: Mutex::default(),
        };
        device.current()?;
        Ok(device)
    }

    /// Makes this the calling thread's device for a while. Every HIP call works on that.
    fn current(&self) -> Result<Current> {
        Current::select(&self.hip.api, self.index)
    }
}

/// The runtime, with our device selected on this thread. Dropping it puts the thread's own back.
struct Current {
    api: &'static Api,
    /// Unless that is ours too.
    theirs: Option<i32>,
}

impl Current {
    fn select(api: &'static Api, ours: i32) -> Result<Self> {
        // SAFETY: it writes one int.
        let theirs = made(|device| unsafe { call!(api, hipGetDevice(device)) })?;
        if theirs == ours {
            return Ok(Self { api, theirs: None });
        }
        // SAFETY: HIP checks the index.
        unsafe { call!(api, hipSetDevice(ours)) }.map(|()| Self { api, theirs: Some(theirs) })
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

/// The runtime, which stays loaded for good: its threads outlive any one device.
pub(super) fn load() -> Result<&'static Hip> {
    static HIP: OnceLock<Result<Hip>> = OnceLock::new();
    let open = || {
        // Versions yet to come are tried after those that we know, and 5 last, in order to say that it is too old.
        let names = [7, 6, 8, 9]
            .map(|v| if cfg!(windows) { format!("amdhip64_{v}.dll") } else { format!("libamdhip64.so.{v}") });
        let last: &[&str] = if cfg!(windows) { &["amdhip64.dll"] } else { &["libamdhip64.so", "libamdhip64.so.5"] };
        let names: Vec<_> = names.into_iter().chain(last.iter().map(ToString::to_string)).collect();
        let search =
            Search { vendor: Vendor::Amd, title: "the HIP runtime", names: &names, beside: None, help: INSTALL };
        let found = search.open("hipInit")?;
        // SAFETY: it is the HIP runtime, so its symbols have the types that its header gave the bindings.
        let api = unsafe { Api::from_library(found.library) }.map_err(|_| sys::missing_symbol("symbol table"))?;
        // SAFETY: it writes one int.
        let number = made(|version| unsafe { call!(&api, hipRuntimeGetVersion(version)) });
        let version = number.as_ref().ok().map(|number| (number / 10_000_000, number / 100_000 % 100));
        // Without a device the version call itself fails, but 5 also gives itself away by lacking this symbol.
        if api.hipGetDevicePropertiesR0600.is_err() || version.is_some_and(|version| version < (6, 1)) {
            let cause = format!("the HIP runtime at {} is too old", found.path.display());
            std::mem::forget(api); // It may have started threads.
            return Err(Error::new(ErrorKind::MissingLibrary, cause, INSTALL));
        }
        let version = version.map(|(major, minor)| format!("{major}.{minor}"));
        Ok(Hip { api, library: Library { name: "HIP", version, path: Some(found.path) } })
    };
    HIP.get_or_init(open).as_ref().map_err(Error::clone)
}

pub(super) fn devices() -> Result<Vec<DeviceInfo>> {
    let hip = load()?;
    // SAFETY: both calls take plain values, and the second writes one int.
    let count =
        unsafe { call!(&hip.api, hipInit(0)).and_then(|()| made(|count| call!(&hip.api, hipGetDeviceCount(count)))) };
    match count {
        Ok(0) => Err(no_device(Error::new(ErrorKind::NoDevice, "hipGetDeviceCount found none", ""))),
        Ok(count) => (0..count).map(|index| describe(hip, index)).collect(),
        Err(error) => Err(no_device(error)),
    }
}

fn no_device(error: Error) -> Error {
    let filters = ["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];
    let filter = filters.into_iter().find(|name| std::env::var_os(name).is_some());
    let kfd = cfg!(target_os = "linux").then(|| std::fs::File::options().read(true).write(true).open("/dev/kfd"));
    let help = no_device_help(filter, kfd.and_then(Result::err).map(|error| error.kind()));
    Error::new(ErrorKind::NoDevice, format!("ROCm is installed but sees no GPU: {}", error.cause()), help)
}

fn no_device_help(filter: Option<&str>, kfd: Option<std::io::ErrorKind>) -> String {
    match (filter, kfd) {
        (_, Some(std::io::ErrorKind::PermissionDenied)) => {
            "you may not open /dev/kfd; run `sudo usermod -aG render,video $USER` and log in again".into()
        }
        (Some(filter), _) => format!("{filter} is set and may hide it; unset it"),
        (None, Some(_)) => "there is no /dev/kfd; load the amdgpu driver, or pass the device into the container".into(),
        (None, None) => "check that this version of ROCm supports the card".into(),
    }
}

fn describe(hip: &Hip, index: i32) -> Result<DeviceInfo> {
    // SAFETY: it fills the struct of the version that is in its name.
    let properties = made(|properties| unsafe { call!(&hip.api, hipGetDevicePropertiesR0600(properties, index)) })?;
    let mut pci = [0; 64];
    // SAFETY: it writes no more than the length given.
    unsafe { call!(&hip.api, hipDeviceGetPCIBusId(pci.as_mut_ptr(), pci.len() as i32, index)) }?;
    let luid: [u8; 8] = bytemuck::cast(properties.luid);

    let (timeline, binary, handles): (_, _, &[_]) = if cfg!(windows) {
        (
            Support::Doubtful("HIP on Windows fails to import timeline semaphores on some cards"),
            Support::Likely("HIP on Windows imports binary semaphores, but its signals may never arrive"),
            // AMD's own sample shares memory by the first.
            &[HandleKind::OpaqueWin32Kmt, HandleKind::OpaqueWin32],
        )
    } else {
        let none = Support::Doubtful("ROCm on Linux has no external semaphores, and some versions crash on import");
        (none, none, &[HandleKind::OpaqueFd])
    };
    Ok(DeviceInfo {
        backend: Backend::Amd,
        index: index as u32,
        name: sys::text(&properties.name),
        architecture: sys::text(&properties.gcnArchName),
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
        cooperative_launch: properties.cooperativeLaunch != 0,
        compiles_kernels: true,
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

#[cfg(test)]
mod tests {
    use std::io::ErrorKind::{NotFound, PermissionDenied};

    use super::no_device_help;

    #[test]
    fn the_advice_for_no_device_names_the_likeliest_cause() {
        assert!(no_device_help(Some("HIP_VISIBLE_DEVICES"), Some(PermissionDenied)).contains("usermod -aG render"));
        assert!(no_device_help(Some("HIP_VISIBLE_DEVICES"), None).contains("HIP_VISIBLE_DEVICES is set"));
        assert!(no_device_help(None, Some(NotFound)).contains("no /dev/kfd"));
        assert!(no_device_help(None, None).contains("supports the card"));
    }
}
