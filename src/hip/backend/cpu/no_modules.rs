//! Replaces `modules.rs` where the CPU back end cannot compile. No module can exist, so only `compiler` and `compile` are reached.

use std::ffi::CStr;

use crate::hip::backend::{Address, Compiled, Handle, Parameters};
use crate::hip::source::Program;
use crate::hip::{Launch, Library};
use crate::{Error, Result};

fn refusal<T>() -> Result<T> {
    let help = "use Linux or WSL, or give host functions to `Module::from_host`";
    Err(Error::unsupported("the CPU back end compiles kernels only on Linux", help))
}

pub fn compiler() -> Result<Library> {
    refusal()
}

pub fn compile(_: &Program) -> Result<Compiled> {
    refusal()
}

pub unsafe fn load(_: &[u8]) -> Result<Handle> {
    refusal()
}

pub unsafe fn unload(_: Handle) {}

pub unsafe fn kernel_symbols(_: Handle) -> Vec<String> {
    Vec::new()
}

pub unsafe fn kernel(_: Handle, _: &CStr) -> Result<(Handle, Option<Vec<usize>>)> {
    refusal()
}

pub unsafe fn global(_: Handle, _: &CStr) -> Result<(Address, usize)> {
    refusal()
}

pub unsafe fn work(_: Handle, _: &Launch, _: Parameters) -> Result<fn()> {
    refusal()
}
