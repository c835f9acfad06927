//! A viewer's thread: it takes the newest snapshot, shows it in the window or else saves it, and records it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::bar::News;
use super::changes::Changes;
use super::compositor::Compositor;
use super::inbox::Inbox;
use super::painter::Painter;
use super::reading::{Pointer, pointer};
use super::screen::Screen;
use super::shown::Shown;
use super::still::Still;
use crate::display::{Key, Video};
use crate::util::lock;
use crate::{Error, ErrorKind, Result};

/// How often it looks for a snapshot when no window sets the pace.
pub(super) const A_FRAME: Duration = Duration::from_millis(16);

/// What the viewer and its thread share.
pub(super) struct Shared {
    pub inbox: Inbox,
    /// Up to which array, counted from 1, the viewer is waiting for the output, and up to which that has been answered.
    pub flushes_asked: AtomicU64,
    pub flushes_done: AtomicU64,
    pub window_has_gone: AtomicBool,
    pub heard: Mutex<Heard>,
}

/// The user's input, for the program.
#[derive(Default)]
pub(super) struct Heard {
    pub pointer: Option<Pointer>,
    /// Whether the program has ever asked for that.
    pub is_wanted: bool,
    pub keys: Vec<Key>,
}

/// A program that asks for no keys loses the oldest beyond this many.
const MOST_KEYS: usize = 256;

/// Asks for a last flush, after which the thread ends.
pub(super) const STOP: u64 = u64::MAX;

pub(super) enum Output {
    Screen(Box<Screen>),
    Still(Still),
    /// The window has gone, and only a recording is left.
    Nothing,
}

pub(super) struct Watcher {
    shared: Arc<Shared>,
    painter: Painter,
    output: Output,
    /// If there is a window, or has been one.
    compositor: Option<Compositor>,
    video: Option<Video>,
    shown: Option<Shown>,
    /// Those that `shown` has.
    changes: Changes,
}

impl Watcher {
    pub fn new(shared: Arc<Shared>, painter: Painter, output: Output, video: Option<Video>) -> Self {
        let compositor = match &output {
            Output::Screen(screen) => Some(Compositor::new(screen.window.size())),
            _ => None,
        };
        Self { shared, painter, output, compositor, video, shown: None, changes: Changes::default() }
    }

    /// Gives the video back, unfinished. After an error that has been abandoned.
    pub fn run(mut self) -> Result<Option<Video>> {
        let Err(error) = self.watch() else { return Ok(self.video) };
        Err(match self.video {
            Some(video) => video.abandon_for(error),
            None => error,
        })
    }

    fn watch(&mut self) -> Result<()> {
        let device = self.painter.stream.device().clone();
        device.ignore_other_captures()?;
        let mut stopping_since = None;
        // With no window left, only a recording is a reason to go on.
        while !matches!(self.output, Output::Nothing) || self.video.is_some() {
            let asked = self.shared.flushes_asked.load(SeqCst);
            let is_flushing = asked > self.shared.flushes_done.load(SeqCst) && self.shared.inbox.is_settled()?;
            let is_new = self.take_snapshot(is_flushing)?;
            let has_drawn = self.show(is_new, is_flushing)?;
            if is_new || has_drawn {
                self.record()?;
            }
            if is_flushing {
                self.shared.inbox.tidy()?;
                self.shared.flushes_done.store(asked, SeqCst);
            }
            if asked == STOP && is_flushing {
                break;
            }
            // A copy that never finishes must not keep the thread.
            if asked == STOP && stopping_since.get_or_insert_with(Instant::now).elapsed() > device.timeout() {
                let cause = "the viewer closed without its last array, which the device had yet to copy";
                return Err(Error::new(ErrorKind::Timeout, cause, "call `flush` first, with a longer timeout"));
            }
            self.rest();
        }
        Ok(())
    }

    /// Says whether there is anything new to show: a snapshot, or the user's changes to the last.
    fn take_snapshot(&mut self, is_flushing: bool) -> Result<bool> {
        let is_needed = is_flushing || self.video.is_some();
        // Whoever paused it may have closed the page, and a recording must not stop for good.
        let may_pause = |screen: &Screen| self.shown.is_some() && (self.video.is_none() || !screen.window.is_hidden());
        let wants_one = match (&self.output, &self.compositor) {
            (Output::Screen(screen), Some(compositor)) if compositor.controls.is_paused && may_pause(screen) => false,
            (Output::Screen(screen), _) => is_needed || !screen.is_unseen || screen.window.can_be_seen(),
            (Output::Still(still), _) => is_needed || still.is_due(),
            (Output::Nothing, _) => true,
        };
        let taken = if wants_one { self.shared.inbox.take()? } else { self.shared.inbox.tidy().map(|()| None)? };
        let changes = self.compositor.as_ref().map(|compositor| compositor.controls.changes).unwrap_or_default();
        let is_changed = std::mem::replace(&mut self.changes, changes) != changes;
        let last = || self.shown.as_ref().filter(|_| is_changed).map(|shown| shown.snapshot.clone());
        let Some(snapshot) = taken.or_else(last) else { return Ok(false) };

        let shown = Shown::new(&mut self.painter, snapshot, &changes)?;
        if let Some(compositor) = &mut self.compositor {
            compositor.forget_the_array();
            if is_changed && self.shown.as_ref().is_some_and(|last| last.largest().size() != shown.largest().size()) {
                compositor.controls.view = None;
            }
        }
        self.shown = Some(shown);
        Ok(true)
    }

    /// Brings the window or the file up to date, and says whether the window has a new frame.
    fn show(&mut self, is_new: bool, is_flushing: bool) -> Result<bool> {
        let Some(shown) = &self.shown else { return Ok(false) };
        match (&mut self.output, &mut self.compositor) {
            (Output::Screen(screen), Some(compositor)) => {
                screen.is_stale |= is_new;
                Ok(screen.is_stale && screen.draw(compositor, &mut self.painter, shown)?)
            }
            (Output::Still(still), _) => {
                still.is_stale |= is_new;
                if still.is_stale && (is_flushing || still.is_due()) {
                    still.save(&mut self.painter, shown)?;
                }
                Ok(false)
            }
            _ => Ok(false),
        }
    }

    /// A video keeps the size of its first frame, so its pictures are painted apart from the window's.
    fn record(&mut self) -> Result<()> {
        let (Some(video), Some(shown)) = (&mut self.video, &self.shown) else { return Ok(()) };
        let picture = match (&mut self.compositor, video.size()) {
            (Some(compositor), size) => {
                compositor.picture(&mut self.painter, shown, size.unwrap_or(compositor.size.map(|side| side.max(1))))?
            }
            (None, Some(size)) if size != shown.exact_size() => self.painter.fitted_picture(shown, size)?,
            (None, _) => self.painter.exact_picture(shown)?,
        };
        video.write(&picture)
    }

    /// Waits until it is time to look again, and meanwhile hears the window's events.
    fn rest(&mut self) {
        let (Output::Screen(screen), Some(compositor)) = (&mut self.output, &mut self.compositor) else {
            return std::thread::sleep(A_FRAME);
        };
        compositor.controls.leaves_the_left_button = lock(&self.shared.heard).is_wanted;
        let keys = screen.listen(compositor, self.shown.as_ref());

        let mut heard = lock(&self.shared.heard);
        heard.pointer = self.shown.as_ref().and_then(|shown| pointer(compositor, shown));
        heard.keys.extend(keys);
        let excess = heard.keys.len().saturating_sub(MOST_KEYS);
        heard.keys.drain(..excess);
        drop(heard);

        if !screen.window.is_open() || compositor.controls.wants_to_close {
            compositor.controls.is_paused = false;
            compositor.news = News::None;
            self.output = Output::Nothing;
            self.shared.window_has_gone.store(true, SeqCst);
        }
    }
}
