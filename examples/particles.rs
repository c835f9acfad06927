//! A first interop program: kernels move particles and paint them in Vulkan's memory, and a window shows that.
//!
//! They fall towards the pointer. It runs until it is closed, or for as many frames as its argument says. It needs the
//! Cargo feature `display`.

use std::time::Instant;

use vkhip::display::{Input, Window, WindowDesc};
use vkhip::hip::{Buffer, Launch, Module, Source, Stream};
use vkhip::{Context, ContextDesc, Ring, RingDesc};

const WIDTH: u32 = 960;
const HEIGHT: u32 = 600;
const PIXELS: u32 = WIDTH * HEIGHT;
const PARTICLES: u32 = 200_000;

const KERNELS: &str = "
struct Particle { float2 place, velocity; };

__global__ void move(Particle* particles, float3* light, float2 pointer, unsigned frame) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= PARTICLES) return;
    Particle p = particles[i];

    // Each lives 400 frames, and starts on a circle round the middle of the window.
    unsigned age = (frame + i % 400) % 400;
    if (age == 0 || frame == 0) {
        float angle = 6.2832f * i / PARTICLES, speed = 1.5f + 0.5f * sinf(5 * angle + 0.02f * frame);
        p.place = make_float2(WIDTH / 2 + 250 * cosf(angle), HEIGHT / 2 + 250 * sinf(angle));
        p.velocity = speed * make_float2(-sinf(angle), cosf(angle));
    }
    float2 way = pointer * make_float2(WIDTH, HEIGHT) - p.place;
    p.velocity = 0.996f * p.velocity + 8 * way / (way.x * way.x + way.y * way.y + 3000);
    p.place += p.velocity;
    particles[i] = p;

    if (p.place.x < 0 || p.place.x >= WIDTH || p.place.y < 0 || p.place.y >= HEIGHT) return;
    float heat = hypotf(p.velocity.x, p.velocity.y) / 4, glow = 0.3f * sinpif(age / 400.0f);
    float3* pixel = light + int(p.place.y) * WIDTH + int(p.place.x);
    atomicAdd(&pixel->x, glow * heat * heat);
    atomicAdd(&pixel->y, glow * 0.3f);
    atomicAdd(&pixel->z, glow * 0.2f / (0.1f + heat * heat));
}

__global__ void paint(uchar4* picture, float3* light) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= WIDTH * HEIGHT) return;
    float3 colour = 255 * light[i] / (light[i] + 1);
    picture[i] = make_uchar4(colour.x, colour.y, colour.z, 255);
    light[i] = 0.88f * light[i] + make_float3(0.001f, 0.002f, 0.006f); // Trails fade to a dark blue.
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let frames = std::env::args().nth(1).map_or(Ok(u32::MAX), |frames| frames.parse())?;
    let context = Context::with(&ContextDesc::new().presenting())?;
    let stream = Stream::new(context.hip())?;
    let mut window = Window::open(context.vulkan(), &WindowDesc::new("particles").size([WIDTH, HEIGHT]))?;

    let source = Source::new("particles.hip", KERNELS);
    let source = source.define("WIDTH", WIDTH).define("HEIGHT", HEIGHT).define("PARTICLES", PARTICLES);
    let module = Module::compile_with(context.hip(), &source)?;
    let move_them = module.kernel("move")?;
    let paint = module.kernel("paint")?;
    let threads = |count| Launch::covering([count, 1, 1], [256, 1, 1]);

    let particles = Buffer::from_slice(&stream, &vec![[0f32; 4]; PARTICLES as usize])?;
    let light = Buffer::from_slice(&stream, &vec![[0f32; 3]; PIXELS as usize])?;
    let mut ring = Ring::<[u8; 4]>::new(&context, &stream, &RingDesc::new(PIXELS as usize))?;

    let (mut pointer, mut number) = ([0.55f32, 0.45], 0);
    while window.is_open() && number < frames {
        while let Some(input) = window.next_input(Some(Instant::now())) {
            if let Input::PointerMoved([x, y]) = input {
                let [width, height] = window.size();
                pointer = [x / width as f32, y / height as f32];
            }
        }
        window.draw(|frame| {
            // The stream waits until Vulkan has finished with the ring's next slot.
            let turn = ring.stream_turn()?;
            // SAFETY: these are the kernels' parameters, and each kernel keeps to the arrays' lengths.
            unsafe {
                stream.launch_with(&move_them, threads(PARTICLES), &[&particles, &light, &pointer, &number])?;
                stream.launch_with(&paint, threads(PIXELS), &[&turn.slice(), &light])?;
            }
            // The stream signals when its kernels have run. The host waits for none of this.
            turn.hand_over()?;
            number += 1;
            // Vulkan's submit waits for that signal, draws the slot, and signals that the slot is free.
            ring.vulkan_turn()?.show(frame, [WIDTH, HEIGHT])
        })?;
    }
    if number == frames {
        assert!(window.picture()?.pixels().iter().any(|pixel| pixel[2] > 128), "the particles glow");
    }
    println!("showed {number} frames from {}", context.hip().info().name);
    Ok(())
}
