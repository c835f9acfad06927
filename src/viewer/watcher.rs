//! A viewer's thread: it takes the newest snapshot, shows it in the window or else saves it, and records it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::census::Counted;
use super::compositor::Compositor;
use super::inbox::Inbox;
use super::painter::Painter;
use super::screen::Screen;
use super::still::Still;
use super::view::View;
use crate::display::Video;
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
}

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
    shown: Option<Counted>,
}

impl Watcher {
    pub fn new(shared: Arc<Shared>, painter: Painter, output: Output, video: Option<Video>) -> Self {
        let compositor = match &output {
            Output::Screen(screen) => Some(Compositor::new(screen.window.size())),
            _ => None,
        };
        Self { shared, painter, output, compositor, video, shown: None }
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

    /// Says whether there was a new one.
    fn take_snapshot(&mut self, is_flushing: bool) -> Result<bool> {
        let wants_one = match &self.output {
            Output::Screen(_) => !self.compositor.as_ref().is_some_and(|compositor| compositor.controls.is_paused),
            Output::Still(still) => still.is_due() || is_flushing || self.video.is_some(),
            Output::Nothing => true,
        };
        if !wants_one {
            self.shared.inbox.tidy()?;
            return Ok(false);
        }
        let Some(snapshot) = self.shared.inbox.take()? else { return Ok(false) };
        self.shown = Some(self.painter.census.count(snapshot)?);
        if let Some(compositor) = &mut self.compositor {
            compositor.forget_the_array();
        }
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
        let grid = shown.snapshot.grid.size();
        let first_size = self.compositor.as_ref().map_or(grid, |compositor| compositor.size.map(|side| side.max(1)));
        let size = video.size().unwrap_or(first_size);
        let picture = self.painter.download(size, |painter, pixels| match &mut self.compositor {
            Some(compositor) => compositor.paint(painter, shown, size, pixels),
            None if size == grid => painter.paint(shown, View::EXACT, pixels, size[0]),
            None => painter.paint(shown, View::fitting(grid, size), pixels, size[0]),
        })?;
        video.write(&picture)
    }

    /// Waits until it is time to look again, and meanwhile hears the window's events.
    fn rest(&mut self) {
        let (Output::Screen(screen), Some(compositor)) = (&mut self.output, &mut self.compositor) else {
            return std::thread::sleep(A_FRAME);
        };
        screen.listen(compositor, self.shown.as_ref());
        if !screen.window.is_open() || compositor.controls.wants_to_close {
            compositor.controls.is_paused = false;
            compositor.news = None;
            self.output = Output::Nothing;
            self.shared.window_has_gone.store(true, SeqCst);
        }
    }
}
