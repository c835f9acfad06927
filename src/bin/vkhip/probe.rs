//! Trying, in a child process, a sync mode or a swapchain that may crash or hang the driver.

use std::time::Duration;

use vkhip::hip::Support;
use vkhip::{Context, ErrorKind, Link, SyncMode};

use crate::Result;
use crate::check::{Case, Outcome, Status};
use crate::child::Child;
use crate::options::{Command, Options};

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
        match stamped_frames(options, row, mode) {
            Ok(()) => {
                // SAFETY: a child has passed stamped frames both ways with them.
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

fn patience(options: &Options) -> Duration {
    options.timeout.unwrap_or(Duration::from_secs(10))
}

fn stamped_frames(options: &Options, row: usize, mode: SyncMode) -> Result<(), String> {
    let mut child = Child::start(options, Some(row), &["--frames=16".into()])?;
    Case::both_ways(mode).into_iter().try_for_each(|case| match case.ask(&mut child, patience(options))? {
        Outcome { status: Status::Pass, .. } => Ok(()),
        Outcome { detail, .. } => Err(format!("failed: {detail}")),
    })
}

/// Whether a child lives through a few frames with a swapchain. In that child itself, it says to go ahead.
pub fn swapchain(options: &Options, row: usize) -> Result<(), String> {
    if matches!(options.command, Some(Command::Probe { .. })) {
        return Ok(());
    }
    let trial = "--window --present=swapchain --sync=bridge --frames=2 --size=16 --resolution=64x64 --no-overlay";
    let arguments: Vec<_> = trial.split(' ').map(String::from).collect();
    Child::start(options, Some(row), &arguments)?.ask("", patience(options)).map(drop)
}
