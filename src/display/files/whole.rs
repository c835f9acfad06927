//! Writing a file atomically, so that it is either whole or untouched.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use crate::{Error, Result};

/// Every thread that has a temporary file on disk holds a read lock. `stop_writing_files` takes the write lock.
static WRITING: RwLock<()> = RwLock::new(());

/// Waits for the files that are being written, and lets no other begin. Call this from a signal's handler, just before the
/// process exits, so that no temporary file is left behind.
pub fn stop_writing_files() {
    std::mem::forget(WRITING.write());
}

fn with_a_temporary_file<R>(work: impl FnOnce() -> R) -> R {
    let _meanwhile = WRITING.read().unwrap_or_else(PoisonError::into_inner);
    work()
}

/// Writes a file that is either whole or untouched: under another name first, then renamed.
///
/// Links are followed. A pipe or a device, such as `/dev/null`, is written to and not replaced.
pub fn write_file(path: impl AsRef<Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let path = path.as_ref();
    let through = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer).and_then(|()| writer.flush())
    };
    let saved = match destination(path) {
        Ok(Some(target)) => with_a_temporary_file(|| {
            let temporary = temporary_file(&target)?;
            through(temporary.as_file())?;
            // A full disk may not say so until the data is synced.
            temporary.as_file().sync_data()?;
            temporary.persist(target)?;
            Ok(())
        }),
        Ok(None) => File::create(path).and_then(|file| through(&file)),
        Err(error) => Err(error),
    };
    saved.map_err(|error| Error::writing(path.display(), error))
}

/// Fails now, rather than after the work, if `path` could not be written.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let tried = match destination(path) {
        Ok(Some(target)) => with_a_temporary_file(|| temporary_file(&target).map(drop)),
        Ok(None) => Ok(()),
        Err(error) => Err(error),
    };
    tried.map_err(|error| Error::writing(path.display(), error))
}

/// The first of `STEM-1.png`, `STEM-2.png` and so on that is free, for a screenshot.
pub fn unused_name(stem: &str) -> PathBuf {
    let mut names = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.png")));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

/// Returns the canonical path of the file to replace, following links, or `None` for a pipe or a device.
pub fn destination(path: &Path) -> io::Result<Option<PathBuf>> {
    match path.metadata() {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if found.is_file() => {
            File::options().write(true).open(path).and_then(|_| path.canonicalize().map(Some))
        }
        Ok(_) => Ok(None),
        // A dangling link says where the new file belongs. A loop of links gives a different error, so the recursion ends.
        Err(error) if error.kind() == io::ErrorKind::NotFound => match path.read_link() {
            Ok(target) => destination(&path.with_file_name("").join(target)),
            Err(_) => {
                let path = std::path::absolute(path)?;
                Ok(Some(path.with_file_name("").canonicalize()?.join(path.file_name().unwrap_or_default())))
            }
        },
        Err(error) => Err(error),
    }
}

fn temporary_file(target: &Path) -> io::Result<tempfile::NamedTempFile> {
    // Open it like any new file, so that it gets the usual permissions and not a temporary file's.
    let open = |path: &Path| File::options().write(true).create_new(true).open(path);
    let file = tempfile::Builder::new().prefix(".vkhip").make_in(target.parent().unwrap_or(target), open)?;
    if let Ok(old) = target.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file)
}
