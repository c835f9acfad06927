//! Memory that belongs to another library. Here that is played by a second `Device` on the same GPU.

use std::sync::Arc;

use vkhip::ErrorKind::InvalidArgument;
use vkhip::bytemuck::{Pod, cast_slice};
use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Stream};

use crate::arguments::{launch_mixed, mixed};
use crate::support::{assert_refused, pause, stream};

/// `len` elements from byte `offset` of `theirs`.
fn wrap<T: Pod>(stream: &Stream, theirs: &Arc<Buffer<u8>>, offset: usize, len: usize) -> vkhip::Result<Buffer<T>> {
    let pointer = theirs.slice(offset..offset + len * size_of::<T>())?.ptr().as_ptr();
    // SAFETY: the range lies within the owner, and the tests wait for one stream before they use the other.
    unsafe { Buffer::from_raw(stream.device(), pointer.cast(), len, theirs.clone()) }
}

#[test]
fn copies_fills_matmuls_and_kernels_take_memory_that_is_aligned_only_to_its_element() {
    let (their_stream, stream) = (stream(), stream());
    let theirs = Arc::new(Buffer::from_slice(&their_stream, &[0u8; 128]).unwrap());
    let [a, b, c] = [4, 20, 36].map(|offset| wrap::<f32>(&stream, &theirs, offset, 4).unwrap());
    stream.upload(&a, &[1.0, 2.0, 3.0, 4.0]).and_then(|()| stream.copy(&b, &a)).unwrap();
    let matmul = Matmul::<f32>::new(&stream, &MatmulDesc::new(2, 2, 2).alignment(4)).unwrap();
    matmul.run(&stream, Operands::new(&a, &b, &c)).unwrap();
    let sums = wrap::<f64>(&stream, &theirs, 56, 2).unwrap();
    launch_mixed(&stream, &mixed(stream.device()), &sums, &c).unwrap();
    let pixels = wrap::<[u8; 4]>(&stream, &theirs, 73, 3).unwrap();
    stream.fill(&pixels, [1, 2, 3, 4]).and_then(|()| stream.synchronize()).unwrap();

    let seen = their_stream.download(&*theirs).unwrap();
    assert_eq!(&seen[36..52], cast_slice::<f32, u8>(&[7.0, 10.0, 15.0, 22.0]));
    assert_eq!(&seen[56..72], cast_slice::<f64, u8>(&[4328.0, 4331.0]));
    assert_eq!(seen[72..86], [0, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 0]);
}

#[test]
fn the_owner_is_dropped_after_the_work_and_a_bad_pointer_is_refused() {
    let (their_stream, stream) = (stream(), stream());
    let theirs = Arc::new(Buffer::from_slice(&their_stream, &[0u8; 8]).unwrap());
    let ours = wrap::<u32>(&stream, &theirs, 4, 1).unwrap();
    pause(&stream, 30);
    stream.fill(&ours, u32::MAX).unwrap();
    assert_eq!(Arc::strong_count(&theirs), 2);
    drop(ours);
    assert_eq!(their_stream.download(&*theirs).unwrap(), [0, 0, 0, 0, 255, 255, 255, 255]);

    assert_refused(wrap::<u32>(&stream, &theirs, 1, 1), InvalidArgument, "aligned to 4");
    // SAFETY: it is refused.
    assert_refused(
        unsafe { Buffer::<u32>::from_raw(stream.device(), std::ptr::null_mut(), 1, ()) },
        InvalidArgument,
        "0x0",
    );
    assert_eq!(Arc::strong_count(&theirs), 1);
}
