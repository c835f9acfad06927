//! The least ELF file that passes for a GPU's: a header, one segment, and in that the note of AMD's metadata.

use std::path::Path;

use rmpv::Value;

use crate::cxx::{Kernel, Library};

const NOTE: usize = 64 + 56;
const METADATA: usize = NOTE + 20;

pub fn this_card() -> &'static str {
    if crate::cuda::is_playing() { "sm_90" } else { crate::devices::architecture() }
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.map(|(key, value)| (key.into(), value)).into())
}

fn describe_kernels(library: &Path) -> Value {
    let parameter = |size: usize, kind: &str| map([(".size", size.into()), (".value_kind", kind.into())]);
    let describe = |kernel: &Kernel| {
        let declared = kernel.parameters.iter().map(|&size| parameter(size, "by_value"));
        let hidden = parameter(4, "hidden_block_count_x");
        map([(".name", kernel.symbol.to_str().unwrap().into()), (".args", declared.chain([hidden]).collect())])
    };
    load(library).kernels.iter().map(describe).collect()
}

pub fn load(library: &Path) -> Library {
    // SAFETY: only `compiler` writes the libraries that code objects name.
    unsafe { Library::load(&std::fs::read(library).unwrap()) }.unwrap()
}

pub fn write(library: &Path, target: &str) -> Vec<u8> {
    let mut metadata = Vec::new();
    let value = map([
        ("amdhsa.target", format!("amdgcn-amd-amdhsa--{target}").into()),
        ("amdhsa.kernels", describe_kernels(library)),
        ("library", library.to_str().unwrap().into()),
    ]);
    rmpv::encode::write_value(&mut metadata, &value).unwrap();
    let (machine, length) = (if target.starts_with("sm_") { 190 } else { 224 }, metadata.len());
    metadata.resize(length.next_multiple_of(4), 0);

    // Each field is a value and its size in bytes.
    let header = [(3, 2), (machine, 2), (1, 4), (0, 8), (64, 8), (0, 8), (0, 4), (64, 2), (56, 2), (1, 2), (0, 6)];
    let segment = [(4, 4), (0, 4), (NOTE, 8), (0, 8), (0, 8), (20 + metadata.len(), 8), (0, 8), (4, 8)];
    let note = [(7, 4), (length, 4), (32, 4)];
    let mut file = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    for &(value, bytes) in header.iter().chain(&segment).chain(&note) {
        file.extend(&value.to_le_bytes()[..bytes]);
    }
    [&file, &b"AMDGPU\0\0"[..], &metadata].concat()
}

/// # Safety
/// `code` points at what [`write`] gave.
pub unsafe fn whole<'a>(code: *const u8) -> &'a [u8] {
    // SAFETY: the caller's promise. The note's second word is the length of the metadata.
    unsafe { std::slice::from_raw_parts(code, METADATA + code.add(NOTE + 4).cast::<u32>().read_unaligned() as usize) }
}

pub fn metadata(code: &[u8]) -> Value {
    rmpv::decode::read_value(&mut &code[METADATA..]).unwrap()
}
