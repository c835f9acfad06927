//! Tests on the stand-in for ROCm and CUDA in `tests/stand_in`: every other test of this folder, and those that need a
//! driver to misbehave.

mod faults;
mod guest;
mod images;
mod loading;
mod trials;

use std::process::Command;
use std::time::Duration;

use hip_stand_in::Machine;

use crate::alone::{alone_with, passes};
use crate::support::count_warnings;

fn prepare(machine: &Machine, command: &mut Command, habits: &str) {
    machine.prepare(command, env!("CARGO_TARGET_TMPDIR").as_ref(), habits).env("VKHIP_TEST_GPU", "1");
}

/// Runs the calling test alone on `machine`. In the parent it gives what was printed.
fn on(machine: Machine, habits: &str, test: impl FnOnce()) -> Option<String> {
    count_warnings();
    alone_with(|command| prepare(&machine, command, habits), test)
}

/// Runs the GPU's tests, and gives the names of those that said that they could not run.
fn gpu_tests(machine: Machine, habits: &str, arguments: &[&str]) -> Vec<String> {
    let mut tests = Command::new(std::env::current_exe().unwrap());
    prepare(
        &machine,
        tests.args(["--include-ignored", "--skip=stand_in::", "--skip=real_", "--skip=card::"]).args(arguments),
        habits,
    );
    let text = passes(&mut tests, Duration::from_secs(900));
    assert!(!text.contains("stand-in: leak") && text.contains("the_builtin_kernel_matches_f64 ... ok"), "{text}");
    let name = |rest: &str| rest.split_once(": ").unwrap().0.to_owned();
    text.split("NOT RUN: ").skip(1).map(name).collect()
}

#[test]
fn the_gpu_tests_pass_on_rocm_except_for_the_two_that_need_semaphores() {
    // On RDNA 3, every f32 product would wait for the built-in kernel to be compiled.
    let not_run = gpu_tests(Machine::rocm_6(), "architecture=gfx942", &[]);
    assert!(not_run.len() == 2 && not_run.iter().all(|name| name.contains("imported") || name.contains("binary")));
}

#[test]
fn the_gpu_tests_pass_on_a_rocm_that_imports_semaphores() {
    let not_run = gpu_tests(
        Machine::rocm_6(),
        "semaphores=work",
        &["--skip=random_matmuls", "--skip=copies::", "--skip=images::", "--skip=with_wgpu::"],
    );
    assert_eq!(not_run, [""; 0]);
}

#[test]
fn the_gpu_tests_pass_on_cuda_whose_frees_wait_for_the_whole_gpu() {
    assert_eq!(gpu_tests(Machine::cuda_13(), "frees-wait", &["--test-threads=1", "--skip=every_format"]), [""; 0]);
}

#[test]
fn the_matmul_tests_pass_on_a_card_that_hipblaslt_has_no_kernels_for() {
    let not_run = gpu_tests(Machine::rocm_6(), "no-kernels=6.3", &["matmul::", "--skip=random_matmuls"]);
    assert!(not_run.iter().all(|name| name.contains("tuning")), "{not_run:?}");
}
