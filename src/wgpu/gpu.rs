//! A wgpu device with its context.

use std::sync::Arc;

use super::api::hal::api::Vulkan;
use super::api::{Adapter, Backends, Device, DeviceDescriptor, Instance, InstanceDescriptor, Queue};
use super::errors::{at_once, not_vulkan};
use super::open::{borrow_device, borrow_instance, open_sharing};
use crate::hip::Backend;
use crate::{Context, ContextDesc, Error, Result, Survey};

/// A wgpu device, and a [`Context`] on the same Vulkan device. Clones share both.
///
/// Make any [`Ring`](crate::Ring) with that context, ask for its [`buffers`](Self::buffers) or [`textures`](Self::textures), and
/// give Vulkan's turns to [`submit`](Self::submit).
///
/// A slot that wgpu uses outside its turn, or after its ring has gone, has unspecified contents, but is still safe to
/// use. Write to a slot with recorded commands: `Queue::write_buffer` and `write_texture` run when wgpu chooses, which
/// may be outside the turn. Never end a pass on a slot with `StoreOp::Discard`: wgpu cannot clear a texture that it did
/// not create, and loses its device.
///
/// Only wgpu may submit to its Vulkan queue. So on this context, anything that would submit directly returns an error:
/// [`VulkanTurn::read`](crate::VulkanTurn::read) and `write`, and the module `display`.
///
/// On the CPU back end slots are always staged. If they were shared, use outside a turn would be a data race with the
/// stream's thread.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(super) context: Context,
    pub(super) device: Device,
    /// Our `QueueOwner` holds only a weak reference, to avoid a cycle: wgpu's queue keeps our slots alive while they are in use,
    /// and the slots keep the `QueueOwner` alive.
    pub(super) queue: Arc<Queue>,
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
        // SAFETY: the HAL instance is only read, and the clone keeps it alive.
        let ours = unsafe {
            borrow_instance(instance.as_hal::<Vulkan>().ok_or_else(not_vulkan)?.shared_instance(), instance.clone())
        }?;
        let adapters = at_once(instance.enumerate_adapters(Backends::VULKAN))?;
        let mut opened = None;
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
    ///
    /// wgpu enables the extension that shares memory by itself, but not the one for semaphores, so rings use the bridge.
    /// [`Ring::skipped`](crate::Ring::skipped) names what is missing. To have everything, create the device with
    /// [`sharing_extensions`](crate::vulkan::DeviceInfo::sharing_extensions), or let [`new`](Self::new) create it.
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
