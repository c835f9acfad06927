//! Device memory, and views of it.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use bytemuck::Pod;

use super::allocation::{Allocation, Origin};
use super::backend::Address;
use super::{Device, Owner, Stream};
use crate::util::impl_debug;
use crate::{Error, ExternalMemory, Result};

/// Where a [`Buffer`] lives. A stream can use all three alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// The device's own memory. `hipMalloc`.
    Device,
    /// Host memory that the device can reach. `hipHostMalloc`.
    Pinned,
    /// Memory that moves to whichever side uses it. `hipMallocManaged`.
    Managed,
}

/// An array of `T` that a device can use. Dropping it waits for the streams that used it, then frees it.
///
/// Work is ordered by streams, not by Rust's borrows, so a shared reference is enough to write to a buffer. If two
/// streams write with no [`Event`](super::Event) between them, the contents are unspecified. Even on the CPU back end
/// that is not a data race, because the device runs one piece of work at a time.
pub struct Buffer<T> {
    allocation: Arc<Allocation>,
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Buffer<T> {
    /// Allocates `len` elements of device memory, with unspecified contents.
    pub fn new(device: &Device, len: usize) -> Result<Self> {
        Self::new_in(device, len, Place::Device)
    }

    /// Allocates `len` elements in `place`, with unspecified contents.
    pub fn new_in(device: &Device, len: usize, place: Place) -> Result<Self> {
        let bytes = crate::util::bytes_of::<T>(len)?;
        if place == Place::Managed && !device.info().managed_memory {
            return Err(Error::unsupported(
                "this device has no managed memory",
                "use `Place::Device` or `Place::Pinned`",
            ));
        }
        if bytes == 0 {
            return Ok(Self::from_parts(device, 0, len, None));
        }
        let runtime = device.runtime()?;
        let address = device.retry_on_oom(|| runtime.malloc(bytes.saturating_add(device.info().margin_bytes), place));
        let address = address.map_err(|error| error.context(format!("cannot allocate {bytes} bytes")))?;
        Ok(Self::from_parts(device, address, len, Some(Origin::Malloc(place))))
    }

    /// Allocates device memory and uploads `data`, waiting for `stream`.
    pub fn from_slice(stream: &Stream, data: &[T]) -> Result<Self> {
        let buffer = Self::new(stream.device(), data.len())?;
        stream.upload(&buffer, data)?;
        Ok(buffer)
    }

    /// Wraps `len` elements of another library's memory. `owner` is dropped once this device's streams are done with it.
    ///
    /// `pointer` need only be aligned to `T`. If it has less alignment than a matmul expects, set
    /// [`MatmulDesc::alignment`](super::blas::MatmulDesc::alignment).
    ///
    /// # Safety
    /// This device can read and write the memory for as long as `owner` lives; on NVIDIA, from its primary context.
    /// The caller orders the other library's uses of it, most simply by [borrowing its stream](Stream::from_raw).
    pub unsafe fn from_raw(
        device: &Device,
        pointer: *mut T,
        len: usize,
        owner: impl Any + Send + Sync,
    ) -> Result<Self> {
        let bytes = crate::util::bytes_of::<T>(len)?;
        let wraps_round = pointer.addr().checked_add(bytes).is_none();
        if bytes > 0 && (pointer.is_null() || !pointer.is_aligned() || wraps_round) {
            let cause = format!("{pointer:?} cannot be the address of {len} elements aligned to {}", align_of::<T>());
            return Err(Error::invalid(cause, "give the address of the first element, and its own type"));
        }
        let buffer = Self::from_parts(device, pointer as Address, len, Some(Origin::Foreign(Box::new(owner))));
        buffer.allocation.users.add_every_stream();
        Ok(buffer)
    }

    /// Imports memory that Vulkan exported, and maps its first `len` elements. `hipImportExternalMemory` and
    /// `hipExternalMemoryGetMappedBuffer`. `owner` is dropped after the import has been destroyed.
    ///
    /// # Safety
    /// `memory` is a true description of an allocation on the same physical device, which lives as long as `owner`.
    /// The caller orders the two APIs' uses of it.
    pub unsafe fn import(
        device: &Device,
        memory: ExternalMemory,
        len: usize,
        owner: impl Any + Send + Sync,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let buffer =
            unsafe { Self::import_for(device, memory, len, Owner { value: Box::new(owner), may_linger: false }) }?;
        // The caller has seen the handle, which on the CPU is the address, so any stream may be using the memory.
        buffer.allocation.users.add_every_stream();
        Ok(buffer)
    }

    /// # Safety
    /// As for [`import`](Self::import).
    pub(crate) unsafe fn import_for(device: &Device, memory: ExternalMemory, len: usize, owner: Owner) -> Result<Self> {
        let bytes = crate::util::bytes_of::<T>(len)?;
        if bytes == 0 || bytes as u64 > memory.allocation_bytes {
            let cause = format!("cannot map {bytes} bytes of an allocation of {}", memory.allocation_bytes);
            return Err(Error::invalid(cause, "map at least one element, and no more than Vulkan allocated"));
        }
        let with_margin = (bytes + device.info().margin_bytes).min(memory.allocation_bytes as usize);
        // SAFETY: the caller vouches for the description, and `owner` is kept until the import is destroyed.
        let import = unsafe { device.runtime()?.import_memory(memory, with_margin) }?;
        Ok(Self::from_parts(device, import.address, len, Some(Origin::Import(import, owner))))
    }

    fn from_parts(device: &Device, address: Address, len: usize, origin: Option<Origin>) -> Self {
        let allocation = Arc::new(Allocation::new(device, address, len * size_of::<T>(), origin));
        Self { allocation, len, element: PhantomData }
    }

    /// The number of elements in the buffer.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the buffer has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Returns a view of a range of the buffer's elements.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        Slice::from(self).slice(range)
    }

    /// Returns the address, for a kernel's arguments or another library. From now on the buffer counts as used by every stream.
    pub fn ptr(&self) -> DevicePtr<T> {
        Slice::from(self).ptr()
    }

    /// Returns the address without recording a user, for uses that are not work on any stream.
    pub(crate) fn address(&self) -> usize {
        self.allocation.address as usize
    }

    /// Returns the address, and records only `stream` as a user.
    pub(crate) fn address_for(&self, stream: &Stream) -> Address {
        stream.join(&self.allocation.users);
        self.allocation.address
    }

    /// Marks the buffer as a ring's slot that no stream holds, so that none may use it.
    pub(crate) fn keep_from_streams(&self) {
        self.allocation.set_holder(None);
    }

    /// If `held`, lets only `stream` use the buffer. Otherwise lets no stream use it.
    pub(crate) fn set_held_by(&self, stream: &Stream, held: bool) {
        stream.between_work(|| self.allocation.set_holder(held.then_some(stream)));
    }
}

/// A range of a [`Buffer`]'s elements. Anything that takes a slice also takes a `&Buffer`.
#[derive(Clone, Copy)]
pub struct Slice<'a, T> {
    span: Span<'a>,
    len: usize,
    element: PhantomData<T>,
}

/// A slice without its type.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    pub allocation: &'a Arc<Allocation>,
    pub address: Address,
    pub bytes: usize,
}

impl Span<'_> {
    /// Returns the span's first `bytes` bytes.
    pub fn first(self, bytes: usize) -> Self {
        Self { bytes: bytes.min(self.bytes), ..self }
    }

    pub fn overlaps(&self, other: &Span) -> bool {
        self.address.max(other.address) < (self.address + self.bytes as u64).min(other.address + other.bytes as u64)
    }
}

impl<'a, T: Pod> From<&'a Buffer<T>> for Slice<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        let allocation = &buffer.allocation;
        Self {
            span: Span { allocation, address: allocation.address, bytes: allocation.bytes },
            len: buffer.len,
            element: PhantomData,
        }
    }
}

impl<'a, T: Pod> Slice<'a, T> {
    /// The number of elements in the slice.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the slice has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Returns a view of a range of the slice's elements.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&start) => start as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => self.len as u128,
        };
        if start > end || end > self.len as u128 {
            return Err(Error::invalid(
                format!("the range {start}..{end} is not within {} elements", self.len),
                "correct the range",
            ));
        }
        let (offset, len) = (start as usize * size_of::<T>(), (end - start) as usize);
        let span = Span { address: self.span.address + offset as u64, bytes: len * size_of::<T>(), ..self.span };
        Ok(Self { span, len, element: PhantomData })
    }

    /// Reinterprets the bytes as elements of `U`. Fails unless they are a whole number of elements, and aligned for `U`.
    pub fn cast<U: Pod>(self) -> Result<Slice<'a, U>> {
        let Span { address, bytes, .. } = self.span;
        if !address.is_multiple_of(align_of::<U>() as u64) || bytes.checked_rem(size_of::<U>()) != Some(0) {
            let cause = format!("{bytes} bytes at {address:#x} are no array of {}", std::any::type_name::<U>());
            return Err(Error::invalid(cause, "take a range that starts and ends on whole elements"));
        }
        Ok(Slice { span: self.span, len: bytes / size_of::<U>(), element: PhantomData })
    }

    /// Returns the address, for a kernel's arguments or another library. From now on the buffer counts as used by every stream.
    pub fn ptr(&self) -> DevicePtr<T> {
        self.span.allocation.users.add_every_stream();
        DevicePtr(self.span.address, PhantomData)
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn as_bytes(self) -> Slice<'a, u8> {
        Slice { span: self.span, len: self.span.bytes, element: PhantomData }
    }

    /// Returns the address for work about to be queued on `stream`, if that stream may use the buffer. Records no other user.
    #[cfg(feature = "viewer")]
    pub(crate) fn ptr_for(&self, stream: &Stream) -> Result<DevicePtr<u8>> {
        stream.enqueue([self.span.allocation], |_, _| Ok(()))?;
        Ok(DevicePtr::at(self.span.address))
    }

    /// Returns the slice without its first `count` elements.
    pub(crate) fn skip(self, count: usize) -> Self {
        self.slice(count.min(self.len)..).unwrap_or(self)
    }

    pub(super) fn span(&self) -> Span<'a> {
        self.span
    }
}

/// A device's pointer to `T`, laid out as a `T*` in a kernel's arguments. It keeps nothing alive.
#[repr(transparent)]
pub struct DevicePtr<T>(u64, PhantomData<fn() -> T>);

impl<T> DevicePtr<T> {
    /// A pointer to nothing, for an argument that a kernel can do without.
    pub const NULL: Self = Self(0, PhantomData);

    #[cfg(feature = "viewer")]
    pub(crate) fn at(address: u64) -> Self {
        Self(address, PhantomData)
    }

    /// The address: a `hipDeviceptr_t` or `CUdeviceptr`.
    pub fn address(self) -> u64 {
        self.0
    }

    /// Returns the address as a raw pointer. The host may dereference it only on the CPU back end, or in pinned or managed memory.
    pub fn as_ptr(self) -> *mut T {
        self.0 as *mut T
    }

    /// Casts to a pointer to another type, at the same address.
    pub fn cast<U>(self) -> DevicePtr<U> {
        DevicePtr(self.0, PhantomData)
    }
}

impl<T> Clone for DevicePtr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DevicePtr<T> {}

// SAFETY: a `DevicePtr` is a `u64`, and dereferencing it takes `unsafe`.
unsafe impl<T> bytemuck::Zeroable for DevicePtr<T> {}
// SAFETY: a `DevicePtr` is a transparent `u64`, so any bits are valid, and dereferencing it takes `unsafe`.
unsafe impl<T: 'static> Pod for DevicePtr<T> {}

impl<T> fmt::Debug for DevicePtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

impl_debug!([T: Pod] Buffer<T>, |buffer| ptr = format_args!("{:#x}", buffer.allocation.address), len = buffer.len);

impl_debug!([T: Pod] Slice<'_, T>, |slice| ptr = format_args!("{:#x}", slice.span.address), len = slice.len);
