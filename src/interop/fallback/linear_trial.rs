//! Checking that a linear image's memory really has the row layout that its driver reports.

use bytemuck::Pod;

use crate::hip::{Region, Stream};
use crate::interop::image::{ImageRows, USE_A_COPY};
use crate::interop::ring::Slot;
use crate::util::zeros;
use crate::{Context, Error, Result, vulkan};

/// Passes a pattern to Vulkan and another back, and then has Vulkan clear the image, which is when drivers compress.
pub fn try_linear_image<T: Pod>(context: &Context, slot: &Slot<T>) -> Result<()> {
    let &ImageRows { ref image, desc, row, pitch, .. } = slot.image();
    let (device, stream) = (context.vulkan(), Stream::new(context.hip())?);
    let (len, extent) = (slot.len(), [row, desc.size[1] as usize]);
    let host = device.keep(vulkan::Buffer::mapped(device, (len * size_of::<T>()) as u64)?);
    let _kept = device.keep(image.clone());
    let in_a_turn = |record: &dyn Fn(ash::vk::CommandBuffer)| {
        // SAFETY: the stream is idle, and the image and the buffer are kept.
        unsafe {
            device.run(|commands| {
                slot.vulkan_acquire(commands);
                record(commands);
                slot.vulkan_release(commands);
            })
        }
    };
    let require = |seen: &[u8], sent: &[T], what: &str| match seen == bytemuck::cast_slice::<T, u8>(sent) {
        true => Ok(()),
        false => {
            Err(Error::unsupported(format!("a linear image of {:?} failed its trial: {what}", desc.format), USE_A_COPY))
        }
    };
    let download = || {
        let mut seen = zeros::<T>(len)?;
        stream.download_region(&mut seen, slot.slice(), Region::new_2d(extent, row, pitch))?;
        Ok(seen)
    };

    let there = pattern::<T>(len, 1)?;
    let back = pattern::<T>(len, 2)?;
    stream.upload_region(slot.slice(), &there, Region::new_2d(extent, pitch, row))?;
    // SAFETY: the buffer is as large as the image, and the host touches it only while the queue is idle.
    unsafe {
        in_a_turn(&|commands| slot.copy(commands, &host, true))?;
        require(host.contents(), &there, "Vulkan did not read what the stream wrote")?;

        host.address().copy_from_nonoverlapping(back.as_ptr().cast(), size_of_val(&*back));
        in_a_turn(&|commands| slot.copy(commands, &host, false))?;
        require(bytemuck::cast_slice(&download()?), &back, "the stream did not read what Vulkan wrote")?;

        in_a_turn(&|commands| {
            image.start_as_zeros(commands);
            device.transition(commands, image.raw(), ash::vk::ImageLayout::GENERAL, desc.layout);
        })?;
    }
    require(bytemuck::cast_slice(&download()?), &zeros(len)?, "the stream did not see Vulkan clear it")
}

/// Returns pseudo-random bytes, so that a wrong pitch or tiling shows as a mismatch. They never form a NaN or a subnormal number,
/// which a driver that copies by drawing might change.
fn pattern<T: Pod>(len: usize, seed: u32) -> Result<Vec<T>> {
    let (mut pattern, mut state) = (zeros::<T>(len)?, seed);
    for byte in bytemuck::cast_slice_mut::<T, u8>(&mut pattern) {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        *byte = 8 + (state >> 26) as u8;
    }
    Ok(pattern)
}
