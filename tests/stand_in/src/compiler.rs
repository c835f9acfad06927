//! hipRTC, and modules. The host's C++ compiler builds the source behind `device.h`; a code object names the result.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use rocmrc::hip::sys::{hipError_t, hipFunction_t, hipModule_t, hipStream_t};
use rocmrc::hiprtc::sys::{hiprtcProgram, hiprtcResult};

use crate::devices::{self, write_text};
use crate::objects::{create, destroy, get};
use crate::{export, require, streams};

struct Program {
    source: String,
    /// The code object, or the compiler's log.
    result: OnceLock<Result<String, String>>,
}

impl Program {
    fn code(&self) -> &str {
        self.result.get().unwrap().as_ref().unwrap()
    }

    fn log(&self) -> &str {
        self.result.get().and_then(|result| result.as_ref().err()).map_or("", String::as_str)
    }
}

struct Module {
    library: libloading::Library,
    /// ROCm points into the code object rather than copying it.
    code: (usize, String),
}

/// `run` of `device.h`, for one kernel.
type Kernel = unsafe extern "C" fn(shape: *const [c_uint; 6], parameter: *const u8) -> usize;

fn compile(source: &str) -> Result<PathBuf, String> {
    let barriers = source.contains("__syncthreads");
    let source = format!("#define HAS_BARRIERS {barriers}\n{}{source}", include_str!("device.h"));
    let mut hasher = DefaultHasher::new();
    source.hash(&mut hasher);
    let cache = PathBuf::from(std::env::var_os("STAND_IN_CACHE").unwrap());
    let library = cache.join(format!("stand-in-{:x}.so", hasher.finish()));
    if library.exists() {
        return Ok(library);
    }
    let folder = tempfile::tempdir_in(cache).unwrap();
    let run = |text: &str, options: &[&str]| {
        std::fs::write(folder.path().join("in.cpp"), text).unwrap();
        let mut command = Command::new("g++");
        let output = command.current_dir(folder.path()).args(["-std=c++17", "in.cpp"]).args(options).output();
        let output = output.expect("the stand-in needs g++; scripts/test installs it");
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    };
    // Macros may declare kernels, so they are looked for after preprocessing.
    let expanded = run(&source, &["-E"])?;
    let mut text = expanded.replace("STAND_IN_KERNEL", "");
    for declaration in expanded.split("STAND_IN_KERNEL").skip(1) {
        let name = declaration.split('(').next().unwrap().split_whitespace().last().unwrap();
        text += &format!("extern \"C\" size_t run_{name}(Dim3* s, void* p) {{ return run<{name}>(s, p); }}\n");
    }
    // No launch that uses it is run, but it has to link.
    let text = text.replace("extern thread_local", "thread_local").replace("[];", "[1024];");
    run(&text, &["-O1", "-shared", "-fPIC", "-o", "out.so"])?;
    std::fs::rename(folder.path().join("out.so"), &library).unwrap();
    Ok(library)
}

/// # Safety
/// `text` is a C string.
unsafe fn string(text: *const c_char) -> String {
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
        let mut source = format!("#line 1 \"{}\"\n{}", string(name), string(source));
        for index in 0..count as usize {
            let line = format!("#include <{}>", string(*header_names.add(index)));
            source = source.replace(&line, string(*headers.add(index)).trim());
        }
        *program = create(Program { source, result: OnceLock::new() });
    }

    fn hiprtcCompileProgram(program: hiprtcProgram, count: c_int, options: *const *const c_char) {
        let target = format!("--offload-arch={}", devices::architecture());
        require!((0..count as usize).any(|index| string(*options.add(index)) == target), "no option is {target}");
        let program = get::<Program>(program);
        if program.result.get_or_init(|| compile(&program.source).map(|path| path.display().to_string())).is_err() {
            return hiprtcResult::HIPRTC_ERROR_COMPILATION;
        }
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
        *size = get::<Program>(program).code().len() + 1;
    }

    fn hiprtcGetCode(program: hiprtcProgram, to: *mut c_char) {
        write_text(to, get::<Program>(program).code());
    }

    fn hiprtcDestroyProgram(program: *mut hiprtcProgram) {
        destroy::<Program>(*program);
    }
}

export! {
    rocmrc::hip -> hipError_t;

    fn hipModuleLoadData(module: *mut hipModule_t, code: *const c_void) {
        let path = string(code.cast());
        *module = create(Module { library: libloading::Library::new(&path).unwrap(), code: (code as usize, path) });
    }

    fn hipModuleUnload(module: hipModule_t) {
        streams::wait_before_freeing();
        let (address, text) = &destroy::<Module>(module).code;
        let kept = std::slice::from_raw_parts(*address as *const u8, text.len()) == text.as_bytes();
        require!(kept, "a code object was freed before its module");
    }

    fn hipModuleGetFunction(kernel: *mut hipFunction_t, module: hipModule_t, name: *const c_char) {
        match get::<Module>(module).library.get::<Kernel>(format!("run_{}", string(name)).as_bytes()) {
            Ok(found) => *kernel = *found as hipFunction_t,
            Err(_) => return hipError_t::hipErrorNotFound,
        }
    }

    fn hipModuleLaunchKernel(
        kernel: hipFunction_t, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint, shared: c_uint,
        stream: hipStream_t, parameters: *mut *mut c_void, extra: *mut *mut c_void,
    ) {
        let (kernel, shape) = (std::mem::transmute::<hipFunction_t, Kernel>(kernel), [gx, gy, gz, bx, by, bz]);
        require!(!shape.contains(&0) && bx * by * bz <= 1024, "{shape:?} is no shape for a launch");
        require!(shared == 0 && extra.is_null(), "dynamic shared memory and packed arguments are not stood in for");
        let bytes = kernel(std::ptr::null(), std::ptr::null());
        let parameter = std::slice::from_raw_parts((*parameters).cast::<u8>(), bytes).to_vec();
        streams::queue(stream, move || _ = kernel(&shape, parameter.as_ptr()));
    }

    fn hipModuleLaunchCooperativeKernel(
        kernel: hipFunction_t, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint, shared: c_uint,
        stream: hipStream_t, parameters: *mut *mut c_void,
    ) {
        require!(devices::version() >= 70_200_000 || !streams::any_is_capturing(), "it would run now, and not in the graph");
        return hipModuleLaunchKernel(kernel, gx, gy, gz, bx, by, bz, shared, stream, parameters, std::ptr::null_mut());
    }
}
