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
