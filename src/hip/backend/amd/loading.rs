//! Reading the output of hipcc and hipRTC: picking this card's code object, and reading its kernels' metadata.
//!
//! HIP has no call that describes a kernel, and some versions end the process on code for another card.

use object::LittleEndian;
use object::read::elf::{FileHeader, ProgramHeader};
use rmpv::Value;

use crate::Result;
use crate::hip::backend::code::{self, BUNDLE_MAGIC, Elf, Format, damaged, for_another_card, number, part};

/// The note that holds a code object's metadata, as MessagePack.
const NT_AMDGPU_METADATA: u32 = 32;

/// Code that is ready for `hipModuleLoadData`.
#[derive(Debug)]
pub(super) struct Loadable {
    /// The code must outlive the module, because HIP points into it rather than copying it.
    pub code: Vec<u8>,
    /// Each kernel's symbol and the sizes of its parameters. `None` if HIP picks the code object from a bundle itself.
    pub kernels: Option<Vec<(String, Vec<usize>)>>,
}

impl Loadable {
    /// Checks `code` and picks the part that runs on `card`, which is a `gcnArchName`.
    pub fn new(code: &[u8], card: &str) -> Result<Self> {
        match code::format_of(code)? {
            Format::CodeObject => Self::of_code_object(code, card),
            Format::Bundle => Self::of_bundle(code, card),
            Format::CompressedBundle => {
                // The bundle's length follows the magic, the version and the compression method. Version 1 stores no length.
                let (length, header_bytes) = match number(code, 4, 2)? {
                    2 => (number(code, 8, 4)?, 24),
                    3 => (number(code, 8, 8)?, 32),
                    version => {
                        return Err(damaged(format!("a compressed bundle of version {version} cannot be checked")));
                    }
                };
                if length <= header_bytes {
                    return Err(damaged(format!("a compressed bundle of {length} bytes has no room for code")));
                }
                Ok(Self { code: part(code, 0, length)?.into(), kernels: None })
            }
            Format::Cubin | Format::Fatbin | Format::Ptx => Err(for_another_card("an NVIDIA GPU", card)),
        }
    }

    fn of_code_object(code: &[u8], card: &str) -> Result<Self> {
        let metadata = metadata(code).ok_or_else(|| damaged("it has no readable metadata"))?;
        let target = metadata["amdhsa.target"].as_str().map(without_triple).unwrap_or("an unnamed card");
        if !runs_on(target, card) && !may_run_on(target, card) {
            return Err(for_another_card(target, card));
        }
        let kernels = list(&metadata["amdhsa.kernels"]).iter().map(describe).collect::<Option<_>>();
        Ok(Self {
            code: code.into(),
            kernels: Some(kernels.ok_or_else(|| damaged("a kernel's metadata is not whole"))?),
        })
    }

    /// Picks this card's code object from an offload bundle. After the magic comes an entry count, then for each entry
    /// its offset, its size, its name's length and its name.
    fn of_bundle(bundle: &[u8], card: &str) -> Result<Self> {
        let mut at = BUNDLE_MAGIC.len() as u64 + 8;
        let mut entries = Vec::new();
        for _ in 0..number(bundle, at - 8, 8)? {
            let code = part(bundle, number(bundle, at, 8)?, number(bundle, at + 8, 8)?)?;
            let name = part(bundle, at + 24, number(bundle, at + 16, 8)?)?;
            at += 24 + name.len() as u64;
            let name = String::from_utf8_lossy(name);
            if !name.starts_with("host") {
                entries.push((without_triple(&name).to_owned(), code));
            }
        }
        let targets: Vec<_> = entries.iter().map(|(target, _)| &**target).collect();
        match entries.iter().find(|(target, _)| runs_on(target, card)) {
            Some((_, code)) if code::format_of(code).map_err(|error| damaged(error.cause()))? == Format::CodeObject => {
                Self::of_code_object(code, card)
            }
            Some(_) => Err(damaged("its entry for this card is no code object")),
            None if targets.iter().any(|target| may_run_on(target, card)) => {
                Ok(Self { code: bundle.into(), kernels: None })
            }
            None => Err(for_another_card(&targets.join(" and "), card)),
        }
    }
}

fn metadata(code: &[u8]) -> Option<Value> {
    let segments = Elf::parse(code).ok()?.program_headers(LittleEndian, code).ok()?;
    let notes = segments.iter().filter_map(|segment| segment.notes(LittleEndian, code).ok()?);
    let note = notes
        .flat_map(|notes| notes.map_while(Result::ok))
        .find(|note| note.n_type(LittleEndian) == NT_AMDGPU_METADATA)?;
    rmpv::decode::read_value(&mut note.desc()).ok()
}

fn describe(kernel: &Value) -> Option<(String, Vec<usize>)> {
    // Hidden parameters, such as the size of the grid, are filled in by the runtime.
    let is_declared =
        |parameter: &&Value| !parameter[".value_kind"].as_str().is_some_and(|kind| kind.starts_with("hidden"));
    let size = |parameter: &Value| parameter[".size"].as_u64().map(|size| size as usize);
    let sizes = list(&kernel[".args"]).iter().filter(is_declared).map(size).collect::<Option<_>>()?;
    Some((kernel[".name"].as_str()?.into(), sizes))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Strips the target triple: `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-` becomes `gfx90a:xnack-`.
fn without_triple(name: &str) -> &str {
    name.find("-gfx").map_or(name, |dash| &name[dash + 1..])
}

/// Whether code for `target` runs on `card`. A target is a processor and the features that must be on or off. A feature
/// that it does not name may be either.
fn runs_on(target: &str, card: &str) -> bool {
    target.split(':').all(|needed| card.split(':').any(|has| has == needed))
}

/// Whether `target` is SPIR-V, or the generic target of `card`'s family, such as `gfx10-3-generic`. Only HIP knows
/// which of the family's cards such code runs on.
fn may_run_on(target: &str, card: &str) -> bool {
    let is_one_of = |processors: &[&str]| processors.iter().any(|processor| card.starts_with(processor));
    match target.split_once("-generic") {
        // The members of these two families cannot be told from the family's name.
        Some(("gfx9", _)) => is_one_of(&["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
        Some(("gfx9-4", _)) => is_one_of(&["gfx94", "gfx95"]),
        Some((family, _)) => card.starts_with(&family.replace('-', "")),
        None => target.contains("spirv"),
    }
}

#[test]
fn a_generic_target_is_for_its_own_family_alone() {
    assert!(may_run_on("gfx10-3-generic", "gfx1030") && may_run_on("gfx9-generic:xnack-", "gfx906:xnack-"));
    assert!(!may_run_on("gfx11-generic", "gfx90a") && !may_run_on("gfx10-3-generic", "gfx1010"));
    assert!(may_run_on("gfx9-4-generic", "gfx950") && !may_run_on("gfx9-generic", "gfx90a:xnack-"));
}
