//! Having ffmpeg compress a Y4M stream into a file.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::Duration;

use crate::util::poll;
use crate::{Error, ErrorKind, Result};

/// How long it may take over the frames that it still holds at the end.
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) struct Ffmpeg {
    child: Child,
    messages: File,
    path: PathBuf,
}

impl Ffmpeg {
    pub fn start(path: &Path) -> Result<(Self, ChildStdin)> {
        super::check_writable(path)?;
        let failed = |error| Error::writing(path.display(), error);
        let messages = tempfile::tempfile().map_err(failed)?;
        // With this prefix, no name is taken for an option or an address.
        let mut target = std::ffi::OsString::from("file:");
        target.push(path);
        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel", "error", "-y", "-f", "yuv4mpegpipe", "-i", "-"]);
        // Most players need this kind of colour, and it needs even sides.
        command
            .args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-colorspace", "smpte170m"])
            .arg(target);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(messages.try_clone().map_err(failed)?);
        // Ctrl-C is for us. ffmpeg ends when its input does.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        }
        let mut child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                let cause = format!("{} needs ffmpeg, which is not installed", path.display());
                Error::new(ErrorKind::MissingLibrary, cause, "install ffmpeg, or write a .y4m")
            }
            _ => failed(error),
        })?;
        let input = child.stdin.take().ok_or_else(|| failed(io::ErrorKind::BrokenPipe.into()))?;
        Ok((Self { child, messages, path: path.into() }, input))
    }

    /// Its input has been closed. With no frames it complains, and leaves the file alone.
    pub fn finish(mut self, had_frames: bool) -> Result<()> {
        let failed = |error| Error::writing(self.path.display(), error);
        poll(PATIENCE, || self.child.try_wait().map(|status| status.is_some()).map_err(failed))?;
        let status = self.child.kill().and_then(|()| self.child.wait()).map_err(failed)?;
        let mut said = Vec::new();
        self.messages.rewind().and_then(|()| self.messages.take(2000).read_to_end(&mut said)).map_err(failed)?;
        if status.success() || !had_frames {
            return Ok(());
        }
        let cause = format!(
            "ffmpeg could not write {} ({status}): {}",
            self.path.display(),
            String::from_utf8_lossy(&said).trim()
        );
        Err(Error::new(ErrorKind::Io, cause, "see its message, or write a .y4m"))
    }
}
