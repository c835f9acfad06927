//! A buffer with its memory, which may be exported.

use std::any::Any;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::private_memory::PrivateMemory;
use super::shared_memory::SharedMemory;
use super::{Check, Device, export};
use crate::{Error, ExternalMemory, HandleKind, Result};

/// A Vulkan buffer, with every usage of Vulkan 1.0. To share one, most code wants [`SharedBuffer`](crate::SharedBuffer).
///
/// Whoever submits work that uses it must keep it until that work has run, as [`Device::keep`] does.
#[derive(Debug)]
pub struct Buffer {
    raw: vk::Buffer,
    bytes: u64,
    /// The host address of the buffer's memory, or 0 if the host cannot see it.
    address: usize,
    /// Exactly one of `shared` and `private` holds the buffer's memory.
    shared: Option<SharedMemory>,
    private: Option<PrivateMemory>,
    device: Device,
}

impl Buffer {
    /// Allocates `bytes` of device memory, at least one, and exports it as `kind`.
    ///
    /// For [`HandleKind::HostPointer`] this allocates host memory, which Vulkan imports; the result is used the same way.
    pub fn export(device: &Device, bytes: u64, kind: HandleKind) -> Result<(Self, ExternalMemory)> {
        Self::export_with_margin(device, bytes, 0, kind)
    }

    /// Like [`export`](Self::export), with `margin` spare bytes after the buffer's end.
    pub(crate) fn export_with_margin(
        device: &Device,
        bytes: u64,
        margin: u64,
        kind: HandleKind,
    ) -> Result<(Self, ExternalMemory)> {
        let (mut buffer, needs) = Self::create(device, bytes, margin, Self::shareable_as(device, kind)?)?;
        let dedicated = vk::MemoryDedicatedAllocateInfo::default().buffer(buffer.raw);
        let (memory, exported) = SharedMemory::export(device, needs, kind, dedicated)?;
        buffer.address = memory.host.map_or(0, |(address, _)| address);
        buffer.bind(memory)?;
        Ok((buffer, exported))
    }

    /// Makes a buffer in the host memory at `address`, where `room` bytes are available.
    ///
    /// # Safety
    /// The memory starts on a [page](super::host_page), and lives as long as `owner`.
    pub(crate) unsafe fn import_host(
        device: &Device,
        bytes: u64,
        address: usize,
        room: usize,
        owner: Arc<dyn Any + Send + Sync>,
    ) -> Result<Self> {
        let (mut buffer, needs) = Self::create(device, bytes, 0, Self::shareable_as(device, HandleKind::HostPointer)?)?;
        buffer.address = address;
        // SAFETY: the caller's promise. A device without the extension has been refused.
        buffer.bind(unsafe { SharedMemory::import(device, needs, address, room, owner) }?)?;
        Ok(buffer)
    }

    fn bind(&mut self, memory: SharedMemory) -> Result<()> {
        let memory = self.shared.insert(memory);
        // SAFETY: the buffer is not yet bound, and the memory meets its needs.
        unsafe { self.device.raw().bind_buffer_memory(self.raw, memory.raw, 0) }.check("vkBindBufferMemory")
    }

    /// Returns Vulkan's handle type for `kind`, or an error if the device cannot share buffers that way.
    fn shareable_as(device: &Device, kind: HandleKind) -> Result<vk::ExternalMemoryHandleTypeFlags> {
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
        Ok(flag)
    }

    /// Allocates `bytes`, at least one, of device memory that is not shared, with unspecified contents.
    pub fn local(device: &Device, bytes: u64) -> Result<Self> {
        Self::private(device, bytes, MemoryLocation::GpuOnly)
    }

    /// Allocates `bytes`, at least one, of memory that the host can [read](Self::contents), and fills it with zeros.
    pub fn mapped(device: &Device, bytes: u64) -> Result<Self> {
        let buffer = Self::private(device, bytes, MemoryLocation::GpuToCpu)?;
        // SAFETY: `bytes` bytes are mapped, and nothing else has the buffer yet.
        unsafe { buffer.address().write_bytes(0, bytes as usize) };
        Ok(buffer)
    }

    fn private(device: &Device, bytes: u64, location: MemoryLocation) -> Result<Self> {
        let (mut buffer, needs) = Self::create(device, bytes, 0, Default::default())?;
        let allocation = &buffer.private.insert(PrivateMemory::new(device, needs, location, true)?).allocation;
        if location != MemoryLocation::GpuOnly {
            buffer.address = allocation.mapped_ptr().map_or(0, |pointer| pointer.as_ptr() as usize);
        }
        // SAFETY: the buffer is not yet bound, and the memory meets its needs.
        let bound = unsafe { device.raw().bind_buffer_memory(buffer.raw, allocation.memory(), allocation.offset()) };
        bound.check("vkBindBufferMemory")?;
        Ok(buffer)
    }

    /// Creates a buffer with no memory bound, and returns it with its memory requirements.
    fn create(
        device: &Device,
        bytes: u64,
        margin: u64,
        shared_as: vk::ExternalMemoryHandleTypeFlags,
    ) -> Result<(Self, vk::MemoryRequirements)> {
        let (name, most) = (&device.info().name, device.info().max_allocation_bytes);
        if bytes == 0 || bytes > most {
            return Err(Error::invalid(
                format!("a buffer on {name:?} holds 1 to {most} bytes, not {bytes}"),
                "change its size",
            ));
        }
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(shared_as);
        // wgpu needs a whole number of 4-byte words, and may bind an empty slice just past the last.
        let room = if device.has_queue_owner() { bytes.next_multiple_of(4) + 4 } else { bytes };
        let info =
            vk::BufferCreateInfo::default().size(room + margin).usage(device.buffer_usage()).push_next(&mut external);
        // SAFETY: the size is not zero, and the driver offers the handle type, if there is one.
        let raw = unsafe { device.raw().create_buffer(&info, None) }.check("vkCreateBuffer")?;
        // SAFETY: the buffer has just been created.
        let needs = unsafe { device.raw().get_buffer_memory_requirements(raw) };
        Ok((Self { raw, bytes, address: 0, shared: None, private: None, device: device.clone() }, needs))
    }

    /// The buffer itself.
    pub fn raw(&self) -> vk::Buffer {
        self.raw
    }

    /// The buffer's size in bytes.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The buffer's bytes, or an empty slice if the host cannot see them.
    ///
    /// # Safety
    /// No work writes to the buffer while the bytes are borrowed, and a [barrier](Device::barrier) has followed its last write.
    pub unsafe fn contents(&self) -> &[u8] {
        if self.address().is_null() {
            return &[];
        }
        // SAFETY: the whole buffer is mapped for as long as it lives, and the caller keeps writers away.
        unsafe { std::slice::from_raw_parts(self.address(), self.bytes as usize) }
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    /// The host address of the buffer's memory, or null if the host cannot see it.
    pub(crate) fn address(&self) -> *mut u8 {
        self.address as *mut u8
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: whoever submitted work on the buffer has waited for that work.
        unsafe { self.device().raw().destroy_buffer(self.raw, None) };
    }
}
