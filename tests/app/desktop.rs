//! A virtual display with a window manager, real input events, and screenshots.

use std::process::Command;

use image::RgbImage;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};
use x11rb::rust_connection::RustConnection;

use crate::support::{Ended, Folder, Running, eventually, start};

pub struct Desktop {
    pub display: String,
    pub connection: RustConnection,
    pub folder: Folder,
    _programs: [Running; 2],
}

impl Desktop {
    pub fn new() -> Self {
        Self::with("-screen 0 1400x1100x24")
    }

    /// With these arguments for the server.
    pub fn with(arguments: &str) -> Self {
        let server =
            start(Command::new("Xvfb").args(format!("-displayfd 1 -nolisten tcp -noreset {arguments}").split(' ')));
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

    pub fn xdotool(&self, arguments: &str) -> String {
        start(Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display)).end().text()
    }

    /// Starts the program, and waits until its window shows something.
    pub fn open(&self, arguments: &str) -> Window<'_> {
        self.show(&mut self.folder.command(arguments))
    }

    pub fn show(&self, command: &mut Command) -> Window<'_> {
        let program = start(command.env("DISPLAY", &self.display));
        let window = Window { desktop: self, id: self.active_window(), program };
        window.until("a picture", |shot| shot.pixels().any(|pixel| pixel != &shot[(0, 0)]));
        window
    }

    /// Starts Weston as a window of 400 × 250, and then the program in it. Weston gives the program its whole output, so X's
    /// input and resizes pass through. It runs until the second value is dropped.
    pub fn show_on_wayland(&self, command: &mut Command) -> (Window<'_>, Running) {
        let runtime = self.folder.path("");
        let arguments = "--backend=x11-backend.so --shell=kiosk-shell.so --use-pixman --no-config --socket=wayland";
        let mut weston = Command::new("weston");
        weston.args(arguments.split(' ')).args(["--width=400", "--height=250"]);
        let weston = start(weston.env("DISPLAY", &self.display).env("XDG_RUNTIME_DIR", &runtime));
        let id = self.active_window();
        eventually("Weston's socket", || runtime.join("wayland").exists().then_some(()));
        let program = start(command.env("WAYLAND_DISPLAY", "wayland").env("XDG_RUNTIME_DIR", &runtime));
        let window = Window { desktop: self, id, program };
        window.send("mousemove --window ID 5 5");
        (window, weston)
    }

    pub fn screenshot(&self, id: u32) -> Option<RgbImage> {
        let connection = &self.connection;
        let size = connection.get_geometry(id).ok()?.reply().ok()?;
        let image =
            connection.get_image(ImageFormat::Z_PIXMAP, id, 0, 0, size.width, size.height, !0).ok()?.reply().ok()?;
        RgbImage::from_raw(
            size.width.into(),
            size.height.into(),
            image.data.chunks(4).flat_map(|bgr| [bgr[2], bgr[1], bgr[0]]).collect(),
        )
    }

    /// What `vkhip render` draws of a still pool of this size.
    pub fn still_pool(&self, size: &str) -> RgbImage {
        self.folder.run(&format!("render --size 128 --set rain=0 --resolution {size}"));
        self.folder.picture("vkhip.png")
    }

    pub fn active_window(&self) -> u32 {
        // For a moment it may still be one that has just closed.
        eventually("the window", || {
            self.xdotool("getactivewindow").trim().parse().ok().filter(|&id| self.screenshot(id).is_some())
        })
    }
}

pub struct Window<'a> {
    pub desktop: &'a Desktop,
    pub id: u32,
    pub program: Running,
}

impl Window<'_> {
    /// Runs xdotool, with `ID` standing for this window.
    pub fn send(&self, arguments: &str) -> String {
        self.desktop.xdotool(&arguments.replace("ID", &self.id.to_string()))
    }

    #[track_caller]
    pub fn until(&self, what: &str, test: impl Fn(&RgbImage) -> bool) -> RgbImage {
        // If it gives up, the last screenshot is there to look at.
        let file = self.desktop.folder.path("").with_extension("png");
        let keep = |shot: &RgbImage| _ = shot.save(&file);
        let shot = eventually(&format!("{what}; see {}", file.display()), || {
            self.desktop.screenshot(self.id).inspect(keep).filter(&test)
        });
        let _ = std::fs::remove_file(file);
        shot
    }

    /// Waits until it shows exactly what `vkhip render` draws of a still pool of this size.
    #[track_caller]
    pub fn shows_the_still_pool(&self, size: &str) -> RgbImage {
        let expected = self.desktop.still_pool(size);
        self.until("the picture that render draws", |shot| {
            // Weston draws its own pointer, which rests in the corner.
            shot.dimensions() == expected.dimensions() && changed(shot, &expected).iter().all(|&(x, y)| x.max(y) < 32)
        })
    }

    pub fn pause(&self, paused: bool) {
        self.send("key space");
        eventually("the title to say so", || {
            (self.send("getwindowname ID").contains("paused") == paused).then_some(())
        });
    }

    pub fn end(self, key: &str) -> Ended {
        self.send(&format!("key {key}"));
        self.program.end().succeeded()
    }
}

pub fn changed(a: &RgbImage, b: &RgbImage) -> Vec<(u32, u32)> {
    let differs = |x, y, pixel: &image::Rgb<u8>| {
        b.get_pixel_checked(x, y).is_none_or(|other| (0..3).any(|i| pixel[i].abs_diff(other[i]) > 12))
    };
    a.enumerate_pixels().filter(|&(x, y, pixel)| differs(x, y, pixel)).map(|(x, y, _)| (x, y)).collect()
}
