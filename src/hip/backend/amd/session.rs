//! Opening hipBLASLt: finding the library, checking that it supports the card, and managing its handles.
//!
//! hipBLASLt exits the process if a HIP call fails while it creates or destroys a handle. So both are done only after a
//! test call to HIP has succeeded.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::{Amd, Current, Hip, captures};
use crate::Hint;
use crate::hip::Library;
use crate::hip::backend::{Handle, Lease, out_param};
use crate::hip::blas::{DataType, MatmulDesc, Problem};
use crate::sys::hipblaslt::*;
use crate::sys::{self, Role, Search, Vendor, call};
use crate::util::lock;
use crate::{Error, ErrorKind, Result};

/// The free memory required before creating a handle. A handle allocates less: 25 MiB in ROCm 7.1.
const ROOM_FOR_A_HANDLE: usize = 64 << 20;

pub(super) fn load(hip: &Hip) -> Result<&'static (Api, PathBuf)> {
    static LIBRARY: OnceLock<Result<(Api, PathBuf)>> = OnceLock::new();
    let open = || {
        // hipBLASLt's soname says nothing of the runtime's version: Debian pairs HIP 6 with .so.1, and AMD with .so.0.
        let names: &[_] = match cfg!(windows) {
            true => &["hipblaslt.dll", "libhipblaslt.dll"],
            false => &["libhipblaslt.so.1", "libhipblaslt.so.0", "libhipblaslt.so.2", "libhipblaslt.so"],
        };
        let names: Vec<_> = names.iter().map(ToString::to_string).collect();
        let help = ("install the hipblaslt package of this ROCm, or ", Some(Hint::UseBuiltinMatmul));
        let role = Role::CompanionOf(&hip.path);
        let found =
            Search { vendor: Vendor::Amd, title: "hipBLASLt", names: &names, role, help }.open("hipblasLtCreate")?;
        // SAFETY: it is hipBLASLt, so its symbols have the types that its header gave the bindings.
        let api = unsafe { Api::from_library(found.library) }.map_err(|_| sys::missing_symbol("symbol table"))?;
        Ok((api, found.path))
    };
    LIBRARY.get_or_init(open).as_ref().map_err(Error::clone)
}

/// hipBLASLt, on one device.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub api: &'static Api,
    hip: &'static Hip,
    device: i32,
}

impl Context {
    pub fn current(&self) -> Result<Current> {
        Current::select(&self.hip.api, self.device)
    }

    /// Returns the free bytes. Also a health check: from HIP 7 it fails, as every call does, once a kernel has faulted.
    fn free_memory(&self) -> Result<usize> {
        // SAFETY: it writes two sizes.
        out_param(|free| unsafe { call!(self.current()?, hipMemGetInfo(free, &mut 0)) })
    }

    fn create_handle(&self) -> Result<Handle> {
        if self.free_memory()? < ROOM_FOR_A_HANDLE {
            let help = "ask for less memory, or close other programs that use the device";
            return Err(Error::new(ErrorKind::OutOfMemory, "the device has no room for a hipBLASLt handle", help));
        }
        let _current = self.current()?;
        // SAFETY: it writes one handle.
        captures::while_none(|| out_param(|handle| unsafe { call!(self.api, hipblasLtCreate(handle)) }))
            .map(Handle::new)
    }
}

/// A device's hipBLASLt handles. Each holds scratch memory, so each stream that multiplies leases one of its own.
pub(super) struct Session {
    pub context: Context,
    /// The first handle, which also makes the plans. Planning uses no scratch memory, so a stream may lease this handle too.
    pub planner: Handle,
    spare: Arc<Mutex<Vec<Handle>>>,
    pub library: Library,
}

impl Amd {
    /// Returns the hipBLASLt session if it is open already.
    pub(super) fn open_session(&self) -> Option<Arc<Session>> {
        lock(&self.blas).clone()?.ok()
    }

    pub(super) fn session(&self) -> Result<Arc<Session>> {
        if let Some(known) = lock(&self.blas).clone() {
            return known;
        }
        // hipBLASLt has no kernels for RDNA 1 and 2, and some versions abort on finding none.
        if self.architecture.starts_with("gfx10") {
            return Err(does_not_serve(&self.architecture));
        }
        let session = Arc::new(Session::open(self.hip, self.index)?);
        lock(&self.sessions).push(session.clone());
        let verdict =
            if session.serves(&self.architecture) { Ok(session) } else { Err(does_not_serve(&self.architecture)) };
        // Another thread may have got here first.
        lock(&self.blas).get_or_insert(verdict).clone()
    }
}

impl Session {
    fn open(hip: &'static Hip, device: i32) -> Result<Self> {
        let (api, path) = load(hip)?;
        let context = Context { api, hip, device };
        let planner = context.create_handle()?;
        // SAFETY: the handle is live, and it writes one int.
        let number = out_param(|version| unsafe { call!(api, hipblasLtGetVersion(planner.get(), version)) }).ok();
        let version = number.map(|number| format!("{}.{}", number / 100_000, number / 100 % 1000));
        let library = Library { name: "hipBLASLt", version, path: Some(path.clone()) };
        Ok(Self { context, planner, spare: Arc::new(Mutex::new(vec![planner])), library })
    }

    /// Whether this hipBLASLt has kernels for `architecture`. Each build covers only a few.
    fn serves(&self, architecture: &str) -> bool {
        // With no kernels for the card, the hipBLASLt of ROCm 6.2 crashes at the first plan.
        let would_crash = matches!(self.library.version.as_deref(), Some("0.8" | "0.9"));
        if would_crash && !self.library.path.iter().any(|library| has_kernel_file(library, architecture)) {
            return false;
        }
        // Later versions report missing kernels as an invalid value. Any other failure is left for a real plan to report.
        let lacks = |input| {
            let plan =
                Problem::new(&MatmulDesc::new(64, 64, 64), input, DataType::F32).and_then(|small| self.plan(&small));
            plan.is_err_and(|error| error.cause().contains("HIPBLAS_STATUS_INVALID_VALUE"))
        };
        !(lacks(DataType::F16) && lacks(DataType::F32))
    }

    pub fn lease(&self) -> Result<Lease> {
        let spare = lock(&self.spare).pop();
        let handle = spare.map_or_else(|| self.context.create_handle(), Ok)?;
        Ok(Lease { handle, spare: self.spare.clone() })
    }

    /// Destroys the handles, or leaks them if HIP no longer responds.
    ///
    /// # Safety
    /// The session is not used again, and every lease has ended.
    pub unsafe fn close(&self) -> Result<()> {
        self.context.free_memory().or_else(|_| self.context.free_memory())?;
        // SAFETY: the caller's promise.
        let destroy = |handle: Handle| unsafe { call!(self.context.api, hipblasLtDestroy(handle.get())) };
        let results: Vec<_> = lock(&self.spare).drain(..).map(destroy).collect();
        results.into_iter().collect()
    }
}

fn does_not_serve(architecture: &str) -> Error {
    Error::refusal(format!("hipBLASLt does not serve {architecture}"), Hint::UseBuiltinMatmul)
}

/// Whether a kernel file for `architecture` is where the hipBLASLt of ROCm 6.2 looks. Later versions name their files differently.
fn has_kernel_file(library: &Path, architecture: &str) -> bool {
    let processor = architecture.split(':').next().unwrap_or_default();
    let folders = match std::env::var_os("HIPBLASLT_TENSILE_LIBPATH") {
        Some(folder) => vec![PathBuf::from(folder)],
        None => {
            let places =
                ["../Tensile/library", "library", "hipblaslt/library"].map(|place| library.with_file_name(place));
            places.into_iter().flat_map(|place| [place.join(processor), place]).collect()
        }
    };
    // A build that does not load lazily has one file for all its architectures, and finds no algorithm.
    let names = ["dat", "yaml"]
        .map(|ending| [format!("TensileLibrary_lazy_{processor}.{ending}"), format!("TensileLibrary.{ending}")]);
    folders.iter().any(|folder| names.as_flattened().iter().any(|name| folder.join(name).exists()))
}
