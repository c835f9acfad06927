//! HIP source with its defines, headers and options, and the headers that make it mean the same to every compiler.

mod cache;

use std::ffi::{CString, c_char};

pub(crate) use cache::CodeCache;

use crate::{Error, Result};

/// The text that is put in front of every source.
const PRELUDE: &str = "#include <vkhip/common.h>\n";

const OUR_HEADERS: [(&str, &str); 9] = [
    ("vkhip/common.h", include_str!("common.h")),
    ("vkhip/portable.h", include_str!("portable.h")),
    ("vkhip/vectors.h", include_str!("vectors.h")),
    ("vkhip/cpu.h", include_str!("cpu.h")),
    ("vkhip/nvidia.h", include_str!("nvidia.h")),
    ("vkhip/limits.h", include_str!("limits.h")),
    ("vkhip/short_floats.h", include_str!("short_floats.h")),
    ("vkhip/bf16.h", include_str!("bf16.h")),
    ("hip/hip_bf16.h", "#include <vkhip/bf16.h>\n"),
];

/// Headers supplied as empty files, so that including them works. hipRTC has their contents built in, and the prelude
/// has them for the other compilers.
const EMPTY_HEADERS: [&str; 5] = [
    "hip/hip_runtime.h",
    "hip/hip_runtime_api.h",
    "hip/hip_fp16.h",
    "hip/hip_bfloat16.h",
    "hip/hip_cooperative_groups.h",
];

/// C headers that are mapped to `vkhip/limits.h`. Every compiler has their types and functions, but not their constants.
const C_HEADERS: [&str; 10] =
    ["stdint.h", "cstdint", "stddef.h", "cstddef", "limits.h", "climits", "float.h", "cfloat", "math.h", "cmath"];

/// The system's headers that `shaders/kernel.h` names for the CPU. They do not change, so source that names them may be cached.
const SYSTEM_HEADERS: [&str; 3] = ["stdalign.h", "string.h", "intrin.h"];

/// HIP source and how to compile it, for [`Module::compile_with`](super::Module::compile_with).
///
/// ```
/// use vkhip::hip::Source;
///
/// let text = r#"
///     #include "twice.h"
///     template <class T> __global__ void fill(T* to) { to[threadIdx.x] = twice(T(VALUE)); }"#;
/// let source = Source::new("fill.hip", text)
///     .define("VALUE", 21)
///     .header("twice.h", "template <class T> __device__ T twice(T a) { return a + a; }")
///     .instance("fill<float>");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    name: String,
    text: String,
    defines: Vec<(String, String)>,
    headers: Vec<(String, String)>,
    options: Vec<String>,
    pub(super) instances: Vec<String>,
}

impl Source {
    /// Makes a source from `text`. `name` is the file name that the compiler's messages show.
    pub fn new(name: &str, text: &str) -> Self {
        Self {
            name: name.into(),
            text: without_byte_order_mark(text),
            defines: Vec::new(),
            headers: Vec::new(),
            options: Vec::new(),
            instances: Vec::new(),
        }
    }

    /// Defines a macro, as `-D` does. The value is one line.
    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        self.defines.push((name.into(), value.to_string()));
        self
    }

    /// Supplies a file for `#include`. It replaces any earlier one of that name, ours included.
    ///
    /// The name may climb one folder, as `../common.h` does, and no further.
    pub fn header(mut self, name: &str, text: &str) -> Self {
        self.headers.retain(|(known, _)| known != name);
        self.headers.push((name.into(), without_byte_order_mark(text)));
        self
    }

    /// Passes one option to the compiler unchanged. Every compiler takes `-I`, `-D` and `-std=`. Most other options are
    /// one vendor's.
    pub fn option(mut self, option: &str) -> Self {
        self.options.push(option.into());
        self
    }

    /// Instantiates a kernel template, such as `reduce<float, 256>`. [`Module::kernel`](super::Module::kernel) then takes that name.
    pub fn instance(mut self, name: &str) -> Self {
        // hipRTC fails on an instance that is named twice.
        self.instances.retain(|known| known != name);
        self.instances.push(name.into());
        self
    }

    /// Whether the compiler may open a file that is not supplied here.
    fn may_read_files(&self) -> bool {
        let ours =
            OUR_HEADERS.iter().map(|(name, _)| *name).chain(EMPTY_HEADERS).chain(C_HEADERS).chain(SYSTEM_HEADERS);
        let supplied = Vec::from_iter(ours.chain(self.headers.iter().map(|(name, _)| name.as_str())));
        let includes_a_file = |line: &str| match line.split_once("include") {
            Some((before, name)) if before.contains('#') => {
                !supplied.contains(&name.trim_matches([' ', '<', '>', '"']))
            }
            _ => false,
        };
        let mut texts = self.headers.iter().map(|(_, text)| text).chain([&self.text]);
        let is_harmless = |option: &String| ["-D", "-O", "-std="].iter().any(|start| option.starts_with(start));
        !self.options.iter().all(is_harmless) || texts.any(|text| text.lines().any(includes_a_file))
    }

    /// Assembles the text, headers and options that a compiler is given.
    pub(crate) fn program(&self, with_prelude: bool) -> Result<Program> {
        // The defines come after the prelude, which a macro called `T` would otherwise break.
        let mut text = String::from(if with_prelude { PRELUDE } else { "" });
        for (name, value) in &self.defines {
            check_define(name, value)?;
            text += &format!("#define {name} {value}\n");
        }
        c_string(&self.text)?;
        text += &format!("#line 1\n{}", self.text);

        self.headers.iter().try_for_each(|(name, _)| check_header_name(name))?;
        let ours = OUR_HEADERS
            .into_iter()
            .chain(EMPTY_HEADERS.map(|name| (name, "\n")))
            .chain(C_HEADERS.map(|name| (name, "#include <vkhip/limits.h>\n")))
            .filter(|(name, _)| with_prelude || *name == "hip/hip_runtime.h")
            .filter(|(name, _)| self.headers.iter().all(|(theirs, _)| theirs != name));
        // hipRTC refuses a header that is empty.
        let theirs = self.headers.iter().map(|(name, text)| (&**name, if text.is_empty() { "\n" } else { text }));
        let (header_names, headers): (Vec<_>, Vec<_>) = ours.chain(theirs).unzip();

        let names_a_standard = self.options.iter().any(|option| option.trim_start_matches('-').starts_with("std="));
        let standard = (!names_a_standard).then_some("-std=c++17");
        Ok(Program {
            name: c_string(&self.name)?,
            text: c_string(&text)?,
            header_names: c_strings(header_names)?,
            headers: c_strings(headers)?,
            options: c_strings(standard.into_iter().chain(self.options.iter().map(String::as_str)))?,
            instances: c_strings(self.instances.iter().map(String::as_str))?,
        })
    }
}

/// A [`Source`] as C strings.
pub(crate) struct Program {
    pub name: CString,
    pub text: CString,
    pub header_names: Vec<CString>,
    pub headers: Vec<CString>,
    pub options: Vec<CString>,
    pub instances: Vec<CString>,
}

/// Returns a pointer to each string, as C takes a list of strings.
pub(crate) fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).collect()
}

pub(super) fn c_string(text: &str) -> Result<CString> {
    CString::new(text)
        .map_err(|error| Error::invalid(format!("the text has a NUL at byte {}", error.nul_position()), "remove it"))
}

fn c_strings<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Vec<CString>> {
    texts.into_iter().map(c_string).collect()
}

/// Strips a byte order mark. A compiler allows one only at the very start of a file, where the prelude goes.
fn without_byte_order_mark(text: &str) -> String {
    text.trim_start_matches('\u{feff}').into()
}

fn check_define(name: &str, value: &str) -> Result<()> {
    let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_identifier && !value.contains(['\n', '\r']) && !value.trim_end().ends_with('\\') {
        return Ok(());
    }
    Err(Error::invalid(format!("cannot define {name:?} as {value:?}"), "give an identifier, and a value of one line"))
}

/// Refuses a name that would escape hipRTC's temporary folder. hipRTC writes each header to a file of that name, one
/// level down in the folder.
fn check_header_name(name: &str) -> Result<()> {
    if name.split(['/', '\\']).filter(|&part| part == "..").count() <= 1 {
        return Ok(());
    }
    let help = "include it by a name with one `..` at most, or name its folder with `-I`";
    Err(Error::invalid(format!("the header's name {name:?} climbs more than one folder"), help))
}
