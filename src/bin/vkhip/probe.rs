//! Trying, in a child process, what may crash or hang the driver.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use vkhip::hip::{Stream, Support};
use vkhip::{Context, ErrorKind, Flow, Link, Ring, RingDesc, SyncMode};

use crate::machine::{self, Machine};
use crate::options::{self, Options};
use crate::{Error, Result};

const ROUNDS: u32 = 8;

/// Lets `context` use a mode that its driver is not known to survive, if a child shows that it does.
///
/// A mode that was asked for is always tried, and its failure is an error. One that is left to us is tried only if it is
/// likely to work, and its failure is returned as a reason for skipping it.
pub fn doubtful_modes(context: &mut Context, options: &Options, row: usize) -> Result<Vec<vkhip::Error>> {
    let mut skipped = Vec::new();
    for &mode in SyncMode::ALL.iter().filter(|&&mode| options.sync.is_none_or(|asked| asked == mode)) {
        let Some(kind) = mode.imports().filter(|_| context.link() == Link::SameGpu) else { continue };
        match (context.hip().info().semaphores(kind), options.sync) {
            (Support::Yes, _) => break,
            (Support::Likely(_), _) | (Support::Doubtful(_), Some(_)) => {}
            _ => continue,
        }
        match in_child(options, row, &["--sync", &mode.to_string()]) {
            Ok(()) => {
                // SAFETY: either this is the child, which is there to crash if it must, or the child has passed.
                unsafe { context.trust_semaphores(kind) };
                break;
            }
            Err(outcome) => {
                let cause = format!("a trial of {mode} semaphores in a child process {outcome}");
                let error = vkhip::Error::new(ErrorKind::Unsupported, cause, "use the bridge (--sync bridge)");
                if options.sync.is_some() {
                    return Err(error.into());
                }
                skipped.push(error.context(mode));
            }
        }
    }
    Ok(skipped)
}

/// Runs `vkhip probe` on a row of devices, and says how it went wrong. In that child itself, it says to go ahead.
pub fn in_child(options: &Options, row: usize, arguments: &[&str]) -> Result<(), String> {
    if matches!(options.command, Some(options::Command::Probe { .. })) {
        return Ok(());
    }
    let cannot = |error: std::io::Error| format!("could not run: {error}");
    let timeout = options.timeout.unwrap_or(Duration::from_secs(10));
    // A file, not a pipe, which a talkative driver could fill.
    let log = tempfile::NamedTempFile::new().map_err(cannot)?;
    let backend = options.backend.map_or("auto".into(), |backend| backend.to_string());
    let mut child = Command::new(std::env::current_exe().map_err(cannot)?)
        .args(["probe", "--backend", &backend, "--device", &row.to_string()])
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log.reopen().map_err(cannot)?)
        .spawn()
        .map_err(cannot)?;

    let start = Instant::now();
    let status = loop {
        match child.try_wait() {
            Ok(Some(status)) => break status,
            Ok(None) if start.elapsed() < timeout => std::thread::sleep(Duration::from_millis(10)),
            _ => {
                let _ = child.kill().and_then(|()| child.wait());
                return Err(format!("did not end within {timeout:?}"));
            }
        }
    };
    let said = std::fs::read_to_string(log.path()).unwrap_or_default();
    match said.lines().find_map(|line| line.strip_prefix("error: ")) {
        _ if status.success() => Ok(()),
        Some(cause) => Err(format!("failed: {cause}")),
        None => Err(format!("crashed ({status})")),
    }
}

/// The child's side: each round, the stream stamps a slot and Vulkan reads it, then the other way about.
pub fn run(options: &Options) -> Result<()> {
    let context = Machine::open(options, &machine::instance(options, &[], None)?, &[])?.context;
    let stream = Stream::new(context.hip())?;
    const WORDS: usize = 1 << 20;
    let mut ring =
        Ring::<u32>::new(&context, &stream, &RingDesc::new(WORDS).slots(1).flow(Flow::Both).sync(options.sync))?;
    let expect = |words: Vec<u32>, stamp| match words.iter().all(|&word| word == stamp) {
        true => Ok(()),
        false => Err(Error::failed("a frame arrived out of order", "use the bridge (--sync bridge)")),
    };
    for round in 1..=ROUNDS {
        let turn = ring.stream_turn()?;
        stream.fill(turn.slice(), round)?;
        turn.hand_over()?;
        expect(ring.vulkan_turn()?.read()?, round)?;

        ring.stream_turn()?.hand_over()?;
        ring.vulkan_turn()?.write(&vec![!round; WORDS])?;
        let turn = ring.stream_turn()?;
        expect(stream.download(turn.slice())?, !round)?;
        turn.hand_over()?;
        drop(ring.vulkan_turn()?);
    }
    Ok(ring.synchronize()?)
}
