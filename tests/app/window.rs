//! A real window on a virtual display, driven by real input events and judged by screenshots.

use std::process::Command;

use image::RgbImage;

use crate::alone::cannot_run;
use crate::desktop::{Desktop, changed};
use crate::support::{Ended, eventually, on_gpu, start};

/// A still pool, so that any change is the pointer's doing.
const CALM: &str = "--scene ripple --validate --no-overlay --size 128 --resolution 400x250 --set rain=0";

/// Whether the water has changed on both sides of this point.
fn is_dented(shot: &RgbImage, still: &RgbImage, x: u32, y: u32) -> bool {
    let changed = changed(shot, still);
    [x - 5, x + 5].iter().all(|&x| changed.iter().filter(|at| at.0.abs_diff(x) < 4 && at.1.abs_diff(y) < 6).count() > 4)
}

fn clicked_resized_minimised_and_closed(present: &str, closing_key: &str) -> Ended {
    let desktop = Desktop::new();
    let window = desktop.open(&format!("{CALM} --present {present}"));
    let still = window.shows_the_still_pool("400x250");

    // Paused, the dent stays where it was made. Its caustic falls a little way off, on the floor.
    window.pause(true);
    window.send("mousemove --window ID 170 110 click 1");
    let dent = changed(&window.until("a dent", |shot| changed(shot, &still).len() > 30), &still);
    let near = |reach| dent.iter().filter(|&&(x, y)| x.abs_diff(170) <= reach && y.abs_diff(110) <= reach).count();
    assert!(near(6) > 20 && near(70) > dent.len() * 9 / 10, "the dent is under the pointer: {dent:?}");

    window.pause(false);
    window.until("ripples to spread", |shot| changed(shot, &still).iter().filter(|&&(x, _)| x > 250).count() > 20);
    window.send("key r");
    window.shows_the_still_pool("400x250");

    for size in ["3 3", "640 200", "333 444"] {
        window.send(&format!("windowsize ID {size}"));
    }
    let still = window.shows_the_still_pool("333x444");
    window.send("windowminimize --sync ID");
    window.send("windowactivate --sync ID");
    window.shows_the_still_pool("333x444");
    window.pause(true);
    window.send("mousemove --window ID 166 210 click 1");
    window.until("a dent after all that", |shot| is_dented(shot, &still, 166, 210));
    window.end(closing_key)
}

#[test]
fn the_window_is_clicked_resized_minimised_and_closed() {
    let desktop = Desktop::new();
    let tried =
        start(desktop.folder.command("--present swapchain --size 16 --frames 1").env("DISPLAY", &desktop.display))
            .end();
    if on_gpu() && tried.stderr.contains("cannot make a swapchain") {
        tried.refused(1, "cannot make a swapchain", "--present copy");
        return cannot_run("this GPU cannot present to a virtual display");
    }
    let ended = clicked_resized_minimised_and_closed("swapchain", "alt+F4");
    assert!(!ended.stderr.contains("by copy"));
    // One line at the start, and one for the reset. NVIDIA's driver has Xlib complain of a display without GLX.
    assert_eq!(ended.stderr.lines().filter(|line| !line.starts_with("Xlib:")).count(), 2, "{}", ended.stderr);
}

#[test]
fn so_is_one_that_presents_by_copy() {
    assert!(clicked_resized_minimised_and_closed("copy", "Escape").stderr.contains("presenting by copy"));
}

#[test]
fn dragging_ploughs_the_water_and_the_camera_orbits_and_zooms() {
    let desktop = Desktop::new();
    let window = desktop.open(CALM);
    let still = window.shows_the_still_pool("400x250");
    window.pause(true);
    window.send("mousemove --window ID 150 120 mousedown 1 mousemove --window ID 200 120 mousemove --window ID 250 120 mouseup 1");
    let ploughed = window.until("a furrow", |shot| {
        let changed = changed(shot, &still);
        [160, 200, 240].iter().all(|&along| changed.iter().any(|&(x, y)| x.abs_diff(along) < 4 && y.abs_diff(120) < 5))
    });

    let on_deck = |a: &RgbImage, b: &RgbImage| changed(a, b).iter().filter(|&&(x, _)| x < 50).count();
    assert_eq!(on_deck(&ploughed, &still), 0);
    window.send("mousemove --window ID 20 200 mousedown 1 mousemove --window ID 120 210 mouseup 1");
    let orbited = window.until("the camera to orbit", |shot| on_deck(shot, &still) > 500);
    let water = |shot: &RgbImage| shot.pixels().filter(|pixel| pixel[2] > pixel[0].saturating_add(40)).count();
    window.send("click --repeat 5 4");
    window.until("the camera to zoom in", |shot| water(shot) > water(&orbited) * 3 / 2);
    window.end("Escape");
}

#[test]
fn shortcuts_work_on_a_layout_with_no_latin_letters() {
    let desktop = Desktop::new();
    start(Command::new("setxkbmap").arg("ru").env("DISPLAY", &desktop.display)).end().succeeded();
    let window = desktop.open(CALM);
    // The code of the key that has S on it, and here types ы.
    window.send("key 39");
    eventually("a screenshot", || desktop.folder.names().iter().any(|name| name.ends_with(".png")).then_some(()));
    window.end("Escape");
}

/// While it runs, a software device draws fewer pixels.
#[test]
fn a_paused_window_is_sharp() {
    let desktop = Desktop::new();
    let window = desktop.open("--validate --no-overlay --scene ripple --size 128 --set rain=0");
    window.pause(true);
    window.shows_the_still_pool(if on_gpu() { "1280x800" } else { "880x550" });
    window.end("Escape");
}

/// In a window this small, hiding the overlay does not change the view, so the deck under it is not drawn again.
#[test]
fn a_hidden_overlay_leaves_nothing_behind() {
    let desktop = Desktop::new();
    let window = desktop.open("--validate --scene ripple --size 128 --set rain=0 --resolution 400x250");
    // The window's first picture may have no overlay yet.
    let bare = desktop.still_pool("400x250");
    let with_overlay = window.until("the overlay", |shot| changed(shot, &bare).len() > 100);
    window.send("key h");
    assert!(changed(&window.shows_the_still_pool("400x250"), &with_overlay).len() > 100);
    window.end("Escape");
}

#[test]
fn frames_ends_the_window_with_the_water_that_render_gives() {
    let desktop = Desktop::new();
    let ended = start(
        desktop
            .folder
            .command("--validate --scene ripple --size 64 --frames 9 --dump window.npy")
            .env("DISPLAY", &desktop.display),
    )
    .end()
    .succeeded();
    assert!(ended.text().starts_with("showed 9 frames"));
    assert_eq!(desktop.folder.field("window.npy"), desktop.folder.dump("--size 64 --frames 9"));
}

#[test]
fn on_wayland_too_the_window_is_clicked_resized_and_closed() {
    for present in ["auto", "copy"] {
        let desktop = Desktop::new();
        let (window, _weston) =
            desktop.show_on_wayland(&mut desktop.folder.command(&format!("{CALM} --present {present}")));
        window.shows_the_still_pool("400x250");
        window.send("windowsize ID 500 400");
        let still = window.shows_the_still_pool("500x400");
        // The pointer then leaves, so that Weston's picture of it is not taken for the dent.
        window.send("key space mousemove --window ID 240 190 mousemove --window ID 250 200 click 1");
        window.send("mousemove --window ID 5 5");
        window.until("a dent", |shot| is_dented(shot, &still, 250, 200));
        let ended = window.end("Escape");
        assert!(on_gpu() || ended.stderr.contains("by copy") == (present == "copy"), "{}", ended.stderr);
    }
}

#[test]
fn a_stale_wayland_display_does_not_hide_a_working_x_server() {
    let desktop = Desktop::new();
    let window = desktop.show(
        desktop
            .folder
            .command(CALM)
            .env("WAYLAND_DISPLAY", "wayland-9")
            .env("XDG_RUNTIME_DIR", desktop.folder.path("")),
    );
    window.shows_the_still_pool("400x250");
    window.end("Escape");
}

#[test]
fn a_server_of_depth_30_or_16_gets_a_window() {
    for (depth, present) in [(30, "auto"), (30, "copy"), (16, "copy")] {
        let desktop = Desktop::with(&format!("-screen 0 800x600x{depth}"));
        let window = desktop.open(&format!("{CALM} --present {present}"));
        window.shows_the_still_pool("400x250");
        window.end("Escape");
    }
}

#[test]
fn a_server_that_cannot_have_a_window_is_named_in_one_line_and_counts_as_none() {
    for (arguments, reason) in
        [("-extension RANDR", "offers no RANDR extension"), ("-screen 0 800x600x8", "a depth of 8")]
    {
        let desktop = Desktop::with(arguments);
        let ended = start(desktop.folder.command("--size 16 --resolution 32x20").env("DISPLAY", &desktop.display))
            .end()
            .succeeded();
        assert!(ended.text().matches(reason).count() == 1 && !ended.stderr.contains("panicked"), "{ended:?}");
        assert_eq!(desktop.folder.picture("vkhip.png").dimensions(), (32, 20));
    }
}

#[test]
fn dragging_stirs_dye_in_under_the_pointer() {
    let desktop = Desktop::new();
    let window =
        desktop.open("--validate --no-overlay --scene fluid --size 64 --resolution 300x300 --set stir=0 --set drag=20");
    let dyed = |shot: &RgbImage, x, y| shot[(x, y)].0.iter().any(|&channel| channel > 150);
    window.send("mousemove --window ID 70 70 mousedown 1 mousemove --window ID 90 72 mouseup 1");
    let shot = window.until("dye", |shot| dyed(shot, 90, 72));
    assert!(!dyed(&shot, 90, 228) && !dyed(&shot, 210, 72));
    window.end("Escape");
}

#[test]
fn dragging_paints_walls_and_with_shift_erases_them() {
    let desktop = Desktop::new();
    let window = desktop.open("--validate --no-overlay --scene quantum --size 128 --resolution 300x300 --set dt=0");
    let is_wall = |shot: &RgbImage, x, y| shot[(x, y)][0] > 100;
    window.send("mousemove --window ID 180 60 mousedown 1 mousemove --window ID 260 60 mouseup 1");
    assert!(!is_wall(&window.until("a wall", |shot| is_wall(shot, 190, 60) && is_wall(shot, 250, 60)), 220, 240));
    window.send("keydown shift mousemove --window ID 190 60 click 1 keyup shift");
    window.until("a gap", |shot| !is_wall(shot, 190, 60) && is_wall(shot, 250, 60));
    window.end("Escape");
}
