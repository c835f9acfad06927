//! A ring's slots as wgpu's buffers and textures, with no `unsafe`. It needs the Cargo feature `wgpu-31`.
//!
//! [`Gpu::new`] opens a wgpu device and a [`Context`] on it. Make any [`Ring`](crate::Ring) with that context, ask for
//! its [`buffers`](Gpu::buffers) or [`textures`](Gpu::textures), and give Vulkan's turns to [`Gpu::submit`].
//! `docs/images.md` has a whole program that post-processes a rendered frame with a kernel.
//!
//! ```
//! use vkhip::wgpu::Gpu;
//! use vkhip::{Flow, Ring, RingDesc, hip::Stream};
//!
//! let gpu = Gpu::new()?;
//! let stream = Stream::new(gpu.context().hip())?;
//! let mut ring = Ring::<u32>::new(gpu.context(), &stream, &RingDesc::new(4).slots(1).flow(Flow::Both))?;
//! let buffers = gpu.buffers(&ring)?;
//!
//! let turn = ring.stream_turn()?;
//! stream.fill(turn.slice(), 7)?;
//! turn.hand_over()?;
//!
//! let turn = ring.vulkan_turn()?;
//! let mut encoder = gpu.device().create_command_encoder(&Default::default());
//! encoder.clear_buffer(&buffers[turn.index()], 8, None);
//! gpu.submit(turn, [encoder.finish()])?;
//!
//! assert_eq!(stream.download(ring.stream_turn()?.slice())?, [7, 7, 0, 0]);
//! # Ok::<(), vkhip::Error>(())
//! ```
//!
//! A slot that wgpu uses outside its turn, or after its ring has gone, has unspecified contents, but is still safe to
//! use. Write to a slot with recorded commands: `Queue::write_buffer` and `write_texture` run when wgpu chooses, which
//! may be outside the turn. Never end a pass on a slot with `StoreOp::Discard`: wgpu cannot clear a texture that it did
//! not create, and loses its device.
//!
//! Only wgpu may submit to its Vulkan queue. So on this context, whatever would submit to it directly returns an
//! error: [`VulkanTurn::read`](crate::VulkanTurn::read) and `write`, and the module `display`.
//!
//! On the CPU back end slots are always staged. If they were shared, use outside a turn would be a data race with the
//! stream's thread.
//!
//! # With a device that you already have
//!
//! Under Bevy or eframe, give their device and queue to [`Gpu::from_device`]. wgpu enables the extension that shares
//! memory with a GPU by itself, but on Linux not the one for semaphores, so rings use the bridge. Without the one for
//! memory they are staged. [`Ring::skipped`](crate::Ring::skipped) names what is missing. To have every extension,
//! create the device with [`sharing_extensions`](crate::vulkan::DeviceInfo::sharing_extensions): Bevy's
//! `raw_vulkan_init` takes a callback for that, and eframe takes a whole [`Gpu`]'s parts as `WgpuSetup::Existing`. The
//! framework must use wgpu 31 too.

mod open;
mod queue_owner;
mod slots;
mod submit;

use std::sync::Arc;

/// The wgpu crate, in the version that this module uses.
pub use ::wgpu as api;
use ::wgpu::hal::api::Vulkan;
use ::wgpu::{Adapter, Backends, Device, DeviceDescriptor, Instance, InstanceDescriptor, Queue};
use open::{borrow_device, borrow_instance, open_sharing};
pub use slots::image_desc;
pub use submit::VulkanTurns;

use crate::hip::Backend;
use crate::{Context, ContextDesc, Error, ErrorKind, Result, Survey};

/// A wgpu device, and a [`Context`] on the same Vulkan device. Clones share both.
#[derive(Clone, Debug)]
pub struct Gpu {
    context: Context,
    device: Device,
    /// Our queue owner has only a weak reference. wgpu's queue keeps our slots while they are in use, and they keep that.
    queue: Arc<Queue>,
    opened: Option<(Instance, Adapter)>,
}

impl Gpu {
    /// Opens the best pair of devices, with wgpu's default features and limits.
    pub fn new() -> Result<Self> {
        Self::with(&ContextDesc::new(), &DeviceDescriptor::default())
    }

    /// Opens the best pair that meets `desc`, and creates wgpu's device from `device`.
    ///
    /// wgpu sets Vulkan up, so `desc` cannot ask for extensions, features or validation. wgpu's environment variables,
    /// such as `WGPU_VALIDATION`, are obeyed.
    pub fn with(desc: &ContextDesc, device: &DeviceDescriptor) -> Result<Self> {
        if desc.sets_up_vulkan() {
            let cause = "wgpu chooses its own extensions, features and validation";
            return Err(Error::invalid(cause, "ask for those in the `DeviceDescriptor`, or with `WGPU_VALIDATION`"));
        }
        Backend::preload(&desc.backends);
        let from_variables = InstanceDescriptor::new_without_display_handle_from_env();
        let instance = Instance::new(InstanceDescriptor { backends: Backends::VULKAN, ..from_variables });
        // SAFETY: it is only read, and the clone keeps it alive.
        let ours = unsafe {
            borrow_instance(instance.as_hal::<Vulkan>().ok_or_else(not_vulkan)?.shared_instance(), instance.clone())
        }?;
        let (adapters, mut opened) = (at_once(instance.enumerate_adapters(Backends::VULKAN))?, None);
        let context = Context::first_of(Survey::new(&ours, &desc.backends)?, desc, |pair| {
            let hip = desc.open_hip(pair)?;
            let (adapter, device, queue) = open_sharing(&adapters, &pair.vulkan, device)?;
            let (vulkan, queue) = borrow_device(&device, &queue)?;
            opened = Some((adapter, device, queue));
            Ok(desc.join(vulkan, hip))
        })?;
        let (adapter, device, queue) = opened.ok_or_else(not_vulkan)?;
        Ok(Self { context, device, queue, opened: Some((instance, adapter)) })
    }

    /// Finds the compute device for a wgpu device that you have, which must be on Vulkan.
    pub fn from_device(device: &Device, queue: &Queue) -> Result<Self> {
        let (vulkan, queue) = borrow_device(device, queue)?;
        Ok(Self { context: Context::for_vulkan(vulkan)?, device: device.clone(), queue, opened: None })
    }

    /// The context, to make streams and rings with. Keep this `Gpu` for as long as you make image rings.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// wgpu's device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// wgpu's queue, for work that uses no slot.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// wgpu's instance, for surfaces. `None` if the device was yours.
    pub fn instance(&self) -> Option<&Instance> {
        self.opened.as_ref().map(|(instance, _)| instance)
    }

    /// wgpu's adapter. `None` if the device was yours.
    pub fn adapter(&self) -> Option<&Adapter> {
        self.opened.as_ref().map(|(_, adapter)| adapter)
    }
}

fn not_vulkan() -> Error {
    Error::new(
        ErrorKind::NoDevice,
        "wgpu is not running on Vulkan",
        "install a Vulkan driver, and ask wgpu for `Backends::VULKAN`",
    )
}

/// Outside a browser, wgpu's futures are ready when they are made.
fn at_once<T>(future: impl Future<Output = T>) -> Result<T> {
    match std::pin::pin!(future).poll(&mut std::task::Context::from_waker(std::task::Waker::noop())) {
        std::task::Poll::Ready(value) => Ok(value),
        std::task::Poll::Pending => Err(not_vulkan()),
    }
}

/// Gives what wgpu objects to during `calls` as an error. By default it would panic.
fn caught<T>(device: &Device, calls: impl FnOnce() -> T) -> Result<T> {
    use ::wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let kinds =
        [(Internal, ErrorKind::Call), (OutOfMemory, ErrorKind::OutOfMemory), (Validation, ErrorKind::InvalidArgument)];
    let scopes = kinds.map(|(filter, kind)| (device.push_error_scope(filter), kind));
    // It panics whatever the scopes if the device has been lost.
    let mut result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(calls)).map_err(|_| lost());
    for (scope, kind) in scopes.into_iter().rev() {
        if let Ok(Some(error)) = at_once(scope.pop()) {
            result = Err(Error::new(
                kind,
                format!("wgpu refused: {}", error.to_string().trim_end()),
                "see wgpu's reason above",
            ));
        }
    }
    result
}

fn lost() -> Error {
    Error::new(ErrorKind::DeviceLost, "wgpu's device has been lost or destroyed", "open it again")
}
