//! Capturing and replaying.

use vkhip::ErrorKind::InvalidArgument;
use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Event, Graph, Launch, Stream};

use crate::kernels::{Stamp, stamp};
use crate::support::{assert_refused, pause, stream};

#[test]
fn a_graph_replays_its_work_and_keeps_what_that_needs() {
    let stream = stream();
    let device = stream.device();
    let (sums, counts) =
        (Buffer::from_slice(&stream, &[0f32; 64]).unwrap(), Buffer::from_slice(&stream, &[0u32; 2]).unwrap());
    let graph = {
        let [a, b] = [(); 2].map(|()| Buffer::<f32>::new(device, 8 * 512).unwrap());
        let (matmul, kernel) = (Matmul::<f32>::new(&stream, &MatmulDesc::new(8, 8, 512)).unwrap(), stamp(device));
        Graph::capture(device, |stream| {
            stream.fill(&a, 0.5)?;
            stream.copy(&b, &a)?;
            matmul.run(stream, Operands::new(&a, &b, &sums).beta(1.0))?;
            // SAFETY: `counts` holds the box, and outlives the launches.
            unsafe {
                stream.launch(&kernel, Launch::new([1; 3], [2, 1, 1]), &Stamp { cells: counts.ptr(), size: [2, 1, 1] })
            }
        })
        .unwrap()
    };
    assert_eq!(stream.download(&sums).unwrap(), [0.0; 64]);

    // The second launch has to wait for the first, which is held up on another stream.
    let other = Stream::new(device).unwrap();
    pause(&other, 30);
    graph.launch(&other).unwrap();
    graph.launch(&stream).unwrap();
    graph.launch(&stream).unwrap();
    assert_eq!(stream.download(&sums).unwrap(), [3.0 * 128.0; 64]);
    assert_eq!(stream.download(&counts).unwrap(), [3, 6]);
}

#[test]
fn what_involves_the_host_cannot_be_captured() {
    let stream = stream();
    let buffer = Buffer::from_slice(&stream, &[1]).unwrap();
    let refused = |work: &dyn Fn(&Stream) -> vkhip::Result<()>| {
        assert_refused(Graph::capture(stream.device(), work), InvalidArgument, "cannot be part of a graph");
    };
    refused(&|stream| stream.host_fn(|| {}));
    refused(&|stream| stream.synchronize());
    refused(&|stream| stream.upload(&buffer, &[2]));
    refused(&|stream| Event::new().record(stream));
    assert_eq!(stream.download(&buffer).unwrap(), [1]);
}

#[test]
fn a_capture_ends_with_its_closure_even_if_that_panics() {
    let stream = stream();
    let (buffer, mut escaped) = (Buffer::from_slice(&stream, &[1]).unwrap(), None);
    let capture = std::panic::AssertUnwindSafe(|| {
        Graph::capture(stream.device(), |stream| {
            escaped = Some(stream.clone());
            panic!("on purpose")
        })
    });
    assert!(std::panic::catch_unwind(capture).is_err());
    assert_refused(escaped.unwrap().fill(&buffer, 2), InvalidArgument, "capture has ended");
    Graph::capture(stream.device(), |_| Ok(())).unwrap().launch(&stream).unwrap();
    assert_eq!(stream.download(&buffer).unwrap(), [1]);
}
