//! Finds and opens a vendor library.
//!
//! The order is: a runtime that the process has already, beside the runtime, under the vendor's variable (`ROCM_PATH`,
//! `HIP_PATH`, `CUDA_PATH`), wherever the system's loader looks, the usual folders, and the wheels of a Python environment.
//! On Windows the loader comes last for AMD: it would find the driver's HIP, with which an SDK's libraries may not work.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use libloading::Library;

use super::loader::{self, load, path_of};
use crate::util::lock;
use crate::{Error, ErrorKind, Result};

/// Where the system's loader looks on Linux without being told, by distribution.
const SYSTEM_FOLDERS: [&str; 3] = ["/usr/lib/*-linux-gnu", "/usr/lib64", "/usr/lib"];

/// The folders in which the running Python interpreter, if there is one, has its wheels.
pub(crate) static INTERPRETERS_SITES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

#[derive(Clone, Copy)]
pub(crate) enum Vendor {
    Amd,
    Nvidia,
}

/// A library to look for.
pub(crate) struct Search<'a> {
    pub vendor: Vendor,
    /// The vendor's name for the library.
    pub title: &'static str,
    /// Acceptable file names or patterns, the best first. Among the files that match a pattern, the highest version comes first.
    pub names: &'a [String],
    pub role: Role<'a>,
    /// How to install the library.
    pub help: (&'static str, Option<crate::Hint>),
}

#[derive(Clone, Copy)]
pub(crate) enum Role<'a> {
    /// A runtime. A process should have only one, so a copy that another library has loaded is preferred to any other.
    Runtime,
    /// A library that calls the runtime at this path. A copy that would load a second runtime, which would know nothing
    /// of our streams, is refused.
    CompanionOf(&'a Path),
    Independent,
}

/// An open library, and the file that it came from.
pub(crate) struct Found {
    pub library: Library,
    pub path: PathBuf,
}

impl Search<'_> {
    /// Opens the first candidate that loads. `symbol` is any symbol that the library exports, and is used to find its real path.
    pub fn open(&self, symbol: &str) -> Result<Found> {
        let in_process = matches!(self.role, Role::Runtime).then(|| loader::in_process(self.names)).flatten();
        let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
        let mut first_failure = None;
        for path in in_process.map_or_else(|| self.candidates(&variable, cfg!(windows)), |path| vec![path]) {
            match self.try_one(&path, symbol) {
                Ok(Some(found)) => return Ok(found),
                Ok(None) => {}
                // Why an existing file cannot be used tells the user more than "not found" does.
                Err(reason) => _ = first_failure.get_or_insert(reason),
            }
        }
        let cause = first_failure.unwrap_or_else(|| format!("{} is not installed (no {})", self.title, self.names[0]));
        Err(match self.help {
            (lead, Some(hint)) => Error::hinting(ErrorKind::MissingLibrary, cause, lead, hint),
            (help, None) => Error::new(ErrorKind::MissingLibrary, cause, help),
        })
    }

    /// Tries to open one candidate. Returns `None` if `path` is a bare name that the system's loader cannot open.
    fn try_one(&self, path: &Path, symbol: &str) -> Result<Option<Found>, String> {
        if path.is_absolute() {
            self.check_its_runtime(path)?;
        }
        let library = match load(path) {
            Ok(library) => library,
            Err(_) if !path.is_absolute() => return Ok(None),
            Err(error) => {
                let reason = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
                return Err(format!("{} does not load: {reason}", self.title));
            }
        };
        let file = path_of(&library, symbol).unwrap_or(path.to_owned());
        // Which file a bare name means is known only after loading it. Unloading a runtime is not safe, so a refused
        // library stays loaded and is never called.
        if !path.is_absolute()
            && let Err(reason) = self.check_its_runtime(&file)
        {
            std::mem::forget(library);
            return Err(reason);
        }
        log::debug!("{} is {}", self.title, file.display());
        Ok(Some(Found { library, path: file }))
    }

    fn check_its_runtime(&self, file: &Path) -> Result<(), String> {
        let Role::CompanionOf(runtime) = self.role else { return Ok(()) };
        let Some(other) = loader::other_runtime_needed_by(file, runtime) else { return Ok(()) };
        let title = self.title;
        let file = file.display();
        let runtime = runtime.display();
        Err(format!("{title} at {file} would load a second runtime, {other}, beside {runtime}"))
    }

    /// The files to try, in order.
    fn candidates(&self, variable: &dyn Fn(&str) -> Option<std::ffi::OsString>, windows: bool) -> Vec<PathBuf> {
        let path = |name: &str| variable(name).and_then(|value| std::path::absolute(value).ok());
        let (variables, usual, wheels): (&[&str], &[&str], &[&str]) = match self.vendor {
            Vendor::Amd => (
                &["ROCM_PATH", "HIP_PATH"],
                &["/opt/rocm", "/opt/rocm-*", "/opt/rocm/core-*", "C:/Program Files/AMD/ROCm/*"],
                &["_rocm_sdk_*", "torch"],
            ),
            Vendor::Nvidia => (
                &["CUDA_PATH", "CUDA_HOME"],
                &["/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda", "/usr/local/nvidia", "/usr/lib/wsl"],
                &["nvidia/*", "torch"],
            ),
        };
        let roots: Vec<_> = variables.iter().filter_map(|name| path(name)).collect();
        let beside = if let Role::CompanionOf(runtime) = self.role { runtime.parent() } else { None };
        let mut chosen = self.files_in(beside.map(Path::to_owned));
        chosen.extend(self.files_in(library_folders(&roots, windows)));
        // If the user or the loaded runtime points at a copy that does not load, another copy must not quietly take its place.
        if !chosen.is_empty() {
            return chosen;
        }

        // A Python environment: an active one, or the one that each folder on PATH belongs to.
        let mut prefixes: Vec<_> = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(path).collect();
        let search_path = variable("PATH").unwrap_or_default();
        let on_path: Vec<_> = env::split_paths(&search_path).filter(|folder| folder.is_absolute()).collect();
        prefixes.extend(on_path.iter().filter_map(|folder| folder.parent().map(Path::to_owned)));
        prefixes.extend(path("HOME").map(|home| home.join(".local")));
        let layouts = ["lib/python3*/site-packages", "lib/python3*/dist-packages", "Lib/site-packages"];
        let mut sites = lock(&INTERPRETERS_SITES).clone();
        sites.extend(prefixes.iter().flat_map(|prefix| expand(prefix, &layouts)));
        // Where `scripts/demo` puts the wheels that it fetches.
        let data = path("XDG_DATA_HOME").or(path("HOME").map(|home| home.join(".local/share")));
        sites.extend(data.map(|data| data.join("vkhip/wheels")));

        let mut others = expand(Path::new(""), usual);
        others.extend(path("CONDA_PREFIX"));
        others.extend(sites.iter().flat_map(|site| expand(site, wheels)));

        let by_name = self.names.iter().filter(|name| !name.contains('*')).map(PathBuf::from);
        let installed = self.files_in(library_folders(&others, windows));
        // The loader takes no pattern, so the folders that it would search are searched here too.
        let told = variable("LD_LIBRARY_PATH").unwrap_or_default();
        let loaders = env::split_paths(&told).chain(expand(Path::new(""), &SYSTEM_FOLDERS));
        match self.vendor {
            Vendor::Amd if windows => installed.into_iter().chain(by_name).chain(self.files_in(on_path)).collect(),
            _ => by_name.chain(installed).chain(self.files_in(loaders)).collect(),
        }
    }

    fn files_in(&self, folders: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
        let folders: Vec<_> = folders.into_iter().collect();
        self.names.iter().flat_map(|name| folders.iter().flat_map(move |folder| expand(folder, &[name]))).collect()
    }
}

fn library_folders(roots: &[PathBuf], windows: bool) -> Vec<PathBuf> {
    let folders: &[&str] = if windows { &["bin", "bin/x64", "bin/x86_64", "lib"] } else { &["lib", "lib64"] };
    roots.iter().flat_map(|root| folders.iter().map(|folder| root.join(folder))).collect()
}

/// The paths under `base` that match `patterns`, the highest version of each first. `base` is taken literally.
fn expand(base: &Path, patterns: &[&str]) -> Vec<PathBuf> {
    let base = PathBuf::from(glob::Pattern::escape(&base.to_string_lossy()));
    let matches = |pattern| {
        let mut found: Vec<_> =
            glob::glob(&base.join(pattern).to_string_lossy()).into_iter().flatten().flatten().collect();
        found.sort_by_cached_key(|path| numbers_in(path));
        found.into_iter().rev()
    };
    patterns.iter().flat_map(matches).filter(|path| path.is_absolute()).collect()
}

fn numbers_in(path: &Path) -> Vec<u64> {
    path.to_string_lossy()
        .split(|letter: char| !letter.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .collect()
}

/// Opens the files beside `library` that match `pattern`, for the rest of the process's life.
///
/// NVRTC opens its built-ins by bare name, which fails in a folder that the system's loader does not search, unless
/// they are open already.
pub(crate) fn preload_beside(library: &Path, pattern: &str) {
    for path in library.parent().map(|folder| expand(folder, &[pattern])).unwrap_or_default() {
        std::mem::forget(load(&path));
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_variable_comes_first_then_the_loader_then_wheels() {
        // Brackets, to show that a user's folder is not read as a pattern.
        let root = tempfile::Builder::new().prefix("a [b]").tempdir().unwrap();
        let files = [
            "toolkit/lib64/libtest.so.12",
            "venv/lib/python3.12/site-packages/nvidia/cu13/lib/libtest.so.13",
            "home/.local/share/vkhip/wheels/nvidia/cublas/lib/libtest.so.12",
        ]
        .map(|file| root.path().join(file));
        for file in &files {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let names = ["libtest.so.13".to_owned(), "libtest.so.12".to_owned()];
        let search =
            Search { vendor: Vendor::Nvidia, title: "test", names: &names, role: Role::Independent, help: ("", None) };
        let asked = std::cell::RefCell::new(Vec::new());
        let found = |toolkit| {
            search.candidates(
                &|name| {
                    asked.borrow_mut().push(name.to_owned());
                    let folder = match name {
                        "CUDA_PATH" => toolkit,
                        "PATH" => "venv/bin",
                        "HOME" => "home",
                        _ => return None,
                    };
                    Some(root.path().join(folder).into())
                },
                false,
            )
        };
        let [toolkit, venv, fetched] = files;
        assert_eq!(found("toolkit"), [toolkit]);
        assert_eq!(asked.take(), ["CUDA_PATH", "CUDA_HOME"], "nowhere else is searched");
        assert_eq!(found("nowhere"), ["libtest.so.13".into(), "libtest.so.12".into(), venv, fetched]);
    }

    #[test]
    fn versions_are_compared_as_numbers() {
        let root = tempfile::tempdir().unwrap();
        let best_first = ["core-10.1", "core-7.14", "core-7.9"].map(|name| root.path().join(name));
        best_first.iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
        assert_eq!(expand(root.path(), &["core-*"]), best_first);
    }

    #[test]
    fn on_windows_an_sdk_comes_before_the_drivers_copy_and_a_pattern_is_looked_for_on_the_path() {
        let root = tempfile::tempdir().unwrap();
        let [wheel, on_path] =
            ["venv/Lib/site-packages/_rocm_sdk_core/bin/test_7.dll", "tools/test07013.dll"].map(|file| {
                let file = root.path().join(file);
                std::fs::create_dir_all(file.parent().unwrap()).and_then(|()| std::fs::write(&file, "")).unwrap();
                file
            });
        let variable = |name: &str| match name {
            "VIRTUAL_ENV" => Some(root.path().join("venv").into()),
            "PATH" => Some(root.path().join("tools").into()),
            _ => None,
        };
        let names = ["test_7.dll".to_owned(), "test0*.dll".to_owned()];
        let search =
            Search { vendor: Vendor::Amd, title: "test", names: &names, role: Role::Runtime, help: ("", None) };
        assert_eq!(search.candidates(&variable, true), [wheel, "test_7.dll".into(), on_path]);
    }
}
