//! Every test of this folder once more, with the `amd` back end on the stand-in for ROCm in `tests/stand_in`.

use std::process::Command;

#[test]
fn the_gpu_tests_pass_on_the_stand_in() {
    let (machine, mut tests) = (hip_stand_in::Machine::rocm_6(), Command::new(std::env::current_exe().unwrap()));
    machine.prepare(&mut tests, env!("CARGO_TARGET_TMPDIR").as_ref(), "").env("VKHIP_TEST_GPU", "1");
    // One of those left out leaks on purpose.
    let output = tests.args(["--include-ignored", "--skip=amd::", "--skip=is_leaked"]).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && !text.contains("stand-in: leak"), "{text}");
    assert!(text.contains("the_builtin_kernel_matches_f64 ... ok"), "{text}");
}
