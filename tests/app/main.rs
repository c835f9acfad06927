//! The `vkhip` program, as a user runs it. These run on the CPU, or with `scripts/test --gpu` on a GPU.

#[path = "../common/alone.rs"]
mod alone;
#[cfg(target_os = "linux")]
mod amd;
mod bench;
#[cfg(target_os = "linux")]
mod cards;
mod check;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod display;
#[cfg(target_os = "linux")]
mod endings;
#[cfg(target_os = "linux")]
mod examples;
mod files;
mod fluid;
#[cfg(target_os = "linux")]
mod machines;
mod names;
#[cfg(target_os = "linux")]
#[path = "../common/noop.rs"]
mod noop;
#[cfg(target_os = "linux")]
mod overlay;
mod quantum;
mod refusals;
mod released;
mod ripple;
#[cfg(target_os = "linux")]
mod stand_in;
mod structure;
mod support;
#[cfg(target_os = "linux")]
mod swapchain;
#[cfg(target_os = "linux")]
mod vortex;
#[cfg(target_os = "linux")]
mod window;
