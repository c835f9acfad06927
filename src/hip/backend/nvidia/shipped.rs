//! PTX of the demo's own kernels, for a machine with no NVRTC. The driver compiles it for the card.
//!
//! `scripts/ptx` makes `assets/kernels.ptx.gz`, which is gzipped MessagePack: a map from each header's name to its text, a list
//! of sources, and a list of their PTX. PTX is used only for the exact source and headers that it was made from.

use std::ffi::CString;
use std::sync::LazyLock;

use rmpv::Value;

use crate::hip::backend::Compiled;
use crate::hip::source::Program;

/// The oldest compute capability that the shipped PTX runs on: Pascal.
pub(super) const LEAST_ARCHITECTURE: i32 = 60;

static SHIPPED: LazyLock<Value> = LazyLock::new(|| {
    let file = flate2::read::GzDecoder::new(&include_bytes!("../../../../assets/kernels.ptx.gz")[..]);
    rmpv::decode::read_value(&mut std::io::BufReader::new(file)).unwrap_or(Value::Nil)
});

/// Converts a source for comparison, dropping the carriage returns that Git may have added.
fn text(string: &CString) -> Value {
    string.to_string_lossy().replace('\r', "").into()
}

fn headers(program: &Program) -> Value {
    Value::Map(program.header_names.iter().map(text).zip(program.headers.iter().map(text)).collect())
}

pub(super) fn find(program: &Program, architecture: i32) -> Option<Compiled> {
    let is_plain = program.instances.is_empty() && program.options.iter().all(|option| **option == *c"-std=c++17");
    if architecture < LEAST_ARCHITECTURE || !is_plain || SHIPPED["headers"] != headers(program) {
        return None;
    }
    let source = text(&program.text);
    let index = SHIPPED["sources"].as_array()?.iter().position(|shipped| *shipped == source)?;
    Some(Compiled { code: SHIPPED["ptx"][index].as_str()?.into(), symbols: Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::super::{Toolkits, compiler};
    use super::*;
    use crate::hip::Source;
    use crate::hip::blas::{DataType, Layout, MatmulDesc, Problem, Tile, builtin_source};

    /// Each scene's kernels, and the built-in matmul in f32 for each tile and each layout that a scene has.
    fn programs() -> Vec<Program> {
        let folders = glob::glob("shaders/*/*.hip").unwrap().map(Result::unwrap);
        // The build leaves each scene's whole source here.
        let built = folders.map(|path| std::path::Path::new(env!("OUT_DIR")).join(path.file_name().unwrap()));
        let mut sources = Vec::from_iter(built.map(|path| std::fs::read_to_string(path).unwrap()));
        let plain = MatmulDesc::new(1, 1, 1);
        for desc in [plain, plain.a(Layout::TRANSPOSED), plain.b(Layout::TRANSPOSED)] {
            let problem = Problem::new(&desc, DataType::F32, DataType::F32).unwrap();
            sources.extend(Tile::ALL.map(|tile| builtin_source(&problem, tile)));
        }
        sources.iter().map(|source| Source::new("shipped.hip", source).program(true).unwrap()).collect()
    }

    #[test]
    fn the_file_is_of_todays_sources_and_loads_on_driver_525() {
        let programs = programs();
        for program in &programs {
            let ptx = find(program, LEAST_ARCHITECTURE).expect("a source has changed: run scripts/ptx").code;
            let ptx = String::from_utf8(ptx).unwrap();
            assert!(ptx.contains("\n.version 8.0\n.target sm_60\n"), "{}", &ptx[..300]);
        }
        assert_eq!(SHIPPED["ptx"].as_array().unwrap().len(), programs.len());
    }

    #[test]
    fn nothing_is_found_for_another_source_header_option_or_an_older_card() {
        let text = std::fs::read_to_string(concat!(env!("OUT_DIR"), "/ripple.hip")).unwrap();
        let is_found = |source: Source, architecture| find(&source.program(true).unwrap(), architecture).is_some();
        let same = Source::new("any.hip", &text.replace('\n', "\r\n"));
        assert!(is_found(same.clone(), 120) && !is_found(same.clone(), 52));
        let changed = Source::new("any.hip", &format!("{text} "));
        for other in
            [changed, same.clone().header("vkhip/nvidia.h", " "), same.clone().option("-G"), same.define("A", 1)]
        {
            assert!(!is_found(other, 120));
        }
    }

    /// With `VKHIP_REWRITE_PTX` set, this test rewrites the file first.
    #[test]
    #[ignore = "needs NVRTC 12.0: run scripts/ptx --check"]
    fn nvrtc_12_0_makes_the_file_that_is_shipped() {
        let programs = programs();
        let compiler = compiler::load(Toolkits { newest: 12 }).unwrap();
        let ptx = |program| {
            let code = compiler.compile_to(program, LEAST_ARCHITECTURE, false).unwrap().code;
            Value::from(String::from_utf8(code).unwrap().trim_end_matches('\0'))
        };
        let made = Value::Map(vec![
            ("headers".into(), headers(&programs[0])),
            ("sources".into(), programs.iter().map(|program| text(&program.text)).collect()),
            ("ptx".into(), programs.iter().map(ptx).collect()),
        ]);
        let path = "assets/kernels.ptx.gz";
        if std::env::var_os("VKHIP_REWRITE_PTX").is_some() {
            let mut file =
                flate2::write::GzEncoder::new(std::fs::File::create(path).unwrap(), flate2::Compression::best());
            rmpv::encode::write_value(&mut file, &made).unwrap();
            file.finish().unwrap();
        }
        let mut file = flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap());
        assert!(rmpv::decode::read_value(&mut file).unwrap() == made, "the file is stale: run scripts/ptx");
    }
}
