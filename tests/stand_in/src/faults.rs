//! Misbehaving on request, and stopping a caller that misbehaves.

use std::cell::Cell;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use cudarc::cublaslt::sys::cublasStatus_t;
use cudarc::driver::sys::CUresult;
use cudarc::nvrtc::sys::nvrtcResult;
use rocmrc::hip::sys::hipError_t;
use rocmrc::hipblaslt::sys::hipblasStatus_t;
use rocmrc::hiprtc::sys::hiprtcResult;

use crate::habits::{self, habit};
use crate::require;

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

impl Code for CUresult {
    const SUCCESS: Self = Self::CUDA_SUCCESS;
    const FAILURE: Self = Self::CUDA_ERROR_UNKNOWN;
    const LOST: Option<Self> = Some(Self::CUDA_ERROR_ILLEGAL_ADDRESS);
    const NOT_READY: Option<Self> = Some(Self::CUDA_ERROR_NOT_READY);
}

impl Code for cublasStatus_t {
    const SUCCESS: Self = Self::CUBLAS_STATUS_SUCCESS;
    const FAILURE: Self = Self::CUBLAS_STATUS_INTERNAL_ERROR;
    const LOST: Option<Self> = Some(Self::CUBLAS_STATUS_EXECUTION_FAILED);
}

impl Code for nvrtcResult {
    const SUCCESS: Self = Self::NVRTC_SUCCESS;
    const FAILURE: Self = Self::NVRTC_ERROR_INTERNAL_ERROR;
    const LOST: Option<Self> = None;
}

static CALLS: AtomicUsize = AtomicUsize::new(0);
static CHOICES: AtomicUsize = AtomicUsize::new(0);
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

    habits::before_call(name);
    let was_lost = device_is_lost();

    // Choosing the device goes with every call, and is counted only at the first few.
    let chooses = name.ends_with("etDevice") || name.ends_with("etCurrent");
    let repeated = POLLING.get() && name.ends_with("Query");
    let counted = if chooses { CHOICES.fetch_add(1, SeqCst) < 12 } else { !repeated };
    let number = if counted { CALLS.fetch_add(1, SeqCst) + 1 } else { 0 };
    let is_chosen = |key| habit(key).is_some_and(|value| value == name || value.parse() == Ok(number));
    if is_chosen("fail") || is_chosen("lose") {
        eprintln!("stand-in: failing {name}");
        LOST.fetch_or(is_chosen("lose"), SeqCst);
        crate::streams::let_running_work_end();
    }
    // It exits if its own `hipFree` fails.
    if name == "hipblasLtDestroy" && was_lost {
        std::process::exit(1);
    }
    // A CUDA context can still be chosen once it has faulted.
    let failure = if device_is_lost() && !name.ends_with("etCurrent") {
        C::LOST
    } else {
        is_chosen("fail").then_some(C::FAILURE)
    };
    // A caller cannot free a thing twice, so a call that frees does its work whatever it returns.
    let frees =
        ["Destroy", "Free", "Unload", "Release"].iter().any(|word| name.contains(word)) && !name.ends_with("Async");
    let code = match failure {
        Some(failure) if !frees => failure,
        _ => failure.unwrap_or(body()),
    };
    if !chooses {
        POLLING.set(Some(code) == C::NOT_READY);
    }
    code
}
