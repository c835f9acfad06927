//! Running a launch. Each core takes one block after another, and has its own copy of the `__shared__` variables.
//!
//! A block's threads run on fibers, which are stacks that a core switches between. A fiber runs one thread after another until a
//! thread reaches a barrier. A new fiber then starts the next thread. So a kernel with no barrier needs only one fiber.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use rayon::prelude::*;

use super::Kernel;

/// The largest size of a block's `extern __shared__` array, the same as on AMD's cards.
pub const MOST_SHARED_BYTES: u32 = 64 << 10;

/// A fiber's stack size: a little more than the most that a GPU gives a thread. Only the part that is used takes memory.
const STACK_BYTES: usize = 640 << 10;

/// The limit on a launch's fibers, which makes large blocks run on fewer cores. Each stack takes two of the 65,530
/// mappings that Linux allows a process.
const MOST_FIBERS: usize = 16_384;

/// Stacks are slow to allocate, so they are kept for later launches.
static SPARE_STACKS: Mutex<Vec<DefaultStack>> = Mutex::new(Vec::new());

/// `run` in `threads.h`, for one kernel.
pub type RunThreads = unsafe extern "C" fn(block: *const Block, fiber: *const Yielder<(), Pause>);

/// Mirrors `Block` in `threads.h`.
#[repr(C)]
pub struct Block {
    grid: [u32; 3],
    size: [u32; 3],
    index: [u32; 3],
    next_thread: Cell<[u32; 3]>,
    arguments: *const *const u8,
    pause: unsafe extern "C" fn(fiber: &Yielder<(), Pause>, failure: *const c_char),
}

pub enum Pause {
    AtABarrier,
    Failed(String),
}

type Fiber = Coroutine<(), Pause, ()>;

/// A launch, with a copy of its arguments.
pub struct Grid {
    run: RunThreads,
    blocks: [u32; 3],
    block_size: [u32; 3],
    arguments: Vec<Vec<std::mem::MaybeUninit<u8>>>,
}

impl Grid {
    /// # Safety
    /// `arguments` points at a pointer for each of the kernel's parameters. No dimension is 0, and a block has at most
    /// 1024 threads.
    pub unsafe fn new(
        kernel: &Kernel,
        blocks: [u32; 3],
        block_size: [u32; 3],
        arguments: *const *const c_void,
    ) -> Self {
        // SAFETY: the caller's promise.
        let copy =
            |(index, &bytes)| unsafe { std::slice::from_raw_parts((*arguments.add(index)).cast(), bytes) }.to_vec();
        Self {
            run: kernel.run,
            blocks,
            block_size,
            arguments: kernel.parameters.iter().enumerate().map(copy).collect(),
        }
    }

    /// Runs the launch on rayon's threads. Fails if an `assert` in the kernel fails.
    ///
    /// # Safety
    /// The kernel's library is still loaded, and the kernel is sound with these arguments.
    pub unsafe fn run(&self) -> Result<(), String> {
        let [width, height, depth] = self.blocks.map(u64::from);
        let (count, next) = (width * height * depth, AtomicU64::new(0));
        let threads = self.block_size.iter().product::<u32>() as usize;
        let cores = rayon::current_num_threads().min(MOST_FIBERS / threads).min(count as usize);
        (0..cores).into_par_iter().try_for_each(|_| {
            let arguments: Vec<_> = self.arguments.iter().map(|argument| argument.as_ptr().cast()).collect();
            let mut stacks = Stacks::default();
            // Blocks start in order, as on a GPU, so one may wait for an earlier one.
            for number in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&number| number < count) {
                let block = Block {
                    grid: self.blocks,
                    size: self.block_size,
                    index: [number % width, number / width % height, number / width / height].map(|at| at as u32),
                    next_thread: Cell::default(),
                    arguments: arguments.as_ptr(),
                    pause,
                };
                // SAFETY: the caller's promise.
                unsafe { run_block(self.run, &block, &mut stacks) }.inspect_err(|_| next.store(count, Relaxed))?;
            }
            Ok(())
        })
    }
}

/// # Safety
/// As for [`Grid::run`].
unsafe fn run_block(run: RunThreads, block: &Block, stacks: &mut Stacks) -> Result<(), String> {
    let (mut waiting, address) = (Waiting::default(), &raw const *block);
    while block.next_thread.get()[2] < block.size[2] {
        // SAFETY: the caller's promise. The fiber ends or is abandoned within this function, while the block is borrowed.
        let fiber = Fiber::with_stack(stacks.take()?, move |fiber, ()| unsafe { run(address, fiber) });
        waiting.resume(fiber, stacks)?;
    }
    // The threads' order reverses at each barrier, so a kernel with a missing barrier goes wrong here, as it may on a GPU.
    while !waiting.0.is_empty() {
        let mut released = std::mem::take(&mut waiting);
        while let Some(fiber) = released.0.pop() {
            waiting.resume(fiber, stacks)?;
        }
    }
    Ok(())
}

/// What the kernel calls at a barrier, or with a message when an `assert` fails.
unsafe extern "C" fn pause(fiber: &Yielder<(), Pause>, failure: *const c_char) {
    // SAFETY: `threads.h` gives null or a string literal.
    let failure = (!failure.is_null()).then(|| unsafe { CStr::from_ptr(failure) }.to_string_lossy().into_owned());
    fiber.suspend(failure.map_or(Pause::AtABarrier, Pause::Failed));
}

/// The fibers that are waiting at a barrier. Dropping this list abandons them.
#[derive(Default)]
struct Waiting(Vec<Fiber>);

impl Waiting {
    /// Runs `fiber` until it ends, or until it reaches a barrier and joins the waiting fibers.
    fn resume(&mut self, mut fiber: Fiber, stacks: &mut Stacks) -> Result<(), String> {
        match fiber.resume(()) {
            CoroutineResult::Return(()) => stacks.0.push(fiber.into_stack()),
            CoroutineResult::Yield(pause) => {
                self.0.push(fiber);
                if let Pause::Failed(message) = pause {
                    return Err(message);
                }
            }
        }
        Ok(())
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        // SAFETY: nothing on the fibers' stacks needs dropping, and nothing outside points into them.
        self.0.iter_mut().for_each(|fiber| unsafe { fiber.force_reset() });
    }
}

/// The free stacks of one core.
#[derive(Default)]
struct Stacks(Vec<DefaultStack>);

impl Stacks {
    fn take(&mut self) -> Result<DefaultStack, String> {
        let spare = self.0.pop().or_else(|| SPARE_STACKS.lock().ok()?.pop());
        let made = spare.map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        made.map_err(|error| format!("there is no room for a thread's stack: {error}"))
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        if let Ok(mut spare) = SPARE_STACKS.lock() {
            spare.append(&mut self.0);
        }
    }
}
