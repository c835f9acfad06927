//! The program on AMD's real Vulkan driver, where every pipeline must build and nothing may pass for having been drawn.

use crate::check::with_status;
use crate::desktop::Desktop;
use crate::noop::{CARDS, pretend};
use crate::support::{Ended, Folder, start};

fn run(card: &str, arguments: &str) -> Ended {
    start(pretend(card, &mut Folder::new().command(arguments))).end()
}

#[test]
#[ignore = "needs Debian's RADV: run scripts/amd"]
fn real_debian_radv_builds_every_pipeline_for_rdna_2_3_and_4() {
    let desktop = Desktop::new();
    for card in CARDS {
        for scene in ["ripple", "fluid", "quantum", "vortex"] {
            let said = run(card, &format!("render --scene {scene} --size 32 --frames 2")).succeeded().stderr;
            assert!(said.contains(&format!("RADV {}", card.to_uppercase())), "{said}");
        }
        // The overlay has the one graphics pipeline.
        let mut window = desktop.folder.command("--size 32 --frames 3 --present copy");
        let shown = start(pretend(card, window.env("DISPLAY", &desktop.display))).end().succeeded();
        assert!(shown.text().contains("showed 3 frames"), "{shown:?}");

        // Its pipelines are built too, and it is the one scene that looks at what they did.
        let card = run(card, "render --scene testcard --size 32 --frames 3");
        assert!(card.status == Some(1) && card.stderr.contains("3 bad frames of 3, and 0 with all 1024"), "{card:?}");
    }
}

#[test]
#[ignore = "needs Debian's RADV: run scripts/amd"]
fn real_debian_radv_runs_nothing_so_no_case_or_figure_that_needs_vulkan_passes() {
    let results = run("navi31", "check --json").json();
    // The vortex's oracle reads the scene's state, where the other oracles read the slot.
    let on_the_stream_alone = ["library", "pairing", "matmul", "oracle: vortex", "speed: f16 product"];
    let needs_no_vulkan = |case: &str| on_the_stream_alone.iter().any(|kind| case.starts_with(kind));
    assert!(with_status(&results, "pass").iter().all(|(case, _)| needs_no_vulkan(case)), "{results:#}");
    assert!(results["advice"].as_str().unwrap().contains("no handoff works"), "{results:#}");
    let failed = results["cases"].as_array().unwrap().iter().filter(|row| row["status"] == "fail");
    assert!(failed.map(|row| row["help"].as_str().unwrap()).all(|help| !help.contains("run with")), "{results:#}");

    let sabotaged = run("navi31", "check --json --sabotage no-wait --scene testcard").json();
    assert!(sabotaged["advice"].as_str().unwrap().contains("not by the sabotage"), "{sabotaged:#}");
    for part in ["handoff", "images", "scenes"] {
        run("navi31", &format!("bench --json --only {part}")).refused(1, "a result was wrong", "vkhip check");
    }
}
