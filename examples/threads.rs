//! A simulation and a display on two threads, at different rates. The display always gets the newest whole frame.

use std::ffi::c_void;
use std::thread;
use std::time::Duration;

use vkhip::hip::{Launch, Module, Stream, Threads};
use vkhip::{Context, ErrorKind, Policy, Ring, RingDesc};

const CELLS: u32 = 4096;
const FRAMES: u32 = 200;

const SOURCE: &str =
    "__global__ void step(uint32_t* cells, uint32_t frame) { cells[blockIdx.x * blockDim.x + threadIdx.x] = frame; }";

/// The same kernel for a machine with no GPU.
unsafe extern "C-unwind" fn step_on_host(arguments: *const c_void, threads: &Threads) {
    #[repr(C)]
    struct Arguments(*mut u32, u32);
    // SAFETY: those are its arguments, and there is a cell for each thread.
    unsafe {
        let Arguments(cells, frame) = arguments.cast::<Arguments>().read();
        (threads.start[0]..threads.end[0]).for_each(|i| *cells.add(i as usize) = frame);
    }
}

fn main() -> vkhip::Result<()> {
    let context = Context::new()?;
    let (device, stream) = (context.hip(), Stream::new(context.hip())?);
    let module = match device.info().compiles_kernels {
        true => Module::compile(device, "step.hip", SOURCE)?,
        false => Module::from_host(device, &[("step", step_on_host)])?,
    };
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
