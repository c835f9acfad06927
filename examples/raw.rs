//! Vulkan–HIP interop from the first call to the screen, with nothing of vkhip. It needs Linux, a GPU, ash, winit and libloading.
//!
//! 1. Load HIP and hipBLASLt, or on NVIDIA their twins, CUDA and cuBLASLt.
//! 2. Find the GPU that both APIs see, and create a Vulkan device on it.
//! 3. Allocate a buffer and a timeline semaphore in Vulkan, and import them into HIP.
//! 4. In each frame, multiply a picture into that buffer, and have Vulkan copy it to the swapchain.
//!
//! The two sides take turns by one semaphore. In frame n, counted from 0:
//!
//! ```text
//! HIP     waits for 2n      multiplies   signals 2n + 1
//! Vulkan  waits for 2n + 1  copies       signals 2n + 2
//! ```
//!
//! Those steps are the first two thirds of the file. The rest is the matmul, and an ordinary swapchain.
//!
//! A data-centre GPU may crash on a swapchain under a virtual X server. Steps 1 to 3, and a check of one frame, come before that.
//!
//! There is one buffer, so each side rests while the other works. An engine would rotate two or three.

use std::cell::Cell;
use std::f32::consts::TAU;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use ash::vk::ImageLayout as Layout;
use ash::{ext, khr, vk};
use libloading::Library;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const WIDTH: usize = 384;
const HEIGHT: usize = 256;
/// A pixel is four floats.
const PICTURE_BYTES: u64 = (WIDTH * HEIGHT * 16) as u64;
/// The longest wait, in nanoseconds.
const TIMEOUT: u64 = 20_000_000_000;

fn main() -> Result<()> {
    // ROCm is loaded before Vulkan, since it may bring a newer libstdc++ than Vulkan's driver would load.
    let hip = Hip::load().ok_or("there is no GPU with HIP or CUDA; the example `particles` runs without one")?;
    let vulkan = Vulkan::new(&hip)?;
    let mut shared = Shared::new(&hip, &vulkan)?;
    let sync = if shared.imported.is_some() { "a shared semaphore" } else { "the bridge" };
    println!("sharing memory on {}, with {sync}", vulkan.name);
    shared.check_the_first_frame()?;
    println!("Vulkan read the right product");

    let mut app = App { shared, screen: None, result: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.result
}

// ---- 1. HIP or CUDA ----

/// A stream, an import, a device's pointer or a matmul's descriptor.
type Handle = *mut c_void;

unsafe extern "C" {
    fn close(fd: i32) -> i32;
}

struct Vendor {
    is_amd: bool,
    /// The variable that names the folder of its toolkit, and the usual folder.
    toolkit: [&'static str; 2],
    runtime: &'static [&'static str],
    blas: &'static [&'static str],
    /// `HIPBLAS_COMPUTE_32F`. The two matmul libraries differ in nearly every constant, so never cast one's to the other's.
    compute_in_f32: u32,
}

const AMD: Vendor = Vendor {
    is_amd: true,
    toolkit: ["ROCM_PATH", "/opt/rocm"],
    runtime: &["libamdhip64.so.7", "libamdhip64.so.6"],
    blas: &["libhipblaslt.so.1", "libhipblaslt.so.0"],
    compute_in_f32: 2,
};

const NVIDIA: Vendor = Vendor {
    is_amd: false,
    toolkit: ["CUDA_PATH", "/usr/local/cuda"],
    runtime: &["libcuda.so.1"],
    blas: &["libcublasLt.so.13", "libcublasLt.so.12"],
    compute_in_f32: 68,
};

// These structs and constants are the same in HIP and in CUDA.
const OPAQUE_FD: u32 = 1;
const TIMELINE_SEMAPHORE_FD: u32 = 9;
const DEDICATED: u32 = 1;
const NON_BLOCKING: u32 = 1;
const REAL_F32: u32 = 0;

/// The union in an import's description, as a file descriptor.
#[derive(Default)]
#[repr(C, align(8))]
struct Descriptor {
    fd: i32,
    rest: [u32; 3],
}

/// `hipExternalMemoryHandleDesc`
#[derive(Default)]
#[repr(C)]
struct MemoryDesc {
    kind: u32,
    handle: Descriptor,
    size: u64,
    flags: u32,
    reserved: [u32; 16],
}

/// `hipExternalMemoryBufferDesc`
#[derive(Default)]
#[repr(C)]
struct RangeDesc {
    offset: u64,
    size: u64,
    flags_and_reserved: [u32; 17],
}

/// `hipExternalSemaphoreHandleDesc`
#[derive(Default)]
#[repr(C)]
struct SemaphoreDesc {
    kind: u32,
    handle: Descriptor,
    flags_and_reserved: [u32; 17],
}

/// `hipExternalSemaphoreWaitParams`, and the same for a signal.
#[derive(Default)]
#[repr(C)]
struct SemaphoreParams {
    value: u64,
    rest: [u64; 17],
}

/// Calls a function of a library by HIP's name or by CUDA's, with each argument's type. Any status but 0 is an error.
macro_rules! call {
    ($hip:expr, $library:ident, $amd:tt | $nvidia:tt ($($argument:expr => $type:ty),*)) => {{
        let name = if $hip.vendor.is_amd { stringify!($amd) } else { stringify!($nvidia) };
        let function = $hip.$library.get::<unsafe extern "C" fn($($type),*) -> i32>(name.as_bytes())?;
        match function($($argument),*) {
            0 => Result::Ok(()),
            status => Err(format!("{name} returned {status}").into()),
        }
    }};
}

/// The libraries stay loaded until the process ends, since their threads outlive any call.
struct Hip {
    vendor: Vendor,
    runtime: &'static Library,
    blas: &'static Library,
    devices: i32,
    /// The CUDA device whose context has been retained.
    retained: Cell<Option<i32>>,
}

impl Hip {
    fn load() -> Option<Self> {
        let mut reasons = Vec::new();
        for vendor in [AMD, NVIDIA] {
            match Self::of(vendor) {
                Ok(hip) => return Some(hip),
                Err(error) => reasons.push(error.to_string()),
            }
        }
        eprintln!("{}", reasons.join("\n"));
        None
    }

    fn of(vendor: Vendor) -> Result<Self> {
        let toolkit = std::env::var(vendor.toolkit[0]).unwrap_or(vendor.toolkit[1].into());
        let open = |names: &[&str]| -> Result<&'static Library> {
            let folders = [format!("{toolkit}/lib/"), format!("{toolkit}/lib64/"), String::new()];
            let mut paths = folders.iter().flat_map(|folder| names.iter().map(move |name| format!("{folder}{name}")));
            // SAFETY: the vendors' libraries may be loaded at any time.
            let library = paths.find_map(|path| unsafe { Library::new(path) }.ok());
            Ok(Box::leak(Box::new(library.ok_or(format!("{} was not found", names.join(" or ")))?)))
        };
        let (runtime, blas) = (open(vendor.runtime)?, open(vendor.blas)?);
        let mut hip = Self { vendor, runtime, blas, devices: 0, retained: Cell::new(None) };
        // SAFETY: these are the functions' types, and the second writes one int.
        unsafe {
            call!(hip, runtime, hipInit | cuInit(0 => u32))?;
            call!(hip, runtime, hipGetDeviceCount | cuDeviceGetCount(&mut hip.devices => *mut i32))?;
        }
        Ok(hip)
    }

    /// Whether a device is the one that Vulkan describes so. CUDA's UUID is Vulkan's. HIP's is not, so its PCI address is used.
    fn is_same_gpu(&self, device: i32, uuid: [u8; 16], pci: &str) -> Result<bool> {
        let (mut our_uuid, mut our_pci) = ([0u8; 16], [0u8; 32]);
        // SAFETY: these are the functions' types, and each writes no more than its array holds.
        unsafe {
            if !self.vendor.is_amd {
                call!(self, runtime, _ | cuDeviceGetUuid_v2(&mut our_uuid => *mut [u8; 16], device => i32))?;
                return Ok(our_uuid == uuid);
            }
            call!(self, runtime, hipDeviceGetPCIBusId | _(our_pci.as_mut_ptr() => *mut u8, 32 => i32, device => i32))?;
        }
        Ok(CStr::from_bytes_until_nul(&our_pci)?.to_str()?.eq_ignore_ascii_case(pci))
    }

    /// Makes a device this thread's.
    fn select(&self, device: i32) -> Result<()> {
        let mut context = null_mut();
        // SAFETY: these are the functions' types, and the device is one that was counted.
        unsafe {
            if self.vendor.is_amd {
                return call!(self, runtime, hipSetDevice | _(device => i32));
            }
            call!(self, runtime, _ | cuDevicePrimaryCtxRetain(&mut context => *mut Handle, device => i32))?;
            self.retained.set(Some(device));
            call!(self, runtime, _ | cuCtxSetCurrent(context => Handle))
        }
    }

    /// Copies values to new device memory.
    fn upload(&self, stream: Handle, values: &[f32]) -> Result<Handle> {
        const EITHER_WAY: u32 = 4;
        let (mut to, from, bytes) = (null_mut(), values.as_ptr(), size_of_val(values));
        // SAFETY: these are the functions' types. Both sides have that many bytes, and the copy ends before the values go.
        unsafe {
            call!(self, runtime, hipMalloc | cuMemAlloc_v2(&mut to => *mut Handle, bytes => usize))?;
            if self.vendor.is_amd {
                call!(self, runtime, hipMemcpyAsync | _(to => Handle, from => *const f32, bytes => usize, EITHER_WAY => u32, stream => Handle))?;
            } else {
                call!(self, runtime, _ | cuMemcpyAsync(to => Handle, from => *const f32, bytes => usize, stream => Handle))?;
            }
            call!(self, runtime, hipStreamSynchronize | cuStreamSynchronize(stream => Handle))?;
        }
        Ok(to)
    }
}

impl Drop for Hip {
    fn drop(&mut self) {
        let release = |device| -> Result<()> {
            // SAFETY: that is the function's type. Everything that was made in the context borrowed this, and so has gone.
            unsafe { call!(self, runtime, _ | cuDevicePrimaryCtxRelease_v2(device => i32)) }
        };
        if let Some(Err(error)) = self.retained.get().map(release) {
            eprintln!("error: {error}");
        }
    }
}

// ---- 2. Vulkan, on the same GPU ----

struct Vulkan {
    entry: ash::Entry,
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    name: String,
    device: ash::Device,
    family: u32,
    queue: vk::Queue,
}

impl Vulkan {
    fn new(hip: &Hip) -> Result<Self> {
        // SAFETY: each object is made from live ones, and each description outlives its call.
        unsafe {
            let entry = ash::Entry::load()?;
            let offered = entry.enumerate_instance_extension_properties(None)?;
            let is_offered =
                |name: &&CStr| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
            let for_windows = [khr::surface::NAME, khr::xlib_surface::NAME, khr::wayland_surface::NAME];
            let extensions: Vec<_> = for_windows.into_iter().filter(is_offered).map(CStr::as_ptr).collect();
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
            let info =
                vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&extensions);
            let instance = entry.create_instance(&info, None)?;

            let (physical, name) = Self::pair(&instance, hip)?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let draws = |family: &vk::QueueFamilyProperties| family.queue_flags.contains(vk::QueueFlags::GRAPHICS);
            let family = families.iter().position(draws).ok_or("the GPU has no graphics queue")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let names = [khr::swapchain::NAME, khr::external_memory_fd::NAME, khr::external_semaphore_fd::NAME];
            let extensions = names.map(CStr::as_ptr);
            let mut features = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            let device = instance.create_device(physical, &info.push_next(&mut features), None)?;
            Ok(Self { queue: device.get_device_queue(family, 0), entry, instance, physical, name, device, family })
        }
    }

    /// Finds a GPU that both APIs see, and selects it in HIP. A device's index in one API says nothing of the other.
    fn pair(instance: &ash::Instance, hip: &Hip) -> Result<(vk::PhysicalDevice, String)> {
        // SAFETY: the instance is live, and the bus is asked for only where its extension is offered.
        unsafe {
            for physical in instance.enumerate_physical_devices()? {
                let mut ids = vk::PhysicalDeviceVulkan11Properties::default();
                let mut bus = vk::PhysicalDevicePCIBusInfoPropertiesEXT::default();
                let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
                let offered = instance.enumerate_device_extension_properties(physical)?;
                if offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(ext::pci_bus_info::NAME)) {
                    properties = properties.push_next(&mut bus);
                }
                instance.get_physical_device_properties2(physical, &mut properties);
                let name = properties.properties.device_name_as_c_str()?.to_string_lossy().into_owned();
                let pci =
                    format!("{:04x}:{:02x}:{:02x}.{:x}", bus.pci_domain, bus.pci_bus, bus.pci_device, bus.pci_function);
                for device in 0..hip.devices {
                    if hip.is_same_gpu(device, ids.device_uuid, &pci)? {
                        hip.select(device)?;
                        return Ok((physical, name));
                    }
                }
            }
        }
        Err("Vulkan sees none of the GPUs that compute; the example `particles` runs anyway".into())
    }

    /// Allocates memory that meets `needs` and has `flags`. `info` may have other structs chained to it.
    fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
        info: vk::MemoryAllocateInfo,
    ) -> Result<vk::DeviceMemory> {
        // SAFETY: the device is live, and the type is one of its own.
        unsafe {
            let types = self.instance.get_physical_device_memory_properties(self.physical).memory_types;
            let suits = |&index: &usize| {
                needs.memory_type_bits >> index & 1 == 1 && types[index].property_flags.contains(flags)
            };
            let index = (0..types.len()).find(suits).ok_or("no memory type suits")?;
            Ok(self.device.allocate_memory(&info.allocation_size(needs.size).memory_type_index(index as u32), None)?)
        }
    }

    /// Records a change of an image's layout, between two transfers.
    ///
    /// # Safety
    /// `commands` is recording, and the image is in the layout `from`.
    unsafe fn transition(&self, commands: vk::CommandBuffer, image: vk::Image, from: Layout, to: Layout) {
        let whole =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
        let barrier =
            vk::ImageMemoryBarrier::default().image(image).subresource_range(whole).old_layout(from).new_layout(to);
        let barrier = barrier.src_access_mask(vk::AccessFlags::TRANSFER_WRITE);
        let barrier = barrier.dst_access_mask(vk::AccessFlags::TRANSFER_READ | vk::AccessFlags::TRANSFER_WRITE);
        // SAFETY: the caller's promise.
        unsafe {
            self.device.cmd_pipeline_barrier(commands, TRANSFER, TRANSFER, Default::default(), &[], &[], &[barrier])
        }
    }
}

const TRANSFER: vk::PipelineStageFlags = vk::PipelineStageFlags::TRANSFER;

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: everything that was made on the device borrowed this, and so has gone.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

// ---- 3. The shared buffer and semaphore ----

struct Shared<'a> {
    hip: &'a Hip,
    vulkan: &'a Vulkan,
    stream: Handle,
    product: Product,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    /// HIP's import of that memory, and its pointer into it.
    import: Handle,
    pointer: Handle,
    semaphore: vk::Semaphore,
    /// HIP's import of that semaphore. Without one, the host waits and signals in HIP's place, which is called the bridge.
    imported: Option<Handle>,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    /// Signalled when the command buffer is free.
    fence: vk::Fence,
    frame: u64,
}

impl<'a> Shared<'a> {
    fn new(hip: &'a Hip, vulkan: &'a Vulkan) -> Result<Self> {
        let (buffer, memory, import, pointer) = Self::share_a_buffer(hip, vulkan)?;
        let (semaphore, imported) = Self::share_a_semaphore(hip, vulkan)?;
        let (device, mut stream) = (&vulkan.device, null_mut());
        // SAFETY: that is the function's type, and each of Vulkan's objects is made from live ones.
        unsafe {
            call!(hip, runtime, hipStreamCreateWithFlags | cuStreamCreate(&mut stream => *mut Handle, NON_BLOCKING => u32))?;
            let product = Product::new(hip, stream)?;
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(vulkan.family);
            let pool =
                device.create_command_pool(&info.flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER), None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            let fence =
                device.create_fence(&vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED), None)?;
            Ok(Self {
                hip,
                vulkan,
                stream,
                product,
                buffer,
                memory,
                import,
                pointer,
                semaphore,
                imported,
                pool,
                commands,
                fence,
                frame: 0,
            })
        }
    }

    fn share_a_buffer(hip: &Hip, vulkan: &Vulkan) -> Result<(vk::Buffer, vk::DeviceMemory, Handle, Handle)> {
        let Vulkan { instance, device, .. } = vulkan;
        let kind = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
        let usage = vk::BufferUsageFlags::TRANSFER_SRC;
        // SAFETY: Vulkan's objects are made from live ones. HIP's functions have these types, and are told the truth of the memory.
        unsafe {
            // Ask whether such a buffer can be exported.
            let query = vk::PhysicalDeviceExternalBufferInfo::default().usage(usage).handle_type(kind);
            let mut answer = vk::ExternalBufferProperties::default();
            instance.get_physical_device_external_buffer_properties(vulkan.physical, &query, &mut answer);
            let features = answer.external_memory_properties.external_memory_features;
            if !features.contains(vk::ExternalMemoryFeatureFlags::EXPORTABLE) {
                return Err("the Vulkan driver cannot export a buffer".into());
            }

            // The buffer and its memory must both be told that they will be shared. Some drivers insist on a dedicated allocation.
            let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(kind);
            let info = vk::BufferCreateInfo::default().size(PICTURE_BYTES).usage(usage).push_next(&mut external);
            let buffer = device.create_buffer(&info, None)?;
            let needs = device.get_buffer_memory_requirements(buffer);
            let mut exportable = vk::ExportMemoryAllocateInfo::default().handle_types(kind);
            let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().buffer(buffer);
            let info = vk::MemoryAllocateInfo::default().push_next(&mut exportable).push_next(&mut dedicated);
            let memory = vulkan.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL, info)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            let info = vk::MemoryGetFdInfoKHR::default().memory(memory).handle_type(kind);
            let fd = khr::external_memory_fd::Device::new(instance, device).get_memory_fd(&info)?;

            // An import takes the size of the allocation, which may be more than the buffer's.
            let handle = Descriptor { fd, ..Default::default() };
            let desc = MemoryDesc { kind: OPAQUE_FD, handle, size: needs.size, flags: DEDICATED, ..Default::default() };
            let (mut import, mut pointer) = (null_mut(), null_mut());
            call!(hip, runtime, hipImportExternalMemory | cuImportExternalMemory(&mut import => *mut Handle, &desc => &MemoryDesc))?;
            // CUDA has taken the descriptor over. With HIP it is still ours to close.
            if hip.vendor.is_amd {
                close(fd);
            }
            let range = RangeDesc { size: PICTURE_BYTES, ..Default::default() };
            call!(hip, runtime, hipExternalMemoryGetMappedBuffer | cuExternalMemoryGetMappedBuffer(
                &mut pointer => *mut Handle, import => Handle, &range => &RangeDesc
            ))?;
            Ok((buffer, memory, import, pointer))
        }
    }

    fn share_a_semaphore(hip: &Hip, vulkan: &Vulkan) -> Result<(vk::Semaphore, Option<Handle>)> {
        let Vulkan { instance, device, .. } = vulkan;
        let kind = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;
        let timeline = || vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        // SAFETY: Vulkan's objects are made from live ones. HIP's function has this type, and is given a timeline's descriptor.
        unsafe {
            let (mut of_query, mut of_semaphore) = (timeline(), timeline());
            let query = vk::PhysicalDeviceExternalSemaphoreInfo::default().handle_type(kind).push_next(&mut of_query);
            let mut answer = vk::ExternalSemaphoreProperties::default();
            instance.get_physical_device_external_semaphore_properties(vulkan.physical, &query, &mut answer);
            let info = vk::SemaphoreCreateInfo::default().push_next(&mut of_semaphore);
            let can_export = answer.external_semaphore_features.contains(vk::ExternalSemaphoreFeatureFlags::EXPORTABLE);
            // ROCm on Linux cannot import a semaphore, and some versions crash on the attempt.
            if hip.vendor.is_amd || !can_export {
                return Ok((device.create_semaphore(&info, None)?, None));
            }

            let mut exportable = vk::ExportSemaphoreCreateInfo::default().handle_types(kind);
            let semaphore = device.create_semaphore(&info.push_next(&mut exportable), None)?;
            let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(semaphore).handle_type(kind);
            let fd = khr::external_semaphore_fd::Device::new(instance, device).get_semaphore_fd(&info)?;
            let handle = Descriptor { fd, ..Default::default() };
            let desc = SemaphoreDesc { kind: TIMELINE_SEMAPHORE_FD, handle, ..Default::default() };
            let mut imported = null_mut();
            call!(hip, runtime, hipImportExternalSemaphore | cuImportExternalSemaphore(&mut imported => *mut Handle, &desc => &SemaphoreDesc))?;
            Ok((semaphore, Some(imported)))
        }
    }

    // ---- 4. A frame ----

    /// HIP's turn: it waits for Vulkan's last copy, multiplies into the buffer, and signals.
    fn compute(&self) -> Result<()> {
        let (hip, device, stream) = (self.hip, &self.vulkan.device, self.stream);
        let (drawn, computed) = (2 * self.frame, 2 * self.frame + 1);
        // SAFETY: these are the functions' types, and the buffer is written only between the wait and the signal.
        unsafe {
            if let Some(imported) = self.imported {
                // All three calls only queue work, so the host does not wait.
                let [wait, signal] = [drawn, computed].map(|value| SemaphoreParams { value, ..Default::default() });
                call!(hip, runtime, hipWaitExternalSemaphoresAsync | cuWaitExternalSemaphoresAsync(
                    &imported => &Handle, &wait => &SemaphoreParams, 1 => u32, stream => Handle
                ))?;
                self.product.run(hip, stream, self.frame, self.pointer)?;
                return call!(hip, runtime, hipSignalExternalSemaphoresAsync | cuSignalExternalSemaphoresAsync(
                    &imported => &Handle, &signal => &SemaphoreParams, 1 => u32, stream => Handle
                ));
            }
            // The bridge. With several buffers, record an event here, and let another thread wait for that and signal. Even then
            // the signal must have happened before a present that depends on it.
            let (semaphores, values) = ([self.semaphore], [drawn]);
            let wait = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
            device.wait_semaphores(&wait, TIMEOUT)?;
            self.product.run(hip, stream, self.frame, self.pointer)?;
            call!(hip, runtime, hipStreamSynchronize | cuStreamSynchronize(stream => Handle))?;
            let signal = vk::SemaphoreSignalInfo::default().semaphore(self.semaphore).value(computed);
            Ok(device.signal_semaphore(&signal)?)
        }
    }

    fn wait_for_vulkan(&self) -> Result<()> {
        // SAFETY: the fence is the device's.
        Ok(unsafe { self.vulkan.device.wait_for_fences(&[self.fence], true, TIMEOUT) }?)
    }

    /// Vulkan's turn: it waits for the product, runs what `record` records, and signals. A swapchain adds a binary semaphore
    /// to wait for, and one to signal.
    ///
    /// # Safety
    /// What `record` records is valid, and what it uses lives until Vulkan has been waited for.
    unsafe fn draw(
        &mut self,
        binary: Option<[vk::Semaphore; 2]>,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<()> {
        let (Vulkan { device, family, queue, .. }, commands) = (self.vulkan, self.commands);
        let whole = vk::BufferMemoryBarrier::default().buffer(self.buffer).size(vk::WHOLE_SIZE);
        // The buffer changes owner on its way from HIP, and on its way back.
        let acquire = whole.src_queue_family_index(vk::QUEUE_FAMILY_EXTERNAL).dst_queue_family_index(*family);
        let acquire = acquire.dst_access_mask(vk::AccessFlags::TRANSFER_READ);
        let release = whole.src_queue_family_index(*family).dst_queue_family_index(vk::QUEUE_FAMILY_EXTERNAL);

        let (mut waits, mut signals) = (vec![self.semaphore], vec![self.semaphore]);
        if let Some([acquired, rendered]) = binary {
            waits.push(acquired);
            signals.push(rendered);
        }
        // A binary semaphore's value is ignored.
        let (computed, drawn) = ([2 * self.frame + 1, 0], [2 * self.frame + 2, 0]);
        let count = waits.len();
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&computed[..count])
            .signal_semaphore_values(&drawn[..count]);
        let submit = vk::SubmitInfo::default().wait_semaphores(&waits).wait_dst_stage_mask(&[TRANSFER; 2][..count]);
        let submit =
            submit.command_buffers(std::slice::from_ref(&commands)).signal_semaphores(&signals).push_next(&mut values);

        self.wait_for_vulkan()?;
        // SAFETY: the caller's promise, and the command buffer is free.
        unsafe {
            device.reset_fences(&[self.fence])?;
            device.begin_command_buffer(commands, &Default::default())?;
            device.cmd_pipeline_barrier(commands, TRANSFER, TRANSFER, Default::default(), &[], &[acquire], &[]);
            record(commands);
            device.cmd_pipeline_barrier(commands, TRANSFER, TRANSFER, Default::default(), &[], &[release], &[]);
            device.end_command_buffer(commands)?;
            device.queue_submit(*queue, &[submit], self.fence)?;
        }
        self.frame += 1;
        Ok(())
    }

    /// Has Vulkan copy one frame to the host, and compares it with the formula. A wrong import seldom gives an error.
    fn check_the_first_frame(&mut self) -> Result<()> {
        let (vulkan, device, shared) = (self.vulkan, &self.vulkan.device, self.buffer);
        self.compute()?;
        // SAFETY: the copy is as large as the picture. It is read after Vulkan has been waited for, and freed after that.
        let is_right = unsafe {
            let info = vk::BufferCreateInfo::default().size(PICTURE_BYTES).usage(vk::BufferUsageFlags::TRANSFER_DST);
            let copy = device.create_buffer(&info, None)?;
            let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = vulkan.allocate(device.get_buffer_memory_requirements(copy), visible, Default::default())?;
            device.bind_buffer_memory(copy, memory, 0)?;
            self.draw(None, |commands| {
                device.cmd_copy_buffer(commands, shared, copy, &[vk::BufferCopy::default().size(PICTURE_BYTES)]);
                let to_host = vk::MemoryBarrier::default()
                    .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
                    .dst_access_mask(vk::AccessFlags::HOST_READ);
                let host = vk::PipelineStageFlags::HOST;
                device.cmd_pipeline_barrier(commands, TRANSFER, host, Default::default(), &[to_host], &[], &[]);
            })?;
            self.wait_for_vulkan()?;
            let mapped = device.map_memory(memory, 0, PICTURE_BYTES, Default::default())?;
            let pixels: &[[f32; 4]] = std::slice::from_raw_parts(mapped.cast(), WIDTH * HEIGHT);
            let red =
                |index: usize| 0.5 + 0.5 * (phase_across(0, index % WIDTH) + phase_down(0, index / WIDTH, 0)).sin();
            let is_right = pixels.iter().enumerate().all(|(index, pixel)| (pixel[0] - red(index)).abs() < 1e-3);
            device.destroy_buffer(copy, None);
            device.free_memory(memory, None);
            is_right
        };
        if is_right { Ok(()) } else { Err("Vulkan did not read what HIP should have written".into()) }
    }

    /// HIP lets go of each thing before Vulkan frees it.
    fn destroy(&mut self) -> Result<()> {
        let (hip, device) = (self.hip, &self.vulkan.device);
        // SAFETY: these are the functions' types. Both sides are idle first, and nothing is used again.
        unsafe {
            call!(hip, runtime, hipStreamSynchronize | cuStreamSynchronize(self.stream => Handle))?;
            device.device_wait_idle()?;
            self.product.destroy(hip)?;
            // The pointer holds a reference of its own, so destroying the import alone would leak the memory.
            call!(hip, runtime, hipFree | cuMemFree_v2(self.pointer => Handle))?;
            call!(hip, runtime, hipDestroyExternalMemory | cuDestroyExternalMemory(self.import => Handle))?;
            if let Some(imported) = self.imported {
                call!(hip, runtime, hipDestroyExternalSemaphore | cuDestroyExternalSemaphore(imported => Handle))?;
            }
            call!(hip, runtime, hipStreamDestroy | cuStreamDestroy_v2(self.stream => Handle))?;
            device.destroy_fence(self.fence, None);
            device.destroy_command_pool(self.pool, None);
            device.destroy_semaphore(self.semaphore, None);
            device.destroy_buffer(self.buffer, None);
            device.free_memory(self.memory, None);
        }
        Ok(())
    }
}

impl Drop for Shared<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.destroy() {
            eprintln!("error: {error}");
        }
    }
}

// ---- The picture, as a product ----
//
// Each of red, green and blue is a travelling wave, ½ + ½ sin(across + down). That is ½ + ½ sin(down) cos(across) + ½ cos(down)
// sin(across), so the picture is A · B, where A has a row for each y, and B a column for each x and channel.

/// Two terms for each wave, one for the constant, and one spare.
const TERMS: usize = 8;
/// The picture repeats after this many frames.
const PERIOD: usize = 120;

fn phase_across(channel: usize, x: usize) -> f32 {
    TAU * [2.0, -1.0, 0.5][channel] * x as f32 / WIDTH as f32
}

fn phase_down(channel: usize, y: usize, frame: usize) -> f32 {
    TAU * ([1.0, 1.5, -2.0][channel] * y as f32 / HEIGHT as f32 + frame as f32 / PERIOD as f32)
}

/// A planned matmul, and its inputs.
struct Product {
    library: Handle,
    operation: Handle,
    /// Of B, A and the picture.
    layouts: [Handle; 3],
    /// `hipblasLtMatmulHeuristicResult_t`, with room to spare. It starts with the algorithm, whose size differs by vendor.
    found: [u64; 16],
    /// An A for each frame of the period.
    a: Handle,
    b: Handle,
}

impl Product {
    fn new(hip: &Hip, stream: Handle) -> Result<Self> {
        let mut a = vec![[0.0; TERMS]; PERIOD * HEIGHT];
        let mut b = vec![[[0.0; 4]; WIDTH]; TERMS];
        for channel in 0..3 {
            for (index, row) in a.iter_mut().enumerate() {
                (row[2 * channel], row[2 * channel + 1]) =
                    phase_down(channel, index % HEIGHT, index / HEIGHT).sin_cos();
                row[6] = 1.0;
            }
            for (x, phase) in (0..WIDTH).map(|x| (x, phase_across(channel, x))) {
                b[2 * channel][x][channel] = 0.5 * phase.cos();
                b[2 * channel + 1][x][channel] = 0.5 * phase.sin();
                b[6][x] = [0.5, 0.5, 0.5, 1.0];
            }
        }
        let a = hip.upload(stream, a.as_flattened())?;
        let b = hip.upload(stream, b.as_flattened().as_flattened())?;

        let [mut library, mut operation, mut preference] = [null_mut(); 3];
        let (mut layouts, mut found, mut count) = ([null_mut(); 3], [0; 16], 0);
        // SAFETY: these are the functions' types, and there is room for one algorithm.
        unsafe {
            call!(hip, blas, hipblasLtCreate | cublasLtCreate(&mut library => *mut Handle))?;
            call!(hip, blas, hipblasLtMatmulDescCreate | cublasLtMatmulDescCreate(
                &mut operation => *mut Handle, hip.vendor.compute_in_f32 => u32, REAL_F32 => u32
            ))?;
            // The library is column-major, so it takes each of our matrices for its transpose. We ask it for Cᵀ = Bᵀ · Aᵀ.
            let shapes = [[4 * WIDTH, TERMS], [TERMS, HEIGHT], [4 * WIDTH, HEIGHT]];
            for (layout, [rows, columns]) in layouts.iter_mut().zip(shapes) {
                call!(hip, blas, hipblasLtMatrixLayoutCreate | cublasLtMatrixLayoutCreate(
                    layout => *mut Handle, REAL_F32 => u32, rows => usize, columns => usize, rows => usize
                ))?;
            }
            // A new preference allows no workspace.
            call!(hip, blas, hipblasLtMatmulPreferenceCreate | cublasLtMatmulPreferenceCreate(&mut preference => *mut Handle))?;
            call!(hip, blas, hipblasLtMatmulAlgoGetHeuristic | cublasLtMatmulAlgoGetHeuristic(
                library => Handle, operation => Handle, layouts[0] => Handle, layouts[1] => Handle, layouts[2] => Handle,
                layouts[2] => Handle, preference => Handle, 1 => i32, &mut found => *mut [u64; 16], &mut count => *mut i32
            ))?;
            call!(hip, blas, hipblasLtMatmulPreferenceDestroy | cublasLtMatmulPreferenceDestroy(preference => Handle))?;
        }
        if count == 0 {
            return Err("the matmul library has no algorithm for this GPU".into());
        }
        Ok(Self { library, operation, layouts, found, a, b })
    }

    /// # Safety
    /// The stream may write a whole picture at `picture`.
    unsafe fn run(&self, hip: &Hip, stream: Handle, frame: u64, picture: Handle) -> Result<()> {
        let a = self.a.wrapping_byte_add(frame as usize % PERIOD * HEIGHT * TERMS * size_of::<f32>());
        let [of_b, of_a, of_picture] = self.layouts;
        // SAFETY: that is the function's type, each matrix has its layout's size, and the caller vouches for the picture.
        unsafe {
            call!(hip, blas, hipblasLtMatmul | cublasLtMatmul(
                self.library => Handle, self.operation => Handle, &1.0 => &f32, self.b => Handle, of_b => Handle, a => Handle,
                of_a => Handle, &0.0 => &f32, picture => Handle, of_picture => Handle, picture => Handle, of_picture => Handle,
                &self.found => &[u64; 16], null_mut() => Handle, 0 => usize, stream => Handle
            ))
        }
    }

    /// # Safety
    /// The stream is idle, and this is not used again.
    unsafe fn destroy(&self, hip: &Hip) -> Result<()> {
        // SAFETY: these are the functions' types, and the caller's promise.
        unsafe {
            for layout in self.layouts {
                call!(hip, blas, hipblasLtMatrixLayoutDestroy | cublasLtMatrixLayoutDestroy(layout => Handle))?;
            }
            for matrix in [self.a, self.b] {
                call!(hip, runtime, hipFree | cuMemFree_v2(matrix => Handle))?;
            }
            call!(hip, blas, hipblasLtMatmulDescDestroy | cublasLtMatmulDescDestroy(self.operation => Handle))?;
            call!(hip, blas, hipblasLtDestroy | cublasLtDestroy(self.library => Handle))
        }
    }
}

// ---- The window. From here on it is ordinary Vulkan. ----

struct Screen<'a> {
    vulkan: &'a Vulkan,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    swapchain: vk::SwapchainKHR,
    size: vk::Extent2D,
    is_stale: bool,
    /// Each of the swapchain's images, with the semaphore that its present waits for.
    images: Vec<(vk::Image, vk::Semaphore)>,
    acquired: vk::Semaphore,
    /// The buffer is copied to this image of floats, and a blit then converts and scales that.
    picture: vk::Image,
    picture_memory: vk::DeviceMemory,
    window: Window,
}

impl<'a> Screen<'a> {
    fn new(vulkan: &'a Vulkan, event_loop: &ActiveEventLoop) -> Result<Self> {
        let window = event_loop.create_window(Window::default_attributes().with_title("raw"))?;
        let Vulkan { entry, instance, device, .. } = vulkan;
        // SAFETY: the window outlives its surface, and each other object is made from live ones.
        unsafe {
            let surface = match (window.display_handle()?.as_raw(), window.window_handle()?.as_raw()) {
                (RawDisplayHandle::Xlib(x), RawWindowHandle::Xlib(id)) => {
                    let info = vk::XlibSurfaceCreateInfoKHR::default()
                        .dpy(x.display.ok_or("no display")?.as_ptr())
                        .window(id.window);
                    khr::xlib_surface::Instance::new(entry, instance).create_xlib_surface(&info, None)?
                }
                (RawDisplayHandle::Wayland(wayland), RawWindowHandle::Wayland(id)) => {
                    let info = vk::WaylandSurfaceCreateInfoKHR::default()
                        .display(wayland.display.as_ptr())
                        .surface(id.surface.as_ptr());
                    khr::wayland_surface::Instance::new(entry, instance).create_wayland_surface(&info, None)?
                }
                _ => return Err("the window is neither X11's nor Wayland's".into()),
            };
            let surfaces = khr::surface::Instance::new(entry, instance);
            if !surfaces.get_physical_device_surface_support(vulkan.physical, vulkan.family, surface)? {
                return Err("this GPU cannot present to the window".into());
            }
            let info = vk::ImageCreateInfo::default()
                .image_type(vk::ImageType::TYPE_2D)
                .format(vk::Format::R32G32B32A32_SFLOAT)
                .extent(PICTURE)
                .mip_levels(1)
                .array_layers(1)
                .samples(vk::SampleCountFlags::TYPE_1)
                .usage(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
            let picture = device.create_image(&info, None)?;
            let needs = device.get_image_memory_requirements(picture);
            let picture_memory = vulkan.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL, Default::default())?;
            device.bind_image_memory(picture, picture_memory, 0)?;
            Ok(Self {
                vulkan,
                surfaces,
                swapchains: khr::swapchain::Device::new(instance, device),
                surface,
                swapchain: vk::SwapchainKHR::null(),
                size: Default::default(),
                is_stale: true,
                images: Vec::new(),
                acquired: device.create_semaphore(&Default::default(), None)?,
                picture,
                picture_memory,
                window,
            })
        }
    }

    fn make_a_swapchain(&mut self) -> Result<()> {
        let (Vulkan { device, physical, .. }, wanted) = (self.vulkan, self.window.inner_size());
        // SAFETY: the old swapchain is idle when it goes, and the new one is within the surface's limits.
        unsafe {
            self.destroy_the_swapchain()?;
            let limits = self.surfaces.get_physical_device_surface_capabilities(*physical, self.surface)?;
            let (least, most) = (limits.min_image_extent, limits.max_image_extent);
            self.size = vk::Extent2D {
                width: wanted.width.clamp(least.width, most.width),
                height: wanted.height.clamp(least.height, most.height),
            };
            let formats = self.surfaces.get_physical_device_surface_formats(*physical, self.surface)?;
            let format =
                formats.iter().find(|offered| offered.format == vk::Format::B8G8R8A8_UNORM).unwrap_or(&formats[0]);
            let info = vk::SwapchainCreateInfoKHR::default()
                .surface(self.surface)
                .min_image_count(limits.min_image_count)
                .image_format(format.format)
                .image_color_space(format.color_space)
                .image_extent(self.size)
                .image_array_layers(1)
                .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
                .pre_transform(limits.current_transform)
                .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
                .present_mode(vk::PresentModeKHR::FIFO);
            self.swapchain = self.swapchains.create_swapchain(&info, None)?;
            for image in self.swapchains.get_swapchain_images(self.swapchain)? {
                self.images.push((image, device.create_semaphore(&Default::default(), None)?));
            }
        }
        self.is_stale = false;
        Ok(())
    }

    fn destroy_the_swapchain(&mut self) -> Result<()> {
        // SAFETY: the device is idle first. A null swapchain may be destroyed.
        unsafe {
            self.vulkan.device.device_wait_idle()?;
            for (_, semaphore) in self.images.drain(..) {
                self.vulkan.device.destroy_semaphore(semaphore, None);
            }
            self.swapchains.destroy_swapchain(std::mem::take(&mut self.swapchain), None);
        }
        Ok(())
    }

    fn show_a_frame(&mut self, shared: &mut Shared) -> Result<()> {
        if self.is_stale {
            self.make_a_swapchain()?;
        }
        // The last frame's wait for `acquired` must be over before that is used again.
        shared.wait_for_vulkan()?;
        // SAFETY: the swapchain is live, and nothing is pending on the semaphore.
        let next =
            unsafe { self.swapchains.acquire_next_image(self.swapchain, TIMEOUT, self.acquired, vk::Fence::null()) };
        let index = match next {
            Ok((index, _)) => index,
            Err(error) => return self.mark_if_stale(Err(error)),
        };
        // HIP starts only now, so that each of its turns is followed by one of Vulkan's.
        shared.compute()?;

        let (vulkan, buffer) = (self.vulkan, shared.buffer);
        let (image, rendered) = self.images[index as usize];
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let copy = vk::BufferImageCopy::default().image_subresource(layer).image_extent(PICTURE);
        let corners = |width: u32, height: u32| {
            [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }]
        };
        let blit = vk::ImageBlit::default().src_subresource(layer).src_offsets(corners(PICTURE.width, PICTURE.height));
        let blit = blit.dst_subresource(layer).dst_offsets(corners(self.size.width, self.size.height));
        // SAFETY: each image is in the layout that its command names, and goes only when the device is idle.
        let presented = unsafe {
            shared.draw(Some([self.acquired, rendered]), |commands| {
                let (source, target) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
                vulkan.transition(commands, self.picture, Layout::UNDEFINED, target);
                vulkan.device.cmd_copy_buffer_to_image(commands, buffer, self.picture, target, &[copy]);
                vulkan.transition(commands, self.picture, target, source);
                vulkan.transition(commands, image, Layout::UNDEFINED, target);
                let filter = vk::Filter::NEAREST;
                vulkan.device.cmd_blit_image(commands, self.picture, source, image, target, &[blit], filter);
                vulkan.transition(commands, image, target, Layout::PRESENT_SRC_KHR);
            })?;
            let (waits, swapchains, indices) = ([rendered], [self.swapchain], [index]);
            let info =
                vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
            self.swapchains.queue_present(vulkan.queue, &info)
        };
        self.mark_if_stale(presented)
    }

    /// A swapchain that no longer suits its window is no error, and is made again for the next frame.
    fn mark_if_stale(&mut self, is_suboptimal: ash::prelude::VkResult<bool>) -> Result<()> {
        self.is_stale = match is_suboptimal {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => true,
            other => other?,
        };
        Ok(())
    }
}

const PICTURE: vk::Extent3D = vk::Extent3D { width: WIDTH as u32, height: HEIGHT as u32, depth: 1 };

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.destroy_the_swapchain() {
            return eprintln!("error: {error}");
        }
        // SAFETY: the device is idle, and the swapchain has gone.
        unsafe {
            self.vulkan.device.destroy_semaphore(self.acquired, None);
            self.vulkan.device.destroy_image(self.picture, None);
            self.vulkan.device.free_memory(self.picture_memory, None);
            self.surfaces.destroy_surface(self.surface, None);
        }
    }
}

struct App<'a> {
    screen: Option<Screen<'a>>,
    shared: Shared<'a>,
    result: Result<()>,
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Screen::new(self.shared.vulkan, event_loop) {
            Ok(screen) => self.screen = Some(screen),
            Err(error) => {
                self.result = Err(error);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        match event {
            WindowEvent::Resized(_) => screen.is_stale = true,
            WindowEvent::RedrawRequested if self.result.is_ok() => self.result = screen.show_a_frame(&mut self.shared),
            WindowEvent::CloseRequested => event_loop.exit(),
            _ => {}
        }
        if self.result.is_err() {
            event_loop.exit();
        }
        screen.window.request_redraw();
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}
