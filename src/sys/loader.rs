//! The system's loader: opening a library, finding the ones that are loaded already, and reading a file's dependencies.

use std::path::{Path, PathBuf};

use libloading::Library;
use object::read::elf::{Dyn, ElfFile64};
use object::{Object, ReadCache};
pub use system::{in_process, load, path_of};

/// Returns the name of a HIP runtime that `file` links to, unless that name resolves to the runtime at `ours`.
pub fn other_runtime_needed_by(file: &Path, ours: &Path) -> Option<String> {
    let real = |path: &Path| path.canonicalize().ok();
    // The loader first looks for the name among the loaded libraries. Failing that, a wheel's libraries look in their own folder.
    let means_ours = |name: &String| {
        let meant = system::open_as(name).unwrap_or_else(|| file.with_file_name(name));
        real(&meant) == real(ours)
    };
    needed_by(file)?.into_iter().filter(|name| name.to_lowercase().contains("amdhip64")).find(|name| !means_ours(name))
}

/// Returns the libraries that an ELF or PE file links to. `None` if the file cannot be read; loading it will then say why.
fn needed_by(file: &Path) -> Option<Vec<String>> {
    let data = ReadCache::new(std::fs::File::open(file).ok()?);
    let text = |name| String::from_utf8_lossy(name).into_owned();
    let Ok(elf) = ElfFile64::<object::Endianness, _>::parse(&data) else {
        let imports = object::File::parse(&data).ok()?.imports().ok()?;
        return Some(imports.iter().map(|import| text(import.library())).collect());
    };
    let (endian, sections) = (elf.endian(), elf.elf_section_table());
    let (entries, link) = sections.dynamic(endian, &data).ok()??;
    let strings = sections.strings(endian, &data, link).ok()?;
    let needed = entries.iter().filter(|entry| entry.tag(endian) == object::elf::DT_NEEDED);
    needed.map(|entry| entry.string(endian, strings).ok().map(text)).collect()
}

#[cfg(unix)]
mod system {
    use std::ffi::{CStr, OsStr, c_char};
    use std::os::unix::ffi::OsStrExt;

    use super::{Library, Path, PathBuf};

    pub fn load(path: &Path) -> Result<Library, libloading::Error> {
        // SAFETY: this runs the initialisers of a vendor's library, which the user installed in order to be loaded.
        unsafe { Library::new(path) }
    }

    /// The file that holds `symbol`.
    pub fn path_of(library: &Library, symbol: &str) -> Option<PathBuf> {
        // SAFETY: the symbol is used only as an address. `dladdr` fills `info`, for which zeros are valid, and on success
        // `dli_fname` is a C string that lives as long as the library.
        unsafe {
            let address = *library.get::<*const libc::c_void>(symbol.as_bytes()).ok()?;
            let mut info = std::mem::zeroed();
            (libc::dladdr(address, &mut info) != 0).then(|| path(info.dli_fname))?
        }
    }

    /// Returns the path of the HIP runtime that is loaded under `name`, if there is one.
    pub fn open_as(name: &str) -> Option<PathBuf> {
        // SAFETY: with `RTLD_NOLOAD` nothing is loaded, so no initialiser runs.
        let library = unsafe { libloading::os::unix::Library::open(Some(name), libc::RTLD_NOLOAD | libc::RTLD_LAZY) };
        path_of(&library.ok()?.into(), "hipInit")
    }

    /// Returns the path of a loaded library that is one of `names`, in any version. A wheel's copy may be `libname-1a2b3c.so`.
    pub fn in_process(names: &[String]) -> Option<PathBuf> {
        let stem = |name: &str| name.split(['.', '-']).next().map(str::to_owned);
        let is_one = |file: &PathBuf| file.file_name().and_then(|name| stem(name.to_str()?)) == stem(&names[0]);
        open_files().into_iter().find(is_one)
    }

    #[cfg(target_os = "linux")]
    fn open_files() -> Vec<PathBuf> {
        unsafe extern "C" fn note(info: *mut libc::dl_phdr_info, _: usize, files: *mut libc::c_void) -> libc::c_int {
            // SAFETY: the loader describes one library, whose name is a C string. `files` is the list below.
            unsafe { (*files.cast::<Vec<PathBuf>>()).extend(path((*info).dlpi_name)) };
            0
        }
        let mut files = Vec::<PathBuf>::new();
        // SAFETY: `note` is called only until this returns.
        unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut files).cast()) };
        files
    }

    #[cfg(not(target_os = "linux"))]
    fn open_files() -> Vec<PathBuf> {
        Vec::new()
    }

    /// # Safety
    /// `text` is null or a C string.
    unsafe fn path(text: *const c_char) -> Option<PathBuf> {
        // SAFETY: the caller's promise.
        (!text.is_null()).then(|| OsStr::from_bytes(unsafe { CStr::from_ptr(text) }.to_bytes()).into())
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::{OsString, c_void};
    use std::os::windows::ffi::OsStringExt;

    use libloading::os::windows as os;

    use super::{Library, Path, PathBuf};

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const c_void, module: *mut *mut c_void) -> i32;
        fn GetModuleFileNameW(module: *mut c_void, name: *mut u16, room: u32) -> u32;
    }

    pub fn load(path: &Path) -> Result<Library, libloading::Error> {
        // With this flag a DLL's own dependencies are found beside it. It needs a full path with backslashes.
        let flags = if path.is_absolute() { os::LOAD_WITH_ALTERED_SEARCH_PATH } else { 0 };
        let path: PathBuf = path.components().collect();
        // SAFETY: this runs the initialisers of a vendor's library, which the user installed in order to be loaded.
        unsafe { os::Library::load_with_flags(&path, flags) }.map(Library::from)
    }

    /// The file that holds `symbol`.
    pub fn path_of(library: &Library, symbol: &str) -> Option<PathBuf> {
        /// `GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS` and `_UNCHANGED_REFCOUNT`.
        const BY_ADDRESS: u32 = 4 | 2;
        let (mut module, mut name) = (std::ptr::null_mut(), vec![0; 32_768]);
        // SAFETY: the symbol is used only as an address, the library stays open, and `name` has the room given.
        let len = unsafe {
            let address = *library.get::<*const c_void>(symbol.as_bytes()).ok()?;
            let found = GetModuleHandleExW(BY_ADDRESS, address, &mut module) != 0;
            found.then(|| GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32))?
        };
        (len > 0).then(|| OsString::from_wide(&name[..len as usize]).into())
    }

    /// Returns the path of the HIP runtime that is loaded under `name`, if there is one.
    pub fn open_as(name: &str) -> Option<PathBuf> {
        path_of(&os::Library::open_already_loaded(name).ok()?.into(), "hipInit")
    }

    /// Returns the path of a loaded library that is one of `names`.
    pub fn in_process(names: &[String]) -> Option<PathBuf> {
        names.iter().find_map(|name| open_as(name))
    }
}
