//! Drawing with no window, and saving what was drawn. Windows are tested in `tests/app/display.rs`.

use std::io::Cursor;

use vkhip::Error;
use vkhip::ErrorKind::{InvalidArgument, Io, Unsupported};
use vkhip::display::{Canvas, Picture, Video};

use crate::support::{assert_refused, validated};

#[test]
fn the_last_frame_is_what_is_read_through_resizing_and_a_callback_that_fails() {
    validated(|context| {
        let mut canvas = Canvas::new(context.vulkan(), [5, 3]).unwrap();
        assert_eq!(canvas.picture().unwrap().pixels(), [[0; 4]; 15]);
        for level in 1..=20u8 {
            let drawn = canvas.draw(|frame| {
                assert!(frame.number() - frame.finished() < 3 && !frame.is_presented());
                frame.clear([f32::from(level) / 255.0, 0.0, 1.0, 1.0])
            });
            drawn.unwrap();
        }
        let failed = canvas.draw(|frame| frame.clear([1.0; 4]).and(Err(Error::new(Io, "on purpose", "none"))));
        assert_refused(failed, Io, "on purpose");
        canvas.draw(|_| Ok(())).unwrap();
        assert_eq!(canvas.picture().unwrap().pixels(), [[20, 0, 255, 255]; 15]);

        assert_refused(canvas.resize([0, 3]), Unsupported, "not 0 × 3");
        assert_refused(canvas.resize([1, u32::MAX]), Unsupported, "pixels a side");
        canvas.resize([801, 7]).unwrap();
        canvas.draw(|frame| frame.clear([0.0, 1.0, 0.0, 1.0])).unwrap();
        assert_eq!(canvas.picture().unwrap(), Picture::new([801, 7], vec![[0, 255, 0, 255]; 801 * 7]).unwrap());
    });
}

#[test]
fn a_picture_is_saved_as_an_opaque_png() {
    let (folder, pixels) = (tempfile::tempdir().unwrap(), vec![[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]);
    assert_refused(Picture::new([2, 2], pixels.clone()), InvalidArgument, "3 pixels are no picture of 2 × 2");
    let picture = Picture::new([1, 3], pixels).unwrap();
    picture.save(folder.path().join("a.png")).unwrap();
    assert_refused(picture.save(folder.path().join("nowhere/a.png")), Io, "nowhere/a.png");

    let bytes = std::fs::read(folder.path().join("a.png")).unwrap();
    let (mut decoder, mut rgb) = (png::Decoder::new(Cursor::new(bytes)).read_info().unwrap(), [0; 9]);
    let info = decoder.next_frame(&mut rgb).unwrap();
    assert_eq!((info.width, info.height, rgb), (1, 3, [1, 2, 3, 5, 6, 7, 9, 10, 11]));
}

#[test]
fn a_video_has_one_header_and_one_size() {
    let folder = tempfile::tempdir().unwrap();
    let mut video = Video::create(folder.path().join("a.y4m")).unwrap();
    let pixel = |colour| Picture::new([1, 1], vec![colour]).unwrap();
    video.write(&pixel([255; 4])).unwrap();
    assert_refused(video.write(&Picture::new([2, 1], vec![[0; 4]; 2]).unwrap()), InvalidArgument, "this picture 2 × 1");
    video.write(&pixel([255, 0, 0, 255])).unwrap();

    // White and red, as BT.601 lists them.
    let header = b"YUV4MPEG2 W1 H1 F60:1 Ip A1:1 C444 XCOLORRANGE=LIMITED\n";
    let expected = [&header[..], b"FRAME\n", &[235, 128, 128], b"FRAME\n", &[81, 90, 240]].concat();
    assert_eq!(std::fs::read(folder.path().join("a.y4m")).unwrap(), expected);
}
