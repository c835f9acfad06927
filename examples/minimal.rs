//! A matmul writes into Vulkan's memory, and Vulkan reads the product out.

use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Stream};
use vkhip::{Context, Ring, RingDesc};

const N: usize = 64;

fn main() -> vkhip::Result<()> {
    // A Vulkan device and the compute device that is the same GPU, or else the CPU.
    let context = Context::new()?;
    let stream = Stream::new(context.hip())?;
    // Vulkan allocates the buffers and semaphores, and the compute side imports them.
    let mut ring = Ring::<f32>::new(&context, &stream, &RingDesc::new(N * N))?;

    // A column times a row is a multiplication table.
    let numbers: Vec<f32> = (1..=N).map(|number| number as f32).collect();
    let numbers = Buffer::from_slice(&stream, &numbers)?;
    let matmul = Matmul::<f32>::new(&stream, &MatmulDesc::new(N, N, 1))?;

    for frame in 1..=10 {
        // The stream waits for a free slot, computes straight into it, and signals.
        let turn = ring.stream_turn()?;
        matmul.run(&stream, Operands::new(&numbers, &numbers, turn.slice()).alpha(frame as f32))?;
        turn.hand_over()?;

        // Vulkan waits for that signal, reads the slot, and signals back.
        let table = ring.vulkan_turn()?.read()?;
        for (cell, &product) in table.iter().enumerate() {
            assert_eq!(product, (frame * (cell / N + 1) * (cell % N + 1)) as f32);
        }
    }
    let name = &context.hip().info().name;
    let memory = ring.memory();
    let sync = ring.sync();
    println!("Vulkan read ten right products from {name}, with {memory} memory and {sync} sync");
    Ok(())
}
