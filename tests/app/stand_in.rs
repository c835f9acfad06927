//! Running the program on the stand-in in `tests/stand_in`: as CUDA, with semaphores, and with each call failing in turn.

use std::sync::atomic::{AtomicUsize, Ordering};

use hip_stand_in::Machine;

use crate::check::with_status;
use crate::ripple::{assert_matches_the_integral, hump};
use crate::support::{Ended, Folder, error, start};

pub const RENDER: &str = "--backend amd render --resolution 16x10 --dump dump.npy";

/// Runs the program, and requires that the stand-in saw neither a misuse nor a leak.
#[track_caller]
pub fn run(machine: &Machine, folder: &Folder, habits: &str, arguments: &str) -> Ended {
    let ended =
        start(machine.prepare(&mut folder.command(arguments), env!("CARGO_TARGET_TMPDIR").as_ref(), habits)).end();
    let faults = ["stand-in: misuse", "stand-in: leak", "panicked"];
    assert!(!faults.iter().any(|fault| ended.stderr.contains(fault)), "{habits}: {}", ended.stderr);
    ended
}

/// Checks the water against the integral, and that the start-up line has each of `words`.
#[track_caller]
pub fn check(machine: &Machine, habits: &str, arguments: &str, words: &[&str]) {
    let folder = Folder::new();
    let all = format!("{RENDER} --validate {} --frames 4 --set steps=24 {arguments}", hump(&folder, 200, 1.0));
    let Ended { status, stderr, .. } = run(machine, &folder, habits, &all);
    assert!(status == Some(0) && words.iter().all(|words| stderr.contains(words)), "{status:?}: {stderr}");
    let limit = if stderr.contains("in f32") { 1e-5 } else { 1e-3 };
    assert_matches_the_integral(&folder.field("dump.npy"), 1.0, limit, &format!("{habits} {arguments}"));
}

/// The machines whose semaphores import, with their habits and what selects the GPU that Vulkan sees.
fn with_semaphores() -> [(Machine, &'static str, &'static str); 2] {
    [
        (Machine::rocm_6(), "semaphores=work", "--backend amd --device radeon"),
        (Machine::cuda_13(), "", "--backend nvidia --device geforce"),
    ]
}

#[test]
fn imported_semaphores_give_the_same_water() {
    for sync in ["timeline", "binary"] {
        check(&Machine::rocm_6(), "semaphores=work", &format!("--sync {sync}"), &[&format!("{sync} sync")]);
    }
    let words = ["in f16 on Stand-in GeForce (nvidia): cuBLASLt 13.1, shared memory, timeline sync"];
    check(&Machine::cuda_13(), "frees-wait", "--backend nvidia", &words);
}

#[test]
fn check_passes_every_mode_where_semaphores_import_and_catches_each_sabotage_in_them() {
    for (machine, habits, device) in with_semaphores() {
        let checked = |arguments| {
            run(&machine, &Folder::new(), habits, &format!("check --json --only ordering {device} {arguments}")).json()
        };
        assert_eq!(with_status(&checked("--frames 200 --validate"), "pass").len(), 16);
        for sabotage in ["--sabotage no-wait", "--sabotage no-release"] {
            let results = checked(sabotage);
            let caught = results["cases"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|row| row["detail"].as_str().unwrap().contains("read frame"));
            assert_eq!(caught.count(), 16, "{results:#}");
        }
    }
}

#[test]
fn check_catches_a_driver_whose_semaphores_keep_no_order() {
    for habit in ["semaphores=ignore-waits", "semaphores=signal-early"] {
        let arguments =
            "check --json --backend nvidia --device geforce --only ordering --sync timeline --memory shared";
        let results = run(&Machine::cuda_13(), &Folder::new(), habit, arguments).json();
        assert_eq!(with_status(&results, "fail").len(), 2, "{results:#}");
    }
}

#[test]
fn libraries_are_found_by_what_is_there_and_an_error_names_the_file() {
    let devices = |names: &[&str], habits, backend| {
        let machine = Machine::with(names);
        let ended = run(&machine, &Folder::new(), habits, &format!("devices --json --backend {backend}"));
        (ended, machine.root().join("lib").display().to_string())
    };
    let file_of = |ended: &Ended, library: &str| ended.json()["devices"][0][library].to_string();

    let (newer, _) = devices(&["libamdhip64.so.9", "libamdhip64.so.10"], "", "amd");
    assert!(file_of(&newer, "runtime").contains("libamdhip64.so.10"), "{newer:?}");

    let (stub, folder) = devices(&["libcuda.so.1"], "stub", "nvidia");
    stub.refused(1, &format!("{folder}/libcuda.so.1 is the CUDA toolkit's stub"), "LD_LIBRARY_PATH");

    // The stand-in is one file under all its names, so what is looked for shows only when it is missing.
    let (old_card, _) = devices(&["libcuda.so.1", "libnvrtc.so.13", "libcublasLt.so.13"], "pascal", "nvidia");
    assert!(file_of(&old_card, "compiler").contains("no libnvrtc.so.12"), "{old_card:?}");
    assert!(file_of(&old_card, "matmul").contains("no libcublasLt.so.12"), "{old_card:?}");
    let (with_both, _) = devices(&["libcuda.so.1", "libnvrtc.so.13", "libnvrtc.so.12"], "pascal", "nvidia");
    assert!(file_of(&with_both, "compiler").contains("path"), "{with_both:?}");
}

/// Each call takes 50 ms, so no true figure can be below that.
#[test]
fn bench_times_the_work_itself() {
    let arguments = "bench --json --backend amd --only matmul --matmul library --size 16";
    let report = run(&Machine::rocm_6(), &Folder::new(), "slow=hipblasLtMatmul", arguments).json();
    assert!(report["results"][0]["product_us"]["least"].as_f64().unwrap() >= 50_000.0, "{report:#}");
}

/// Applies `fault` to every `step`-th call of a short run, until the run ends before that call.
fn at_every_call(fault: &str, step: usize, arguments: &str) {
    let (machine, folder) = (Machine::rocm_6(), Folder::new());
    let arguments = format!("{RENDER} --size 16 --precision f32 --set rain=0.1 --frames 3 --timeout 30 {arguments}");
    run(&machine, &folder, "", &arguments).succeeded();
    let expected: Vec<_> = folder.field("dump.npy").into_iter().map(f64::from).collect();

    let (next, recovered) = (AtomicUsize::new(1), AtomicUsize::new(0));
    let try_the_next = || {
        let (folder, habit) = (Folder::new(), format!("{fault}={}", next.fetch_add(step, Ordering::Relaxed)));
        let Ended { status, stderr, .. } = run(&machine, &folder, &habit, &arguments);
        let lines: Vec<_> = stderr.lines().collect();
        if status == Some(0) {
            assert!(error(&folder.field("dump.npy"), &expected) < 1e-5, "{habit} gave wrong water: {stderr}");
            recovered.fetch_add(1, Ordering::Relaxed);
        } else {
            let explained = lines.iter().any(|line| line.starts_with("error: ") && line.contains(" returned "))
                && lines.last().is_some_and(|line| line.starts_with("help: "));
            assert!(
                status == Some(1) && explained && !stderr.contains("Vulkan validation"),
                "{habit}: {status:?}: {stderr}"
            );
        }
        stderr.contains("stand-in: failing")
    };
    std::thread::scope(|scope| _ = [(); 2].map(|()| scope.spawn(|| while try_the_next() {})));
    println!("{fault}: {} calls, of which {} runs ended well", next.load(Ordering::Relaxed), recovered.into_inner());
    assert!(next.into_inner() > 100, "the run was too short to mean much");
}

#[test]
fn whichever_call_fails_there_is_a_clear_error_or_the_right_water_and_no_leak() {
    at_every_call("fail", 1, "");
}

#[test]
fn whenever_the_device_is_lost_the_program_ends_and_frees_everything() {
    at_every_call("lose", 11, "");
    at_every_call("lose", 23, "--memory staged --sync host");
}

/// With validation, which sees whatever is freed in use or not at all.
#[test]
fn whichever_vulkan_call_fails_there_is_a_clear_error_or_the_right_water_and_nothing_is_freed_in_use() {
    // The layer takes a submit or a signal that failed for one that is pending, so those fail without it.
    at_every_call("except=vkQueueSubmit,vkSignalSemaphore fail-vulkan", 1, "--validate");
    at_every_call("fail-vulkan", 1, "--memory staged");
    let Ended { status, stderr, .. } =
        run(&Machine::rocm_6(), &Folder::new(), "fail-vulkan=vkEnumeratePhysicalDevices", RENDER);
    assert!(status == Some(1) && stderr.contains("error: there is no Vulkan device: vkEnumerate"), "{stderr}");
}
