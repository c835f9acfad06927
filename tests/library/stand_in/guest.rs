//! What vkhip takes of a process that it is a guest in.

use hip_stand_in::Machine;
use vkhip::hip::Stream;
use vkhip::{Context, Ring, RingDesc, SyncMode};

use super::on;
use crate::support::validated;

#[test]
fn opening_a_context_lists_the_compute_devices_once() {
    let printed = on(Machine::rocm_6(), "trace", || drop(Context::new().unwrap()));
    assert!(printed.is_none_or(|text| text.matches("call hipGetDeviceCount").count() == 1));
}

#[test]
fn a_bridged_ring_starts_one_thread() {
    on(Machine::rocm_6(), "", || {
        validated(|context| {
            let stream = Stream::new(context.hip()).unwrap();
            let threads = || std::fs::read_dir("/proc/self/task").unwrap().count();
            let before = threads();
            let _ring = Ring::<u32>::new(&context, &stream, &RingDesc::new(4).sync(SyncMode::Bridge)).unwrap();
            assert_eq!(threads(), before + 1);
        })
    });
}
