//! Files in and out.

use vkhip::half::f16;

use crate::support::{Folder, error, names_in, npy, start};

const STILL: &str = "--set rain=0 --set dt=0 --precision f32";

/// Whole numbers that every type holds, with no symmetry.
fn value(y: usize, x: usize) -> u8 {
    ((3 * y + x * x) % 100) as u8
}

#[test]
fn every_ordinary_npy_of_one_field_loads_as_that_field() {
    let folder = Folder::new();
    let expected: Vec<_> = (0..400).map(|cell| f64::from(value(cell / 20, cell % 20))).collect();
    type Encode = fn(u8) -> Vec<u8>;
    let variants: [(&str, bool, &str, Encode); 9] = [
        ("<f4", false, "20, 20", |v| f32::from(v).to_le_bytes().into()),
        (">f8", false, "20, 20", |v| f64::from(v).to_be_bytes().into()),
        ("<f2", true, "20, 20", |v| f16::from(v).to_le_bytes().into()),
        ("<f8", true, "1, 20, 20, 1", |v| f64::from(v).to_le_bytes().into()),
        ("|u1", false, "20, 1, 20", |v| vec![v]),
        (">i2", false, "20, 20", |v| i16::from(v).to_be_bytes().into()),
        ("<i8", false, "20, 20", |v| i64::from(v).to_le_bytes().into()),
        ("<u4", false, "20, 20", |v| u32::from(v).to_le_bytes().into()),
        ("<c8", false, "20, 20", |v| [f32::from(v).to_le_bytes(), [0; 4]].concat()),
    ];
    for (descr, fortran, shape, encode) in variants {
        let data = (0..400).flat_map(|i| encode(if fortran { value(i % 20, i / 20) } else { value(i / 20, i % 20) }));
        folder.write("in.npy", npy(descr, fortran, shape, data));
        assert!(error(&folder.dump(&format!("--load in.npy {STILL}")), &expected) < 2e-6, "{descr} {fortran} {shape}");
    }
    // A dump loads again, even onto itself.
    assert!(error(&folder.dump(&format!("--load dump.npy {STILL}")), &expected) < 4e-6);
}

#[test]
fn a_bad_file_is_told_what_is_wrong_with_it() {
    let folder = Folder::new();
    let zeros = |count| vec![0; count];
    let with = |bad: f32| (0..256).flat_map(move |cell| if cell == 37 { bad } else { 0.0 }.to_le_bytes());
    for (bytes, cause) in [
        (npy("<f4", false, "16, 16", with(f32::NAN)), "at [2, 5]"),
        (npy("<f4", true, "16, 16", with(f32::INFINITY)), "at [5, 2]"),
        (npy("<c8", false, "16, 16", with(1.0).chain(with(0.0))), "at [1, 2] is complex"),
        (npy("<f4", false, "16, 16", zeros(1000)), "cut off"),
        (npy("<f4", false, "8192, 8192", zeros(4)), "cut off"),
        (npy("<f4", false, "16, 16", [])[..40].to_vec(), "cut off"),
        (npy("<f4", false, "16, 32", zeros(2048)), "shape is [16, 32]"),
        (npy("<f4", false, "256,", zeros(1024)), "shape is [256]"),
        (npy("<f4", false, "4, 4", zeros(64)), "shape is [4, 4]"),
        (npy("<f4", false, "99999999999, 99999999999", []), "absurd"),
        (npy("<U3", false, "16, 16", zeros(3072)), "its type is <U3"),
        (npy("<f4", false, "sixteen", []), "header is damaged"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "claims 4294967295 bytes"),
        (b"\x89PNG\r\n\x1a\n\0\0".to_vec(), "cannot load in.npy"),
        (b"1,2,3".to_vec(), "not an .npy, a PNG or a JPEG"),
        (vec![], "not an .npy"),
    ] {
        folder.write("in.npy", bytes);
        start(&mut folder.command("render --load in.npy")).end().refused(1, cause, "numpy.save");
    }
    folder.write_field("in.npy", 16, |_, _| 0.0);
    start(&mut folder.command("render --load in.npy --size 32")).end().refused(
        2,
        "the loaded field is 16 × 16",
        "leave --size out",
    );
}

#[test]
fn a_picture_loads_the_same_in_any_colour_type_and_white_is_high() {
    let folder = Folder::new();
    let grey = image::DynamicImage::from(image::GrayImage::from_fn(48, 32, |x, y| {
        [if x < 24 && y < 16 { 255 } else { 0 }].into()
    }));
    let load = |name: &str, picture: image::DynamicImage| {
        picture.save(folder.path(name)).unwrap();
        folder.dump(&format!("--load {name} --size 16 {STILL}"))
    };
    let heights = load("grey.png", grey.clone());
    assert!((heights[2 * 16 + 2] - 0.003).abs() < 1e-4 && (heights[2 * 16 + 13] + 0.001).abs() < 1e-4);
    let expected: Vec<_> = heights.iter().map(|&height| f64::from(height)).collect();
    assert!(error(&load("deep.png", grey.to_rgba16().into()), &expected) < 1e-5);
    assert!(error(&load("grey.jpg", grey.clone()), &expected) < 0.03);
    assert!(error(&load("photo.jpg", grey.to_rgb8().into()), &expected) < 0.03);
}

#[test]
fn a_sequence_and_a_video_hold_the_frames_that_single_renders_give() {
    let (folder, common) = (Folder::new(), "render --size 64 --resolution 51x31 --set steps=8 --frames 3");
    folder.run(&format!("{common} --out last.png"));
    folder.run(&format!("{common} --out frames/%04d.png"));
    assert_eq!(names_in(&folder.path("frames")), ["0000.png", "0001.png", "0002.png"]);
    let last = folder.picture("last.png");
    assert!(folder.picture("frames/0002.png") == last && folder.picture("frames/0001.png") != last);

    let video = folder.run(&format!("{common} --out -")).stdout;
    let (header, pixels) = (b"YUV4MPEG2 W51 H31 F60:1 Ip A1:1 C444 XCOLORRANGE=LIMITED\n", 51 * 31);
    let frames: Vec<_> = video
        .strip_prefix(header)
        .unwrap()
        .chunks(6 + 3 * pixels)
        .map(|frame| frame.strip_prefix(b"FRAME\n").unwrap())
        .collect();
    assert_eq!(frames.len(), 3);
    for (index, pixel) in last.pixels().enumerate() {
        let [y, cb, cr] = [0, 1, 2].map(|plane| f32::from(frames[2][plane * pixels + index]));
        let (red, blue) = (1.164 * (y - 16.0) + 1.596 * (cr - 128.0), 1.164 * (y - 16.0) + 2.017 * (cb - 128.0));
        assert!((red - f32::from(pixel[0])).abs() < 2.0 && (blue - f32::from(pixel[2])).abs() < 2.0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_renders_a_picture_and_says_where() {
    for display in ["", ":9999"] {
        let folder = Folder::new();
        let ended =
            start(folder.command("--validate --size 16 --resolution 64x40").env("DISPLAY", display)).end().succeeded();
        assert!(
            ended.text().starts_with("wrote vkhip.png") && ended.text().contains("there is no display"),
            "{}",
            ended.text()
        );
        assert_eq!((folder.names(), folder.picture("vkhip.png").dimensions()), (vec!["vkhip.png".into()], (64, 40)));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_a_link_stays_a_link() {
    let folder = Folder::new();
    let ended = start(&mut folder.command("render --size 16 --resolution 8x8 --out /dev/full")).end();
    assert!(
        ended.status == Some(1) && ended.stderr.contains("No space left") && ended.stderr.contains("help: make room"),
        "{ended:?}"
    );

    folder.write("real.png", "old");
    std::os::unix::fs::symlink("real.png", folder.path("link.png")).unwrap();
    folder.run("render --size 16 --resolution 8x8 --out link.png");
    assert!(folder.path("link.png").is_symlink() && folder.picture("real.png").dimensions() == (8, 8));
    assert_eq!(folder.names(), ["link.png", "real.png"]);
}
