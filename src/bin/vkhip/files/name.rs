//! What a name on the command line stands for: a file, a numbered file for each frame, or standard output.

use std::path::{Path, PathBuf};

use vkhip::application::{check_writable, destination, write_error};

const STANDARD_OUTPUT: [&str; 4] = ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

#[derive(Clone)]
pub enum Name {
    File(PathBuf),
    Numbered { before: String, digits: usize, after: String },
    StandardOutput,
}

impl Name {
    pub fn new(given: &Path) -> Self {
        if STANDARD_OUTPUT.iter().any(|name| given == Path::new(name)) {
            return Name::StandardOutput;
        }
        given.to_str().and_then(numbered).unwrap_or(Name::File(given.into()))
    }

    pub fn is_numbered(&self) -> bool {
        matches!(self, Name::Numbered { .. })
    }

    pub fn path(&self, frame: usize) -> PathBuf {
        match self {
            Name::File(path) => path.clone(),
            Name::Numbered { before, digits, after } => format!("{before}{frame:0digits$}{after}").into(),
            Name::StandardOutput => "standard output".into(),
        }
    }

    /// Checks that the destination can be written. For numbered files, it makes their folder.
    pub fn prepare(&self) -> vkhip::Result<()> {
        match self {
            Name::StandardOutput => Ok(()),
            _ => self.make_folder(0).and_then(|()| check_writable(self.path(0))),
        }
    }

    /// Makes the folder of a numbered file. Each frame needs this, since the number may be in a folder's name.
    fn make_folder(&self, frame: usize) -> vkhip::Result<()> {
        let path = self.path(frame);
        let Some(folder) = path.parent().filter(|_| self.is_numbered()) else { return Ok(()) };
        std::fs::create_dir_all(folder).map_err(|error| write_error(folder.display(), error))
    }

    /// Writes a file whole, or leaves it untouched.
    pub fn write(
        &self,
        frame: usize,
        write: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>,
    ) -> vkhip::Result<()> {
        if let Name::StandardOutput = self {
            let mut out = std::io::BufWriter::new(std::io::stdout().lock());
            let written = write(&mut out).and_then(|()| std::io::Write::flush(&mut out));
            return written.map_err(|error| write_error("standard output", error));
        }
        self.make_folder(frame)?;
        vkhip::application::write_file(self.path(frame), write)
    }

    /// Whether writing this could replace `file`, by whatever name or link.
    pub fn may_replace(&self, file: &Path) -> bool {
        // A folder that is still to be made holds nothing yet, so its names need only be compared as they are.
        let resolved = |path: &Path| destination(path).unwrap_or_else(|_| std::path::absolute(path).ok());
        let Some(file) = resolved(file) else { return false };
        // Only a frame whose number appears in `file`'s path could replace it.
        let text = file.to_string_lossy();
        let runs = text.split(|letter: char| !letter.is_ascii_digit());
        let numbers = runs.flat_map(|run| (0..run.len()).filter_map(|start| run[start..].parse().ok()));
        !matches!(self, Name::StandardOutput)
            && numbers.chain([0]).any(|frame| resolved(&self.path(frame)).as_ref() == Some(&file))
    }

    /// Says where `count` frames went.
    pub fn describe(&self, count: usize) -> String {
        match self.is_numbered() && count > 1 {
            true => format!("{} to {}", self.path(0).display(), self.path(count - 1).display()),
            false => self.path(0).display().to_string(),
        }
    }
}

/// A name with `%d` or `%04d` in it, as ffmpeg has them. Any other `%` is a character, as in `my%20dir` and `50%done`.
fn numbered(name: &str) -> Option<Name> {
    name.rmatch_indices('%').find_map(|(at, _)| {
        let (width, after) = name[at + 1..].split_once('d')?;
        if !width.starts_with('0') && after.starts_with(char::is_alphabetic) {
            return None;
        }
        let digits = if width.is_empty() { 0 } else { width.parse().ok().filter(|&digits| digits <= 20)? };
        Some(Name::Numbered { before: name[..at].into(), digits, after: after.into() })
    })
}
