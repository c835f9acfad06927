//! Allocations, copies and fills. Each allocation is a mapping of its own, so a kernel that outlives it crashes.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_uint, c_void};
use std::sync::Mutex;

use rocmrc::hip::sys::{hipDeviceptr_t, hipError_t, hipMemcpyKind, hipPointer_attribute, hipStream_t};

use crate::faults::misuse;
use crate::habits::habit;
use crate::{devices, export, require, streams};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Device,
    Pinned,
    Managed,
    /// A mapping of the file with this inode.
    Imported(u64),
}

static ALLOCATIONS: Mutex<BTreeMap<usize, (usize, Kind)>> = Mutex::new(BTreeMap::new());

/// The bus of the card that each of `hipMalloc`'s allocations was made on.
static CARDS: Mutex<BTreeMap<usize, u32>> = Mutex::new(BTreeMap::new());

/// Maps `bytes` of a file, or of nothing if `fd` is −1.
pub fn map(fd: c_int, bytes: usize) -> *mut c_void {
    let flags = if fd < 0 { libc::MAP_PRIVATE | libc::MAP_ANONYMOUS } else { libc::MAP_SHARED };
    // SAFETY: the system chooses the address, so nothing is mapped over.
    let address = unsafe { libc::mmap(std::ptr::null_mut(), bytes, libc::PROT_READ | libc::PROT_WRITE, flags, fd, 0) };
    require!(address != libc::MAP_FAILED, "cannot map {bytes} bytes");
    address
}

pub fn allocate(fd: c_int, bytes: usize, kind: Kind) -> *mut c_void {
    let address = map(fd, bytes);
    ALLOCATIONS.lock().unwrap().insert(address as usize, (bytes, kind));
    address
}

pub fn allocations() -> Vec<String> {
    ALLOCATIONS.lock().unwrap().values().map(|(bytes, kind)| format!("{bytes} bytes, {kind:?}")).collect()
}

pub fn any_of(wanted: Kind) -> bool {
    ALLOCATIONS.lock().unwrap().values().any(|&(_, kind)| kind == wanted)
}

/// The kind of memory at `address`, unless it is the caller's own. The range must end within it.
pub fn kind_of(address: usize, bytes: usize) -> Option<Kind> {
    let (&start, &(size, kind)) = ALLOCATIONS.lock().unwrap().range(..=address).next_back()?;
    require!(address >= start + size || address + bytes <= start + size, "{bytes} bytes run off their allocation");
    (address < start + size).then_some(kind)
}

fn free_bytes() -> usize {
    devices::MEMORY_BYTES.saturating_sub(ALLOCATIONS.lock().unwrap().values().map(|(bytes, _)| bytes).sum())
}

fn malloc(to: &mut *mut c_void, bytes: usize, kind: Kind) -> hipError_t {
    if bytes > free_bytes() {
        return hipError_t::hipErrorOutOfMemory;
    }
    *to = allocate(-1, bytes, kind);
    CARDS.lock().unwrap().insert(*to as usize, devices::current());
    // SAFETY: it has just been mapped. All ones is NaN in every float, so reading what was never written shows.
    unsafe { to.write_bytes(0xff, bytes) };
    hipError_t::hipSuccess
}

pub fn free(address: *mut c_void, pinned: bool) {
    CARDS.lock().unwrap().remove(&(address as usize));
    match ALLOCATIONS.lock().unwrap().remove(&(address as usize)) {
        // SAFETY: it is a whole mapping of ours.
        Some((bytes, kind)) if (kind == Kind::Pinned) == pinned => _ = unsafe { libc::munmap(address, bytes) },
        found => misuse(format_args!("{address:?} is {found:?}, which this call does not free")),
    }
}

/// Queues a copy of rows. Each side is an address and a pitch.
///
/// # Safety
/// A side that is the caller's own memory stays valid until the copy has run.
unsafe fn copy(stream: hipStream_t, sides: [(usize, usize); 2], width: usize, height: usize) {
    require!(
        width > 0 && height > 0 && sides.iter().all(|side| side.1 >= width),
        "a copy is empty, or its rows overlap"
    );
    let kinds = move || sides.map(|(address, pitch)| kind_of(address, (height - 1) * pitch + width));
    let when_queued = kinds();
    streams::queue(stream, move || {
        require!(kinds() == when_queued, "memory was freed under a copy");
        for row in 0..height {
            let [to, from] = sides.map(|(address, pitch)| address + row * pitch);
            require!(to.abs_diff(from) >= width, "a copy overlaps itself");
            // SAFETY: our own memory has just been checked, and the caller vouches for the rest.
            unsafe { (to as *mut u8).copy_from(from as *const u8, width) };
        }
    });
}

fn fill<T: Copy + Send + Sync + 'static>(stream: hipStream_t, to: hipDeviceptr_t, value: T, count: usize) {
    let to = to as usize;
    streams::queue(stream, move || {
        require!(kind_of(to, count * size_of::<T>()).is_some() && to.is_multiple_of(size_of::<T>()), "a bad fill");
        // SAFETY: the range is ours, and is aligned.
        unsafe { std::slice::from_raw_parts_mut(to as *mut T, count) }.fill(value);
    });
}

export! {
    rocmrc::hip -> hipError_t;

    fn hipPointerGetAttribute(to: *mut c_void, attribute: hipPointer_attribute, address: hipDeviceptr_t) {
        require!(attribute == hipPointer_attribute::HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, "{attribute:?} is not stood in for");
        let bus = CARDS.lock().unwrap().range(..=address as usize).next_back().map(|(_, &bus)| bus);
        match bus.filter(|_| kind_of(address as usize, 1).is_some()) {
            Some(bus) => *to.cast() = devices::buses().iter().position(|&other| other == bus).unwrap() as c_int,
            None => return hipError_t::hipErrorInvalidValue,
        }
    }

    fn hipMemGetInfo(free: *mut usize, total: *mut usize) {
        (*free, *total) = (if habit("nearly-full").is_some() { 1 << 20 } else { free_bytes() }, devices::MEMORY_BYTES);
    }

    fn hipMalloc(to: *mut *mut c_void, bytes: usize) {
        return malloc(&mut *to, bytes, Kind::Device);
    }

    fn hipHostMalloc(to: *mut *mut c_void, bytes: usize, _flags: c_uint) {
        return malloc(&mut *to, bytes, Kind::Pinned);
    }

    fn hipMallocManaged(to: *mut *mut c_void, bytes: usize, flags: c_uint) {
        require!(flags == 1 || flags == 2, "managed memory is attached globally or to the host");
        return malloc(&mut *to, bytes, Kind::Managed);
    }

    fn hipFree(address: *mut c_void) {
        streams::wait_before_freeing();
        if habit("leaks").is_none() || kind_of(address as usize, 1) != Some(Kind::Device) {
            free(address, false);
        }
    }

    fn hipHostFree(address: *mut c_void) {
        streams::wait_before_freeing();
        free(address, true);
    }

    fn hipMemcpyAsync(to: *mut c_void, from: *const c_void, bytes: usize, kind: hipMemcpyKind, stream: hipStream_t) {
        require!(kind == hipMemcpyKind::hipMemcpyDefault, "{kind:?} is not stood in for");
        copy(stream, [(to as usize, bytes), (from as usize, bytes)], bytes, 1);
    }

    fn hipMemcpy2DAsync(
        to: *mut c_void, to_pitch: usize, from: *const c_void, from_pitch: usize, width: usize, height: usize,
        kind: hipMemcpyKind, stream: hipStream_t,
    ) {
        require!(kind == hipMemcpyKind::hipMemcpyDefault, "{kind:?} is not stood in for");
        copy(stream, [(to as usize, to_pitch), (from as usize, from_pitch)], width, height);
    }

    fn hipMemsetD8Async(to: hipDeviceptr_t, value: u8, count: usize, stream: hipStream_t) {
        fill(stream, to, value, count);
    }

    fn hipMemsetD16Async(to: hipDeviceptr_t, value: u16, count: usize, stream: hipStream_t) {
        fill(stream, to, value, count);
    }

    fn hipMemsetD32Async(to: hipDeviceptr_t, value: c_int, count: usize, stream: hipStream_t) {
        fill(stream, to, value, count);
    }

    fn hipMemPrefetchAsync(address: *const c_void, bytes: usize, device: c_int, stream: hipStream_t) {
        require!(kind_of(address as usize, bytes) == Some(Kind::Managed), "only managed memory is prefetched");
        require!((-1..devices::buses().len() as c_int).contains(&device), "there is no device {device}");
        streams::queue(stream, || {});
    }
}
