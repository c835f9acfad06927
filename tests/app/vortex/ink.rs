//! The vortex's ink, as it is drawn.

use image::RgbImage;

use crate::desktop::changed;
use crate::support::{Folder, start};

fn picture(folder: &Folder, arguments: &str) -> RgbImage {
    folder.run(&format!("render --scene vortex --size 32 --resolution 160x120 {arguments}"));
    folder.picture("vkhip.png")
}

/// The share of the pixels that have a strong colour.
fn vivid(picture: &RgbImage) -> f64 {
    let is_vivid = |pixel: &&image::Rgb<u8>| pixel.0.iter().max().unwrap() - pixel.0.iter().min().unwrap() > 60;
    picture.pixels().filter(is_vivid).count() as f64 / picture.pixels().len() as f64
}

#[test]
fn a_seed_gives_the_same_picture_through_any_handoff_and_another_seed_another() {
    let folder = Folder::new();
    let first = picture(&folder, "--frames 12");
    assert!(first == picture(&folder, "--frames 12 --slots 1 --sync host --memory staged"));
    assert!(changed(&first, &picture(&folder, "--frames 12 --seed 2")).len() > 500);
}

#[test]
fn the_plumes_are_colourful_in_their_first_frame_and_after_a_long_time() {
    let folder = Folder::new();
    let [early, late] = ["--frames 1", "--frames 1 --set dt=30"]
        .map(|when| vivid(&picture(&folder, &format!("--set flow=plumes {when}"))));
    assert!(early > 0.06 && late > 0.1, "{early} and {late}");
}

#[test]
fn the_view_follows_the_flow_unless_it_is_set() {
    let folder = Folder::new();
    folder.run("render --scene vortex --size 32 --set flow=knot --resolution 8x8 --dump knot.npy");
    for (flow, usual, other) in [
        ("--set flow=knot", "ink", "vortices"),
        ("--set flow=taylor-green", "vortices", "ink"),
        ("--load knot.npy", "vortices", "ink"),
    ] {
        let [auto, usual, other] =
            ["auto", usual, other].map(|view| picture(&folder, &format!("{flow} --frames 1 --set view={view}")));
        assert!(auto == usual && changed(&auto, &other).len() > 200, "{flow}");
    }
    let loaded = folder.run("render --scene vortex --load knot.npy --resolution 8x8");
    assert!(loaded.stderr.contains("no ink and no sources"), "{loaded:?}");
}

#[test]
fn an_orbit_ends_where_a_camera_can_be_put() {
    let (folder, still) = (Folder::new(), "--set flow=knot --set dt=0 --frames 3");
    let turned = picture(&folder, &format!("{still} --camera -20,30,2.5 --orbit 90"));
    assert!(changed(&turned, &picture(&folder, &format!("{still} --camera 70,30,2.5"))).len() < 10);
    assert!(changed(&turned, &picture(&folder, &format!("{still} --camera -20,30,2.5"))).len() > 200);
    // The eye is within the ink.
    assert!(vivid(&picture(&folder, "--frames 1 --camera 0,90,0.6")) > 0.02);
    for wrong in ["1,2", "0,91,2", "0,0,9", "nan,0,2"] {
        start(&mut folder.command(&format!("render --camera {wrong}"))).end().refused(
            2,
            "a pitch from -90 to 90",
            "--help",
        );
    }
}

#[test]
fn a_windows_error_names_the_scenes_that_would_take_the_key_the_size_or_the_file() {
    let folder = Folder::new();
    folder.write_field("square.npy", 16, |x, _| x);
    for (arguments, status, cause, scenes) in [
        ("--set rain=1", 2, "no key \"rain\"", "--scene ripple would"),
        ("--size 1024", 2, "vortex has no size 1024", "--scene ripple or fluid or quantum or testcard would"),
        ("--load square.npy", 1, "not [3, N, N, N]", "--scene ripple or fluid or quantum would"),
    ] {
        start(&mut folder.command(arguments)).end().refused(status, cause, scenes);
    }
}
