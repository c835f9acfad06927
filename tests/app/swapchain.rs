//! The window under a driver whose swapchain fails, on X11 and on Wayland.

use std::collections::BTreeSet;

use hip_stand_in::Machine;
use vkhip::ash::vk::Result as Code;

use crate::desktop::{Desktop, Window};
use crate::support::{Running, eventually};

fn open<'a>(
    desktop: &'a Desktop,
    machine: &Machine,
    wayland: bool,
    habits: &str,
    present: &str,
) -> (Window<'a>, Option<Running>) {
    let arguments = format!(
        "--backend cpu --scene ripple --no-overlay --size 128 --resolution 400x250 --set rain=0 --present {present}"
    );
    let mut command = desktop.folder.command(&arguments);
    machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), habits);
    if wayland {
        let (window, weston) = desktop.show_on_wayland(&mut command);
        return (window, Some(weston));
    }
    let program = crate::support::start(command.env("DISPLAY", &desktop.display));
    (Window { desktop, id: desktop.active_window(), program }, None)
}

/// Requires that it is still drawing, and then ends it and gives what it said.
fn follows_a_resize(window: Window) -> String {
    window.send("windowsize ID 300 200");
    window.shows_the_still_pool("300x200");
    window.send("key Escape");
    let ended = window.program.end();
    assert!(ended.status == Some(0) && !ended.stderr.contains("misuse"), "{ended:?}");
    ended.stderr
}

#[test]
fn whatever_its_calls_give_at_whatever_moment_drawing_resumes() {
    for (wayland, seed) in [(false, 1), (true, 2)] {
        let (desktop, machine) = (Desktop::new(), Machine::rocm_6());
        let (window, _weston) = open(&desktop, &machine, wayland, &format!("swapchain-seed={seed}"), "auto");
        // Two results of the extent, eight of making it, nine of acquiring and seven of presenting.
        eventually("every result", || {
            let said = window.program.said();
            (BTreeSet::from_iter(said.lines().filter(|line| line.contains(" gives "))).len() == 26).then_some(())
        });
        assert!(!follows_a_resize(window).contains("by copy"));
    }
}

#[test]
fn a_swapchain_that_never_recovers_gives_way_to_a_copy_and_says_so() {
    let out_of_date = format!("swapchain-present={}", Code::ERROR_OUT_OF_DATE_KHR.as_raw());
    for (wayland, habits, reason) in [
        (true, out_of_date.clone(), "took none of 20 frames"),
        (
            false,
            format!("{out_of_date} swapchain-create={}", Code::ERROR_INITIALIZATION_FAILED.as_raw()),
            "INITIALIZATION_FAILED",
        ),
        (false, format!("{out_of_date} swapchain-extent=0"), "took none of 20 frames"),
        (true, format!("swapchain-acquire={}", Code::ERROR_SURFACE_LOST_KHR.as_raw()), "SURFACE_LOST"),
        (false, format!("swapchain-acquire={}", Code::TIMEOUT.as_raw()), "took none of 20 frames"),
    ] {
        let (desktop, machine) = (Desktop::new(), Machine::rocm_6());
        let (window, _weston) = open(&desktop, &machine, wayland, &habits, "auto");
        eventually("the fallback", || window.program.said().contains("presenting by copy from now on").then_some(()));
        let said = follows_a_resize(window);
        assert!(said.lines().any(|line| line.starts_with("warn: presenting") && line.contains(reason)), "{said}");
    }
}

#[test]
fn a_lost_device_or_a_required_swapchain_that_never_recovers_is_an_error() {
    for (code, present, words) in [
        (Code::ERROR_DEVICE_LOST, "auto", "DEVICE_LOST"),
        (Code::ERROR_SURFACE_LOST_KHR, "swapchain", "--present copy"),
    ] {
        let (desktop, machine) = (Desktop::new(), Machine::rocm_6());
        let mut command = desktop.folder.command(&format!("--backend cpu --size 16 --present {present}"));
        machine.prepare(
            &mut command,
            env!("CARGO_TARGET_TMPDIR").as_ref(),
            &format!("swapchain-present={}", code.as_raw()),
        );
        let ended = crate::support::start(command.env("DISPLAY", &desktop.display)).end();
        let mut ours = ended.stderr.lines().filter(|line| !line.starts_with("stand-in"));
        assert!(ended.status == Some(1) && ours.any(|line| line.contains(words)), "{ended:?}");
    }
}

#[test]
fn check_presents_both_ways_and_fails_a_swapchain_that_shows_nothing() {
    let (desktop, machine) = (Desktop::new(), Machine::rocm_6());
    let check = |habits: &str| {
        let mut command = desktop.folder.command("--backend cpu check --json --only present");
        machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), habits);
        crate::support::start(command.env("DISPLAY", &desktop.display)).end().json()
    };
    let sound = check("");
    let passed = crate::check::with_status(&sound, "pass");
    assert!(passed.len() == 2 && passed.iter().all(|row| row.1.ends_with("through a resize")), "{sound:#}");
    assert!(sound["display"].as_str().unwrap().starts_with("X11"));
    for code in [Code::ERROR_OUT_OF_DATE_KHR, Code::ERROR_SURFACE_LOST_KHR] {
        let broken = check(&format!("swapchain-present={}", code.as_raw()));
        assert!(broken["advice"].as_str().unwrap().contains("--present copy, which passed"), "{broken:#}");
    }
}
