//! What `check` answers on each of several machines: its text, its JSON and its exit status.

use hip_stand_in::Machine;

use crate::stand_in::run;
use crate::support::{Folder, start};

const TOPICS: [&str; 5] = ["memory", "semaphores", "images", "kernels", "matmul"];
const RADEON: &str = "--backend amd --device radeon";
const GEFORCE: &str = "--backend nvidia --device geforce";
/// These keep a run short, and leave each topic its cases.
const SHORT: &str = "--frames 8 --scene testcard --precision f32";

/// `answers` are in the order of the topics. The verdict must have `words`.
#[track_caller]
fn expect(machine: &Machine, habits: &str, arguments: &str, answers: [&str; 5], status: i32, words: &str) {
    let check = |form| run(machine, &Folder::new(), habits, &format!("check {form} {SHORT} {arguments}"));
    // A run mostly waits, so the two go at once.
    let (ended, as_json) = std::thread::scope(|scope| {
        let as_json = scope.spawn(|| check("--json"));
        (check(""), as_json.join().unwrap())
    });
    let text = ended.text();
    assert!(ended.status == Some(status) && text.lines().last().unwrap().contains(words), "{ended:?}\n{text}");
    for (topic, answer) in TOPICS.iter().zip(answers) {
        assert_eq!(text.matches(&format!("   {topic:<11} {answer:<11} ")).count(), 1, "{text}");
    }
    if !text.contains("FAIL") {
        assert!(text.lines().count() <= 25 && !text.contains("crash"), "{text}");
    }

    let results = as_json.json();
    let gpu = results["devices"].get(0).unwrap_or(&results["unusable_gpus"][0]);
    assert_eq!(TOPICS.map(|topic| gpu["answers"][topic]["answer"].as_str().unwrap()), answers, "{results:#}");
    assert!(as_json.status == Some(status) && results["passed"] == (status == 0), "{results:#}");
    assert_eq!(results["interop"], answers[0] == "yes", "{results:#}");
}

#[test]
fn a_geforce_with_its_toolkit_says_yes_five_times() {
    expect(&Machine::cuda_13(), "", GEFORCE, ["yes"; 5], 0, "interop works on Stand-in GeForce");
}

#[test]
fn only_the_driver_is_enough_unless_more_is_required() {
    let (geforce, answers) = (Machine::with(&["libcuda.so.1"]), ["yes", "yes", "yes", "not tested", "not tested"]);
    expect(&geforce, "", GEFORCE, answers, 0, "interop works on Stand-in GeForce");
    expect(&geforce, "", &format!("{GEFORCE} --require memory,kernels"), answers, 1, "not met: kernels (not tested)");

    let answers = ["yes", "no", "yes", "not tested", "not tested"];
    expect(&Machine::with(&["libamdhip64.so.6"]), "", RADEON, answers, 0, "interop works on Stand-in Radeon");
}

#[test]
fn a_radeon_on_linux_has_no_semaphores_and_passes() {
    let answers = ["yes", "no", "yes", "yes", "yes"];
    expect(&Machine::rocm_6(), "", RADEON, answers, 0, "interop works on Stand-in Radeon");
    expect(&Machine::rocm_6(), "semaphores=work", RADEON, ["yes"; 5], 0, "interop works on Stand-in Radeon");
}

#[test]
fn a_gpu_that_shares_no_memory_fails_however_it_is_chosen() {
    let answers = ["no", "no", "no", "yes", "yes"];
    expect(&Machine::rocm_6(), "no-import", RADEON, answers, 1, "INTEROP DOES NOT WORK");
    // Vulkan does not see this one, so no case fails.
    expect(&Machine::rocm_6(), "", "--backend amd --device instinct", answers, 1, "INTEROP DOES NOT WORK");
}

#[test]
fn a_wrong_matmul_fails_the_run_and_the_verdict_says_that_interop_works() {
    let words = "interop works on Stand-in Radeon, but \"matmul: f32\" failed";
    expect(&Machine::rocm_6(), "wrong-product", RADEON, ["yes", "no", "yes", "yes", "no"], 1, words);
}

#[test]
fn the_cpu_does_not_stand_in_for_a_gpu_that_nothing_can_compute_on() {
    let (machine, habits) = (Machine::rocm_6(), "discrete version=60032831");
    expect(&machine, habits, "--backend auto", ["not tested"; 5], 1, "INTEROP WAS NOT TESTED");
    expect(&machine, habits, "--backend auto --device llvmpipe", ["not tested"; 5], 1, "INTEROP WAS NOT TESTED");
    let on_the_cpu =
        run(&machine, &Folder::new(), habits, "check --backend cpu --only ordering --frames 8").succeeded();
    assert!(on_the_cpu.text().contains("no GPU was tested; interop works on the CPU"), "{on_the_cpu:?}");
}

#[test]
fn beside_a_gpu_the_cpu_is_left_out() {
    let results = run(&Machine::rocm_6(), &Folder::new(), "", "check --json --backend auto --only pairing").json();
    let devices = results["devices"].as_array().unwrap();
    assert!(!devices.is_empty() && devices.iter().all(|device| device["is_gpu"] == true), "{results:#}");
}

#[test]
fn a_trial_that_crashes_leaves_no_core_dump() {
    let mut shell = std::process::Command::new("sh");
    let (machine, folder) = (Machine::rocm_6(), Folder::new());
    let line = format!("ulimit -c $(ulimit -Hc); exec \"$0\" render --size 16 --sync timeline {RADEON}");
    shell.args(["-c", &line]).arg(crate::support::program()).current_dir(folder.path(""));
    let ended = start(machine.prepare(&mut shell, env!("CARGO_TARGET_TMPDIR").as_ref(), "")).end();
    assert!(ended.stderr.contains("crashed (signal: 6") && !ended.stderr.contains("core dumped"), "{ended:?}");
}

#[test]
fn the_test_card_needs_only_the_driver_and_still_catches_a_race() {
    for (library, device) in [("libamdhip64.so.6", RADEON), ("libcuda.so.1", GEFORCE)] {
        let (machine, folder) = (Machine::with(&[library]), Folder::new());
        let card = format!("render --scene testcard --size 32 --resolution 64x64 --frames 12 {device}");
        let ended = run(&machine, &folder, "", &card).succeeded();
        assert!(ended.text().contains("0 bad frames of 12") && ended.stderr.contains("shared memory"), "{ended:?}");
        let broken = run(&machine, &folder, "", &format!("{card} --sabotage no-release"));
        assert!(broken.status == Some(1) && broken.stderr.contains("the test card had"), "{broken:?}");
    }
}
