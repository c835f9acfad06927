//! hipRTC. The host's C++ compiler builds the source behind `device.h`, and a code object names the result.

use std::ffi::{CStr, CString, c_char, c_int};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};

use rocmrc::hiprtc::sys::{hiprtcProgram, hiprtcResult};

use crate::objects::{create, destroy, get};
use crate::{code_object, devices, export, require};

struct Program {
    source: String,
    /// Each one's name and text.
    headers: Vec<(String, String)>,
    /// Each one's expression and symbol.
    instances: Mutex<Vec<(String, CString)>>,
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

    /// Gives a shared library with `run_NAME` for each kernel, and `kernels`, which lists their names.
    fn build(&self, defines: &[String], cache: &Path) -> Result<PathBuf, String> {
        let barriers = self.source.contains("__syncthreads");
        let source = format!("#define HAS_BARRIERS {barriers}\n{}{}", include_str!("device.h"), self.source);
        let instances = self.instances.lock().unwrap();
        let mut hasher = DefaultHasher::new();
        (&source, &self.headers, &*instances, defines).hash(&mut hasher);
        let library = cache.join(format!("stand-in-{:x}.so", hasher.finish()));
        if library.exists() {
            return Ok(library);
        }
        let folder = tempfile::tempdir_in(cache).unwrap();
        for (name, text) in &self.headers {
            let file = folder.path().join("include").join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            // The library's own headers are for GPUs' compilers. This one has the C library.
            std::fs::write(file, if name.starts_with("vkhip/") { "" } else { text }).unwrap();
        }
        let run = |text: &str, options: &[&str]| {
            std::fs::write(folder.path().join("in.cpp"), text).unwrap();
            let mut command = Command::new("g++");
            command.current_dir(folder.path()).args(["-std=c++17", "-idirafter", "include", "in.cpp"]);
            let output = command.args(options).args(defines).output();
            let output = output.expect("the stand-in needs g++; scripts/test installs it");
            let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
            if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
        };
        // Macros may declare kernels, so they are looked for after preprocessing.
        let expanded = run(&source, &["-E"])?;
        let pieces: Vec<_> = expanded.split("STAND_IN_KERNEL").collect();
        let is_template = |before: &str| before.trim_end().ends_with('>');
        let name = |after: &str| after.split('(').next().unwrap().split_whitespace().last().unwrap().to_owned();
        let plain = pieces.windows(2).filter(|pair| !is_template(pair[0])).map(|pair| (name(pair[1]), name(pair[1])));
        let instances = instances.iter().map(|(kernel, symbol)| (kernel.clone(), symbol.to_str().unwrap().to_owned()));
        // No launch that uses dynamic shared memory is run, but it has to link.
        let mut text = pieces.concat().replace("extern thread_local", "thread_local").replace("[];", "[1024];");
        let mut symbols = String::new();
        for (kernel, symbol) in plain.chain(instances) {
            text += &format!(
                "extern \"C\" const size_t* run_{symbol}(Dim3* s, void** p) {{ return run<{kernel}>(s, p); }}\n"
            );
            symbols += &format!("{symbol} ");
        }
        text += &format!("extern \"C\" const char* kernels() {{ return \"{symbols}\"; }}\n");
        run(&text, &["-O1", "-shared", "-fPIC", "-o", "out.so"])?;
        std::fs::rename(folder.path().join("out.so"), &library).unwrap();
        Ok(library)
    }

    fn new(source: String, headers: Vec<(String, String)>) -> Self {
        Self { source, headers, instances: Mutex::default(), result: OnceLock::new() }
    }
}

/// What `hipcc --genco --no-gpu-bundle-output` would make of `source`, or with a `target` like `sm_90`, `nvcc --cubin`.
pub fn compile_ahead(source: &str, target: &str, cache: &Path) -> Vec<u8> {
    code_object::write(&Program::new(source.into(), Vec::new()).build(&[], cache).unwrap(), target)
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
        let source = format!("#line 1 \"{}\"\n{}", string(name), string(source));
        *program = create(Program::new(source, (0..count as usize).map(header).collect()));
    }

    fn hiprtcAddNameExpression(program: hiprtcProgram, expression: *const c_char) {
        let program = get::<Program>(program);
        let mut instances = program.instances.lock().unwrap();
        let symbol = CString::new(format!("instance_{}", instances.len())).unwrap();
        instances.push((string(expression), symbol));
    }

    fn hiprtcCompileProgram(program: hiprtcProgram, count: c_int, options: *const *const c_char) {
        let mut options: Vec<_> = (0..count as usize).map(|index| string(*options.add(index))).collect();
        let target = format!("--offload-arch={}", devices::architecture());
        require!(options.contains(&target), "no option is {target}");
        options.retain(|option| option.starts_with("-D"));
        let (program, cache) = (get::<Program>(program), PathBuf::from(std::env::var_os("STAND_IN_CACHE").unwrap()));
        let compile = || program.build(&options, &cache).map(|library| code_object::write(&library, code_object::this_card()));
        if program.result.get_or_init(compile).is_err() {
            return hiprtcResult::HIPRTC_ERROR_COMPILATION;
        }
    }

    fn hiprtcGetLoweredName(program: hiprtcProgram, expression: *const c_char, to: *mut *const c_char) {
        let program = get::<Program>(program);
        *to = program.instances.lock().unwrap().iter().find(|(known, _)| *known == string(expression)).unwrap().1.as_ptr();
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
