//! Having ffmpeg compress a Y4M stream into a file.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::display::fork::Uninherited;
use crate::util::poll;
use crate::{Error, ErrorKind, Result};

/// How long ffmpeg may take to encode its remaining frames once its input is closed.
const TIMEOUT: Duration = Duration::from_secs(300);

pub(super) struct Ffmpeg {
    child: Child,
    messages: Uninherited,
}

impl Ffmpeg {
    /// Starts ffmpeg writing to `path`, and also returns the pipe to its input. `name` stands for the file in errors.
    pub fn start(path: &Path, muxer: &str, name: &str) -> Result<(Self, Uninherited)> {
        let failed = |error| Error::writing(name, error);
        let messages = Uninherited::new(tempfile::tempfile().map_err(failed)?);
        let (its_input, input) = Uninherited::pipe().map_err(failed)?;
        // The `file:` prefix keeps ffmpeg from taking a name for an option or a URL.
        let mut target = std::ffi::OsString::from("file:");
        target.push(path);
        let mut command = Command::new("ffmpeg");
        // Without -xerror, ffmpeg complains of a full disk but exits with status 0.
        command.args(["-loglevel", "error", "-xerror", "-y", "-f", "yuv4mpegpipe", "-i", "-"]);
        // Most players need yuv420p, which needs an even width and height.
        command.args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-colorspace", "smpte170m"]);
        command.args(["-f", muxer]).arg(target);
        command.stdin(its_input).stdout(Stdio::null()).stderr(messages.try_clone().map_err(failed)?);
        // A process group of its own keeps Ctrl-C from ffmpeg, which ends when its input does.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        }
        let child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                let cause = format!("{name} needs ffmpeg, which is not installed");
                Error::new(ErrorKind::MissingLibrary, cause, "install ffmpeg, or write a .y4m")
            }
            _ => failed(error),
        })?;
        Ok((Self { child, messages }, input))
    }

    /// Waits for ffmpeg to exit. Its input must have been closed.
    pub fn finish(mut self, name: &str) -> Result<()> {
        let failed = |error| Error::writing(name, error);
        poll(TIMEOUT, || Ok(self.child.try_wait().map_err(failed)?.is_some()))?;
        self.child.kill().map_err(failed)?;
        let status = self.child.wait().map_err(failed)?;
        if status.success() {
            return Ok(());
        }
        let (mut messages, mut said) = (&*self.messages, Vec::new());
        messages.rewind().map_err(failed)?;
        messages.take(2000).read_to_end(&mut said).map_err(failed)?;
        let cause = format!("ffmpeg could not write {name} ({status}): {}", String::from_utf8_lossy(&said).trim());
        Err(Error::new(ErrorKind::Io, cause, "see its message, or write a .y4m"))
    }
}
