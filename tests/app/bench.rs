//! `vkhip bench` gives every figure. How large they are is no business of a test.

use crate::support::{Folder, start};

#[test]
fn every_part_gives_a_median_within_its_spread() {
    let folder = Folder::new();
    let report = folder.run("bench --json --size 32 --precision f32 --resolution 16x16 --sync bridge --slots 2").json();
    let figures = |row: &serde_json::Value| {
        let spreads = row.as_object().unwrap().iter().filter(|(key, _)| key.ends_with("_us"));
        let ordered = |spread: &serde_json::Value| {
            [0.0].into_iter().chain(["least", "median", "most"].map(|key| spread[key].as_f64().unwrap())).is_sorted()
        };
        (row["part"].as_str().unwrap().to_owned(), spreads.filter(|(_, spread)| ordered(spread)).count())
    };
    let rows: Vec<_> = report["results"].as_array().unwrap().iter().map(figures).collect();
    for (part, count, rows_expected) in [("handoff", 2, 2), ("scenes", 3, 4)] {
        assert_eq!(rows.iter().filter(|row| **row == (part.into(), count)).count(), rows_expected, "{report:#}");
    }
    assert!(rows.contains(&("matmul".into(), 1)));
}

#[test]
fn a_mode_that_is_missing_is_a_row_unless_it_was_asked_for() {
    let folder = Folder::new();
    let table = folder.run("bench --backend cpu --only handoff --memory shared --slots 1").text();
    assert!(table.contains("unsupported: the CPU imports no semaphores") && table.contains("bridge × 1"), "{table}");
    assert_eq!(start(&mut folder.command("bench --backend cpu --only handoff --sync binary")).end().status, Some(1));
}
