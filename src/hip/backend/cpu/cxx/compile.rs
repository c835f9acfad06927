//! From HIP source to a shared library.
//!
//! C++ cannot list a file's kernels, so the source is compiled twice. The first pass gives an object file, whose symbols name the
//! kernels. The second pass appends a table of the kernels, from which the compiler deduces each one's parameters. Its output is
//! linked without the caller's options, some of which would add code that runs when the library is loaded.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::super::demangle;
use super::MOST_SHARED_BYTES;

const BUILT_IN: &str = concat!(include_str!("threads.h"), include_str!("device.h"), include_str!("math.h"));

/// `__global__` gives a function this alignment, which is how kernels are told from other functions.
const KERNEL_ALIGNMENT: u64 = 1024;

/// As on a GPU, the C library's headers are left out. Strict aliasing is off, since kernels often read one type as another.
/// `device.h` has the functions that the sanitizers call.
const OPTIONS: [&str; 9] = [
    "-fwrapv",
    "-fsanitize=integer-divide-by-zero,signed-integer-overflow,return",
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
    /// The file name that the compiler's messages show.
    pub name: String,
    pub text: String,
    /// Each header's name and text. A name has at most one `..`.
    pub headers: Vec<(String, String)>,
    pub options: Vec<String>,
    /// Template instances to compile, such as `fill<float>`. The same text serves as the kernel's symbol.
    pub instances: Vec<String>,
}

#[derive(Debug)]
pub enum Failure {
    NoCompiler(io::Error),
    /// The compiler rejected the source. Holds the compiler's log.
    Rejected(String),
    /// A temporary file could not be written or read.
    Files(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Files(error)
    }
}

pub fn compiler() -> PathBuf {
    std::env::var_os("CXX").filter(|name| !name.is_empty()).unwrap_or("c++".into()).into()
}

/// Returns the command that runs the compiler. As in make, `CXX` may have several words, such as `ccache g++`.
pub fn compiler_command() -> Command {
    let compiler = compiler();
    let text = compiler.to_string_lossy();
    let mut words = text.split_whitespace();
    let Some(program) = words.next().filter(|_| !compiler.is_file()) else { return Command::new(&compiler) };
    let mut command = Command::new(program);
    command.args(words);
    command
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
        // The template instances may use shared memory, so the first pass compiles them too.
        let instances = self.instances.iter().map(|instance| entry(instance, instance)).collect::<Vec<_>>();
        let first_pass = source.clone() + &table(&instances);
        let object = fs::read(self.object_file(&include, &first_pass, &["-O0", "-ffunction-sections"])?)?;
        let object = object::File::parse(&*object).map_err(io::Error::other)?;

        let entries = [instances, entries_of(&kernel_symbols(&object))].concat();
        let whole = source + &table(&entries) + &dynamic_shared_memory(&object);
        // Without `-fno-extern-tls-init`, GCC calls a null initialiser for an `extern __shared__` array in a template.
        let options: &[_] = if is_by_gcc(&object) { &["-O2", "-fno-extern-tls-init"] } else { &["-O2"] };
        refuse_initialisers(&object)?;
        let library = link(&include, &self.object_file(&include, &whole, options)?)?;
        refuse_initialisers(&object::File::parse(&*library).map_err(io::Error::other)?)?;
        Ok(library)
    }

    fn object_file(&self, include: &Path, text: &str, options: &[&str]) -> Result<PathBuf, Failure> {
        let input = include.join("<source>.cpp");
        let output = include.join("<output>.o");
        fs::write(&input, text)?;
        let mut command = compiler_command();
        command.args(OPTIONS).args(options).args(&self.options);
        command.arg("-include").arg(include.join("<built-in>")).arg("-I").arg(include);
        run(command.arg("-c").arg(input).arg("-o").arg(&output), include)?;
        Ok(output)
    }
}

/// Links `object` and returns the library's bytes. The start files are left out, since they have constructors.
fn link(include: &Path, object: &Path) -> Result<Vec<u8>, Failure> {
    let output = include.join("<output>.so");
    let options = ["-shared", "-nostartfiles", "-Wl,-z,defs", "-Wl,--as-needed"];
    run(compiler_command().args(options).arg(object).arg("-o").arg(&output), include)?;
    Ok(fs::read(output)?)
}

/// Runs the compiler. On failure, returns its log with the temporary folder `include` stripped from the file names.
fn run(command: &mut Command, include: &Path) -> Result<(), Failure> {
    let ended = command.output().map_err(Failure::NoCompiler)?;
    if !ended.status.success() {
        let log = String::from_utf8_lossy(&ended.stderr);
        return Err(Failure::Rejected(log.replace(&format!("{}/", include.display()), "")));
    }
    Ok(())
}

fn is_by_gcc(object: &object::File) -> bool {
    let comment = object.section_by_name(".comment").and_then(|section| section.data().ok());
    String::from_utf8_lossy(comment.unwrap_or_default()).contains("GCC:")
}

/// Rejects code that has static constructors or destructors. A GPU runs none, and here they would run on loading the
/// library, which a caller can do without `unsafe`.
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

/// Returns a table entry for each kernel, named as the source would name it. An overload is picked by its parameters.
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

/// Returns the C++ source of the kernel table, which ends with an empty entry.
fn table(entries: &[String]) -> String {
    let head = r#"extern "C" [[gnu::visibility("default")]] const vkhip_host::Entry vkhip_kernels[]"#;
    format!("#line 1 \"<kernels>\"\n{head} = {{\n{}{{}}}};\n", entries.concat())
}

/// Returns assembly that defines every `extern __shared__` array as an alias of one buffer. Until then each is an
/// undefined thread-local variable.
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

/// Quotes `text` as a C++ string literal.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace(char::is_control, " "))
}
