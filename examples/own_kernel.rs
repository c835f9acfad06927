//! An ordinary kernel with four parameters, which writes straight into Vulkan's memory.

use vkhip::hip::{Buffer, Launch, Module, Stream};
use vkhip::{Context, Ring, RingDesc};

const COUNT: u32 = 1000;

const SOURCE: &str = "
#include <hip/hip_runtime.h>

__global__ void saxpy(float a, const float* x, float* y, uint32_t count) {
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) y[i] = a * x[i] + y[i];
}";

fn main() -> vkhip::Result<()> {
    let context = Context::new()?;
    let (device, stream) = (context.hip(), Stream::new(context.hip())?);
    let module = Module::compile(device, "saxpy.hip", SOURCE)?;
    let saxpy = module.kernel("saxpy")?;
    let x = Buffer::from_slice(&stream, &Vec::from_iter((0..COUNT).map(|i| i as f32)))?;
    let mut ring = Ring::<f32>::new(&context, &stream, &RingDesc::new(COUNT as usize))?;

    let turn = ring.stream_turn()?;
    let y = turn.slice();
    let launch = Launch::covering([COUNT, 1, 1], [256, 1, 1]);
    stream.fill(y, 0.5)?;
    // SAFETY: these are the kernel's parameters, and both arrays have `COUNT` elements.
    unsafe { stream.launch_with(&saxpy, launch, &[&2f32, &x, &y, &COUNT]) }?;
    turn.hand_over()?;

    let y = ring.vulkan_turn()?.read()?;
    assert_eq!(y, Vec::from_iter((0..COUNT).map(|i| 2.0 * i as f32 + 0.5)));
    println!("Vulkan read {COUNT} right values from {}", device.info().name);
    Ok(())
}
