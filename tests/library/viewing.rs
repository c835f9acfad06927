//! What the viewer's Rust side has of its own. `python/tests` has its pictures, windows and files.

use std::sync::Arc;

use vkhip::ErrorKind::InvalidArgument;
use vkhip::hip::{Buffer, Graph, Stream};
use vkhip::viewer::{Array, Number, Renderer, Style};

use crate::support::{assert_refused, hold, stream};

fn greys(picture: vkhip::display::Picture) -> Vec<u8> {
    picture.pixels().iter().map(|pixel| pixel[0]).collect()
}

fn as_bytes() -> Style {
    Style::new().cmap("gray".parse().unwrap()).vmin(0.0).vmax(256.0)
}

#[test]
fn strides_may_be_negative_or_zero_but_must_stay_within_the_slice() {
    let stream = stream();
    let (mut renderer, values) =
        (Renderer::new(stream.device()).unwrap(), Buffer::from_slice(&stream, &[1u16, 2, 3, 4, 5, 6]).unwrap());
    let mut render = |first, strides: [isize; 2]| {
        renderer.render(&stream, Array::strided(&values, first, &[2, 3], &strides)?, &as_bytes())
    };
    assert_eq!(greys(render(0, [1, 2]).unwrap()), [1, 3, 5, 2, 4, 6]);
    assert_eq!(greys(render(5, [0, -1]).unwrap()), [6, 5, 4, 6, 5, 4]);
    for (first, strides) in [(1, [3, 1]), (1, [0, -1]), (0, [isize::MAX, 1]), (usize::MAX, [0, 0])] {
        assert_refused(render(first, strides), InvalidArgument, "the slice has 6");
    }
    assert_refused(Array::new(&values, &[usize::MAX, 2]), InvalidArgument, "more than 268,435,456");
}

#[test]
fn the_picture_is_of_the_array_at_the_call_and_an_external_stream_may_go_straight_after() {
    let parent = stream();
    let (mut renderer, values) =
        (Renderer::new(parent.device()).unwrap(), Buffer::<u8>::new(parent.device(), 2).unwrap());
    let array = || Array::new(&values, &[1, 2]).unwrap();
    let theirs = Stream::new(parent.device()).unwrap();
    // The first call of each kind may allocate, and wait.
    renderer.start(&theirs, array(), &as_bytes()).and_then(|()| theirs.fill(&values, 1)).unwrap();

    let gate = hold(&theirs);
    theirs.fill(&values, 7).unwrap();
    // SAFETY: it is a stream of this device, and nothing is kept or dropped.
    unsafe { parent.with_external_stream(theirs.raw(), |lent| renderer.start(lent, array(), &as_bytes())) }.unwrap();
    theirs.fill(&values, 9).unwrap();
    assert!(!renderer.is_ready().unwrap() && !parent.query().unwrap());
    drop((gate, theirs));
    assert_eq!(greys(renderer.finish().unwrap()), [7, 7]);

    let captured = Graph::capture(parent.device(), |capturing| renderer.start(capturing, array(), &as_bytes()));
    assert_refused(captured, InvalidArgument, "cannot be part of a graph");
    assert_refused(renderer.start(&stream(), array(), &as_bytes()), InvalidArgument, "another device");
}

#[test]
fn however_far_the_host_runs_ahead_only_a_pools_last_arrays_are_held() {
    let stream = stream();
    let (mut renderer, values) =
        (Renderer::new(stream.device()).unwrap(), Buffer::<u8>::new(stream.device(), 2).unwrap());
    let [pooled, other] = [(); 2].map(|()| Arc::new(()));
    let mut start = |owner: &Arc<()>, is_pooled| {
        // SAFETY: the buffer outlives the renderer's copies.
        let array = unsafe {
            let array = Array::from_raw(values.ptr().address(), Number::U8, &[1, 2], None, owner.clone()).unwrap();
            if is_pooled { array.pooled() } else { array }
        };
        renderer.start(&stream, array, &as_bytes()).unwrap();
    };
    // The first calls allocate.
    (0..2).for_each(|_| start(&other, false));
    stream.synchronize().unwrap();

    let gate = hold(&stream);
    (0..10).for_each(|_| start(&other, false));
    (0..50).for_each(|_| start(&pooled, true));
    assert!(Arc::strong_count(&pooled) <= 3 && Arc::strong_count(&other) == 11);
    drop(gate);
    renderer.finish().unwrap();
    assert_eq!([&pooled, &other].map(Arc::strong_count), [1, 1]);
}
