//! Loading the output of nvcc and NVRTC, and asking the driver about its kernels.

use std::ptr::null_mut;

use crate::Result;
use crate::hip::backend::code::{self, Format, damaged, for_another_card, number, part};
use crate::hip::backend::{Handle, out_param};
use crate::sys::cuda::*;
use crate::sys::{self, Status, call, call_unchecked};

/// # Safety
/// As for [`Runtime::module_load`](crate::hip::backend::Runtime::module_load).
pub(super) unsafe fn load(api: &Api, code: &[u8], architecture: i32) -> Result<Handle> {
    let card = format!("sm_{architecture}");
    match code::format_of(code)? {
        Format::Cubin => {}
        // A fatbin's header holds the header's own size, and then the size of the rest.
        Format::Fatbin => _ = part(code, number(code, 6, 2)?, number(code, 8, 8)?)?,
        Format::Ptx => check_ptx(&String::from_utf8_lossy(code), architecture)?,
        Format::CodeObject | Format::Bundle | Format::CompressedBundle => {
            return Err(for_another_card("an AMD GPU", &card));
        }
    }
    // The code is copied because PTX must end in a NUL, and cubins and fatbins must be aligned to 8 bytes.
    let mut copy = vec![0u64; code.len() / 8 + 1];
    bytemuck::cast_slice_mut(&mut copy)[..code.len()].copy_from_slice(code);
    let mut module = null_mut();
    // SAFETY: the code is whole, and CUDA copies it.
    let status = unsafe { call_unchecked!(api, cuModuleLoadData(&mut module, copy.as_ptr().cast())) }?;
    api.check("cuModuleLoadData", status).map_err(|error| match status {
        CUDA_ERROR_NO_BINARY_FOR_GPU => for_another_card("other NVIDIA GPUs", &card),
        CUDA_ERROR_INVALID_IMAGE | CUDA_ERROR_INVALID_PTX | CUDA_ERROR_INVALID_SOURCE => damaged(error.cause()),
        _ => error,
    })?;
    Ok(Handle::new(module))
}

/// Refuses PTX for a newer card, which the driver would report only as invalid. A target such as `sm_90a`, with an `a`
/// after its number, runs on that architecture alone.
fn check_ptx(text: &str, architecture: i32) -> Result<()> {
    let target = text.lines().find_map(|line| line.trim_start().strip_prefix(".target")).unwrap_or_default();
    let target = target.split(',').next().unwrap_or_default().trim();
    match target.trim_matches(|letter: char| !letter.is_ascii_digit()).parse::<i32>() {
        Ok(number) if number > architecture || target.ends_with('a') && number != architecture => {
            Err(for_another_card(target, &format!("sm_{architecture}")))
        }
        _ => Ok(()),
    }
}

/// # Safety
/// The module is live.
pub(super) unsafe fn symbols(api: &Api, module: CUmodule) -> Result<Option<Vec<String>>> {
    if api.cuModuleEnumerateFunctions.is_err() {
        return Ok(None);
    }
    // SAFETY: the list has the length that the driver gave, and a name lives as long as its module.
    unsafe {
        let count = out_param(|count| call!(api, cuModuleGetFunctionCount(count, module)))?;
        let mut kernels = vec![null_mut(); count as usize];
        if count > 0 {
            call!(api, cuModuleEnumerateFunctions(kernels.as_mut_ptr(), count, module))?;
        }
        let symbol = |kernel| out_param(|name| call!(api, cuFuncGetName(name, kernel))).map(|name| sys::c_text(name));
        kernels.into_iter().map(symbol).collect::<Result<_>>().map(Some)
    }
}

/// # Safety
/// The kernel's module is live.
pub(super) unsafe fn parameter_sizes(api: &Api, kernel: CUfunction) -> Result<Option<Vec<usize>>> {
    let Ok(describe) = api.cuFuncGetParamInfo else { return Ok(None) };
    let mut sizes = Vec::new();
    loop {
        let mut size = 0;
        // SAFETY: the call writes an offset and a size. An index past the end fails, which is the only way to count parameters.
        match unsafe { describe(kernel, sizes.len(), &mut 0, &mut size) } {
            CUDA_ERROR_INVALID_VALUE => return Ok(Some(sizes)),
            status => api.check("cuFuncGetParamInfo", status)?,
        }
        sizes.push(size);
    }
}
