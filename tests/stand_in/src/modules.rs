//! Modules and launches.

use std::ffi::{CStr, c_char, c_uint, c_void};

use rocmrc::hip::sys::{hipDeviceptr_t, hipError_t, hipFunction_t, hipModule_t, hipStream_t};

use crate::cxx::{Grid, Kernel, Library, MOST_SHARED_BYTES};
use crate::habits::habit;
use crate::objects::{create, destroy, get};
use crate::{code_object, devices, export, require, streams};

pub struct Module {
    /// The address of each of its kernels is that one's handle.
    pub library: Library,
    /// ROCm points into the code object rather than copying it.
    code: (usize, Vec<u8>),
}

export! {
    rocmrc::hip -> hipError_t;

    fn hipModuleLoadData(module: *mut hipModule_t, code: *const c_void) {
        let copy = code_object::whole(code.cast()).to_vec();
        let metadata = code_object::metadata(&copy);
        if !metadata["amdhsa.target"].as_str().unwrap().ends_with(code_object::this_card()) {
            require!(crate::cuda::is_playing(), "some versions of HIP abort on code for another card");
            return hipError_t::hipErrorNoBinaryForGpu;
        }
        let library = code_object::load(metadata["library"].as_str().unwrap().as_ref());
        *module = create(Module { library, code: (code as usize, copy) });
    }

    fn hipModuleUnload(module: hipModule_t) {
        streams::wait_before_freeing();
        let (address, copy) = &destroy::<Module>(module).code;
        let kept = std::slice::from_raw_parts(*address as *const u8, copy.len()) == copy;
        require!(kept, "a code object was freed before its module");
    }

    fn hipModuleGetFunction(to: *mut hipFunction_t, module: hipModule_t, name: *const c_char) {
        match get::<Module>(module).library.kernel(CStr::from_ptr(name)) {
            Some(function) => *to = &raw const *function as hipFunction_t,
            None => return hipError_t::hipErrorNotFound,
        }
    }

    fn hipModuleGetGlobal(address: *mut hipDeviceptr_t, bytes: *mut usize, module: hipModule_t, name: *const c_char) {
        match get::<Module>(module).library.variable(CStr::from_ptr(name)) {
            Some(variable) => (*address, *bytes) = (variable.0 as hipDeviceptr_t, variable.1),
            None => return hipError_t::hipErrorNotFound,
        }
    }

    fn hipModuleLaunchKernel(
        kernel: hipFunction_t, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint, shared: c_uint,
        stream: hipStream_t, parameters: *mut *mut c_void, extra: *mut *mut c_void,
    ) {
        let shape = [gx, gy, gz, bx, by, bz];
        require!(!shape.contains(&0) && bx * by * bz <= 1024, "{shape:?} is no shape for a launch");
        require!(shared <= MOST_SHARED_BYTES, "a block cannot have {shared} bytes of shared memory");
        require!(extra.is_null(), "packed arguments are not stood in for");
        if habit("launch-bounds").is_some_and(|most| bx * by * bz > most.parse().unwrap()) {
            return hipError_t::hipErrorLaunchFailure;
        }
        let grid = Grid::new(&*kernel.cast::<Kernel>(), [gx, gy, gz], [bx, by, bz], parameters.cast());
        streams::queue(stream, move || grid.run().unwrap());
    }

    fn hipModuleLaunchCooperativeKernel(
        kernel: hipFunction_t, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint, shared: c_uint,
        stream: hipStream_t, parameters: *mut *mut c_void,
    ) {
        require!(devices::version() >= 70_200_000 || !streams::any_is_capturing(), "it would run now, and not in the graph");
        return hipModuleLaunchKernel(kernel, gx, gy, gz, bx, by, bz, shared, stream, parameters, std::ptr::null_mut());
    }
}
