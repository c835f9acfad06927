use std::sync::mpsc;

use vkhip::hip::{Backend, Device, Stream};
use vkhip::vulkan::{self, Validation};
use vkhip::{Context, ErrorKind, Memory, Result, Survey, SyncMode};

/// Whether this run is to use a GPU. If so, having none is a failure.
pub fn on_gpu() -> bool {
    std::env::var_os("VKHIP_TEST_GPU").is_some()
}

pub fn backends() -> &'static [Backend] {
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
    static LOG: Printer = Printer;
    let _ = log::set_logger(&LOG).map(|()| log::set_max_level(log::LevelFilter::Warn));
    let validation = Validation::default();
    let instance = vulkan::Instance::with(&[], Some(&validation)).unwrap();
    let survey = Survey::new(&instance, backends()).unwrap();
    let pair = survey.pairs.first().unwrap_or_else(|| panic!("there is no GPU: {:#?}", survey.missing));
    let vulkan = vulkan::Device::new(&instance, &pair.vulkan, &[]).unwrap();
    let context = Context::from_devices(vulkan, Device::open(&pair.hip).unwrap());
    drop(instance);
    WARNINGS.set(0);
    let result = test(context);
    assert_eq!((validation.messages(), WARNINGS.get()), (0, 0), "validation messages and warnings");
    result
}

thread_local! {
    pub static WARNINGS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

struct Printer;

impl log::Log for Printer {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        WARNINGS.set(WARNINGS.get() + 1);
        eprintln!("{}", record.args());
    }

    fn flush(&self) {}
}

/// Every sync mode with every memory path that this pair of devices has: at least four.
pub fn modes(context: &Context) -> Vec<(SyncMode, Memory)> {
    let syncs = SyncMode::ALL.iter().filter(|&&sync| context.check_sync(sync).is_ok());
    let modes: Vec<_> = syncs.flat_map(|&sync| Memory::ALL.iter().map(move |&memory| (sync, memory))).collect();
    let least = if context.hip().info().backend == Backend::Nvidia { 8 } else { 4 };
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
    stream.host_fn(move || std::thread::sleep(std::time::Duration::from_millis(milliseconds))).unwrap();
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("it succeeded, and should have said {words:?}") };
    assert!(error.kind() == kind && error.cause().contains(words), "{error:?} should be {kind:?} and say {words:?}");
    assert!(!error.help().is_empty());
}
