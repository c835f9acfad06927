// Written by `scripts/bindings`. Do not edit.
#[cfg(test)]
pub const SYMBOLS: &[&str] = &[
    "nvrtcGetErrorString",
    "nvrtcGetNumSupportedArchs",
    "nvrtcGetSupportedArchs",
    "nvrtcCreateProgram",
    "nvrtcDestroyProgram",
    "nvrtcCompileProgram",
    "nvrtcGetProgramLogSize",
    "nvrtcGetProgramLog",
    "nvrtcGetCUBINSize",
    "nvrtcGetCUBIN",
    "nvrtcGetPTXSize",
    "nvrtcGetPTX",
    "nvrtcAddNameExpression",
    "nvrtcGetLoweredName",
];

pub const NVRTC_SUCCESS: nvrtcResult = 0;
pub const NVRTC_ERROR_OUT_OF_MEMORY: nvrtcResult = 1;
pub const NVRTC_ERROR_PROGRAM_CREATION_FAILURE: nvrtcResult = 2;
pub const NVRTC_ERROR_INVALID_INPUT: nvrtcResult = 3;
pub const NVRTC_ERROR_INVALID_PROGRAM: nvrtcResult = 4;
pub const NVRTC_ERROR_INVALID_OPTION: nvrtcResult = 5;
pub const NVRTC_ERROR_COMPILATION: nvrtcResult = 6;
pub const NVRTC_ERROR_BUILTIN_OPERATION_FAILURE: nvrtcResult = 7;
pub const NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION: nvrtcResult = 8;
pub const NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION: nvrtcResult = 9;
pub const NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID: nvrtcResult = 10;
pub const NVRTC_ERROR_INTERNAL_ERROR: nvrtcResult = 11;
pub const NVRTC_ERROR_TIME_FILE_WRITE_FAILED: nvrtcResult = 12;
pub type nvrtcResult = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug)]
pub struct _nvrtcProgram {
    _unused: [u8; 0],
}
pub type nvrtcProgram = *mut _nvrtcProgram;
pub struct Api {
    __library: ::libloading::Library,
    pub nvrtcGetErrorString:
        Result<unsafe extern "C" fn(result: nvrtcResult) -> *const ::std::os::raw::c_char, ::libloading::Error>,
    pub nvrtcGetNumSupportedArchs:
        Result<unsafe extern "C" fn(numArchs: *mut ::std::os::raw::c_int) -> nvrtcResult, ::libloading::Error>,
    pub nvrtcGetSupportedArchs:
        Result<unsafe extern "C" fn(supportedArchs: *mut ::std::os::raw::c_int) -> nvrtcResult, ::libloading::Error>,
    pub nvrtcCreateProgram: Result<
        unsafe extern "C" fn(
            prog: *mut nvrtcProgram,
            src: *const ::std::os::raw::c_char,
            name: *const ::std::os::raw::c_char,
            numHeaders: ::std::os::raw::c_int,
            headers: *const *const ::std::os::raw::c_char,
            includeNames: *const *const ::std::os::raw::c_char,
        ) -> nvrtcResult,
        ::libloading::Error,
    >,
    pub nvrtcDestroyProgram: Result<unsafe extern "C" fn(prog: *mut nvrtcProgram) -> nvrtcResult, ::libloading::Error>,
    pub nvrtcCompileProgram: Result<
        unsafe extern "C" fn(
            prog: nvrtcProgram,
            numOptions: ::std::os::raw::c_int,
            options: *const *const ::std::os::raw::c_char,
        ) -> nvrtcResult,
        ::libloading::Error,
    >,
    pub nvrtcGetPTXSize:
        Result<unsafe extern "C" fn(prog: nvrtcProgram, ptxSizeRet: *mut usize) -> nvrtcResult, ::libloading::Error>,
    pub nvrtcGetPTX: Result<
        unsafe extern "C" fn(prog: nvrtcProgram, ptx: *mut ::std::os::raw::c_char) -> nvrtcResult,
        ::libloading::Error,
    >,
    pub nvrtcGetCUBINSize:
        Result<unsafe extern "C" fn(prog: nvrtcProgram, cubinSizeRet: *mut usize) -> nvrtcResult, ::libloading::Error>,
    pub nvrtcGetCUBIN: Result<
        unsafe extern "C" fn(prog: nvrtcProgram, cubin: *mut ::std::os::raw::c_char) -> nvrtcResult,
        ::libloading::Error,
    >,
    pub nvrtcGetProgramLogSize:
        Result<unsafe extern "C" fn(prog: nvrtcProgram, logSizeRet: *mut usize) -> nvrtcResult, ::libloading::Error>,
    pub nvrtcGetProgramLog: Result<
        unsafe extern "C" fn(prog: nvrtcProgram, log: *mut ::std::os::raw::c_char) -> nvrtcResult,
        ::libloading::Error,
    >,
    pub nvrtcAddNameExpression: Result<
        unsafe extern "C" fn(prog: nvrtcProgram, name_expression: *const ::std::os::raw::c_char) -> nvrtcResult,
        ::libloading::Error,
    >,
    pub nvrtcGetLoweredName: Result<
        unsafe extern "C" fn(
            prog: nvrtcProgram,
            name_expression: *const ::std::os::raw::c_char,
            lowered_name: *mut *const ::std::os::raw::c_char,
        ) -> nvrtcResult,
        ::libloading::Error,
    >,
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
        let nvrtcGetErrorString = unsafe { __library.get(b"nvrtcGetErrorString\0") }.map(|sym| *sym);
        let nvrtcGetNumSupportedArchs = unsafe { __library.get(b"nvrtcGetNumSupportedArchs\0") }.map(|sym| *sym);
        let nvrtcGetSupportedArchs = unsafe { __library.get(b"nvrtcGetSupportedArchs\0") }.map(|sym| *sym);
        let nvrtcCreateProgram = unsafe { __library.get(b"nvrtcCreateProgram\0") }.map(|sym| *sym);
        let nvrtcDestroyProgram = unsafe { __library.get(b"nvrtcDestroyProgram\0") }.map(|sym| *sym);
        let nvrtcCompileProgram = unsafe { __library.get(b"nvrtcCompileProgram\0") }.map(|sym| *sym);
        let nvrtcGetPTXSize = unsafe { __library.get(b"nvrtcGetPTXSize\0") }.map(|sym| *sym);
        let nvrtcGetPTX = unsafe { __library.get(b"nvrtcGetPTX\0") }.map(|sym| *sym);
        let nvrtcGetCUBINSize = unsafe { __library.get(b"nvrtcGetCUBINSize\0") }.map(|sym| *sym);
        let nvrtcGetCUBIN = unsafe { __library.get(b"nvrtcGetCUBIN\0") }.map(|sym| *sym);
        let nvrtcGetProgramLogSize = unsafe { __library.get(b"nvrtcGetProgramLogSize\0") }.map(|sym| *sym);
        let nvrtcGetProgramLog = unsafe { __library.get(b"nvrtcGetProgramLog\0") }.map(|sym| *sym);
        let nvrtcAddNameExpression = unsafe { __library.get(b"nvrtcAddNameExpression\0") }.map(|sym| *sym);
        let nvrtcGetLoweredName = unsafe { __library.get(b"nvrtcGetLoweredName\0") }.map(|sym| *sym);
        Ok(Api {
            __library,
            nvrtcGetErrorString,
            nvrtcGetNumSupportedArchs,
            nvrtcGetSupportedArchs,
            nvrtcCreateProgram,
            nvrtcDestroyProgram,
            nvrtcCompileProgram,
            nvrtcGetPTXSize,
            nvrtcGetPTX,
            nvrtcGetCUBINSize,
            nvrtcGetCUBIN,
            nvrtcGetProgramLogSize,
            nvrtcGetProgramLog,
            nvrtcAddNameExpression,
            nvrtcGetLoweredName,
        })
    }
}
