//! The library, through its public API. These run on the CPU, or with `scripts/test --gpu` on a GPU.

mod allocation;
#[cfg(target_os = "linux")]
mod amd;
mod copies;
mod dropping;
mod graphs;
mod kernels;
mod matmul;
mod ring;
mod sharing;
mod streams;
mod support;
