//! A first window: the stream draws in a slot, and Vulkan shows it.
//!
//! It runs until it is closed, or for as many frames as its argument says.

use vkhip::ash::vk;
use vkhip::display::{Window, WindowDesc};
use vkhip::hip::Stream;
use vkhip::vulkan::Image;
use vkhip::{Context, ContextDesc, Ring, RingDesc};

fn main() -> vkhip::Result<()> {
    let frames = std::env::args().nth(1).and_then(|frames| frames.parse().ok()).unwrap_or(u32::MAX);
    let context = Context::with(&ContextDesc::new().presenting())?;
    let (device, stream) = (context.vulkan(), Stream::new(context.hip())?);
    let mut window = Window::open(device, &WindowDesc::new("vkhip"))?;

    // A slot holds a picture of one column, which is stretched over the window.
    const ROWS: usize = 64;
    let mut ring = Ring::<[u8; 4]>::new(&context, &stream, &RingDesc::new(ROWS))?;
    let column = Image::new(device, [1, ROWS as u32], vk::Format::R8G8B8A8_UNORM)?;
    let extent = vk::Extent3D { width: 1, height: ROWS as u32, depth: 1 };
    let whole = vk::BufferImageCopy::default().image_subresource(Image::LAYER).image_extent(extent);

    let mut shown = 0;
    while window.is_open() && shown < frames {
        window.draw(|frame| {
            // The stream draws a bar that moves down.
            let (turn, bar) = (ring.stream_turn()?, shown as usize % ROWS);
            stream.fill(turn.slice(), [10, 40, 60, 255])?;
            stream.fill(turn.slice().slice(bar..=bar)?, [255, 180, 60, 255])?;
            turn.hand_over()?;
            shown += 1;

            let (turn, commands) = (ring.vulkan_turn()?, frame.commands()?);
            turn.prepare_to_present()?;
            // SAFETY: the slot is as large as the column, and is read between `acquire` and `release`.
            unsafe {
                turn.acquire(commands);
                device.raw().cmd_copy_buffer_to_image(
                    commands,
                    turn.buffer(),
                    column.raw(),
                    vk::ImageLayout::GENERAL,
                    &[whole],
                );
                turn.release(commands);
                column.blit_to(commands, frame.target());
                turn.submit(&[frame.end()?], &[], &[])
            }
        })?;
    }
    let last = window.picture()?;
    assert!(shown == 0 || last.pixels().iter().any(|pixel| pixel[0] > 128), "the bar is in the last picture");
    println!("showed {shown} frames from {}, by {:?}", context.hip().info().name, window.present());
    Ok(())
}
