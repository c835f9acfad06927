//! `vkhip check` passes, and can fail.

use serde_json::Value;

use crate::support::{Folder, backend, on_gpu, start};

/// The case and the detail of each row with this status.
pub fn with_status<'a>(results: &'a Value, status: &str) -> Vec<(&'a str, &'a str)> {
    let rows = results["cases"].as_array().unwrap().iter().filter(|row| row["status"] == status);
    rows.map(|row| (row["case"].as_str().unwrap(), row["detail"].as_str().unwrap())).collect()
}

#[test]
fn every_case_passes_or_says_why_it_cannot_run_and_the_report_has_the_pictures() {
    let folder = Folder::new();
    let results = folder.run("check --json --report page.html").json();
    let (passed, unsupported) = (with_status(&results, "pass"), with_status(&results, "unsupported"));
    assert!(results["passed"] == true && passed.iter().all(|row| !row.1.is_empty()), "{results:#}");
    // Without a display, only the cases that import semaphores may be out of reach too, and on NVIDIA not even those.
    let imports_semaphores = |case: &str| case.contains("timeline") || case.contains("binary");
    assert!(
        unsupported.iter().all(|(case, detail)| detail.starts_with("there is no display")
            || imports_semaphores(case) && backend() != "nvidia"),
        "{unsupported:#?}"
    );
    let devices = results["devices"].as_array().unwrap().len();
    assert_eq!(passed.len() + unsupported.len(), devices * if on_gpu() { 72 } else { 70 }, "{results:#}");

    // A right picture from another driver needs most of the room.
    for (case, detail) in passed.iter().filter(|row| row.0.starts_with("picture")) {
        let numbers: Vec<f64> = detail.split([' ', '%']).filter_map(|word| word.parse().ok()).collect();
        assert!(numbers[0] <= numbers[2] / 10.0 && numbers[1] <= numbers[3] / 10.0, "{case}: {detail}");
    }
    for (case, detail) in passed.iter().filter(|row| row.0.starts_with("speed")) {
        assert!(detail.split(' ').next().unwrap().parse::<f64>().unwrap() > 0.0, "{case}: {detail}");
    }

    let page = std::fs::read_to_string(folder.path("page.html")).unwrap();
    assert_eq!(page.matches("src=\"data:image/png;base64,").count(), 15 * devices);
    assert!(
        page.matches("src=").count() == 15 * devices
            && !page.contains("href")
            && passed.iter().all(|row| page.contains(row.0))
    );
}

#[test]
fn every_row_is_in_the_verbose_text_and_the_json_and_none_that_passed_is_in_the_plain_text() {
    let (folder, arguments) = (Folder::new(), "check --backend cpu --device 0 --only to --frames 8");
    assert!(!folder.run(arguments).text().contains("ordering: "));
    let results = folder.run(&format!("{arguments} --json")).json();
    let rows = results["cases"].as_array().unwrap();
    let verbose = folder.run(&format!("{arguments} --verbose")).text();
    assert!(rows.len() >= 16 && rows.iter().all(|row| verbose.contains(row["case"].as_str().unwrap())), "{verbose}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_names_a_driver_that_did_not_load_and_describes_hip_with_no_vulkan() {
    let (folder, machine) = (Folder::new(), hip_stand_in::Machine::rocm_6());
    let manifest = r#"{"file_format_version": "1.0.0", "ICD": {"library_path": "libgone.so", "api_version": "1.3.0"}}"#;
    folder.write("broken.json", manifest);
    let check = |drivers: String| {
        let mut command = folder.command("check --backend amd --only pairing --report report.md");
        machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "").env("VK_DRIVER_FILES", drivers);
        let ended = start(command.env("ROCR_VISIBLE_DEVICES", "0").env("API_TOKEN", "secret")).end();
        let report = std::fs::read_to_string(folder.path("report.md")).unwrap();
        for words in ["libgone.so", "ROCR_VISIBLE_DEVICES=0", "there is no display", "Stand-in Radeon"] {
            assert!(report.contains(words) && !report.contains("secret"), "{words}: {report}");
        }
        assert!(ended.text().contains("libgone.so"), "{ended:?}");
        ended.status
    };
    let broken = folder.path("broken.json").display().to_string();
    assert_eq!(check(format!("{broken}:{}", machine.root().join("driver.json").display())), Some(0));
    assert_eq!(check(broken), Some(1));
}

#[test]
fn narrowing_leaves_only_what_was_asked_for_and_nothing_passing_is_a_failure() {
    let folder = Folder::new();
    let table = folder.run("check --verbose --only ORDERING --sync host --memory staged --frames 3000").text();
    assert_eq!(table.matches("pass         ordering: staged, host").count(), 2, "{table}");
    assert!(table.contains("3024 frames") && table.contains("2 passed, 0 failed, 0 unsupported"));

    let ended = start(&mut folder.command("check --backend cpu --only timeline")).end();
    assert!(ended.status == Some(1) && ended.text().contains("NOTHING PASSED"), "{ended:?}");
    let ended = start(&mut folder.command("check --device voodoo")).end();
    assert!(ended.status == Some(1) && ended.text().contains("there is no device \"voodoo\""), "{ended:?}");
}

/// Runs `check` with a sabotage, and requires that exactly the cases of these kinds fail, where they can run.
fn caught(sabotage: &str, arguments: &str, kinds: &[&str], least: usize) {
    let ended = start(&mut Folder::new().command(&format!("check --json --sabotage {sabotage} {arguments}"))).end();
    let (results, is_hit) = (ended.json(), |row: &(&str, &str)| kinds.iter().any(|kind| row.0.starts_with(kind)));
    let (failed, passed) = (with_status(&results, "fail"), with_status(&results, "pass"));
    assert!(ended.status == Some(1) && failed.len() >= least, "{results:#}");
    assert!(failed.iter().all(is_hit) && !passed.iter().any(is_hit), "{results:#}");
    // A timeout would be a failure too, but not the one that is wanted.
    assert!(
        failed
            .iter()
            .all(|row| row.1.contains("read frame") || row.1.contains("the limit") || row.1.contains("diverged")),
        "{failed:#?}"
    );
}

#[test]
fn each_sabotage_fails_its_own_cases_and_no_others() {
    caught("no-wait", "--scene ripple --precision f32 --matmul library", &["ordering"], 8);
    caught("no-release", "--scene ripple --precision f32 --matmul library", &["ordering", "split"], 20);
    caught("wrong-matmul", "--frames 8", &["matmul", "oracle", "picture"], 13);
}

#[test]
fn each_sabotage_is_caught_every_time() {
    for _ in 0..if crate::support::on_gpu() { 10 } else { 2 } {
        caught("no-wait", "--only ordering", &["ordering"], 8);
        caught("no-release", "--only ordering", &["ordering"], 8);
        caught("wrong-matmul", "--only matmul --matmul library", &["matmul"], 4);
    }
}

#[test]
fn the_test_card_is_clean_and_each_sabotage_turns_it_red_and_is_counted() {
    let (folder, card) = (Folder::new(), "render --scene testcard --size 64 --resolution 64x64");
    let red = || folder.picture("vkhip.png").pixels().filter(|pixel| pixel[0] > 130 && pixel[1] < 90).count();
    for precision in ["f32", "f16", "bf16"] {
        assert!(
            folder.run(&format!("{card} --frames 300 --precision {precision}")).text().contains("0 bad frames of 300")
        );
        assert_eq!(red(), 0);
    }
    for sabotage in ["no-wait", "no-release", "wrong-matmul"] {
        let ended = start(&mut folder.command(&format!("{card} --frames 12 --sabotage {sabotage}"))).end();
        let bad = ended
            .stderr
            .split_once("error: the test card had ")
            .map(|(_, rest)| rest.split(' ').next().unwrap().parse::<u32>());
        assert!(ended.status == Some(1) && matches!(bad, Some(Ok(1..=12))), "{ended:?}");
        // On a busy machine, Vulkan may be late enough to win the last frame's race after all.
        assert!(red() > if sabotage == "no-wait" { 0 } else { 2000 }, "{sabotage}");
    }
}
