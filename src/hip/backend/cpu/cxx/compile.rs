//! From HIP source to a shared library.
//!
//! C++ cannot list a file's kernels, so the source is compiled twice. The first time gives an object file, whose symbols name
//! the kernels. The second time a table of them is appended, from which the compiler deduces each one's parameters.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::super::demangle;
use super::MOST_SHARED_BYTES;

const BUILT_IN: &str = concat!(include_str!("threads.h"), include_str!("device.h"), include_str!("math.h"));

/// `__global__` aligns a function to this, which tells it from the others.
const KERNEL_ALIGNMENT: u64 = 1024;

/// Like a GPU's compiler, it has no C library's headers. Kernels often read one type's bytes as another's.
const OPTIONS: [&str; 7] = [
    "-nostdinc",
    "-fPIC",
    "-fvisibility=hidden",
    "-fno-exceptions",
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-fstack-clash-protection",
];

/// One source file, and all that it is compiled with.
#[derive(Clone, Default, Hash)]
pub struct Unit {
    /// Stands for the file in messages.
    pub name: String,
    pub text: String,
    /// Each one's name and text. A name climbs one folder at most.
    pub headers: Vec<(String, String)>,
    pub options: Vec<String>,
    /// Instances of templates, such as `fill<float>`. That text is also the kernel's symbol.
    pub instances: Vec<String>,
}

#[derive(Debug)]
pub enum Failure {
    NoCompiler(io::Error),
    /// With the compiler's log.
    Rejected(String),
    /// Of the temporary files.
    Files(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Files(error)
    }
}

pub fn compiler() -> PathBuf {
    std::env::var_os("CXX").unwrap_or(OsString::from("c++")).into()
}

impl Unit {
    /// Gives the bytes of a library for [`Library::load`](super::Library::load).
    pub fn compile(&self) -> Result<Vec<u8>, Failure> {
        let folder = tempfile::tempdir()?;
        let include = folder.path().join("include");
        for (name, text) in self.headers.iter().map(|(name, text)| (&**name, &**text)).chain([("<built-in>", BUILT_IN)])
        {
            let file = include.join(name.trim_start_matches('/'));
            fs::create_dir_all(file.parent().unwrap_or(&include))?;
            fs::write(file, text)?;
        }
        let source = format!("#line 1 {}\n{}\n", quoted(&self.name), self.text);
        // The instances may use shared memory, so the first pass makes them too.
        let instances = self.instances.iter().map(|instance| entry(instance, instance)).collect::<Vec<_>>();
        let object =
            self.run(&include, &(source.clone() + &table(&instances)), &["-c", "-O0", "-ffunction-sections"])?;
        let object = object::File::parse(&*object).map_err(io::Error::other)?;

        refuse_initialisers(&object)?;

        let entries = [instances, entries_of(&kernel_symbols(&object))].concat();
        let whole = source + &table(&entries) + &dynamic_shared_memory(&object);
        self.run(&include, &whole, &["-shared", "-O2", "-Wl,-z,defs"])
    }

    fn run(&self, include: &Path, text: &str, stage: &[&str]) -> Result<Vec<u8>, Failure> {
        let (input, output) = (include.join("<source>.cpp"), include.join("<output>"));
        fs::write(&input, text)?;
        let mut command = Command::new(compiler());
        command.args(OPTIONS).args(stage).args(&self.options);
        command
            .arg("-include")
            .arg(include.join("<built-in>"))
            .arg("-I")
            .arg(include)
            .arg(input)
            .arg("-o")
            .arg(&output);
        let ended = command.output().map_err(Failure::NoCompiler)?;
        if !ended.status.success() {
            let log = String::from_utf8_lossy(&ended.stderr);
            return Err(Failure::Rejected(log.replace(&format!("{}/", include.display()), "")));
        }
        Ok(fs::read(output)?)
    }
}

/// A GPU has none either. Here they would run when the library is loaded, which takes no `unsafe`.
fn refuse_initialisers(object: &object::File) -> Result<(), Failure> {
    let runs_code =
        |name: &str| [".init", ".fini", ".preinit", ".ctors", ".dtors"].iter().any(|list| name.starts_with(list));
    if object.sections().any(|section| section.name().is_ok_and(runs_code)) {
        return Err(Failure::Rejected("a variable outside a function must be initialised by a constant".into()));
    }
    Ok(())
}

fn kernel_symbols<'a>(object: &object::File<'a>) -> Vec<&'a str> {
    let alignment = |symbol: &object::Symbol| Some(object.section_by_index(symbol.section_index()?).ok()?.align());
    let functions = object.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
    let kernels = functions.filter(|function| alignment(function) == Some(KERNEL_ALIGNMENT));
    kernels.filter_map(|kernel| kernel.name().ok()).collect()
}

/// Names each kernel as the source would. An overload is picked by its parameters.
fn entries_of(symbols: &[&str]) -> Vec<String> {
    let expression = |symbol: &str| {
        let name = demangle::name(symbol);
        let is_overloaded = symbols.iter().any(|other| *other != symbol && demangle::name(other) == name);
        if is_overloaded { format!("static_cast<void (*){}>({name})", demangle::parameters(symbol)) } else { name }
    };
    symbols.iter().map(|symbol| entry(symbol, &expression(symbol))).collect()
}

fn entry(symbol: &str, expression: &str) -> String {
    format!("vkhip_host::entry<{expression}>({}, {expression}),\n", quoted(symbol))
}

/// It ends with an empty entry.
fn table(entries: &[String]) -> String {
    let head = r#"extern "C" [[gnu::visibility("default")]] const vkhip_host::Entry vkhip_kernels[]"#;
    format!("#line 1 \"<kernels>\"\n{head} = {{\n{}{{}}}};\n", entries.concat())
}

/// Each `extern __shared__` array is a thread-local variable that nothing defines. This makes them all names of one.
fn dynamic_shared_memory(object: &object::File) -> String {
    let arrays = object.symbols().filter(|symbol| symbol.kind() == SymbolKind::Tls && symbol.is_undefined());
    let labels: String = arrays.filter_map(|array| Some(format!("{}: ", array.name().ok()?))).collect();
    if labels.is_empty() {
        return labels;
    }
    let lines =
        format!(r#".pushsection .tbss,"awT",%nobits; .balign 64; {labels}.zero {MOST_SHARED_BYTES}; .popsection"#);
    format!("asm({});\n", quoted(&lines))
}

/// As a string literal of C++.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace(char::is_control, " "))
}
