//! Shared buffers and semaphores without a ring.

use vkhip::ErrorKind::InvalidArgument;
use vkhip::ash::vk;
use vkhip::hip::{Graph, Stream};
use vkhip::vulkan::Semaphore;
use vkhip::{SemaphoreKind, SharedBuffer, SharedSemaphore, SyncMode};

use crate::support::{assert_refused, pause, validated};

#[test]
fn a_buffer_and_two_semaphores_make_a_round_trip() {
    validated(|context| {
        let (stream, device) = (Stream::new(context.hip()).unwrap(), context.vulkan());
        for &mode in SyncMode::ALL.iter().filter(|&&mode| context.check_sync(mode).is_ok()) {
            // An odd length, so that the allocation is larger than the buffer.
            let buffer = SharedBuffer::<u32>::new(&context, 1001).unwrap();
            let [written, copied] = [(); 2].map(|()| SharedSemaphore::new(&context, mode).unwrap());
            stream.fill(buffer.hip(), 1).unwrap();
            pause(&stream, 20);
            stream.fill(buffer.hip().slice(..500).unwrap(), 2).unwrap();
            // SAFETY: each semaphore is signalled once and then waited for once, and the copy is within the buffer.
            unsafe {
                written.signal(&stream, 1).unwrap();
                let record = |commands| {
                    buffer.acquire(commands);
                    let halves = vk::BufferCopy { src_offset: 0, dst_offset: 2000, size: 2000 };
                    device.raw().cmd_copy_buffer(commands, buffer.vulkan(), buffer.vulkan(), &[halves]);
                    buffer.release(commands);
                };
                device
                    .run_once(record, |commands, ()| {
                        device.submit(&[commands], &[written.vulkan().at(1)], &[copied.vulkan().at(1)])
                    })
                    .unwrap();
                copied.wait(&stream, 1).unwrap();
            }
            assert_eq!(stream.download(buffer.hip()).unwrap(), [&[2; 1000][..], &[1]].concat(), "{mode}");
        }
    });
}

#[test]
fn the_host_cannot_wait_for_a_binary_semaphore() {
    validated(|context| {
        let binary = Semaphore::new(context.vulkan(), SemaphoreKind::Binary).unwrap();
        assert_refused(binary.wait(1, "nothing"), InvalidArgument, "binary");
    });
}

#[test]
fn no_semaphore_can_be_part_of_a_graph_even_if_its_value_has_been_reached() {
    validated(|context| {
        for &mode in SyncMode::ALL.iter().filter(|&&mode| context.check_sync(mode).is_ok()) {
            let semaphore = SharedSemaphore::new(&context, mode).unwrap();
            // SAFETY: both are refused.
            let (wait, signal) = unsafe {
                let wait = Graph::capture(context.hip(), |capturing| semaphore.wait(capturing, 0));
                (wait, Graph::capture(context.hip(), |capturing| semaphore.signal(capturing, 1)))
            };
            assert_refused(wait, InvalidArgument, "cannot be part of a graph");
            assert_refused(signal, InvalidArgument, "cannot be part of a graph");
        }
    });
}
