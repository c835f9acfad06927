//! What `check` says of a machine that misbehaves: its rows, its verdict, its advice and its reports.

use hip_stand_in::Machine;

use crate::check::with_status;
use crate::stand_in::run;
use crate::support::{Folder, start};

/// The exit status of `check`, and its results.
pub fn checked(habits: &str, arguments: &str) -> (Option<i32>, serde_json::Value) {
    let ended = run(&Machine::rocm_6(), &Folder::new(), habits, &format!("check --json --frames 40 {arguments}"));
    (ended.status, ended.json())
}

#[test]
fn check_passes_and_a_crash_on_importing_a_semaphore_is_one_unsupported_row() {
    let (status, results) = checked("", "--backend amd --device radeon --scene quantum");
    assert_eq!((status, with_status(&results, "pass").len()), (Some(0), 41), "{results:#}");
    let unsupported = with_status(&results, "unsupported");
    assert!(
        unsupported.iter().all(|(case, _)| ["timeline", "binary", "present"].iter().any(|word| case.contains(word)))
    );
    assert!(unsupported[0].1.contains("no external semaphores") && unsupported[0].1.contains("did not take one"));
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
    assert!(status == Some(0) && with_status(&results, "unsupported")[1].1.contains("gave no answer"), "{results:#}");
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

fn advice(habits: &str, arguments: &str) -> String {
    checked(habits, &format!("--backend amd --device radeon {arguments}")).1["advice"].as_str().unwrap().into()
}

#[test]
fn the_verdict_claims_only_what_the_cases_showed() {
    for (only, words) in [
        ("library", "none of them tests sharing"),
        ("pairing", "none of them tests sharing"),
        ("ordering --memory staged --sync host", "no memory was shared"),
        ("import --sync host", "the order of frames in it was not tested"),
        ("ordering --sync host", "interop works on Stand-in Radeon"),
    ] {
        let (status, results) = checked("", &format!("--backend amd --device radeon --only {only}"));
        assert!(status == Some(0) && results["advice"].as_str().unwrap().contains(words), "{results:#}");
    }
    let on_the_cpu = Folder::new().run("check --backend cpu --only pairing").text();
    assert!(!on_the_cpu.contains("interop works") && on_the_cpu.contains("no GPU was tested"), "{on_the_cpu}");
}

#[test]
fn advice_points_only_to_what_passed() {
    for (habits, arguments, words) in [
        ("no-import", "--only ordering", "run with --memory staged --sync bridge, which passed"),
        ("no-import", "--only import", "shows whether another handoff works"),
        ("fail=hipMemsetD32Async fail-vulkan=vkQueueSubmit", "--only ordering", "no handoff works"),
        (
            "fail=hipblasLtMatmul",
            "--only matmul",
            "library is at fault, so try another version of it; meanwhile run with --matmul builtin",
        ),
        ("wrong-product", "--only matmul --matmul library", "shows whether another precision or engine works"),
        ("fail=hipMalloc", "--only matmul", "no matmul works"),
        ("", "--timeout 0.001", "--timeout 0.001 may be too short"),
    ] {
        let advice = advice(habits, arguments);
        assert!(advice.contains(words) && !advice.contains("reinstall"), "{habits} {arguments}: {advice}");
    }
}

#[test]
fn both_reports_have_what_a_drivers_maker_needs_and_a_command_that_repeats_each_failure() {
    let (machine, folder) = (Machine::rocm_6(), Folder::new());
    for file in ["report.html", "report.MD"] {
        let typed = format!("check --backend amd --device 0 --only memory --validate --report {file}");
        assert_eq!(run(&machine, &folder, "no-import name=\n```\n@wilma", &typed).status, Some(1));
        let report = std::fs::read_to_string(folder.path(file)).unwrap().replace("&quot;", "\"");
        let today = &humantime::format_rfc3339(std::time::SystemTime::now()).to_string()[..4];
        let facts =
            [&typed, today, env!("VKHIP_COMMIT"), "Linux", "1.3.", "VK_KHR_external_memory_fd", "exports [OPAQUE_FD]"];
        let files = ["HIP 6.3 /", "hipRTC /", "hipBLASLt 0.10 /"];
        assert!(facts.iter().chain(&files).all(|fact| report.contains(fact)), "{report}");
        assert!(report.contains("validation<td>on") || report.contains("validation           on"), "{report}");
        if file.ends_with("MD") {
            assert_eq!(report.lines().filter(|line| line.trim_start().starts_with("```")).count(), 2, "{report}");
        }

        let repeat = report.split("repeat").nth(1).unwrap().split_once("vkhip ").unwrap().1;
        let repeat = repeat.split(['<', '\n']).next().unwrap();
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("\"$0\" {repeat} --json")]).arg(crate::support::program());
        let again = start(machine.prepare(&mut shell, env!("CARGO_TARGET_TMPDIR").as_ref(), "no-import")).end().json();
        assert_eq!(with_status(&again, "fail")[0].0, "import: memory", "{repeat}");
    }
}
