//! Trying, in a child process, what may crash or hang a driver.
//!
//! Some drivers crash on importing a semaphore, so a [`Context`] does not try a sync mode whose
//! [`Support`](crate::hip::Support) is in doubt. [`Context::try_semaphores`] has another process find out. That can be your
//! own program, if it calls [`serve`] first thing:
//!
//! ```
//! use std::process::Command;
//! use std::time::Duration;
//!
//! vkhip::trial::serve(); // It returns at once, unless this process is a trial.
//! let mut context = vkhip::Context::new()?;
//! let mut ourselves = Command::new(std::env::current_exe().unwrap());
//! context.try_semaphores(None, &mut ourselves, Duration::from_secs(10))?;
//! # Ok::<(), vkhip::Error>(())
//! ```

pub(crate) mod child;
mod stamps;

use std::process::Command;
use std::time::Duration;

use child::{Child, answer, exit_now, requests};

use crate::hip::{self, Backend, Support};
use crate::{Context, ContextDesc, Error, ErrorKind, Hint, Link, Result, SyncMode, vulkan};

/// The environment variable that tells a child to [`serve`] a trial.
const VARIABLE: &str = "VKHIP_TRIAL";
const PASSED: &str = "passed";

impl Context {
    /// Allows a sync mode that this driver is not known to survive, if a child process shows that it works.
    ///
    /// A mode that is `wanted` is tried whatever the doubt, and its failure is an error. With `None`, only modes that are
    /// likely to work are tried, the best first, and [`skipped`](Self::skipped) says which failed. Where there is no doubt,
    /// no process is started.
    ///
    /// `command` is a program that calls [`serve`]. It must pass numbered frames both ways within `timeout`.
    ///
    /// The child's answer is trusted, so it must see the same drivers as this process: your own program is the safe choice.
    pub fn try_semaphores(&mut self, wanted: Option<SyncMode>, command: &mut Command, timeout: Duration) -> Result<()> {
        for &mode in SyncMode::ALL.iter().filter(|&&mode| wanted.is_none_or(|wanted| wanted == mode)) {
            let Some(kind) = mode.imports().filter(|_| self.link() == Link::SameGpu) else { continue };
            match (self.hip().info().semaphores(kind), wanted) {
                _ if self.check_sync(mode).is_ok() => break,
                (Support::Likely(_), _) | (Support::Doubtful(_), Some(_)) => {}
                _ => continue,
            }
            match run(command, &request(self.hip().info(), self.vulkan().info(), mode), timeout) {
                Ok(()) => {
                    // SAFETY: a child has passed numbered frames both ways with this kind of semaphore.
                    unsafe { self.trust_semaphores(kind) };
                    break;
                }
                Err(outcome) => {
                    let cause = format!("a trial of {mode} semaphores in a child process {outcome}");
                    let error = Error::refusal(cause, Hint::UseBridge);
                    if wanted.is_some() {
                        return Err(error);
                    }
                    self.note_skipped(error.context(mode));
                }
            }
        }
        Ok(())
    }
}

/// Runs one trial from the parent. The error is a phrase that follows the words "a child process".
fn run(command: &mut Command, request: &str, timeout: Duration) -> Result<(), String> {
    if std::env::var_os(VARIABLE).is_some() {
        // This process is itself a trial that did not call `serve`. Exit, or each child would start another.
        eprintln!("error: its program did not call `vkhip::trial::serve`");
        exit_now(1);
    }
    match Child::start(command.env(VARIABLE, "1"))?.ask(request, timeout)? {
        answer if answer == PASSED => Ok(()),
        cause => Err(format!("failed: {cause}")),
    }
}

/// Returns a string that identifies a pair of devices and a mode, and is the same in another process.
fn request(hip: &hip::DeviceInfo, vulkan: &vulkan::DeviceInfo, mode: SyncMode) -> String {
    format!("{} {} {:?} {:?} {mode}", hip.backend, hip.index, vulkan.identity, vulkan.driver)
}

/// If this process was started by [`Context::try_semaphores`], runs that trial and exits. Otherwise it does nothing.
pub fn serve() {
    if std::env::var_os(VARIABLE).is_none() {
        return;
    }
    for request in requests() {
        match pass_frames(&request) {
            Ok(()) => answer(PASSED),
            Err(error) => answer(&error.cause().replace('\n', " ")),
        }
    }
    exit_now(0)
}

fn pass_frames(asked: &str) -> Result<()> {
    let backends: Vec<_> =
        Backend::ALL.iter().copied().filter(|backend| asked.starts_with(&backend.to_string())).collect();
    let desc = ContextDesc::new().backends(&backends);
    let (instance, survey) = desc.survey()?;
    let mut choices = survey.pairs.iter().flat_map(|pair| SyncMode::ALL.iter().map(move |&mode| (pair, mode)));
    let Some((pair, mode)) = choices.find(|(pair, mode)| request(&pair.hip, &pair.vulkan, *mode) == asked) else {
        return Err(Error::new(
            ErrorKind::NoDevice,
            "it does not see the same devices",
            "give it the same environment",
        ));
    };
    let mut context = Context::of_pair(&instance, pair, &desc)?;
    if let Some(kind) = mode.imports() {
        // SAFETY: this process is there to crash if it must.
        unsafe { context.trust_semaphores(kind) };
    }
    stamps::both_ways(&context, mode)
}
