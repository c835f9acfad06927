//! hipRTC: HIP source to a code object.

use std::ffi::{CStr, CString};
use std::path::Path;
use std::sync::OnceLock;

use super::Hip;
use crate::hip::Library;
use crate::hip::backend::{Compiled, compile_error, out_param};
use crate::hip::source::{Program, pointers};
use crate::sys::hiprtc::*;
use crate::sys::{self, Role, Search, Status, Vendor, call, call_unchecked};
use crate::{Error, ErrorKind, Result};

pub(super) struct Compiler {
    pub api: Api,
    pub library: Library,
}

/// Returns hipRTC's file names, best first. Any version will do, but the runtime's own is the likeliest to produce code
/// that the runtime loads.
fn names(runtime: Option<i32>, windows: bool) -> Vec<String> {
    let majors = runtime.into_iter().chain([7, 6, 8, 9]);
    if windows {
        // hiprtc0602.dll is 6.2, and both hiprtc07013.dll and hiprtc0713.dll are 7.13.
        return majors.map(|major| format!("hiprtc{major:02}*.dll")).collect();
    }
    majors.map(|major| format!("libhiprtc.so.{major}")).chain(["libhiprtc.so".into()]).collect()
}

pub(super) fn load(hip: &Hip) -> Result<&'static Compiler> {
    static COMPILER: OnceLock<Result<Compiler>> = OnceLock::new();
    let open = || {
        let names = names(hip.version.map(|(major, _)| major), cfg!(windows));
        let role = Role::CompanionOf(&hip.path);
        const INSTALL: &str = "install the hipRTC of this ROCm; on Windows it is in the HIP SDK";
        let found = Search { vendor: Vendor::Amd, title: "hipRTC", names: &names, role, help: (INSTALL, None) }
            .open("hiprtcCreateProgram")?;
        sys::preload_beside(&found.path, "hiprtc-builtins*.dll");
        // SAFETY: it is hipRTC, so its symbols have the types that its header gave the bindings.
        let api = unsafe { Api::from_library(found.library) }.map_err(|_| sys::missing_symbol("symbol table"))?;
        Ok(Compiler { api, library: Library { name: "hipRTC", version: None, path: Some(found.path) } })
    };
    COMPILER.get_or_init(open).as_ref().map_err(Error::clone)
}

impl Compiler {
    /// Compiles `source` for `architecture`, which is a `gcnArchName` such as `gfx90a:sramecc+:xnack-`.
    pub fn compile(&self, source: &Program, architecture: &str) -> Result<Compiled> {
        let api = &self.api;
        let target = CString::new(format!("--offload-arch={architecture}")).unwrap_or_default();
        let mut options = [vec![target.as_ptr(), c"-O3".as_ptr()], pointers(&source.options)].concat();
        let mut headers = pointers(&source.headers);
        let mut names = pointers(&source.header_names);
        let name = file_name(&source.name);
        // SAFETY: the strings outlive the program, each list has the length given, and each buffer the size that
        // hipRTC asked for. The program is destroyed once, last, and its symbols are copied before that.
        unsafe {
            let text = source.text.as_ptr();
            let name = name.as_ptr();
            let count = headers.len() as i32;
            let mut program = out_param(|program| {
                call!(api, hiprtcCreateProgram(program, text, name, count, headers.as_mut_ptr(), names.as_mut_ptr()))
            })?;
            let mut build = || {
                for instance in &source.instances {
                    call!(api, hiprtcAddNameExpression(program, instance.as_ptr()))?;
                }
                if let Err(error) =
                    call!(api, hiprtcCompileProgram(program, options.len() as i32, options.as_mut_ptr()))
                {
                    let mut log = vec![0; out_param(|size| call!(api, hiprtcGetProgramLogSize(program, size)))? + 1];
                    call!(api, hiprtcGetProgramLog(program, log.as_mut_ptr()))?;
                    return Err(compile_error(error.cause(), &source.name, &sys::text(&log)));
                }
                let mut code = vec![0u8; out_param(|size| call!(api, hiprtcGetCodeSize(program, size)))?];
                call!(api, hiprtcGetCode(program, code.as_mut_ptr().cast()))?;
                let mut symbols = Vec::new();
                for instance in &source.instances {
                    let symbol =
                        out_param(|symbol| call!(api, hiprtcGetLoweredName(program, instance.as_ptr(), symbol)))?;
                    symbols.push(sys::c_text(symbol));
                }
                Ok(Compiled { code, symbols })
            };
            let compiled = build();
            call!(api, hiprtcDestroyProgram(&mut program)).and(compiled)
        }
    }
}

/// Strips the folders from `name`. hipRTC writes the source to a file of that name, so a path with `..` would overwrite
/// a user's file.
fn file_name(name: &CStr) -> CString {
    let last_part = Path::new(name.to_str().unwrap_or_default()).file_name();
    last_part.and_then(|part| CString::new(part.as_encoded_bytes()).ok()).unwrap_or_else(|| c"source.hip".into())
}

impl Status for Api {
    fn check(&self, call: &'static str, code: u32) -> Result<()> {
        let kind = match code {
            HIPRTC_SUCCESS => return Ok(()),
            HIPRTC_ERROR_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
            _ => ErrorKind::Call,
        };
        // SAFETY: it takes any code, and returns null or a static string.
        Err(Error::call(kind, call, unsafe { sys::code_name(call_unchecked!(self, hiprtcGetErrorString(code))) }, code))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_spelling_of_the_dll_is_found_and_its_built_ins_are_not_taken_for_it() {
        let patterns = super::names(Some(7), true).into_iter().map(|name| glob::Pattern::new(&name).unwrap());
        let is_found = |file| patterns.clone().any(|pattern| pattern.matches(file));
        assert!(["hiprtc0602.dll", "hiprtc0702.dll", "hiprtc07013.dll", "hiprtc0718.dll"].into_iter().all(is_found));
        assert!(!is_found("hiprtc-builtins0702.dll") && !is_found("hiprtc0507.dll"));
    }
}
