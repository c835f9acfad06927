//! Moving data: copies to, from and within a device, fills, and prefetches.

use bytemuck::Pod;

use super::backend::{Address, Copy2d, Handle, Runtime, Word};
use super::buffer::Span;
use super::{Slice, Stream};
use crate::freeing::unless_in_use;
use crate::util::{duplicate, zeros};
use crate::{Error, Result};

/// How a 2-D or 3-D array lies in a buffer, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pitch {
    /// Elements from the start of one row to the start of the next.
    pub row: usize,
    /// Elements from the start of one plane to the start of the next.
    pub plane: usize,
}

/// A box of elements to copy. It starts at the first element of source and destination, so slice a buffer to move its corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    extent: [usize; 3],
    to: Pitch,
    from: Pitch,
}

impl Region {
    /// `height` rows of `width` elements, whose starts are `to_pitch` and `from_pitch` elements apart.
    pub fn new_2d([width, height]: [usize; 2], to_pitch: usize, from_pitch: usize) -> Self {
        Self::new_3d([width, height, 1], Pitch { row: to_pitch, plane: 0 }, Pitch { row: from_pitch, plane: 0 })
    }

    /// A box of `[width, height, depth]` elements.
    pub fn new_3d(extent: [usize; 3], to: Pitch, from: Pitch) -> Self {
        Self { extent, to, from }
    }

    /// The region that covers all of the destination and the source, whose lengths must be equal.
    fn whole(to: usize, from: usize) -> Result<Self> {
        if to != from {
            return Err(Error::invalid(format!("cannot copy {from} elements to {to}"), "slice the longer side"));
        }
        Ok(Self::new_2d([to, 1], to, from))
    }

    /// Returns how many elements the region spans in the destination and in the source. Fails if `to` or `from` is too few.
    fn reach(&self, to: usize, from: usize) -> Result<[usize; 2]> {
        let [width, height, depth] = self.extent;
        let side = |name: &str, pitch: Pitch, len: usize| {
            let after = |count: usize, step: usize, last: usize| {
                (count == 1 || step >= last).then(|| (count - 1).checked_mul(step)?.checked_add(last)).flatten()
            };
            let reach = after(height, pitch.row, width).and_then(|plane| after(depth, pitch.plane, plane));
            reach.filter(|&reach| reach <= len).ok_or_else(|| {
                let cause =
                    format!("a region of {:?} with {pitch:?} does not fit the {name}'s {len} elements", self.extent);
                Error::invalid(
                    cause,
                    "make each pitch at least as long as what it steps over, and the buffer long enough",
                )
            })
        };
        if self.extent.contains(&0) {
            Ok([0, 0])
        } else {
            Ok([side("destination", self.to, to)?, side("source", self.from, from)?])
        }
    }

    /// # Safety
    /// Both addresses start ranges that `reach` accepted, which do not overlap and stay allocated until the copy has run.
    unsafe fn queue<T>(&self, runtime: &dyn Runtime, stream: Handle, to: Address, from: Address) -> Result<()> {
        let ([width, height, depth], size) = (self.extent, size_of::<T>());
        if self.extent.contains(&0) || size == 0 {
            return Ok(());
        }
        // The vendors' 3-D copies need a plane pitch that is a whole number of rows, so a box goes plane by plane.
        (0..depth).try_for_each(|z| {
            let to = to + (z * self.to.plane * size) as u64;
            let from = from + (z * self.from.plane * size) as u64;
            // SAFETY: this plane lies within the caller's ranges.
            unsafe {
                if height == 1 || (self.to.row, self.from.row) == (width, width) {
                    return runtime.memcpy(stream, to, from, width * height * size);
                }
                let (to_pitch, from_pitch) = (self.to.row * size, self.from.row * size);
                runtime.memcpy_2d(stream, Copy2d { to, to_pitch, from, from_pitch, width: width * size, height })
            }
        })
    }
}

impl Stream {
    /// Queues a copy between buffers of equal length, which must not overlap. `hipMemcpyAsync`.
    pub fn copy<'a, 'b, T: Pod>(&self, to: impl Into<Slice<'a, T>>, from: impl Into<Slice<'b, T>>) -> Result<()> {
        let (to, from) = (to.into(), from.into());
        self.copy_region(to, from, Region::whole(to.len(), from.len())?)
    }

    /// Queues a copy of a region. Source and destination must not overlap, counting the gaps between rows. `hipMemcpy2DAsync`.
    pub fn copy_region<'a, 'b, T: Pod>(
        &self,
        to: impl Into<Slice<'a, T>>,
        from: impl Into<Slice<'b, T>>,
        region: Region,
    ) -> Result<()> {
        let (to, from) = (to.into(), from.into());
        let [written, read] = region.reach(to.len(), from.len())?;
        let to = to.slice(..written)?.span();
        let from = from.slice(..read)?.span();
        if to.overlaps(&from) {
            return Err(Error::invalid("the source and destination of a copy overlap", "copy through a third buffer"));
        }
        // SAFETY: the region fits both buffers, the ranges do not overlap, and a buffer is not freed under queued work.
        self.enqueue([to.allocation, from.allocation], |runtime, stream| unsafe {
            region.queue::<T>(runtime, stream, to.address, from.address)
        })
    }

    /// Copies `from` to a buffer of the same length, after the queued work, and waits for the copy.
    pub fn upload<'a, T: Pod>(&self, to: impl Into<Slice<'a, T>>, from: &[T]) -> Result<()> {
        let to = to.into();
        self.upload_region(to, from, Region::whole(to.len(), from.len())?)
    }

    /// Copies a region of `from` to a buffer, after the queued work, and waits for the copy.
    pub fn upload_region<'a, T: Pod>(&self, to: impl Into<Slice<'a, T>>, from: &[T], region: Region) -> Result<()> {
        let to = to.into();
        let [_, read] = region.reach(to.len(), from.len())?;
        self.through_host(to.span(), duplicate(&from[..read])?, region, |host, device| (device, host)).map(drop)
    }

    /// Reads a buffer, after the queued work.
    pub fn download<'a, T: Pod>(&self, from: impl Into<Slice<'a, T>>) -> Result<Vec<T>> {
        let from = from.into();
        let region = Region::whole(from.len(), from.len())?;
        self.through_host(from.span(), zeros(from.len())?, region, |host, device| (host, device))
    }

    /// Copies a region of a buffer into `to`, after the queued work, and waits for the copy. The rest of `to` is kept.
    pub fn download_region<'a, T: Pod>(
        &self,
        to: &mut [T],
        from: impl Into<Slice<'a, T>>,
        region: Region,
    ) -> Result<()> {
        let from = from.into();
        let [written, _] = region.reach(to.len(), from.len())?;
        let result =
            self.through_host(from.span(), duplicate(&to[..written])?, region, |host, device| (host, device))?;
        to[..written].copy_from_slice(&result);
        Ok(())
    }

    /// Copies between a buffer and `host`, which `region` fits. `direction` orders their addresses as `(to, from)`.
    ///
    /// The host's side is a vector of our own, never the caller's slice: after a timeout the copy may still happen, and
    /// a vector can be leaked.
    fn through_host<T: Pod>(
        &self,
        device: Span,
        mut host: Vec<T>,
        region: Region,
        direction: fn(Address, Address) -> (Address, Address),
    ) -> Result<Vec<T>> {
        // A copy to or from pageable memory blocks inside the driver, with no timeout, until the stream reaches it.
        self.synchronize()?;
        let (to, from) = direction(host.as_mut_ptr() as Address, device.address);
        // SAFETY: the region fits both sides, and `host` is kept, or leaked, until the stream is done with it.
        let copied = self
            .enqueue([device.allocation], |runtime, stream| unsafe { region.queue::<T>(runtime, stream, to, from) });
        match copied.and_then(|()| self.synchronize()) {
            Ok(()) => Ok(host),
            Err(error) => {
                unless_in_use(self.waiter().drain(), "the host's side of a copy", host);
                Err(error)
            }
        }
    }

    /// Queues setting every element to `value`, which may be of any size: 1, 2, 4, 8 and 16 bytes among them.
    pub fn fill<'a, T: Pod>(&self, to: impl Into<Slice<'a, T>>, value: T) -> Result<()> {
        let (to, pattern) = (to.into().span(), bytemuck::bytes_of(&value));
        let fits = |&width: &usize| pattern.len().is_multiple_of(width) && to.address.is_multiple_of(width as u64);
        let width = [4, 2].into_iter().find(fits).unwrap_or(1);
        let word = |bytes: &[u8]| match *bytes {
            [a, b, c, d] => Word::U32(u32::from_ne_bytes([a, b, c, d])),
            [a, b] => Word::U16(u16::from_ne_bytes([a, b])),
            _ => Word::U8(bytes[0]),
        };
        // SAFETY: every range lies within `to`, and no copy's source overlaps its destination. `width` divides the
        // address and an element's size, so each word is aligned.
        self.enqueue([to.allocation], |runtime, stream| unsafe {
            if to.bytes == 0 {
                return Ok(());
            }
            if pattern.chunks(width).all(|part| part == &pattern[..width]) {
                return runtime.memset(stream, to.address, word(&pattern[..width]), to.bytes / width);
            }
            // Neither vendor sets words of more than 4 bytes. Write one element, then keep doubling what is written.
            for (index, part) in pattern.chunks(width).enumerate() {
                runtime.memset(stream, to.address + (index * width) as u64, word(part), 1)?;
            }
            let mut done = pattern.len();
            while done < to.bytes {
                runtime.memcpy(stream, to.address + done as u64, to.address, done.min(to.bytes - done))?;
                done *= 2;
            }
            Ok(())
        })
    }

    /// Queues moving [managed](super::Place::Managed) memory to the device. `hipMemPrefetchAsync`.
    pub fn prefetch_to_device<'a, T: Pod>(&self, range: impl Into<Slice<'a, T>>) -> Result<()> {
        self.prefetch(range.into().span(), false)
    }

    /// Queues moving [managed](super::Place::Managed) memory to the host.
    pub fn prefetch_to_host<'a, T: Pod>(&self, range: impl Into<Slice<'a, T>>) -> Result<()> {
        self.prefetch(range.into().span(), true)
    }

    fn prefetch(&self, range: Span, to_host: bool) -> Result<()> {
        self.uncaptured("a prefetch")?;
        if !self.device().info().prefetch {
            return Err(Error::unsupported("this device cannot prefetch", "leave it out; it is only a hint"));
        }
        if range.bytes == 0 {
            return Ok(());
        }
        if !range.allocation.is_managed() {
            return Err(Error::invalid("only managed memory can be prefetched", "allocate it in `Place::Managed`"));
        }
        // SAFETY: the range is managed memory, and a buffer is not freed under queued work.
        self.enqueue([range.allocation], |runtime, stream| unsafe {
            runtime.prefetch(stream, range.address, range.bytes, to_host)
        })
    }
}
