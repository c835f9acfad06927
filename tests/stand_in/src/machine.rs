//! Putting the stand-in where a process will find it, and directing it there. This is the only part that runs in the test itself.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// A ROCm or CUDA installation, and a Vulkan driver in a temporary folder.
pub struct Machine(TempDir);

impl Machine {
    /// ROCm 6 with all three libraries.
    pub fn rocm_6() -> Self {
        Self::with(&["libamdhip64.so.6", "libhiprtc.so.6", "libhipblaslt.so.0"])
    }

    /// CUDA 13 with all three libraries.
    pub fn cuda_13() -> Self {
        Self::with(&["libcuda.so.1", "libnvrtc.so.13", "libcublasLt.so.13"])
    }

    /// Only these libraries.
    pub fn with(names: &[&str]) -> Self {
        // Cargo builds it beside the tests that depend on it.
        let library = std::env::current_exe().unwrap().with_file_name("libhip_stand_in.so");
        assert!(library.exists(), "{} has not been built", library.display());
        let folder = TempDir::new().unwrap();
        std::fs::create_dir(folder.path().join("lib")).unwrap();
        // Links, so that the loader makes one copy, and the Vulkan driver sees what the runtime has imported.
        for name in names.iter().chain(&["driver.so"]) {
            symlink(&library, folder.path().join("lib").join(name)).unwrap();
        }
        let driver = r#"{"library_path": "./lib/driver.so", "api_version": "1.3.0"}"#;
        let manifest = format!(r#"{{"file_format_version": "1.0.0", "ICD": {driver}}}"#);
        std::fs::write(folder.path().join("driver.json"), manifest).unwrap();
        Self(folder)
    }

    /// The folder that it is installed in.
    pub fn root(&self) -> &Path {
        self.0.path()
    }

    /// Makes `command` run on this machine. Compiled kernels are kept in `cache`. `habits` is a list, split at spaces:
    ///
    /// | Habit | Effect |
    /// |---|---|
    /// | `version=N` | what `hipRuntimeGetVersion` gives |
    /// | `name=TEXT`, `architecture=NAME` | in place of "Stand-in Radeon" and gfx1100 |
    /// | `discrete` | Vulkan calls its device a GPU |
    /// | `cooperative` | it has cooperative launches. Before version 7.2 they run at once in a capture. |
    /// | `launch-bounds=N` | a block of more threads is refused, with the code for a fault |
    /// | `leaks` | `hipFree` frees no device memory |
    /// | `no-algorithm`, `wrong-product` | hipBLASLt offers nothing, or succeeds with a wrong result |
    /// | `inflates=N` | from the N-th product on, hipBLASLt's results are a hundred times too large |
    /// | `no-kernels=6.2`, `=6.3` | that ROCm's hipBLASLt has none for the card, and crashes or calls it an invalid value |
    /// | `blas=6.2`, `only-f32` | hipBLASLt has that ROCm's version, or no kernels for short inputs |
    /// | `overreads`, `slow-f16` | with 16-bit operands hipBLASLt reads 10 KB past their ends, or takes 50 ms longer |
    /// | `budget=N` | Vulkan says that N MiB are left, whatever HIP says |
    /// | `no-host-import` | Vulkan refuses to import pinned memory |
    /// | `nearly-full` | 1 MiB is free, so creating a hipBLASLt handle exits the process |
    /// | `no-import` | importing memory fails, with the code for a lack of memory |
    /// | `no-linear`, `wrong-pitch` | Vulkan exports no images, or gives too small a pitch for them |
    /// | `closes-descriptor` | an import takes the descriptor over, as CUDA's does |
    /// | `semaphores=work`, `=error`, `=hang` | in place of aborting on an import; CUDA's always work |
    /// | `semaphores=ignore-waits`, `=signal-early` | they import, and the stream keeps no order with Vulkan |
    /// | `frees-wait` | a free waits for every stream, as both vendors' do |
    /// | `fail=N`, `fail=NAME` | the N-th call, or each of that name, fails and prints `stand-in: failing` |
    /// | `lose=N`, `lose=NAME` | so does every call after it, and queued work never runs |
    /// | `fail-vulkan=N`, `=NAME` | the same for Vulkan's calls, which are counted apart |
    /// | `swapchain-seed=N` | at seeded moments the swapchain's calls give each result that they may, but a lost device |
    /// | `swapchain-CALL=CODE` | from the fifth present on, `extent`, `create`, `acquire` or `present` always gives this code |
    /// | `stub`, `pascal` | CUDA's driver is the toolkit's stub, or its card is an sm_60 |
    /// | `except=NAME,NAME` | those Vulkan calls are not counted |
    /// | `clock-rate=X` | the time between events comes out X times too long |
    /// | `slow=NAME`, `slow-by=N` | each call of that name starts 50 ms late, or N |
    /// | `trace` | each call prints `stand-in: call NAME` |
    pub fn prepare<'a>(&self, command: &'a mut Command, cache: &Path, habits: &str) -> &'a mut Command {
        for name in ["HIP_PATH", "HIP_VISIBLE_DEVICES", "VK_ICD_FILENAMES"] {
            command.env_remove(name);
        }
        command
            .env("ROCM_PATH", self.0.path())
            .env("CUDA_PATH", self.0.path())
            .env("VK_DRIVER_FILES", self.0.path().join("driver.json"))
            .env("CUDA_VISIBLE_DEVICES", "-1")
            .env("STAND_IN_CACHE", cache)
            .env("STAND_IN", habits)
    }
}

/// Replaces the habits of the stand-in that this process runs on.
pub fn change_habits(habits: &str) {
    let root = std::env::var_os("ROCM_PATH").expect("this process runs on the stand-in");
    let habits = std::ffi::CString::new(habits).unwrap();
    // SAFETY: it is this crate's own library, in which the function has this type. It stays loaded, to keep the habits.
    unsafe {
        let library = libloading::Library::new(Path::new(&root).join("lib/driver.so")).unwrap();
        library.get::<unsafe extern "C" fn(*const std::ffi::c_char)>(b"stand_in_habits").unwrap()(habits.as_ptr());
        std::mem::forget(library);
    }
}
