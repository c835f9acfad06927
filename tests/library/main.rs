//! The library, through its public API. These run on the CPU, or with `scripts/test --gpu` on a GPU.

#![allow(clippy::duplicate_mod)]

mod allocation;
#[path = "../common/alone.rs"]
mod alone;
mod arguments;
mod borrowing;
#[cfg(feature = "display")]
mod canvas;
mod card;
mod contexts;
mod copies;
mod dropping;
mod external_streams;
mod foreign;
mod formats;
mod graphs;
mod halves;
mod images;
mod kernels;
mod language;
mod matmul;
#[cfg(target_os = "linux")]
#[path = "../common/noop.rs"]
mod noop;
mod queue;
#[cfg(target_os = "linux")]
mod radv;
mod ring;
mod selection;
mod sharing;
#[cfg(feature = "display")]
mod showing;
#[cfg(target_os = "linux")]
mod stand_in;
mod streams;
mod support;
#[cfg(feature = "viewer")]
mod viewing;
#[cfg(feature = "wgpu-30")]
#[path = "."]
mod wgpu_30 {
    use vkhip::wgpu30 as version;
    const TAKES_EMPTY_SLICES: bool = false;
    mod with_wgpu;
}
#[cfg(feature = "wgpu-31")]
#[path = "."]
mod wgpu_31 {
    use vkhip::wgpu as version;
    const TAKES_EMPTY_SLICES: bool = true;
    mod with_wgpu;
}
