//! A buffer with an allocation to itself, which may be exported.

use ash::vk;

use super::allocation::Allocation;
use super::{Check, Device, export};
use crate::{Error, ExternalMemory, HandleKind, Result};

/// A Vulkan buffer, with every usage of Vulkan 1.0. To share one, most code wants [`SharedBuffer`](crate::SharedBuffer).
///
/// Whoever submits work that uses it must keep it until that work has run, as [`Device::keep`] does.
#[derive(Debug)]
pub struct Buffer {
    raw: vk::Buffer,
    bytes: u64,
    memory: Allocation,
}

impl Buffer {
    /// Allocates at least one byte of device memory, and exports it as `kind`.
    ///
    /// For [`HandleKind::HostPointer`] it is host memory, which Vulkan imports; the result is the same.
    pub fn export(device: &Device, bytes: u64, kind: HandleKind) -> Result<(Self, ExternalMemory)> {
        let flag = export::memory_type(device, kind)?;
        let query = vk::PhysicalDeviceExternalBufferInfo::default().usage(device.buffer_usage()).handle_type(flag);
        let mut answer = vk::ExternalBufferProperties::default();
        // SAFETY: the physical device is the instance's.
        unsafe {
            device.instance().raw().get_physical_device_external_buffer_properties(
                device.info().physical,
                &query,
                &mut answer,
            )
        };
        if !export::is_shareable(flag, answer.external_memory_properties) {
            return Err(Error::unsupported(format!("the Vulkan driver cannot share buffers as {kind:?}"), "update it"));
        }
        let buffer = Self::create(device, bytes, flag, |raw, needs| {
            Allocation::shared(device, needs, kind, vk::MemoryDedicatedAllocateInfo::default().buffer(raw))
        })?;
        // SAFETY: the memory has just been allocated to be exported so.
        unsafe { buffer.memory.export(kind) }.map(|memory| (buffer, memory))
    }

    /// Allocates at least one byte of device memory that is not shared, with unspecified contents.
    pub fn local(device: &Device, bytes: u64) -> Result<Self> {
        Self::create(device, bytes, Default::default(), |_, needs| Allocation::local(device, needs, Default::default()))
    }

    /// Allocates at least one byte of memory that the host can [read](Self::contents), and fills it with zeros.
    pub fn mapped(device: &Device, bytes: u64) -> Result<Self> {
        let buffer = Self::create(device, bytes, Default::default(), |_, needs| Allocation::mapped(device, needs))?;
        // SAFETY: that much is mapped, and nothing else has it yet.
        unsafe { buffer.address().write_bytes(0, bytes as usize) };
        Ok(buffer)
    }

    fn create(
        device: &Device,
        bytes: u64,
        shared_as: vk::ExternalMemoryHandleTypeFlags,
        allocate: impl FnOnce(vk::Buffer, vk::MemoryRequirements) -> Result<Allocation>,
    ) -> Result<Self> {
        let (name, most) = (&device.info().name, device.info().max_allocation_bytes);
        if bytes == 0 || bytes > most {
            return Err(Error::invalid(
                format!("a buffer on {name:?} holds 1 to {most} bytes, not {bytes}"),
                "change its size",
            ));
        }
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(shared_as);
        // wgpu takes whole words, and binds an empty slice just past them.
        let room = if device.is_lent() { bytes.next_multiple_of(4) + 4 } else { bytes };
        let info = vk::BufferCreateInfo::default().size(room).usage(device.buffer_usage()).push_next(&mut external);
        // SAFETY: the size is not zero, and the driver offers the handle type, if there is one.
        let raw = unsafe { device.raw().create_buffer(&info, None) }.check("vkCreateBuffer")?;
        let mut buffer = Self { raw, bytes, memory: Allocation::empty(device) };
        // SAFETY: the buffer is live and not yet bound, and the memory is allocated to meet its needs.
        unsafe {
            buffer.memory = allocate(raw, device.raw().get_buffer_memory_requirements(raw))?;
            device.raw().bind_buffer_memory(raw, buffer.memory.raw, 0).check("vkBindBufferMemory")?;
        }
        Ok(buffer)
    }

    /// The buffer itself.
    pub fn raw(&self) -> vk::Buffer {
        self.raw
    }

    /// Its size.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Its bytes, or none if the host cannot see them.
    ///
    /// # Safety
    /// No work writes to it while they are borrowed, and a [barrier](Device::barrier) has followed its last write.
    pub unsafe fn contents(&self) -> &[u8] {
        if self.address().is_null() {
            return &[];
        }
        // SAFETY: that much is mapped for as long as the buffer lives, and the caller keeps writers away.
        unsafe { std::slice::from_raw_parts(self.address(), self.bytes as usize) }
    }

    pub(crate) fn device(&self) -> &Device {
        self.memory.device()
    }

    /// Where the host sees it, or null.
    pub(crate) fn address(&self) -> *mut u8 {
        self.memory.address as *mut u8
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: whoever submitted work on it has waited for that work.
        unsafe { self.device().raw().destroy_buffer(self.raw, None) };
    }
}
