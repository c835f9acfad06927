//! Streams and devices that belong to someone else.

use std::ffi::CStr;
use std::sync::Arc;
use std::time::Duration;

use vkhip::ErrorKind::Unsupported;
use vkhip::ash::{self, vk};
use vkhip::hip::{Buffer, Stream};
use vkhip::{Context, Memory, Ring, RingDesc, SharedBuffer, SyncMode, vulkan};

use crate::support::{alone, assert_refused, hold, pause, stream, take_warnings, validated};

/// A Vulkan device of the test's own.
pub struct Theirs {
    pub raw: ash::Device,
    pub queue: vk::Queue,
}

impl Theirs {
    /// On the same GPU and queue family as `like`.
    fn new(like: &vulkan::Device, extensions: &[&CStr]) -> Self {
        Self::in_family(like, like.queue_family(), extensions)
    }

    pub fn in_family(like: &vulkan::Device, family: u32, extensions: &[&CStr]) -> Self {
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let mut features = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(&mut features);
        // SAFETY: the physical device is the instance's, and has these extensions and this queue.
        unsafe {
            let raw = like.instance().raw().create_device(like.info().physical, &info, None).unwrap();
            Self { queue: raw.get_device_queue(family, 0), raw }
        }
    }
}

impl Drop for Theirs {
    fn drop(&mut self) {
        // SAFETY: all that was made on it has gone. The validation layer says if not.
        unsafe { self.raw.destroy_device(None) };
    }
}

fn round_trip(context: &Context) -> Ring<u32> {
    let stream = Stream::new(context.hip()).unwrap();
    let mut ring = Ring::<u32>::new(context, &stream, &RingDesc::new(4)).unwrap();
    let turn = ring.stream_turn().unwrap();
    stream.fill(turn.slice(), 7).unwrap();
    turn.hand_over().unwrap();
    assert_eq!(ring.vulkan_turn().unwrap().read().unwrap(), [7; 4]);
    ring
}

#[test]
fn a_device_without_the_sharing_extensions_falls_back_and_what_insists_is_told_their_names() {
    validated(|ours| {
        let (like, theirs) = (ours.vulkan(), Theirs::new(ours.vulkan(), &[]));
        // SAFETY: the device is as described, and outlives both wrappers.
        let wrapped = unsafe {
            [
                vulkan::Device::from_raw(like.instance(), like.info(), &theirs.raw, like.queue_family(), theirs.queue),
                vulkan::Device::from_raw_with(
                    like.instance(),
                    like.info(),
                    &theirs.raw,
                    like.queue_family(),
                    theirs.queue,
                    &[],
                    (),
                ),
            ]
        };
        for device in wrapped {
            let context = Context::from_devices(device, ours.hip().clone());
            let ring = round_trip(&context);
            assert_eq!((ring.memory(), ring.sync()), (Memory::Staged, SyncMode::Bridge));
            assert!(ring.skipped().last().unwrap().cause().contains("_external_memory_"), "{:?}", ring.skipped());
            assert_refused(SharedBuffer::<u8>::new(&context, 1), Unsupported, "was created without VK_");
        }
    });
}

#[test]
fn a_borrowed_devices_owner_goes_after_the_last_thing_that_was_made_on_it() {
    alone(|| {
        validated(|ours| {
            let (like, extensions) = (ours.vulkan(), ours.vulkan().info().sharing_extensions());
            let theirs = Arc::new(Theirs::new(like, &extensions));
            let (raw, queue, watched) = (theirs.raw.clone(), theirs.queue, Arc::downgrade(&theirs));
            // SAFETY: the device is as described, and lives as long as its owner.
            let device = unsafe {
                vulkan::Device::from_raw_with(
                    like.instance(),
                    like.info(),
                    &raw,
                    like.queue_family(),
                    queue,
                    &extensions,
                    theirs,
                )
            };
            let ring = round_trip(&Context::from_devices(device, ours.hip().clone()));
            assert_eq!((ring.memory(), watched.strong_count()), (Memory::Shared, 1));
            drop(ring);
            assert_eq!(watched.strong_count(), 0);
        })
    });
}

#[test]
fn a_borrowed_stream_is_the_same_queue_and_is_not_destroyed() {
    let owner = stream();
    let buffer = Buffer::from_slice(&owner, &[0]).unwrap();
    // SAFETY: it is this device's stream, and `owner` outlives it.
    let borrowed = unsafe { Stream::from_raw(owner.device(), owner.raw()) }.unwrap();
    pause(&owner, 30);
    owner.fill(&buffer, 1).unwrap();
    borrowed.fill(&buffer, 2).unwrap();
    drop(borrowed);
    assert_eq!(owner.download(&buffer).unwrap(), [2]);
}

#[test]
fn a_stream_that_was_given_back_busy_is_not_touched_once_its_owner_has_destroyed_it() {
    alone(|| {
        let owner = stream();
        let device = owner.device().clone();
        let [early, late] = [(); 2].map(|()| Buffer::from_slice(&owner, &[0]).unwrap());
        // SAFETY: it is this device's stream, and `owner` outlives it.
        let borrowed = unsafe { Stream::from_raw(&device, owner.raw()) }.unwrap();
        let gate = hold(&owner);
        [&early, &late].into_iter().for_each(|buffer| borrowed.fill(buffer, 1).unwrap());
        device.set_timeout(Duration::from_millis(30));
        drop(borrowed);
        take_warnings();

        device.set_timeout(Duration::from_secs(20));
        drop(gate);
        assert_eq!(owner.download(&early).unwrap(), [1]);
        drop(owner);
        drop(late);
        assert_eq!(take_warnings(), 0);
    });
}

#[test]
fn nor_is_one_that_was_given_back_in_a_host_function_and_only_what_it_used_is_leaked() {
    alone(|| {
        let owner = stream();
        let device = owner.device().clone();
        let [used, unused] = [(); 2].map(|()| Buffer::<u8>::new(&device, 1).unwrap());
        // SAFETY: it is this device's stream, and `owner` outlives it.
        let borrowed = unsafe { Stream::from_raw(&device, owner.raw()) }.unwrap();
        borrowed.fill(&used, 1).unwrap();
        owner.host_fn(move || drop(borrowed)).unwrap();
        drop(owner);

        let later = Buffer::<u8>::new(&device, 1).unwrap();
        let _ = later.ptr();
        drop((unused, later));
        assert_eq!(take_warnings(), 0);
        drop(used);
        assert_eq!(take_warnings(), 1);
    });
}
