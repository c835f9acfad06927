use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use vkhip::hip::{Backend, Device, Stream};
use vkhip::vulkan::Validation;
use vkhip::{Context, ContextDesc, ErrorKind, Memory, Result, SemaphoreKind, SyncMode};

pub use crate::alone::cannot_run;
use crate::alone::{alone_with, is_alone};

/// Whether this run is to use a GPU. If so, having none is a failure.
pub fn on_gpu() -> bool {
    std::env::var_os("VKHIP_TEST_GPU").is_some()
}

pub fn backends() -> &'static [Backend] {
    // The Vulkan loader unloads a driver with its last instance, and NVIDIA's stops loading after some dozens of rounds.
    static KEEPS_THE_DRIVER: std::sync::OnceLock<vkhip::Result<vkhip::vulkan::Instance>> = std::sync::OnceLock::new();
    if on_gpu() && std::env::var_os("STAND_IN").is_none() {
        KEEPS_THE_DRIVER.get_or_init(|| vkhip::vulkan::Instance::with(&[], None));
    }
    if on_gpu() { &[Backend::Amd, Backend::Nvidia] } else { &[Backend::Cpu] }
}

pub fn device() -> Device {
    let found: Vec<_> = backends().iter().map(|backend| backend.devices()).collect();
    let info = found.iter().flatten().flatten().next().unwrap_or_else(|| panic!("there is no GPU: {found:#?}"));
    Device::open(info).unwrap()
}

pub fn stream() -> Stream {
    Stream::new(&device()).unwrap()
}

pub fn gpu_stream() -> Stream {
    assert!(on_gpu(), "this test needs a GPU: run scripts/test --gpu");
    stream()
}

/// Runs `test` with Vulkan validation, and fails on any message, or on any warning of a leak from the library.
pub fn validated<R>(test: impl FnOnce(Context) -> R) -> R {
    count_warnings();
    let validation = Validation::default();
    let context = Context::with(&ContextDesc::new().backends(backends()).validation(&validation));
    let context = trusting_the_stand_in(context.unwrap());
    let result = test(context);
    assert_eq!((validation.messages(), WARNINGS.load(Ordering::SeqCst)), (0, 0), "validation messages and warnings");
    result
}

pub fn trusting_the_stand_in(mut context: Context) -> Context {
    for kind in
        [SemaphoreKind::Timeline, SemaphoreKind::Binary].into_iter().filter(|_| the_stand_in_imports_semaphores())
    {
        // SAFETY: with that habit it does.
        unsafe { context.trust_semaphores(kind) };
    }
    context
}

fn the_stand_in_imports_semaphores() -> bool {
    std::env::var("STAND_IN").is_ok_and(|habits| habits.contains("semaphores=work"))
}

/// From every thread of the process. So a test that expects one runs [`alone`].
static WARNINGS: AtomicUsize = AtomicUsize::new(0);

pub fn count_warnings() {
    static LOG: Printer = Printer;
    let _ = log::set_logger(&LOG).map(|()| log::set_max_level(log::LevelFilter::Warn));
}

#[cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
pub fn warnings() -> usize {
    count_warnings();
    WARNINGS.load(Ordering::SeqCst)
}

/// How many warnings there have been since the last call.
pub fn take_warnings() -> usize {
    assert!(is_alone(), "other tests would see the warnings too");
    WARNINGS.swap(0, Ordering::SeqCst)
}

/// Runs the calling test in a process of its own, where it may warn or leak.
pub fn alone(test: impl FnOnce()) {
    count_warnings();
    alone_with(|_| {}, test);
}

struct Printer;

impl log::Log for Printer {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        WARNINGS.fetch_add(1, Ordering::SeqCst);
        eprintln!("{}", record.args());
    }

    fn flush(&self) {}
}

/// Every sync mode with every memory path that this pair of devices has: at least four.
pub fn modes(context: &Context) -> Vec<(SyncMode, Memory)> {
    let syncs = SyncMode::ALL.iter().filter(|&&sync| context.check_sync(sync).is_ok());
    let modes: Vec<_> = syncs.flat_map(|&sync| Memory::ALL.iter().map(move |&memory| (sync, memory))).collect();
    let least =
        if context.hip().info().backend == Backend::Nvidia || the_stand_in_imports_semaphores() { 8 } else { 4 };
    assert!(modes.len() >= least, "{modes:?}");
    modes
}

/// Holds up `stream` until the returned value is dropped.
pub fn hold(stream: &Stream) -> mpsc::Sender<()> {
    let (gate, opened) = mpsc::channel();
    stream.host_fn(move || _ = opened.recv()).unwrap();
    gate
}

/// CUDA runs all of a process's host functions on one thread, and freeing memory waits for the whole GPU. So there a
/// test that holds a stream up would hold up the others too, and `scripts/test --gpu` runs them one at a time.
pub fn pause(stream: &Stream, milliseconds: u64) {
    stream.host_fn(move || std::thread::sleep(Duration::from_millis(milliseconds))).unwrap();
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("it succeeded, and should have said {words:?}") };
    assert!(error.kind() == kind && error.cause().contains(words), "{error:?} should be {kind:?} and say {words:?}");
    assert!(!error.help().is_empty());
}
