//! Queueing work on another library's stream for the length of one call.

use vkhip::ErrorKind::InvalidArgument;
use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Event, Graph, Stream};
use vkhip::{Ring, RingDesc};

use crate::support::{assert_refused, hold, pause, stream, validated};

#[test]
fn a_matmul_can_be_planned_and_run_during_a_visit() {
    let home = stream();
    let theirs = Stream::new(home.device()).unwrap();
    let [three, product] = [3f32, 0.0].map(|value| Buffer::from_slice(&home, &[value]).unwrap());
    let multiply = |lent: &Stream| {
        let matmul = Matmul::<f32>::new(lent, &MatmulDesc::new(1, 1, 1))?;
        pause(&theirs, 30);
        matmul.run(lent, Operands::new(&three, &three, &product)).map(|()| matmul)
    };
    // SAFETY: it is this device's stream, and all that the work uses outlives the visit.
    let _matmul = unsafe { home.visit(theirs.raw(), multiply) }.unwrap();
    assert_eq!(home.download(&product).unwrap(), [9.0]);
}

#[test]
fn a_graph_that_is_launched_during_a_visit_runs_after_its_launch_at_home() {
    let home = stream();
    let theirs = Stream::new(home.device()).unwrap();
    let [source, copy] = [(); 2].map(|()| Buffer::from_slice(&home, &[0]).unwrap());
    let graph = Graph::capture(home.device(), |capturing| capturing.copy(&copy, &source)).unwrap();
    pause(&home, 30);
    home.fill(&source, 7).and_then(|()| graph.launch(&home)).unwrap();
    // SAFETY: it is this device's stream, and all that the work uses outlives the visit.
    unsafe { home.visit(theirs.raw(), |lent| graph.launch(lent)) }.unwrap();
    assert_eq!(theirs.download(&copy).unwrap(), [7]);
}

#[test]
fn a_stream_that_is_lent_cannot_visit_another() {
    let home = stream();
    let theirs = Stream::new(home.device()).unwrap();
    // SAFETY: both are this device's streams, and there is no work.
    let nested = unsafe { home.visit(theirs.raw(), |lent| lent.visit(home.raw(), |_| Ok(()))) };
    assert_refused(nested, InvalidArgument, "cannot visit another");
}

#[test]
fn an_event_that_is_recorded_during_a_visit_comes_after_the_owners_work() {
    let (home, mut event) = (stream(), Event::new());
    let theirs = Stream::new(home.device()).unwrap();
    let gate = hold(&theirs);
    // SAFETY: it is this device's stream, and the event outlives the visit.
    unsafe { home.visit(theirs.raw(), |lent| event.record(lent)) }.unwrap();
    std::thread::sleep(std::time::Duration::from_millis(30));
    assert!(!event.query().unwrap());
    drop(gate);
    event.synchronize().unwrap();
}

#[test]
fn work_that_is_queued_through_the_raw_handle_is_waited_for() {
    let home = stream();
    let theirs = Stream::new(home.device()).unwrap();
    let value = Buffer::from_slice(&home, &[0]).unwrap();
    let behind_its_back = |_: &Stream| {
        pause(&theirs, 30);
        theirs.fill(&value, 7)
    };
    // SAFETY: it is this device's stream, and the buffer outlives the visit.
    unsafe { home.visit(theirs.raw(), behind_its_back) }.unwrap();
    assert_eq!(home.download(&value).unwrap(), [7]);
}

#[test]
fn a_rings_slot_cannot_be_used_during_a_visit() {
    validated(|context| {
        let [home, theirs] = [(); 2].map(|()| Stream::new(context.hip()).unwrap());
        let mut ring = Ring::<u32>::new(&context, &home, &RingDesc::new(1)).unwrap();
        let turn = ring.stream_turn().unwrap();
        // SAFETY: it is this device's stream, and the ring outlives the visit.
        let filled = unsafe { home.visit(theirs.raw(), |lent| lent.fill(turn.slice(), 1)) };
        assert_refused(filled, InvalidArgument, "another stream's ring");
    });
}
