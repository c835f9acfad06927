//! Finds and opens a vendor library.
//!
//! The order is: beside the runtime that is already loaded, under the vendor's variable (`ROCM_PATH`, `HIP_PATH`,
//! `CUDA_PATH`), wherever the system's loader looks, the usual folders, and the wheels of a Python environment.

use std::env;
use std::path::{Path, PathBuf};

use libloading::Library;

use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub(crate) enum Vendor {
    Amd,
    Nvidia,
}

/// A library to look for.
pub(crate) struct Search<'a> {
    pub vendor: Vendor,
    /// What the vendor calls it.
    pub title: &'static str,
    /// File names that will do, the best first.
    pub names: &'a [String],
    /// A library whose folder is tried first, so that versions agree.
    pub beside: Option<&'a Path>,
    /// How to install it.
    pub help: &'static str,
}

/// An open library, and the file that it came from.
pub(crate) struct Found {
    pub library: Library,
    pub path: PathBuf,
}

impl Search<'_> {
    /// Opens the first candidate that loads. `symbol` is one that it exports, by which its real path is found.
    pub fn open(&self, symbol: &str) -> Result<Found> {
        let mut first_failure = None;
        for path in self.candidates(&|name| env::var_os(name).filter(|value| !value.is_empty())) {
            match load(&path) {
                Ok(library) => {
                    let path = path_of(&library, symbol).unwrap_or(path);
                    log::debug!("{} is {}", self.title, path.display());
                    return Ok(Found { library, path });
                }
                // A file that is there and does not load is worth more to the user than "not found".
                Err(error) if path.is_absolute() => {
                    let reason = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
                    first_failure.get_or_insert(format!("{} does not load: {reason}", self.title));
                }
                Err(_) => {}
            }
        }
        let cause = first_failure.unwrap_or_else(|| format!("{} is not installed (no {})", self.title, self.names[0]));
        Err(Error::new(ErrorKind::MissingLibrary, cause, self.help))
    }

    /// The files to try, in order.
    fn candidates(&self, variable: &dyn Fn(&str) -> Option<std::ffi::OsString>) -> Vec<PathBuf> {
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
        let mut chosen = self.files_in(self.beside.and_then(Path::parent).map(Path::to_owned));
        chosen.extend(self.files_in(library_folders(&roots)));
        // If the user or the loaded runtime points at one and it does not load, another must not quietly take its place.
        if !chosen.is_empty() {
            return chosen;
        }

        // A Python environment: an active one, or the one that each folder on PATH belongs to.
        let mut prefixes: Vec<_> = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(path).collect();
        let search_path = variable("PATH").unwrap_or_default();
        let on_path = env::split_paths(&search_path).filter(|folder| folder.is_absolute());
        prefixes.extend(on_path.filter_map(|folder| folder.parent().map(Path::to_owned)));
        prefixes.extend(path("HOME").map(|home| home.join(".local")));
        let layouts = ["lib/python3*/site-packages", "lib/python3*/dist-packages", "Lib/site-packages"];
        let mut sites: Vec<_> = prefixes.iter().flat_map(|prefix| expand(prefix, &layouts)).collect();
        // Where `scripts/demo` puts the wheels that it fetches.
        let data = path("XDG_DATA_HOME").or(path("HOME").map(|home| home.join(".local/share")));
        sites.extend(data.map(|data| data.join("vkhip/wheels")));

        let mut others = expand(Path::new(""), usual);
        others.extend(path("CONDA_PREFIX"));
        others.extend(sites.iter().flat_map(|site| expand(site, wheels)));

        let by_name = self.names.iter().filter(|name| !name.contains('*')).map(PathBuf::from);
        by_name.chain(self.files_in(library_folders(&others))).collect()
    }

    fn files_in(&self, folders: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
        let folders: Vec<_> = folders.into_iter().collect();
        self.names.iter().flat_map(|name| folders.iter().flat_map(move |folder| expand(folder, &[name]))).collect()
    }
}

fn library_folders(roots: &[PathBuf]) -> Vec<PathBuf> {
    let folders: &[&str] = if cfg!(windows) { &["bin", "bin/x64", "bin/x86_64", "lib"] } else { &["lib", "lib64"] };
    roots.iter().flat_map(|root| folders.iter().map(|folder| root.join(folder))).collect()
}

/// The paths under `base` that match `patterns`, the highest version of each first. `base` is taken literally.
fn expand(base: &Path, patterns: &[&str]) -> Vec<PathBuf> {
    let base = PathBuf::from(glob::Pattern::escape(&base.to_string_lossy()));
    let matches = |pattern| {
        let found: Vec<_> = glob::glob(&base.join(pattern).to_string_lossy()).into_iter().flatten().flatten().collect();
        found.into_iter().rev()
    };
    patterns.iter().flat_map(matches).filter(|path| path.is_absolute()).collect()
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

#[cfg(unix)]
fn load(path: &Path) -> Result<Library, libloading::Error> {
    // SAFETY: this runs the initialisers of a vendor's library, which the user installed in order to be loaded.
    unsafe { Library::new(path) }
}

#[cfg(windows)]
fn load(path: &Path) -> Result<Library, libloading::Error> {
    use libloading::os::windows as os;
    // With this flag a DLL's own dependencies are found beside it. It needs a full path with backslashes.
    let flags = if path.is_absolute() { os::LOAD_WITH_ALTERED_SEARCH_PATH } else { 0 };
    let path: PathBuf = path.components().collect();
    // SAFETY: this runs the initialisers of a vendor's library, which the user installed in order to be loaded.
    unsafe { os::Library::load_with_flags(&path, flags) }.map(Library::from)
}

#[cfg(unix)]
fn path_of(library: &Library, symbol: &str) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStrExt;
    // SAFETY: the symbol is used only as an address. `dladdr` fills `info`, for which zeros are valid, and on success
    // `dli_fname` is a C string that lives as long as the library.
    unsafe {
        let address = *library.get::<*const libc::c_void>(symbol.as_bytes()).ok()?;
        let mut info = std::mem::zeroed();
        let found = libc::dladdr(address, &mut info) != 0 && !info.dli_fname.is_null();
        found.then(|| std::ffi::OsStr::from_bytes(std::ffi::CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}

#[cfg(not(unix))]
fn path_of(_: &Library, _: &str) -> Option<PathBuf> {
    None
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
        let search = Search { vendor: Vendor::Nvidia, title: "test", names: &names, beside: None, help: "" };
        let asked = std::cell::RefCell::new(Vec::new());
        let found = |toolkit| {
            search.candidates(&|name| {
                asked.borrow_mut().push(name.to_owned());
                let folder = match name {
                    "CUDA_PATH" => toolkit,
                    "PATH" => "venv/bin",
                    "HOME" => "home",
                    _ => return None,
                };
                Some(root.path().join(folder).into())
            })
        };
        let [toolkit, venv, fetched] = files;
        assert_eq!(found("toolkit"), [toolkit]);
        assert_eq!(asked.take(), ["CUDA_PATH", "CUDA_HOME"], "nowhere else is searched");
        assert_eq!(found("nowhere"), ["libtest.so.13".into(), "libtest.so.12".into(), venv, fetched]);
    }
}
