//! Vulkan renders a noisy picture, a kernel filters it, and Vulkan reads the result, which is saved as `denoised.png`.
//!
//! The left half is left noisy, to compare. An argument names another file.

#[path = "common/pipeline.rs"]
mod pipeline;

use pipeline::{FORMAT, Pipeline};
use vkhip::ash::vk;
use vkhip::display::Picture;
use vkhip::hip::{Buffer, Launch, Module, Stream};
use vkhip::{Context, Flow, ImageDesc, ImageRing, RingDesc};

const WIDTH: u32 = 801;
const HEIGHT: u32 = 451;

/// A sunset, in which one pixel in ten is black or white.
const SHADER: &str = "
@vertex fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1) * 4.0 - 1.0, f32(corner & 2) * 2.0 - 1.0, 0.0, 1.0);
}
@fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    var hash = (u32(at.x) + 1000 * u32(at.y)) * 2654435761;
    hash = ((hash ^ (hash >> 15)) * 2246822519) >> 16;
    if hash % 10 == 0 { return vec4f(vec3f(f32(hash / 10 % 2)), 1.0); }
    if at.y > 340.0 + 30.0 * sin(at.x / 70.0) { return vec4f(0.1, 0.1, 0.2, 1.0); }
    if distance(at.xy, vec2f(400.0, 260.0)) < 120.0 { return vec4f(0.95, 0.85, 0.5, 1.0); }
    return vec4f(mix(vec3f(0.2, 0.2, 0.5), vec3f(0.95, 0.45, 0.3), at.y / 370.0), 1.0);
}";

/// The median of the 5 × 5 pixels round each, channel by channel. Rows start `pitch` bytes apart.
const SOURCE: &str = "
__global__ void median(uint8_t* to, const uint8_t* from, int pitch, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, channel = threadIdx.z;
    if (x < width / 2 || x >= width - 2 || y < 2 || y >= height - 2) return;
    auto near = [&](int i) { return from[(y + i / 5 - 2) * pitch + (x + i % 5 - 2) * 4 + channel]; };
    for (int i = 0; i < 25; i++) {
        int below = 0;
        for (int j = 0; j < 25; j++) below += near(j) < near(i) || (near(j) == near(i) && j < i);
        if (below == 12) to[y * pitch + x * 4 + channel] = near(i);
    }
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::new()?;
    let (device, stream) = (context.hip(), Stream::new(context.hip())?);
    let module = Module::compile(device, "median.hip", SOURCE)?;
    let image = ImageDesc::new([WIDTH, HEIGHT], FORMAT).usage(vk::ImageUsageFlags::COLOR_ATTACHMENT);
    let mut ring = ImageRing::<[u8; 4]>::new(&context, &stream, &RingDesc::images(image).flow(Flow::RoundTrip))?;
    let pipeline = Pipeline::new(context.vulkan(), SHADER, [WIDTH, HEIGHT], false)?;

    // Vulkan renders into the slot.
    let turn = ring.vulkan_turn()?;
    // SAFETY: the slot has the pipeline's format and size, and is drawn on between `acquire` and `release`.
    unsafe {
        let target = pipeline.target(turn.view())?;
        let record = |commands| {
            turn.acquire(commands);
            pipeline.draw(commands, *target, 3);
            turn.release(commands);
            turn
        };
        context.vulkan().run_once(record, |commands, turn| turn.submit(&[commands], &[], &[]))?;
    }

    // The kernel filters it in place, from a copy. The driver chooses the pitch, which is often more than a row.
    let turn = ring.stream_turn()?;
    let (pixels, pitch) = (turn.slice(), 4 * turn.pitch() as u32);
    let noisy = Buffer::new(device, pixels.len())?;
    stream.copy(&noisy, pixels)?;
    let launch = Launch::covering([WIDTH, HEIGHT, 3], [16, 16, 3]);
    // SAFETY: these are the kernel's parameters, and both arrays hold the picture at that pitch.
    unsafe { stream.launch_with(&module.kernel("median")?, launch, &[&pixels, &noisy, &pitch, &WIDTH, &HEIGHT]) }?;
    turn.hand_over()?;

    // The slot comes back to Vulkan.
    let picture = Picture::new([WIDTH, HEIGHT], ring.return_turn()?.read()?)?;
    let rows = picture.pixels().chunks(WIDTH as usize).take(HEIGHT as usize - 2).skip(2);
    let specks =
        |from: usize| rows.clone().flat_map(|row| &row[from..from + 390]).filter(|pixel| pixel[0] % 255 == 0).count();
    assert!(specks(0) > 10_000 && specks(400) == 0, "the left half has its specks, and the right has none");
    let file = std::env::args().nth(1).unwrap_or("denoised.png".into());
    picture.save(&file)?;
    println!("saved {file}, from a {} image with rows {pitch} bytes apart", ring.path());
    Ok(())
}
