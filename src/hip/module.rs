//! Sets of kernels: compiled from source, loaded from a file's bytes, or listed as host functions.

use std::ffi::c_void;
use std::sync::Arc;

use bytemuck::Pod;

use super::backend::{Handle, Runtime, no_host_kernels};
use super::source::c_string;
use super::{Buffer, Device, Source, Users, kernel_name};
use crate::util::impl_debug;
use crate::{Error, ErrorKind, Result};

/// A kernel for the CPU back end. It does the work of every thread in `threads`.
///
/// `arguments` points at a copy of the launch's arguments, laid out as the fields of a `#[repr(C)]` struct. A buffer or a
/// slice is a pointer there. One launch calls it on several cores at once.
pub type HostKernel = unsafe extern "C-unwind" fn(arguments: *const c_void, threads: &Threads);

/// A box of a launch's threads. On each axis they are numbered as `blockIdx * blockDim + threadIdx` is.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Threads {
    /// The first thread on each axis.
    pub start: [u32; 3],
    /// One past the last thread on each axis.
    pub end: [u32; 3],
}

/// A set of kernels. `hipModule_t`. Clones are the same module.
#[derive(Clone)]
pub struct Module(Arc<Inner>);

struct Inner {
    device: Device,
    code: Code,
    users: Users,
}

enum Code {
    /// A module that the back end loaded, and the name and symbol of each [`Source::instance`].
    Loaded(Handle, Vec<(String, String)>),
    Host(Vec<(String, HostKernel)>),
}

/// One kernel of a [`Module`], which it keeps loaded. `hipFunction_t`.
#[derive(Clone)]
pub struct Kernel {
    pub(super) module: Module,
    pub(super) entry: Entry,
    pub(super) name: Arc<str>,
    parameters: Option<Arc<[usize]>>,
}

#[derive(Clone, Copy)]
pub(super) enum Entry {
    Loaded(Handle),
    Host(HostKernel),
}

impl Module {
    /// Compiles HIP source with hipRTC, with NVRTC, or for the CPU with the system's C++ compiler. `name` stands for the file
    /// in the compiler's messages.
    ///
    /// The same source serves all three; `docs/kernels.md` lists what differs. A device keeps the code of its last 64 sources, unless
    /// they include files from disk.
    pub fn compile(device: &Device, name: &str, source: &str) -> Result<Self> {
        Self::compile_with(device, &Source::new(name, source))
    }

    /// Like [`compile`](Self::compile), with defines, headers, options or template instances.
    pub fn compile_with(device: &Device, source: &Source) -> Result<Self> {
        let runtime = device.runtime()?;
        let compile = || match runtime.compile(&source.program(true)?) {
            // Retry without the prelude: the source may define its own `half`, say, which clashes with the prelude's.
            Err(error) if error.kind() == ErrorKind::Compile => {
                runtime.compile(&source.program(false)?).map_err(|_| error)
            }
            result => result,
        };
        let compiled = device.code().get_or_compile(source, compile)?;
        // SAFETY: a compiler made the code.
        let module = unsafe { runtime.module_load(&compiled.code) }?;
        let instances = source.instances.iter().cloned().zip(compiled.symbols.clone()).collect();
        Ok(Self::new(device, Code::Loaded(module, instances)))
    }

    /// Loads what `hipcc --genco` made, or `nvcc` with `--ptx`, `--cubin` or `--fatbin`. `hipModuleLoadData`.
    ///
    /// Code for another card is an error, and so is a file that is cut short or whose tables do not fit it. For a
    /// compressed bundle only the length is checked, and some versions of HIP abort if it has no code for the card.
    ///
    /// # Safety
    /// `code` comes from a compiler. These formats have no checksum, so damage within the machine code goes unnoticed.
    pub unsafe fn load(device: &Device, code: &[u8]) -> Result<Self> {
        if !device.info().compiles_kernels {
            return Err(Error::unsupported("the CPU cannot load a GPU's code", "give its source to `Module::compile`"));
        }
        // SAFETY: the caller's promise.
        let module = unsafe { device.runtime()?.module_load(code) };
        let module = module.map_err(|error| error.context(format!("cannot load code on {:?}", device.info().name)))?;
        Ok(Self::new(device, Code::Loaded(module, Vec::new())))
    }

    /// Makes a module of named host functions, for the CPU back end. It needs no compiler at run time.
    pub fn from_host(device: &Device, kernels: &[(&str, HostKernel)]) -> Result<Self> {
        if device.info().compiles_kernels {
            return Err(no_host_kernels());
        }
        let kernels = kernels.iter().map(|&(name, kernel)| (name.to_owned(), kernel)).collect();
        Ok(Self::new(device, Code::Host(kernels)))
    }

    fn new(device: &Device, code: Code) -> Self {
        Self(Arc::new(Inner { device: device.clone(), code, users: Users::default() }))
    }

    /// Looks up a kernel by its name in the source, such as `saxpy` or `physics::step<float>`, or by its symbol.
    ///
    /// Before CUDA 12.4 the driver cannot list kernels, so `name` must be an `extern "C"` kernel, a
    /// [`Source::instance`] or a symbol.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let (entry, parameters) = match &self.0.code {
            Code::Loaded(module, instances) => {
                let runtime = self.0.device.runtime()?;
                // SAFETY: the module is live.
                let symbols = unsafe { runtime.kernel_symbols(*module) }?;
                let symbol = c_string(kernel_name::symbol_of(name, instances, symbols.as_deref())?)?;
                // SAFETY: the module is live.
                let (handle, parameters) =
                    unsafe { runtime.module_kernel(*module, &symbol) }.map_err(|error| match error.kind() {
                        ErrorKind::Call => kernel_name::missing(name, error.cause()),
                        _ => error,
                    })?;
                (Entry::Loaded(handle), parameters)
            }
            Code::Host(kernels) => {
                let found = kernels.iter().find(|(known, _)| known == name);
                let (_, kernel) = found.ok_or_else(|| kernel_name::missing(name, "it is not listed"))?;
                (Entry::Host(*kernel), None)
            }
        };
        Ok(Kernel { module: self.clone(), entry, name: name.into(), parameters: parameters.map(Arc::from) })
    }

    /// A `__device__` or `__constant__` variable, as a buffer that keeps the module loaded. `hipModuleGetGlobal`.
    ///
    /// # Safety
    /// The module's kernels are sound with any values of `T` that you write to the variable.
    pub unsafe fn global<T: Pod>(&self, name: &str) -> Result<Buffer<T>> {
        let missing = |cause: &str| {
            let help = "check the name, and that it is declared outside any namespace and is not static";
            Error::invalid(format!("cannot find the variable {name:?}: {cause}"), help)
        };
        let Code::Loaded(module, _) = self.0.code else { return Err(missing("host kernels have none")) };
        // SAFETY: the module is live.
        let (address, bytes) = unsafe { self.0.device.runtime()?.module_global(module, &c_string(name)?) }
            .map_err(|error| if error.kind() == ErrorKind::Call { missing(error.cause()) } else { error })?;
        if size_of::<T>() == 0 || !bytes.is_multiple_of(size_of::<T>()) {
            let cause = format!("{name:?} has {bytes} bytes, which are not elements of {}", size_of::<T>());
            return Err(Error::invalid(cause, "ask for the type that the source declares"));
        }
        // SAFETY: the variable has that many bytes for as long as the module is loaded.
        unsafe { Buffer::from_raw(&self.0.device, address as *mut T, bytes / size_of::<T>(), self.clone()) }
    }

    pub(super) fn device(&self) -> &Device {
        &self.0.device
    }

    pub(super) fn users(&self) -> &Users {
        &self.0.users
    }
}

impl Kernel {
    /// The size in bytes of each parameter, which launches are checked against.
    ///
    /// `None` for a host kernel, before CUDA 12.4, and for an AMD bundle that is compressed or for a generic target.
    pub fn parameters(&self) -> Option<&[usize]> {
        self.parameters.as_deref()
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        if let Code::Loaded(module, _) = self.code {
            // SAFETY: this was the last reference, and `release` runs this after the work of every stream that used it.
            let unload = move |runtime: &dyn Runtime| unsafe { runtime.module_unload(module) };
            self.device
                .release("a module", &self.users, move |device| device.destroy_when_idle("a module", 0, None, unload));
        }
    }
}

impl_debug!(Module, |module| device = module.0.device);

impl_debug!(Kernel, |kernel| name = kernel.name, module = kernel.module);
