//! What the vendors' samples do: a kernel writes a vertex buffer, and a graphics pipeline draws it in a window.
//!
//! It runs until it is closed, or for as many frames as its argument says.

#[path = "common/pipeline.rs"]
mod pipeline;

use pipeline::{FORMAT, Pipeline};
use vkhip::display::{Window, WindowDesc};
use vkhip::hip::{Launch, Module, Stream};
use vkhip::vulkan::Image;
use vkhip::{Context, ContextDesc, Ring, RingDesc};

/// The sheet has this many points a side.
const SIDE: u32 = 384;
const SIZE: [u32; 2] = [800, 600];

const SOURCE: &str = "
__global__ void wave(float* vertices, unsigned side, float time) {
    unsigned column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float x = 2.0f * column / side - 1, y = 2.0f * row / side - 1;
    float* vertex = vertices + 4 * (row * side + column);
    vertex[0] = x, vertex[1] = y, vertex[2] = sinf(4 * x + time) * cosf(4 * y + time), vertex[3] = 1;
}";

const SHADER: &str = "
struct Point { @builtin(position) place: vec4f, @location(0) height: f32 }
@vertex fn vertex(@location(0) v: vec4f) -> Point {
    return Point(vec4f(0.47 * (v.x - v.y), 0.33 * (v.x + v.y) - 0.2 * v.z, 0.0, v.w), v.z);
}
@fragment fn fragment(point: Point) -> @location(0) vec4f {
    return vec4f(mix(vec3f(0.0, 0.3, 0.9), vec3f(1.0, 0.8, 0.2), 0.5 + 0.5 * point.height), 1.0);
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let frames = std::env::args().nth(1).map_or(Ok(u32::MAX), |frames| frames.parse())?;
    let context = Context::with(&ContextDesc::new().presenting())?;
    let (device, stream) = (context.vulkan(), Stream::new(context.hip())?);
    let module = Module::compile(context.hip(), "wave.hip", SOURCE)?;
    let wave = module.kernel("wave")?;
    let launch = Launch::covering([SIDE, SIDE, 1], [16, 16, 1]);
    let mut ring = Ring::<[f32; 4]>::new(&context, &stream, &RingDesc::new((SIDE * SIDE) as usize))?;

    let mut window = Window::open(device, &WindowDesc::new("vertices").size(SIZE))?;
    let pipeline = Pipeline::new(device, SHADER, SIZE, true)?;
    let image = Image::new(device, SIZE, FORMAT)?;
    // SAFETY: the image has the pipeline's format and size.
    let target = unsafe { pipeline.target(image.view()) }?;

    let mut shown = 0;
    while window.is_open() && shown < frames {
        window.draw(|frame| {
            let turn = ring.stream_turn()?;
            // SAFETY: these are the kernel's parameters, and the slot has a vertex for each thread.
            unsafe { stream.launch_with(&wave, launch, &[&turn.slice(), &SIDE, &(shown as f32 / 30.0)]) }?;
            turn.hand_over()?;
            shown += 1;

            let turn = ring.vulkan_turn()?;
            let commands = frame.commands()?;
            turn.prepare_to_present()?;
            // SAFETY: the slot holds that many vertices, and is read between `acquire` and `release`.
            unsafe {
                turn.acquire(commands);
                device.raw().cmd_bind_vertex_buffers(commands, 0, &[turn.buffer()], &[0]);
                pipeline.draw(commands, *target, SIDE * SIDE);
                turn.release(commands);
                image.blit_to(commands, frame.target());
                turn.submit(&[frame.end()?], &[], &[])
            }
        })?;
    }
    let last = window.picture()?;
    let has = |channel: usize| last.pixels().iter().any(|pixel| pixel[channel] > 200);
    assert!(shown == 0 || has(0) && has(2), "the last picture has yellow crests and blue troughs");
    println!("drew {shown} frames of {} vertices from {}", SIDE * SIDE, context.hip().info().name);
    Ok(())
}
