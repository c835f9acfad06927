//! The `amd` back end from end to end, on the stand-in for ROCm in `tests/stand_in`.

use hip_stand_in::Machine;

use crate::check::with_status;
use crate::stand_in::{RENDER, check, run};
use crate::support::{Folder, start};

#[test]
fn left_alone_it_pairs_by_address_imports_the_memory_and_takes_the_bridge() {
    let words = ["in f16 on Stand-in Radeon (amd): hipBLASLt 0.10, shared memory, bridge sync", "some versions crash"];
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
fn rocm_7_is_found_by_its_own_sonames() {
    let machine = Machine::with(&["libamdhip64.so.7", "libhiprtc.so.7", "libhipblaslt.so.1"]);
    check(&machine, "version=70152802 closes-descriptor", "", &["hipBLASLt", "shared memory"]);
}

#[test]
fn the_builtin_kernel_stands_in_for_a_library_that_is_missing_has_no_algorithm_or_is_wrong() {
    let (whole, without) = (Machine::rocm_6(), Machine::with(&["libamdhip64.so.6", "libhiprtc.so.6"]));
    for (machine, habits, reason) in [
        (&without, "", "hipBLASLt is not installed"),
        (&whole, "architecture=gfx1030", "does not serve gfx1030"),
        (&whole, "no-algorithm", "has no algorithm"),
        (&whole, "wrong-product", "gave a wrong"),
    ] {
        check(machine, habits, "", &["the built-in matmul", reason]);
        let insisting = run(machine, &Folder::new(), habits, &format!("{RENDER} --size 32 --matmul library"));
        insisting.refused(1, reason, "--matmul builtin");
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

/// The exit status of `check`, and its results.
fn checked(habits: &str, arguments: &str) -> (Option<i32>, serde_json::Value) {
    let ended = run(&Machine::rocm_6(), &Folder::new(), habits, &format!("check --json --frames 40 {arguments}"));
    (ended.status, ended.json())
}

#[test]
fn check_passes_and_a_crash_on_importing_a_semaphore_is_one_unsupported_row() {
    let (status, results) = checked("", "--backend amd --device radeon --scene quantum");
    assert_eq!((status, with_status(&results, "pass").len()), (Some(0), 21), "{results:#}");
    let unsupported = with_status(&results, "unsupported");
    assert!(unsupported.iter().all(|(case, _)| case.contains("timeline") || case.contains("binary")));
    assert!(unsupported[0].1.contains("no external semaphores") && unsupported[0].1.contains("crashed (signal: 6"));
}

#[test]
fn check_names_the_step_at_which_a_driver_fails_and_goes_on() {
    for (habits, only, case, reason) in [
        ("no-import", "import", "import: memory", "hipImportExternalMemory returned"),
        ("wrong-product", "matmul --precision f32", "matmul: f32", "gave a wrong"),
        ("leaks", "leaks", "leaks", "MiB more memory"),
        ("lose=40", "shared, --sync bridge", "ordering: shared, bridge, to Vulkan", "hipErrorIllegalAddress"),
    ] {
        let (status, results) = checked(habits, &format!("--backend amd --device radeon --only {only}"));
        let failed = with_status(&results, "fail");
        assert!(status == Some(1) && failed[0].0 == case && failed[0].1.contains(reason), "{results:#}");
    }
    let (status, results) = checked("semaphores=hang", "--backend amd --device radeon --only import --timeout 2");
    assert!(
        status == Some(0) && with_status(&results, "unsupported")[1].1.contains("did not end within 2s"),
        "{results:#}"
    );
}

#[test]
fn check_fails_loudly_if_there_is_a_gpu_and_only_the_cpu_passed() {
    let (status, results) = checked("discrete version=60032831", "--backend auto --only import");
    assert!(status == Some(1) && with_status(&results, "fail").is_empty(), "{results:#}");
    assert!(results["advice"].as_str().unwrap().contains("BUT ONLY THE CPU PASSED"));
    assert_eq!(checked("discrete version=60032831", "--backend cpu --only import").0, Some(0));
}

#[test]
fn the_report_escapes_what_a_driver_says_and_names_no_user() {
    let (machine, folder) = (Machine::rocm_6(), Folder::new());
    let mut command = folder.command("check --backend amd --only library --report page.html");
    machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "name=<script>\x1b[2J&wilma\"");
    let ended = start(command.env("HOME", machine.root()).env("USER", "wilma")).end().succeeded();
    let page = std::fs::read_to_string(folder.path("page.html")).unwrap();
    assert!(
        page.contains("&lt;script&gt;") && page.contains("&amp;USER&quot;") && page.contains("HIP 6.3 ~/lib/"),
        "{page}"
    );
    assert!(!["<script", "wilma", machine.root().to_str().unwrap()].iter().any(|text| page.contains(text)));
    assert!(!ended.stdout.contains(&0x1b));
}
