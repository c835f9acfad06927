//! The `vkhip` program, as a user runs it. These run on the CPU, or with `scripts/test --gpu` on a GPU.

#[cfg(target_os = "linux")]
mod amd;
mod files;
mod refusals;
mod ripple;
mod support;
#[cfg(target_os = "linux")]
mod window;
