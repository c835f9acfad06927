//! Identifying the format of GPU code, and checking that it is not truncated.
//!
//! Both drivers take code by a pointer with no length, and trust the sizes inside it. A file that was cut short would
//! have them read past its end.

use object::LittleEndian;
use object::elf::{EM_AMDGPU, EM_CUDA, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};

use crate::{Error, Result};

pub(super) type Elf = FileHeader64<LittleEndian>;

pub(super) const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// A cubin's sections of these types take no room in the file: zeroed globals, and shared memory.
const CUDA_SECTIONS_WITHOUT_DATA: [u32; 2] = [0x7000_0007, 0x7000_000a];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    /// An ELF file for one AMD card.
    CodeObject,
    /// Code objects for several AMD cards.
    Bundle,
    CompressedBundle,
    /// An ELF file for one NVIDIA card.
    Cubin,
    /// Cubins and PTX for several NVIDIA cards.
    Fatbin,
    Ptx,
}

pub(super) fn format_of(code: &[u8]) -> Result<Format> {
    if code.starts_with(b"\x7fELF") {
        return match whole_elf(code).map_err(damaged)?.e_machine(LittleEndian) {
            EM_AMDGPU => Ok(Format::CodeObject),
            EM_CUDA => Ok(Format::Cubin),
            _ => Err(not_gpu_code("it is a program or an object file for a CPU")),
        };
    }
    if code.starts_with(BUNDLE_MAGIC) {
        Ok(Format::Bundle)
    } else if code.starts_with(b"CCOB") {
        Ok(Format::CompressedBundle)
    } else if code.starts_with(&0xba55_ed50_u32.to_le_bytes()) {
        Ok(Format::Fatbin)
    } else if String::from_utf8_lossy(code).lines().any(|line| line.trim_start().starts_with(".version")) {
        Ok(Format::Ptx)
    } else {
        Err(not_gpu_code(&format!("these {} bytes are no code object, bundle, cubin, fatbin or PTX", code.len())))
    }
}

fn whole_elf(code: &[u8]) -> Result<&Elf, String> {
    let reason = |error: object::Error| error.to_string();
    let elf = Elf::parse(code).map_err(reason)?;
    for section in elf.section_headers(LittleEndian, code).map_err(reason)? {
        if !CUDA_SECTIONS_WITHOUT_DATA.contains(&section.sh_type(LittleEndian)) {
            section.data(LittleEndian, code).map_err(reason)?;
        }
    }
    for segment in elf.program_headers(LittleEndian, code).map_err(reason)? {
        segment.data(LittleEndian, code).map_err(|()| "a segment lies past its end")?;
    }
    Ok(elf)
}

/// Returns `bytes` bytes of `code` from offset `start`, or an error if `code` is too short.
pub(super) fn part(code: &[u8], start: u64, bytes: u64) -> Result<&[u8]> {
    let end = start.saturating_add(bytes);
    code.get(start as usize..end as usize)
        .ok_or_else(|| damaged(format!("it has {} bytes, and its tables reach to {end}", code.len())))
}

/// Reads a little-endian number of `bytes` bytes at offset `start` of `code`.
pub(super) fn number(code: &[u8], start: u64, bytes: u64) -> Result<u64> {
    Ok(part(code, start, bytes)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}

pub(super) fn damaged(reason: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the code is damaged or cut short: {reason}"), "copy or compile it again")
}

fn not_gpu_code(cause: &str) -> Error {
    let help = "have hipcc make a code object or nvcc a fatbin, or give source to `Module::compile`";
    Error::invalid(format!("it is not GPU code: {cause}"), help)
}

pub(super) fn for_another_card(theirs: &str, ours: &str) -> Error {
    let cause = format!("the code is for another card: it is for {theirs}, and this is {ours}");
    Error::unsupported(cause, format!("compile it for {ours}"))
}
