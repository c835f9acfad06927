//! A viewer's thread: it takes the newest snapshot, and shows it in the window or else saves it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::inbox::Inbox;
use super::painter::{Painter, Ranged};
use super::recording::record;
use super::screen::Screen;
use crate::Result;
use crate::display::Video;
use crate::util::lock;

/// How often it looks for a snapshot while it has nothing to draw.
const LOOK_AGAIN: Duration = Duration::from_millis(8);
/// The least time between two writes of the file.
const BETWEEN_SAVES: Duration = Duration::from_millis(250);

/// What the viewer and its thread share.
pub(super) struct Shared {
    pub inbox: Inbox,
    /// Up to which array, counted from 1, the viewer is waiting for the output, and up to which that has been answered.
    pub flushes_asked: AtomicU64,
    pub flushes_done: AtomicU64,
    pub video: Mutex<Option<Video>>,
}

/// Asks for a last flush, after which the thread ends.
pub(super) const STOP: u64 = u64::MAX;

pub(super) enum Output {
    Screen(Box<Screen>),
    /// With when it may next be written, and whether it lacks the last snapshot.
    File(PathBuf, Instant, bool),
}

pub(super) fn watch(shared: Arc<Shared>, mut painter: Painter, mut output: Output) -> Result<()> {
    painter.stream.device().ignore_other_captures()?;
    let (mut shown, mut stopping_since) = (None::<Ranged>, None);
    loop {
        let asked = shared.flushes_asked.load(SeqCst);
        let is_flushing = asked > shared.flushes_done.load(SeqCst) && shared.inbox.is_settled()?;
        let is_recording = lock(&shared.video).is_some();
        let is_paused = matches!(&output, Output::Screen(screen) if screen.controls.is_paused);
        let is_due =
            !matches!(output, Output::File(_, next, _) if Instant::now() < next) || is_flushing || is_recording;
        // Even while it takes none, it lets go of the arrays that have been copied.
        let snapshot =
            if is_paused || !is_due { shared.inbox.is_settled().map(|_| None) } else { shared.inbox.take() }?;
        let is_new = snapshot.is_some();
        if let Some(snapshot) = snapshot {
            shown = Some(painter.find_range(snapshot)?);
        }

        let picture = match &mut output {
            Output::Screen(screen) => {
                screen.is_stale |= is_new;
                let picture = shown
                    .as_ref()
                    .filter(|_| screen.is_stale)
                    .map(|shown| screen.draw(&mut painter, shown, is_recording));
                let picture = picture.transpose()?.flatten();
                let next_frame = screen.window.next_frame_at();
                screen.listen(
                    shown.as_ref(),
                    if next_frame > Instant::now() { next_frame } else { Instant::now() + LOOK_AGAIN },
                );
                if !screen.window.is_open() || screen.controls.wants_to_close {
                    return record(&shared.video, picture);
                }
                picture
            }
            Output::File(path, next, is_stale) => {
                let start = Instant::now();
                *is_stale |= is_new;
                let must_save = *is_stale && (is_flushing || start >= *next);
                let picture = shown
                    .as_ref()
                    .filter(|_| must_save || is_new && is_recording)
                    .map(|shown| painter.picture(shown))
                    .transpose()?;
                if let Some(picture) = picture.as_ref().filter(|_| must_save) {
                    picture.save(&path)?;
                    // A large picture is saved less often, so that this thread is mostly idle.
                    (*next, *is_stale) = (Instant::now() + BETWEEN_SAVES.max(4 * start.elapsed()), false);
                }
                std::thread::sleep(2 * LOOK_AGAIN);
                picture.filter(|_| is_new)
            }
        };
        record(&shared.video, picture)?;

        if is_flushing {
            shared.flushes_done.store(asked, SeqCst);
        }
        // A copy that never finishes must not keep the thread.
        let has_waited = |since: &mut Instant| since.elapsed() > painter.stream.device().timeout();
        if asked == STOP && is_flushing {
            return Ok(());
        }
        if asked == STOP && has_waited(stopping_since.get_or_insert_with(Instant::now)) {
            let cause = "the viewer closed without its last array, which the device had yet to copy";
            return Err(crate::Error::new(
                crate::ErrorKind::Timeout,
                cause,
                "call `flush` first, with a longer timeout",
            ));
        }
    }
}
