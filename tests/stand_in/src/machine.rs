//! Putting the stand-in where a process will find it. This is the only part that runs in the test itself.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// A ROCm installation and a Vulkan driver in a temporary folder.
pub struct Machine(TempDir);

impl Machine {
    /// ROCm 6 with all three libraries.
    pub fn rocm_6() -> Self {
        Self::with(&["libamdhip64.so.6", "libhiprtc.so.6", "libhipblaslt.so.0"])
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
    /// | `leaks` | `hipFree` frees no device memory |
    /// | `no-algorithm`, `wrong-product` | hipBLASLt offers nothing, or succeeds with a wrong result |
    /// | `no-import` | importing memory fails, with the code for a lack of memory |
    /// | `closes-descriptor` | an import takes the descriptor over, as CUDA's does |
    /// | `semaphores=error`, `=hang` | in place of aborting |
    /// | `fail=N` | the N-th call fails, and prints `stand-in: failing` |
    /// | `lose=N` | so does every call after it, and queued work never runs |
    pub fn prepare<'a>(&self, command: &'a mut Command, cache: &Path, habits: &str) -> &'a mut Command {
        for name in ["HIP_PATH", "HIP_VISIBLE_DEVICES", "VK_ICD_FILENAMES"] {
            command.env_remove(name);
        }
        command
            .env("ROCM_PATH", self.0.path())
            .env("VK_DRIVER_FILES", self.0.path().join("driver.json"))
            .env("CUDA_VISIBLE_DEVICES", "-1")
            .env("STAND_IN_CACHE", cache)
            .env("STAND_IN", habits)
    }
}
