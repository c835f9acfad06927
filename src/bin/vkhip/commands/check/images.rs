//! Patterns through shared images, in both directions, at sizes where a wrong pitch or tiling shows.

use vkhip::ash::vk::{self, ImageUsageFlags as Usage};
use vkhip::hip::{Region, Stream};
use vkhip::{Context, ErrorKind, Flow, ImageDesc, ImagePath, ImageRing, Result, RingDesc, SyncMode};

use super::outcome::Outcome;
use super::sides::Stamps;

/// The test images: each one's name, usage, size, format, and words per pixel.
const IMAGES: [(&str, Usage, [u32; 2], vk::Format, usize); 3] = [
    ("sampled", Usage::SAMPLED, [801, 701], vk::Format::B8G8R8A8_UNORM, 1),
    ("storage", Usage::STORAGE, [1, 1], vk::Format::R32G32B32A32_SFLOAT, 4),
    ("drawn on", Usage::COLOR_ATTACHMENT, [1366, 768], vk::Format::R16G16B16A16_SFLOAT, 2),
];

pub fn check(context: &Context, path: ImagePath) -> Result<Outcome> {
    let (mut passed, mut refusal) = (Vec::new(), None);
    for (name, usage, size @ [width, height], format, words) in IMAGES {
        let image = ImageDesc::new(size, format).usage(usage).path(path);
        match wrong_reader(context, image, [width as usize * words, height as usize]) {
            Ok(None) => passed.push(name),
            Ok(Some(reader)) => {
                return Ok(Outcome::judge(
                    false,
                    format!("{reader} read wrong pixels from {format:?}, {width} × {height}"),
                ));
            }
            Err(error) if error.kind() == ErrorKind::Unsupported => refusal = Some(error),
            Err(error) => return Err(error),
        }
    }
    match refusal {
        Some(error) if passed.is_empty() => Err(error),
        Some(error) => Ok(Outcome::pass(format!("every pixel right when {}; {}", passed.join(" or "), error.cause()))),
        None => Ok(Outcome::pass(format!("every pixel right when {}", passed.join(" or ")))),
    }
}

/// Makes a round trip, and says which side first saw something wrong.
fn wrong_reader(context: &Context, image: ImageDesc, extent @ [row, rows]: [usize; 2]) -> Result<Option<&'static str>> {
    let stream = Stream::new(context.hip())?;
    let desc = RingDesc::images(image).slots(1).flow(Flow::RoundTrip).sync(SyncMode::Host);
    let mut ring = ImageRing::<u32>::new(context, &stream, &desc)?;
    // The masks make each word an ordinary number in every format, so that any kind of copy preserves it.
    let mut random = fastrand::Rng::with_seed(Stamps::new().of(0).into());
    let mut pattern = || Vec::from_iter((0..row * rows).map(|_| random.u32(..) & 0x3f3f_3f3f | 0x0808_0808));
    let there = pattern();
    let back = pattern();
    let mut seen = vec![0; row * rows];

    ring.vulkan_turn()?.write(&there)?;
    let turn = ring.stream_turn()?;
    stream.download_region(&mut seen, turn.slice(), Region::new_2d(extent, row, turn.pitch()))?;
    stream.upload_region(turn.slice(), &back, Region::new_2d(extent, turn.pitch(), row))?;
    turn.hand_over()?;
    let returned = ring.return_turn()?.read()?;
    Ok((seen != there).then_some("the stream").or((returned != back).then_some("Vulkan")))
}
