//! A viewer's thread: it takes the newest snapshot, shows it in the window or else saves it, and records it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::compositor::Compositor;
use super::offscreen::Offscreen;
use super::overrides::StyleOverrides;
use super::painter::Painter;
use super::reading::{Pointer, pointer};
use super::screen::{A_FRAME, Screen};
use super::shown::Shown;
use super::triple_buffer::TripleBuffer;
use crate::display::{Key, Video};
use crate::util::{lock, poll_gently};
use crate::{Error, ErrorKind, Result};

/// What the viewer and its thread share.
pub(super) struct Shared {
    pub triple_buffer: TripleBuffer,
    /// The number of the array, counted from 1, up to which the viewer has asked for a flush, and up to which one is done.
    pub flushes_asked: AtomicU64,
    pub flushes_done: AtomicU64,
    /// Whether the last array has yet to be written to the video. Until then, the viewer puts no other in the triple buffer.
    pub awaits_recording: AtomicBool,
    pub window_has_gone: AtomicBool,
    pub input_state: Mutex<InputState>,
}

/// The user's input, kept for the program to read.
#[derive(Default)]
pub(super) struct InputState {
    pub pointer: Option<Pointer>,
    /// Whether the program has ever asked for the pointer.
    pub is_wanted: bool,
    /// The pointer's state at each button press that the program has not read.
    pub presses: VecDeque<Pointer>,
    pub keys: VecDeque<Key>,
}

/// A program that reads no keys or presses loses the oldest beyond this many.
const MOST_UNREAD: usize = 256;

fn add_unread<T>(unread: &mut VecDeque<T>, more: Vec<T>) {
    unread.extend(more);
    unread.drain(..unread.len().saturating_sub(MOST_UNREAD));
}

/// The value of `flushes_asked` that asks for a last flush, after which the thread ends.
pub(super) const STOP: u64 = u64::MAX;

pub(super) enum Output {
    Screen(Box<Screen>),
    Offscreen(Offscreen),
    /// The window has gone, and only a recording is left.
    Nothing,
}

pub(super) struct RenderThread {
    shared: Arc<Shared>,
    painter: Painter,
    output: Output,
    /// Present if there is a window, or has been one.
    compositor: Option<Compositor>,
    recorder: Option<Recorder>,
    shown: Option<Shown>,
    /// The overrides that `shown` was made with.
    overrides: StyleOverrides,
}

impl RenderThread {
    pub fn new(shared: Arc<Shared>, painter: Painter, output: Output, video: Option<Video>) -> Self {
        let compositor = match &output {
            Output::Screen(screen) => Some(Compositor::new(screen.window.size())),
            _ => None,
        };
        let recorder = video.map(Recorder::new);
        Self { shared, painter, output, compositor, recorder, shown: None, overrides: StyleOverrides::default() }
    }

    /// Runs until stopped, and returns the video, unfinished. After an error, the video is abandoned instead.
    pub fn run(mut self) -> Result<Option<Video>> {
        let outcome = self.render_until_stopped();
        let video = self.recorder.map(|recorder| recorder.video);
        let Err(error) = outcome else { return Ok(video) };
        Err(match video {
            Some(video) => video.abandon_for(error),
            None => error,
        })
    }

    fn render_until_stopped(&mut self) -> Result<()> {
        let device = self.painter.stream.device().clone();
        device.ignore_other_captures()?;
        let mut stopping_since = None;
        // With no window left, only a recording is a reason to go on.
        while !matches!(self.output, Output::Nothing) || self.recorder.is_some() {
            let asked = self.shared.flushes_asked.load(SeqCst);
            let is_flushing =
                asked > self.shared.flushes_done.load(SeqCst) && self.shared.triple_buffer.is_settled()?;
            let is_new = self.take_snapshot(is_flushing)?;
            self.show(is_new, is_flushing)?;
            self.record_for_a_while()?;
            if is_flushing {
                self.shared.triple_buffer.tidy()?;
                self.shared.flushes_done.store(asked, SeqCst);
            }
            if asked == STOP && is_flushing {
                break;
            }
            // A copy that never finishes must not keep the thread alive.
            if asked == STOP && stopping_since.get_or_insert_with(Instant::now).elapsed() > device.timeout() {
                let cause = "the viewer closed without its last array, which the device had yet to copy";
                return Err(Error::new(ErrorKind::Timeout, cause, "call `flush` first, with a longer timeout"));
            }
            self.rest();
        }
        Ok(())
    }

    /// Updates `shown`. Returns whether there is anything new to show: a snapshot, or the user's changes to the last one.
    fn take_snapshot(&mut self, is_flushing: bool) -> Result<bool> {
        let wants_one = match (&self.output, &self.compositor) {
            (Output::Screen(_), Some(compositor)) if compositor.controls.is_paused && self.shown.is_some() => false,
            (Output::Screen(screen), _) => is_flushing || !screen.is_unseen || screen.window.can_be_seen(),
            (Output::Offscreen(offscreen), _) => is_flushing || offscreen.is_due(),
            (Output::Nothing, _) => false,
        };
        let taken = if wants_one {
            self.shared.triple_buffer.take()?
        } else {
            self.shared.triple_buffer.tidy()?;
            None
        };
        let overrides = self.compositor.as_ref().map(|compositor| compositor.controls.overrides).unwrap_or_default();
        let is_changed = std::mem::replace(&mut self.overrides, overrides) != overrides;
        let last = || self.shown.as_ref().filter(|_| is_changed).map(|shown| shown.snapshot.clone());
        let Some(snapshot) = taken.or_else(last) else { return Ok(false) };

        let shown = Shown::new(&mut self.painter, snapshot, &overrides)?;
        if let Some(compositor) = &mut self.compositor {
            compositor.forget_the_array();
            let is_resized = self.shown.as_ref().is_some_and(|last| last.largest().size() != shown.largest().size());
            if is_resized && (is_changed || !compositor.looks_at(&shown)) {
                compositor.controls.view = None;
            }
        }
        self.shown = Some(shown);
        Ok(true)
    }

    /// Brings the window or the file up to date.
    fn show(&mut self, is_new: bool, is_flushing: bool) -> Result<()> {
        let Some(shown) = &self.shown else { return Ok(()) };
        match (&mut self.output, &mut self.compositor) {
            (Output::Screen(screen), Some(compositor)) => {
                screen.is_stale |= is_new;
                if screen.is_stale {
                    screen.draw(compositor, &mut self.painter, shown)?;
                }
            }
            (Output::Offscreen(offscreen), _) => {
                offscreen.is_stale |= is_new;
                if offscreen.is_stale && (is_flushing || offscreen.is_due()) {
                    offscreen.save(&mut self.painter, shown)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Records each array that comes within half a frame's time, so that the window's rate does not hold the program back.
    fn record_for_a_while(&mut self) -> Result<()> {
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        poll_gently(A_FRAME / 2, || {
            if self.shared.awaits_recording.load(SeqCst)
                && let Some(snapshot) = self.shared.triple_buffer.latest()?
            {
                let shown = Shown::new(&mut self.painter, snapshot, &self.overrides)?;
                recorder.record(&mut self.painter, &shown, self.compositor.as_ref())?;
                self.shared.awaits_recording.store(false, SeqCst);
            }
            Ok(false)
        })?;
        Ok(())
    }

    /// Waits until it is time to look for a snapshot again, handling the window's events meanwhile. When recording it does not
    /// wait, since `record_for_a_while` has done so.
    fn rest(&mut self) {
        let may_wait = self.recorder.is_none();
        let (Output::Screen(screen), Some(compositor)) = (&mut self.output, &mut self.compositor) else {
            return std::thread::sleep(if may_wait { A_FRAME } else { Duration::ZERO });
        };
        compositor.controls.leaves_the_left_button = lock(&self.shared.input_state).is_wanted;
        let deadline = if may_wait { screen.next_look() } else { Instant::now() };
        let (keys, presses) = screen.listen(deadline, compositor, self.shown.as_ref());

        let mut input_state = lock(&self.shared.input_state);
        input_state.pointer = self.shown.as_ref().and_then(|shown| pointer(compositor, shown));
        add_unread(&mut input_state.keys, keys);
        add_unread(&mut input_state.presses, presses);
        drop(input_state);

        if !screen.window.is_open() || compositor.controls.wants_to_close {
            self.output = Output::Nothing;
            self.shared.window_has_gone.store(true, SeqCst);
        }
    }
}

/// A viewer's video, which has one frame for every array.
struct Recorder {
    video: Video,
    /// The video has a compositor of its own, since it goes on while the window is paused, and keeps its first size.
    compositor: Compositor,
}

impl Recorder {
    fn new(video: Video) -> Self {
        Self { video, compositor: Compositor::new([1, 1]) }
    }

    /// Adds a frame. If the viewer has or had a `window`, the frame has the window's zoom, and a bar.
    fn record(&mut self, painter: &mut Painter, shown: &Shown, window: Option<&Compositor>) -> Result<()> {
        let picture = match (window, self.video.size()) {
            (Some(window), size) => {
                self.compositor.size = window.size;
                self.compositor.is_dense = window.is_dense;
                self.compositor.controls.view = window.controls.view.filter(|_| window.looks_at(shown));
                self.compositor.forget_the_array();
                self.compositor.picture(painter, shown, size.unwrap_or(window.size.map(|side| side.max(1))))?
            }
            (None, Some(size)) if size != shown.exact_size() => painter.fitted_picture(shown, size)?,
            (None, _) => painter.exact_picture(shown)?,
        };
        self.video.write(&picture)
    }
}
