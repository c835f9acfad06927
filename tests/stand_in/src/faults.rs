//! Misbehaving on request, and stopping a caller that misbehaves.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Once};

use rocmrc::hip::sys::hipError_t;
use rocmrc::hipblaslt::sys::hipblasStatus_t;
use rocmrc::hiprtc::sys::hiprtcResult;

use crate::require;

/// The value of one of the habits that [`Machine::prepare`](crate::Machine::prepare) lists. A bare word's is empty.
pub fn habit(name: &str) -> Option<&'static str> {
    static HABITS: LazyLock<String> = LazyLock::new(|| std::env::var("STAND_IN").unwrap_or_default());
    let pairs = HABITS.split(' ').map(|word| word.split_once('=').unwrap_or((word, "")));
    pairs.into_iter().find_map(|(key, value)| (key == name).then_some(value))
}

pub fn misuse(rule: std::fmt::Arguments) -> ! {
    eprintln!("stand-in: misuse: {rule}");
    std::process::abort()
}

pub trait Code: PartialEq + Copy {
    const SUCCESS: Self;
    const FAILURE: Self;
    /// What a call gives once the device is lost, if it notices.
    const LOST: Option<Self>;
    const NOT_READY: Option<Self> = None;
}

impl Code for hipError_t {
    const SUCCESS: Self = Self::hipSuccess;
    const FAILURE: Self = Self::hipErrorUnknown;
    const LOST: Option<Self> = Some(Self::hipErrorIllegalAddress);
    const NOT_READY: Option<Self> = Some(Self::hipErrorNotReady);
}

impl Code for hipblasStatus_t {
    const SUCCESS: Self = Self::HIPBLAS_STATUS_SUCCESS;
    const FAILURE: Self = Self::HIPBLAS_STATUS_INTERNAL_ERROR;
    const LOST: Option<Self> = Some(Self::HIPBLAS_STATUS_EXECUTION_FAILED);
}

impl Code for hiprtcResult {
    const SUCCESS: Self = Self::HIPRTC_SUCCESS;
    const FAILURE: Self = Self::HIPRTC_ERROR_INTERNAL_ERROR;
    const LOST: Option<Self> = None;
}

static CALLS: AtomicUsize = AtomicUsize::new(0);
static LOST: AtomicBool = AtomicBool::new(false);

thread_local! {
    pub static ON_A_STREAM: Cell<bool> = const { Cell::new(false) };
    /// Set while this thread asks again and again whether work has finished. That counts as one call.
    static POLLING: Cell<bool> = const { Cell::new(false) };
}

pub fn device_is_lost() -> bool {
    LOST.load(SeqCst)
}

/// Runs the body of an exported function, unless this call is to fail.
pub fn around<C: Code>(name: &str, body: impl FnOnce() -> C) -> C {
    static FIRST_CALL: Once = Once::new();
    // SAFETY: the function lives as long as this library, with which it is unregistered.
    FIRST_CALL.call_once(|| _ = unsafe { libc::atexit(crate::objects::report_leaks) });
    require!(!ON_A_STREAM.get(), "a host function called {name}");

    let repeated = POLLING.get() && (name == "hipSetDevice" || name.ends_with("Query"));
    let number = if repeated { 0 } else { CALLS.fetch_add(1, SeqCst) + 1 };
    let is_chosen = |key| habit(key).is_some_and(|value| value.parse() == Ok(number));
    if is_chosen("fail") || is_chosen("lose") {
        eprintln!("stand-in: failing {name}");
        LOST.store(is_chosen("lose"), SeqCst);
        crate::streams::let_running_work_end();
    }
    let failure = if device_is_lost() { C::LOST } else { is_chosen("fail").then_some(C::FAILURE) };
    // A caller cannot free a thing twice, so a call that frees does its work whatever it returns.
    let frees = ["Destroy", "Free", "Unload"].iter().any(|word| name.contains(word));
    let code = match failure {
        Some(failure) if !frees => failure,
        _ => failure.unwrap_or(body()),
    };
    POLLING.set(Some(code) == C::NOT_READY || repeated && name == "hipSetDevice");
    code
}
