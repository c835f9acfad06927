//! AMD's real Vulkan driver, on a kernel driver that does nothing. Several test programs include this file.
//!
//! It reports a real card's limits and compiles shaders for it. It runs none, and its timelines have always reached every value.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// One each of RDNA 2, 3 and 4.
pub const CARDS: [&str; 3] = ["navi21", "navi31", "gfx1201"];

pub fn pretend<'a>(card: &str, command: &'a mut Command) -> &'a mut Command {
    let root = PathBuf::from(std::env::var_os("VKHIP_TEST_DEBIAN").expect("scripts/amd runs this test"));
    let drivers = root.join("usr/share/vulkan/icd.d").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let radeon = drivers.into_iter().find(|path| path.file_name().unwrap().to_str().unwrap().starts_with("radeon"));
    let preloads = [answers().to_owned(), root.join("usr/lib/x86_64-linux-gnu/libamdgpu_noop_drm_shim.so")];
    command
        .env("LD_PRELOAD", std::env::join_paths(preloads).unwrap())
        .env("VK_DRIVER_FILES", radeon.unwrap())
        .env("AMDGPU_GPU_ID", card)
        // A cached pipeline would not be built.
        .env("MESA_SHADER_CACHE_DISABLE", "true")
}

/// `noop_answers.c`, as a library.
fn answers() -> &'static Path {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
        let library =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(concat!(env!("CARGO_CRATE_NAME"), "-noop-answers.so"));
        let built =
            Command::new("gcc").args(["-shared", "-fPIC", "tests/common/noop_answers.c", "-o"]).arg(&library).status();
        assert!(built.unwrap().success());
        library
    });
    &BUILT
}
