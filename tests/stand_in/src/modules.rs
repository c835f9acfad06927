//! Modules and launches.

use std::ffi::{CString, c_char, c_uint, c_void};

use rocmrc::hip::sys::{hipError_t, hipFunction_t, hipModule_t, hipStream_t};

use crate::compiler::string;
use crate::habits::habit;
use crate::objects::{create, destroy, get};
use crate::{code_object, devices, export, require, streams};

pub struct Module {
    _library: libloading::Library,
    /// The address of each is its handle.
    pub functions: Box<[Function]>,
    /// ROCm points into the code object rather than copying it.
    code: (usize, Vec<u8>),
}

pub struct Function {
    pub name: CString,
    pub kernel: Kernel,
}

/// `run` of `device.h`, for one kernel.
pub type Kernel = unsafe extern "C" fn(shape: *const [c_uint; 6], parameters: *const *const u8) -> *const usize;

pub fn sizes_of(kernel: Kernel) -> Vec<usize> {
    // SAFETY: with no shape it runs nothing, and gives a list that ends in 0.
    unsafe {
        let sizes = kernel(std::ptr::null(), std::ptr::null());
        (0..).map(|index| *sizes.add(index)).take_while(|&size| size > 0).collect()
    }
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
        let library = libloading::Library::new(metadata["library"].as_str().unwrap()).unwrap();
        let names = metadata["amdhsa.kernels"].as_array().unwrap().iter().map(|kernel| kernel[".name"].as_str().unwrap());
        let function = |name| Function { name: CString::new(name).unwrap(), kernel: *library.get(format!("run_{name}").as_bytes()).unwrap() };
        *module = create(Module { functions: names.map(function).collect(), _library: library, code: (code as usize, copy) });
    }

    fn hipModuleUnload(module: hipModule_t) {
        streams::wait_before_freeing();
        let (address, copy) = &destroy::<Module>(module).code;
        let kept = std::slice::from_raw_parts(*address as *const u8, copy.len()) == copy;
        require!(kept, "a code object was freed before its module");
    }

    fn hipModuleGetFunction(to: *mut hipFunction_t, module: hipModule_t, name: *const c_char) {
        match get::<Module>(module).functions.iter().find(|function| function.name.to_str() == Ok(&string(name))) {
            Some(function) => *to = &raw const *function as hipFunction_t,
            None => return hipError_t::hipErrorNotFound,
        }
    }

    fn hipModuleLaunchKernel(
        kernel: hipFunction_t, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint, shared: c_uint,
        stream: hipStream_t, parameters: *mut *mut c_void, extra: *mut *mut c_void,
    ) {
        let (kernel, shape) = ((*kernel.cast::<Function>()).kernel, [gx, gy, gz, bx, by, bz]);
        require!(!shape.contains(&0) && bx * by * bz <= 1024, "{shape:?} is no shape for a launch");
        require!(shared == 0 && extra.is_null(), "dynamic shared memory and packed arguments are not stood in for");
        if habit("launch-bounds").is_some_and(|most| bx * by * bz > most.parse().unwrap()) {
            return hipError_t::hipErrorLaunchFailure;
        }
        let copy = |(index, bytes)| std::slice::from_raw_parts((*parameters.add(index)).cast::<u8>(), bytes).to_vec();
        let copies: Vec<_> = sizes_of(kernel).into_iter().enumerate().map(copy).collect();
        streams::queue(stream, move || _ = kernel(&shape, copies.iter().map(Vec::as_ptr).collect::<Vec<_>>().as_ptr()));
    }

    fn hipModuleLaunchCooperativeKernel(
        kernel: hipFunction_t, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint, shared: c_uint,
        stream: hipStream_t, parameters: *mut *mut c_void,
    ) {
        require!(devices::version() >= 70_200_000 || !streams::any_is_capturing(), "it would run now, and not in the graph");
        return hipModuleLaunchKernel(kernel, gx, gy, gz, bx, by, bz, shared, stream, parameters, std::ptr::null_mut());
    }
}
