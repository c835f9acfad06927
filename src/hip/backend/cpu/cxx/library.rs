//! A compiled library, loaded: its kernels and its variables.

use std::ffi::{CStr, CString, c_char};
use std::io::{self, Write};

use object::{Object, ObjectSection, ObjectSymbol, SectionKind};

use super::grid::RunThreads;

/// The symbol of the kernel table that `compile` appends.
const TABLE: &str = "vkhip_kernels";

/// Mirrors `Entry` in `threads.h`.
#[repr(C)]
struct Entry {
    symbol: *const c_char,
    run: Option<RunThreads>,
    /// The parameters' sizes, terminated by 0.
    sizes: *const usize,
}

pub struct Kernel {
    pub symbol: CString,
    /// The size of each parameter in bytes.
    pub parameters: Vec<usize>,
    pub(super) run: RunThreads,
}

pub struct Library {
    pub kernels: Vec<Kernel>,
    /// Each variable's symbol, address and size.
    variables: Vec<(String, u64, usize)>,
    _loaded: libloading::Library,
}

impl Library {
    /// Loads a fresh copy of the library, with variables of its own.
    ///
    /// # Safety
    /// `code` is what [`Unit::compile`](super::Unit::compile) gave.
    pub unsafe fn load(code: &[u8]) -> io::Result<Self> {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(code)?;
        // SAFETY: the caller's promise. Such a library has the kernel table, whose entries are as `threads.h` declares them.
        let (loaded, table, kernels) = unsafe {
            let loaded = libloading::Library::new(file.path()).map_err(io::Error::other)?;
            let table = *loaded.get::<*const Entry>(TABLE.as_bytes()).map_err(io::Error::other)?;
            (loaded, table, (0..).map_while(|index| (*table.add(index)).kernel()).collect())
        };
        Ok(Self { kernels, variables: variables(code, table as u64).map_err(io::Error::other)?, _loaded: loaded })
    }

    pub fn kernel(&self, symbol: &CStr) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| *kernel.symbol == *symbol)
    }

    /// A variable's address and size.
    pub fn variable(&self, symbol: &CStr) -> Option<(u64, usize)> {
        let found = self.variables.iter().find(|(name, ..)| name.as_bytes() == symbol.to_bytes());
        found.map(|&(_, address, bytes)| (address, bytes))
    }
}

impl Entry {
    /// Returns the kernel that this entry describes, or `None` at the table's end.
    ///
    /// # Safety
    /// The entry is in a loaded library's table.
    unsafe fn kernel(&self) -> Option<Kernel> {
        let run = self.run?;
        // SAFETY: an entry with a function has a C string, and a list that ends with 0.
        unsafe {
            let parameters = (0..).map(|index| *self.sizes.add(index)).take_while(|&size| size > 0).collect();
            Some(Kernel { symbol: CStr::from_ptr(self.symbol).into(), parameters, run })
        }
    }
}

/// Lists the writable variables. They are hidden from the loader, so each address is computed from that of the kernel table.
fn variables(code: &[u8], table_address: u64) -> object::Result<Vec<(String, u64, usize)>> {
    let file = object::File::parse(code)?;
    let base = table_address - file.symbol_by_name(TABLE).map_or(0, |table| table.address());
    let mut variables = Vec::new();
    for symbol in file.symbols() {
        let Some(index) = symbol.section_index() else { continue };
        let section = file.section_by_index(index)?;
        if section.kind() == SectionKind::UninitializedData || section.name()? == ".data" {
            variables.push((symbol.name()?.to_owned(), base + symbol.address(), symbol.size() as usize));
        }
    }
    Ok(variables)
}
