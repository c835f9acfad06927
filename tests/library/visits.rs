//! Queueing work on another library's stream for the length of one call.

use vkhip::ErrorKind::InvalidArgument;
use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Graph, Stream};

use crate::support::{assert_refused, pause, stream};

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
