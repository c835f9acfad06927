//! A real window on a virtual display, driven by real input events and judged by screenshots.

use std::process::Command;

use image::RgbImage;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};
use x11rb::rust_connection::RustConnection;

use crate::support::{Ended, Folder, Running, eventually, start};

/// A still pool that calms down within a few frames, so that any change is the pointer's doing.
const CALM: &str = "--validate --size 128 --resolution 400x250 --set rain=0 --set viscosity=0.001 --set steps=3";

struct Desktop {
    display: String,
    connection: RustConnection,
    folder: Folder,
    _programs: [Running; 2],
}

impl Desktop {
    fn new() -> Self {
        let server = start(Command::new("Xvfb").args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            "1000x700x24",
            "-nolisten",
            "tcp",
            "-noreset",
        ]));
        let number =
            eventually("Xvfb", || String::from_utf8(server.so_far("stdout")).ok().filter(|text| text.ends_with('\n')));
        let (display, folder) = (format!(":{}", number.trim()), Folder::new());
        let manager = start(
            // It runs the command in the home folder.
            Command::new("openbox")
                .args(["--startup", "touch ready"])
                .env("DISPLAY", &display)
                .env("HOME", folder.path("")),
        );
        eventually("the window manager", || folder.path("ready").exists().then_some(()));
        Self { connection: x11rb::connect(Some(&display)).unwrap().0, display, folder, _programs: [manager, server] }
    }

    fn xdotool(&self, arguments: &str) -> String {
        start(Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display)).end().text()
    }

    /// Starts the program, and waits until its window shows a pool.
    fn open(&self, arguments: &str) -> Window<'_> {
        let program = start(self.folder.command(arguments).env("DISPLAY", &self.display));
        let window = Window { desktop: self, id: self.active_window(), program };
        window.until("a pool", is_pool);
        window
    }

    fn active_window(&self) -> u32 {
        eventually("the window", || self.xdotool("getactivewindow").trim().parse().ok())
    }
}

struct Window<'a> {
    desktop: &'a Desktop,
    id: u32,
    program: Running,
}

impl Window<'_> {
    /// Runs xdotool, with `ID` standing for this window.
    fn send(&self, arguments: &str) -> String {
        self.desktop.xdotool(&arguments.replace("ID", &self.id.to_string()))
    }

    fn screenshot(&self) -> Option<RgbImage> {
        let connection = &self.desktop.connection;
        let size = connection.get_geometry(self.id).ok()?.reply().ok()?;
        let image = connection
            .get_image(ImageFormat::Z_PIXMAP, self.id, 0, 0, size.width, size.height, !0)
            .ok()?
            .reply()
            .ok()?;
        RgbImage::from_raw(
            size.width.into(),
            size.height.into(),
            image.data.chunks(4).flat_map(|bgr| [bgr[2], bgr[1], bgr[0]]).collect(),
        )
    }

    #[track_caller]
    fn until(&self, what: &str, test: impl Fn(&RgbImage) -> bool) -> RgbImage {
        // If it gives up, the last screenshot is there to look at.
        let file = self.desktop.folder.path("").with_extension("png");
        let keep = |shot: &RgbImage| _ = shot.save(&file);
        let shot =
            eventually(&format!("{what}; see {}", file.display()), || self.screenshot().inspect(keep).filter(&test));
        let _ = std::fs::remove_file(file);
        shot
    }

    /// Waits until it shows exactly what `vkhip render` draws of a still pool of this size.
    #[track_caller]
    fn shows_the_still_pool(&self, size: &str) -> RgbImage {
        self.desktop.folder.run(&format!("render --size 128 --set rain=0 --resolution {size}"));
        let expected = self.desktop.folder.picture("vkhip.png");
        self.until("the picture that render draws", |shot| {
            // Weston draws its own pointer, which rests in the corner.
            shot.dimensions() == expected.dimensions() && changed(shot, &expected).iter().all(|&(x, y)| x.max(y) < 32)
        })
    }

    fn pause(&self, paused: bool) {
        self.send("key space");
        eventually("the title to say so", || {
            (self.send("getwindowname ID").contains("paused") == paused).then_some(())
        });
    }

    fn end(self, key: &str) -> Ended {
        self.send(&format!("key {key}"));
        self.program.end().succeeded()
    }
}

fn is_pool(shot: &RgbImage) -> bool {
    let [red, _, blue] = shot[(shot.width() / 2, shot.height() / 2)].0;
    i32::from(blue) > i32::from(red) + 50
}

fn changed(a: &RgbImage, b: &RgbImage) -> Vec<(u32, u32)> {
    let differs = |x, y, pixel: &image::Rgb<u8>| {
        b.get_pixel_checked(x, y).is_none_or(|other| (0..3).any(|i| pixel[i].abs_diff(other[i]) > 12))
    };
    a.enumerate_pixels().filter(|&(x, y, pixel)| differs(x, y, pixel)).map(|(x, y, _)| (x, y)).collect()
}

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
    window.until("ripples to spread", |shot| changed(shot, &still).iter().any(|&(x, _)| x > 250));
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
    // A GPU may be unable to present to a virtual display, and then this tests the choice of a copy.
    let ended =
        clicked_resized_minimised_and_closed(if crate::support::on_gpu() { "auto" } else { "swapchain" }, "alt+F4");
    // NVIDIA's driver has Xlib complain of a display without GLX.
    assert_eq!(ended.stderr.lines().filter(|line| !line.starts_with("Xlib:")).count(), 1, "{}", ended.stderr);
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
fn frames_ends_the_window_with_the_water_that_render_gives() {
    let desktop = Desktop::new();
    let ended = start(
        desktop.folder.command("--validate --size 64 --frames 9 --dump window.npy").env("DISPLAY", &desktop.display),
    )
    .end()
    .succeeded();
    assert!(ended.text().starts_with("showed 9 frames"));
    assert_eq!(desktop.folder.field("window.npy"), desktop.folder.dump("--size 64 --frames 9"));
}

/// Weston runs inside the X display and gives our window its whole output, so X's input and resizes pass through.
#[test]
fn on_wayland_too_the_window_is_clicked_resized_and_closed() {
    for present in ["auto", "copy"] {
        let desktop = Desktop::new();
        let runtime = desktop.folder.path("");
        let mut weston = Command::new("weston");
        weston.args([
            "--backend=x11-backend.so",
            "--shell=kiosk-shell.so",
            "--use-pixman",
            "--no-config",
            "--socket=wayland",
            "--width=400",
            "--height=250",
        ]);
        let _weston = start(weston.env("DISPLAY", &desktop.display).env("XDG_RUNTIME_DIR", &runtime));
        let id = desktop.active_window();
        eventually("Weston's socket", || runtime.join("wayland").exists().then_some(()));

        let mut command = desktop.folder.command(&format!("{CALM} --present {present}"));
        let window = Window {
            desktop: &desktop,
            id,
            program: start(command.env("WAYLAND_DISPLAY", "wayland").env("XDG_RUNTIME_DIR", &runtime)),
        };
        window.send("mousemove --window ID 5 5");
        window.shows_the_still_pool("400x250");
        window.send("windowsize ID 500 400");
        let still = window.shows_the_still_pool("500x400");
        // The pointer then leaves, so that Weston's picture of it is not taken for the dent.
        window.send("key space mousemove --window ID 240 190 mousemove --window ID 250 200 click 1");
        window.send("mousemove --window ID 5 5");
        window.until("a dent", |shot| is_dented(shot, &still, 250, 200));
        let ended = window.end("Escape");
        assert!(
            crate::support::on_gpu() || ended.stderr.contains("by copy") == (present == "copy"),
            "{}",
            ended.stderr
        );
    }
}
