//! What each path of an image costs: the stream fills the whole image, and Vulkan takes it and reads a pixel.

use serde_json::json;
use vkhip::ash::vk;
use vkhip::hip::Stream;
use vkhip::vulkan::{self, Commands, Image};
use vkhip::{Context, ImageDesc, ImagePath, ImageRing, RingDesc};

use super::request::BenchRequest;
use super::table::{Figures, Table};
use super::timing::{time, wrong};
use crate::terminal::Failure;

pub fn rows(table: &mut Table, request: &BenchRequest, context: &Context) -> Result<(), Failure> {
    let size @ [width, height] = request.resolution.unwrap_or([3840, 2160]);
    let job = &request.job;
    for &path in ImagePath::ALL.iter().filter(|path| job.memory.is_none_or(|asked| asked == path.memory())) {
        let image = ImageDesc::new(size, vk::Format::R8G8B8A8_UNORM).path(path);
        let desc = RingDesc::images(image).sync(job.sync).slots(job.slots.unwrap_or(3));
        let row = json!({"part": "images", "path": path.to_string(), "resolution": size});
        table.add(format!("image {path} {width}x{height}"), row, false, measure(context, &desc, size))?;
    }
    Ok(())
}

pub fn measure(
    context: &Context,
    desc: &RingDesc<vkhip::Images>,
    [width, height]: [u32; 2],
) -> Result<Figures, Failure> {
    let (device, stream) = (context.vulkan(), Stream::new(context.hip())?);
    let mut ring = ImageRing::<u32>::new(context, &stream, desc)?;
    let commands = Commands::new(device, ring.slots())?;
    let seen = device.keep(vulkan::Buffer::mapped(device, 4)?);
    let last_pixel = vk::BufferImageCopy::default()
        .image_subresource(Image::LAYER)
        .image_offset(vk::Offset3D { x: width as i32 - 1, y: height as i32 - 1, z: 0 })
        .image_extent(vk::Extent3D { width: 1, height: 1, depth: 1 });
    for (index, (image, _)) in ring.vulkan_images().enumerate() {
        // SAFETY: the command buffer is new, and the pixel is within the image, and is read between `acquire` and `release`.
        unsafe {
            device.record(commands[index], |commands| {
                ring.acquire(index, commands);
                device.raw().cmd_copy_image_to_buffer(
                    commands,
                    image,
                    vk::ImageLayout::GENERAL,
                    seen.raw(),
                    &[last_pixel],
                );
                device.barrier(commands);
                ring.release(index, commands);
            })?;
        }
    }

    let mut frame = 0u32;
    let each = time(ring.slots(), |frames| {
        for _ in 0..frames {
            frame += 1;
            let turn = ring.stream_turn()?;
            stream.fill(turn.slice(), frame)?;
            turn.hand_over()?;
            let turn = ring.vulkan_turn()?;
            let commands = [commands[turn.index()]];
            // SAFETY: the commands were recorded for this slot, and their pool waits for them.
            unsafe { turn.submit(&commands, &[], &[]) }?;
        }
        ring.synchronize()
    })?;
    // SAFETY: Vulkan has finished, and a barrier followed the copy.
    if unsafe { seen.contents() } != frame.to_ne_bytes() {
        return Err(wrong("Vulkan read another frame's pixel"));
    }
    Ok(vec![("frame_us", json!(each))])
}
