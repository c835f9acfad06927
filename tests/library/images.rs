//! Shared images and rings of them, on every path.

use vkhip::ErrorKind::{InvalidArgument, Unsupported};
use vkhip::ash::vk::{Format, ImageLayout, ImageUsageFlags as Usage};
use vkhip::hip::{Region, Stream};
use vkhip::{Context, Flow, ImageDesc, ImagePath, ImageRing, Memory, RingDesc, SharedImage};

use crate::formats::{FORMATS, USES};
use crate::support::{assert_refused, modes, validated};

fn pattern(len: usize, seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.u8(8..120)).collect()
}

/// Passes a pattern each way through one slot, and checks that each side first finds what the other left.
pub fn both_ways(context: &Context, desc: RingDesc<vkhip::Images>, pixel: usize) -> vkhip::Result<ImageRing<u8>> {
    let stream = Stream::new(context.hip())?;
    let mut ring = ImageRing::<u8>::new(context, &stream, &desc.slots(1).flow(Flow::Both))?;
    let mut left = None;
    for seed in [1, 2] {
        let turn = ring.stream_turn()?;
        let extent @ [row, rows] = [turn.size()[0] as usize * pixel, turn.size()[1] as usize];
        let (mut seen, sent) = (vec![1; row * rows], pattern(row * rows, seed));
        stream.download_region(&mut seen, turn.slice(), Region::new_2d(extent, row, turn.pitch()))?;
        assert!(seen == left.take().unwrap_or(vec![0; row * rows]), "the stream's view of {desc:?}");
        stream.upload_region(turn.slice(), &sent, Region::new_2d(extent, turn.pitch(), row))?;
        turn.hand_over()?;
        assert!(ring.vulkan_turn()?.read()? == sent, "Vulkan's view of {desc:?}");
        ring.stream_turn()?.hand_over()?;
        ring.vulkan_turn()?.write(left.insert(pattern(row * rows, !seed)))?;
    }
    Ok(ring)
}

#[test]
fn odd_sizes_arrive_whole_on_every_path_and_in_every_layout() {
    validated(|context| {
        let layouts = [ImageLayout::GENERAL, ImageLayout::SHADER_READ_ONLY_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL];
        for (size, layout) in [[1, 1], [801, 701], [1366, 768]].into_iter().zip(layouts) {
            for &path in ImagePath::ALL {
                let image = ImageDesc::new(size, Format::R8G8B8A8_UNORM).layout(layout).path(path);
                let ring = both_ways(&context, RingDesc::images(image), 4).unwrap();
                assert_eq!((ring.path(), ring.memory()), (path, path.memory()));
            }
        }
    });
}

/// With `--nocapture` it prints the table of `docs/images.md`.
#[test]
fn every_format_and_use_arrives_whole_or_is_refused_by_name() {
    validated(|context| {
        for (format, pixel) in FORMATS {
            let mut row = format!("{format:?}");
            for usage in USES {
                let image = ImageDesc::new([37, 5], format).usage(usage);
                let mut best = None;
                for &path in ImagePath::ALL.iter().rev() {
                    match both_ways(&context, RingDesc::images(image.path(path)), pixel) {
                        Ok(_) => best = Some(path),
                        result => assert_refused(result, Unsupported, &format!("{format:?}")),
                    }
                }
                assert!(best.is_some() || usage == Usage::STORAGE, "{image:?}");
                assert_eq!(SharedImage::<u8>::new(&context, &image).ok().map(|image| image.path()), best);
                row += &best.map_or(" | none".into(), |path| format!(" | {path}"));
            }
            println!("{row}");
        }
    });
}

#[test]
fn each_direction_works_alone_in_every_sync_mode() {
    validated(|context| {
        let stream = Stream::new(context.hip()).unwrap();
        for (sync, _) in modes(&context).into_iter().filter(|(_, memory)| *memory == Memory::Shared) {
            for &path in ImagePath::ALL {
                let desc = RingDesc::images(ImageDesc::new([3, 2], Format::R32_UINT).path(path)).sync(sync).slots(2);
                let mut there = ImageRing::<u32>::new(&context, &stream, &desc).unwrap();
                let mut back = ImageRing::<u32>::new(&context, &stream, &desc.flow(Flow::ToStream)).unwrap();
                for frame in 1..6 {
                    let turn = there.stream_turn().unwrap();
                    stream.fill(turn.slice(), frame).and_then(|()| turn.hand_over()).unwrap();
                    assert_eq!(there.vulkan_turn().unwrap().read().unwrap(), [frame; 6]);
                    back.vulkan_turn().unwrap().write(&[0, 0, 0, frame, 7, 8]).unwrap();
                    let turn = back.stream_turn().unwrap();
                    assert_eq!(stream.download(turn.slice()).unwrap()[turn.pitch()..], [frame, 7, 8]);
                }
            }
        }
    });
}

#[test]
fn what_cannot_be_an_image_is_refused() {
    validated(|context| {
        let (stream, plain) = (Stream::new(context.hip()).unwrap(), ImageDesc::new([4, 4], Format::R32_SFLOAT));
        let make = |desc| SharedImage::<f32>::new(&context, &desc);
        assert_refused(
            make(ImageDesc::new([4, 4], Format::R8G8B8_UNORM)),
            Unsupported,
            "R8G8B8_UNORM cannot be shared",
        );
        assert_refused(make(ImageDesc::new([4, 4], Format::R16_SFLOAT)), InvalidArgument, "has 2 bytes");
        assert_refused(make(ImageDesc::new([0, 4], Format::R32_SFLOAT)), Unsupported, "not 0 × 4");
        assert_refused(make(ImageDesc::new([4, u32::MAX], Format::R32_SFLOAT)), Unsupported, "pixels a side");
        assert_refused(make(plain.usage(Usage::DEPTH_STENCIL_ATTACHMENT)), Unsupported, "DEPTH_STENCIL_ATTACHMENT");
        assert_refused(
            make(plain.layout(ImageLayout::COLOR_ATTACHMENT_OPTIMAL)),
            InvalidArgument,
            "cannot be in the layout",
        );
        let disagreeing = RingDesc::images(plain.path(ImagePath::Linear)).memory(Memory::Staged);
        assert_refused(ImageRing::<f32>::new(&context, &stream, &disagreeing), InvalidArgument, "disagree");
    });
}
