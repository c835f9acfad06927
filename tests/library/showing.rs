//! `VulkanTurn::show`.

use bytemuck::Pod;
use vkhip::ErrorKind::{InvalidArgument, Unsupported};
use vkhip::ash::vk::{Format, ImageLayout};
use vkhip::display::Canvas;
use vkhip::half::f16;
use vkhip::hip::Stream;
use vkhip::{Context, ImageDesc, ImagePath, ImageRing, Ring, RingDesc};

use crate::support::{assert_refused, modes, validated};

#[test]
fn a_buffer_is_stretched_over_the_frame_in_every_mode() {
    validated(|context| {
        let (stream, mut canvas) =
            (Stream::new(context.hip()).unwrap(), Canvas::new(context.vulkan(), [8, 12]).unwrap());
        for (sync, memory) in modes(&context) {
            let mut ring =
                Ring::<[u8; 4]>::new(&context, &stream, &RingDesc::new(6).sync(sync).memory(memory)).unwrap();
            for frame in 0..5 {
                let turn = ring.stream_turn().unwrap();
                stream.fill(turn.slice(), [frame, 2, 3, 255]).unwrap();
                stream.fill(turn.slice().slice(5..).unwrap(), [200, frame, 0, 255]).unwrap();
                turn.hand_over().unwrap();
                canvas.draw(|frame| ring.vulkan_turn()?.show(frame, [2, 3])).unwrap();
            }
            let picture = canvas.picture().unwrap();
            assert_eq!([7, 95].map(|at| picture.pixels()[at]), [[4, 2, 3, 255], [200, 4, 0, 255]], "{sync} {memory}");
            ring.stream_turn().unwrap().hand_over().unwrap();
            assert_refused(canvas.draw(|frame| ring.vulkan_turn()?.show(frame, [7, 1])), InvalidArgument, "7 × 1");
        }
    });
}

#[test]
fn a_buffer_of_floats_is_shown_by_its_values_or_refused() {
    fn shown<T: Pod>(context: &Context, pixel: T) -> vkhip::Result<[u8; 4]> {
        let (stream, mut canvas) = (Stream::new(context.hip())?, Canvas::new(context.vulkan(), [2, 3])?);
        let mut ring = Ring::<T>::new(context, &stream, &RingDesc::new(6))?;
        let turn = ring.stream_turn()?;
        stream.upload(turn.slice(), &[pixel; 6])?;
        turn.hand_over()?;
        canvas.draw(|frame| ring.vulkan_turn()?.show(frame, [2, 3]))?;
        Ok(canvas.picture()?.pixels()[5])
    }
    validated(|context| {
        let (wanted, floats) = ([255, 51, 102, 255], [1.0, 0.2, 0.4, 1f32]);
        assert_eq!(shown(&context, floats).unwrap(), wanted);
        assert_eq!(shown(&context, floats.map(f16::from_f32)).unwrap(), wanted);
        assert_eq!(shown(&context, u32::from_le_bytes(wanted)).unwrap(), wanted);
        assert_refused(shown(&context, 0.5f32), Unsupported, "a buffer of f32");
        assert_refused(shown(&context, [0u16; 4]), Unsupported, "a buffer of [u16; 4]");
    });
}

fn shown<T: Pod>(context: &Context, image: ImageDesc, pixel: T) -> vkhip::Result<[u8; 4]> {
    let (stream, mut canvas) = (Stream::new(context.hip())?, Canvas::new(context.vulkan(), [9, 4])?);
    let mut ring = ImageRing::<T>::new(context, &stream, &RingDesc::images(image))?;
    let turn = ring.stream_turn()?;
    stream.upload(turn.slice(), &vec![pixel; turn.slice().len()])?;
    turn.hand_over()?;
    canvas.draw(|frame| ring.vulkan_turn()?.show(frame))?;
    Ok(canvas.picture()?.pixels()[35])
}

#[test]
fn an_images_values_are_shown_as_they_are() {
    validated(|context| {
        let (wanted, floats) = ([255, 51, 102, 255], [1.0, 0.2, 0.4, 1f32]);
        for path in [None, Some(ImagePath::Copied), Some(ImagePath::Staged)] {
            let image =
                |format| ImageDesc::new([5, 3], format).path(path).layout(ImageLayout::SHADER_READ_ONLY_OPTIMAL);
            assert_eq!(shown(&context, image(Format::R8G8B8A8_SRGB), wanted).unwrap(), wanted);
            assert_eq!(shown(&context, image(Format::B8G8R8A8_UNORM), [102u8, 51, 255, 255]).unwrap(), wanted);
            assert_eq!(shown(&context, image(Format::R16G16B16A16_SFLOAT), floats.map(f16::from_f32)).unwrap(), wanted);
            assert_eq!(shown(&context, image(Format::R32G32B32A32_SFLOAT), floats).unwrap(), wanted);
            assert_refused(shown(&context, image(Format::R8G8B8A8_UINT), wanted), Unsupported, "cannot be shown");
        }
    });
}
