//! Compiling a kernel, and having it write to a ring's slot.

use vkhip::hip::{Launch, Module, Stream};
use vkhip::{Context, Result, Ring, RingDesc, SyncMode};

use super::outcome::Outcome;
use super::sides::Stamps;

const SOURCE: &str = r#"
extern "C" __global__ void count_up(unsigned* words, unsigned first) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    words[i] = first + i;
}"#;
const BLOCKS: u32 = 5;
const THREADS: u32 = 128;

pub fn check(context: &Context) -> Result<Outcome> {
    let compiler = context.hip().compiler()?;
    let kernel = Module::compile(context.hip(), "count_up.hip", SOURCE)?.kernel("count_up")?;
    let stream = Stream::new(context.hip())?;
    let desc = RingDesc::new((BLOCKS * THREADS) as usize).slots(1).sync(SyncMode::Host);
    let mut ring = Ring::<u32>::new(context, &stream, &desc)?;

    let turn = ring.stream_turn()?;
    let first = Stamps::new().of(0);
    // SAFETY: these are the kernel's parameters, and the slot has a word for each thread.
    unsafe { stream.launch_with(&kernel, Launch::new([BLOCKS, 1, 1], [THREADS, 1, 1]), &[&turn.slice(), &first]) }?;
    turn.hand_over()?;
    let is_right = ring.vulkan_turn()?.read()?.into_iter().eq(first..first + BLOCKS * THREADS);
    let ending =
        if is_right { "and Vulkan read what it wrote" } else { "but Vulkan did not read what it should have written" };
    Ok(Outcome::judge(is_right, format!("{compiler} compiled a kernel, {ending}")))
}
