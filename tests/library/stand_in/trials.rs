//! Trying a doubtful sync mode in a child process.

use std::process::Command;
use std::time::Duration;

use hip_stand_in::Machine;
use vkhip::ErrorKind::Unsupported;
use vkhip::hip::Stream;
use vkhip::{Context, Result, Ring, RingDesc, SyncMode, trial};

use super::on;
use crate::support::assert_refused;

/// Has this same test serve a trial of `mode`, on a stand-in with `habits`.
fn try_on(context: &mut Context, mode: Option<SyncMode>, habits: &str) -> Result<()> {
    let mut ourselves = Command::new(std::env::current_exe().unwrap());
    ourselves.args(std::env::args_os().skip(1)).env("STAND_IN", habits);
    context.try_semaphores(mode, &mut ourselves, Duration::from_secs(30))
}

#[test]
fn a_mode_is_allowed_only_once_a_child_has_seen_both_sides_wait() {
    on(Machine::rocm_6(), "semaphores=work", || {
        trial::serve();
        let mut context = Context::new().unwrap();
        for mode in [SyncMode::Timeline, SyncMode::Binary] {
            for (habits, outcome) in [
                ("", "crashed (signal: 6"),
                ("semaphores=error", "hipErrorNotSupported"),
                ("semaphores=signal-early", "Vulkan did not wait for the stream"),
                ("semaphores=ignore-waits", "the stream did not wait for Vulkan"),
            ] {
                assert_refused(try_on(&mut context, Some(mode), habits), Unsupported, outcome);
                assert!(context.check_sync(mode).is_err());
            }
            try_on(&mut context, Some(mode), "semaphores=work").unwrap();
            let stream = Stream::new(context.hip()).unwrap();
            assert_eq!(Ring::<u32>::new(&context, &stream, &RingDesc::new(4).sync(mode)).unwrap().sync(), mode);
        }
    });
}

#[test]
fn a_doubtful_mode_is_tried_only_if_it_is_wanted_and_a_program_that_does_not_serve_is_told_so() {
    on(Machine::rocm_6(), "semaphores=work", || {
        let mut context = Context::new().unwrap();
        try_on(&mut context, None, "semaphores=work").unwrap();
        assert!(context.check_sync(SyncMode::Timeline).is_err() && context.skipped().is_empty());
        let unserved = try_on(&mut context, Some(SyncMode::Timeline), "semaphores=work");
        assert_refused(unserved, Unsupported, "did not call `vkhip::trial::serve`");

        let second = Duration::from_secs(1);
        let with = |context: &mut Context, program| {
            context.try_semaphores(Some(SyncMode::Binary), &mut Command::new(program), second)
        };
        assert_refused(with(&mut context, "true"), Unsupported, "ended without an answer");
        assert_refused(with(&mut context, "/no/such/program"), Unsupported, "could not start");
    });
}
