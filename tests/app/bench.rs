//! `vkhip bench` gives every figure. How large they are is no business of a test.

use serde_json::Value;

use crate::desktop::Desktop;
use crate::support::{Folder, on_gpu, start};

#[test]
fn every_part_gives_each_of_its_times_and_none_is_zero() {
    let folder = Folder::new();
    let report = folder.run("bench --json --size 32 --precision f32 --resolution 16x16 --sync bridge --slots 2").json();
    let rows = report["results"].as_array().unwrap();
    for (part, times, count) in [
        ("handoff", &["frame_us", "calling_thread_us"][..], 2),
        ("images", &["frame_us"], 3),
        ("matmul", &["product_us"], if on_gpu() { 2 } else { 1 }),
        ("output", &["frame_us"], 5),
        ("scenes", &["step_us", "draw_us", "frame_us"], 6),
    ] {
        let is_whole =
            |row: &&Value| times.iter().all(|&time| row[time]["least"].as_f64().is_some_and(|least| least > 0.0));
        assert_eq!(rows.iter().filter(|row| row["part"] == part).filter(is_whole).count(), count, "{report:#}");
    }
}

#[test]
fn a_mode_that_is_missing_is_a_row_unless_it_was_asked_for() {
    let folder = Folder::new();
    let table = folder.run("bench --backend cpu --only handoff --memory shared --slots 1").text();
    assert!(table.contains("unsupported: the CPU imports no semaphores") && table.contains("bridge × 1"), "{table}");
    assert_eq!(start(&mut folder.command("bench --backend cpu --only handoff --sync binary")).end().status, Some(1));
}

#[test]
#[ignore = "needs a GPU"]
fn a_precision_that_a_scene_refuses_is_a_row_unless_it_was_asked_for() {
    let folder = Folder::new();
    let bench = |more: &str| {
        start(&mut folder.command(&format!("bench --json --scene fluid --size 520 --resolution 8x8 {more}"))).end()
    };
    let rows = bench("").succeeded().json()["results"].take();
    assert!(rows[2]["step_us"].is_object() && rows[3]["unsupported"].as_str().unwrap().contains("bf16"), "{rows}");
    bench("--precision bf16").refused(1, "unstable in bf16", "--precision f32");
}

#[test]
fn a_timed_window_must_run_to_its_end_at_its_own_size() {
    let desktop = Desktop::new();
    for option in ["--size 32", "--scene fluid"] {
        let mut command = desktop.folder.command(&format!("bench --only window {option}"));
        start(&mut command).end().refused(2, "--only window", "leave out");
    }
    let window = desktop.show(&mut desktop.folder.command("bench --only window --resolution 300x200"));
    // Paused, the window cannot reach its last frame before the next key.
    window.pause(true);
    window.send("key Escape");
    let ended = window.program.end();
    assert!(ended.status == Some(1) && ended.stderr.contains("too few pictures"), "{ended:?}");
}

#[test]
fn the_inks_window_is_timed_beside_the_pools() {
    let desktop = Desktop::new();
    let mut command = desktop.folder.command("bench --json --only window --resolution 64x40");
    let rows = start(command.env("DISPLAY", &desktop.display)).end().succeeded().json()["results"].take();
    for (row, scene) in [(&rows[0], "vortex"), (&rows[1], "ripple")] {
        assert!(row["scene"] == scene && row["picture_us"]["least"].as_f64().unwrap() > 0.0, "{rows}");
    }
}
