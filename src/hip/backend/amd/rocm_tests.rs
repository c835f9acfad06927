//! Checks against AMD's real libraries, which need no GPU. `scripts/amd` and `.ci/run` fetch them and run these.

use std::ffi::CString;
use std::path::Path;

use super::{compiler, load, session};
use crate::hip::blas::{Activation, DataType, Layout, MatmulDesc, Problem, builtin_source};
use crate::sys::{hip, hipblaslt, hiprtc};

#[track_caller]
fn assert_has(file: &Path, symbols: &[&str]) {
    // SAFETY: it is open already, and its symbols are only looked up.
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
        std::fs::read_dir("shaders").unwrap().flatten().filter(|entry| entry.path().is_dir()).count()
    );

    // Between them, these have every type, layout and epilogue.
    let plain = MatmulDesc::new(1, 1, 1);
    for (desc, input, output) in [
        (plain, DataType::F32, DataType::F32),
        (plain.a(Layout::TRANSPOSED).activation(Activation::Relu).bias(DataType::F16), DataType::F16, DataType::F16),
        (plain.b(Layout::TRANSPOSED).activation(Activation::Gelu), DataType::Bf16, DataType::Bf16),
    ] {
        sources.push(builtin_source(&Problem::new(&desc, input, output).unwrap()));
    }

    let compiler = compiler::load(load().unwrap()).unwrap();
    for architecture in ["gfx90a:sramecc+:xnack-", "gfx942", "gfx1030", "gfx1100", "gfx1201"] {
        for source in &sources {
            let code = compiler.compile(c"test.hip", &CString::new(&**source).unwrap(), architecture);
            let code = code.unwrap_or_else(|error| panic!("{architecture}: {error}"));
            assert!(code.starts_with(b"\x7fELF") && String::from_utf8_lossy(&code).contains(architecture));
        }
    }
    let error = compiler.compile(c"broken.hip", c"int x = no_such_name;", "gfx1100").unwrap_err();
    assert!(error.cause().contains("no_such_name"), "{error}");
}
