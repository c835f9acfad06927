//! Turns the files of a module of kernels into what each back end runs.
//!
//! - `NAME.hip`: `shaders/kernel.h` and then those files, for a GPU to compile at run time.
//! - A static library of the same source, compiled as C, for the CPU.
//! - `NAME.rs`: the Rust twin of each kernel's argument struct. Both languages assert the same offsets.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::Result;

struct Field<'a> {
    name: &'a str,
    rust_type: String,
    offset: usize,
}

pub fn build(module: &str, paths: &[String], out: &Path) -> Result<()> {
    let mut source = format!("#define MODULE {module}\n{}", read("shaders/kernel.h")?);
    let mut code = String::new();
    for path in paths {
        let text = read(path)?;
        writeln!(source, "#line 1 \"{path}\"\n{text}")?;
        for line in text.lines() {
            write!(code, "{} ", line.split("//").next().unwrap_or_default())?;
        }
    }

    let (mut rust, mut list) = (String::new(), String::new());
    for (index, declaration) in code.split("KERNEL(").skip(1).enumerate() {
        let name = declaration.split(')').next().unwrap_or_default().trim();
        let (fields, size) =
            layout(&code, name).map_err(|problem| format!("{module}: in the struct {name}, {problem}"))?;
        writeln!(source, "LAYOUT(sizeof({name}) == {size});")?;
        writeln!(rust, "const _: () = assert!(size_of::<{name}>() == {size});")?;
        let mut members = String::new();
        for Field { name: field, rust_type, offset } in fields {
            writeln!(source, "LAYOUT(OFFSET({name}, {field}) == {offset});")?;
            writeln!(rust, "const _: () = assert!(std::mem::offset_of!({name}, {field}) == {offset});")?;
            write!(members, "pub {field}: {rust_type}, ")?;
        }
        writeln!(rust, "#[derive(Clone, Copy)] #[repr(C)] pub struct {name} {{ {members}}}")?;
        writeln!(rust, "impl crate::kernels::Arguments for {name} {{ const INDEX: usize = {index}; }}")?;
        writeln!(
            rust,
            "unsafe extern \"C-unwind\" {{ fn {module}_{name}(_: *const std::ffi::c_void, _: &vkhip::hip::Threads); }}"
        )?;
        write!(list, "(\"{module}_{name}\", {module}_{name}), ")?;
    }
    let text = format!("include_str!(concat!(env!(\"OUT_DIR\"), \"/{module}.hip\"))");
    writeln!(
        rust,
        "pub const SOURCE: crate::kernels::Source = crate::kernels::Source {{ name: \"{module}.hip\", text: {text}, host: &[{list}] }};"
    )?;

    fs::write(out.join(format!("{module}.rs")), rust)?;
    fs::write(out.join(format!("{module}.hip")), &source)?;
    fs::write(out.join(format!("{module}.c")), &source)?;
    cc::Build::new()
        .file(out.join(format!("{module}.c")))
        .std("c11")
        .opt_level(3)
        .flag_if_supported("-Wno-unused-parameter")
        .flag_if_supported("-Wno-unused-function")
        .flag_if_supported("-fno-math-errno")
        .flag_if_supported("-fno-trapping-math")
        .try_compile(&format!("{module}_kernels"))?;
    Ok(())
}

/// Also has Cargo build again when the file changes.
fn read(path: &str) -> std::io::Result<String> {
    println!("cargo::rerun-if-changed={path}");
    fs::read_to_string(path)
}

/// The fields and size of `typedef struct { ... } NAME;`, which has one field to a declaration.
fn layout<'a>(code: &'a str, name: &str) -> std::result::Result<(Vec<Field<'a>>, usize), String> {
    let (before, _) = code.split_once(&format!("}} {name};")).ok_or("which a KERNEL names, nothing is declared")?;
    let body = before.rsplit('{').next().unwrap_or_default();
    let (mut fields, mut end, mut alignment) = (Vec::new(), 0usize, 1);
    for declaration in body.split(';').map(str::trim).filter(|declaration| !declaration.is_empty()) {
        let (c_type, name) = declaration.rsplit_once(' ').unwrap_or_default();
        let (element, size) = match c_type.trim_start_matches("const ") {
            "int" => ("i32", 4),
            "long long" => ("i64", 8),
            "float" => ("f32", 4),
            "double" => ("f64", 8),
            "float*" => ("vkhip::hip::DevicePtr<f32>", 8),
            "int*" => ("vkhip::hip::DevicePtr<i32>", 8),
            "void*" => ("vkhip::hip::DevicePtr<u8>", 8),
            _ => {
                return Err(format!("`{declaration}` is not one int, long long, float, double, int*, float* or void*"));
            }
        };
        let (name, rust_type, count) = match name.trim_end_matches(']').split_once('[') {
            Some((name, count)) => {
                let count: usize = count.parse().map_err(|_| format!("the length of `{name}` is not a number"))?;
                (name, format!("[{element}; {count}]"), count)
            }
            None => (name, element.to_owned(), 1),
        };
        let offset = end.next_multiple_of(size);
        (end, alignment) = (offset + count * size, alignment.max(size));
        fields.push(Field { name, rust_type, offset });
    }
    Ok((fields, end.next_multiple_of(alignment)))
}
