//! NVRTC.

use std::ffi::{CStr, CString, c_char, c_int};

use cudarc::nvrtc::sys::{nvrtcProgram, nvrtcResult};
use rocmrc::hiprtc::sys::hiprtcResult;

use crate::compiler::*;
use crate::{devices, export, require};

const ARCHITECTURES: [c_int; 3] = [75, 90, 120];

fn code(twins: hiprtcResult) -> nvrtcResult {
    match twins {
        hiprtcResult::HIPRTC_SUCCESS => nvrtcResult::NVRTC_SUCCESS,
        hiprtcResult::HIPRTC_ERROR_COMPILATION => nvrtcResult::NVRTC_ERROR_COMPILATION,
        _ => nvrtcResult::NVRTC_ERROR_INTERNAL_ERROR,
    }
}

#[unsafe(no_mangle)]
extern "C" fn nvrtcGetErrorString(code: nvrtcResult) -> *const c_char {
    devices::name_of(code)
}

export! {
    cudarc::nvrtc -> nvrtcResult;

    fn nvrtcGetNumSupportedArchs(count: *mut c_int) {
        *count = ARCHITECTURES.len() as c_int;
    }

    fn nvrtcGetSupportedArchs(to: *mut c_int) {
        to.copy_from(ARCHITECTURES.as_ptr(), ARCHITECTURES.len());
    }

    fn nvrtcCreateProgram(
        to: *mut nvrtcProgram, source: *const c_char, name: *const c_char, count: c_int, headers: *const *const c_char,
        header_names: *const *const c_char,
    ) {
        return code(hiprtcCreateProgram(to.cast(), source, name, count, headers, header_names));
    }

    fn nvrtcCompileProgram(program: nvrtcProgram, count: c_int, options: *const *const c_char) {
        require!((0..count as usize).any(|index| CStr::from_ptr(*options.add(index)) == c"-arch=sm_90"), "no option is -arch=sm_90");
        let target = CString::new(format!("--offload-arch={}", devices::architecture())).unwrap();
        let options = [std::slice::from_raw_parts(options, count as usize), &[target.as_ptr()]].concat();
        return code(hiprtcCompileProgram(program.cast(), count + 1, options.as_ptr()));
    }

    fn nvrtcAddNameExpression(program: nvrtcProgram, expression: *const c_char) {
        return code(hiprtcAddNameExpression(program.cast(), expression));
    }

    fn nvrtcGetLoweredName(program: nvrtcProgram, expression: *const c_char, to: *mut *const c_char) {
        return code(hiprtcGetLoweredName(program.cast(), expression, to));
    }

    fn nvrtcGetProgramLogSize(program: nvrtcProgram, size: *mut usize) {
        let result = code(hiprtcGetProgramLogSize(program.cast(), size));
        // Unlike hipRTC's, it counts a NUL.
        *size += 1;
        return result;
    }

    fn nvrtcGetProgramLog(program: nvrtcProgram, to: *mut c_char) {
        return code(hiprtcGetProgramLog(program.cast(), to));
    }

    fn nvrtcGetCUBINSize(program: nvrtcProgram, size: *mut usize) {
        return code(hiprtcGetCodeSize(program.cast(), size));
    }

    fn nvrtcGetCUBIN(program: nvrtcProgram, to: *mut c_char) {
        return code(hiprtcGetCode(program.cast(), to));
    }

    fn nvrtcDestroyProgram(program: *mut nvrtcProgram) {
        return code(hiprtcDestroyProgram(program.cast()));
    }
}
