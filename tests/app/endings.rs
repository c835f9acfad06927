//! Ending early: promptly, with the right status, whole files, and no process left.

use std::process::Command;

use hip_stand_in::Machine;

use crate::support::{Folder, Running, eventually, names_in, start};

fn signal(running: &Running, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", running.id())]).status().unwrap().success());
}

#[test]
fn ctrl_c_leaves_every_file_whole_or_untouched() {
    let folder = Folder::new();
    folder.write("old.npy", "old");
    let running = start(
        &mut folder.command("render --size 16 --resolution 300x200 --frames 999999 --out frames/%d.png --dump old.npy"),
    );
    eventually("a few frames", || folder.path("frames/3.png").exists().then_some(()));
    signal(&running, "INT");
    assert_eq!(running.end().status, Some(130));
    assert!(
        names_in(&folder.path("frames")).iter().all(|name| folder.picture(&format!("frames/{name}")).width() == 300)
    );
    assert_eq!(
        (folder.names(), std::fs::read(folder.path("old.npy")).unwrap()),
        (vec!["frames".into(), "old.npy".into()], b"old".into())
    );
}

#[test]
fn a_file_that_cannot_be_finished_leaves_the_old_one() {
    let folder = Folder::new();
    folder.write("old.npy", "old");
    // Past a limit on the size of files, a write fails as it does on a full disk.
    let program = folder.command("render --size 256 --resolution 8x8 --dump old.npy");
    let mut limited = Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 200; exec \"$@\"", "sh"])
        .arg(program.get_program())
        .args(program.get_args());
    let ended = start(limited.current_dir(folder.path(""))).end();
    assert!(ended.status == Some(1) && ended.stderr.contains("cannot write old.npy"), "{ended:?}");
    assert_eq!((folder.names().len(), std::fs::read(folder.path("old.npy")).unwrap()), (2, b"old".into()));
}

#[test]
fn a_child_that_hangs_in_a_driver_does_not_outlive_its_parent() {
    for (name, status) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let (machine, folder) = (Machine::rocm_6(), Folder::new());
        let mut command =
            folder.command("check --backend amd --device radeon --only timeline --timeout 999 --report page.html");
        let running = start(
            machine
                .prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "semaphores=hang")
                .env("VKHIP_LOG", "vkhip=debug"),
        );
        let child = eventually("a child to hang", || {
            Some(running.said().split_once("stand-in: hanging in process ")?.1.split_once('\n')?.0.to_owned())
        });
        signal(&running, name);
        assert_eq!(running.end().status, status);
        let is_gone =
            || std::fs::read_to_string(format!("/proc/{child}/stat")).map_or(true, |stat| stat.contains(") Z "));
        assert!(name == "KILL" || is_gone());
        eventually("the child to go", || is_gone().then_some(()));
        assert!(folder.names().is_empty());
    }
}

#[test]
fn a_signal_ends_a_window_with_its_dump() {
    for name in ["INT", "TERM", "HUP"] {
        let folder = Folder::new();
        let running = start(&mut folder.command("--serve 0 --scene vortex --size 16 --set flow=knot --dump end.npy"));
        eventually("the address", || running.so_far("stdout").starts_with(b"open").then_some(()));
        signal(&running, name);
        let ended = running.end();
        assert!(ended.status == Some(130) && ended.text().contains("wrote end.npy"), "{name}: {ended:?}");
        assert!(folder.field("end.npy").iter().any(|&value| value != 0.0));
    }
}

#[test]
fn under_nohup_a_hang_up_is_ignored() {
    let folder = Folder::new();
    let program = folder.command("render --size 16 --resolution 8x8 --frames 999999 --out frames/%d.png");
    let running =
        start(Command::new("nohup").arg(program.get_program()).args(program.get_args()).current_dir(folder.path("")));
    let frames = || folder.path("frames").read_dir().map_or(0, Iterator::count);
    eventually("a frame", || (frames() > 1).then_some(()));
    signal(&running, "HUP");
    let so_far = frames();
    eventually("more frames", || (frames() > so_far + 50).then_some(()));
    signal(&running, "TERM");
    assert_eq!(running.end().status, Some(130));
}

/// How many frames ffmpeg finds in a video, which must have no damage.
fn frames_in(folder: &Folder, name: &str) -> usize {
    let mut decode = Command::new("ffmpeg");
    decode.args(["-loglevel", "error", "-i"]).arg(folder.path(name));
    let ended = start(decode.args(["-s", "2x2", "-f", "rawvideo", "-pix_fmt", "gray", "-"])).end();
    assert!(ended.status == Some(0) && ended.stderr.is_empty(), "{name}: {}", ended.stderr);
    ended.stdout.len() / 4
}

#[test]
fn a_video_that_cannot_be_written_is_an_error_and_leaves_the_old_one() {
    for ending in ["mkv", "mp4", "mov", "webm", "y4m"] {
        let (folder, name) = (Folder::new(), format!("video.{ending}"));
        let arguments = format!("render --size 16 --resolution 320x200 --frames 5 --out {name}");
        std::os::unix::fs::symlink("/dev/full", folder.path(&name)).unwrap();
        let ended = start(&mut folder.command(&arguments)).end();
        assert!(ended.status == Some(1) && ended.stderr.contains("No space left"), "{ended:?}");

        std::fs::remove_file(folder.path(&name)).unwrap();
        folder.write(&name, "old");
        let program = folder.command(&arguments);
        let mut limited = Command::new("sh");
        limited.args(["-c", "trap '' XFSZ; ulimit -f 2; exec \"$@\"", "sh"]).arg(program.get_program());
        let ended = start(limited.args(program.get_args()).current_dir(folder.path(""))).end();
        assert!(ended.status == Some(1) && ended.stderr.contains(&format!("write {name}")), "{ended:?}");
        assert_eq!(std::fs::read(folder.path(&name)).unwrap(), b"old");
        assert!(folder.names().iter().all(|other| *other == name || ended.stderr.contains(other)), "{ended:?}");
    }
}

#[test]
fn a_run_that_fails_part_of_the_way_leaves_the_old_video_and_says_where_its_own_frames_are() {
    for ending in ["mp4", "y4m"] {
        let (folder, name) = (Folder::new(), format!("keep.{ending}"));
        folder.write(&name, "old");
        // The third dump cannot be written.
        std::fs::create_dir(folder.path("2.npy")).unwrap();
        let ended =
            start(&mut folder.command(&format!("render --size 16 --resolution 32x20 --out {name} --dump %d.npy")))
                .end();
        assert!(ended.status == Some(1) && ended.stderr.contains(&format!("keep.partial.{ending}")), "{ended:?}");
        assert_eq!(std::fs::read(folder.path(&name)).unwrap(), b"old");
        assert_eq!(frames_in(&folder, &format!("keep.partial.{ending}")), 3);
    }
}

/// Starts a long video, and waits until some frames have been drawn.
fn recording(folder: &Folder, name: &str) -> Running {
    let arguments = format!("render --size 16 --resolution 320x200 --frames 999999 --out {name} --dump dumps/%d.npy");
    let running = start(&mut folder.command(&arguments));
    eventually("a few frames", || folder.path("dumps/20.npy").exists().then_some(()));
    running
}

#[test]
fn an_interrupted_video_is_finished_before_the_exit() {
    for name in ["run.webm", "run.mp4", "run.y4m"] {
        let folder = Folder::new();
        folder.write(name, "old");
        let running = recording(&folder, name);
        let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", running.id())).unwrap();
        signal(&running, "INT");
        assert_eq!(running.end().status, Some(130));
        assert!(children.split_whitespace().all(|child| !std::fs::exists(format!("/proc/{child}")).unwrap()));
        assert!(frames_in(&folder, name) > 15);
        assert_eq!(folder.names(), ["dumps", name]);
    }
}

#[test]
fn a_run_that_is_killed_leaves_its_frames_in_view_and_the_old_video_too() {
    let folder = Folder::new();
    for written in ["run.y4m", "run.partial.y4m", "run.partial2.y4m"] {
        let before = std::fs::read(folder.path("run.y4m")).ok();
        let running = recording(&folder, "run.y4m");
        signal(&running, "KILL");
        running.end();
        assert!(frames_in(&folder, written) > 15);
        assert!(before.is_none_or(|before| before == std::fs::read(folder.path("run.y4m")).unwrap()));
        std::fs::remove_dir_all(folder.path("dumps")).unwrap();
    }
}
