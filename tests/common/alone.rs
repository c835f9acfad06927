//! Running a test in a process of its own. Several test programs include this file.

use std::io::{Read, Seek, Write};
use std::process::Command;
use std::time::{Duration, Instant};

pub fn is_alone() -> bool {
    std::env::var_os("VKHIP_TEST_ALONE").is_some()
}

/// Runs the calling test in a process that `prepare` sets up, where a hang is only a failure. In the parent it gives what
/// that process printed.
pub fn alone_with(prepare: impl FnOnce(&mut Command), test: impl FnOnce()) -> Option<String> {
    if is_alone() {
        test();
        return None;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([std::thread::current().name().unwrap(), "--exact", "--include-ignored", "--nocapture"]);
    prepare(command.env("VKHIP_TEST_ALONE", "1"));
    let text = passes(&mut command, Duration::from_secs(60));
    assert!(text.contains("1 passed"), "{text}");
    Some(text)
}

/// Runs some tests, requires that they pass, and gives what they printed. The limit is there to end a hang.
pub fn passes(tests: &mut Command, limit: Duration) -> String {
    let (mut output, start) = (tempfile::tempfile().unwrap(), Instant::now());
    let mut child = tests.stdout(output.try_clone().unwrap()).stderr(output.try_clone().unwrap()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() && start.elapsed() < limit {
        std::thread::sleep(Duration::from_millis(10));
    }
    let status = child.kill().and_then(|()| child.wait()).unwrap();
    let mut text = String::new();
    output.rewind().and_then(|()| output.read_to_string(&mut text)).unwrap();
    assert!(status.success(), "{status} after {:.0?}: {text}", start.elapsed());
    text
}

/// Says that the calling test cannot run on this device, past the harness, which hides what a test prints.
pub fn cannot_run(reason: impl std::fmt::Display) {
    let line = format!("\nNOT RUN: {}: {reason}\n", std::thread::current().name().unwrap());
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
