//! Launching kernels.

use std::sync::Arc;

use super::allocation::Allocation;
use super::argument::{MOST_ALIGNMENT, MOST_BYTES, Packed};
use super::backend::Parameters;
use super::module::Entry;
use super::{Argument, Kernel, Stream};
use crate::util::lock;
use crate::{Error, Result};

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

    /// Checks the launch against the limits that all back ends share, so that what runs on the CPU runs on a GPU.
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
    /// Queues a kernel, with one [`Argument`] for each of its parameters. `hipModuleLaunchKernel`.
    ///
    /// Buffers and slices in the list are kept alive, and a ring's slot is checked for its turn. A wrong count or size
    /// is an error wherever the kernel's [`parameters`](Kernel::parameters) are known.
    ///
    /// ```no_run
    /// # use vkhip::hip::*;
    /// # fn f(stream: &Stream, saxpy: &Kernel, x: Buffer<f32>, y: Buffer<f32>) -> vkhip::Result<()> {
    /// // __global__ void saxpy(float a, const float* x, float* y, unsigned count)
    /// let count = x.len().min(y.len()) as u32;
    /// unsafe { stream.launch_with(saxpy, Launch::covering([count, 1, 1], [256, 1, 1]), &[&2f32, &x, &y, &count]) }
    /// # }
    /// ```
    ///
    /// # Safety
    /// Each argument has its parameter's type, and the kernel stays within the memory that it is given. Memory that is
    /// given by a [`DevicePtr`](super::DevicePtr) is as [`launch`](Self::launch) requires.
    pub unsafe fn launch_with(&self, kernel: &Kernel, launch: Launch, arguments: &[&dyn Argument]) -> Result<()> {
        let packed = Packed::new(arguments)?;
        if let Some(sizes) = kernel.parameters().filter(|sizes| *sizes != packed.sizes) {
            return Err(mismatch(kernel, &packed.sizes, what_to_change(sizes, &packed.sizes)));
        }
        let parameters = Parameters { pointers: &packed.pointers(), bytes: packed.bytes };
        // SAFETY: the caller's promise.
        unsafe { self.queue_launch(packed.uses.iter().copied(), kernel, launch, parameters) }
    }

    /// Queues a kernel whose one parameter is `arguments`.
    ///
    /// # Safety
    /// `A` is laid out as the kernel's parameter, and the kernel stays within the memory that it is given. This stream may use
    /// that memory now. The memory belongs to a [`Buffer`](super::Buffer) of this device, or else stays allocated until the
    /// kernel has run; in a [`Graph`](super::Graph), it stays allocated until the graph's last launch.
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
                align_of::<A>() <= MOST_ALIGNMENT && size_of::<A>() <= MOST_BYTES,
                "a kernel takes 4096 bytes, aligned to 16, at most"
            )
        };
        // It does no harm to give a kernel more than it reads.
        let reads_more = |sizes: &[usize]| sizes.len() > 1 || sizes.iter().any(|&size| size > size_of::<A>());
        if kernel.parameters().is_some_and(reads_more) {
            return Err(mismatch(
                kernel,
                &[size_of::<A>()],
                "use `launch_with`, with one argument per parameter".into(),
            ));
        }
        let parameters = Parameters { pointers: &[(&raw const *arguments).cast()], bytes: size_of::<A>() };
        // SAFETY: the caller's promise.
        unsafe { self.queue_launch(uses, kernel, launch, parameters) }
    }

    /// # Safety
    /// As for [`launch_with`](Self::launch_with).
    unsafe fn queue_launch<'a>(
        &self,
        uses: impl IntoIterator<Item = &'a Arc<Allocation>>,
        kernel: &Kernel,
        launch: Launch,
        parameters: Parameters,
    ) -> Result<()> {
        self.device().require_own("the kernel", kernel.module.device())?;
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
            _ => self.join(kernel.module.users()),
        }
        self.enqueue(uses, |runtime, stream| match kernel.entry {
            _ if launch.grid.contains(&0) => Ok(()),
            // SAFETY: the kernel's module is loaded, and the caller vouches for the arguments.
            Entry::Loaded(handle) => unsafe { runtime.launch(stream, handle, &launch, parameters) },
            // SAFETY: the caller vouches for the arguments.
            Entry::Host(function) => unsafe { runtime.launch_on_host(stream, function, &launch, parameters) },
        })
    }
}

fn mismatch(kernel: &Kernel, given: &[usize], help: String) -> Error {
    let (name, sizes) = (&kernel.name, kernel.parameters().unwrap_or_default());
    Error::invalid(format!("the kernel {name:?} has parameters of {sizes:?} bytes, and was given {given:?}"), help)
}

fn what_to_change(sizes: &[usize], given: &[usize]) -> String {
    match sizes.iter().zip(given).position(|(size, given)| size != given) {
        Some(at) if sizes.len() == given.len() => {
            format!(
                "give argument {} as {} bytes: a `float` needs an `f32`, such as `1f32`, and an `int` an `i32`",
                at + 1,
                sizes[at]
            )
        }
        _ => format!("give {} arguments, not {}", sizes.len(), given.len()),
    }
}
