//! Code that was compiled ahead of time.

use hip_stand_in::{Machine, compile_ahead};
use vkhip::ErrorKind::{InvalidArgument, Unsupported};
use vkhip::hip::{Buffer, Module, Stream};

use super::on;
use crate::arguments::{SOURCE, launch_mixed};
use crate::support::{assert_refused, stream};

fn code_for(target: &str) -> Vec<u8> {
    compile_ahead(SOURCE, target, env!("CARGO_TARGET_TMPDIR").as_ref())
}

/// As clang's offload bundler writes one.
fn bundle(targets: &[&str]) -> Vec<u8> {
    let mut entries = vec![("host-x86_64-unknown-linux-gnu-".to_owned(), Vec::new())];
    entries.extend(targets.iter().map(|target| (format!("hipv4-amdgcn-amd-amdhsa--{target}"), code_for(target))));
    let (mut table, mut contents) =
        ([b"__CLANG_OFFLOAD_BUNDLE__", &entries.len().to_le_bytes()[..]].concat(), Vec::new());
    for (name, code) in entries {
        table.extend([512 + contents.len(), code.len(), name.len()].iter().flat_map(|number| number.to_le_bytes()));
        table.extend(name.bytes());
        contents.extend(code);
    }
    table.resize(512, 0);
    [table, contents].concat()
}

fn load(stream: &Stream, code: &[u8]) -> vkhip::Result<Module> {
    // SAFETY: what is not the compiler's is refused.
    unsafe { Module::load(stream.device(), code) }
}

fn assert_runs_and_is_refused_when_cut(stream: &Stream, code: Vec<u8>) {
    for length in 0..code.len() {
        assert_refused(load(stream, &code[..length]), InvalidArgument, if length < 24 { "" } else { "cut short" });
    }
    let kernel = load(stream, &code).unwrap().kernel("mixed").unwrap();
    drop(code);
    assert_eq!(kernel.parameters().unwrap(), [1, 8, 2, 16, 8]);
    let to = Buffer::<f64>::new(stream.device(), 2).unwrap();
    launch_mixed(stream, &kernel, &to, &Buffer::from_slice(stream, &[1f32, 2.0]).unwrap()).unwrap();
    assert_eq!(stream.download(&to).unwrap(), [4322.0, 4323.0]);
}

#[test]
fn rocm_loads_code_objects_and_bundles_for_its_own_card() {
    on(Machine::rocm_6(), "", || {
        let stream = stream();
        assert_runs_and_is_refused_when_cut(&stream, code_for("gfx1100"));
        assert_runs_and_is_refused_when_cut(&stream, bundle(&["gfx1030", "gfx1100"]));
        assert_refused(load(&stream, &code_for("gfx110")), Unsupported, "it is for gfx110, and this is gfx1100");
        assert_refused(load(&stream, &bundle(&["gfx942", "gfx1101"])), Unsupported, "for gfx942 and gfx1101");
        assert_refused(load(&stream, &code_for("sm_90")), Unsupported, "an NVIDIA GPU");
        assert_refused(load(&stream, b"CCOB\x02\0\x01\0\xff\0\0\0"), InvalidArgument, "reach to 255");
        assert_refused(load(&stream, b"CCOB\x02\0\x01\0\x0c\0\0\0"), InvalidArgument, "no room for code");
        assert_refused(load(&stream, SOURCE.as_bytes()), InvalidArgument, "not GPU code");
        assert_refused(load(&stream, &std::fs::read("/bin/true").unwrap()), InvalidArgument, "for a CPU");
    });
}

#[test]
fn cuda_loads_cubins_for_its_own_card() {
    on(Machine::cuda_13(), "", || {
        let stream = stream();
        assert_runs_and_is_refused_when_cut(&stream, code_for("sm_90"));
        assert_refused(load(&stream, &code_for("sm_75")), Unsupported, "for another card");
        assert_refused(load(&stream, b".version 8.7\r\n.target sm_120, debug\r\n"), Unsupported, "it is for sm_120");
        assert_refused(load(&stream, &bundle(&["gfx1100"])), Unsupported, "an AMD GPU");
        assert_refused(
            load(&stream, b"\x50\xed\x55\xba\x01\0\x10\0\x20\0\0\0\0\0\0\0"),
            InvalidArgument,
            "reach to 48",
        );
    });
}
