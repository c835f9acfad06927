//! A buffer with an allocation to itself. Allocators that pool memory cannot export it.

use std::alloc::Layout;

use ash::vk;

use super::{Check, Device, export};
use crate::{Error, ErrorKind, ExternalHandle, ExternalMemory, HandleKind, Result};

/// A Vulkan buffer whose memory another API can import. Most code wants [`SharedBuffer`](crate::SharedBuffer).
///
/// Whoever submits work that uses it must keep it until that work has run.
#[derive(Debug)]
pub struct Buffer {
    device: Device,
    raw: vk::Buffer,
    memory: vk::DeviceMemory,
    bytes: u64,
    /// Where the host sees it, or 0.
    address: usize,
    /// Set if `address` is our own allocation, which Vulkan imported.
    host_layout: Option<Layout>,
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
        let on_host = kind == HandleKind::HostPointer;
        let needed = if on_host {
            vk::ExternalMemoryFeatureFlags::IMPORTABLE
        } else {
            vk::ExternalMemoryFeatureFlags::EXPORTABLE
        };
        if !answer.external_memory_properties.external_memory_features.contains(needed) {
            return Err(Error::unsupported(format!("the Vulkan driver cannot share buffers as {kind:?}"), "update it"));
        }

        let (mut buffer, needs) = Self::unbound(device, bytes, flag)?;
        if on_host {
            let allocation_bytes = buffer.bind_host_memory(needs)?;
            let handle = ExternalHandle::HostPointer(buffer.address);
            return Ok((buffer, ExternalMemory { handle, allocation_bytes, dedicated: false }));
        }
        // Some drivers insist on a dedicated allocation for sharing, and all allow one.
        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().buffer(buffer.raw);
        let mut exported = vk::ExportMemoryAllocateInfo::default().handle_types(flag);
        let info = vk::MemoryAllocateInfo::default().push_next(&mut dedicated).push_next(&mut exported);
        buffer.bind(needs, &[vk::MemoryPropertyFlags::DEVICE_LOCAL], info)?;
        // SAFETY: the memory has just been allocated to be exported so.
        let handle = unsafe { export::memory(device, buffer.memory, kind) }?;
        Ok((buffer, ExternalMemory { handle, allocation_bytes: needs.size, dedicated: true }))
    }

    /// Device memory that is not shared.
    pub(crate) fn local(device: &Device, bytes: u64) -> Result<Self> {
        let (mut buffer, needs) = Self::unbound(device, bytes, Default::default())?;
        buffer.bind(needs, &[vk::MemoryPropertyFlags::DEVICE_LOCAL], Default::default()).map(|()| buffer)
    }

    /// Memory that the host can read and write at [`address`](Self::address).
    pub(crate) fn mapped(device: &Device, bytes: u64) -> Result<Self> {
        let (mut buffer, needs) = Self::unbound(device, bytes, Default::default())?;
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        buffer.bind(needs, &[visible | vk::MemoryPropertyFlags::HOST_CACHED, visible], Default::default())?;
        // SAFETY: the memory is host-visible and not yet mapped. Freeing it unmaps it.
        let pointer = unsafe { device.raw().map_memory(buffer.memory, 0, vk::WHOLE_SIZE, Default::default()) };
        buffer.address = pointer.check("vkMapMemory")? as usize;
        Ok(buffer)
    }

    fn unbound(
        device: &Device,
        bytes: u64,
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
        let info = vk::BufferCreateInfo::default().size(bytes).usage(device.buffer_usage()).push_next(&mut external);
        // SAFETY: the size is not zero, and the driver offers the handle type, if there is one.
        let raw = unsafe { device.raw().create_buffer(&info, None) }.check("vkCreateBuffer")?;
        let buffer = Self {
            device: device.clone(),
            raw,
            memory: vk::DeviceMemory::null(),
            bytes,
            address: 0,
            host_layout: None,
        };
        // SAFETY: the buffer is live.
        Ok((buffer, unsafe { device.raw().get_buffer_memory_requirements(raw) }))
    }

    /// Allocates memory with the first of `wishes` that the device can meet, and binds it.
    fn bind(
        &mut self,
        needs: vk::MemoryRequirements,
        wishes: &[vk::MemoryPropertyFlags],
        info: vk::MemoryAllocateInfo,
    ) -> Result<()> {
        let device = &self.device;
        // SAFETY: the physical device is the instance's.
        let memory = unsafe { device.instance().raw().get_physical_device_memory_properties(device.info().physical) };
        let allowed = || (0..memory.memory_type_count).filter(|index| needs.memory_type_bits >> index & 1 == 1);
        let with = |&wish| allowed().find(|&index| memory.memory_types[index as usize].property_flags.contains(wish));
        let none =
            || Error::unsupported(format!("the Vulkan driver has no {wishes:?} memory for this buffer"), "update it");
        let index = wishes.iter().find_map(with).ok_or_else(none)?;

        let mut addressable = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut info = info.allocation_size(needs.size).memory_type_index(index);
        if device.buffer_usage().contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS) {
            info = info.push_next(&mut addressable);
        }
        // SAFETY: the type and size are those that the buffer needs, and it is not yet bound.
        unsafe {
            self.memory = device.raw().allocate_memory(&info, None).check("vkAllocateMemory")?;
            device.raw().bind_buffer_memory(self.raw, self.memory, 0).check("vkBindBufferMemory")
        }
    }

    /// Allocates host memory, has Vulkan import it, and gives its size.
    fn bind_host_memory(&mut self, mut needs: vk::MemoryRequirements) -> Result<u64> {
        let (device, flag) = (self.device.clone(), vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT);
        let mut limits = vk::PhysicalDeviceExternalMemoryHostPropertiesEXT::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut limits);
        // SAFETY: the device has the extension.
        unsafe { device.instance().raw().get_physical_device_properties2(device.info().physical, &mut chain) };
        let page = limits.min_imported_host_pointer_alignment.max(4096);
        needs.size = needs.size.next_multiple_of(page);

        let no_room = || {
            Error::new(ErrorKind::OutOfMemory, format!("the host has no room for {} bytes", needs.size), "ask for less")
        };
        let layout = Layout::from_size_align(needs.size as usize, page as usize).map_err(|_| no_room())?;
        // SAFETY: the layout is not empty.
        let pointer = std::ptr::NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) }).ok_or_else(no_room)?.as_ptr();
        (self.address, self.host_layout) = (pointer as usize, Some(layout));

        let mut types = vk::MemoryHostPointerPropertiesEXT::default();
        let host = ash::ext::external_memory_host::Device::new(device.instance().raw(), device.raw());
        // SAFETY: the extension is enabled, and the pointer is aligned as it asks.
        let code = unsafe {
            (host.fp().get_memory_host_pointer_properties_ext)(host.device(), flag, pointer.cast(), &mut types)
        };
        code.result().check("vkGetMemoryHostPointerPropertiesEXT")?;
        needs.memory_type_bits &= types.memory_type_bits;
        let mut import = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(flag).host_pointer(pointer.cast());
        let info = vk::MemoryAllocateInfo::default().push_next(&mut import);
        self.bind(needs, &[vk::MemoryPropertyFlags::HOST_COHERENT], info).map(|()| needs.size)
    }

    /// The buffer itself.
    pub fn raw(&self) -> vk::Buffer {
        self.raw
    }

    /// Its size.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    pub(crate) fn address(&self) -> *mut u8 {
        self.address as *mut u8
    }

    /// Records a barrier on the whole buffer, between all commands and the host on both sides. It also moves the buffer
    /// between queue families, if they differ.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub(crate) unsafe fn barrier(&self, commands: vk::CommandBuffer, from_family: u32, to_family: u32) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let ownership = vk::BufferMemoryBarrier::default()
            .buffer(self.raw)
            .size(vk::WHOLE_SIZE)
            .src_queue_family_index(from_family)
            .dst_queue_family_index(to_family)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE);
        // A semaphore makes the device's writes visible to the device alone. The host needs a barrier of its own.
        let host = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE | Access::HOST_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (raw, all, none) = (self.device.raw(), Stage::ALL_COMMANDS, vk::DependencyFlags::empty());
        // SAFETY: the caller's promise.
        unsafe {
            if self.address != 0 {
                raw.cmd_pipeline_barrier(commands, all | Stage::HOST, all | Stage::HOST, none, &[host], &[], &[]);
            }
            raw.cmd_pipeline_barrier(commands, all, all, none, &[], &[ownership], &[]);
        }
    }

    /// Records a copy of all of `from`, which is as large, with barriers on both sides.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, and Vulkan owns both buffers.
    pub(crate) unsafe fn copy_from(&self, commands: vk::CommandBuffer, from: &Buffer) {
        let family = vk::QUEUE_FAMILY_IGNORED;
        // SAFETY: the caller's promise, and the range lies within both.
        unsafe {
            [from, self].iter().for_each(|buffer| buffer.barrier(commands, family, family));
            let whole = vk::BufferCopy::default().size(self.bytes.min(from.bytes));
            self.device.raw().cmd_copy_buffer(commands, from.raw, self.raw, &[whole]);
            [from, self].iter().for_each(|buffer| buffer.barrier(commands, family, family));
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: whoever submitted work on it has waited for that work. Null memory may be freed. Host memory goes
        // last, with the layout that it was allocated with.
        unsafe {
            self.device.raw().destroy_buffer(self.raw, None);
            self.device.raw().free_memory(self.memory, None);
            if let Some(layout) = self.host_layout {
                std::alloc::dealloc(self.address(), layout);
            }
        }
    }
}
