//! NVRTC: HIP source to a cubin. `hip/source/nvidia.h` supplies what HIP has and CUDA lacks.

use std::ffi::CString;
use std::sync::OnceLock;

use super::{ForEachToolkit, INSTALL_TOOLKIT, Toolkits};
use crate::hip::Library;
use crate::hip::backend::{Compiled, compile_error, out_param};
use crate::hip::source::{Program, pointers};
use crate::sys::nvrtc::*;
use crate::sys::{self, Role, Search, Status, Vendor, call, call_unchecked};
use crate::{Error, ErrorKind, Result};

pub(super) struct Compiler {
    api: Api,
    pub library: Library,
}

pub(super) fn load(toolkits: Toolkits) -> Result<&'static Compiler> {
    static COMPILERS: ForEachToolkit<Compiler> = [const { OnceLock::new() }; 2];
    let open = || {
        let name =
            |major| if cfg!(windows) { format!("nvrtc64_{major}0_0.dll") } else { format!("libnvrtc.so.{major}") };
        let names = toolkits.names(name);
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
    toolkits.load(&COMPILERS, open)
}

impl Compiler {
    /// The newest architecture that this NVRTC knows and a card of `architecture` can run.
    fn target(&self, architecture: i32) -> Result<i32> {
        // SAFETY: the list has as many entries as NVRTC says that it will write.
        let known = unsafe {
            let mut known = vec![0; out_param(|count| call!(&self.api, nvrtcGetNumSupportedArchs(count)))? as usize];
            call!(&self.api, nvrtcGetSupportedArchs(known.as_mut_ptr()))?;
            known
        };
        known.into_iter().filter(|&known| known <= architecture).max().ok_or_else(|| {
            let cause = format!(
                "NVRTC at {} no longer compiles for sm_{architecture}",
                self.library.path.clone().unwrap_or_default().display()
            );
            Error::new(
                ErrorKind::MissingLibrary,
                cause,
                "install CUDA 12's toolkit or wheels, and point CUDA_PATH at them",
            )
        })
    }

    pub fn compile(&self, source: &Program, architecture: i32) -> Result<Compiled> {
        // A cubin loads on any driver of the same major version. PTX needs a driver as new as NVRTC, so it is only for
        // cards that are newer than NVRTC.
        let target = self.target(architecture)?;
        self.compile_to(source, target, target == architecture)
    }

    /// Compiles for the architecture `target`: to a cubin if `cubin` is set, and otherwise to PTX.
    pub fn compile_to(&self, source: &Program, target: i32, cubin: bool) -> Result<Compiled> {
        let api = &self.api;
        let flag = CString::new(format!("-arch={}_{target}", if cubin { "sm" } else { "compute" })).unwrap_or_default();
        let options = [vec![flag.as_ptr(), c"-default-device".as_ptr()], pointers(&source.options)].concat();
        let headers = pointers(&source.headers);
        let names = pointers(&source.header_names);
        // SAFETY: the strings outlive the program, each list has the length given, and each buffer the size that
        // NVRTC asked for. The program is destroyed once, last, and its symbols are copied before that.
        unsafe {
            let text = source.text.as_ptr();
            let name = source.name.as_ptr();
            let count = headers.len() as i32;
            let mut program = out_param(|program| {
                call!(api, nvrtcCreateProgram(program, text, name, count, headers.as_ptr(), names.as_ptr()))
            })?;
            let build = || {
                for instance in &source.instances {
                    call!(api, nvrtcAddNameExpression(program, instance.as_ptr()))?;
                }
                if let Err(error) = call!(api, nvrtcCompileProgram(program, options.len() as i32, options.as_ptr())) {
                    let mut log = vec![0; out_param(|size| call!(api, nvrtcGetProgramLogSize(program, size)))?];
                    call!(api, nvrtcGetProgramLog(program, log.as_mut_ptr()))?;
                    return Err(compile_error(error.cause(), &source.name, &sys::text(&log)));
                }
                let mut code = Vec::<u8>::new();
                if cubin {
                    code.resize(out_param(|size| call!(api, nvrtcGetCUBINSize(program, size)))?, 0);
                    call!(api, nvrtcGetCUBIN(program, code.as_mut_ptr().cast()))?;
                } else {
                    code.resize(out_param(|size| call!(api, nvrtcGetPTXSize(program, size)))?, 0);
                    call!(api, nvrtcGetPTX(program, code.as_mut_ptr().cast()))?;
                }
                let mut symbols = Vec::new();
                for instance in &source.instances {
                    let symbol =
                        out_param(|symbol| call!(api, nvrtcGetLoweredName(program, instance.as_ptr(), symbol)))?;
                    symbols.push(sys::c_text(symbol));
                }
                Ok(Compiled { code, symbols })
            };
            let compiled = build();
            call!(api, nvrtcDestroyProgram(&mut program)).and(compiled)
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

#[cfg(test)]
#[test]
#[ignore = "needs NVRTC's wheel: run .ci/run"]
fn real_nvrtc_compiles_hips_dialect_with_no_header_of_cudas() {
    let compiler = load(Toolkits { newest: 13 }).unwrap();
    let source = crate::hip::Source::new("dialect.hip", &std::fs::read_to_string("tests/library/dialect.hip").unwrap());
    for architecture in [75, 90, 120] {
        let code = compiler.compile(&source.program(true).unwrap(), architecture).unwrap().code;
        assert_eq!(crate::hip::backend::code::format_of(&code).unwrap(), crate::hip::backend::code::Format::Cubin);
    }
    let bare = compiler.compile(&source.program(false).unwrap(), 90).unwrap_err();
    assert!(bare.cause().contains("hip_fp16.h"), "{bare}");
}

#[cfg(test)]
#[test]
#[ignore = "needs NVRTC's wheel: run .ci/run"]
fn real_nvrtc_makes_a_relocatable_cubin_that_is_whole_though_its_globals_are_larger_than_the_file() {
    use crate::hip::backend::code::{Format, format_of};
    let text = "__device__ int table[1 << 20]; __global__ void set() { table[threadIdx.x] = 1; }";
    let program = crate::hip::Source::new("table.hip", text).option("-rdc=true").program(true).unwrap();
    let code = load(Toolkits { newest: 13 }).unwrap().compile(&program, 90).unwrap().code;
    assert!(code.len() < 1 << 20);
    assert_eq!(format_of(&code).unwrap(), Format::Cubin);
}
