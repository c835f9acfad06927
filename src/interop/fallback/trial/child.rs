//! A child process that answers questions, and may crash or hang instead.
//!
//! The parent writes a request on a line, and the child answers on a line. The child exits as soon as its input closes,
//! so it does not outlive even a parent that was killed.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::util::lock;

/// The prefix that tells an answer from whatever the drivers print. With nothing after it, it means "still working".
const MARK: &str = "vkhip answers: ";

static RUNNING: Mutex<Vec<std::process::Child>> = Mutex::new(Vec::new());

/// Kills every [`Child`], and stops new ones from starting. Call it from a signal handler, just before the process exits.
pub fn end_every_child() {
    let mut children = lock(&RUNNING);
    children.iter_mut().for_each(|child| _ = child.kill().and_then(|()| child.wait()));
    std::mem::forget(children);
}

/// Exits without the drivers' exit handlers, which may crash or hang while another thread is calling them.
pub fn exit_now(status: i32) -> ! {
    #[cfg(unix)]
    // SAFETY: `_exit` takes any status, and touches none of the process's state.
    unsafe {
        libc::_exit(status)
    }
    #[cfg(windows)]
    {
        unsafe extern "system" {
            fn GetCurrentProcess() -> isize;
            fn TerminateProcess(process: isize, status: u32) -> i32;
        }
        // SAFETY: both functions are kernel32's, accept any status, and touch none of the process's state.
        unsafe { TerminateProcess(GetCurrentProcess(), status as u32) };
        std::process::exit(status)
    }
}

/// A process that reads [`requests`] and gives an [`answer`] to each. Dropping this kills it.
///
/// Its errors are phrases that follow "a child process", such as `crashed (signal: 6 (SIGABRT))`. Whatever else it prints
/// goes to the log, at the debug level.
#[derive(Debug)]
pub struct Child {
    id: u32,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
}

impl Child {
    /// Starts `command`, with its standard input, output and error piped to this process.
    pub fn start(command: &mut Command) -> Result<Self, String> {
        let mut start = || {
            let (output, writer) = std::io::pipe()?;
            let (sender, lines) = mpsc::channel();
            let read = move || {
                BufReader::new(output)
                    .split(b'\n')
                    .map_while(Result::ok)
                    .try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
            };
            std::thread::Builder::new().spawn(read)?;
            let mut children = lock(&RUNNING);
            let child = command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn();
            // `command` holds the pipe's write end too. Release it, or the reader would never see the end of the output.
            command.stdout(Stdio::null()).stderr(Stdio::null());
            let mut child = child?;
            let started = Self { id: child.id(), input: child.stdin.take(), lines };
            children.push(child);
            std::io::Result::Ok(started)
        };
        start().map_err(|error| format!("could not start: {error}"))
    }

    /// Sends one line and returns the answer. Fails if the child crashes, fails, or shows no sign of life for `timeout`.
    pub fn ask(&mut self, request: &str, timeout: Duration) -> Result<String, String> {
        // Ignore a failed write: if the child has died already, its output says how.
        let _ = self.input.as_mut().map(|input| writeln!(input, "{request}"));
        let (mut last_sign, mut last_words) = (Instant::now(), None);
        loop {
            match self.lines.recv_timeout(timeout.saturating_sub(last_sign.elapsed())) {
                Ok(line) => match line.split_once(MARK) {
                    Some((_, "")) => last_sign = Instant::now(),
                    Some((_, answer)) => return Ok(answer.into()),
                    None if line.starts_with("help: ") || line.trim().is_empty() => {}
                    None => {
                        log::debug!("a child says: {line}");
                        last_words = Some(line);
                    }
                },
                Err(RecvTimeoutError::Timeout) => return Err(format!("did not end within {timeout:?}")),
                Err(RecvTimeoutError::Disconnected) => return Err(self.how_it_ended(last_words)),
            }
        }
    }

    fn how_it_ended(&mut self, last_words: Option<String>) -> String {
        match (self.end(), last_words) {
            (_, Some(words)) if words.starts_with("error: ") => words.replacen("error", "failed", 1),
            (Some(status), Some(words)) if !status.success() => format!("crashed ({status}) after printing {words:?}"),
            (Some(status), None) if !status.success() => format!("crashed ({status})"),
            _ => "ended without an answer".into(),
        }
    }

    fn end(&mut self) -> Option<ExitStatus> {
        let mut child = lock(&RUNNING).extract_if(.., |child| child.id() == self.id).next()?;
        let _ = child.kill();
        child.wait().ok()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end();
    }
}

/// Turns off core dumps and crash dialogues, since a crash is an expected outcome for a child.
fn crash_quietly() {
    #[cfg(unix)]
    // SAFETY: both calls only change this process's own settings.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        // `RLIMIT_CORE` does not apply when dumps are piped to a program, such as systemd's or Ubuntu's.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
    }
    #[cfg(windows)]
    {
        unsafe extern "system" {
            safe fn SetErrorMode(mode: u32) -> u32;
        }
        const SEM_FAILCRITICALERRORS: u32 = 1;
        const SEM_NOGPFAULTERRORBOX: u32 = 2;
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    }
}

/// In the child: returns a channel of the parent's requests. From now on this process exits as soon as its parent does.
pub fn requests() -> Receiver<String> {
    crash_quietly();
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).for_each(|line| _ = sender.send(line));
        exit_now(1)
    });
    requests
}

/// In the child: sends the parent one line as its answer. An empty answer asks for more time.
pub fn answer(text: &str) {
    let _ = writeln!(std::io::stdout(), "{MARK}{text}");
}
