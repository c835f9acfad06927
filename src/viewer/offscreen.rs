//! The picture that takes a window's place: a PNG where there is no display, or one in memory for a notebook.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Aspect;
use super::compositor::Compositor;
use super::desc::size_with_bar;
use super::painter::Painter;
use super::shown::Shown;
use crate::display::Picture;
use crate::display::files::check_writable;
use crate::util::lock;
use crate::{Error, Result};

/// The space for the arrays in a picture whose size is not given. It suits a notebook's column.
pub(super) const ROOM: [u32; 2] = [800, 600];

/// The least time between two pictures.
const BETWEEN_SAVES: Duration = Duration::from_millis(250);

/// The file names that open viewers are using, in lower case, since some file systems ignore case.
static TAKEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

pub(super) struct Offscreen {
    place: Place,
    size: Option<[u32; 2]>,
    /// Whether the latest snapshot has yet to be saved.
    pub is_stale: bool,
    next_save: Instant,
}

pub(super) enum Place {
    File(File),
    Memory(Arc<Mutex<Option<Picture>>>),
}

pub(super) struct File {
    pub path: PathBuf,
    taken: String,
}

impl Offscreen {
    pub fn new(place: Place, size: Option<[u32; 2]>) -> Self {
        Self { place, size, is_stale: false, next_save: Instant::now() }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.next_save
    }

    pub fn save(&mut self, painter: &mut Painter, shown: &Shown) -> Result<()> {
        let (start, aspect) = (Instant::now(), shown.style.aspect);
        let size = self.size.unwrap_or(size_with_bar(shown.largest().size(), shown.panes.len(), ROOM, aspect));
        let as_a_window = |painter| Compositor::new(size).picture(painter, shown, size);
        // A file has one pixel for each element, unless that would lose the aspect or the title.
        let needs_more = aspect != Aspect::Equal || shown.snapshot.title.is_some();
        match &self.place {
            Place::File(file) if needs_more => as_a_window(painter)?.save(&file.path)?,
            Place::File(file) => painter.exact_picture(shown)?.save(&file.path)?,
            Place::Memory(latest) => {
                let picture = as_a_window(painter)?;
                *lock(latest) = Some(picture);
            }
        }
        self.is_stale = false;
        // A large picture is saved less often, so that the viewer's thread is mostly idle.
        self.next_save = Instant::now() + BETWEEN_SAVES.max(4 * start.elapsed());
        Ok(())
    }
}

impl File {
    /// Reserves the name `STEM.png`, or if another viewer has that, `STEM.2.png` and so on.
    pub fn new(stem: &str) -> Result<Self> {
        let folder = std::env::current_dir().map_err(|error| Error::writing(stem, error))?;
        let mut name = format!("{stem}.png");
        for number in 2.. {
            if lock(&TAKEN).insert(name.to_lowercase()) {
                break;
            }
            name = format!("{stem}.{number}.png");
        }
        let file = Self { path: folder.join(&name), taken: name.to_lowercase() };
        check_writable(&file.path)?;
        Ok(file)
    }
}

impl Drop for File {
    fn drop(&mut self) {
        lock(&TAKEN).remove(&self.taken);
    }
}
