//! Files in and out.

mod npy;
mod output;
mod start;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub use npy::save_field;
pub use output::{Output, png, rgb};
pub use start::Start;

use crate::{Error, Result, interrupt};

/// Writes a file that is either whole or untouched: under another name first, then renamed.
pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let through = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer).and_then(|()| writer.flush())
    };
    let saved = match destination(path) {
        Ok(Some(target)) => interrupt::held_off(|| {
            let draft = draft(&target)?;
            // A full disk may not say so until the data is synced.
            through(draft.as_file()).and_then(|()| draft.as_file().sync_data())?;
            Ok(draft.persist(target).map(drop)?)
        }),
        Ok(None) => File::create(path).and_then(|file| through(&file)),
        Err(error) => Err(error),
    };
    saved.map_err(|error| Error::writing(path.display(), error))
}

/// Fails now, rather than after the work, if `path` could not be saved.
pub fn check_writable(path: &Path) -> Result<()> {
    let tried = destination(path)
        .and_then(|target| target.map_or(Ok(()), |target| interrupt::held_off(|| draft(&target).map(drop))));
    tried.map_err(|error| Error::writing(path.display(), error))
}

/// The file to replace, with links followed. A pipe or a device, such as /dev/null, is written to and not replaced.
fn destination(path: &Path) -> io::Result<Option<PathBuf>> {
    match path.metadata() {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if found.is_file() => {
            File::options().write(true).open(path).and_then(|_| path.canonicalize().map(Some))
        }
        Ok(_) => Ok(None),
        Err(_) => std::path::absolute(path).map(Some),
    }
}

fn draft(target: &Path) -> io::Result<tempfile::NamedTempFile> {
    // Opened as any new file is, so that it gets the usual permissions and not a temporary file's.
    let open = |path: &Path| File::options().write(true).create_new(true).open(path);
    let draft = tempfile::Builder::new().prefix(".vkhip").make_in(target.parent().unwrap_or(target), open)?;
    target.metadata().map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions())).map(|()| draft)
}
