//! The `amd` back end from end to end, on the stand-in for ROCm in `tests/stand_in`.

mod radv;
mod reports;

use hip_stand_in::Machine;
use reports::checked;

use crate::check::with_status;
use crate::stand_in::{RENDER, check, run};
use crate::support::{Folder, start};

#[test]
fn left_alone_it_pairs_by_address_imports_the_memory_and_takes_the_bridge() {
    let words =
        ["in f16 on Stand-in Radeon (amd): hipBLASLt 0.10, shared memory, bridge sync", "no external semaphores"];
    check(&Machine::rocm_6(), "", "", &words);
}

#[test]
fn every_handoff_that_rocm_has_gives_the_same_water() {
    for (sync, memory) in [("bridge", "shared"), ("bridge", "staged"), ("host", "shared"), ("host", "staged")] {
        let arguments = format!("--precision f32 --sync {sync} --memory {memory}");
        check(&Machine::rocm_6(), "", &arguments, &[&format!("{memory} memory, {sync} sync")]);
    }
}

#[test]
fn each_library_is_found_whatever_the_others_numbers_are() {
    // As on Debian.
    check(&Machine::with(&["libamdhip64.so.6", "libhiprtc.so.7", "libhipblaslt.so.1"]), "", "", &["hipBLASLt 0.10"]);
    let machine = Machine::with(&["libamdhip64.so.7", "libhiprtc.so.7", "libhipblaslt.so.1"]);
    check(&machine, "version=70152802 closes-descriptor", "", &["hipBLASLt", "shared memory"]);
}

#[test]
fn the_builtin_kernel_stands_in_for_a_library_that_is_missing_has_no_algorithm_or_is_wrong() {
    let (whole, without) = (Machine::rocm_6(), Machine::with(&["libamdhip64.so.6", "libhiprtc.so.6"]));
    for (machine, habits, reason) in [
        (&without, "", "hipBLASLt is not installed"),
        (&whole, "architecture=gfx1030", "does not serve gfx1030"),
        (&whole, "architecture=gfx1103 no-kernels=6.2", "does not serve gfx1103"),
        (&whole, "architecture=gfx1103 no-kernels=6.3", "does not serve gfx1103"),
        (&whole, "fail=hipblasLtMatmul", "hipblasLtMatmul returned HIPBLAS_STATUS_INTERNAL_ERROR"),
        (&whole, "no-algorithm", "has no algorithm"),
        (&whole, "wrong-product", "gave a wrong"),
    ] {
        check(machine, habits, "", &["in f32", "the built-in matmul", reason]);
        let insisting = run(machine, &Folder::new(), habits, &format!("{RENDER} --size 32 --matmul library"));
        insisting.refused(1, reason, "--matmul builtin");
    }
}

#[test]
fn a_library_with_no_short_precision_is_still_used_in_f32() {
    check(
        &Machine::rocm_6(),
        "only-f32 architecture=gfx942",
        "",
        &["in f32 on Stand-in Radeon (amd): hipBLASLt", "skipped f16"],
    );
}

#[test]
fn the_hipblaslt_of_rocm_6_2_is_used_if_it_has_a_file_for_the_card() {
    let machine = Machine::rocm_6();
    let folder = machine.root().join("lib/hipblaslt/library");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("TensileLibrary_lazy_gfx90a.dat"), "").unwrap();
    check(&machine, "blas=6.2 architecture=gfx90a:sramecc+:xnack-", "", &["in f16", "hipBLASLt 0.8"]);
}

#[test]
fn a_card_that_hipblaslt_has_no_kernels_for_passes_check_and_bench() {
    for habits in ["no-kernels=6.2", "no-kernels=6.3"] {
        let (status, results) = checked(habits, "--backend amd --device radeon --only matmul");
        assert_eq!((status, with_status(&results, "unsupported").len()), (Some(0), 4), "{results:#}");
        let bench = run(&Machine::rocm_6(), &Folder::new(), habits, "bench --backend amd --only matmul --size 16");
        assert!(bench.succeeded().text().contains("unsupported: hipBLASLt does not serve gfx1100"));
    }
}

/// Builds a library in `machine` from C.
fn build(machine: &Machine, name: &str, source: &str, options: &[&str]) {
    std::fs::write(machine.root().join("lib/source.c"), source).unwrap();
    let mut gcc = std::process::Command::new("gcc");
    gcc.current_dir(machine.root().join("lib")).args([
        "-shared",
        "-fPIC",
        "source.c",
        "-Wl,-rpath,$ORIGIN/other",
        "-o",
        name,
    ]);
    start(gcc.args(options)).end().succeeded();
}

#[test]
fn a_hipblaslt_that_would_load_a_second_runtime_is_refused_and_the_next_is_tried() {
    let names = ["libamdhip64.so.6", "libhiprtc.so.6", "libhipblaslt.so.0"];
    for (names, words) in [(&names[..2], "would load a second runtime, libamdhip64.so.7"), (&names, "hipBLASLt 0.10")] {
        let machine = Machine::with(names);
        std::fs::create_dir(machine.root().join("lib/other")).unwrap();
        let fatal = "void abort(void); __attribute__((constructor)) void hipInit(void) { abort(); }";
        build(&machine, "other/libamdhip64.so.7", fatal, &["-Wl,-soname,libamdhip64.so.7"]);
        let user = "void hipInit(void); void hipblasLtCreate(void) { hipInit(); }";
        build(&machine, "libhipblaslt.so.1", user, &["other/libamdhip64.so.7"]);
        check(&machine, "", "", &[words]);
    }
}

#[test]
fn a_runtime_that_the_process_has_comes_before_the_one_that_rocm_path_names() {
    let (installed, wheel) =
        (Machine::with(&[]), Machine::with(&["libamdhip64-1a2b.so", "libhiprtc.so", "libhipblaslt.so"]));
    build(
        &installed,
        "libamdhip64.so.6",
        "void abort(void); __attribute__((constructor)) void f(void) { abort(); }",
        &[],
    );
    let mut command = Folder::new().command("devices --backend amd --json");
    installed.prepare(command.current_dir(wheel.root()), env!("CARGO_TARGET_TMPDIR").as_ref(), "");
    let listed =
        start(command.env("LD_PRELOAD", wheel.root().join("lib/libamdhip64-1a2b.so"))).end().succeeded().json();
    for library in ["runtime", "matmul", "compiler"] {
        let path = listed["devices"][0][library]["path"].as_str().unwrap_or_default();
        assert!(path.starts_with(wheel.root().to_str().unwrap()), "{listed:#}");
    }
}

#[test]
fn memory_is_staged_when_the_import_is_refused_or_vulkan_does_not_see_the_card() {
    let machine = Machine::rocm_6();
    check(&machine, "no-import", "", &["staged memory", "hipImportExternalMemory returned hipErrorOutOfMemory"]);
    check(&machine, "", "--device instinct", &["on Stand-in Instinct (amd), drawn by", "staged memory"]);
    let insisting = run(&machine, &Folder::new(), "no-import", &format!("{RENDER} --memory shared"));
    insisting.refused(1, "cannot share memory", "--memory staged");
}

#[test]
fn semaphores_that_were_asked_for_are_tried_in_a_child_which_may_crash_or_hang() {
    for (habits, sync, outcome) in [
        ("", "timeline", "crashed (signal: 6"),
        ("", "binary", "crashed (signal: 6"),
        ("semaphores=error", "timeline", "hipImportExternalSemaphore returned hipErrorNotSupported"),
        ("semaphores=hang", "binary --timeout 1", "did not end within 1s"),
    ] {
        let ended = run(&Machine::rocm_6(), &Folder::new(), habits, &format!("{RENDER} --sync {sync}"));
        ended.refused(1, outcome, "--sync bridge");
    }
}

#[test]
fn hidden_devices_and_an_old_rocm_are_named_and_passed_over() {
    let (machine, folder) = (Machine::rocm_6(), Folder::new());
    let seeing = |visible, arguments| {
        let mut command = folder.command(&format!("render --size 16 --resolution 8x8 {arguments}"));
        machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "");
        start(command.env("HIP_VISIBLE_DEVICES", visible)).end()
    };
    seeing("-1", "--backend amd").refused(1, "sees no GPU", "HIP_VISIBLE_DEVICES");
    assert!(
        seeing("-1", "--backend auto").succeeded().stderr.contains("skipped amd (ROCm is installed but sees no GPU")
    );
    assert!(seeing("1", "--backend auto").succeeded().stderr.contains("Radeon (amd): hipBLASLt 0.10, shared memory"));
    assert!(seeing("1,0", "--backend auto").succeeded().stderr.contains("Radeon (amd): hipBLASLt 0.10, shared memory"));
    run(&machine, &folder, "version=60032831", RENDER).refused(1, "is too old", "ROCm 6.1 or later");
}
