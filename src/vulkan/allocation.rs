//! One `VkDeviceMemory`, for one buffer or image. Allocators that pool memory cannot export it.

use std::alloc::Layout;

use ash::vk;

use super::{Check, Device, export};
use crate::{Error, ErrorKind, ExternalHandle, ExternalMemory, HandleKind, Result};

#[derive(Debug)]
pub(super) struct Allocation {
    device: Device,
    pub raw: vk::DeviceMemory,
    pub bytes: u64,
    /// Where the host sees it, or 0.
    pub address: usize,
    /// Set if `address` is our own allocation, which Vulkan imported.
    host_layout: Option<Layout>,
}

impl Allocation {
    /// The device's own memory. `info` says whether it is dedicated or exported.
    pub fn local(device: &Device, needs: vk::MemoryRequirements, info: vk::MemoryAllocateInfo) -> Result<Self> {
        Self::empty(device).allocate(needs, &[vk::MemoryPropertyFlags::DEVICE_LOCAL], info)
    }

    /// Memory that can be exported as `kind`, for the buffer or image in `dedicated`.
    pub fn shared(
        device: &Device,
        needs: vk::MemoryRequirements,
        kind: HandleKind,
        mut dedicated: vk::MemoryDedicatedAllocateInfo,
    ) -> Result<Self> {
        if kind == HandleKind::HostPointer {
            return Self::imported_from_host(device, needs);
        }
        // Some drivers insist on a dedicated allocation for sharing, and all allow one.
        let mut exported = vk::ExportMemoryAllocateInfo::default().handle_types(export::memory_type(device, kind)?);
        Self::local(device, needs, vk::MemoryAllocateInfo::default().push_next(&mut dedicated).push_next(&mut exported))
    }

    /// # Safety
    /// It was made [`shared`](Self::shared) as `kind`, and this is its first export.
    pub unsafe fn export(&self, kind: HandleKind) -> Result<ExternalMemory> {
        let handle = match kind {
            HandleKind::HostPointer => ExternalHandle::HostPointer(self.address),
            // SAFETY: the caller's promise.
            _ => unsafe { export::memory(&self.device, self.raw, kind) }?,
        };
        Ok(ExternalMemory { handle, allocation_bytes: self.bytes, dedicated: kind != HandleKind::HostPointer })
    }

    /// Memory that the host can read and write.
    pub fn mapped(device: &Device, needs: vk::MemoryRequirements) -> Result<Self> {
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let wishes = [visible | vk::MemoryPropertyFlags::HOST_CACHED, visible];
        let mut allocation = Self::empty(device).allocate(needs, &wishes, Default::default())?;
        // SAFETY: the memory is host-visible and not yet mapped. Freeing it unmaps it.
        let pointer = unsafe { device.raw().map_memory(allocation.raw, 0, vk::WHOLE_SIZE, Default::default()) };
        allocation.address = pointer.check("vkMapMemory")? as usize;
        Ok(allocation)
    }

    /// The host's memory, which Vulkan imports. The device has `VK_EXT_external_memory_host` enabled.
    fn imported_from_host(device: &Device, mut needs: vk::MemoryRequirements) -> Result<Self> {
        let flag = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;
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
        let mut allocation = Self::empty(device);
        allocation.address = pointer as usize;
        allocation.host_layout = Some(layout);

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
        allocation.allocate(needs, &[vk::MemoryPropertyFlags::HOST_COHERENT], info)
    }

    pub fn empty(device: &Device) -> Self {
        Self { device: device.clone(), raw: vk::DeviceMemory::null(), bytes: 0, address: 0, host_layout: None }
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Allocates memory with the first of `wishes` that the device can meet.
    fn allocate(
        mut self,
        needs: vk::MemoryRequirements,
        wishes: &[vk::MemoryPropertyFlags],
        info: vk::MemoryAllocateInfo,
    ) -> Result<Self> {
        let device = &self.device;
        // SAFETY: the physical device is the instance's.
        let memory = unsafe { device.instance().raw().get_physical_device_memory_properties(device.info().physical) };
        let allowed = || (0..memory.memory_type_count).filter(|index| needs.memory_type_bits >> index & 1 == 1);
        let with = |&wish| allowed().find(|&index| memory.memory_types[index as usize].property_flags.contains(wish));
        let none = || Error::unsupported(format!("the Vulkan driver has no {wishes:?} memory for this"), "update it");
        let index = wishes.iter().find_map(with).ok_or_else(none)?;

        let mut addressable = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut info = info.allocation_size(needs.size).memory_type_index(index);
        if device.buffer_usage().contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS) {
            info = info.push_next(&mut addressable);
        }
        // SAFETY: the type is one of the device's, and the size is not zero.
        self.raw = unsafe { device.raw().allocate_memory(&info, None) }.check("vkAllocateMemory")?;
        self.bytes = needs.size;
        Ok(self)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: its buffer or image has gone. Null memory may be freed. Host memory goes last, with the layout that it
        // was allocated with.
        unsafe {
            self.device.raw().free_memory(self.raw, None);
            if let Some(layout) = self.host_layout {
                std::alloc::dealloc(self.address as *mut u8, layout);
            }
        }
    }
}
