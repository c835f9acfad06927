//! One run of a scene, as the window and `render` both have it.

use std::path::{Path, PathBuf};

use crate::engine::{Job, Runner};
use crate::files;
use crate::scenes::Field;
use crate::terminal::Failure;

/// What is `None` is left to the program.
pub struct Run {
    pub job: Job,
    pub frames: Option<usize>,
    pub resolution: Option<[u32; 2]>,
    /// Where to save the last frame's field.
    pub dump: Option<PathBuf>,
}

/// What is left to do after the last frame: the dump, and the test card's verdict. It gives lines to print.
pub fn conclude(runner: &mut Runner, dump: Option<&Path>) -> Result<Vec<String>, Failure> {
    runner.finish()?;
    let mut lines = Vec::new();
    if let Some(path) = dump {
        files::save_field(path, &runner.field(0)?, runner.sizing.grid.size)?;
        lines.push(format!("wrote {}", path.display()));
    }
    if runner.job.scene.field == Field::Stamp {
        let ((right, all), cells) = (runner.work.renderer.right_frames()?, runner.sizing.grid.size.pow(2));
        let bad = all.saturating_sub(right);
        lines.push(format!("the test card had {bad} bad frames of {all}, and {right} with all {cells} cells right"));
        if right != all || all == 0 {
            return Err(Failure::new(lines.join("; "), "`vkhip check` says which step is at fault"));
        }
    }
    Ok(lines)
}
