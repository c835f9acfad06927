//! Modules that the system's C++ compiler builds, and launching their kernels.

use std::ffi::{CStr, CString};

use super::cxx::{self, Failure, Grid, MOST_SHARED_BYTES, Unit};
use super::handles::{borrow, boxed, unbox};
use crate::hip::backend::{Address, Compiled, Handle, Parameters, compile_error};
use crate::hip::source::Program;
use crate::hip::{Launch, Library};
use crate::{Error, ErrorKind, Result};

fn text(string: &CString) -> String {
    string.to_string_lossy().into_owned()
}

fn no_compiler(error: std::io::Error) -> Error {
    Error::unsupported(
        format!("the CPU back end needs a C++ compiler, and cannot start {:?}: {error}", cxx::compiler()),
        "install g++ or clang, name one in CXX, or give host functions to `Module::from_host`",
    )
}

fn no_files(error: std::io::Error) -> Error {
    let help = "set TMPDIR to a folder where programs may be written and run";
    Error::new(ErrorKind::Io, format!("cannot use a temporary file for the kernels: {error}"), help)
}

fn not_found() -> Error {
    Error::new(ErrorKind::Call, "the module has no such symbol", "check the name")
}

pub fn compiler() -> Result<Library> {
    cxx::compiler_command().arg("--version").output().map_err(no_compiler)?;
    Ok(Library { name: "C++", version: None, path: Some(cxx::compiler()) })
}

pub fn compile(program: &Program) -> Result<Compiled> {
    let unit = Unit {
        name: text(&program.name),
        text: text(&program.text),
        headers: program.header_names.iter().map(text).zip(program.headers.iter().map(text)).collect(),
        options: program.options.iter().map(text).collect(),
        instances: program.instances.iter().map(text).collect(),
    };
    match unit.compile() {
        Ok(code) => Ok(Compiled { code, symbols: unit.instances }),
        Err(Failure::Rejected(log)) => Err(compile_error("the C++ compiler failed", &program.name, &log)),
        Err(Failure::NoCompiler(error)) => Err(no_compiler(error)),
        Err(Failure::Files(error)) => Err(no_files(error)),
    }
}

/// # Safety
/// [`compile`] made `code`.
pub unsafe fn load(code: &[u8]) -> Result<Handle> {
    // SAFETY: the caller's promise.
    unsafe { cxx::Library::load(code) }.map(boxed).map_err(no_files)
}

/// # Safety
/// Here and in the functions below, `module` came from [`load`] and is still loaded.
pub unsafe fn unload(module: Handle) {
    // SAFETY: the caller's promise.
    drop(unsafe { unbox::<cxx::Library>(module) });
}

pub unsafe fn kernel_symbols(module: Handle) -> Vec<String> {
    // SAFETY: the caller's promise.
    unsafe { borrow::<cxx::Library>(module) }.kernels.iter().map(|kernel| text(&kernel.symbol)).collect()
}

pub unsafe fn kernel(module: Handle, symbol: &CStr) -> Result<(Handle, Option<Vec<usize>>)> {
    // SAFETY: the caller's promise.
    let kernel = unsafe { borrow::<cxx::Library>(module) }.kernel(symbol).ok_or_else(not_found)?;
    Ok((Handle::new((&raw const *kernel).cast_mut()), Some(kernel.parameters.clone())))
}

pub unsafe fn global(module: Handle, symbol: &CStr) -> Result<(Address, usize)> {
    // SAFETY: the caller's promise.
    unsafe { borrow::<cxx::Library>(module) }.variable(symbol).ok_or_else(not_found)
}

/// Returns a closure that runs a launch. A failed `assert` unwinds out of it, as a host kernel's panic does.
///
/// # Safety
/// As for [`Runtime::launch`](crate::hip::backend::Runtime::launch), whenever the work is run.
pub unsafe fn work(kernel: Handle, launch: &Launch, parameters: Parameters) -> Result<impl Fn() + Send + Sync + use<>> {
    if launch.shared_bytes > MOST_SHARED_BYTES {
        let cause = format!("a block cannot have {} bytes of dynamic shared memory", launch.shared_bytes);
        return Err(Error::invalid(cause, format!("give it {MOST_SHARED_BYTES} at most")));
    }
    // SAFETY: the caller's promise, and the launch's shape has been checked.
    let grid = unsafe { Grid::new(borrow(kernel), launch.grid, launch.block, parameters.pointers.as_ptr()) };
    // SAFETY: the caller's promise. A module stays loaded until its launches have run.
    Ok(move || unsafe { grid.run() }.unwrap_or_else(|failure| std::panic::resume_unwind(Box::new(failure))))
}
