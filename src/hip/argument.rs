//! The types that can be kernel arguments, and packing an argument list as C lays out a struct.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use bytemuck::{NoUninit, Pod};

use super::allocation::Allocation;
use super::buffer::Span;
use super::{Buffer, Slice};
use crate::{Error, Result};

/// The limits on a kernel's parameters that every back end supports.
pub(super) const MOST_BYTES: usize = 4096;
pub(super) const MOST_ALIGNMENT: usize = 16;

/// One argument of [`Stream::launch_with`](super::Stream::launch_with).
///
/// | You give | The kernel gets |
/// |---|---|
/// | a [`Buffer`] or a [`Slice`] | a pointer to its first element |
/// | a number, an array of them, a [`DevicePtr`](super::DevicePtr), or a `#[repr(C)]` struct that is [`NoUninit`] | a copy |
/// | any other `#[repr(C)]` struct, in [`ByValue`] | a copy |
#[diagnostic::on_unimplemented(note = "wrap a `#[repr(C)]` struct in `vkhip::hip::ByValue`")]
pub trait Argument {
    #[doc(hidden)]
    fn passed(&self) -> Passed<'_>;
}

/// Passes a struct that has padding, or does not derive [`NoUninit`].
#[derive(Clone, Copy, Debug)]
pub struct ByValue<T>(pub T);

/// An argument's bytes or memory. This type cannot be named outside the crate, which seals [`Argument`].
pub struct Passed<'a>(Way<'a>);

enum Way<'a> {
    Value { bytes: &'a [MaybeUninit<u8>], alignment: usize },
    Memory(Span<'a>),
}

impl<'a> Passed<'a> {
    fn value<T: Copy>(value: &'a T) -> Self {
        // SAFETY: any bytes may be read as `MaybeUninit`, and a `Copy` type has no cell that could change them meanwhile.
        let bytes = unsafe { std::slice::from_raw_parts((&raw const *value).cast(), size_of::<T>()) };
        Self(Way::Value { bytes, alignment: align_of::<T>() })
    }
}

impl<T: NoUninit> Argument for T {
    fn passed(&self) -> Passed<'_> {
        Passed::value(self)
    }
}

impl<T: Copy> Argument for ByValue<T> {
    fn passed(&self) -> Passed<'_> {
        Passed::value(&self.0)
    }
}

impl<T: Pod> Argument for Slice<'_, T> {
    fn passed(&self) -> Passed<'_> {
        Passed(Way::Memory(self.span()))
    }
}

impl<T: Pod> Argument for Buffer<T> {
    fn passed(&self) -> Passed<'_> {
        Passed(Way::Memory(Slice::from(self).span()))
    }
}

impl<T: Pod> Argument for &Buffer<T> {
    fn passed(&self) -> Passed<'_> {
        Buffer::passed(self)
    }
}

/// Arguments laid out as the fields of a C struct.
#[repr(C, align(16))]
pub(super) struct Packed<'a> {
    storage: [MaybeUninit<u8>; MOST_BYTES],
    offsets: Vec<usize>,
    pub sizes: Vec<usize>,
    /// The size of the struct.
    pub bytes: usize,
    pub uses: Vec<&'a Arc<Allocation>>,
}

impl<'a> Packed<'a> {
    pub fn new(arguments: &[&'a dyn Argument]) -> Result<Self> {
        let storage = [MaybeUninit::uninit(); MOST_BYTES];
        let mut packed = Self { storage, offsets: Vec::new(), sizes: Vec::new(), bytes: 0, uses: Vec::new() };
        for argument in arguments {
            match argument.passed().0 {
                Way::Value { bytes, alignment } => packed.push(bytes, alignment)?,
                Way::Memory(span) => {
                    packed.push(&span.address.to_ne_bytes().map(MaybeUninit::new), align_of::<u64>())?;
                    packed.uses.push(span.allocation);
                }
            }
        }
        Ok(packed)
    }

    fn push(&mut self, bytes: &[MaybeUninit<u8>], alignment: usize) -> Result<()> {
        let offset = self.bytes.next_multiple_of(alignment);
        let end = offset + bytes.len();
        if end > MOST_BYTES || alignment > MOST_ALIGNMENT {
            let cause = format!("argument {} ends at byte {end}, and is aligned to {alignment}", self.sizes.len() + 1);
            return Err(Error::invalid(
                cause,
                "a kernel takes 4096 bytes, aligned to 16, at most; pass more in a buffer",
            ));
        }
        self.storage[offset..end].copy_from_slice(bytes);
        self.offsets.push(offset);
        self.sizes.push(bytes.len());
        self.bytes = end;
        Ok(())
    }

    /// A pointer to each argument.
    pub fn pointers(&self) -> Vec<*const c_void> {
        self.offsets.iter().map(|&offset| self.storage[offset..].as_ptr().cast()).collect()
    }
}
