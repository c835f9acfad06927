//! Streams, host functions and events.

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use vkhip::ErrorKind::{InvalidArgument, Panicked, Timeout};
use vkhip::hip::{Backend, Buffer, Device, Event, Stream};

use crate::support::{assert_refused, hold, pause, stream};

#[test]
fn a_stream_runs_behind_the_host_and_in_order() {
    let (stream, order) = (stream(), Arc::new(Mutex::new(Vec::new())));
    let gate = hold(&stream);
    for step in 0..5 {
        let order = order.clone();
        stream.host_fn(move || order.lock().unwrap().push(step)).unwrap();
    }
    assert!(!stream.query().unwrap());
    assert_refused(stream.synchronize_within(Duration::from_millis(20)), Timeout, "waiting for the stream");
    assert!(order.lock().unwrap().is_empty());

    drop(gate);
    stream.synchronize().unwrap();
    assert!(stream.query().unwrap());
    assert_eq!(*order.lock().unwrap(), [0, 1, 2, 3, 4]);
}

#[test]
fn a_description_that_was_tampered_with_does_not_change_the_device() {
    let mut info = stream().device().info().clone();
    info.compiles_kernels ^= true;
    assert_ne!(Device::open(&info).unwrap().info().compiles_kernels, info.compiles_kernels);
    info.index = 99;
    assert_refused(Device::open(&info), InvalidArgument, "has no device 99");
}

#[test]
fn several_threads_share_a_stream() {
    let stream = stream();
    let buffer = Buffer::<usize>::new(stream.device(), 8 * 1000).unwrap();
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let (stream, part) = (&stream, buffer.slice(thread * 1000..(thread + 1) * 1000).unwrap());
            scope.spawn(move || {
                for round in 0..40 {
                    stream.fill(part, thread * 100 + round).unwrap();
                    assert_eq!(stream.download(part).unwrap(), [thread * 100 + round; 1000]);
                }
            });
        }
    });
}

/// The CPU runs one piece of work at a time, so this race has a winner and is no data race.
#[test]
fn on_the_cpu_two_streams_never_touch_a_buffer_at_once() {
    let device = Device::open(&Backend::Cpu.devices().unwrap()[0]).unwrap();
    let [first, second] = [(); 2].map(|()| Stream::new(&device).unwrap());
    let buffer = Buffer::from_slice(&first, &vec![0u32; 1 << 20]).unwrap();
    for round in 1..=20 {
        (0..10).for_each(|fill| first.fill(&buffer, 10 * round + fill).unwrap());
        let seen = second.download(&buffer).unwrap();
        assert!(seen.iter().all(|&word| word == seen[0]), "a copy saw half of a fill");
    }
}

#[test]
fn a_panic_in_a_host_function_is_one_error_and_the_stream_goes_on() {
    let stream = stream();
    let buffer = Buffer::from_slice(&stream, &[0]).unwrap();
    stream.host_fn(|| panic!("on purpose")).unwrap();
    stream.fill(&buffer, 1).unwrap();
    assert_refused(stream.synchronize(), Panicked, "on purpose");
    assert_eq!(stream.download(&buffer).unwrap(), [1]);
}

#[test]
fn a_host_function_that_calls_the_device_gets_an_error_not_a_deadlock() {
    let (stream, (sender, receiver)) = (stream(), mpsc::channel());
    let (inside, buffer) = (stream.clone(), Buffer::<u8>::new(stream.device(), 64).unwrap());
    stream.host_fn(move || sender.send((inside.synchronize(), drop(buffer)).0).unwrap()).unwrap();
    stream.synchronize().unwrap();
    assert_refused(receiver.recv().unwrap(), InvalidArgument, "a host function called");

    let ((sender, receiver), backend) = (mpsc::channel(), stream.device().info().backend);
    stream.host_fn(move || sender.send(backend.devices()).unwrap()).unwrap();
    assert_refused(receiver.recv().unwrap(), InvalidArgument, "a host function called");
}

#[test]
fn an_event_that_was_never_recorded_is_complete() {
    let (stream, event) = (stream(), Event::new());
    assert!(!event.is_recorded() && event.query().unwrap());
    event.synchronize().unwrap();
    stream.wait_event(&event).unwrap();
    stream.synchronize().unwrap();
    assert_refused(event.elapsed_since(&event), InvalidArgument, "never recorded");
}

#[test]
fn an_event_can_be_waited_for_after_its_stream_has_gone() {
    let first = stream();
    let second = Stream::new(first.device()).unwrap();
    let (buffer, mut event) = (Buffer::from_slice(&first, &[0]).unwrap(), Event::new());
    pause(&first, 30);
    first.fill(&buffer, 7).unwrap();
    event.record(&first).unwrap();
    drop(first);
    second.wait_event(&event).unwrap();
    assert_eq!(second.download(&buffer).unwrap(), [7]);
}

#[test]
fn an_event_holds_back_another_stream_even_after_it_is_dropped() {
    let first = stream();
    let second = Stream::new(first.device()).unwrap();
    let [source, copy] = [(); 2].map(|()| Buffer::from_slice(&first, &[0]).unwrap());
    let (gate, mut event) = (hold(&first), Event::new());
    first.fill(&source, 7).unwrap();
    event.record(&first).unwrap();
    second.wait_event(&event).unwrap();
    second.copy(&copy, &source).unwrap();
    assert!(!event.query().unwrap());
    drop(event);
    assert_refused(second.synchronize_within(Duration::from_millis(30)), Timeout, "the stream");
    drop(gate);
    assert_eq!(second.download(&copy).unwrap(), [7]);
}

#[test]
fn record_moves_the_mark_and_record_once_does_not() {
    let (stream, mut event) = (stream(), Event::new());
    event.record_once(&stream).unwrap();
    event.synchronize().unwrap();
    let gate = hold(&stream);
    event.record_once(&stream).unwrap();
    assert!(event.query().unwrap());
    event.record(&stream).unwrap();
    assert!(!event.query().unwrap());
    stream.device().set_timeout(Duration::from_millis(20));
    assert_refused(event.synchronize(), Timeout, "an event");
    stream.device().set_timeout(Duration::from_secs(20));
    drop(gate);
}

#[test]
fn elapsed_time_covers_the_work_between_two_events() {
    let (stream, mut start, mut end) = (stream(), Event::new(), Event::new());
    start.record(&stream).unwrap();
    start.synchronize().unwrap();
    pause(&stream, 40);
    end.record(&stream).unwrap();
    assert!(end.elapsed_since(&start).unwrap() >= Duration::from_millis(39));
    assert_eq!(start.elapsed_since(&end).unwrap(), Duration::ZERO);
}

#[test]
fn another_devices_events_and_buffers_are_refused() {
    let (ours, theirs, mut event) = (stream(), stream(), Event::new());
    event.record(&theirs).unwrap();
    assert_refused(event.record(&ours), InvalidArgument, "the event belongs to another device");
    assert_refused(event.record_once(&ours), InvalidArgument, "another device");
    assert_refused(ours.wait_event(&event), InvalidArgument, "another device");
    assert_refused(
        ours.fill(&Buffer::new(theirs.device(), 1).unwrap(), 0),
        InvalidArgument,
        "the buffer belongs to another",
    );
}
