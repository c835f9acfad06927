//! What the names given to `--out` and `--dump` mean, and that none destroys another file.

use std::process::Command;

use crate::alone::cannot_run;
use crate::support::{Folder, start};

const SMALL: &str = "render --size 16 --resolution 32x20";

#[test]
fn nothing_replaces_the_picture_that_was_loaded() {
    let folder = Folder::new();
    folder.run(&format!("{SMALL} --out in7"));
    let before = std::fs::read(folder.path("in7")).unwrap();
    for writing in ["--dump in7", "--out ./in7", "--out in%d"] {
        start(&mut folder.command(&format!("{SMALL} --load in7 {writing}"))).end().refused(
            2,
            "--load reads",
            "another",
        );
    }
    assert_eq!(std::fs::read(folder.path("in7")).unwrap(), before);
    // An array may go on from itself.
    folder.run(&format!("{SMALL} --dump state.npy"));
    folder.run(&format!("{SMALL} --load state.npy --dump state.npy"));
}

#[test]
fn a_dump_on_standard_output_is_the_array_alone_and_a_numbered_one_is_every_frame() {
    let folder = Folder::new();
    folder.run(&format!("{SMALL} --frames 3 --dump each%02d.npy"));
    for (frames, name) in [(1, "-"), (3, "/dev/stdout")] {
        let piped = folder.run(&format!("{SMALL} --frames {frames} --dump {name}")).stdout;
        assert!(piped == std::fs::read(folder.path(&format!("each{:02}.npy", frames - 1))).unwrap());
    }
    assert_eq!(folder.names(), ["each00.npy", "each01.npy", "each02.npy", "vkhip.png"]);
}

#[test]
fn a_percent_sign_in_a_word_is_no_frame_number() {
    let folder = Folder::new();
    for name in ["50%done.png", "my%20dir.png"] {
        folder.run(&format!("{SMALL} --out {name}"));
    }
    assert_eq!(folder.names(), ["50%done.png", "my%20dir.png"]);
}

#[cfg(unix)]
#[test]
fn a_link_to_nothing_is_followed_and_a_loop_of_links_is_refused() {
    let folder = Folder::new();
    for (link, target) in [("link.png", "new.png"), ("loop.png", "loop.png")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    folder.run(&format!("{SMALL} --out link.png"));
    assert!(folder.path("link.png").is_symlink() && folder.picture("new.png").width() == 32);
    start(&mut folder.command(&format!("{SMALL} --out loop.png"))).end().refused(1, "cannot write loop.png", "");
}

#[test]
fn a_jpeg_is_the_same_picture_and_one_that_is_cut_off_or_damaged_does_not_load() {
    let folder = Folder::new();
    for name in ["pool.png", "pool.JPG"] {
        folder.run(&format!("render --size 16 --resolution 160x100 --out {name}"));
    }
    let (exact, lossy) = (folder.picture("pool.png"), folder.picture("pool.JPG"));
    let difference: usize = exact.iter().zip(lossy.iter()).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
    assert!(difference < 5 * exact.len());

    let whole = std::fs::read(folder.path("pool.JPG")).unwrap();
    // This has a thumbnail's end early on, and this a trailer after its own, as phones write.
    let with_thumbnail = [&whole[..2], b"\xff\xe5\0\x04\xff\xd9", &whole[2..]].concat();
    folder.write("trailer.jpg", [&with_thumbnail, &b"trailer"[..]].concat());
    folder.run(&format!("{SMALL} --load trailer.jpg"));
    folder.write("half.jpg", &with_thumbnail[..whole.len() / 2]);
    start(&mut folder.command(&format!("{SMALL} --load half.jpg"))).end().refused(1, "it is cut off", "JPEG");
    let mut holed = std::fs::read("assets/pool.jpg").unwrap();
    let middle = holed.len() / 2;
    holed[middle..][..512].fill(0);
    folder.write("holed.jpg", holed);
    start(&mut folder.command(&format!("{SMALL} --load holed.jpg"))).end().refused(1, "damaged", "JPEG");

    let mut vast = whole.clone();
    let frame_header = whole.windows(2).position(|pair| pair == [0xff, 0xc0]).unwrap();
    vast[frame_header + 5..][..4].copy_from_slice(&[0x50, 0, 0x50, 0]);
    folder.write("vast.jpg", vast);
    start(&mut folder.command(&format!("{SMALL} --load vast.jpg"))).end().refused(1, "20480 × 20480", "JPEG");
}

#[test]
fn an_mp4_has_every_frame_and_without_ffmpeg_is_refused_before_any_work() {
    let folder = Folder::new();
    let arguments = format!("{SMALL} --frames 7 --out pool.mp4");
    start(folder.command(&arguments).env("PATH", folder.path(""))).end().refused(1, "needs ffmpeg", "install");
    assert!(folder.names().is_empty());
    if Command::new("ffmpeg").arg("-version").output().is_err() {
        return cannot_run("ffmpeg is not installed");
    }
    folder.run(&arguments);
    let mut decode = Command::new("ffmpeg");
    decode.arg("-i").arg(folder.path("pool.mp4")).args(["-f", "rawvideo", "-pix_fmt", "gray", "-"]);
    assert_eq!(start(&mut decode).end().stdout.len(), 7 * 32 * 20);
}
