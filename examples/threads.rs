//! A simulation and a display on two threads, at different rates. The display always gets the newest whole frame.

use std::thread;
use std::time::Duration;

use vkhip::hip::{Launch, Module, Stream};
use vkhip::{Context, ErrorKind, Policy, Ring, RingDesc};

const CELLS: u32 = 4096;
const FRAMES: u32 = 200;

const SOURCE: &str =
    "__global__ void step(uint32_t* cells, uint32_t frame) { cells[blockIdx.x * blockDim.x + threadIdx.x] = frame; }";

fn main() -> vkhip::Result<()> {
    let context = Context::new()?;
    let (device, stream) = (context.hip(), Stream::new(context.hip())?);
    let module = Module::compile(device, "step.hip", SOURCE)?;
    let step = module.kernel("step")?;
    let desc = RingDesc::new(CELLS as usize).policy(Policy::NewestFrame);
    let (mut producer, mut consumer) = Ring::<u32>::new(&context, &stream, &desc)?.split();

    // A frame every millisecond, with a pause half way. It never waits for the display.
    let simulation = thread::spawn(move || {
        (1..=FRAMES).try_for_each(|frame| {
            thread::sleep(Duration::from_millis(if frame == FRAMES / 2 { 100 } else { 1 }));
            let turn = producer.turn()?;
            // SAFETY: these are the kernel's parameters, and the slot has a cell for each thread.
            unsafe {
                stream.launch_with(&step, Launch::covering([CELLS, 1, 1], [256, 1, 1]), &[&turn.slice(), &frame])
            }?;
            turn.hand_over()
        })
    });

    // Sixty frames a second, until the simulation's half has gone and its last frame has been shown.
    let mut shown = Vec::new();
    loop {
        let cells = match consumer.turn() {
            Err(error) if error.kind() == ErrorKind::Disconnected => break,
            turn => turn?.read()?,
        };
        assert!(cells.iter().all(|&cell| cell == cells[0]), "the frame is torn");
        shown.push(cells[0]);
        thread::sleep(Duration::from_millis(16));
    }
    simulation.join().expect("the simulation does not panic")?;
    assert!(shown.is_sorted() && shown.last() == Some(&FRAMES));
    println!("of {FRAMES} frames, the display showed {shown:?}");
    Ok(())
}
