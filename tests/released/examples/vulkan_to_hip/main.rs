//! The other direction: Vulkan draws a triangle, and a kernel on the stream finds its outline.

mod triangle;

use std::ffi::c_void;

use triangle::{HEIGHT, Triangle, WIDTH};
use vkhip::hip::{Buffer, DevicePtr, Launch, Module, Stream, Threads};
use vkhip::{Context, Flow, Ring, RingDesc};

/// The kernel's one parameter.
#[derive(Clone, Copy)]
#[repr(C)]
struct Outline {
    pixels: DevicePtr<u32>,
    letters: DevicePtr<u8>,
    width: u32,
    height: u32,
}

const SOURCE: &str = r#"
struct Outline { const unsigned* pixels; char* letters; unsigned width, height; };

extern "C" __global__ void outline(Outline a) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= a.width || y >= a.height) return;
    auto lit = [&](unsigned x, unsigned y) { return x < a.width && y < a.height && a.pixels[y * a.width + x] != 0; };
    bool inside = lit(x - 1, y) && lit(x + 1, y) && lit(x, y - 1) && lit(x, y + 1);
    a.letters[y * a.width + x] = !lit(x, y) ? ' ' : inside ? '.' : '#';
}"#;

/// The same kernel for the CPU back end, which compiles nothing at run time.
unsafe extern "C-unwind" fn outline_on_host(arguments: *const c_void, threads: &Threads) {
    // SAFETY: it is launched with an `Outline` whose buffers hold the picture, and each thread writes its own letter.
    unsafe {
        let Outline { pixels, letters, width, height } = *arguments.cast();
        let lit = |x: u32, y: u32| x < width && y < height && *pixels.as_ptr().add((y * width + x) as usize) != 0;
        for y in threads.start[1]..threads.end[1].min(height) {
            for x in threads.start[0]..threads.end[0].min(width) {
                let inside = lit(x.wrapping_sub(1), y) && lit(x + 1, y) && lit(x, y.wrapping_sub(1)) && lit(x, y + 1);
                *letters.as_ptr().add((y * width + x) as usize) = b" #."[usize::from(lit(x, y)) << u8::from(inside)];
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
    let (outline, letters) = (module.kernel("outline")?, Buffer::<u8>::new(device, cells)?);
    let triangle = Triangle::new(context.vulkan())?;
    // With this flow, Vulkan has the first turn.
    let mut ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(cells).flow(Flow::ToStream))?;

    let turn = ring.vulkan_turn()?;
    // SAFETY: the slot holds a picture, and is written between `acquire` and `release`. The triangle outlives the call.
    unsafe {
        let record = |commands| {
            turn.acquire(commands);
            triangle.draw(commands, turn.buffer());
            turn.release(commands);
            turn
        };
        context.vulkan().run_once(record, |commands, turn| turn.submit(&[commands], &[], &[]))?;
    }

    let turn = ring.stream_turn()?;
    let arguments = Outline { pixels: turn.slice().ptr(), letters: letters.ptr(), width: WIDTH, height: HEIGHT };
    // SAFETY: `Outline` is the kernel's struct, both buffers hold a picture, and it is the stream's turn with the slot.
    unsafe { stream.launch(&outline, Launch::covering([WIDTH, HEIGHT, 1], [16, 8, 1]), &arguments) }?;
    turn.hand_over()?;

    let letters = String::from_utf8(stream.download(&letters)?)?;
    let rows: Vec<_> = (0..cells).step_by(WIDTH as usize).map(|start| &letters[start..][..WIDTH as usize]).collect();
    println!("{}", rows.join("\n"));
    // The triangle is 40 pixels by 20, so it covers 400. Its lowest row, 39 wide, is all outline.
    assert_eq!((letters.matches(['#', '.']).count(), rows[21].trim()), (400, &*"#".repeat(39)));
    Ok(())
}
