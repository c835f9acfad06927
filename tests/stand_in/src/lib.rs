//! A machine with two GPUs, made of host memory and threads, for testing the `amd` and `nvidia` back ends without one.
//!
//! One shared library plays the HIP runtime, hipRTC, hipBLASLt and the card's Vulkan driver; `cuda` puts NVIDIA's names
//! on the same machine. Its types and signatures come from the `rocmrc` and `cudarc` crates, never from vkhip. It has
//! ROCm's known habits: streams are asynchronous, an import leaves the descriptor open, a mapping holds a reference of
//! its own, and importing a semaphore aborts the process.
//!
//! Where ROCm forgives, it does not. A stale handle, the wrong current device, memory freed under queued work, or a call
//! from a host function prints `stand-in: misuse` and aborts. At exit it prints `stand-in: leak` for all that is left.
//!
//! [`Machine`] sets a process up to use it, and lists the ways in which it can be told to misbehave.

#![cfg(target_os = "linux")]
#![allow(non_snake_case, clippy::too_many_arguments)]

mod blas;
mod code_object;
mod compiler;
mod cuda;
#[path = "../../../src/hip/backend/cpu/cxx/mod.rs"]
#[expect(unused_imports, reason = "it needs only part of that")]
mod cxx;
#[path = "../../../src/hip/demangle.rs"]
mod demangle;
mod devices;
mod external;
mod faults;
mod habits;
mod machine;
mod memory;
mod modules;
mod objects;
mod semaphores;
mod streams;
mod vulkan;

pub use compiler::compile_ahead;
pub use machine::{Machine, change_habits};

/// Exports functions of `$krate::$library::sys` under their C names, each behind [`faults::around`]. The compiler holds
/// each signature to that crate's. A body runs as unsafe code, and may return early with a code.
macro_rules! export {
    ($krate:ident::$library:ident -> $code:ident; $(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        const _: unsafe fn($($type),*) -> $code = $krate::$library::sys::$name;

        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, unreachable_code)]
        pub(crate) unsafe extern "C" fn $name($($argument: $type),*) -> $code {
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
