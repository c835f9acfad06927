//! Vulkan's queue, and its lock.

use std::time::Duration;

use vkhip::ErrorKind::{InvalidArgument, Timeout};
use vkhip::ash::vk;

use crate::support::{alone, assert_refused, validated};

#[test]
fn writing_through_the_queues_guard_changes_nothing() {
    alone(|| {
        validated(|context| {
            let (device, queue) = (context.vulkan(), *context.vulkan().try_queue().unwrap());
            *device.try_queue().unwrap() = vk::Queue::null();
            device.wait_idle().unwrap();
            assert_eq!(*device.try_queue().unwrap(), queue);
            *device.try_queue().unwrap() = vk::Queue::null();
        })
    });
}

#[test]
fn a_submit_while_the_queue_is_held_is_an_error_and_not_a_deadlock() {
    alone(|| {
        validated(|context| {
            let device = context.vulkan();
            let held = device.try_queue().unwrap();
            assert_refused(device.wait_idle(), InvalidArgument, "this thread holds");
            device.set_timeout(Duration::from_millis(50));
            let from_another_thread = std::thread::scope(|scope| scope.spawn(|| device.wait_idle()).join().unwrap());
            assert_refused(from_another_thread, Timeout, "the queue's lock");
            drop(held);
            device.set_timeout(Duration::from_secs(20));
            device.wait_idle().unwrap();
        })
    });
}
