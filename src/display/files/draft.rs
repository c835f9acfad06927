//! The draft: the file that holds a video while it is being recorded.
//!
//! A draft is never a hidden file, so a run that is killed leaves its frames in view. It has the video's own name if that is
//! free. Otherwise the older `run.mp4` stays untouched, beside `run.partial.mp4`, until the new video has been finished.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::whole::destination;

pub(super) struct Draft {
    pub path: PathBuf,
    target: PathBuf,
}

impl Draft {
    /// Creates an empty draft. Returns `None` for a pipe or a device, which is written to directly.
    pub fn create(name: &Path) -> io::Result<Option<Self>> {
        let Some(target) = destination(name)? else { return Ok(None) };
        let mut path = target.clone();
        for attempt in 1.. {
            match File::create_new(&path) {
                Ok(_) => break,
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => path = partial_name(&target, attempt),
                Err(error) => return Err(error),
            }
        }
        // A private video must not be replaced by a public one.
        fs::set_permissions(&path, target.metadata()?.permissions())?;
        Ok(Some(Self { path, target }))
    }

    /// Gives the finished video its name.
    pub fn commit(&self) -> io::Result<()> {
        // A full disk may not say so until the data is synced.
        File::options().write(true).open(&self.path)?.sync_data()?;
        fs::rename(&self.path, &self.target)
    }

    /// Removes a draft that holds nothing playable.
    pub fn remove(self) {
        if let Err(error) = fs::remove_file(&self.path) {
            log::warn!("cannot remove {}: {error}", self.path.display());
        }
    }
}

/// The draft's name for this attempt: `run.partial.mp4`, then `run.partial2.mp4` and so on.
fn partial_name(target: &Path, attempt: u32) -> PathBuf {
    let mark = if attempt == 1 { "partial".to_owned() } else { format!("partial{attempt}") };
    target.with_extension(mark).with_added_extension(target.extension().unwrap_or_default())
}
