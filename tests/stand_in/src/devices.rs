//! The two GPUs. Vulkan sees only the second, so a caller that pairs by index, or forgets to select it, is caught.

use std::cell::Cell;
use std::ffi::{CString, c_char, c_int, c_uint};

use rocmrc::hip::sys::{hipDeviceProp_tR0600, hipError_t};

use crate::habits::habit;
use crate::{export, require};

pub const BUS_WITH_VULKAN: u32 = 0xc3;
pub const UUID_WITH_VULKAN: [u8; 16] = *b"a stand-in's GPU";
pub const MEMORY_BYTES: usize = 4 << 30;

thread_local! {
    pub static CURRENT: Cell<c_int> = const { Cell::new(0) };
}

/// The PCI bus of each device that may be seen.
pub fn buses() -> Vec<u32> {
    let all = [0x05, BUS_WITH_VULKAN];
    let listed =
        |list: String| list.split(',').map_while(|index| all.get(index.parse::<usize>().ok()?).copied()).collect();
    std::env::var("HIP_VISIBLE_DEVICES").map_or(all.into(), listed)
}

/// The bus of the calling thread's device.
pub fn current() -> u32 {
    buses()[CURRENT.get() as usize]
}

pub fn require_current(bus: u32, what: &str) {
    require!(bus == current(), "{what} was used while another device was current");
}

pub fn version() -> c_int {
    habit("version").map_or(60_342_134, |version| version.parse().unwrap())
}

pub fn architecture() -> &'static str {
    habit("architecture").unwrap_or("gfx1100")
}

/// # Safety
/// `to` has room for `text` and a NUL.
pub unsafe fn write_text(to: *mut c_char, text: &str) {
    // SAFETY: the caller's promise.
    unsafe { to.copy_from(format!("{text}\0").as_ptr().cast(), text.len() + 1) }
}

/// A code's name, as the functions that name codes give it.
pub fn name_of(code: impl std::fmt::Debug) -> *const c_char {
    CString::new(format!("{code:?}")).unwrap().into_raw()
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorName(code: hipError_t) -> *const c_char {
    name_of(code)
}

export! {
    rocmrc::hip -> hipError_t;

    fn hipInit(flags: c_uint) {
        require!(flags == 0, "hipInit takes no flags");
        if buses().is_empty() {
            return hipError_t::hipErrorNoDevice;
        }
    }

    fn hipRuntimeGetVersion(version: *mut c_int) {
        *version = self::version();
    }

    fn hipGetDeviceCount(count: *mut c_int) {
        *count = buses().len() as c_int;
    }

    fn hipGetDevice(device: *mut c_int) {
        *device = CURRENT.get();
    }

    fn hipSetDevice(device: c_int) {
        require!((device as usize) < buses().len(), "there is no device {device}");
        CURRENT.set(device);
    }

    fn hipGetDevicePropertiesR0600(properties: *mut hipDeviceProp_tR0600, device: c_int) {
        properties.write_bytes(0, 1);
        let properties = &mut *properties;
        let has_vulkan = buses()[device as usize] == BUS_WITH_VULKAN;
        write_text(properties.name.as_mut_ptr(), if has_vulkan { habit("name").unwrap_or("Stand-in Radeon") } else { "Stand-in Instinct" });
        write_text(properties.gcnArchName.as_mut_ptr(), architecture());
        // As on Linux, this is not Vulkan's UUID.
        properties.uuid.bytes.fill(0x30 + device as c_char);
        (properties.totalGlobalMem, properties.managedMemory, properties.concurrentManagedAccess) = (MEMORY_BYTES, 1, 1);
        properties.cooperativeLaunch = habit("cooperative").is_some().into();
    }

    fn hipDeviceGetPCIBusId(text: *mut c_char, room: c_int, device: c_int) {
        require!(room >= 13, "a PCI address needs 13 bytes");
        write_text(text, &format!("0000:{:02x}:00.0", buses()[device as usize]));
    }
}
