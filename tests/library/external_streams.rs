//! Queueing work on another library's stream for the length of one call.

use vkhip::ErrorKind::InvalidArgument;
use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Event, Graph, Stream};
use vkhip::{Ring, RingDesc};

use crate::support::{assert_refused, hold, pause, stream, validated};

#[test]
fn a_matmul_can_be_planned_and_run_on_an_external_stream() {
    let parent = stream();
    let theirs = Stream::new(parent.device()).unwrap();
    let [three, product] = [3f32, 0.0].map(|value| Buffer::from_slice(&parent, &[value]).unwrap());
    let multiply = |lent: &Stream| {
        let matmul = Matmul::<f32>::new(lent, &MatmulDesc::new(1, 1, 1))?;
        pause(&theirs, 30);
        matmul.run(lent, Operands::new(&three, &three, &product)).map(|()| matmul)
    };
    // SAFETY: it is this device's stream, and all that the work uses outlives the call.
    let _matmul = unsafe { parent.with_external_stream(theirs.raw(), multiply) }.unwrap();
    assert_eq!(parent.download(&product).unwrap(), [9.0]);
}

#[test]
fn a_graph_that_is_launched_on_an_external_stream_runs_after_its_launch_on_the_parent() {
    let parent = stream();
    let theirs = Stream::new(parent.device()).unwrap();
    let [source, copy] = [(); 2].map(|()| Buffer::from_slice(&parent, &[0]).unwrap());
    let graph = Graph::capture(parent.device(), |capturing| capturing.copy(&copy, &source)).unwrap();
    pause(&parent, 30);
    parent.fill(&source, 7).and_then(|()| graph.launch(&parent)).unwrap();
    // SAFETY: it is this device's stream, and all that the work uses outlives the call.
    unsafe { parent.with_external_stream(theirs.raw(), |lent| graph.launch(lent)) }.unwrap();
    assert_eq!(theirs.download(&copy).unwrap(), [7]);
}

#[test]
fn a_stream_that_is_lent_cannot_borrow_another() {
    let parent = stream();
    let theirs = Stream::new(parent.device()).unwrap();
    // SAFETY: both are this device's streams, and there is no work.
    let nested = unsafe {
        parent.with_external_stream(theirs.raw(), |lent| lent.with_external_stream(parent.raw(), |_| Ok(())))
    };
    assert_refused(nested, InvalidArgument, "cannot borrow another");
}

#[test]
fn an_event_that_is_recorded_on_an_external_stream_comes_after_the_owners_work() {
    let (parent, mut event) = (stream(), Event::new());
    let theirs = Stream::new(parent.device()).unwrap();
    let gate = hold(&theirs);
    // SAFETY: it is this device's stream, and the event outlives the call.
    unsafe { parent.with_external_stream(theirs.raw(), |lent| event.record(lent)) }.unwrap();
    std::thread::sleep(std::time::Duration::from_millis(30));
    assert!(!event.query().unwrap());
    drop(gate);
    event.synchronize().unwrap();
}

#[test]
fn work_that_is_queued_through_the_raw_handle_is_waited_for() {
    let parent = stream();
    let theirs = Stream::new(parent.device()).unwrap();
    let value = Buffer::from_slice(&parent, &[0]).unwrap();
    let behind_its_back = |_: &Stream| {
        pause(&theirs, 30);
        theirs.fill(&value, 7)
    };
    // SAFETY: it is this device's stream, and the buffer outlives the call.
    unsafe { parent.with_external_stream(theirs.raw(), behind_its_back) }.unwrap();
    assert_eq!(parent.download(&value).unwrap(), [7]);
}

#[test]
fn a_rings_slot_cannot_be_used_on_an_external_stream() {
    validated(|context| {
        let [parent, theirs] = [(); 2].map(|()| Stream::new(context.hip()).unwrap());
        let mut ring = Ring::<u32>::new(&context, &parent, &RingDesc::new(1)).unwrap();
        let turn = ring.stream_turn().unwrap();
        // SAFETY: it is this device's stream, and the ring outlives the call.
        let filled = unsafe { parent.with_external_stream(theirs.raw(), |lent| lent.fill(turn.slice(), 1)) };
        assert_refused(filled, InvalidArgument, "another stream's ring");
    });
}
