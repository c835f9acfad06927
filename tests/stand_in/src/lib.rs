//! A machine with two AMD GPUs, made of host memory and threads, for testing the `amd` back end without one.
//!
//! One shared library plays the HIP runtime, hipRTC, hipBLASLt and AMD's Vulkan driver. Its types and signatures come
//! from the `rocmrc` crate, never from vkhip. It has ROCm's known habits: streams are asynchronous, an import leaves the
//! descriptor open, a mapping holds a reference of its own, and importing a semaphore aborts the process.
//!
//! Where ROCm forgives, it does not. A stale handle, the wrong current device, memory freed under queued work, or a call
//! from a host function prints `stand-in: misuse` and aborts. At exit it prints `stand-in: leak` for all that is left.
//!
//! [`Machine`] sets a process up to use it, and lists the ways in which it can be told to misbehave.

#![cfg(target_os = "linux")]
#![allow(non_snake_case, clippy::too_many_arguments)]

mod blas;
mod compiler;
mod devices;
mod external;
mod faults;
mod machine;
mod memory;
mod objects;
mod streams;
mod vulkan;

pub use machine::Machine;

/// Exports functions of `rocmrc::$library::sys` under their C names, each behind [`faults::around`]. The compiler holds
/// each signature to rocmrc's. A body runs as unsafe code, and may return early with a code.
macro_rules! export {
    ($library:ident -> $code:ident; $(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        const _: unsafe fn($($type),*) -> $code = rocmrc::$library::sys::$name;

        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, unreachable_code)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $code {
            $crate::faults::around(stringify!($name), || {
                // SAFETY: the caller keeps to the vendor's header, so each pointer is valid for what that says.
                unsafe { $body };
                <$code as $crate::faults::Code>::SUCCESS
            })
        }
    )*};
}
pub(crate) use export;

/// Aborts unless the caller has kept a rule.
macro_rules! require {
    ($condition:expr, $($rule:tt)*) => {
        if !$condition {
            $crate::faults::misuse(format_args!($($rule)*))
        }
    };
}
pub(crate) use require;
