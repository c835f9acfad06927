// Written by `scripts/bindings`. Do not edit.
#[cfg(test)]
pub const SYMBOLS: &[&str] = &[
    "hiprtcGetErrorString",
    "hiprtcCreateProgram",
    "hiprtcDestroyProgram",
    "hiprtcCompileProgram",
    "hiprtcGetProgramLogSize",
    "hiprtcGetProgramLog",
    "hiprtcGetCodeSize",
    "hiprtcGetCode",
    "hiprtcAddNameExpression",
    "hiprtcGetLoweredName",
];

pub const HIPRTC_SUCCESS: hiprtcResult = 0;
pub const HIPRTC_ERROR_OUT_OF_MEMORY: hiprtcResult = 1;
pub const HIPRTC_ERROR_PROGRAM_CREATION_FAILURE: hiprtcResult = 2;
pub const HIPRTC_ERROR_INVALID_INPUT: hiprtcResult = 3;
pub const HIPRTC_ERROR_INVALID_PROGRAM: hiprtcResult = 4;
pub const HIPRTC_ERROR_INVALID_OPTION: hiprtcResult = 5;
pub const HIPRTC_ERROR_COMPILATION: hiprtcResult = 6;
pub const HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE: hiprtcResult = 7;
pub const HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION: hiprtcResult = 8;
pub const HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION: hiprtcResult = 9;
pub const HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID: hiprtcResult = 10;
pub const HIPRTC_ERROR_INTERNAL_ERROR: hiprtcResult = 11;
pub const HIPRTC_ERROR_LINKING: hiprtcResult = 100;
pub type hiprtcResult = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug)]
pub struct _hiprtcProgram {
    _unused: [u8; 0],
}
pub type hiprtcProgram = *mut _hiprtcProgram;
pub struct Api {
    __library: ::libloading::Library,
    pub hiprtcGetErrorString:
        Result<unsafe extern "C" fn(result: hiprtcResult) -> *const ::std::os::raw::c_char, ::libloading::Error>,
    pub hiprtcAddNameExpression: Result<
        unsafe extern "C" fn(prog: hiprtcProgram, name_expression: *const ::std::os::raw::c_char) -> hiprtcResult,
        ::libloading::Error,
    >,
    pub hiprtcCompileProgram: Result<
        unsafe extern "C" fn(
            prog: hiprtcProgram,
            numOptions: ::std::os::raw::c_int,
            options: *mut *const ::std::os::raw::c_char,
        ) -> hiprtcResult,
        ::libloading::Error,
    >,
    pub hiprtcCreateProgram: Result<
        unsafe extern "C" fn(
            prog: *mut hiprtcProgram,
            src: *const ::std::os::raw::c_char,
            name: *const ::std::os::raw::c_char,
            numHeaders: ::std::os::raw::c_int,
            headers: *mut *const ::std::os::raw::c_char,
            includeNames: *mut *const ::std::os::raw::c_char,
        ) -> hiprtcResult,
        ::libloading::Error,
    >,
    pub hiprtcDestroyProgram:
        Result<unsafe extern "C" fn(prog: *mut hiprtcProgram) -> hiprtcResult, ::libloading::Error>,
    pub hiprtcGetLoweredName: Result<
        unsafe extern "C" fn(
            prog: hiprtcProgram,
            name_expression: *const ::std::os::raw::c_char,
            lowered_name: *mut *const ::std::os::raw::c_char,
        ) -> hiprtcResult,
        ::libloading::Error,
    >,
    pub hiprtcGetProgramLog: Result<
        unsafe extern "C" fn(prog: hiprtcProgram, log: *mut ::std::os::raw::c_char) -> hiprtcResult,
        ::libloading::Error,
    >,
    pub hiprtcGetProgramLogSize:
        Result<unsafe extern "C" fn(prog: hiprtcProgram, logSizeRet: *mut usize) -> hiprtcResult, ::libloading::Error>,
    pub hiprtcGetCode: Result<
        unsafe extern "C" fn(prog: hiprtcProgram, code: *mut ::std::os::raw::c_char) -> hiprtcResult,
        ::libloading::Error,
    >,
    pub hiprtcGetCodeSize:
        Result<unsafe extern "C" fn(prog: hiprtcProgram, codeSizeRet: *mut usize) -> hiprtcResult, ::libloading::Error>,
}
impl Api {
    pub unsafe fn new<P>(path: P) -> Result<Self, ::libloading::Error>
    where
        P: AsRef<::std::ffi::OsStr>,
    {
        let path = path.as_ref();
        let library = unsafe { ::libloading::Library::new(path) }?;
        unsafe { Self::from_library(library) }
    }
    pub unsafe fn from_library<L>(library: L) -> Result<Self, ::libloading::Error>
    where
        L: Into<::libloading::Library>,
    {
        let __library = library.into();
        let hiprtcGetErrorString = unsafe { __library.get(b"hiprtcGetErrorString\0") }.map(|sym| *sym);
        let hiprtcAddNameExpression = unsafe { __library.get(b"hiprtcAddNameExpression\0") }.map(|sym| *sym);
        let hiprtcCompileProgram = unsafe { __library.get(b"hiprtcCompileProgram\0") }.map(|sym| *sym);
        let hiprtcCreateProgram = unsafe { __library.get(b"hiprtcCreateProgram\0") }.map(|sym| *sym);
        let hiprtcDestroyProgram = unsafe { __library.get(b"hiprtcDestroyProgram\0") }.map(|sym| *sym);
        let hiprtcGetLoweredName = unsafe { __library.get(b"hiprtcGetLoweredName\0") }.map(|sym| *sym);
        let hiprtcGetProgramLog = unsafe { __library.get(b"hiprtcGetProgramLog\0") }.map(|sym| *sym);
        let hiprtcGetProgramLogSize = unsafe { __library.get(b"hiprtcGetProgramLogSize\0") }.map(|sym| *sym);
        let hiprtcGetCode = unsafe { __library.get(b"hiprtcGetCode\0") }.map(|sym| *sym);
        let hiprtcGetCodeSize = unsafe { __library.get(b"hiprtcGetCodeSize\0") }.map(|sym| *sym);
        Ok(Api {
            __library,
            hiprtcGetErrorString,
            hiprtcAddNameExpression,
            hiprtcCompileProgram,
            hiprtcCreateProgram,
            hiprtcDestroyProgram,
            hiprtcGetLoweredName,
            hiprtcGetProgramLog,
            hiprtcGetProgramLogSize,
            hiprtcGetCode,
            hiprtcGetCodeSize,
        })
    }
}
