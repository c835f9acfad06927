//! Checks against AMD's real libraries, which need no GPU. `scripts/amd` and `.ci/run` fetch the libraries and run these tests.

use std::path::Path;

use super::loading::Loadable;
use super::{compiler, load, session};
use crate::hip::Source;
use crate::hip::blas::{Activation, DataType, Layout, MatmulDesc, Problem, Tile, builtin_source};
use crate::sys::{hip, hipblaslt, hiprtc};

#[track_caller]
fn assert_has(file: &Path, symbols: &[&str]) {
    // SAFETY: the library is loaded already, and its symbols are only looked up.
    unsafe {
        let opened = libloading::Library::new(file).unwrap();
        let missing: Vec<_> =
            symbols.iter().filter(|symbol| opened.get::<*const ()>(symbol.as_bytes()).is_err()).collect();
        assert!(missing.is_empty() && !symbols.is_empty(), "{} lacks {missing:?}", file.display());
    }
}

#[test]
#[ignore = "needs ROCm 6.1 or later"]
fn real_rocm_has_every_symbol_that_we_call() {
    let runtime = load().unwrap();
    assert_has(&runtime.path, hip::SYMBOLS);
    assert_has(compiler::load(runtime).unwrap().library.path.as_ref().unwrap(), hiprtc::SYMBOLS);
}

#[test]
#[ignore = "needs Debian's ROCm"]
fn real_debian_has_a_hipblaslt_that_is_found_whatever_its_number_and_has_every_symbol() {
    let (_, file) = session::load(load().unwrap()).unwrap();
    assert!(file.starts_with(std::env::var_os("VKHIP_TEST_DEBIAN").unwrap()), "{}", file.display());
    assert_has(file, hipblaslt::SYMBOLS);
}

#[test]
#[ignore = "needs ROCm 6.1 or later"]
fn real_rocm_compiles_every_kernel_for_five_architectures() {
    // The build leaves each scene's whole source here.
    let files = std::fs::read_dir(env!("OUT_DIR")).unwrap().map(|file| file.unwrap().path());
    let scenes = files.filter(|path| path.extension().is_some_and(|ending| ending == "hip"));
    let mut sources: Vec<_> = scenes.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    assert_eq!(
        sources.len(),
        std::fs::read_dir("shaders").unwrap().flatten().filter(|entry| entry.path().is_dir()).count() + 1,
        "each scene's, and the viewer's"
    );

    // Together, these cases cover every type, layout, epilogue and tile.
    let plain = MatmulDesc::new(1, 1, 1);
    let kinds = [
        (plain, DataType::F32, DataType::F32),
        (plain.a(Layout::TRANSPOSED).activation(Activation::Relu).bias(DataType::F16), DataType::F16, DataType::F16),
        (plain.b(Layout::TRANSPOSED).activation(Activation::Gelu), DataType::Bf16, DataType::Bf16),
    ];
    for (tile, (desc, input, output)) in Tile::ALL.into_iter().zip(kinds.into_iter().cycle()) {
        sources.push(builtin_source(&Problem::new(&desc, input, output).unwrap(), tile));
    }

    sources.push(std::fs::read_to_string("tests/library/dialect.hip").unwrap());

    for architecture in ["gfx90a:sramecc+:xnack-", "gfx942", "gfx1030", "gfx1100", "gfx1201"] {
        for source in &sources {
            let code = compile(&Source::new("test.hip", source), architecture);
            let code = code.unwrap_or_else(|error| panic!("{architecture}: {error}")).code;
            assert!(!Loadable::new(&code, architecture).unwrap().kernels.unwrap().is_empty());
        }
    }
    let error = compile(&Source::new("broken.hip", "\nint x = no_such_name;"), "gfx1100").unwrap_err();
    assert!(error.cause().contains("no_such_name") && error.cause().contains("broken.hip:2:"), "{error}");
}

fn compile(source: &Source, architecture: &str) -> crate::Result<crate::hip::backend::Compiled> {
    compiler::load(load()?)?.compile(&source.program(true)?, architecture)
}

#[test]
#[ignore = "needs ROCm 6.1 or later"]
fn real_rocm_code_objects_describe_their_kernels_and_are_refused_when_cut_or_for_another_card() {
    let text = r#"
        #include "pair.h"
        __global__ void none() {}
        template <class V> __global__ void mixed(char a, V* to, Two<T> b) { to[blockDim.x] = a + b.x; }"#;
    let source = Source::new("test.hip", text).header("pair.h", "template <class U> struct Two { U x, y; };");
    let compiled = compile(&source.define("T", "double").instance("mixed<int>"), "gfx90a:xnack-").unwrap();
    let (code, symbol) = (compiled.code, compiled.symbols[0].clone());
    let kernels = Loadable::new(&code, "gfx90a:sramecc+:xnack-").unwrap().kernels.unwrap();
    assert_eq!(kernels, [("_Z4nonev".into(), vec![]), (symbol, vec![1, 8, 16])]);

    for card in ["gfx90a:sramecc+:xnack+", "gfx1100"] {
        assert!(Loadable::new(&code, card).unwrap_err().cause().contains("it is for gfx90a:xnack-"));
    }
    for length in 4..code.len() {
        assert!(Loadable::new(&code[..length], "gfx90a:xnack-").unwrap_err().cause().contains("cut short"));
    }
}

#[test]
#[ignore = "needs ROCm 6.1 or later"]
fn real_rocm_leaves_a_file_alone_that_has_the_sources_name() {
    let theirs = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&theirs, "theirs").unwrap();
    let climbing = format!("{}{}", "../".repeat(20), theirs.path().display());
    let text = "#include \"../one.h\"\ntemplate <class T> __global__ void set(T* to) { *to = ONE; }";
    for name in [&climbing, "..", ""] {
        let source = Source::new(name, text).header("../one.h", "#define ONE 1").instance("set<int>");
        assert_eq!(compile(&source.instance("set<int>"), "gfx1100").unwrap().symbols.len(), 1);
    }
    let error = compile(&Source::new("a.hip", "").header(&climbing, "ours"), "gfx1100").unwrap_err();
    assert!(error.cause().contains("climbs more than one folder"), "{error}");
    assert_eq!(std::fs::read_to_string(&theirs).unwrap(), "theirs");
}
