//! Kernels: compiling them, or on the CPU listing them, and launching them.

use std::ffi::{CString, c_void};
use std::sync::Arc;

use super::allocation::Allocation;
use super::backend::{Handle, Runtime};
use super::{Device, Stream, Users};
use crate::util::lock;
use crate::{Error, ErrorKind, Result};

/// A kernel for the CPU back end. It does the work of every thread in `threads`.
///
/// `arguments` points at a copy of what [`Stream::launch`] was given. One launch calls it on several cores at once.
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
    Compiled(Handle),
    Host(Vec<(String, HostKernel)>),
}

/// One kernel of a [`Module`], which it keeps loaded. `hipFunction_t`.
#[derive(Clone)]
pub struct Kernel {
    module: Module,
    handle: Handle,
}

impl Module {
    /// Compiles HIP source with hipRTC or NVRTC. `name` stands for the file in the compiler's messages.
    ///
    /// Declare each kernel `extern "C" __global__`, with one parameter. `<hip/hip_runtime.h>` may be included; no other
    /// header is sure to be there. The CPU compiles nothing: see [`from_host`](Self::from_host).
    pub fn compile(device: &Device, name: &str, source: &str) -> Result<Self> {
        let handle = device.runtime()?.module_compile(&c_string(name)?, &c_string(source)?)?;
        Ok(Self(Arc::new(Inner { device: device.clone(), code: Code::Compiled(handle), users: Users::default() })))
    }

    /// Makes a module of named host functions, for a device that does not
    /// [compile kernels](super::DeviceInfo::compiles_kernels).
    pub fn from_host(device: &Device, kernels: &[(&str, HostKernel)]) -> Result<Self> {
        if device.info().compiles_kernels {
            return Err(Error::unsupported(
                "a GPU cannot run host kernels",
                "give it HIP source, with `Module::compile`",
            ));
        }
        let kernels = kernels.iter().map(|&(name, kernel)| (name.to_owned(), kernel)).collect();
        Ok(Self(Arc::new(Inner { device: device.clone(), code: Code::Host(kernels), users: Users::default() })))
    }

    /// The kernel called `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let missing = |cause: &str| {
            Error::invalid(
                format!("cannot find the kernel {name:?}: {cause}"),
                "check the name, and that it is declared `extern \"C\"`",
            )
        };
        let handle = match &self.0.code {
            // SAFETY: the module is live.
            Code::Compiled(module) => unsafe { self.0.device.runtime()?.module_kernel(*module, &c_string(name)?) }
                .map_err(|error| if error.kind() == ErrorKind::Call { missing(error.cause()) } else { error })?,
            Code::Host(kernels) => {
                let (_, kernel) =
                    kernels.iter().find(|(known, _)| known == name).ok_or_else(|| missing("it is not listed"))?;
                Handle::new(*kernel as *mut ())
            }
        };
        Ok(Kernel { module: self.clone(), handle })
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text)
        .map_err(|error| Error::invalid(format!("the text has a NUL at byte {}", error.nul_position()), "remove it"))
}

impl Drop for Inner {
    fn drop(&mut self) {
        if let Code::Compiled(module) = self.code {
            // SAFETY: this was the last reference, and `release` runs this after the work of every stream that used it.
            let unload = move |runtime: &dyn Runtime| unsafe { runtime.module_unload(module) };
            self.device
                .release("a module", &self.users, move |device| device.destroy_when_idle("a module", 0, None, unload));
        }
    }
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// Blocks on each axis. At most 65,535 in y and z. With none, the launch does nothing.
    pub grid: [u32; 3],
    /// Threads in a block on each axis: 1 to 1024 in all.
    pub block: [u32; 3],
    /// The size of a block's `extern __shared__` array.
    pub shared_bytes: u32,
    /// Whether all the blocks run at once, so that they may wait for each other.
    pub cooperative: bool,
}

impl Launch {
    /// `grid` blocks of `block` threads.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, shared_bytes: 0, cooperative: false }
    }

    /// Enough blocks of `block` threads for at least `threads` on each axis.
    pub fn covering(threads: [u32; 3], block: [u32; 3]) -> Self {
        Self::new([0, 1, 2].map(|axis| threads[axis].div_ceil(block[axis].max(1))), block)
    }

    /// Sets [`shared_bytes`](Self::shared_bytes).
    pub fn with_shared_bytes(self, shared_bytes: u32) -> Self {
        Self { shared_bytes, ..self }
    }

    /// Sets [`cooperative`](Self::cooperative).
    pub fn cooperatively(self) -> Self {
        Self { cooperative: true, ..self }
    }

    /// The limits that all back ends share, so that what runs on the CPU runs on a GPU.
    fn check(&self) -> Result<()> {
        let Self { grid, block, .. } = *self;
        let threads: u128 = block.iter().map(|&side| u128::from(side)).product();
        let numbered = (0..3).all(|axis| grid[axis].checked_mul(block[axis]).is_some());
        if (1..=1024).contains(&threads)
            && block[2] <= 64
            && grid[0] < 1 << 31
            && grid[1].max(grid[2]) <= 65_535
            && numbered
        {
            return Ok(());
        }
        let help = "a block has 1 to 1024 threads, 64 at most in z; a grid has 65,535 blocks at most in y and z, and under 2³² threads an axis";
        Err(Error::invalid(format!("cannot launch {grid:?} blocks of {block:?} threads"), help))
    }
}

impl Stream {
    /// Queues a kernel whose one parameter is `arguments`. `hipModuleLaunchKernel`.
    ///
    /// # Safety
    /// `A` is laid out as the kernel's parameter, and the kernel stays within the memory that it is given. That memory
    /// is this stream's to use now. It belongs to a [`Buffer`](super::Buffer) of this device, or else stays allocated
    /// until the kernel has run; in a [`Graph`](super::Graph), it stays allocated until the graph's last launch.
    pub unsafe fn launch<A: Copy>(&self, kernel: &Kernel, launch: Launch, arguments: &A) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_using([], kernel, launch, arguments) }
    }

    /// # Safety
    /// As for [`launch`](Self::launch), except that `uses` are checked and kept alive.
    pub(super) unsafe fn launch_using<'a, A: Copy>(
        &self,
        uses: impl IntoIterator<Item = &'a Arc<Allocation>>,
        kernel: &Kernel,
        launch: Launch,
        arguments: &A,
    ) -> Result<()> {
        const {
            assert!(
                align_of::<A>() <= 16 && size_of::<A>() <= 4096,
                "a kernel takes 4096 bytes, aligned to 16, at most"
            )
        };
        self.device().require_own("the kernel", &kernel.module.0.device)?;
        launch.check()?;
        if launch.cooperative && !self.device().info().cooperative_launch {
            return Err(Error::unsupported(
                "this device has no cooperative launches",
                "split the kernel where its blocks wait",
            ));
        }
        if launch.cooperative && self.capture().is_some() && !self.device().runtime()?.captures_cooperative_launches() {
            let cause = format!("{} cannot put a cooperative launch in a graph", self.device().info().runtime);
            return Err(Error::unsupported(cause, "launch it outside the graph, or use ROCm 7.2 or later"));
        }
        match self.capture().map(lock).as_deref_mut() {
            Some(Some(captured)) => captured.modules.push(kernel.module.clone()),
            _ => self.join(&kernel.module.0.users),
        }
        self.enqueue(uses, |runtime, stream| match launch.grid.contains(&0) {
            true => Ok(()),
            // SAFETY: the kernel's module is loaded, and the caller vouches for the arguments.
            false => unsafe {
                runtime.launch(stream, kernel.handle, &launch, (&raw const *arguments).cast(), size_of::<A>())
            },
        })
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Module").field("device", &self.0.device).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Kernel").field("module", &self.module).finish_non_exhaustive()
    }
}
