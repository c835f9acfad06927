//! Copies and fills against plain host code, over seeded random shapes.

use std::fmt::Debug;

use fastrand::Rng;
use vkhip::ErrorKind::{InvalidArgument, Unsupported};
use vkhip::bytemuck::{self, Pod};
use vkhip::hip::{Buffer, Pitch, Place, Region, Stream};

use crate::support::{assert_refused, stream};

fn random<T: Pod>(rng: &mut Rng, len: usize) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    rng.fill(bytemuck::cast_slice_mut(&mut values));
    values
}

/// A buffer holding `data`, in any of the places that the device has.
fn placed<T: Pod>(rng: &mut Rng, stream: &Stream, data: &[T]) -> Buffer<T> {
    let places = if stream.device().info().managed_memory { 3 } else { 2 };
    let buffer = Buffer::new_in(
        stream.device(),
        data.len(),
        [Place::Device, Place::Pinned, Place::Managed][rng.usize(..places)],
    )
    .unwrap();
    stream.upload(&buffer, data).unwrap();
    buffer
}

fn length(rng: &mut Rng) -> usize {
    let most = [1, 4, 70, 5000][rng.usize(..4)];
    rng.usize(..most)
}

#[test]
fn copies_move_exactly_the_range_asked_for() {
    let stream = stream();
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let (count, from_at, to_at, spare) = (length(rng), length(rng), length(rng), length(rng));
        let (source, mut expected) =
            (random::<u16>(rng, from_at + count + spare), random::<u16>(rng, to_at + count + spare));
        let (from, to) = (placed(rng, &stream, &source), placed(rng, &stream, &expected));
        stream.copy(to.slice(to_at..to_at + count).unwrap(), from.slice(from_at..from_at + count).unwrap()).unwrap();
        expected[to_at..][..count].copy_from_slice(&source[from_at..][..count]);
        assert_eq!(stream.download(&to).unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn region_copies_match_three_loops_in_every_direction() {
    let stream = stream();
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let extent = [rng.usize(..20), rng.usize(..7), if seed % 2 == 0 { 1 } else { rng.usize(..5) }];
        let [to_pitch, from_pitch] = [(); 2].map(|()| {
            let row = extent[0] + rng.usize(..3);
            Pitch { row, plane: row * extent[1] + rng.usize(..3) }
        });
        let region = match extent {
            [width, height, 1] => Region::new_2d([width, height], to_pitch.row, from_pitch.row),
            _ => Region::new_3d(extent, to_pitch, from_pitch),
        };
        let corner = rng.usize(..4);
        let [before, source] =
            [to_pitch, from_pitch].map(|pitch| random::<[u8; 3]>(rng, corner + pitch.plane * extent[2]));
        let mut expected = before.clone();
        for (z, y, x) in
            (0..extent[2]).flat_map(|z| (0..extent[1]).flat_map(move |y| (0..extent[0]).map(move |x| (z, y, x))))
        {
            expected[corner + z * to_pitch.plane + y * to_pitch.row + x] =
                source[corner + z * from_pitch.plane + y * from_pitch.row + x];
        }

        let (from, within, uploaded) =
            (placed(rng, &stream, &source), placed(rng, &stream, &before), placed(rng, &stream, &before));
        let (from, mut downloaded) = (from.slice(corner..).unwrap(), before);
        stream.copy_region(within.slice(corner..).unwrap(), from, region).unwrap();
        stream.upload_region(uploaded.slice(corner..).unwrap(), &source[corner..], region).unwrap();
        stream.download_region(&mut downloaded[corner..], from, region).unwrap();
        for got in [stream.download(&within).unwrap(), stream.download(&uploaded).unwrap(), downloaded] {
            assert_eq!(got, expected, "seed {seed}: {region:?}");
        }
    }
}

fn fills_match<T: Pod + PartialEq + Debug>(stream: &Stream) {
    for seed in 0..25 {
        let rng = &mut Rng::with_seed(seed);
        let (start, count, spare) = (length(rng), length(rng), length(rng));
        let mut expected = random::<T>(rng, start + count + spare);
        let value = if seed % 5 == 0 { T::zeroed() } else { random::<T>(rng, 1)[0] };
        let buffer = placed(rng, stream, &expected);
        stream.fill(buffer.slice(start..start + count).unwrap(), value).unwrap();
        expected[start..][..count].fill(value);
        assert_eq!(stream.download(&buffer).unwrap(), expected, "seed {seed}, {} bytes", size_of::<T>());
    }
}

#[test]
fn fills_repeat_a_pattern_of_any_size() {
    let stream = stream();
    fills_match::<u8>(&stream);
    fills_match::<u16>(&stream);
    fills_match::<u32>(&stream);
    fills_match::<u64>(&stream);
    fills_match::<u128>(&stream);
    fills_match::<[u8; 3]>(&stream);
    fills_match::<[u16; 3]>(&stream);
}

#[test]
fn a_copy_that_does_not_fit_is_refused_and_changes_nothing() {
    let stream = stream();
    let (a, b) = (Buffer::from_slice(&stream, &[1u32; 12]).unwrap(), Buffer::from_slice(&stream, &[2u32; 11]).unwrap());
    assert_refused(stream.copy(&a, &b), InvalidArgument, "11 elements to 12");
    assert_refused(stream.upload(&a, &[0; 13]), InvalidArgument, "13 elements to 12");
    assert_refused(stream.copy(a.slice(..6).unwrap(), a.slice(5..11).unwrap()), InvalidArgument, "overlap");
    assert_refused(a.slice(5..13), InvalidArgument, "5..13");
    assert_refused(a.slice(..=usize::MAX), InvalidArgument, "not within 12");
    for (region, side) in [
        (Region::new_2d([4, 3], 4, 4), "source"),
        (Region::new_2d([4, 2], 3, 4), "destination"),
        (Region::new_2d([1, 3], usize::MAX, 1), "destination"),
        (Region::new_3d([2, 2, 2], Pitch { row: 2, plane: 3 }, Pitch { row: 2, plane: 4 }), "destination"),
    ] {
        assert_refused(stream.copy_region(&a, &b, region), InvalidArgument, side);
    }
    assert_eq!(stream.download(&a).unwrap(), [1; 12]);
}

#[test]
fn an_absurd_allocation_is_an_error() {
    let stream = stream();
    assert_refused(Buffer::<u64>::new(stream.device(), usize::MAX), InvalidArgument, "more than any memory");
    assert_refused(Buffer::<u8>::new(stream.device(), 1 << 55), vkhip::ErrorKind::OutOfMemory, "cannot allocate");
}

#[test]
fn prefetching_keeps_the_data_and_needs_managed_memory() {
    let stream = stream();
    let plain = Buffer::<u32>::new(stream.device(), 8).unwrap();
    if !stream.device().info().prefetch {
        return assert_refused(stream.prefetch_to_device(&plain), Unsupported, "cannot prefetch");
    }
    assert_refused(stream.prefetch_to_device(&plain), InvalidArgument, "only managed memory");
    let managed = Buffer::<u32>::new_in(stream.device(), 4096, Place::Managed).unwrap();
    stream.prefetch_to_device(&managed).unwrap();
    stream.fill(&managed, 7).unwrap();
    stream.prefetch_to_host(&managed).unwrap();
    stream.synchronize().unwrap();
    // SAFETY: the host may read managed memory, and the stream is idle.
    assert_eq!(unsafe { std::slice::from_raw_parts(managed.ptr().as_ptr(), 4096) }, [7; 4096]);
}
