//! Rings on wgpu's device, and each way in which wgpu could spoil one. Any warning in the log fails a test, and wgpu logs
//! what Vulkan's validation says.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use vkhip::ErrorKind::{DeviceLost, InvalidArgument, Unsupported};
use vkhip::hip::Stream;
use vkhip::{ContextDesc, Flow, ImagePath, ImageRing, Memory, Ring, RingDesc, SyncMode};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::version::{Gpu, api as wgpu, image_desc};
use crate::alone::alone_with;
use crate::support::{assert_refused, backends, modes, on_gpu, pause, validated, warnings};

/// wgpu takes its order to validate from the environment, so each test has a process of its own.
fn with_gpu(test: impl FnOnce(&Gpu, &Stream)) {
    let validating = |command: &mut std::process::Command| _ = command.env("WGPU_VALIDATION", "1");
    alone_with(validating, || {
        let before = warnings();
        let gpu = Gpu::with(&ContextDesc::new().backends(backends()), &Default::default()).unwrap();
        assert!(is_validated(&gpu), "Vulkan's validation layer is not loaded");
        test(&gpu, &Stream::new(gpu.context().hip()).unwrap());
        drop(gpu);
        assert_eq!(warnings(), before);
    });
}

/// Only the layer implements this extension.
fn is_validated(gpu: &Gpu) -> bool {
    let device = gpu.context().vulkan();
    let instance = device.instance();
    // SAFETY: the instance is live, and the function is only looked up.
    unsafe { instance.entry().get_instance_proc_addr(instance.raw().handle(), c"vkCreateValidationCacheEXT".as_ptr()) }
        .is_some()
}

#[test]
fn on_the_cpu_wgpu_never_touches_the_streams_memory() {
    with_gpu(|gpu, stream| {
        let expected = if on_gpu() { Memory::Shared } else { Memory::Staged };
        let image = image_desc([2, 2], TextureFormat::R32Uint, TextureUsages::COPY_SRC).unwrap();
        assert_eq!(Ring::<u32>::new(gpu.context(), stream, &RingDesc::new(1)).unwrap().memory(), expected);
        assert_eq!(ImageRing::<u32>::new(gpu.context(), stream, &RingDesc::images(image)).unwrap().memory(), expected);
    });
}

fn usable_modes(gpu: &Gpu) -> Vec<(SyncMode, Memory)> {
    modes(gpu.context()).into_iter().filter(|&(_, memory)| on_gpu() || memory == Memory::Staged).collect()
}

fn commands(gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> [wgpu::CommandBuffer; 1] {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    record(&mut encoder);
    [encoder.finish()]
}

fn readable(gpu: &Gpu, words: u64) -> wgpu::Buffer {
    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4 * words,
        usage,
        mapped_at_creation: false,
    })
}

fn read(gpu: &Gpu, buffer: &wgpu::Buffer) -> Vec<u32> {
    let (sender, mapped) = std::sync::mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    mapped.recv().unwrap().unwrap();
    let words = bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..).unwrap());
    buffer.unmap();
    words
}

fn stamp<K>(ring: &mut Ring<u32, K>, stream: &Stream, frame: u32) {
    let turn = ring.stream_turn().unwrap();
    stream.fill(turn.slice(), frame).and_then(|()| turn.hand_over()).unwrap();
}

fn first_row(texture: &wgpu::Texture, to: &wgpu::Buffer, encoder: &mut wgpu::CommandEncoder) {
    let to = wgpu::TexelCopyBufferInfo { buffer: to, layout: Default::default() };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), to, wgpu::Extent3d { height: 1, ..texture.size() });
}

fn pass(texture: &wgpu::Texture, encoder: &mut wgpu::CommandEncoder) {
    let (view, load) = (texture.create_view(&Default::default()), wgpu::LoadOp::Clear(wgpu::Color::RED));
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let colour = wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(colour)], ..Default::default() });
}

#[test]
fn frames_stay_in_order_while_wgpu_makes_submits_of_its_own() {
    with_gpu(|gpu, stream| {
        for (sync, memory) in usable_modes(gpu) {
            let desc = RingDesc::new(1).sync(sync).memory(memory).slots(1);
            let (mut ring, log) = (Ring::<u32>::new(gpu.context(), stream, &desc).unwrap(), readable(gpu, 60));
            let (slots, other, done) = (gpu.buffers(&ring).unwrap(), readable(gpu, 1), AtomicBool::new(false));
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    while !done.load(SeqCst) {
                        gpu.queue().write_buffer(&other, 0, &[0; 4]);
                        gpu.queue().on_submitted_work_done(|| {});
                        std::thread::sleep(std::time::Duration::from_micros(100));
                    }
                });
                for frame in 0..60 {
                    pause(stream, u64::from(frame % 8 == 0));
                    stamp(&mut ring, stream, frame);
                    let copy = commands(gpu, |encoder| {
                        encoder.copy_buffer_to_buffer(&slots[0], 0, &log, 4 * u64::from(frame), 4)
                    });
                    gpu.submit(ring.vulkan_turn().unwrap(), copy).unwrap();
                }
                done.store(true, SeqCst);
            });
            assert_eq!(read(gpu, &log), Vec::from_iter(0..60), "{desc:?}");
        }
    });
}

#[test]
fn wgpu_never_clears_what_the_stream_wrote_even_after_a_use_out_of_turn() {
    with_gpu(|gpu, stream| {
        let image = image_desc([5, 3], TextureFormat::Rgba8Unorm, TextureUsages::RENDER_ATTACHMENT).unwrap();
        // Not every driver draws on a linear image, so the first is whichever works best.
        for path in [None, on_gpu().then_some(ImagePath::Copied), Some(ImagePath::Staged)] {
            let desc = RingDesc::images(image.path(path)).slots(1).flow(Flow::Both);
            let (mut ring, row) = (ImageRing::<u32>::new(gpu.context(), stream, &desc).unwrap(), readable(gpu, 5));
            let texture = gpu.textures(&ring).unwrap().remove(0);
            assert_eq!(gpu.textures(&ring).unwrap(), std::slice::from_ref(&texture));
            for frame in [1, 2] {
                stamp(&mut ring, stream, frame);
                let work = commands(gpu, |encoder| {
                    first_row(&texture, &row, encoder);
                    pass(&texture, encoder);
                });
                gpu.submit(ring.vulkan_turn().unwrap(), work).unwrap();
                assert_eq!(read(gpu, &row), [frame; 5], "{path:?}");
                gpu.queue().submit(commands(gpu, |encoder| first_row(&texture, &row, encoder)));
            }
            ring.stream_turn().unwrap().hand_over().unwrap();
            gpu.submit(ring.vulkan_turn().unwrap(), commands(gpu, |encoder| pass(&texture, encoder))).unwrap();
            assert_eq!(stream.download(ring.stream_turn().unwrap().slice()).unwrap()[..5], [0xff00_00ff; 5]);
        }
    });
}

#[test]
fn a_slots_handle_may_outlive_its_ring() {
    with_gpu(|gpu, stream| {
        let mut ring = Ring::<u32>::new(gpu.context(), stream, &RingDesc::new(2)).unwrap();
        let image = image_desc([2, 2], TextureFormat::R32Uint, TextureUsages::COPY_SRC).unwrap();
        let images = ImageRing::<u32>::new(gpu.context(), stream, &RingDesc::images(image)).unwrap();
        let (buffer, texture) = (gpu.buffers(&ring).unwrap().remove(0), gpu.textures(&images).unwrap().remove(0));
        stamp(&mut ring, stream, 7);
        gpu.submit(ring.vulkan_turn().unwrap(), []).unwrap();
        drop((ring, images));

        let seen = readable(gpu, 4);
        gpu.queue().submit(commands(gpu, |encoder| {
            first_row(&texture, &seen, encoder);
            encoder.copy_buffer_to_buffer(&buffer, 0, &seen, 8, 8);
        }));
        drop((buffer, texture));
        assert_eq!(read(gpu, &seen), [0, 0, 7, 7]);
    });
}

#[test]
fn what_wgpu_refuses_is_an_error_and_the_ring_goes_on() {
    with_gpu(|gpu, stream| {
        for (sync, memory) in usable_modes(gpu) {
            let desc = RingDesc::new(1).slots(1).sync(sync).memory(memory);
            let (mut ring, seen) = (Ring::<u32>::new(gpu.context(), stream, &desc).unwrap(), readable(gpu, 1));
            let (slot, gone) = (gpu.buffers(&ring).unwrap().remove(0), readable(gpu, 1));
            let copy_to = |to| commands(gpu, |encoder| encoder.copy_buffer_to_buffer(&slot, 0, to, 0, 4));
            let doomed = copy_to(&gone);
            gone.destroy();
            stamp(&mut ring, stream, 1);
            assert_refused(gpu.submit(ring.vulkan_turn().unwrap(), doomed), InvalidArgument, "destroyed");
            stamp(&mut ring, stream, 2);
            assert_refused(ring.vulkan_turn().unwrap().read(), InvalidArgument, "belongs to wgpu");
            stamp(&mut ring, stream, 3);
            gpu.submit(ring.vulkan_turn().unwrap(), copy_to(&seen)).unwrap();
            assert_eq!(read(gpu, &seen), [3]);
        }
        validated(|other| {
            let ring = Ring::<u32>::new(&other, &Stream::new(other.hip()).unwrap(), &RingDesc::new(1)).unwrap();
            assert_refused(gpu.buffers(&ring), InvalidArgument, "another Vulkan device");
        });
        assert_refused(
            image_desc([1, 1], TextureFormat::Depth32Float, TextureUsages::COPY_SRC),
            Unsupported,
            "Depth32Float",
        );
        let with_extension = ContextDesc::new().extensions(&[c"VK_KHR_swapchain"]);
        assert_refused(Gpu::with(&with_extension, &Default::default()), InvalidArgument, "its own extensions");

        let mut ring = Ring::<u32>::new(gpu.context(), stream, &RingDesc::new(1).flow(Flow::ToStream)).unwrap();
        gpu.device().destroy();
        assert_refused(gpu.submit(ring.vulkan_turn().unwrap(), []), DeviceLost, "lost or destroyed");
    });
}

#[test]
fn a_device_without_the_extensions_falls_back_and_says_why() {
    with_gpu(|opened, _| {
        let request = std::pin::pin!(opened.adapter().unwrap().request_device(&Default::default()));
        let std::task::Poll::Ready(made) = request.poll(&mut std::task::Context::from_waker(std::task::Waker::noop()))
        else {
            panic!("wgpu's futures are ready at once");
        };
        let (device, queue) = made.unwrap();
        assert_refused(Gpu::from_device(&device, opened.queue()), InvalidArgument, "another wgpu device");
        let gpu = Gpu::from_device(&device, &queue).unwrap();
        let stream = Stream::new(gpu.context().hip()).unwrap();
        let (mut ring, seen) =
            (Ring::<u32>::new(gpu.context(), &stream, &RingDesc::new(1)).unwrap(), readable(&gpu, 1));
        let names_it = ring.skipped().iter().any(|reason| {
            ["created without VK_EXT_external_memory_host", "the CPU back end"]
                .iter()
                .any(|why| reason.cause().contains(why))
        });
        assert!(
            names_it == (ring.memory() == Memory::Staged) && (cfg!(windows) || ring.sync() == SyncMode::Bridge),
            "{ring:?}"
        );

        let slot = gpu.buffers(&ring).unwrap().remove(0);
        stamp(&mut ring, &stream, 5);
        gpu.submit(
            ring.vulkan_turn().unwrap(),
            commands(&gpu, |encoder| encoder.copy_buffer_to_buffer(&slot, 0, &seen, 0, 4)),
        )
        .unwrap();
        assert_eq!(read(&gpu, &seen), [5]);
    });
}

#[test]
fn a_slot_of_odd_size_starts_as_whole_words_of_zeros_and_takes_an_empty_binding() {
    with_gpu(|gpu, stream| {
        for memory in [None, Some(Memory::Staged)] {
            let desc = RingDesc::new(5).flow(Flow::ToStream).memory(memory);
            let mut ring = Ring::<u8>::new(gpu.context(), stream, &desc).unwrap();
            let (slot, seen) = (gpu.buffers(&ring).unwrap().remove(0), readable(gpu, 2));
            // A ring's is the one texture that both versions of wgpu make alike.
            let image = image_desc([1, 1], TextureFormat::R8Unorm, TextureUsages::RENDER_ATTACHMENT).unwrap();
            let targets = ImageRing::<u8>::new(gpu.context(), stream, &RingDesc::images(image).memory(Memory::Staged));
            let target = gpu.textures(&targets.unwrap()).unwrap().remove(0);
            let view = &target.create_view(&Default::default());
            let colour = wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let work = commands(gpu, |encoder| {
                let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(colour)], ..Default::default() };
                let indices = slot.slice(..if super::TAKES_EMPTY_SLICES { 0 } else { 4 });
                encoder.begin_render_pass(&pass).set_index_buffer(indices, wgpu::IndexFormat::Uint32);
                encoder.copy_buffer_to_buffer(&slot, 0, &seen, 0, 8);
            });
            gpu.submit(ring.vulkan_turn().unwrap(), work).unwrap();
            assert_eq!(read(gpu, &seen), [0, 0]);
        }
    });
}

/// The callback runs between the work and its signals. Validation would see the slot being freed under the copy.
#[test]
fn a_device_that_goes_in_the_middle_of_a_submit_frees_nothing_in_use() {
    with_gpu(|gpu, stream| {
        let desc = RingDesc::new(1 << 24).slots(1).flow(Flow::ToStream).memory(Memory::Staged);
        let mut ring = Ring::<u32>::new(gpu.context(), stream, &desc).unwrap();
        let device = gpu.device().clone();
        gpu.queue().on_submitted_work_done(move || device.destroy());
        assert_refused(gpu.submit(ring.vulkan_turn().unwrap(), []), DeviceLost, "lost or destroyed");
    });
}
