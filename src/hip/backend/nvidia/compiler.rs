//! NVRTC: HIP source to a cubin. The two kernel languages agree on all that kernels commonly use.

use std::ffi::{CStr, CString};
use std::sync::OnceLock;

use super::{Driver, INSTALL_TOOLKIT};
use crate::hip::Library;
use crate::hip::backend::{compile_error, made};
use crate::sys::nvrtc::*;
use crate::sys::{self, Role, Search, Status, Vendor, call, call_unchecked};
use crate::{Error, ErrorKind, Result};

pub(super) struct Compiler {
    api: Api,
    pub library: Library,
}

pub(super) fn load(driver: &Driver) -> Result<&'static Compiler> {
    static COMPILER: OnceLock<Result<Compiler>> = OnceLock::new();
    let open = || {
        let name =
            |major| if cfg!(windows) { format!("nvrtc64_{major}0_0.dll") } else { format!("libnvrtc.so.{major}") };
        let names: Vec<_> = driver.toolkits().map(name).collect();
        let search = Search {
            vendor: Vendor::Nvidia,
            title: "NVRTC",
            names: &names,
            role: Role::Independent,
            help: INSTALL_TOOLKIT,
        };
        let found = search.open("nvrtcCreateProgram")?;
        sys::preload_beside(
            &found.path,
            if cfg!(windows) { "nvrtc-builtins64_*.dll" } else { "libnvrtc-builtins.so.*" },
        );
        // SAFETY: it is NVRTC, so its symbols have the types that its header gave the bindings.
        let api = unsafe { Api::from_library(found.library) }.map_err(|_| sys::missing_symbol("symbol table"))?;
        Ok(Compiler { api, library: Library { name: "NVRTC", version: None, path: Some(found.path) } })
    };
    COMPILER.get_or_init(open).as_ref().map_err(Error::clone)
}

impl Compiler {
    /// The newest architecture that this NVRTC knows and a card of `architecture` can run.
    fn target(&self, architecture: i32) -> Result<i32> {
        // SAFETY: the list has as many entries as NVRTC says that it will write.
        let known = unsafe {
            let mut known = vec![0; made(|count| call!(&self.api, nvrtcGetNumSupportedArchs(count)))? as usize];
            call!(&self.api, nvrtcGetSupportedArchs(known.as_mut_ptr())).map(|()| known)?
        };
        known.into_iter().filter(|&known| known <= architecture).max().ok_or_else(|| {
            let cause = format!("the installed NVRTC no longer compiles for sm_{architecture}");
            Error::new(
                ErrorKind::MissingLibrary,
                cause,
                "install CUDA 12's toolkit or wheels, and point CUDA_PATH at them",
            )
        })
    }

    pub fn compile(&self, name: &CStr, source: &CStr, architecture: i32) -> Result<Vec<u8>> {
        let api = &self.api;
        // A cubin loads on any driver of the same major version. PTX needs a driver as new as NVRTC, so it is only for
        // cards that are newer than NVRTC.
        let target = self.target(architecture)?;
        let cubin = target == architecture;
        let flag = CString::new(format!("-arch={}_{target}", if cubin { "sm" } else { "compute" })).unwrap_or_default();
        let options = [flag.as_ptr(), c"-std=c++17".as_ptr()];
        let (headers, header_names) = ([c"\n".as_ptr()], [c"hip/hip_runtime.h".as_ptr()]);
        // SAFETY: the strings outlive the program, each list has the length given, and each buffer the size that
        // NVRTC asked for. The program is destroyed once, last.
        unsafe {
            let mut program = made(|program| {
                call!(
                    api,
                    nvrtcCreateProgram(
                        program,
                        source.as_ptr(),
                        name.as_ptr(),
                        1,
                        headers.as_ptr(),
                        header_names.as_ptr()
                    )
                )
            })?;
            let build = || {
                if let Err(error) = call!(api, nvrtcCompileProgram(program, options.len() as i32, options.as_ptr())) {
                    let mut log = vec![0; made(|size| call!(api, nvrtcGetProgramLogSize(program, size)))?];
                    call!(api, nvrtcGetProgramLog(program, log.as_mut_ptr()))?;
                    return Err(compile_error(error, name, &sys::text(&log)));
                }
                if cubin {
                    let mut code = vec![0u8; made(|size| call!(api, nvrtcGetCUBINSize(program, size)))?];
                    call!(api, nvrtcGetCUBIN(program, code.as_mut_ptr().cast())).map(|()| code)
                } else {
                    let mut code = vec![0u8; made(|size| call!(api, nvrtcGetPTXSize(program, size)))?];
                    call!(api, nvrtcGetPTX(program, code.as_mut_ptr().cast())).map(|()| code)
                }
            };
            let code = build();
            call!(api, nvrtcDestroyProgram(&mut program)).and(code)
        }
    }
}

impl Status for Api {
    fn check(&self, call: &'static str, code: u32) -> Result<()> {
        let kind = match code {
            NVRTC_SUCCESS => return Ok(()),
            NVRTC_ERROR_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
            _ => ErrorKind::Call,
        };
        // SAFETY: it takes any code, and returns a static string.
        Err(Error::call(kind, call, unsafe { sys::code_name(call_unchecked!(self, nvrtcGetErrorString(code))) }, code))
    }
}
