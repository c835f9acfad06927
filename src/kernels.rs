//! Launching the per-cell kernels of `shaders/kernel.h`, on any back end.
//!
//! The viewer and the application both use it.

use crate::Result;
use crate::hip::{HostKernel, Kernel, Launch, Module, Stream};

/// One file's kernels, as source text and as host functions. The build generates one for each file, along with a struct for each
/// kernel's arguments.
pub struct Source {
    /// The file's name, for a compiler's messages.
    pub name: &'static str,
    /// The source that a GPU's compiler is given.
    pub text: &'static str,
    /// Each kernel's name, and its function for the CPU.
    pub host: &'static [(&'static str, HostKernel)],
}

/// The arguments of one kernel, laid out as its C struct is.
pub trait Arguments: Copy {
    /// The kernel's index in its `Source`.
    const INDEX: usize;
}

/// The Rust mirror of the struct that the `KERNEL` macro declares.
#[derive(Clone, Copy)]
#[repr(C)]
struct Cells<A> {
    width: u32,
    height: u32,
    arguments: A,
}

/// One file's kernels, ready to be launched on one stream.
#[derive(Clone)]
pub struct Kernels {
    stream: Stream,
    kernels: Vec<Kernel>,
}

impl Kernels {
    /// Loads the kernels of `source` for the device of `stream`.
    pub fn load(stream: &Stream, source: &Source) -> Result<Self> {
        let device = stream.device();
        let module = match device.info().compiles_kernels {
            true => Module::compile(device, source.name, source.text),
            false => Module::from_host(device, source.host),
        }?;
        let kernels = source.host.iter().map(|(name, _)| module.kernel(name)).collect::<Result<_>>()?;
        Ok(Self { stream: stream.clone(), kernels })
    }

    /// Queues the kernel that takes `arguments`, on a rectangle of cells.
    ///
    /// # Safety
    /// `A` is from the source that was loaded, and each cell stays within the buffers that `arguments` points to.
    pub unsafe fn launch<A: Arguments>(&self, sides: [usize; 2], arguments: A) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_on(&self.stream, sides, arguments) }
    }

    /// Like [`launch`](Self::launch), but on another stream, such as one that is capturing a graph.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch). The buffers outlive the graph's last launch.
    pub unsafe fn launch_on<A: Arguments>(&self, stream: &Stream, sides: [usize; 2], arguments: A) -> Result<()> {
        let [width, height] = sides.map(|side| side as u32);
        let cells = Cells { width, height, arguments };
        let block = if height == 1 { [256, 1, 1] } else { [64, 4, 1] };
        // SAFETY: the build has checked `A` against the kernel's struct, and the caller vouches for the buffers.
        unsafe { stream.launch(&self.kernels[A::INDEX], Launch::covering([width, height, 1], block), &cells) }
    }
}
