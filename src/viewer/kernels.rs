//! The host's side of `kernels.c`.

use std::ffi::c_void;

use bytemuck::NoUninit;

use crate::Result;
use crate::hip::{Argument, Device, Kernel, Launch, Module, Stream, Threads};

const SOURCE: &str = include_str!("kernels.c");
const NAMES: [&str; 3] = ["vkhip_gather", "vkhip_extremes", "vkhip_paint"];

unsafe extern "C-unwind" {
    fn vkhip_gather(arguments: *const c_void, threads: &Threads);
    fn vkhip_extremes(arguments: *const c_void, threads: &Threads);
    fn vkhip_paint(arguments: *const c_void, threads: &Threads);
}

/// What a kernel is to do. Each is described in `kernels.c`.
pub(super) trait Job: NoUninit {
    const KERNEL: usize;
    fn count(&self) -> u32;
}

macro_rules! jobs {
    ($($kernel:literal: struct $name:ident($bytes:literal) { $($field:ident: $type:ty),* })*) => {$(
        #[derive(Clone, Copy, Default, NoUninit)]
        #[repr(C)]
        pub(super) struct $name {
            $(pub $field: $type),*
        }
        const _: () = assert!(size_of::<$name>() == $bytes);

        impl Job for $name {
            const KERNEL: usize = $kernel;
            fn count(&self) -> u32 {
                self.count
            }
        }
    )*};
}

jobs! {
    0: struct Gather(80) {
        first: i64, strides: [i64; 4], count: u32, axes: u32, sizes: [u32; 4], bytes: u32, aligned: u32, swapped: u32, unused: u32
    }
    1: struct Extremes(24) { count: u32, number: u32, len: u32, each: u32, start: u32, step: u32 }
    2: struct Paint(104) {
        scale: f64, low: f64, span: f64, left: f64, top: f64, step: f64, count: u32, picture_width: u32, number: u32, columns: u32,
        sizes: [u32; 4], strides: [u32; 4], taps: u32, lines: u32
    }
}

#[derive(Clone)]
pub(super) struct Kernels {
    device: Device,
    kernels: Vec<Kernel>,
}

impl Kernels {
    pub fn load(device: &Device) -> Result<Self> {
        let module = match device.info().compiles_kernels {
            true => Module::compile(device, "viewer.hip", SOURCE),
            false => Module::from_host(
                device,
                &[(NAMES[0], vkhip_gather), (NAMES[1], vkhip_extremes), (NAMES[2], vkhip_paint)],
            ),
        }?;
        Ok(Self {
            device: device.clone(),
            kernels: NAMES.iter().map(|name| module.kernel(name)).collect::<Result<_>>()?,
        })
    }

    pub fn require_for(&self, stream: &Stream) -> Result<()> {
        self.device.require_own("the stream", stream.device())
    }

    /// `memory` is what it reads, what it writes and the colours.
    ///
    /// # Safety
    /// The job stays within those.
    pub unsafe fn run<J: Job>(&self, stream: &Stream, job: J, [from, to, colours]: [&dyn Argument; 3]) -> Result<()> {
        let launch = Launch::covering([job.count(), 1, 1], [256, 1, 1]);
        // SAFETY: the caller's promise, and every kernel has these parameters.
        unsafe { stream.launch_with(&self.kernels[J::KERNEL], launch, &[&job, from, to, colours]) }
    }
}
