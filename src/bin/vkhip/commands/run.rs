//! One run of a scene, as the window and `render` both have it.

use std::path::{Path, PathBuf};

use crate::draw::Pose;
use crate::engine::{Job, Runner};
use crate::files::{Dump, Name, Start};
use crate::scenes::Field;
use crate::terminal::Failure;

/// Each option that is `None` is chosen by the program.
pub struct Run {
    pub job: Job,
    pub frames: Option<usize>,
    pub resolution: Option<[u32; 2]>,
    pub camera: Option<Pose>,
    /// The file that the job starts from.
    pub loaded: Option<PathBuf>,
    pub dump: Option<Dump>,
}

impl Run {
    /// Refuses names that would destroy the loaded file or each other, and makes sure that the dump can be written.
    pub fn check_names(&self, out: Option<&Name>) -> Result<(), Failure> {
        let dump = self.dump.as_ref().map(|dump| &dump.name);
        let refuse = |writer: &str, file: &Path, owner: &str| {
            let cause = format!("{writer} would replace {}, which {owner}", file.display());
            Err(Failure::usage(cause, format!("give {writer} another name")))
        };
        if let Some(loaded) = &self.loaded {
            if out.is_some_and(|out| out.may_replace(loaded)) {
                return refuse("--out", loaded, "--load reads");
            }
            // A dump may replace the array that was loaded, so that the next run continues from it. It may not replace a picture.
            let is_picture = matches!(self.job.start.as_deref(), Some(Start::Picture(_)));
            if is_picture && dump.is_some_and(|dump| dump.may_replace(loaded)) {
                return refuse("--dump", loaded, "--load reads");
            }
        }
        match (out, dump) {
            (Some(Name::StandardOutput), Some(Name::StandardOutput)) => {
                Err(Failure::usage("--out and --dump cannot share standard output", "give one of them a file"))
            }
            (Some(out), Some(dump)) if dump.may_replace(&out.path(0)) || out.may_replace(&dump.path(0)) => {
                refuse("--dump", &dump.path(0), "--out writes")
            }
            (_, Some(dump)) => Ok(dump.prepare()?),
            (_, None) => Ok(()),
        }
    }
}

/// Saves the field as it is now.
pub fn dump_field(runner: &mut Runner, dump: &mut Dump) -> Result<(), Failure> {
    dump.write(&runner.field(0)?, runner.sizing.size, runner.job.scene.array_kind())
}

/// Writes the dump and judges the run, after the last frame. Returns the lines to print.
pub fn conclude(runner: &mut Runner, dump: Option<Dump>) -> Result<Vec<String>, Failure> {
    runner.settle()?;
    let mut lines = Vec::new();
    if let Some(mut dump) = dump {
        // Numbered dumps were written with their frames.
        if !dump.name.is_numbered() {
            dump_field(runner, &mut dump)?;
        }
        lines.push(format!("wrote {}", dump.describe()));
    }
    if runner.job.scene.field == Field::Stamp {
        let (right, all) = runner.work.renderer.right_frames()?;
        let cells = runner.sizing.size.pow(2);
        let bad = all.saturating_sub(right);
        lines.push(format!("the test card had {bad} bad frames of {all}, and {right} with all {cells} cells right"));
        if right != all || all == 0 {
            return Err(Failure::new(lines.join("; "), "`vkhip check` says which step is at fault"));
        }
    }
    Ok(lines)
}
