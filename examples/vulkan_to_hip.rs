//! The other direction: Vulkan draws a triangle, and a kernel on the stream finds its outline.

#[path = "common/pipeline.rs"]
mod pipeline;

use std::ffi::c_void;

use pipeline::{FORMAT, Pipeline};
use vkhip::ash::vk;
use vkhip::hip::{Buffer, Launch, Module, Stream, Threads};
use vkhip::{Context, Flow, ImageDesc, ImageRing, RingDesc};

const WIDTH: u32 = 48;
const HEIGHT: u32 = 24;

const SHADER: &str = "
@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    var pixels = array(vec2f(24.5, 2.0), vec2f(44.5, 22.0), vec2f(4.5, 22.0));
    return vec4f(pixels[index] / vec2f(24.0, 12.0) - 1.0, 0.0, 1.0);
}
@fragment fn fragment() -> @location(0) vec4f { return vec4f(1.0); }";

const SOURCE: &str = "
__global__ void outline(const unsigned* pixels, char* letters, unsigned pitch, unsigned width, unsigned height) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    auto lit = [&](unsigned x, unsigned y) { return x < width && y < height && pixels[y * pitch + x] != 0; };
    bool inside = lit(x - 1, y) && lit(x + 1, y) && lit(x, y - 1) && lit(x, y + 1);
    letters[y * width + x] = !lit(x, y) ? ' ' : inside ? '.' : '#';
}";

/// The same kernel for the CPU, as a program ships it that cannot count on a C++ compiler. With one, `Module::compile` is enough.
unsafe extern "C-unwind" fn outline_on_host(arguments: *const c_void, threads: &Threads) {
    #[repr(C)]
    struct Arguments(*const u32, *mut u8, u32, u32, u32);
    // SAFETY: those are its arguments, both arrays hold the picture, and each thread writes its own letter.
    unsafe {
        let Arguments(pixels, letters, pitch, width, height) = arguments.cast::<Arguments>().read();
        let lit = |x: u32, y: u32| x < width && y < height && *pixels.add((y * pitch + x) as usize) != 0;
        for y in threads.start[1]..threads.end[1].min(height) {
            for x in threads.start[0]..threads.end[0].min(width) {
                let inside = lit(x.wrapping_sub(1), y) && lit(x + 1, y) && lit(x, y.wrapping_sub(1)) && lit(x, y + 1);
                *letters.add((y * width + x) as usize) = b" #."[usize::from(lit(x, y)) << u8::from(inside)];
            }
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::new()?;
    let (device, cells) = (context.hip(), (WIDTH * HEIGHT) as usize);
    let stream = Stream::new(device)?;
    let module = match device.info().compiles_kernels {
        true => Module::compile(device, "outline.hip", SOURCE)?,
        false => Module::from_host(device, &[("outline", outline_on_host)])?,
    };
    let outline = module.kernel("outline")?;
    let letters = Buffer::<u8>::new(device, cells)?;
    let pipeline = Pipeline::new(context.vulkan(), SHADER, [WIDTH, HEIGHT], false)?;
    // With this flow, Vulkan has the first turn.
    let image = ImageDesc::new([WIDTH, HEIGHT], FORMAT).usage(vk::ImageUsageFlags::COLOR_ATTACHMENT);
    let mut ring = ImageRing::<u32>::new(&context, &stream, &RingDesc::images(image).flow(Flow::ToStream))?;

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

    let turn = ring.stream_turn()?;
    let launch = Launch::covering([WIDTH, HEIGHT, 1], [16, 8, 1]);
    let pitch = turn.pitch() as u32;
    // SAFETY: these are the kernel's parameters, and both arrays hold the picture.
    unsafe { stream.launch_with(&outline, launch, &[&turn.slice(), &letters, &pitch, &WIDTH, &HEIGHT]) }?;
    turn.hand_over()?;

    let letters = String::from_utf8(stream.download(&letters)?)?;
    let rows: Vec<_> = (0..cells).step_by(WIDTH as usize).map(|start| &letters[start..][..WIDTH as usize]).collect();
    println!("{}", rows.join("\n"));
    // The triangle is 40 pixels by 20, so it covers 400. Its lowest row, 39 wide, is all outline.
    assert_eq!((letters.matches(['#', '.']).count(), rows[21].trim()), (400, &*"#".repeat(39)));
    Ok(())
}
