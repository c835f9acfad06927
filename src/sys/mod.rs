//! The vendors' C interfaces, and finding and opening their libraries.

mod loader;
mod search;

pub(crate) use search::{INTERPRETERS_SITES, Role, Search, Vendor, preload_beside};

/// bindgen's output. Each module has an `Api` with a `Result<fn>` for each function.
#[allow(dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals, unused_imports)]
#[allow(clippy::all, clippy::undocumented_unsafe_blocks)]
mod bindings {
    pub mod cublaslt;
    pub mod cuda;
    pub mod hip;
    pub mod hipblaslt;
    pub mod hiprtc;
    pub mod nvrtc;
}
pub(crate) use bindings::*;

use crate::{Error, Result};

/// An `Api` that can turn its status codes into errors.
pub(crate) trait Status {
    fn check(&self, call: &'static str, code: u32) -> Result<()>;
}

/// Calls `function` of `api` and gives what it returned, or an error if this version of the library lacks it.
macro_rules! call_unchecked {
    ($api:expr, $function:ident($($argument:expr),* $(,)?)) => {
        match &$api.$function {
            Ok(function) => Ok(function($($argument),*)),
            Err(_) => Err($crate::sys::missing_symbol(stringify!($function))),
        }
    };
}

/// Calls `function` of `api`. A failure becomes an error that names the function and the code.
macro_rules! call {
    ($api:expr, $function:ident $arguments:tt) => {{
        use $crate::sys::Status as _;
        let api = &$api;
        $crate::sys::call_unchecked!(api, $function $arguments)
            .and_then(|code| api.check(stringify!($function), code))
    }};
}
pub(crate) use {call, call_unchecked};

pub(crate) fn missing_symbol(name: &str) -> Error {
    Error::unsupported(format!("the installed library has no {name}"), "update the GPU driver or toolkit")
}

/// The text in a buffer that a C function filled, up to its first NUL.
pub(crate) fn text(buffer: &[std::ffi::c_char]) -> String {
    let bytes: &[u8] = bytemuck::cast_slice(buffer);
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// # Safety
/// `text` is a C string.
pub(crate) unsafe fn c_text(text: *const std::ffi::c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { std::ffi::CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// The vendor's name for a status code, from the pointer that its naming function gave.
///
/// # Safety
/// `name` is null or a C string.
pub(crate) unsafe fn code_name(name: Result<*const std::ffi::c_char>) -> String {
    match name {
        // SAFETY: `name` is not null, so by the caller's promise it is a C string.
        Ok(name) if !name.is_null() => unsafe { c_text(name) },
        _ => "an unknown code".into(),
    }
}
