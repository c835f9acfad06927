//! Memory that can be exported. A pooling allocator cannot provide it, so it is allocated directly.

use std::alloc::Layout;
use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use ash::vk;

use super::{Check, Device, export};
use crate::{Error, ErrorKind, ExternalHandle, ExternalMemory, HandleKind, Result};

/// One `VkDeviceMemory`, for one buffer or image.
#[derive(Debug)]
pub(super) struct SharedMemory {
    device: Device,
    pub raw: vk::DeviceMemory,
    /// For the CPU back end: the address of the host's memory, which Vulkan imported.
    pub host: Option<(usize, Layout)>,
    /// Keeps imported host memory alive, if someone else allocated it.
    _owner: Option<AssertUnwindSafe<Arc<dyn Any + Send + Sync>>>,
}

/// Returns the alignment that the address and the size of imported host memory must have.
pub(crate) fn host_page(device: &Device) -> u64 {
    let mut limits = vk::PhysicalDeviceExternalMemoryHostPropertiesEXT::default();
    if device.has_enabled(ash::ext::external_memory_host::NAME) {
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut limits);
        // SAFETY: the device has the extension.
        unsafe { device.instance().raw().get_physical_device_properties2(device.info().physical, &mut chain) };
    }
    limits.min_imported_host_pointer_alignment.max(4096)
}

impl SharedMemory {
    /// Allocates memory for the buffer or image in `dedicated`, and exports it as `kind`.
    pub fn export(
        device: &Device,
        needs: vk::MemoryRequirements,
        kind: HandleKind,
        mut dedicated: vk::MemoryDedicatedAllocateInfo,
    ) -> Result<(Self, ExternalMemory)> {
        let mut memory = Self { device: device.clone(), raw: vk::DeviceMemory::null(), host: None, _owner: None };
        if kind == HandleKind::HostPointer {
            let exported = memory.import_from_host(needs)?;
            return Ok((memory, exported));
        }
        // Some drivers insist on a dedicated allocation for sharing, and all allow one.
        let mut exportable = vk::ExportMemoryAllocateInfo::default().handle_types(export::memory_type(device, kind)?);
        let info = vk::MemoryAllocateInfo::default().push_next(&mut dedicated).push_next(&mut exportable);
        memory.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL, info)?;
        // SAFETY: the memory has just been allocated for export as `kind`.
        let handle = unsafe { export::memory(device, memory.raw, kind) }?;
        Ok((memory, ExternalMemory { handle, allocation_bytes: needs.size, dedicated: true }))
    }

    /// Imports the host memory at `address`, where `room` bytes are available.
    ///
    /// # Safety
    /// The device has `VK_EXT_external_memory_host` enabled. The memory starts on a [page](host_page), and lives as long as `owner`.
    pub unsafe fn import(
        device: &Device,
        mut needs: vk::MemoryRequirements,
        address: usize,
        room: usize,
        owner: Arc<dyn Any + Send + Sync>,
    ) -> Result<Self> {
        needs.size = needs.size.next_multiple_of(host_page(device));
        if needs.size > room as u64 {
            return Err(Error::unsupported(
                format!("the Vulkan driver wants {} bytes, not {room}", needs.size),
                "update it",
            ));
        }
        let mut memory = Self {
            device: device.clone(),
            raw: vk::DeviceMemory::null(),
            host: None,
            _owner: Some(AssertUnwindSafe(owner)),
        };
        // SAFETY: the caller's promise, and there is room.
        unsafe { memory.import_pages(needs, address as *mut u8) }?;
        Ok(memory)
    }

    /// Allocates host memory and imports it. The device has `VK_EXT_external_memory_host` enabled.
    fn import_from_host(&mut self, mut needs: vk::MemoryRequirements) -> Result<ExternalMemory> {
        let page = host_page(&self.device);
        needs.size = needs.size.next_multiple_of(page);

        let no_room = || {
            Error::new(ErrorKind::OutOfMemory, format!("the host has no room for {} bytes", needs.size), "ask for less")
        };
        let layout = Layout::from_size_align(needs.size as usize, page as usize).map_err(|_| no_room())?;
        // SAFETY: the layout is not empty.
        let pointer = std::ptr::NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) }).ok_or_else(no_room)?.as_ptr();
        self.host = Some((pointer as usize, layout));
        // SAFETY: those pages are freed only after the Vulkan memory.
        unsafe { self.import_pages(needs, pointer) }?;
        let handle = ExternalHandle::HostPointer(pointer as usize);
        Ok(ExternalMemory { handle, allocation_bytes: needs.size, dedicated: false })
    }

    /// # Safety
    /// `pointer` is the start of as many whole pages as `needs` asks for, which outlive this.
    unsafe fn import_pages(&mut self, mut needs: vk::MemoryRequirements, pointer: *mut u8) -> Result<()> {
        let device = &self.device;
        let flag = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;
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
        self.allocate(needs, vk::MemoryPropertyFlags::HOST_COHERENT, info)
    }

    fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        properties: vk::MemoryPropertyFlags,
        info: vk::MemoryAllocateInfo,
    ) -> Result<()> {
        let device = &self.device;
        // SAFETY: the physical device is the instance's.
        let memory = unsafe { device.instance().raw().get_physical_device_memory_properties(device.info().physical) };
        let suits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1
                && memory.memory_types[index as usize].property_flags.contains(properties)
        };
        let Some(index) = (0..memory.memory_type_count).find(suits) else {
            return Err(Error::unsupported(
                format!("the Vulkan driver has no {properties:?} memory for this"),
                "update it",
            ));
        };

        let mut addressable = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut info = info.allocation_size(needs.size).memory_type_index(index);
        if device.buffer_usage().contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS) {
            info = info.push_next(&mut addressable);
        }
        // SAFETY: the type is one of the device's, and the size is not zero.
        self.raw = unsafe { device.raw().allocate_memory(&info, None) }.check("vkAllocateMemory")?;
        Ok(())
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        // SAFETY: its buffer or image has gone. Null memory may be freed. Host memory goes last, with the layout that it
        // was allocated with.
        unsafe {
            self.device.raw().free_memory(self.raw, None);
            if let Some((address, layout)) = self.host {
                std::alloc::dealloc(address as *mut u8, layout);
            }
        }
    }
}
