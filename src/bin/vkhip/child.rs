//! Running `vkhip probe` as a child, for what may crash or hang a driver.
//!
//! The parent writes a request on a line, and the child answers on a line. The child exits as soon as its input closes,
//! so it does not outlive even a parent that was killed.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::interrupt;
use crate::options::Options;

/// Drivers print too, so an answer starts with this. With nothing after it, it means "still working".
const MARK: &str = "vkhip answers: ";

static RUNNING: Mutex<Vec<std::process::Child>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<std::process::Child>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn end_all() {
    let mut children = running();
    children.iter_mut().for_each(|child| _ = child.kill().and_then(|()| child.wait()));
    // The process is about to exit, and must start no other.
    std::mem::forget(children);
}

pub struct Child {
    id: u32,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
}

impl Child {
    /// `row` is a row of `vkhip devices`. An error is how it went wrong, to follow "a child process".
    pub fn start(options: &Options, row: Option<usize>, arguments: &[String]) -> Result<Self, String> {
        let start = || {
            let (output, writer) = std::io::pipe()?;
            let mut command = Command::new(std::env::current_exe()?);
            command.arg("probe").args(options.backend.map(|backend| format!("--backend={backend}")));
            command.args(row.map(|row| format!("--device={row}"))).args(arguments);
            command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);

            let (sender, lines) = mpsc::channel();
            let read = move || {
                BufReader::new(output)
                    .split(b'\n')
                    .map_while(Result::ok)
                    .try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
            };
            std::thread::Builder::new().spawn(read)?;
            let mut children = running();
            let mut child = command.spawn()?;
            let started = Self { id: child.id(), input: child.stdin.take(), lines };
            children.push(child);
            std::io::Result::Ok(started)
        };
        start().map_err(|error| format!("could not start: {error}"))
    }

    /// Gives the answer, unless the child crashes, fails, or shows no sign of life for `patience`.
    pub fn ask(&mut self, request: &str, patience: Duration) -> Result<String, String> {
        // If it has died already, its output says how.
        let _ = self.input.as_mut().map(|input| writeln!(input, "{request}"));
        let (mut deadline, mut last_words) = (std::time::Instant::now() + patience, None);
        loop {
            match self.lines.recv_timeout(deadline.saturating_duration_since(std::time::Instant::now())) {
                Ok(line) => match line.split_once(MARK) {
                    Some((_, "")) => deadline = std::time::Instant::now() + patience,
                    Some((_, answer)) => return Ok(answer.into()),
                    None if line.starts_with("help: ") || line.trim().is_empty() => {}
                    None => {
                        log::debug!("a child says: {line}");
                        last_words = Some(line);
                    }
                },
                Err(RecvTimeoutError::Timeout) => return Err(format!("did not end within {patience:?}")),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(match (last_words, self.end()) {
                        (Some(words), _) if words.starts_with("error: ") => words.replacen("error", "failed", 1),
                        (Some(words), status) => format!("crashed ({status}) after printing {words:?}"),
                        (None, status) => format!("crashed ({status})"),
                    });
                }
            }
        }
    }

    fn end(&mut self) -> String {
        let mut children = running();
        let Some(mut child) = children.extract_if(.., |child| child.id() == self.id).next() else {
            return String::new();
        };
        let _ = child.kill();
        child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end();
    }
}

/// The child's side: its parent's requests.
pub fn requests() -> Receiver<String> {
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).for_each(|line| _ = sender.send(line));
        interrupt::exit_now(1)
    });
    requests
}

/// The child's side. An empty answer asks for more time.
pub fn answer(text: &str) {
    let _ = writeln!(std::io::stdout(), "{MARK}{text}");
}
