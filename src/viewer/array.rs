//! An array in a device's memory, and how to copy it.

use std::any::Any;

use super::grid::{MOST_AXES, wrong_axes};
use super::hip::Gather;
use super::{Element, Number};
use crate::hip::{DevicePtr, Slice, Stream};
use crate::util::impl_debug;
use crate::{Error, Result};

/// The most elements that an array may have: a picture of 16,384 × 16,384. A complex number counts as two.
pub const MOST_ELEMENTS: usize = 1 << 28;

/// An array to show: where it is, its type, and its shape and strides. It has one to six axes.
pub struct Array<'a> {
    memory: Memory<'a>,
    /// The first element's offset in `memory`. The offset and the strides are in bytes.
    first: i64,
    strides: Vec<i64>,
    pub(super) shape: Vec<usize>,
    pub(super) number: Number,
    swapped: bool,
    pooled: bool,
    pub(super) is_complex: bool,
    pub(super) title: Option<String>,
}

enum Memory<'a> {
    Ours(Slice<'a, u8>),
    Foreign(u64, Box<dyn Any + Send>),
}

/// Keeps another library's array allocated.
pub(super) struct Owner {
    _value: Box<dyn Any + Send>,
    /// See [`Array::pooled`].
    pub is_pooled: bool,
}

impl<'a> Array<'a> {
    /// An array that starts at the start of `slice`, with the last axis varying fastest.
    pub fn new<T: Element>(slice: impl Into<Slice<'a, T>>, shape: &[usize]) -> Result<Self> {
        check_shape(shape)?;
        Self::strided(slice, 0, shape, &packed_strides(shape, 1))
    }

    /// An array whose first element is `slice[first]`. Its `strides` are in elements, and may be negative or zero.
    pub fn strided<T: Element>(
        slice: impl Into<Slice<'a, T>>,
        first: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        const { assert!(size_of::<T>() == T::NUMBER.bytes(), "an element has the size of its NUMBER") };
        let slice = slice.into();
        check_strides(shape, strides)?;
        let reaches = || shape.iter().zip(strides).map(|(&size, &stride)| (size as i128 - 1) * stride as i128);
        let lowest = first as i128 + reaches().filter(|&reach| reach < 0).sum::<i128>();
        let highest = first as i128 + reaches().filter(|&reach| reach > 0).sum::<i128>();
        if lowest < 0 || highest >= slice.len() as i128 {
            let cause = format!(
                "an array of {shape:?} reaches from element {lowest} to {highest}, and the slice has {}",
                slice.len()
            );
            return Err(Error::invalid(cause, "check its shape and strides"));
        }
        // The stride of an axis with one element may be anything, and is never used.
        let strides = strides.iter().map(|&stride| (stride as i64).wrapping_mul(size_of::<T>() as i64)).collect();
        let memory = Memory::Ours(slice.as_bytes());
        let first = (first * size_of::<T>()) as i64;
        Ok(Self::of(memory, first, T::NUMBER, shape, strides))
    }

    fn of(memory: Memory<'a>, first: i64, number: Number, shape: &[usize], strides: Vec<i64>) -> Self {
        let shape = shape.into();
        Self { memory, first, strides, shape, number, swapped: false, pooled: false, is_complex: false, title: None }
    }

    /// Another library's array, whose first element is at `address`. Its `strides` are in bytes, or `None` for packed rows.
    /// `owner` is dropped, on any thread, once the array has been copied.
    ///
    /// # Safety
    /// The device that shows the array can read every element for as long as `owner` lives.
    pub unsafe fn from_raw(
        address: u64,
        number: Number,
        shape: &[usize],
        strides: Option<&[isize]>,
        owner: impl Any + Send,
    ) -> Result<Self> {
        check_shape(shape)?;
        if address == 0 {
            return Err(Error::invalid(
                format!("an array of {shape:?} has no memory"),
                "show one that holds its values",
            ));
        }
        let strides = strides.map_or_else(|| packed_strides(shape, number.bytes()), Vec::from);
        check_strides(shape, &strides)?;
        let memory = Memory::Foreign(address, Box::new(owner));
        let strides = strides.iter().map(|&stride| stride as i64).collect();
        Ok(Self::of(memory, 0, number, shape, strides))
    }

    /// Marks the last axis as the real and imaginary parts of a complex number, and so not an axis of the picture.
    pub fn complex(self) -> Result<Self> {
        if self.shape.last() != Some(&2) {
            let cause = format!("an array of {:?} does not hold complex numbers", self.shape);
            return Err(Error::invalid(cause, "give it a last axis of 2"));
        }
        Ok(Self { is_complex: true, ..self })
    }

    /// Gives the array a caption, such as the step or the loss. The caption is always shown with this array's values.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Marks each element's byte order as the opposite of this machine's.
    pub fn byte_swapped(self) -> Self {
        Self { swapped: true, ..self }
    }

    /// Marks the array's memory as coming from a pool, as a framework's does. Its `owner` is then dropped as
    /// soon as a later array replaces it, even if its copy is still queued. So the viewer holds two owners at
    /// most, however far the host runs ahead.
    ///
    /// # Safety
    /// After `owner` is dropped, the memory may be reused, but must stay readable by work that was queued earlier.
    pub unsafe fn pooled(self) -> Self {
        Self { pooled: true, ..self }
    }

    pub(super) fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub(super) fn into_owner(self) -> Option<Owner> {
        match self.memory {
            Memory::Ours(_) => None,
            Memory::Foreign(_, value) => Some(Owner { _value: value, is_pooled: self.pooled }),
        }
    }

    /// Plans the array's copy. Returns the kernel's arguments (with no destination yet), its thread count, and each axis's stride
    /// in the copy, in elements.
    ///
    /// The copy keeps the axes in their order in memory, so that both reads and writes are contiguous.
    pub(super) fn gather(&self, stream: &Stream) -> Result<(Gather, usize, Vec<usize>)> {
        let mut axes: Vec<_> = (0..self.shape.len()).filter(|&axis| self.shape[axis] > 1).collect();
        axes.sort_by_key(|&axis| self.strides[axis].unsigned_abs());
        let memory = match &self.memory {
            Memory::Ours(slice) => slice.ptr_for(stream)?.address(),
            Memory::Foreign(address, _) => *address,
        };
        let (start, bytes) = (memory + self.first as u64, self.number.bytes());
        let mut job = Gather {
            from: DevicePtr::at(start),
            to: DevicePtr::NULL,
            strides: [0; 7],
            sizes: [0; 7],
            axes: axes.len() as i32,
            bytes: bytes as i32,
            aligned: 0,
            swapped: self.swapped.into(),
        };
        let mut strides = vec![0; self.shape.len()];
        let mut step = 1;
        let mut has_gaps = false;
        for (place, &axis) in axes.iter().enumerate() {
            job.sizes[place] = self.shape[axis] as i32;
            job.strides[place] = self.strides[axis];
            has_gaps |= self.strides[axis] != (step * bytes) as i64;
            strides[axis] = step;
            step *= self.shape[axis];
        }
        job.aligned =
            job.strides.iter().fold(start, |all, &stride| all | stride as u64).is_multiple_of(bytes as u64).into();
        // Most arrays are contiguous, and copy fastest in 16-byte pieces.
        if !has_gaps && !self.swapped && (start | (self.len() * bytes) as u64).is_multiple_of(16) {
            return Ok((Gather { bytes: 16, axes: 1, strides: [16; 7], ..job }, self.len() * bytes / 16, strides));
        }
        Ok((job, self.len(), strides))
    }
}

fn check_shape(shape: &[usize]) -> Result<()> {
    let len = shape.iter().try_fold(1usize, |len, &size| len.checked_mul(size));
    let (problem, help) = match len {
        // One extra axis may hold a complex number's parts. `Grid::new` checks whether it does.
        _ if !(1..=MOST_AXES + 1).contains(&shape.len()) => return Err(wrong_axes(shape)),
        _ if shape.contains(&0) => ("it is empty", "give it at least one element"),
        Some(..=MOST_ELEMENTS) => return Ok(()),
        _ => ("it has more than 268,435,456 elements", "show a part of it, or every second row and column"),
    };
    Err(Error::invalid(format!("cannot show an array of {shape:?}: {problem}"), help))
}

fn check_strides(shape: &[usize], strides: &[isize]) -> Result<()> {
    if shape.len() != strides.len() {
        return Err(Error::invalid(
            format!("an array of {shape:?} cannot have the strides {strides:?}"),
            "give one for each axis",
        ));
    }
    check_shape(shape)
}

fn packed_strides(shape: &[usize], element: usize) -> Vec<isize> {
    (1..=shape.len()).map(|next| (element * shape[next..].iter().product::<usize>()) as isize).collect()
}

/// Lets a single array be passed where a list of arrays is expected.
impl<'a> From<Array<'a>> for Vec<Array<'a>> {
    fn from(array: Array<'a>) -> Self {
        vec![array]
    }
}

impl<'a> AsRef<[Array<'a>]> for Array<'a> {
    fn as_ref(&self) -> &[Self] {
        std::slice::from_ref(self)
    }
}

impl_debug!(Array<'_>, |array| number = array.number, shape = array.shape);
