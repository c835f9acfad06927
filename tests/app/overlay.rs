//! The overlay, driven by real clicks. The program's trace log says where each control is.

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{self, ConnectionExt, EventMask};
use x11rb::wrapper::ConnectionExt as _;

use crate::desktop::{Desktop, Window, changed};
use crate::support::{backend, eventually};

fn open<'a>(desktop: &'a Desktop, arguments: &str, scale: &str) -> Window<'a> {
    let mut command = desktop.folder.command(&format!("--validate --scene ripple {arguments}"));
    desktop
        .show(command.env("VKHIP_LOG", "vkhip=warn,vkhip::window::overlay=trace").env("WINIT_X11_SCALE_FACTOR", scale))
}

const VULKAN: [u8; 3] = [160, 140, 255];
const RACE: [u8; 3] = [255, 70, 70];

/// How many pixels of the timeline, in a window of 720 × 760, have this colour.
fn in_the_timeline(shot: &image::RgbImage, colour: [u8; 3]) -> usize {
    let is_coloured = |pixel: &image::Rgb<u8>| pixel.0.iter().zip(colour).all(|(a, b)| a.abs_diff(b) < 4);
    shot.enumerate_pixels().filter(|&(x, y, pixel)| x > 335 && y > 675 && is_coloured(pixel)).count()
}

impl Window<'_> {
    /// Where a control is, once it has been laid out afresh. Moving the pointer wakes a paused window.
    fn find(&self, control: &str) -> [u32; 2] {
        let (seen, words) = (self.program.said().len(), format!("control {control:?} is at "));
        let mut nudge = 0;
        eventually(control, || {
            nudge = (nudge + 1) % 2;
            self.send(&format!("mousemove --window ID {} 2", 2 + nudge));
            let (x, y) = self.program.said()[seen..]
                .split(&words)
                .nth(4)?
                .split_once('\n')?
                .0
                .split_once(' ')
                .map(|(x, y)| (x.parse(), y.parse()))?;
            x.ok().zip(y.ok()).map(Into::into)
        })
    }

    fn click(&self, control: &str) {
        let [x, y] = self.find(control);
        self.send(&format!("mousemove --window ID {x} {y} click 1"));
    }

    /// Does something, and waits for the program to print these words.
    #[track_caller]
    fn prints(&self, words: &str, action: impl FnOnce()) {
        let seen = self.program.said().len();
        action();
        eventually(words, || self.program.said()[seen..].contains(words).then_some(()));
    }

    /// Drops a file on the window as a file manager does, by the XDND protocol.
    fn drop_file(&self, name: &str) {
        let x = &self.desktop.connection;
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let (source, list) = (x.generate_id().unwrap(), atom("text/uri-list"));
        x.create_window(
            0,
            source,
            x.setup().roots[0].root,
            0,
            0,
            1,
            1,
            0,
            xproto::WindowClass::INPUT_ONLY,
            0,
            &Default::default(),
        )
        .unwrap();
        x.set_selection_owner(source, atom("XdndSelection"), 0u32).unwrap();
        let send = |message: &str, data: [u32; 5]| {
            x.send_event(
                false,
                self.id,
                EventMask::NO_EVENT,
                xproto::ClientMessageEvent::new(32, self.id, atom(message), data),
            )
            .unwrap();
            x.flush().unwrap();
        };
        send("XdndEnter", [source, 5 << 24, list, 0, 0]);
        send("XdndPosition", [source, 0, 0, 0, atom("XdndActionCopy")]);
        let request = eventually("the window to ask for the file", || match x.poll_for_event().unwrap()? {
            Event::SelectionRequest(request) => Some(request),
            _ => None,
        });
        let xproto::SelectionRequestEvent { time, requestor, selection, target, property, .. } = request;
        let address = format!("file://{}\r\n", self.desktop.folder.path(name).display());
        x.change_property8(xproto::PropMode::REPLACE, requestor, property, list, address.as_bytes()).unwrap();
        let notice = xproto::SelectionNotifyEvent {
            response_type: xproto::SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time,
            requestor,
            selection,
            target,
            property,
        };
        x.send_event(false, requestor, EventMask::NO_EVENT, notice).unwrap();
        send("XdndDrop", [source, 0, 0, 0, 0]);
    }
}

#[test]
fn clicks_go_through_every_scene_and_mode() {
    let desktop = Desktop::new();
    let window = open(&desktop, "--size 256 --resolution 720x760", "1");
    let syncs: &[_] =
        if backend() == "nvidia" { &["binary", "timeline", "host", "bridge"] } else { &["host", "bridge"] };
    window.click("plumbing");
    window.prints("host sync", || window.click("host"));
    window.prints("bridge sync", || window.click("bridge"));
    for (scene, precision) in [("fluid", "bf16"), ("quantum", "f16"), ("ripple", "tf32"), ("testcard", "f32")] {
        window.prints(&format!("{scene} 256 × 256"), || window.click(scene));
        window.prints(&format!("{scene} 256 × 256 in {precision}"), || window.click(precision));
        for memory in ["staged", "shared"] {
            window.prints(&format!("{memory} memory"), || window.click(memory));
            syncs
                .iter()
                .for_each(|sync| window.prints(&format!("{memory} memory, {sync} sync"), || window.click(sync)));
        }
    }
    window.prints("testcard 512 × 512", || window.click("512"));
    window.prints("testcard 512 × 512", || window.click("8"));
    // The lanes are drawn in these colours, and eight slots have one each.
    window.until("the timeline", |shot| in_the_timeline(shot, VULKAN) > 100);
    window.click("vsync");
    assert!(window.end("Escape").text().contains("had 0 bad frames"));
}

#[test]
fn compare_times_both_ways_and_leaves_the_handoff_as_it_was() {
    let desktop = Desktop::new();
    let window = open(&desktop, "--scene vortex --size 32 --precision f32 --resolution 720x550 --slots 2", "1");
    window.prints("staged: ", || window.click("compare"));
    let said = window.program.said();
    for (way, copied) in [("shared: ", "0 MB"), ("staged: ", "0.5 MB")] {
        let line = said.lines().find_map(|line| line.strip_prefix(way)).unwrap();
        let (rate, rest) = line.split_once(" frames/s, ").unwrap();
        assert!(rate.parse::<f64>().unwrap() > 0.0 && rest.starts_with(copied), "{line}");
    }
    let mut speeds = said.lines().filter_map(|line| line.split("the matmuls run at ").nth(1)?.split(' ').next());
    assert!(speeds.any(|speed| speed.parse::<f64>().unwrap() > 0.0));
    window.prints("shared memory", || window.click("reset"));
    window.prints("ripple", || window.click("ripple"));
    window.end("Escape");
}

#[test]
fn compare_shows_its_progress_and_leaves_a_paused_scene_as_it_was() {
    let desktop = Desktop::new();
    let window = open(&desktop, "--scene fluid --size 32 --resolution 720x760", "1");
    window.pause(true);
    window.prints("vkhip-fluid-1.png", || _ = window.send("key s"));
    window.prints("staged: ", || window.click("compare"));
    window.prints("vkhip-fluid-2.png", || _ = window.send("key s"));
    assert!(desktop.folder.picture("vkhip-fluid-1.png") == desktop.folder.picture("vkhip-fluid-2.png"));
    let said = window.end("Escape").stderr;
    for words in
        ["timing both ways: 50%", "a kernel writes the result into Vulkan's memory", "settings, the walls slip"]
    {
        assert!(said.contains(words), "{words}");
    }
}

#[test]
fn moving_the_lid_thickens_the_fluid_until_the_walls_stick() {
    let desktop = Desktop::new();
    let window = open(&desktop, "--scene fluid --size 32 --set viscosity=1e-5 --resolution 720x760", "1");
    let [x, y] = window.find("lid");
    window.prints("settings, the walls stick", || {
        _ = window.send(&format!("mousemove --window ID {} {y} click 1", x + 30))
    });
    window.click("plumbing");
    window.prints("host sync; the walls stick", || window.click("host"));
    window.end("Escape");
}

#[test]
fn the_keys_follow_the_thumbnails_and_the_dump_is_of_the_scene_that_was_asked_for() {
    let desktop = Desktop::new();
    desktop.folder.write_field("state.npy", 20, |x, _| 0.01 * x);
    let arguments = "--scene ripple --load state.npy --dump state.npy --set rain=0 --set dt=0 --precision f32";
    let window = open(&desktop, &format!("{arguments} --resolution 720x440"), "1");
    let mut scenes = ["ripple", "fluid", "quantum", "testcard", "vortex"];
    scenes.sort_by_cached_key(|scene| window.find(scene)[0]);
    for key in [1, 2, 3, 4, 5, 3] {
        window.prints(&format!("{} ", scenes[key - 1]), || _ = window.send(&format!("key {key}")));
    }
    window.end("Escape");
    assert!((desktop.folder.field("state.npy")[19] - 0.00975).abs() < 1e-6);
}

#[test]
fn no_change_moves_the_plumbing_and_breaking_a_paused_scene_shows_the_race() {
    let desktop = Desktop::new();
    let mut command = desktop.folder.command("--scene fluid --size 32 --resolution 720x760");
    let window = desktop.show(command.env("VKHIP_LOG", "vkhip=warn,vkhip::window::overlay=trace"));
    let is_paused = || window.send("getwindowname ID").contains("paused");
    window.pause(true);
    window.click("plumbing");
    window.prints("staged: ", || window.click("compare"));
    let place = window.find("no-wait");
    for (control, words) in [("staged", "staged memory"), ("no-wait", "Broken on purpose"), ("off", "fluid 32")] {
        window.prints(words, || window.click(control));
        assert_eq!(window.find("no-wait"), place, "after {control}");
        if control == "no-wait" {
            window.until("a race", |shot| in_the_timeline(shot, RACE) > 10);
        }
    }
    eventually("the pause to come back", || is_paused().then_some(()));
    window.end("Escape");
}

#[test]
fn a_click_on_the_current_flow_replays_it() {
    let desktop = Desktop::new();
    let flow = "--scene vortex --size 16 --set flow=knot --precision f32";
    let window = open(&desktop, &format!("{flow} --resolution 720x440 --dump end.npy"), "1");
    window.pause(true);
    window.click("knot");
    window.find("knot");
    window.end("Escape");
    let first = Vec::from_iter(desktop.folder.dump(&format!("{flow} --set dt=0")).into_iter().map(f64::from));
    assert!(crate::support::error(&desktop.folder.field("end.npy"), &first) < 1e-5);
}

#[test]
fn in_the_vortex_a_click_fires_a_ring_and_a_drag_stirs_in_the_box_and_orbits_outside() {
    let desktop = Desktop::new();
    let sets_it_moving = |place: &str, gesture: &str| {
        let window = open(
            &desktop,
            "--scene vortex --size 24 --set flow=rest --set dt=0 --resolution 720x440 --dump end.npy",
            "1",
        );
        window.pause(true);
        let before = window.until("a picture", |_| true);
        window.send(&format!("mousemove --window ID {place} mousedown 1 {gesture} mouseup 1"));
        window.until("the view to change", |shot| changed(shot, &before).iter().filter(|at| at.0 > 300).count() > 500);
        window.end("Escape");
        desktop.folder.field("end.npy").iter().any(|&value| value != 0.0)
    };
    assert!(
        sets_it_moving("480 220", "mousemove_relative 2 1") && sets_it_moving("440 180", "mousemove_relative 90 90")
    );
    assert!(!sets_it_moving("700 15", "mousemove_relative -- -90 150"));
}

#[test]
fn taylor_green_gets_a_chart_which_offers_the_published_settings_and_goes_when_a_ring_is_fired() {
    let desktop = Desktop::new();
    let window = open(&desktop, "--scene vortex --size 16 --set dt=0.5 --resolution 720x440", "1");
    window.click("taylor-green");
    window.prints("vortex 16", || window.click("run with the published settings"));
    let orange_pixels = |shot: &image::RgbImage| {
        let is_orange = |pixel: &image::Rgb<u8>| pixel[0] > 200 && (120..160).contains(&pixel[1]) && pixel[2] < 70;
        shot.enumerate_pixels().filter(|&(x, y, pixel)| x > 620 && (60..160).contains(&y) && is_orange(pixel)).count()
    };
    window.until("the run's curve", |shot| orange_pixels(shot) > 30);
    let is_charted = || {
        let seen = window.program.said().len();
        window.find("knot");
        window.program.said()[seen..].contains("agree only from size 256. This is 16.")
    };
    assert!(is_charted());
    window.send("mousemove --window ID 480 260 click 1");
    eventually("the chart to go", || (!is_charted()).then_some(()));
    window.end("Escape");
}

#[test]
fn a_window_is_the_vortex_whatever_else_is_typed() {
    let desktop = Desktop::new();
    for (arguments, scene) in
        [("", "vortex"), ("--seed 1 --size 16 --dump a.npy", "vortex"), ("--scene ripple", "ripple")]
    {
        let said = desktop.open(&format!("--no-overlay {arguments}")).end("Escape").stderr;
        assert!(said.lines().any(|line| line.starts_with(scene)), "{arguments}: {said}");
    }
}

#[test]
fn changing_the_handoff_builds_no_pipeline_again() {
    let (desktop, machine) = (Desktop::new(), hip_stand_in::Machine::rocm_6());
    let mut command = desktop.folder.command("--backend amd --scene ripple --size 16 --resolution 720x760");
    machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "trace");
    let window = desktop.show(command.env("VKHIP_LOG", "vkhip=warn,vkhip::window::overlay=trace"));
    window.pause(true);
    let built = || window.program.said().matches("call vkCreateComputePipelines").count();
    let at_first = built();
    window.click("plumbing");
    window.prints("host sync", || window.click("host"));
    window.prints("staged memory", || window.click("staged"));
    assert!(at_first > 0 && built() == at_first);
    window.end("Escape");
}

#[test]
fn a_choice_that_the_machine_lacks_does_nothing_and_says_why() {
    let desktop = Desktop::new();
    let window = open(&desktop, "--backend cpu --size 16 --resolution 720x760 --set rain=0", "1");
    window.pause(true);
    window.click("plumbing");
    let ([x, y], before) = (window.find("timeline"), window.until("a picture", |_| true));
    window.send(&format!("mousemove --window ID {x} {y}"));
    window.until("the reason", |shot| {
        changed(shot, &before).iter().filter(|at| at.1 > y + 8 && at.0 < 270).count() > 400
    });
    window.send("click 1");
    window.prints("host sync", || window.click("host"));
    assert_eq!(window.end("Escape").stderr.matches(" sync").count(), 2);
}

#[test]
fn on_a_dense_screen_the_overlay_is_twice_the_size_and_its_buttons_and_sliders_work() {
    let desktop = Desktop::new();
    let window = open(&desktop, "--scene quantum --size 64 --resolution 1000x900 --set dt=0 --dump end.npy", "2");
    // It is 500 points wide, so the panels are folded away.
    window.click("controls");
    assert!(window.find("quantum")[0] > 280);
    window.click("pause");
    eventually("a pause", || window.send("getwindowname ID").contains("paused").then_some(()));
    window.click("none");
    window.click("dt");
    window.prints("quantum 64", || window.click("reset"));

    let folder = &desktop.folder;
    window.prints("wrote vkhip-quantum-1.png", || window.click("screenshot"));
    folder.run("render --scene quantum --size 64 --resolution 1000x900 --set dt=0 --frames 1");
    assert!(changed(&folder.picture("vkhip-quantum-1.png"), &folder.picture("vkhip.png")).is_empty());
    window.click("dt");
    (0..3).for_each(|_| window.click("step"));
    window.prints("wrote vkhip-quantum-2.png", || window.click("screenshot"));
    assert!(
        changed(&folder.picture("vkhip-quantum-2.png"), &folder.picture("vkhip.png")).len() > 100,
        "dt is no longer 0"
    );

    window.send("key h");
    let plain = folder.picture("vkhip-quantum-2.png");
    window.until("the overlay to go", |shot| changed(shot, &plain).is_empty());
    window.send("key f");
    window.until("the full screen", |shot| shot.dimensions() == (1400, 1100));
    window.send("key Escape");
    window.until("the window again", |shot| shot.dimensions() == (1000, 900));
    window.end("Escape");
}

#[test]
fn a_dropped_file_is_loaded_and_a_bad_one_leaves_the_old_scene_running() {
    let desktop = Desktop::new();
    let window =
        open(&desktop, "--size 16 --resolution 200x200 --set rain=0 --set dt=0 --precision f32 --dump end.npy", "1");
    desktop.folder.write_field("good.npy", 40, |x, _| 0.01 * x);
    desktop.folder.write_field("bad.npy", 40, |_, _| f64::NAN);
    window.prints("ripple 40 × 40", || window.drop_file("good.npy"));
    window.prints("bad.npy: the value at [0, 0] is NaN", || window.drop_file("bad.npy"));
    window.end("Escape");
    assert!((desktop.folder.field("end.npy")[39] - 0.009875).abs() < 1e-6);
}

#[test]
fn a_paused_or_minimised_window_draws_nothing() {
    let desktop = Desktop::new();
    let window = open(&desktop, "--size 16 --resolution 200x200", "1");
    let goes_quiet = |what| {
        eventually(what, || {
            let said = window.program.said().len();
            std::thread::sleep(std::time::Duration::from_millis(700));
            (window.program.said().len() == said).then_some(())
        })
    };
    window.pause(true);
    goes_quiet("a paused window to idle");
    window.prints("control", || window.pause(false));
    window.send("windowminimize --sync ID");
    goes_quiet("a minimised window to idle");
    window.prints("control", || _ = window.send("windowactivate --sync ID"));
    window.end("Escape");
}

#[test]
fn breaking_it_shows_in_the_timeline_and_the_scene_then_goes_on_as_it_was() {
    let desktop = Desktop::new();
    desktop.folder.write_field("slope.npy", 40, |x, _| 0.01 * x);
    // Validation would rightly complain.
    let mut command = desktop
        .folder
        .command("--scene ripple --load slope.npy --resolution 720x760 --set rain=0 --set dt=0 --dump end.npy");
    let window = desktop.show(command.env("VKHIP_LOG", "vkhip=warn,vkhip::window::overlay=trace"));
    window.click("ripple");
    window.click("plumbing");
    let sound = window.until("the timeline", |shot| in_the_timeline(shot, VULKAN) > 50);
    assert_eq!(in_the_timeline(&sound, RACE), 0);
    for sabotage in ["no-wait", "no-release"] {
        window.prints("testcard 40", || window.click(sabotage));
        window.until("a race", |shot| in_the_timeline(shot, RACE) > 10);
        window.prints("ripple 40", || window.click("off"));
        window.until("no race", |shot| in_the_timeline(shot, RACE) == 0 && in_the_timeline(shot, VULKAN) > 50);
    }
    window.prints("testcard 40", || window.click("wrong-matmul"));
    // The click on the current scene started nothing.
    assert_eq!(window.end("Escape").stderr.matches("ripple 40").count(), 3);
    assert!((desktop.folder.field("end.npy")[39] - 0.009875).abs() < 1e-4);
}

#[test]
fn two_clocks_that_disagree_are_no_race() {
    let (desktop, machine) = (Desktop::new(), hip_stand_in::Machine::rocm_6());
    let mut command =
        desktop.folder.command("--backend amd --scene ripple --size 16 --resolution 720x760 --memory staged");
    machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "clock-rate=1.02");
    let window = desktop.show(command.env("VKHIP_LOG", "vkhip=warn,vkhip::window::overlay=trace"));
    window.click("plumbing");
    for _ in 0..20 {
        let shot =
            window.until("the timeline", |shot| in_the_timeline(shot, VULKAN) + in_the_timeline(shot, RACE) > 50);
        assert_eq!(in_the_timeline(&shot, RACE), 0);
        std::thread::sleep(std::time::Duration::from_millis(70));
    }
    window.end("Escape");
}

#[test]
fn the_dump_is_written_however_the_window_goes() {
    for ending in ["windowclose ID", "windowkill ID", "windowminimize --sync ID"] {
        let desktop = Desktop::new();
        let frames = if ending.contains("minimize") { 300 } else { 999_999 };
        let window = open(&desktop, &format!("--size 16 --resolution 200x200 --frames {frames} --dump end.npy"), "1");
        window.find("controls");
        window.send(ending);
        let ended = window.program.end();
        assert!(ended.status == Some(0) && !ended.stderr.contains("panicked"), "{ending}: {ended:?}");
        assert_eq!(desktop.folder.field("end.npy").len(), 256);
    }
}
