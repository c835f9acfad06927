//! The PNG that takes a window's place where there is no display.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::census::Counted;
use super::painter::Painter;
use crate::display::check_writable;
use crate::util::lock;
use crate::{Error, Result};

/// The least time between two writes of the file.
const BETWEEN_SAVES: Duration = Duration::from_millis(250);

/// The names that open viewers have, in lower case, since some file systems ignore that.
static TAKEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

pub(super) struct Still {
    pub path: PathBuf,
    /// Whether it lacks the last snapshot.
    pub is_stale: bool,
    next_save: Instant,
    taken: String,
}

impl Still {
    /// It is `STEM.png`, or if another viewer has that, `STEM.2.png` and so on.
    pub fn new(stem: &str) -> Result<Self> {
        let folder = std::env::current_dir().map_err(|error| Error::writing(stem, error))?;
        let mut name = format!("{stem}.png");
        for number in 2.. {
            if lock(&TAKEN).insert(name.to_lowercase()) {
                break;
            }
            name = format!("{stem}.{number}.png");
        }
        let still =
            Self { path: folder.join(&name), is_stale: false, next_save: Instant::now(), taken: name.to_lowercase() };
        check_writable(&still.path)?;
        Ok(still)
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.next_save
    }

    pub fn save(&mut self, painter: &mut Painter, shown: &Counted) -> Result<()> {
        let start = Instant::now();
        painter.picture(shown)?.save(&self.path)?;
        self.is_stale = false;
        // A large picture is saved less often, so that the viewer's thread is mostly idle.
        self.next_save = Instant::now() + BETWEEN_SAVES.max(4 * start.elapsed());
        Ok(())
    }
}

impl Drop for Still {
    fn drop(&mut self) {
        lock(&TAKEN).remove(&self.taken);
    }
}
