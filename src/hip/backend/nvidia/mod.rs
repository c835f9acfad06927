//! CUDA's driver API, cuBLASLt and NVRTC, made to look like HIP. This file loads the driver and describes its devices.

mod blas;
mod compiler;
mod external;
mod loading;
mod runtime;
#[cfg(feature = "demo")]
mod shipped;

use std::ops::Deref;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use super::{Handle, out_param};
use crate::freeing::has_stopped;
use crate::hip::{Backend, DeviceInfo, Library, Support};
use crate::sys::cuda::*;
use crate::sys::{self, Role, Search, Status, Vendor, call, call_unchecked};
use crate::{Error, ErrorKind, HandleKind, Identity, Result};

const INSTALL_TOOLKIT: (&str, Option<crate::Hint>) = ("", Some(crate::Hint::InstallNvidiaLibraries));

pub(super) struct Nvidia {
    context: Context,
    device: CUdevice,
    /// The compute capability: 90 for an H100.
    architecture: i32,
    blas: Mutex<Option<blas::Session>>,
    /// A stream that only frees memory, made at the first free.
    freeing: OnceLock<Option<Handle>>,
}

/// The major versions of the toolkit's libraries that suit a card and its driver: from 12 up to `newest`.
#[derive(Clone, Copy)]
struct Toolkits {
    newest: i32,
}

/// Two caches of a toolkit library: one for the cards that need version 12, and one for the rest. A machine may have both.
type ForEachToolkit<T> = [OnceLock<Result<T>>; 2];

impl Toolkits {
    /// Returns a library's file name for each suitable version, the newest first.
    fn names(self, name: impl Fn(i32) -> String) -> Vec<String> {
        (12..=self.newest).rev().map(name).collect()
    }

    fn load<T>(self, loaded: &'static ForEachToolkit<T>, open: impl FnOnce() -> Result<T>) -> Result<&'static T> {
        loaded[usize::from(self.newest > 12)].get_or_init(open).as_ref().map_err(Error::clone)
    }
}

/// A device's primary context: the one that CUDA's runtime API uses, so other libraries' pointers and streams work.
#[derive(Clone, Copy)]
struct Context {
    driver: &'static Driver,
    handle: Handle,
}

pub(super) struct Driver {
    api: Api,
    major: i32,
    library: Library,
}

/// A guard that gives access to the driver with our context current. Dropping it restores the thread's previous context.
struct Current {
    api: &'static Api,
    /// The thread's previous context, or `None` if ours was current already.
    theirs: Option<CUcontext>,
}

impl Context {
    /// Makes this the calling thread's context until the guard is dropped, as `hipSetDevice` does for a device.
    fn current(&self) -> Result<Current> {
        let (api, ours) = (&self.driver.api, self.handle.get());
        // SAFETY: it writes one handle.
        let theirs = out_param(|context| unsafe { call!(api, cuCtxGetCurrent(context)) })?;
        if theirs == ours {
            return Ok(Current { api, theirs: None });
        }
        // SAFETY: the context is retained until its `Nvidia` is closed.
        unsafe { call!(api, cuCtxSetCurrent(ours)) }?;
        Ok(Current { api, theirs: Some(theirs) })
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
            // SAFETY: that context was current a moment ago. Null leaves the thread with no context, as it was.
            let restored = unsafe { call!(self.api, cuCtxSetCurrent(theirs)) };
            has_stopped(restored).unwrap_or_else(|error| error.log_in_drop("our hold on the thread's CUDA context"));
        }
    }
}

impl Nvidia {
    pub fn open(info: &DeviceInfo) -> Result<Self> {
        let driver = load()?;
        // SAFETY: it writes one device, and checks the index.
        let device = out_param(|device| unsafe { call!(&driver.api, cuDeviceGet(device, info.index as i32)) })?;
        let architecture = driver.architecture(device)?;
        // SAFETY: it writes one handle.
        let handle = out_param(|context| unsafe { call!(&driver.api, cuDevicePrimaryCtxRetain(context, device)) })?;
        Ok(Self {
            context: Context { driver, handle: Handle::new(handle) },
            device,
            architecture,
            blas: Mutex::default(),
            freeing: OnceLock::new(),
        })
    }

    fn current(&self) -> Result<Current> {
        self.context.current()
    }

    /// Returns the toolkit versions that suit this card. CUDA 13 has dropped the cards before sm_75.
    fn toolkits(&self) -> Toolkits {
        Toolkits { newest: if self.architecture < 75 { 12 } else { self.context.driver.major } }
    }
}

/// Loads the CUDA driver once. It is never unloaded, because its threads outlive any one device.
pub(super) fn load() -> Result<&'static Driver> {
    static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
    let open = || {
        let names = [if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" }.to_owned()];
        let help = ("install NVIDIA's driver, version 525 or later", None);
        let found =
            Search { vendor: Vendor::Nvidia, title: "NVIDIA's driver", names: &names, role: Role::Independent, help }
                .open("cuInit")?;
        // SAFETY: it is the CUDA driver, so its symbols have the types that its header gave the bindings.
        let api = unsafe { Api::from_library(found.library) }.map_err(|_| sys::missing_symbol("symbol table"))?;
        // SAFETY: it writes one int, and needs no `cuInit`.
        let number = out_param(|version| unsafe { call!(&api, cuDriverGetVersion(version)) });
        let number = number.map_err(|error| in_the_file(error, &found.path))?;
        let major = number / 1000;
        let version = format!("{}.{}", number / 1000, number % 1000 / 10);
        if major < 12 {
            return Err(Error::new(
                ErrorKind::MissingLibrary,
                format!("the driver's CUDA {version}, in {}, is too old", found.path.display()),
                help.0,
            ));
        }
        Ok(Driver { api, major, library: Library { name: "CUDA", version: Some(version), path: Some(found.path) } })
    };
    DRIVER.get_or_init(open).as_ref().map_err(Error::clone)
}

/// Adds the library's path to an error. The file may be the toolkit's link stub, which has the driver's name and fails every call.
fn in_the_file(error: Error, file: &Path) -> Error {
    if error.cause().ends_with(&format!("({CUDA_ERROR_STUB_LIBRARY})")) {
        let cause = format!("{} is the CUDA toolkit's stub, and no driver", file.display());
        return Error::new(ErrorKind::MissingLibrary, cause, "take its folder out of LD_LIBRARY_PATH");
    }
    error.context(file.display())
}

pub(super) fn devices() -> Result<Vec<DeviceInfo>> {
    let driver = load()?;
    // SAFETY: both calls take plain values, and the second writes one int.
    let count = unsafe {
        call!(&driver.api, cuInit(0)).and_then(|()| out_param(|count| call!(&driver.api, cuDeviceGetCount(count))))
    };
    let file = driver.library.path.clone().unwrap_or_default();
    let no_device = |cause: &str| {
        let help = match std::env::var_os("CUDA_VISIBLE_DEVICES") {
            Some(_) => "CUDA_VISIBLE_DEVICES is set and may hide it; unset it",
            None => "check that `nvidia-smi` lists the card",
        };
        Error::new(
            ErrorKind::NoDevice,
            format!("NVIDIA's driver is installed but sees no GPU: {cause}, in {}", file.display()),
            help,
        )
    };
    match count {
        Ok(0) => Err(no_device("cuDeviceGetCount found none")),
        Ok(count) => (0..count).map(|index| driver.describe(index)).collect(),
        Err(error) if error.kind() == ErrorKind::MissingLibrary => Err(in_the_file(error, &file)),
        Err(error) => Err(no_device(error.cause())),
    }
}

pub(super) fn device_of(address: u64) -> Result<i32> {
    let api = &load()?.api;
    let attribute = CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
    // SAFETY: it only looks the address up, and writes one int.
    out_param(|index: *mut i32| unsafe { call!(api, cuPointerGetAttribute(index.cast(), attribute, address)) })
}

impl Driver {
    fn attribute(&self, device: CUdevice, attribute: CUdevice_attribute) -> Result<i32> {
        // SAFETY: it writes one int.
        out_param(|value| unsafe { call!(&self.api, cuDeviceGetAttribute(value, attribute, device)) })
    }

    fn architecture(&self, device: CUdevice) -> Result<i32> {
        let major = self.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        Ok(10 * major + self.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?)
    }

    fn describe(&self, index: i32) -> Result<DeviceInfo> {
        let api = &self.api;
        let mut name = [0; 256];
        let mut pci = [0; 64];
        let mut luid = [0; 8];
        // SAFETY: each call writes one value of the type given, or no more text than the length given. A LUID is 8 bytes.
        let (device, uuid, has_luid, memory) = unsafe {
            let device = out_param(|device| call!(api, cuDeviceGet(device, index)))?;
            call!(api, cuDeviceGetName(name.as_mut_ptr(), name.len() as i32, device))?;
            call!(api, cuDeviceGetPCIBusId(pci.as_mut_ptr(), pci.len() as i32, device))?;
            let has_luid = cfg!(windows) && call!(api, cuDeviceGetLuid(luid.as_mut_ptr(), &mut 0, device)).is_ok();
            let uuid = out_param(|uuid| call!(api, cuDeviceGetUuid_v2(uuid, device)))?;
            (device, uuid, has_luid, out_param(|bytes| call!(api, cuDeviceTotalMem_v2(bytes, device)))?)
        };
        let has = |attribute| self.attribute(device, attribute).map(|value| value != 0);
        let handles: &[_] = if cfg!(windows) {
            &[HandleKind::OpaqueWin32, HandleKind::OpaqueWin32Kmt]
        } else {
            &[HandleKind::OpaqueFd]
        };
        Ok(DeviceInfo {
            backend: Backend::Nvidia,
            index: index as u32,
            name: sys::text(&name),
            architecture: format!("sm_{}", self.architecture(device)?),
            identity: Identity {
                uuid: Some(bytemuck::cast(uuid.bytes)),
                luid: has_luid.then(|| bytemuck::cast(luid)),
                pci: sys::text(&pci).parse().ok(),
            },
            memory_bytes: memory as u64,
            runtime: self.library.clone(),
            memory_handles: handles,
            semaphore_handles: handles,
            timeline_semaphores: match has(CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED)? {
                true => Support::Yes,
                false => Support::No("CUDA cannot import timeline semaphores on this device"),
            },
            binary_semaphores: Support::Yes,
            managed_memory: has(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY)?,
            prefetch: has(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)?,
            cheap_graphs: true,
            cooperative_launch: has(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)?,
            compiles_kernels: true,
            #[cfg(feature = "demo")]
            has_shipped_code: self.architecture(device)? >= shipped::LEAST_ARCHITECTURE,
            #[cfg(not(feature = "demo"))]
            has_shipped_code: false,
            has_slow_f32_library: false,
            margin_bytes: 0,
        })
    }
}

impl Status for Api {
    fn check(&self, call: &'static str, code: u32) -> Result<()> {
        let kind = match code {
            CUDA_SUCCESS => return Ok(()),
            CUDA_ERROR_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
            CUDA_ERROR_NO_DEVICE => ErrorKind::NoDevice,
            CUDA_ERROR_NOT_SUPPORTED => ErrorKind::Unsupported,
            CUDA_ERROR_DEINITIALIZED => ErrorKind::ShutDown,
            CUDA_ERROR_STUB_LIBRARY | CUDA_ERROR_SYSTEM_DRIVER_MISMATCH | CUDA_ERROR_UNSUPPORTED_PTX_VERSION => {
                ErrorKind::MissingLibrary
            }
            CUDA_ERROR_ILLEGAL_ADDRESS
            | CUDA_ERROR_LAUNCH_TIMEOUT
            | CUDA_ERROR_ASSERT
            | CUDA_ERROR_ECC_UNCORRECTABLE
            | CUDA_ERROR_HARDWARE_STACK_ERROR..=CUDA_ERROR_LAUNCH_FAILED => ErrorKind::DeviceLost,
            _ => ErrorKind::Call,
        };
        let mut name = std::ptr::null();
        // SAFETY: it takes any code, and writes null or a static string.
        let name = unsafe { sys::code_name(call_unchecked!(self, cuGetErrorName(code, &mut name)).map(|_| name)) };
        Err(Error::call(kind, call, name, code))
    }
}
