//! hipRTC. It builds the source as vkhip's CPU back end does, and a code object names the result.

use std::ffi::{CStr, CString, c_char, c_int};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use rocmrc::hiprtc::sys::{hiprtcProgram, hiprtcResult};

use crate::cxx::{Failure, Unit};
use crate::objects::{create, destroy, get};
use crate::{code_object, devices, export, require};

struct Program {
    unit: Unit,
    instances: Mutex<Vec<CString>>,
    /// The code object, or the compiler's log.
    result: OnceLock<Result<Vec<u8>, String>>,
}

impl Program {
    fn code(&self) -> &[u8] {
        self.result.get().unwrap().as_ref().unwrap()
    }

    fn log(&self) -> &str {
        self.result.get().and_then(|result| result.as_ref().err()).map_or("", String::as_str)
    }
}

/// Gives the path of a shared library, or the compiler's log.
pub fn build(mut unit: Unit, cache: &Path) -> Result<PathBuf, String> {
    unit.options.extend(["-std=c++17", "-D__HIPCC_RTC__"].map(String::from));
    // A library that an older build of the stand-in made is of no use.
    let mut hasher = DefaultHasher::new();
    (&unit, include_str!("../../../src/hip/backend/cpu/cxx/threads.h")).hash(&mut hasher);
    let library = cache.join(format!("stand-in-{:x}.so", hasher.finish()));
    if !library.exists() {
        let code = unit.compile().map_err(|failure| match failure {
            Failure::Rejected(log) => log,
            Failure::NoCompiler(error) | Failure::Files(error) => panic!("the stand-in needs g++: {error}"),
        })?;
        let draft = tempfile::NamedTempFile::new_in(cache).unwrap();
        std::fs::write(&draft, code).unwrap();
        draft.persist(&library).unwrap();
    }
    Ok(library)
}

/// What `hipcc --genco --no-gpu-bundle-output` would make of `source`, or with a `target` like `sm_90`, `nvcc --cubin`.
pub fn compile_ahead(source: &str, target: &str, cache: &Path) -> Vec<u8> {
    code_object::write(&build(Unit { text: source.into(), ..Unit::default() }, cache).unwrap(), target)
}

/// # Safety
/// `text` is a C string.
pub unsafe fn string(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().into()
}

#[unsafe(no_mangle)]
extern "C" fn hiprtcGetErrorString(code: hiprtcResult) -> *const c_char {
    devices::name_of(code)
}

export! {
    rocmrc::hiprtc -> hiprtcResult;

    fn hiprtcCreateProgram(
        program: *mut hiprtcProgram, source: *const c_char, name: *const c_char, count: c_int,
        headers: *const *const c_char, header_names: *const *const c_char,
    ) {
        let header = |index| (string(*header_names.add(index)), string(*headers.add(index)));
        let headers = (0..count as usize).map(header).collect();
        let unit = Unit { name: string(name), text: string(source), headers, ..Unit::default() };
        *program = create(Program { unit, instances: Mutex::default(), result: OnceLock::new() });
    }

    fn hiprtcAddNameExpression(program: hiprtcProgram, expression: *const c_char) {
        get::<Program>(program).instances.lock().unwrap().push(CStr::from_ptr(expression).into());
    }

    fn hiprtcCompileProgram(program: hiprtcProgram, count: c_int, options: *const *const c_char) {
        let mut options: Vec<_> = (0..count as usize).map(|index| string(*options.add(index))).collect();
        let target = format!("--offload-arch={}", devices::architecture());
        require!(options.contains(&target), "no option is {target}");
        options.retain(|option| option.starts_with("-D"));
        let (program, cache) = (get::<Program>(program), PathBuf::from(std::env::var_os("STAND_IN_CACHE").unwrap()));
        let instances = program.instances.lock().unwrap().iter().map(|instance| string(instance.as_ptr())).collect();
        let unit = Unit { options, instances, ..program.unit.clone() };
        let compile = || build(unit, &cache).map(|library| code_object::write(&library, code_object::this_card()));
        if program.result.get_or_init(compile).is_err() {
            return hiprtcResult::HIPRTC_ERROR_COMPILATION;
        }
    }

    fn hiprtcGetLoweredName(program: hiprtcProgram, expression: *const c_char, to: *mut *const c_char) {
        let program = get::<Program>(program);
        *to = program.instances.lock().unwrap().iter().find(|known| ***known == *CStr::from_ptr(expression)).unwrap().as_ptr();
    }

    fn hiprtcGetProgramLogSize(program: hiprtcProgram, size: *mut usize) {
        *size = get::<Program>(program).log().len();
    }

    fn hiprtcGetProgramLog(program: hiprtcProgram, to: *mut c_char) {
        // As in ROCm, neither the size nor the text includes a NUL.
        let program = get::<Program>(program);
        to.copy_from(program.log().as_ptr().cast(), program.log().len());
    }

    fn hiprtcGetCodeSize(program: hiprtcProgram, size: *mut usize) {
        *size = get::<Program>(program).code().len();
    }

    fn hiprtcGetCode(program: hiprtcProgram, to: *mut c_char) {
        let program = get::<Program>(program);
        to.copy_from(program.code().as_ptr().cast(), program.code().len());
    }

    fn hiprtcDestroyProgram(program: *mut hiprtcProgram) {
        destroy::<Program>(*program);
    }
}
